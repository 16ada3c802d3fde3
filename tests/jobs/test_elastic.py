"""The planner and the webhook rules of elastic jobs, in the races that a real cluster seldom shows."""

import dataclasses

import msgspec
import pytest

from sluiceway.api import names, records, slices, times
from sluiceway.core.inputs.policy_specs import Resumable
from sluiceway.jobs import objects, plans, started_pods
from sluiceway.jobs.planners.elastic import gated_pods, planner
from sluiceway.jobs.webhooks import webhook_rules
from tests.jobs import builders
from tests.jobs.builders import EVERYTHING, JOB, NOW, PREFIX, merged, only, template

GATES = [{"name": PREFIX + "elastic-job"}]
ELASTIC = {"elastic-job": "true"}
RUNS = "QuotaReserved", "Admitted"


def job(count, **spec):
    """Started by Kueue on the slice `second`, of a chain whose first is gone."""
    marks = {"labels": {PREFIX + "podset": "main"}, "annotations": builders.prefixed(MARKS)}
    pods = template(schedulingGates=GATES) | {"metadata": marks}
    return builders.job(annotations=ELASTIC, **{"suspend": False, "parallelism": count, "template": pods} | spec)


MARKS = {"workload": "second", "workload-slice-name": "first"}


class Cluster(builders.Cluster):
    def __init__(self):
        super().__init__()
        self.slices, self.runs = {}, {}

    def put(self, name, count, *true_conditions, replaces="first", version=1, **status):
        marks = ELASTIC | {"workload-slice-name": "first", "workload-slice-replacement-for": f"ns/{replaces}"}
        owner = {"apiVersion": "batch/v1", "kind": "Job", "name": "a", "uid": "uid-a", "controller": True}
        fields = {"ownerReferences": [owner], "finalizers": [PREFIX + "resource-in-use"]}
        metadata = builders.metadata(name, None, marks, resourceVersion=str(version), **fields)
        pod_set = {"name": "main", "count": count, "template": template(schedulingGates=GATES)}
        self.workload = {"metadata": metadata, "spec": {"queueName": "q", "podSets": [pod_set]}}
        self.slices[name] = records.workload(merged(self.set(*true_conditions).workload, {"status": status}))
        return self

    def show(self, *, passed="", gated="", stopping=""):
        """One letter for each Pod."""
        for name in passed + gated + stopping:
            metadata = builders.metadata(name, {"podset": "main"}, MARKS)
            metadata |= {"deletionTimestamp": times.stamp(NOW + 30)} if name in stopping else {}
            body = {"metadata": metadata, **template(schedulingGates=GATES * (name in gated))}
            self.pods.put(f"uid-{name}", started_pods.read(body))
        return self

    def _records(self):
        return list(self.slices.values())

    def may_start(self, workload_uid):
        return bool(self.slices[workload_uid.removeprefix("uid-")].is_true("Admitted"))

    def run_of(self, workload):
        return self.runs.setdefault(workload.uid, plans.Run())


def done(cluster, body):
    """Each write in a few words."""

    def told(write):
        if write.operations:
            return f"{write.name} to {write.operations[-1]['value']}"
        if write.verb == "create":
            return f"create {write.body['spec']['podSets'][0]['count']}"
        if write.verb == "delete":
            assert write.version
            return f"withdraw {write.name}"
        changes = objects.get(write.body, ("spec",)) or {}
        return f"{'pass' if write.starts else 'suspend' if changes.get('suspend') else 'fence'} {write.name}"

    assert planner.applies(cluster, JOB, body)
    return sorted(map(told, planner.plan(cluster, JOB, body).writes))


@pytest.mark.parametrize(
    ("size", "pods", "expected"),
    [
        (3, {"passed": "p", "gated": "qrs"}, ["pass q", "pass r"]),
        (3, {"passed": "pq", "stopping": "r", "gated": "s"}, []),
        (5, {"passed": "pqr", "gated": "st"}, ["create 5"]),
        (1, {"passed": "p", "stopping": "qr"}, []),
        (1, {"passed": "p", "stopping": "q"}, ["third to 2"]),
        (0, {}, ["third to 0"]),
    ],
)
def test_pods_pass_and_quota_goes_back_by_what_is_there(size, pods, expected):
    assert done(Cluster().put("third", 3, *RUNS).show(**pods), job(size)) == expected


def test_a_replacement_has_the_unstarted_templates_and_kueues_marks():
    body = only(planner.plan(Cluster().put("third", 3, *RUNS), JOB, job(5)), "create", "Workload").body
    assert body["spec"]["podSets"][0]["template"] == template(schedulingGates=GATES)
    chain = {"workload-slice-name": "first", "workload-slice-replacement-for": "ns/third"}
    assert body["metadata"]["annotations"] == builders.prefixed(ELASTIC | chain)


