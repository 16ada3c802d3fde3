"""No Pod of a running job starts before the job has quota for it."""

import itertools
import random

import pytest

from sluiceway.api import names, times
from sluiceway.core.inputs.job_report import JobReport
from sluiceway.jobs import keys, plans, started_pods
from sluiceway.jobs.planners import suspendable
from sluiceway.jobs.pods import larger_pods, quota_gate, stopping
from tests.jobs import builders
from tests.jobs.builders import JOB, NOW, job, metadata, template

STOPPING = {"deletionTimestamp": times.stamp(NOW + 30)}
ON_A_DEAD_NODE = {"deletionTimestamp": times.stamp(NOW - 30)}


class Cluster(builders.Cluster):
    @property
    def record(self):
        return self.owned_by("uid-a")[0]

    def show_held(self, name, version=1, cpu="1"):
        marks = {"podset": "main"}, {"workload": self.record.name}
        body = template(cpu, schedulingGates=[{"name": keys.QUOTA_GATE}])
        body["metadata"] = metadata(name, *marks, resourceVersion=str(version))
        self.pods.put(f"uid-{name}", started_pods.read(body))

    def holds(self, cpu="1", pod_set="main"):
        return quota_gate.must_wait(self, self.record, pod_set, started_pods.shape_of(template(cpu)))

    def passing(self):
        plan = plans.Plan()
        quota_gate.let_pass(self, plan, self.record)
        return [write.name for write in plan.writes]


def admitted(count, *conditions):
    return Cluster().create(suspendable.plan(Cluster(), JOB, job(parallelism=count))).admit(*conditions)


@pytest.mark.parametrize(
    ("others", "on_their_way", "cpu", "held"),
    [
        ([], 0, "1", False),
        ([{}], 0, "500m", False),
        ([{}, {}], 0, "1", True),
        ([{}], 1, "1", True),
        ([STOPPING], 0, "1", True),
        ([{}, ON_A_DEAD_NODE], 0, "1", False),
        ([{}, {"owner": None}], 0, "1", True),
        ([{}, {"owner": ("batch/v1", "Job", "a-copy")}], 0, "1", False),
        ([{}, {"pod_set": "other"}], 0, "1", False),
        ([], 0, "1001m", True),
    ],
)
def test_which_new_pods_of_a_job_of_two_are_gated(others, on_their_way, cpu, held):
    cluster = admitted(2)
    cluster.on_their_way = on_their_way
    for number, traits in enumerate(others):
        cluster.show_pod(f"p{number}", **traits)
    assert cluster.holds(cpu) == held


def test_a_pod_that_is_made_after_the_eviction_never_starts():
    cluster = admitted(2, "Evicted")
    assert cluster.holds()
    cluster.show_held("late")
    assert cluster.passing() == []


def test_no_pod_starts_on_quota_that_is_about_to_be_given_back():
    cluster = admitted(2)
    cluster.show_pod("drained", **STOPPING)
    assert stopping.spare(cluster, plans.Plan(), cluster.record, {"main": 1}) == {"main": 1}
    cluster.show_held("replacement")
    assert cluster.passing() == []
    members = cluster.pods_of(cluster.record)
    assert not quota_gate.placed_pods_with_quota(
        cluster, plans.Plan(), cluster.record, "main", members, {"uid-replacement"}
    )
    cluster.end_pod("drained")
    assert cluster.passing() == ["replacement"]


@pytest.mark.parametrize(
    ("tier", "evictions", "seconds", "passes"),
    [("spot", 1, 0, True), ("owned", 1, 0, False), ("owned", 0, 0, True), ("owned", 1, 120, True)],
)
def test_a_pod_that_was_made_for_the_flavor_of_an_earlier_admission_is_failed(tier, evictions, seconds, passes):
    cluster = admitted(1)
    counted = {"reason": "Preempted", "underlyingCause": "", "count": evictions}
    cluster.workload["status"]["schedulingStats"] = {"evictions": [counted]}
    cluster.now += seconds
    owner = {"apiVersion": "batch/v1", "kind": "Job", "name": "a", "uid": "uid-a", "controller": True}
    body = template(schedulingGates=[{"name": keys.QUOTA_GATE}], nodeSelector={"tier": tier})
    body["metadata"] = metadata("p", {"podset": "main"}, {"workload": cluster.record.name}, ownerReferences=[owner])
    cluster.pods.put("uid-p", started_pods.read(body))
    plan = plans.Plan()
    quota_gate.let_pass(cluster, plan, cluster.record)
    (write,) = plan.writes
    assert write.starts if passes else write.body["status"]["phase"] == "Failed"


