import random

import pytest

from sluiceway.api import times
from sluiceway.jobs import keys
from sluiceway.jobs.planners import ownership, pod_group, single_pod, stateful_set
from sluiceway.jobs.pods import pods
from sluiceway.jobs.webhooks import pod_parents
from tests.jobs.builders import NOW, Cluster, merged, metadata, only, pod, template

DELETED = {"deletionTimestamp": times.stamp(NOW + 30)}


def member(name, cpu="1", annotations=None, **state):
    annotations = {"pod-group-name": "g", "pod-group-total-count": "2", "role-hash": "r"} | (annotations or {})
    return pod(name, cpu, annotations=annotations, **state)


def admitted_group():
    return Cluster().create(pod_group.plan(Cluster(), [member("a"), member("b")])).admit()


def started(plan):
    return [write.name for write in plan.writes if write.starts]


def test_a_deleted_pod_is_freed_at_once_and_keeps_its_quota_until_it_exits_or_is_overdue():
    cluster = Cluster().create(single_pod.plan(Cluster(), pod())).admit("Evicted")
    leaving = pod(gated=False, phase="Running", **DELETED)
    result = single_pod.plan(cluster, leaving)
    assert only(result, "patch", "Pod").body["metadata"]["finalizers"] == []
    assert (result.reports["w"].stopped, result.wake_at) == (False, NOW + 60)
    cluster.now += 60
    assert ("delete", "Workload") in [(w.verb, w.resource.kind) for w in single_pod.plan(cluster, leaving).writes]


def test_a_replacement_waits_for_the_pod_it_replaces_to_exit():
    first, replacement = member("a", gated=False, phase="Running"), member("c")
    leaving = member("b", gated=False, phase="Running", **DELETED)
    assert started(pod_group.plan(admitted_group(), [first, leaving, replacement])) == []
    assert started(pod_group.plan(admitted_group(), [first, replacement])) == ["c"]


def test_a_replacement_for_a_pod_that_kueue_hashed_is_known_by_its_shape():
    members = [member("a", gated=False), member("c", annotations={"role-hash": "ours"})]
    assert started(pod_group.plan(admitted_group(), members)) == ["c"]


def test_fast_admission_asks_for_the_whole_group_with_its_first_pod():
    result = pod_group.plan(Cluster(), [member("a", annotations={"pod-group-fast-admission": "true"})])
    assert [each["count"] for each in only(result, "create", "Workload").body["spec"]["podSets"]] == [2]


def test_members_that_disagree_are_told_so():
    result = pod_group.plan(Cluster(), [member("a"), member("b", annotations={"pod-group-total-count": "3"})])
    assert result.writes == [] and "disagree on kueue.x-k8s.io/pod-group-total-count: 2, 3" in result.warning.message


@pytest.mark.parametrize(
    ("annotations", "phases", "finished"),
    [
        ({}, ["Succeeded", "Succeeded"], "2 of 2 Pods succeeded"),
        ({}, ["Succeeded", "Failed"], None),
        ({"retriable-in-group": "false"}, ["Succeeded", "Failed"], "1 of 2 Pods succeeded"),
        ({"retriable-in-group": "false"}, ["Running", "Failed"], None),
        ({"pod-group-serving": "true"}, ["Succeeded", "Succeeded"], None),
    ],
)
def test_when_a_group_finishes(annotations, phases, finished):
    members = [member(n, annotations=annotations, gated=False, phase=p) for n, p in zip("ab", phases, strict=True)]
    assert pod_group.plan(admitted_group(), members).reports["w"].finished == (finished and ("Succeeded", finished))


@pytest.mark.parametrize(("gated", "deleted"), [("b", "Pod"), ("c", "Workload")], ids=["its own", "the next group's"])
def test_a_finished_group_leaves_no_pod_at_the_gate(gated, deleted):
    cluster = admitted_group()
    finished = {"type": "Finished", "status": "True", "reason": "Succeeded", "message": ""}
    cluster.workload["status"]["conditions"].append(finished | {"lastTransitionTime": times.stamp(NOW)})
    result = pod_group.plan(cluster, [member(gated)])
    assert [(write.verb, write.resource.kind) for write in result.writes] == [("delete", deleted)]


def test_an_evicted_pod_that_exits_cleanly_has_not_succeeded():
    evicted = member("a", gated=False, phase="Succeeded")
    evicted["status"]["conditions"] = [{"type": "TerminationTarget", "status": "True"}]
    assert pod_group.plan(admitted_group(), [evicted, member("b")]).reports["w"].reclaimable == {}


def test_a_group_whose_pods_are_gone_leaves_no_workload():
    cluster = admitted_group()
    only(ownership.plan_ownerless(cluster, cluster.owned_by("uid-a"), []), "delete", "Workload")


