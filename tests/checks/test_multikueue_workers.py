"""Turns to preempt, edits of a running job, and the ways of reaching a worker."""

import json
import math

import pytest

from sluiceway.api import config, names, preemption_gates, records, resources, times
from sluiceway.checks.multikueue import adapters, cluster_profiles, copies, kubeconfigs, on_worker
from sluiceway.controller.checks.multikueue import logins
from sluiceway.jobs import objects
from sluiceway.jobs.kinds import description, kind
from tests.checks.test_multikueue import KEY, NOW, RUNNING, Scene, conditions, soonest
from tests.core import driver
from tests.jobs import builders

GATE = preemption_gates.OF_MULTIKUEUE


def waiting(scene, worker, blocked_for=None, open_for=None):
    body = copies.of(records.workload(scene.workload), "multikueue", gated=True)
    blocked = {} if blocked_for is None else {preemption_gates.BLOCKED: "PreemptionGated"}
    body["status"] = {"conditions": conditions(blocked, NOW - (blocked_for or 0), QuotaReserved="no quota")}
    if open_for is not None:
        opened = {"name": GATE, "position": "Open", "lastTransitionTime": times.stamp(NOW - open_for)}
        body["status"]["preemptionGates"] = [opened]
    body["metadata"]["uid"] = "copy"
    scene.workers[worker].contents.put(resources.WORKLOADS, body)


def plan(scene, worker):
    return on_worker.plan(scene.dispatch(), scene.workers[worker], KEY)


@pytest.mark.parametrize(
    ("answers", "opened", "wake_in"),
    [
        ({"a": (5,), "b": (9,)}, ["b"], None),
        ({"a": (5,), "b": (5,)}, ["a"], None),
        ({"a": (), "b": ()}, [], None),
        ({"a": (5,), "b": (None, 100)}, [], 200),
        ({"a": (5,), "b": (None, 300)}, ["a"], None),
        ({"a": (4,)}, [], 6),
        ({"a": (10,)}, ["a"], None),
    ],
)
def test_one_worker_at_a_time_may_preempt(answers, opened, wake_in):
    scene = Scene(nominated=("a", "b"))
    for worker, answer in answers.items():
        waiting(scene, worker, *answer)
    assert [worker for worker in "ab" if plan(scene, worker).gate_opening] == opened
    assert plan(scene, "a").wake_at == (NOW + wake_in if wake_in else 0)


def test_a_worker_that_cannot_be_told_loses_its_turn_and_the_check_says_why():
    scene = Scene(nominated=("a", "b"))
    waiting(scene, "a", 9)
    waiting(scene, "b", 5)
    scene.workers["a"].contents.opening.add(KEY)
    assert not plan(scene, "b").gate_opening
    scene.workers["a"].contents.opening.clear()
    scene.workers["a"].contents.gate_refusals[KEY] = "forbidden"
    assert plan(scene, "b").gate_opening
    assert "cannot tell it to: forbidden" in scene.on_manager().state.message


def test_a_copy_has_the_gate_unless_the_dispatcher_asks_one_worker_at_a_time():
    made = [plan(scene, "a").creations[0][1] for scene in (Scene(nominated=("a",)), soonest(nominated=("a",)))]
    assert [body["spec"].get("preemptionGates") for body in made] == [[{"name": GATE}], None]


def test_a_copy_that_lost_its_job_is_tried_again():
    scene = Scene(on="a").copy_on("a", RUNNING | {"Finished": "OwnerNotFound"})
    assert scene.on_manager().state.state == "Retry"


def service(serve, replicas=1, **cluster):
    workers = [{"groupName": "g", "replicas": replicas, "template": builders.template()}]
    spec = {"headGroupSpec": {"template": builders.template()}, "workerGroupSpecs": workers} | cluster
    fields = {"managedBy": names.MULTIKUEUE_CONTROLLER, "serveConfigV2": serve, "rayClusterConfig": spec}
    return {"apiVersion": "ray.io/v1", "kind": "RayService", "metadata": builders.metadata(), "spec": fields}


def adapter(body, **options):
    return adapters.Suspendable(kind.Kind(description.built_in()["ray.io/rayservice"]), [body], **options)


@pytest.mark.parametrize(
    ("elastic", "sends_edits", "expected"),
    [(False, True, ("new", 1)), (False, False, ("old", 1)), (True, True, ("new", 3))],
)
def test_the_edits_that_reach_a_workers_rayservice(elastic, sends_edits, expected):
    workload = Scene(on="a").workload
    workload["metadata"]["annotations"] = {names.ELASTIC_JOB: "true"} if elastic else {}
    remote = service("old", rayVersion="as the worker has it")
    edited = adapter(service("new", 3), sends_edits=sends_edits).with_edits(remote, records.workload(workload))
    assert edited == service(*expected, rayVersion="as the worker has it")