def test_the_quota_of_pods_that_are_done_starts_no_other():
    cluster = admitted(2)
    cluster.workload["status"]["reclaimablePods"] = [{"name": "main", "count": 1}]
    cluster.show_pod("last")
    assert cluster.holds()


def test_a_replacement_waits_for_a_dead_node_only_until_its_predecessor_is_overdue():
    cluster = admitted(1)
    cluster.show_pod("old", **STOPPING)
    cluster.show_held("new")
    plan = plans.Plan()
    quota_gate.let_pass(cluster, plan, cluster.record)
    assert (plan.writes, plan.wake_at) == ([], NOW + 60)
    cluster.now = plan.wake_at
    assert cluster.passing() == ["new"]


@pytest.mark.parametrize("seed", range(5))
def test_however_late_the_writes_land_no_more_pods_run_than_were_admitted_and_no_place_stays_empty(seed):
    chance = random.Random(seed)
    cluster = admitted(3)
    versions = itertools.count(1)
    running, waiting, in_flight = set(), set(), set()

    def land(name):
        if name in waiting:
            waiting.remove(name)
            running.add(name)
            cluster.show_pod(name)

    for _ in range(300):
        step = chance.choice(("create", "drain", "end", "plan", "land"))
        if step == "create":
            name = f"p{chance.getrandbits(32)}"
            waiting.add(name)
            if cluster.holds():
                cluster.show_held(name, next(versions))
            else:
                land(name)
        elif step == "drain" and running:
            cluster.show_pod(chance.choice(sorted(running)), **STOPPING)
        elif step == "end" and running:
            name = chance.choice(sorted(running))
            running.remove(name)
            cluster.end_pod(name)
        elif step == "plan":
            in_flight.update(cluster.passing())
        elif step == "land" and in_flight:
            name = chance.choice(sorted(in_flight))
            in_flight.remove(name)
            land(name)
        assert len(running) <= 3
    for name in cluster.passing():
        land(name)
    assert len(running) == 3 or not waiting


def test_a_larger_pod_starts_only_once_it_is_charged_and_there_is_room():
    cluster = admitted(2)
    cluster.show_held("larger", cpu="2")
    assert cluster.passing() == []

    cluster.workload["metadata"]["annotations"][names.POD_REQUESTS] = '{"main":{"cpu":"2"}}'
    cluster.has_room = False
    assert cluster.passing() == []
    assert larger_pods.reported(cluster, cluster.record, JobReport()) == JobReport(larger_pods_wait_since=NOW)

    cluster.has_room = True
    assert cluster.passing() == ["larger"]
    cluster.has_room = False  # another job has overdrawn the queue
    assert cluster.passing() == ["larger"]
    assert larger_pods.reported(cluster, cluster.record, JobReport()) == JobReport(larger_pods_started=True)


def test_a_held_pod_that_names_its_node_can_still_go_only_there():
    zone = {"matchExpressions": [{"key": "zone", "operator": "Exists"}]}
    required = {"requiredDuringSchedulingIgnoredDuringExecution": {"nodeSelectorTerms": [zone]}}
    pod = template(nodeName="n1", affinity={"nodeAffinity": required})
    quota_gate.hold(pod)
    (term,) = required["requiredDuringSchedulingIgnoredDuringExecution"]["nodeSelectorTerms"]
    assert term == zone | {"matchFields": [{"key": "metadata.name", "operator": "In", "values": ["n1"]}]}
    assert "nodeName" not in pod["spec"]