@pytest.mark.parametrize("seed", range(5))
def test_whatever_its_pods_do_a_group_starts_none_beyond_its_quota_and_frees_every_deleted_one(seed):
    generator = random.Random(seed)
    for _ in range(200):
        cluster = admitted_group()
        cluster.set(*generator.choice([(), ("QuotaReserved", "Admitted"), ("QuotaReserved", "Admitted", "Evicted")]))
        members = {}
        for name in "abcde"[: generator.randint(1, 5)]:
            gated = generator.random() < 0.5
            phase = "Pending" if gated else generator.choice(["Running", "Succeeded", "Failed"])
            cpu = generator.choice("119") if gated else "1"
            members[name] = member(name, cpu, gated=gated, phase=phase, **generator.choice([{}, {}, DELETED]))
        busy = sum(each["status"]["phase"] == "Running" for each in members.values())

        result = pod_group.plan(cluster, list(members.values()))
        starts = started(result)
        assert not starts or (cluster.may_start("w") and busy + len(starts) <= 2)
        assert all(members[name]["spec"]["containers"] == member("a")["spec"]["containers"] for name in starts)
        assert not (result.reports["w"].stopped and busy)
        assert len({(write.resource.kind, write.name) for write in result.writes}) == len(result.writes)

        for _ in range(4):
            result = pod_group.plan(cluster, list(members.values()))
            if result.reports.get("w") and result.reports["w"].finished:
                cluster.admit("Finished")
            for write in result.writes:
                if write.resource.kind == "Workload" and write.verb == "patch":
                    cluster.workload = merged(cluster.workload, write.body)
                elif write.resource.kind == "Pod" and write.verb == "patch":
                    members[write.name] = merged(members[write.name], write.body)
        for each in members.values():
            assert not (pods.held(each) and "deletionTimestamp" in each["metadata"])


def serving(name, cpu="1", **state):
    return member(name, cpu, annotations={"pod-group-serving": "true"}, **state)


def evicted_serving_group():
    """Its Pods are gone, and its quota is released."""
    cluster = admitted_group().admit("Evicted")
    result = pod_group.plan(cluster, [serving("a", gated=False), serving("b", gated=False)])
    cluster.workload = merged(cluster.workload, only(result, "patch", "Workload").body)
    assert "ownerReferences" not in cluster.workload["metadata"]
    cluster.set("Evicted", "WaitingForReplacementPods").workload["status"].pop("admission")
    return cluster


@pytest.mark.parametrize(("active", "seconds", "kept"), [(True, 599, True), (True, 600, False), (False, 10**6, True)])
def test_an_evicted_serving_groups_workload_outlives_its_pods(active, seconds, kept):
    cluster = evicted_serving_group()
    cluster.workload["spec"]["active"], cluster.now = active, NOW + seconds
    result = ownership.plan_ownerless(cluster, [cluster.named("ns", "g")], [])
    assert [write.verb for write in result.writes] == ([] if kept else ["delete"])
    assert pod_group.plan(cluster, [serving("c"), serving("d")]).writes == []


@pytest.mark.parametrize(("active", "verbs"), [(True, ["delete"]), (False, [])])
def test_a_serving_group_that_comes_back_in_another_shape_is_queued_anew_unless_it_is_deactivated(active, verbs):
    cluster = evicted_serving_group()
    cluster.workload["spec"]["active"] = active
    assert [write.verb for write in pod_group.plan(cluster, [serving("c", "2"), serving("d", "2")]).writes] == verbs


BACKING_OFF = {"status": {"requeueState": {"count": 1}}}
DEACTIVATED = {"spec": {"active": False}}


@pytest.mark.parametrize(
    ("state", "traits", "outlives"),
    [
        (BACKING_OFF, {"gated": False}, True),
        (DEACTIVATED, {"gated": False}, True),
        ({"spec": {"maximumExecutionTimeSeconds": 60}}, {"gated": False}, True),
        ({}, {"gated": False}, False),
        (DEACTIVATED, {"gated": True}, False),
        (BACKING_OFF, {"gated": False, "annotations": {"retriable-in-group": "false"}}, False),
    ],
)
def test_an_evicted_group_is_cut_loose_from_its_pods_if_their_replacements_inherit_something(state, traits, outlives):
    cluster = admitted_group().admit("Evicted")
    cluster.workload = merged(cluster.workload, state)
    writes = pod_group.plan(cluster, [member("a", **traits), member("b", **traits)]).writes
    assert any(write.body["metadata"].get("ownerReferences", "kept") is None for write in writes) == outlives


@pytest.mark.parametrize("state", [BACKING_OFF, DEACTIVATED])
@pytest.mark.parametrize(
    ("conditions", "seconds", "kept"),
    [(["WaitingForReplacementPods"], 599, True), (["WaitingForReplacementPods"], 600, False), ([], 10**6, True)],
)
def test_an_evicted_group_is_remembered_for_ten_minutes_after_its_last_pod(state, conditions, seconds, kept):
    cluster = admitted_group().set("Evicted", *conditions)
    cluster.workload = merged(merged(cluster.workload, state), {"metadata": {"ownerReferences": None}})
    cluster.now += seconds
    result = ownership.plan_ownerless(cluster, [cluster.named("ns", "g")], [])
    assert [write.verb for write in result.writes] == ([] if kept else ["delete"])