def test_a_replacement_has_the_real_size_of_the_running_pods():
    real_size = {names.POD_REQUESTS: '{"main":{"cpu":"2"}}'}
    cluster = Cluster().put("third", 3, *RUNS)
    running = cluster.slices["third"]
    cluster.slices["third"] = msgspec.structs.replace(running, annotations=running.annotations | real_size)
    created = only(planner.plan(cluster, JOB, job(5)), "create", "Workload")
    assert objects.annotations(created.body).items() >= real_size.items()
    cluster.put("fourth", 5, replaces="third")
    assert objects.annotations(only(planner.plan(cluster, JOB, job(5)), "patch", "Workload").body) == real_size


@pytest.mark.parametrize(
    ("size", "old", "new", "expected"),
    [
        (7, RUNS, (), ["fourth to 7"]),
        (7, RUNS, ("QuotaReserved",), []),
        (3, RUNS, (), ["withdraw fourth"]),
        (5, (*RUNS, "Evicted"), (), ["suspend a", "withdraw fourth"]),
        (1, (*RUNS, "Evicted"), RUNS, []),
    ],
)
def test_a_replacement_follows_the_job_until_it_is_admitted(size, old, new, expected):
    cluster = Cluster().put("third", 3, *old).put("fourth", 5, *new, replaces="third").show(passed="pqr", gated="st")
    assert done(cluster, job(size)) == expected


def test_a_pod_that_may_have_passed_keeps_its_place_and_its_quota():
    cluster = Cluster().put("third", 2, *RUNS).show(passed="p", gated="qr")
    cluster.doubtful = {"uid-r"}
    assert done(cluster, job(2)) == ["pass r"]
    assert done(cluster, job(1)) == ["fence r"]
    cluster.doubtful = {"uid-q", "uid-r"}
    assert done(cluster, job(2)) == ["fence q", "fence r"]


def test_many_pods_pass_over_several_looks(monkeypatch):
    monkeypatch.setattr(gated_pods, "AT_A_LOOK", 2)
    cluster = Cluster().put("third", 3, *RUNS).show(gated="pqrs")
    assert (done(cluster, job(3)), planner.plan(cluster, JOB, job(3)).wake_at) == (["pass p", "pass q"], NOW)
    cluster.pods.note_passed("uid-p")
    cluster.pods.note_passed("uid-q")
    assert (done(cluster, job(3)), planner.plan(cluster, JOB, job(3)).wake_at) == (["pass r"], 0)


def test_no_pod_passes_while_lower_counts_may_still_be_stored():
    cluster = Cluster().put("third", 3, *RUNS).show(passed="p")
    assert done(cluster, job(1)) == ["third to 1"]
    assert done(cluster.show(gated="qr"), job(3)) == ["fence third"]
    assert done(cluster.put("third", 3, *RUNS, version=2), job(3)) == ["pass q", "pass r"]


def test_kueues_reclaimable_pods_count_on_top_and_its_early_handover_stops_nothing():
    cluster = Cluster().put("third", 5, *RUNS, reclaimablePods=[{"name": "main", "count": 2}]).show(passed="p")
    assert done(cluster, job(1)) == ["third to 3"]
    assert done(Cluster().put("third", 5, "QuotaReserved").show(passed="p", gated="q"), job(5)) == []


def test_growth_that_waits_does_not_make_the_job_unready():
    cluster = Cluster().put("third", 2, *RUNS)
    for ready, expected in ((2, True), (1, False)):
        assert planner.plan(cluster, JOB, job(5) | {"status": {"ready": ready}}).reports["uid-third"].ready is expected


def reviewed(new, old=None, chosen=EVERYTHING):
    review = webhook_rules.Review(objects.copy(new), old)
    webhook_rules.job(chosen, chosen.kinds[new["apiVersion"].partition("/")[0], new["kind"]], review)
    return review


def ray(kind, replicas=1, annotations=ELASTIC, gates=GATES, **more):
    group = {"groupName": "gpu", "replicas": replicas, "template": template(schedulingGates=gates)}
    spec = {"headGroupSpec": {"template": template(schedulingGates=gates)}, "workerGroupSpecs": [group], **more}
    spec = {"rayClusterConfig": spec} if kind == "RayService" else spec
    return {
        "apiVersion": "ray.io/v1",
        "kind": kind,
        "metadata": builders.metadata(annotations=annotations),
        "spec": spec,
    }


