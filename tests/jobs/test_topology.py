"""Requests from annotations, the gate, and which Pod goes to which node."""

import collections
import json
import random

import pytest

from sluiceway.api import names, placements, records, refusals
from sluiceway.jobs import objects, started_pods
from sluiceway.jobs.planners import pod_group, single_pod, suspendable
from sluiceway.jobs.pods import ranks, ungating
from sluiceway.jobs.webhooks import webhook_rules
from tests.jobs.builders import (
    EVERYTHING,
    JOB,
    NOW,
    PREFIX,
    Cluster,
    job,
    merged,
    metadata,
    only,
    pod,
    prefixed,
    template,
)

REQUIRED, PREFERRED = "podset-required-topology", "podset-preferred-topology"
UNCONSTRAINED, GROUP = "podset-unconstrained-topology", "podset-group-name"
SLICE, SIZE, LAYERS = (
    "podset-slice-required-topology",
    "podset-slice-size",
    "podset-slice-required-topology-constraints",
)
INDEX, JOB_INDEX = "batch.kubernetes.io/job-completion-index", "jobset.sigs.k8s.io/job-index"
REPLICA_INDEX = "training.kubeflow.org/replica-index"
GATE = {"name": PREFIX + "topology"}
JOB_SET, MPI_JOB = EVERYTHING.kinds["jobset.x-k8s.io", "JobSet"], EVERYTHING.kinds["kubeflow.org", "MPIJob"]


def asking(annotations):
    return template() | {"metadata": {"annotations": prefixed(annotations)}}


def placed_job(annotations, count=4, **spec):
    return job(parallelism=count, template=asking(annotations), **spec)


def job_set(*replicated):
    """Each is (annotations, Jobs, Pods of each)."""
    jobs = [
        {"name": f"s{n}", "replicas": jobs, "template": {"spec": {"parallelism": each, "template": asking(asked)}}}
        for n, (asked, jobs, each) in enumerate(replicated)
    ]
    spec = {"suspend": True, "replicatedJobs": jobs}
    return {"apiVersion": "jobset.x-k8s.io/v1alpha2", "kind": "JobSet", "metadata": metadata(), "spec": spec}


def mpi_job(annotations, **spec):
    replicas = {"Launcher": 1, "Worker": 2}
    spec["mpiReplicaSpecs"] = {name: {"replicas": n, "template": asking(annotations)} for name, n in replicas.items()}
    spec["runPolicy"] = {"suspend": True}
    return {"apiVersion": "kubeflow.org/v2beta1", "kind": "MPIJob", "metadata": metadata(), "spec": spec}


def layers(*pairs):
    return json.dumps([{"topology": level, "size": size} for level, size in pairs])


def queued(body, kind=JOB):
    return Cluster().create(suspendable.plan(Cluster(), kind, body))


def place(cluster, **hosts):
    """Admit it, with its last pod set on these hosts."""
    placement = placements.Placement((names.HOSTNAME,), tuple(((host,), count) for host, count in hosts.items()))
    assignment = cluster.admit().workload["status"]["admission"]["podSetAssignments"][-1]
    assignment["topologyAssignment"] = placements.write(placement)
    return cluster


def started(cluster, body, kind=JOB):
    return merged(body, only(suspendable.plan(cluster, kind, body), "patch", body["kind"]).body)


@pytest.mark.parametrize(
    ("annotations", "expected"),
    [
        ({}, {}),
        ({REQUIRED: "example.com/rack"}, {"required": "example.com/rack"}),
        ({PREFERRED: "rack", GROUP: "g"}, {"preferred": "rack", "podSetGroupName": "g"}),
        ({UNCONSTRAINED: "True"}, {"unconstrained": True}),
        ({SLICE: "rack", SIZE: "2"}, {"podSetSliceRequiredTopology": "rack", "podSetSliceSize": 2}),
        (
            {LAYERS: layers(("rack", 4), ("host", 2))},
            {"podsetSliceRequiredTopologyConstraints": json.loads(layers(("rack", 4), ("host", 2)))},
        ),
    ],
)
def test_annotations_become_the_request(annotations, expected):
    cluster = queued(body := placed_job(annotations))
    assert cluster.workload["spec"]["podSets"][0]["topologyRequest"] == expected | {"podIndexLabel": INDEX}
    assert not suspendable.plan(cluster, JOB, body).writes