def test_a_remembered_group_forgets_its_successes_so_that_no_pod_of_a_new_run_is_surplus():
    cluster = admitted_group().set("Evicted")
    noted = {"metadata": {"ownerReferences": None, "annotations": {keys.SUCCEEDED_PODS: "r/uid-a"}}}
    cluster.workload = merged(merged(cluster.workload, BACKING_OFF), noted)
    forgetting = only(ownership.plan_ownerless(cluster, [cluster.named("ns", "g")], []), "patch", "Workload")
    cluster.workload = merged(cluster.workload, forgetting.body)
    assert pod_group.plan(cluster, [member("c"), member("d")]).writes == []


def test_a_group_that_ends_while_it_is_cut_loose_is_owned_again_before_it_finishes():
    cluster = admitted_group().admit("Evicted")
    cluster.workload = merged(merged(cluster.workload, BACKING_OFF), {"metadata": {"ownerReferences": None}})
    result = pod_group.plan(cluster, [member(name, gated=False, phase="Succeeded") for name in "ab"])
    assert len(only(result, "patch", "Workload").body["metadata"]["ownerReferences"]) == 2
    assert not result.reports


@pytest.mark.parametrize(("pod_class", "priority"), [("usual", 5), (None, 0)])
def test_a_stateful_set_stays_on_hold_until_its_workload_has_its_new_priority(pod_class, priority):
    def replica(class_name):
        return merged(pod("web-0"), {"spec": {"priorityClassName": class_name}})

    parent = {
        "apiVersion": "apps/v1",
        "kind": "StatefulSet",
        "metadata": metadata("web"),
        "spec": {"template": template()},
    }
    pod_parents.stamp(parent)
    cluster = Cluster().create(stateful_set.plan(Cluster(), parent, [replica("urgent")]))
    cluster.workload["status"] = {
        "conditions": [
            {
                "type": "QuotaReserved",
                "status": "False",
                "reason": "OnHold",
                "message": "",
                "lastTransitionTime": times.stamp(NOW),
            }
        ]
    }
    assert stateful_set.plan(cluster, parent, []).reports["w"].on_hold

    result = stateful_set.plan(cluster, parent, [replica(pod_class)])
    cluster.workload = merged(cluster.workload, only(result, "patch", "Workload").body)
    assert (result.reports["w"].on_hold, cluster.workload["spec"]["priority"]) == (True, priority)
    result = stateful_set.plan(cluster, parent, [replica(pod_class)])
    assert (result.reports["w"].on_hold, result.writes) == (False, [])


@pytest.mark.parametrize("cpu", ["500m", "2"])
def test_a_pod_that_is_resized_between_its_admission_and_its_start_queues_again_and_is_not_deleted(cpu):
    cluster, resized = Cluster().create(single_pod.plan(Cluster(), pod())).admit(), pod(cpu=cpu)
    only(single_pod.plan(cluster, resized), "delete", "Workload")
    cluster.workload["metadata"] |= DELETED
    assert only(single_pod.plan(cluster, resized), "patch", "Workload").body["metadata"]["finalizers"] == []
    only(single_pod.plan(Cluster(), resized), "create", "Workload")


@pytest.mark.parametrize(("doubtful", "on_hold"), [(set(), True), ({"uid-web-0"}, False)])
def test_a_stateful_set_at_zero_keeps_its_quota_while_the_start_of_a_pod_may_still_land(doubtful, on_hold):
    spec = {"template": template()}
    parent = {"apiVersion": "apps/v1", "kind": "StatefulSet", "metadata": metadata("web"), "spec": spec}
    cluster = Cluster(doubtful=doubtful).create(stateful_set.plan(Cluster(), parent, [pod("web-0")])).admit()
    spec["replicas"] = 0
    assert stateful_set.plan(cluster, parent, [pod("web-0")]).reports["w"].on_hold == on_hold


@pytest.mark.parametrize(("replicas", "change"), [(1, {}), (0, {}), (1, {"metadata": DELETED})])
def test_a_stateful_set_keeps_its_quota_while_a_pod_that_it_has_let_go_of_runs(replicas, change):
    spec = {"template": template()}
    parent = {"apiVersion": "apps/v1", "kind": "StatefulSet", "metadata": metadata("web"), "spec": spec}
    pod_parents.stamp(parent)
    cluster = Cluster().create(stateful_set.plan(Cluster(), parent, [pod("web-0")])).admit("Evicted")
    cluster.workload = merged(cluster.workload, change)
    spec["replicas"] = replicas

    def gives_it_back():
        result = stateful_set.plan(cluster, parent, [])
        return bool(result.writes) if change else result.reports["w"].stopped

    cluster.show_pod("web-0", owner=None)
    assert not gives_it_back()
    cluster.end_pod("web-0")
    assert gives_it_back()