@pytest.mark.parametrize("kind", ["RayCluster", "RayService"])
def test_ray_grows_only_behind_the_gate(kind):
    autoscaling = {"enableInTreeAutoscaling": True}
    running = ray(kind, **autoscaling)
    assert reviewed(ray(kind, 9, gates=[], **autoscaling), running).new == ray(kind, 9, **autoscaling)
    costlier = ray(kind, autoscalerOptions={"resources": {"requests": {"cpu": 9}}}, **autoscaling)
    assert EVERYTHING.kinds["ray.io", kind].suspended(reviewed(costlier, running).new)
    with pytest.raises(objects.Unreadable, match="unless the job has the annotation"):
        reviewed(ray(kind, annotations={}, **autoscaling))
    with pytest.raises(objects.Unreadable, match="unless the job has the annotation"):
        reviewed(running, chosen=dataclasses.replace(EVERYTHING, elastic=False))


def test_a_job_gets_the_gate_with_its_queue_and_loses_it_with_its_queue():
    plain = builders.job(annotations=ELASTIC)
    created = reviewed(plain).new
    assert created["spec"]["template"]["spec"]["schedulingGates"] == GATES
    assert reviewed(merged(created, {"metadata": {"labels": None}}), created).new["spec"] == plain["spec"]
    off = reviewed(plain, chosen=dataclasses.replace(EVERYTHING, elastic=False))
    assert off.new == plain and "ElasticJobsViaWorkloadSlices is off" in off.warnings[0]


def test_a_job_that_an_earlier_release_started_without_the_gate_is_queued_again_when_it_grows():
    running = builders.job(annotations=ELASTIC, suspend=False)
    assert reviewed(merged(running, {"spec": {"parallelism": 2}}), running).new["spec"]["suspend"]


@pytest.mark.parametrize(
    ("new", "old", "why"),
    [
        (builders.job(annotations=ELASTIC), builders.job(), "cannot be set or changed"),
        (builders.job(annotations=ELASTIC | {"job-min-parallelism": "1"}, parallelism=2), None, "start small"),
        (builders.job({"prebuilt-workload-name": "w"}, ELASTIC), None, "makes its own Workloads"),
    ],
)
def test_what_an_elastic_job_cannot_have(new, old, why):
    with pytest.raises(objects.Unreadable, match=why):
        reviewed(new, old)


def with_nodes(request, earlier=None):
    """A running slice whose check has given it the nodes of this request."""
    update = {"name": "main", "nodeSelector": {"request": request}}
    check = {
        "name": "nodes",
        "state": "Ready",
        "message": "",
        "lastTransitionTime": times.stamp(NOW),
        "podSetUpdates": [update],
    }
    cluster = Cluster().put("third", 3, *RUNS, admissionChecks=[check]).show(passed="pq", gated="r")
    cluster.slices["third"].annotations.update({slices.EARLIER_NODES: earlier} if earlier else {})
    return cluster


@pytest.mark.parametrize("earlier", [None, "[1]", '{"main": {"request": ["two"]}}'])
def test_a_pod_is_sent_to_the_nodes_that_a_check_gave_as_it_passes(earlier):
    passed = only(planner.plan(with_nodes("two", earlier), JOB, job(3)), "patch", "Pod").body
    assert passed["spec"] == {"schedulingGates": None, "nodeSelector": {"request": "two"}}


def test_a_job_whose_template_selects_the_nodes_of_an_earlier_request_starts_again():
    tied = job(3)
    tied["spec"]["template"]["spec"]["nodeSelector"] = {"request": "one"}
    only(planner.plan(with_nodes("one"), JOB, tied), "patch", "Pod")
    only(planner.plan(with_nodes("two", '{"main": {"request": ["one"]}}'), JOB, tied), "delete", "Workload")


def test_a_job_that_started_at_its_own_risk_cannot_take_that_back_by_growing():
    cluster = Cluster().put("third", 3, *RUNS)
    cluster.slices["third"] = msgspec.structs.replace(cluster.slices["third"], accepts_risk=True)
    body = only(planner.plan(cluster, JOB, job(5)), "create", "Workload").body
    assert body["metadata"]["annotations"][names.AT_OWN_RISK] == "true"
    cluster.put("fourth", 5, replaces="third")
    cluster.slices["fourth"] = msgspec.structs.replace(cluster.slices["fourth"], accepts_risk=True)
    assert done(cluster, job(5)) == []


def test_growing_makes_it_no_harder_to_stop():
    cluster = Cluster().put("third", 3, *RUNS)
    cluster.resumable = Resumable(checkpoint=600)
    harder = merged(job(5), {"metadata": {"annotations": {names.CHECKPOINT: "1000h", names.RESTART: "1000h"}}})
    body = only(planner.plan(cluster, JOB, harder), "create", "Workload").body
    assert objects.annotations(body).keys().isdisjoint({names.CHECKPOINT, names.RESTART})
