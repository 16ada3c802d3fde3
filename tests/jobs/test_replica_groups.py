import pytest

from sluiceway.api import records, times
from sluiceway.jobs import objects
from sluiceway.jobs.kinds import leader_worker_set
from sluiceway.jobs.planners import replica_groups
from sluiceway.jobs.webhooks import webhook_rules
from tests.jobs.builders import EVERYTHING, NOW, PREFIX, Cluster, merged, metadata, only, template

LWS = "leaderworkerset.sigs.k8s.io/"


def submitted(body, old=None):
    review = webhook_rules.Review(objects.copy(body), old, has_default_queue=True)
    webhook_rules.pod_parent(EVERYTHING, review)
    return review.new


def a_set(replicas=1, **group):
    group = {"size": 3, "leaderTemplate": template("2"), "workerTemplate": template(), **group}
    head = {"apiVersion": leader_worker_set.RESOURCE.api_version, "kind": "LeaderWorkerSet", "metadata": metadata()}
    return submitted(merged(head, {"spec": {"replicas": replicas, "leaderWorkerTemplate": group}}))


def member(parent, index=0, worker=0, *, known=True, **changes):
    """As the set's StatefulSets make it, after our webhook."""
    made = objects.copy(parent["spec"]["leaderWorkerTemplate"]["workerTemplate" if worker else "leaderTemplate"])
    name = f"a-{index}" + f"-{worker}" * bool(worker)
    marks = {"labels": {LWS + "group-index": str(index)}, "annotations": {LWS + "leader-name": f"a-{index}"}}
    made["metadata"] = merged(merged(metadata(name), made["metadata"]), marks if worker else {})
    review = webhook_rules.Review(made | {"apiVersion": "v1", "kind": "Pod"}, parent=parent if known else None)
    webhook_rules.pod(EVERYTHING, review)
    return merged(review.new, changes)


def queued(parent):
    cluster = Cluster()
    return cluster.create(replica_groups.plan_set(cluster, parent))


def plan(cluster, parent, *members):
    workload = records.workload(cluster.workload) if cluster.workload else None
    return replica_groups.plan_replica(cluster, parent, workload, members)


def started(result):
    return sorted(write.name for write in result.writes if write.starts)


UNGATED = {"spec": {"schedulingGates": None}}


@pytest.mark.parametrize(
    ("group", "pod_sets"), [({}, [("leader", 1), ("worker", 2)]), ({"leaderTemplate": None}, [("main", 3)])]
)
def test_a_replica_has_its_workload_before_any_pod_and_may_be_admitted(group, pod_sets):
    cluster = queued(parent := a_set(**group))
    # printf 'LeaderWorkerSet\nleaderworkerset.x-k8s.io\na-0\nuid-a' | sha1sum
    assert cluster.workload["metadata"]["name"] == "leaderworkerset-a-0-0c483"
    assert [(each["name"], each["count"]) for each in cluster.workload["spec"]["podSets"]] == pod_sets
    assert cluster.workload["spec"]["podSets"][-1]["topologyRequest"] == {"podIndexLabel": LWS + "worker-index"}
    assert not plan(cluster, parent).reports["w"].awaiting_replacements


def test_a_leader_starts_without_its_workers_and_no_more_workers_than_were_charged():
    cluster = queued(parent := a_set())
    leader, workers = member(parent), [member(parent, worker=n) for n in (1, 2, 3)]
    assert started(plan(cluster, parent, leader, *workers)) == []
    assert started(plan(cluster.admit(), parent, leader)) == ["a-0"]
    assert started(plan(cluster, parent, *workers)) == ["a-0-1", "a-0-2"]


def test_in_a_rollout_a_new_pod_waits_until_the_old_one_is_gone():
    cluster = queued(parent := a_set(size=2)).admit()
    leaving = member(parent, worker=1, metadata={"uid": "old", "deletionTimestamp": times.stamp(NOW + 30)}, **UNGATED)
    assert started(plan(cluster, parent, leaving, member(parent, worker=1))) == []


def test_a_surge_replica_gets_a_workload_of_its_own_for_as_long_as_it_has_pods():
    cluster, parent = Cluster(), a_set()
    leader = member(parent, index=1)
    cluster.create(plan(cluster, parent, leader))
    assert cluster.workload["metadata"]["name"] == objects.annotations(leader)[PREFIX + "pod-group-name"]
    assert not plan(cluster, parent, leader).writes
    only(plan(cluster, parent), "delete", "Workload")


def test_the_pods_of_a_set_that_is_gone_are_stopped_and_never_let_through():
    cluster = queued(parent := a_set()).admit()
    result = plan(cluster, None, member(parent, **UNGATED), member(parent, worker=1))
    assert [(write.name, write.subresource) for write in result.writes] == [("a-0", "status")]
    only(plan(cluster, None, member(parent, worker=1)), "delete", "Workload")


def test_a_pod_that_is_larger_than_its_template_is_charged_before_it_starts():
    cluster = queued(parent := a_set()).admit()
    write = only(plan(cluster, parent, member(parent, **template("5"))), "patch", "Workload")
    assert write.body["metadata"]["annotations"] == {PREFIX + "sluiceway-pod-requests": '{"leader":{"cpu":"5"}}'}


def test_a_pod_that_no_set_accounts_for_is_gated_and_queued_on_its_own():
    pod = member(a_set(), known=False)
    assert pod["spec"]["schedulingGates"] and PREFIX + "pod-group-name" not in objects.annotations(pod)


def test_a_huge_set_makes_its_workloads_a_few_at_a_time():
    result = replica_groups.plan_set(Cluster(), a_set(replicas=10**6))
    assert len(result.writes) == 16 and result.wake_at


def test_the_sets_own_stateful_sets_are_not_queued_again():
    spec = {"template": a_set()["spec"]["leaderWorkerTemplate"]["workerTemplate"]}
    made = {"apiVersion": "apps/v1", "kind": "StatefulSet", "metadata": {"name": "a-0"}, "spec": spec}
    assert submitted(made) == made


@pytest.mark.parametrize("change", [{"size": 4}, {"leaderTemplate": None}, {"workerTemplate": template("3")}])
def test_what_a_replica_is_charged_for_changes_only_at_0_replicas(change):
    edit = {"spec": {"leaderWorkerTemplate": change}}
    with pytest.raises(objects.Unreadable, match="only at 0 replicas"):
        submitted(merged(a_set(), edit), a_set())
    submitted(merged(a_set(0), edit), a_set(0))