@pytest.mark.parametrize(
    ("annotations", "message"),
    [
        ({REQUIRED: "rack", PREFERRED: "block"}, "only one of"),
        ({REQUIRED: "a b"}, f"{REQUIRED} must name a node label"),
        ({PREFERRED: ""}, f"{PREFERRED} must name a node label"),
        ({REQUIRED: "rack\n"}, "must name a node label"),
        ({UNCONSTRAINED: "yes"}, f'{UNCONSTRAINED} must be "true"'),
        ({UNCONSTRAINED: True}, "put it in quotes"),
        ({SLICE: "rack"}, "go together"),
        ({SIZE: "2"}, "go together"),
        ({SLICE: "rack", SIZE: "0"}, f"{SIZE} must be a whole number"),
        ({SLICE: "rack", SIZE: "5"}, "slices of 5 Pods, and there are only 4"),
        ({LAYERS: "[" * 100_000}, "must be a JSON list"),
        ({LAYERS: '[{"topology": "rack"}]'}, "size"),
        ({LAYERS: "[]"}, "1 to 3 entries"),
        ({LAYERS: layers(("rack", 4), ("rack", 2))}, r"\[1\].topology repeats"),
        ({LAYERS: layers(("rack", 4), ("host", 3))}, r"\[1\].size must divide 4"),
        ({LAYERS: layers(("rack", 4), ("host", 0))}, r"\[1\].size must be a whole number"),
        ({LAYERS: layers(("rack", 8))}, "slices of 8 Pods"),
        ({LAYERS: layers(("rack", 2)), SIZE: "2"}, "cannot be used with"),
        ({REQUIRED: "rack", GROUP: "7"}, "not a number"),
        ({GROUP: "g"}, f"{GROUP} needs"),
        ({"pod-index-offset": "one"}, "pod-index-offset must be a whole number"),
    ],
    ids=lambda value: str(value)[:60],
)
def test_a_malformed_request_is_refused_with_its_field_named(annotations, message):
    with pytest.raises(objects.Unreadable, match=rf"^spec\.template\.metadata\.annotations: .*{message}"):
        webhook_rules.job(EVERYTHING, JOB, webhook_rules.Review(placed_job(annotations)))


GROUPED = {REQUIRED: "rack", GROUP: "g"}


@pytest.mark.parametrize(
    ("replicated", "message"),
    [
        ([(GROUPED, 1, 1), ({}, 1, 2)], "exactly 2 pod sets"),
        ([(GROUPED, 1, 2), (GROUPED, 2, 1)], "one Pod"),
        ([(GROUPED, 1, 1), ({PREFERRED: "rack", GROUP: "g"}, 1, 2)], "the same"),
    ],
)
def test_a_group_is_a_leader_and_its_workers(replicated, message):
    with pytest.raises(objects.Unreadable, match=rf"spec\.replicatedJobs\.0\..*{message}"):
        webhook_rules.job(EVERYTHING, JOB_SET, webhook_rules.Review(job_set(*replicated)))


@pytest.mark.parametrize("annotations", [{}, {REQUIRED: "rack"}, {REQUIRED: "rack", SIZE: "many"}])
def test_a_job_that_was_admitted_with_no_request_runs_on_and_can_be_edited(annotations):
    cluster, body = queued(placed_job({})), placed_job(annotations)
    (pod_set,) = cluster.workload["spec"]["podSets"]
    del pod_set["topologyRequest"]
    pod_set["template"] = asking(annotations)
    running = started(cluster.admit(), body)
    assert "schedulingGates" not in running["spec"]["template"]["spec"]
    assert not suspendable.plan(cluster, JOB, running).writes
    review = webhook_rules.Review(merged(running, {"spec": {"ttlSecondsAfterFinished": 1}}), running)
    webhook_rules.job(EVERYTHING, JOB, review)
    assert not review.new["spec"]["suspend"]


@pytest.mark.parametrize(("annotations", "writes"), [({}, 0), ({REQUIRED: "rack"}, 1)])
def test_a_waiting_workload_with_no_request_gets_one_only_if_its_job_asks(annotations, writes):
    cluster = queued(body := placed_job(annotations))
    del cluster.workload["spec"]["podSets"][0]["topologyRequest"]
    assert len(suspendable.plan(cluster, JOB, body).writes) == writes


def test_a_request_that_is_edited_as_the_job_is_admitted_is_not_lost():
    cluster = place(queued(placed_job({PREFERRED: "rack"})), a=4)
    only(suspendable.plan(cluster, JOB, placed_job({REQUIRED: "rack"})), "delete", "Workload")