def test_a_job_that_would_resize_itself_on_the_worker_is_turned_down():
    assert "its own autoscaler" in adapter(service("", enableInTreeAutoscaling=True)).objection()


class Growing(Scene):
    """The slice `w` runs on worker a, and `next` is to replace it. Either can be looked at."""

    other = None

    def __init__(self, *, handed_over):
        super().__init__(on="a")
        self.workload["metadata"]["annotations"] = {names.ELASTIC_JOB: "true"}
        self.copy_on("a", RUNNING | {"Finished": "WorkloadSliceReplaced"}).job_on("a", resourceVersion="1")
        self.job["spec"]["parallelism"] = 4
        self.other = Scene(on="a").workload if handed_over else Scene(nominated=("a",)).workload
        marks = {names.ELASTIC_JOB: "true", names.SLICE_REPLACEMENT_FOR: KEY}
        self.other["metadata"] |= {"name": "next", "uid": "next", "annotations": marks}
        if handed_over:
            self.workload["status"]["conditions"] += conditions({"Finished": "WorkloadSliceReplaced"})

    def swap(self):
        self.workload, self.other = self.other, self.workload
        return self

    def dispatch(self):
        dispatch = super().dispatch()
        dispatch.other_slices = [records.workload(self.other)] if self.other else []
        return dispatch


@pytest.mark.parametrize("handed_over", [False, True])
def test_a_replaced_slice_leaves_its_job_running(handed_over):
    scene = Growing(handed_over=handed_over)
    assert (scene.on_worker("a"), scene.on_manager().state) == ([], None)


def test_the_next_slice_takes_the_job_over_with_its_new_size():
    scene = Growing(handed_over=True).swap()
    copy = copies.of(records.workload(scene.workload), "multikueue")
    copy["metadata"]["uid"] = "next-copy"
    scene.workers["a"].contents.put(resources.WORKLOADS, copy | {"status": {"conditions": conditions(RUNNING)}})
    planned = on_worker.plan(scene.dispatch(), scene.workers["a"], "ns/next")
    (edit,) = planned.job_edits
    assert (edit.patch["spec"], planned.creations, planned.deletions) == ({"parallelism": 4}, [], [])
    assert objects.annotations(edit.patch)[names.PREFIX + "prebuilt-workload-name"] == "next"
    assert scene.dispatch().free_at(scene.workers["a"]) == math.inf


def test_a_job_whose_next_slice_is_evicted_or_withdrawn_does_not_stay_on_the_worker():
    evicted = Growing(handed_over=True)
    evicted.other["status"]["conditions"] += conditions({"Evicted": "Preempted"})
    assert [step.split()[1] for step in evicted.on_worker("a")] == ["Job", "Workload"]
    withdrawn = Growing(handed_over=False)
    withdrawn.other = None
    assert withdrawn.on_manager().state.state == "Retry"


def test_a_profile_gives_the_address_and_only_the_configuration_the_program():
    program = {"apiVersion": "client.authentication.k8s.io/v1", "command": "ours"}
    providers = [{"name": name, "execConfig": program} for name in ("absent", "cloud")]
    settings = driver.settings(multiKueue={"clusterProfile": {"accessProviders": providers}})
    cluster = {"server": "https://worker.example.com", "certificate-authority": "/etc/file", "exec": {"command": "x"}}
    profile = {"status": {"accessProviders": [{"name": "cloud", "cluster": cluster}]}}
    content = cluster_profiles.kubeconfig(profile, settings.multi_kueue.cluster_profile.providers)
    vetted = kubeconfigs.vetted(content, ["ExecPlugins"])
    assert vetted["clusters"][0]["cluster"] == {"server": "https://worker.example.com"}
    assert json.loads(content)["users"][0]["user"]["exec"]["command"] == "ours"
    assert cluster_profiles.kubeconfig({}, settings.multi_kueue.cluster_profile.providers) is None


def test_a_kubeconfig_file_must_be_in_its_folder(tmp_path):
    (path := tmp_path / "kubeconfig").write_bytes(b"text")
    assert "is not under /etc/multikueue/kubeconfigs" in logins.read_file(path, config.Configuration()).message
    anywhere = config.Configuration(feature_gates={"MultiKueueKubeConfigPathValidation": False})
    assert logins.read_file(path, anywhere) == b"text"