@pytest.mark.parametrize(("annotations", "added"), [({}, {UNCONSTRAINED: "true"}), ({REQUIRED: "rack"}, {})])
def test_a_start_adds_the_gate_and_a_stop_takes_it_off(annotations, added):
    body = placed_job(annotations)
    body["spec"]["template"]["spec"]["schedulingGates"] = [own := {"name": "example.com/own"}]
    cluster = place(queued(body), a=4)
    running = started(cluster, body)
    pods = running["spec"]["template"]
    assert pods["spec"]["schedulingGates"] == [own, GATE]
    assert objects.annotations(pods) == prefixed(
        annotations | added | {"workload": cluster.workload["metadata"]["name"]}
    )
    assert not suspendable.plan(cluster, JOB, running).writes

    review = webhook_rules.Review(
        merged(running, {"spec": {"template": {"spec": {"schedulingGates": [own]}}}}), running
    )
    webhook_rules.job(EVERYTHING, JOB, review)
    assert review.new["spec"]["suspend"]

    stopped = started(cluster.admit("Evicted"), merged(running, {"spec": {"suspend": True}}))["spec"]["template"]
    assert stopped["spec"] == body["spec"]["template"]["spec"]
    assert objects.annotations(stopped) == prefixed(annotations)


class Pods:
    """The Pods of a started template, and an API server and watch that are as slow as a test likes."""

    def __init__(self, cluster, pod_template):
        self.cluster, self.template, self.bodies = cluster, pod_template, {}

    def add(self, name, labels=None):
        marks = merged(self.template["metadata"], {"labels": {key: str(n) for key, n in (labels or {}).items()}})
        self.edit(name, self.template | {"metadata": merged(metadata(name), marks)})

    def edit(self, name, patch):
        body = self.bodies[name] = merged(self.bodies.get(name), patch)
        body["metadata"]["resourceVersion"] += "0"
        self.cluster.pods.put(f"uid-{name}", started_pods.read(body))

    def plan(self):
        return ungating.plan(self.cluster, records.workload(self.cluster.workload))

    def ungate(self):
        """Where each Pod that is patched goes."""
        writes = self.plan().writes
        for write in writes:
            assert write.body["spec"]["schedulingGates"] is None
            self.edit(write.name, write.body)
        return {write.name: write.body["spec"]["nodeSelector"][names.HOSTNAME] for write in writes}


def pods_of_a_job(indexes, **hosts):
    cluster = place(queued(body := placed_job({}, sum(hosts.values()))), **hosts)
    pods = Pods(cluster, started(cluster, body)["spec"]["template"])
    for number, index in enumerate(indexes):
        pods.add(f"p{number}", {} if index is None else {INDEX: index})
    return pods


@pytest.mark.parametrize(
    ("indexes", "hosts"),
    [
        ([3, 2, 1, 0], "caaz"),
        ([3], "c"),
        ([None] * 5, "zaac"),
        ([0, 0, 1, 2], "zcaa"),
        ([9, "x", 1, 0], "acaz"),
    ],
)
def test_pods_go_by_rank_or_else_where_there_is_room(indexes, hosts):
    pods = pods_of_a_job(indexes, z=1, a=2, c=1)
    assert pods.ungate() == {f"p{number}": host for number, host in enumerate(hosts)}
    assert pods.ungate() == {}


def test_a_replacement_waits_for_the_pod_that_it_replaces():
    pods = pods_of_a_job([0], a=1, b=1)
    pods.ungate()
    pods.edit("p0", {"metadata": {"deletionTimestamp": "2100-01-01T00:00:00Z"}, "spec": {"nodeName": "a"}})
    pods.add("again", {INDEX: 0})
    assert pods.ungate() == {}
    pods.cluster.end_pod("p0")
    assert pods.ungate() == {"again": "a"}


@pytest.mark.parametrize(("dead_nodes", "at_once"), [(set(), {}), ({"a"}, {"again": "spare"})])
def test_a_replacement_on_another_node_waits_for_its_predecessor_unless_that_ones_node_is_dead(dead_nodes, at_once):
    pods = pods_of_a_job([0], a=1)
    pods.ungate()
    pods.edit("p0", {"metadata": {"deletionTimestamp": "2100-01-01T00:00:00Z"}, "spec": {"nodeName": "a"}})
    place(pods.cluster, spare=1).dead_nodes = dead_nodes
    pods.add("again", {INDEX: 0})
    assert pods.ungate() == at_once
    pods.cluster.end_pod("p0")
    assert at_once | pods.ungate() == {"again": "spare"}


def test_a_pod_keeps_its_leaf_while_a_write_may_still_land():
    pods = pods_of_a_job([None], a=1, b=1)
    (lost,) = pods.plan().writes
    pods.add("first", {INDEX: 0})
    assert pods.ungate() == {"p0": lost.body["spec"]["nodeSelector"][names.HOSTNAME], "first": "b"}


def test_no_pod_is_ungated_once_its_workload_is_evicted():
    pods = pods_of_a_job([0], a=1)
    pods.cluster.confirmed = False
    assert pods.ungate() == {}


def test_a_failed_node_gets_no_pod_and_those_that_wait_for_it_are_failed():
    pods = pods_of_a_job([0, 1], a=3, b=1)
    pods.ungate()
    pods.edit("p0", {"spec": {"nodeName": "a"}})
    unschedulable = {"type": "PodScheduled", "status": "False", "reason": "Unschedulable"}
    pods.edit("p1", {"status": {"conditions": [unschedulable]}})
    pods.add("late", {INDEX: 2})
    pods.add("last", {INDEX: 3})
    pods.cluster.failed = {"a"}
    failing, ungated = pods.plan().writes
    assert (failing.name, failing.subresource, failing.body["status"]["phase"]) == ("p1", "status", "Failed")
    assert [each["type"] for each in failing.body["status"]["conditions"]] == [
        unschedulable["type"],
        "TerminatedByKueue",
    ]
    assert (ungated.name, pods.plan().wake_at) == ("last", NOW + ungating.LOOK_AGAIN_SECONDS)

    place(pods.cluster, b=1, spare=3).failed = set()
    assert [write.name for write in pods.plan().writes if write.subresource] == ["p1"]
    for name in ("p0", "p1"):
        pods.cluster.end_pod(name)
    assert pods.ungate() == {"last": "b", "late": "spare"}


@pytest.mark.parametrize(
    ("reason", "seconds", "is_failed"),
    [
        ("SchedulingGated", 0, False),
        ("SchedulingGated", 19, False),
        ("SchedulingGated", 20, True),
        ("Unschedulable", 0, True),
    ],
)
def test_no_pod_is_failed_while_the_scheduler_may_be_binding_it(reason, seconds, is_failed):
    pods = pods_of_a_job([0], a=1)
    pods.ungate()
    pods.edit("p0", {"status": {"conditions": [{"type": "PodScheduled", "status": "False", "reason": reason}]}})
    pods.cluster.failed = {"a"}
    pods.cluster.now += seconds
    assert [write.body["status"]["phase"] for write in pods.plan().writes] == ["Failed"] * is_failed


def test_a_pod_with_a_gate_of_its_own_is_failed_at_once():
    pods = pods_of_a_job([0], a=1)
    pods.ungate()
    pods.edit("p0", {"spec": {"schedulingGates": [{"name": "own"}]}, "status": {"conditions": []}})
    pods.cluster.failed = {"a"}
    assert [write.body["status"]["phase"] for write in pods.plan().writes] == ["Failed"]


def test_the_jobs_of_a_job_set_follow_each_other():
    cluster = place(queued(body := job_set(({REQUIRED: "rack"}, 2, 2)), JOB_SET), a=1, b=1, c=1, d=1)
    pods = Pods(cluster, JOB_SET.slots(started(cluster, body, JOB_SET))[0].template)
    for child, index in ((1, 0), (0, 1)):
        pods.add(f"p{child}{index}", {JOB_INDEX: child, INDEX: index})
    assert pods.ungate() == {"p10": "c", "p01": "b"}


@pytest.mark.parametrize(
    ("annotations", "as_worker", "first"),
    [({}, False, 0), ({}, True, 1), (GROUPED, True, 1), (GROUPED, False, 0)],
)
def test_workers_that_count_from_one_start_at_the_first_leaf(annotations, as_worker, first):
    body = mpi_job(annotations, runLauncherAsWorker=as_worker)
    cluster = place(queued(body, MPI_JOB), a=1, b=1)
    pods = Pods(cluster, MPI_JOB.slots(started(cluster, body, MPI_JOB))[1].template)
    pods.add("a-second", {REPLICA_INDEX: first + 1})
    pods.add("b-first", {REPLICA_INDEX: first})
    assert pods.ungate() == {"b-first": "a", "a-second": "b"}


def member(name, index):
    asked = {REQUIRED: "rack", "pod-group-name": "g", "pod-group-total-count": "2", "pod-group-pod-index-label": "n"}
    review = webhook_rules.Review(merged(pod(name, annotations=asked), {"metadata": {"labels": {"n": index}}}))
    webhook_rules.pod(EVERYTHING, review)
    return review.new


@pytest.mark.parametrize("gates", [[{"name": PREFIX + "admission"}], [GATE]], ids=["ours", "half started by Kueue"])
def test_one_write_starts_and_places_each_pod_of_a_group(gates):
    members = [member("x", "1"), member("y", "0")]
    cluster = place(Cluster().create(pod_group.plan(Cluster(), members)), a=1, b=1)
    assert cluster.workload["spec"]["podSets"][0]["topologyRequest"]["required"] == "rack"
    writes = pod_group.plan(cluster, [merged(each, {"spec": {"schedulingGates": gates}}) for each in members]).writes
    assert {write.name: write.body["spec"] for write in writes} == {
        name: {"schedulingGates": None, "nodeSelector": {"tier": "spot", names.HOSTNAME: host}}
        for name, host in (("x", "b"), ("y", "a"))
    }


def test_a_single_pod_is_started_on_its_node():
    cluster = place(Cluster().create(single_pod.plan(Cluster(), pod())), a=1)
    sent = merged(pod(), only(single_pod.plan(cluster, pod()), "patch", "Pod").body)
    assert sent["spec"]["nodeSelector"][names.HOSTNAME] == "a" and "schedulingGates" not in sent["spec"]
    assert objects.annotations(sent)[PREFIX + UNCONSTRAINED] == "true"


@pytest.mark.parametrize("seed", range(20))
def test_whatever_is_lost_or_late_no_leaf_gets_more_than_its_count_and_no_room_is_left_unused(seed):
    pick = random.Random(seed)
    counts = {(host,): pick.randint(1, 3) for host in "abcd"}
    placement, total = placements.Placement(("host",), tuple(counts.items())), sum(counts.values())
    seen, sent, indexes, promised = {}, collections.defaultdict(set), {}, {}
    for step in range(80):
        if (roll := pick.random()) < 0.45:
            seen[f"p{step}"] = None
            indexes |= {f"p{step}": pick.randint(-1, total)} if pick.random() < 0.8 else {}
        elif seen and roll < 0.7:
            del seen[pick.choice(list(seen))]
        elif promised:
            seen |= {uid: leaf for uid, leaf in promised.items() if uid in seen and pick.random() < 0.5}
        members = [
            ranks.Member(uid, ranks.Marks({}, 0, {"host": leaf[0]} if leaf else {}), waiting=leaf is None)
            for uid, leaf in seen.items()
        ]
        promised = ranks.assign(placement, counts, members, indexes, promised)
        for uid, leaf in promised.items():
            sent[uid].add(leaf)
        aimed = collections.Counter(leaf for uid in seen for leaf in sent[uid])
        assert aimed <= collections.Counter(counts) and aimed.total() == min(total, len(seen))


def unschedulable_on_a(**spec):
    pods = pods_of_a_job([0], **spec)
    pods.cluster.now += 100  # it was gated for that long
    pods.ungate()
    refusal = {"type": "PodScheduled", "status": "False", "reason": "Unschedulable", "message": "no"}
    pods.edit("p0", {"metadata": {"finalizers": ["other", "batch.kubernetes.io/job-tracking"]}})
    pods.edit("p0", {"status": {"conditions": [refusal]}})
    return pods


def test_a_pod_that_stays_unschedulable_is_reported_and_then_failed_at_no_cost_to_its_job():
    pods = unschedulable_on_a(a=1)
    pods.cluster.now += refusals.PATIENCE_SECONDS - 1
    assert (pods.plan().writes, pods.cluster.wanted) == ([], [])
    pods.cluster.now += 1
    assert (pods.plan().writes, pods.cluster.wanted) == ([], [("main", 1, ["a"])])
    place(pods.cluster, b=1)
    (failing,) = pods.plan().writes
    assert (failing.body["status"]["phase"], failing.body["metadata"]["finalizers"]) == ("Failed", ["other"])


def test_only_the_pods_beyond_what_a_node_has_kept_are_failed():
    pods = pods_of_a_job([0, 1, 2], a=3)
    pods.ungate()
    pods.edit("p2", {"spec": {"nodeName": "a"}})
    for name in ("p0", "p1"):
        pods.edit(name, {"status": {"conditions": [{"type": "PodScheduled", "reason": "Unschedulable"}]}})
    place(pods.cluster, a=2, b=1)
    assert [write.name for write in pods.plan().writes] == ["p1"]


def test_pods_that_have_no_place_left_ask_for_one():
    pods = pods_of_a_job([0, 1, 2], a=2, b=1)
    pods.cluster.failed = {"a"}
    assert (pods.ungate(), pods.cluster.wanted[0]) == ({"p2": "b"}, ("main", 2, []))
