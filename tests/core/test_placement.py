"""Placement where the recorded cases do not reach: what Kueue gets wrong, and what it does not have."""

import pytest

from sluiceway.core import manager, view
from tests.core import builders, driver, racked
from tests.core.racked import HOST, PREEMPTS, cluster, job, node, nodes, pod, remove, slices, where

TAINT = {"key": "busy", "effect": "NoSchedule"}
TWO_FLAVORS = {"racked": {"gpu": 99}, "spare": {"gpu": 99}}


def cause(world, name):
    return world.status("Workload", name)["pendingCause"]


def test_quota_that_is_spread_over_two_nodes_admits_no_whole_node_pod():
    world = cluster(*nodes("a1 a2"), pod("p", "a1", 3), pod("r", "a2", 3), job("w", 1, 8))
    assert cause(world, "w") == "NoPlacement"
    assert world.reason("w") == "The nodes of flavor racked (Topology racks) have too little room for its pods"
    (why,) = view.why_unplaced(world.manager, world.manager.named(builders.NAMESPACE, "w"))
    assert (why.fitting, why.lacking, why.ruled_out, why.fits_when_empty) == (0, {"gpu": 3}, {"gpu": 2}, False)
    remove(world, "Pod", "r")
    assert where(world, "w") == {"a2": 1}


def test_without_a_hostname_level_each_node_still_counts_on_its_own():
    world = cluster(*nodes("a1 a2", 4), node("b1", taints=[TAINT]), job("large", 1, 8), levels=["rack"])
    world.apply(job("one", 1, 3), job("two", 1, 3), job("three", 1, 2))
    assert world.running() == {"one", "two"}
    # kube-scheduler chose the other way round, and nothing counts twice.
    world.apply(pod("p", "a2", 3, of="one"), pod("r", "a1", 3, of="two"), job("small", 2, 1))
    assert where(world, "small") == {"a": 2}
    world.restart()
    world.apply(job("more", 1, 1))
    assert world.running() == {"one", "two", "small"}


def test_a_pod_counts_once_while_its_workload_holds_the_node_and_on_its_own_afterwards():
    world = cluster(node("a1"), job("first", 1, 4), pod("p", "a1", 4, of="first"), job("second", 1, 4))
    world.apply(job("third", 1, 4))
    world.finish("first")
    assert world.running() == {"second"}
    remove(world, "Pod", "p")
    assert world.running() == {"second", "third"}


def test_naming_a_workload_hides_no_pod():
    world = cluster(node("a1"), job("first", 1, 1), pod("p", "a1", 6, of="first"), pod("r", "a1", 2, of="absent"))
    world.apply(job("second", 1, 1))
    assert world.running() == {"first"}


def test_reclaimable_pods_give_their_nodes_back_once_it_is_known_which_they_are():
    world = cluster(*nodes("a1 a2"), job("first", 2, 8), job("second", 1, 8))
    world.patch("Workload", "first", {"status": {"reclaimablePods": [{"name": "main", "count": 1}]}})
    world.settle()
    assert world.running() == {"first"}
    world.apply(pod("p", "a1", 8, of="first"))
    assert where(world, "second") == {"a2": 1}
    remove(world, "Pod", "p")  # its replacement needs the node
    held = view.held_leaves(world.manager.named(builders.NAMESPACE, "first"), "main")
    assert held.leaves == ((("a1",), 1),)


def test_nodes_that_share_a_hostname_are_told_apart_by_their_path():
    twins = [node(name, labels={HOST: "twin"}) for name in ("a1", "b1")]
    world = cluster(*twins, job("one", 1, 8), job("two", 1, 8), job("three", 1, 8))
    assert [where(world, name) for name in ("one", "two", "three")] == [{"one,a,twin": 1}, {"one,b,twin": 1}, {}]


@pytest.mark.parametrize(
    ("pod_sets", "expected"),
    [
        ([racked.pod_set(1, 1, unconstrained=False)], {"a1": 1}),
        ([racked.pod_set(2, 0, required="rack")], {"a1": 2}),
        ([racked.pod_set(5, 2, **slices(HOST, 4))], {"a1": 4, "b1": 1}),
        (
            [
                racked.pod_set(1, 0, "leader", on="b2", required="rack", podSetGroupName="g"),
                racked.pod_set(1, 8, required="rack", podSetGroupName="g"),
            ],
            {"b1": 1, "b2": 1},
        ),
    ],
    ids=["unconstrained is false", "no requests", "a short last slice", "the leader's own selector"],
)
def test_requests_that_kueue_mishandles(pod_sets, expected):
    world = cluster(*nodes("a1 b1"), node("b2", 0), builders.workload("w", "q", podSets=pod_sets))
    assert where(world, "w") == expected


@pytest.mark.parametrize(
    ("term", "expected"),
    [
        ({"matchFields": [{"key": "metadata.name", "operator": "In", "values": ["a2"]}]}, "a2"),
        ({"matchExpressions": [{"key": "age", "operator": "Gt", "values": ["5"]}]}, "a3"),
        ({"matchExpressions": [{"key": "age", "operator": "Gt", "values": ["7"]}]}, None),
        ({"matchExpressions": [{"key": "age", "operator": "Lt", "values": ["7"]}]}, None),
        ({"matchExpressions": [{"key": "age", "operator": "Lt", "values": ["10"]}]}, "a3"),
        ({"matchExpressions": [{"key": "age", "operator": "Exists"}]}, "a2"),
        ({"matchExpressions": [{"key": HOST, "operator": "NotIn", "values": ["a1", "a2"]}]}, "a3"),
        ({"matchExpressions": [{"key": "other", "operator": "DoesNotExist"}]}, "a1"),
        ({}, None),
    ],
)
def test_required_node_affinity(term, expected):
    affinity = {"nodeAffinity": {"requiredDuringSchedulingIgnoredDuringExecution": {"nodeSelectorTerms": [term]}}}
    world = cluster(node("a1"), node("a2", labels={"age": "odd"}), node("a3", labels={"age": "7"}))
    world.apply(job("w", 1, 1, pod={"affinity": affinity}))
    assert where(world, "w") == ({expected: 1} if expected else {})


@pytest.mark.parametrize(
    ("request_", "why"),
    [
        ({"required": "row"}, "has no topology level row (its levels are block, rack, kubernetes.io/hostname)"),
        ({"required": "rack", **slices("block", 1)}, "has no level block below rack"),
        (
            {
                "podsetSliceRequiredTopologyConstraints": [
                    {"topology": "rack", "size": 4},
                    {"topology": HOST, "size": 3},
                ]
            },
            "each slice size must divide the one before it",
        ),
    ],
)
def test_a_request_that_no_flavor_can_serve_says_so(request_, why):
    world = cluster(node("a1"), job("w", 4, 1, **request_))
    assert cause(world, "w") == "NeverFits" and why in world.reason("w")


def test_room_that_one_tree_gives_back_wakes_another():
    world = cluster(node("a1"), *builders.queue("other", {"racked": {"gpu": 8}}), job("first", 1, 8))
    world.apply(job("second", 1, 8, queue="other"))
    world.finish("first")
    assert world.running() == {"second"}


def test_what_alters_no_capacity_wakes_nothing():
    world = cluster(node("a1"), node("z1", pool="other"), pod("p", "a1", 1), pod("far", "z1", 1), job("w", 1, 8))
    world.patch("Node", "a1", {"status": {"conditions": [racked.READY[0] | {"lastHeartbeatTime": "now"}]}})
    world.patch("Pod", "p", {"status": {"phase": "Running"}})
    world.delete("Pod", "far")
    world.create(pod("new", "a1", 1))
    world.deliver()
    assert not world.manager.has_work and not world.manager.has_writes


def test_nothing_is_placed_or_evicted_until_the_nodes_are_listed():
    world = cluster(node("a1"), job("running", 1, 4))
    world.manager = manager.Manager(world.config, lambda: world.now)
    for (kind, _), body in world.objects.items():
        if kind != "Node":
            world.manager.observe(kind, body)
    world.manager.lead()
    world.apply(job("new", 1, 4), job("surplus", 1, 4))
    assert world.running() == {"running"} and "has read the Nodes" in world.reason("new")
    world.manager.observe("Node", world.objects["Node", "a1"])
    world.manager.nodes_listed()
    world.settle()
    assert (world.running(), world.evictions) == ({"running", "new"}, {})


def test_a_workload_that_was_admitted_without_a_place_is_left_alone():
    world = driver.World(builders.flavor("racked"), *builders.queue("q", {"racked": {"gpu": 9}}), job("old", 1, 8))
    world.apply(racked.topology("rack", HOST), node("a1"), pod("p", "a1", 8, of="old"))
    world.edit("ResourceFlavor", "racked", **racked.flavor()["spec"])
    world.restart()
    world.apply(job("new", 1, 1))
    assert (world.running(), world.evictions, cause(world, "new")) == ({"old"}, {}, "NoPlacement")


def test_a_late_admission_to_a_node_that_is_taken_is_revoked():
    world = cluster(node("a1"), job("first", 1, 8), job("late", 1, 8))
    world.set_condition("Workload", "late", "QuotaReserved", admission=world.status("Workload", "first")["admission"])
    world.settle()
    assert (world.running(), where(world, "late")) == ({"first"}, {})


def test_a_topology_stays_while_a_flavor_names_it():
    world = cluster(node("a1"))
    remove(world, "Topology", "racks")
    assert ("Topology", "racks") in world.objects
    remove(world, "ClusterQueue", "q")
    remove(world, "ResourceFlavor", "racked")
    assert ("Topology", "racks") not in world.objects and not world.manager.uses_topology


# Preemption


def one_large_and_eight_small(priority_of_large, **spec):
    world = cluster(*nodes("a1 a2"), job("large", 1, 8, priority=priority_of_large), **spec)
    world.apply(*(job(f"small-{n}", 1, 1) for n in range(8)))
    return world


@pytest.mark.parametrize("gpus", [16, 99])
def test_among_equals_the_cheapest_node_is_cleared(gpus):
    world = one_large_and_eight_small(0, quotas={"racked": {"gpu": gpus}}, **PREEMPTS)
    world.apply(job("urgent", 1, 8, priority=9))
    assert (world.evictions, where(world, "urgent")) == ({"large": 1}, {"a1": 1})


def test_no_saving_makes_up_for_a_higher_priority():
    world = one_large_and_eight_small(1, **PREEMPTS)
    world.apply(job("urgent", 1, 8, priority=9))
    assert "large" in world.running() and len(world.evictions) == 8


def test_a_huge_victim_costs_more_than_a_few_small_ones():
    world = cluster(*nodes("a1 a2 a3 a4 a5"), job("x", 1, 4), job("y", 1, 4), job("huge", 4, 8), **PREEMPTS)
    world.apply(job("urgent", 1, 8, priority=9))
    assert world.evictions == {"x": 1, "y": 1}


def test_the_place_is_held_until_the_victims_and_their_pods_have_gone():
    world = cluster(node("a1"), job("quick", 1, 4), job("slow", 1, 4), pod("p", "a1", 4, of="slow"), **PREEMPTS)
    world.stubborn.add("slow")
    world.apply(job("urgent", 1, 8, priority=9), *builders.queue("other", {"racked": {"gpu": 8}}))
    world.apply(job("outsider", 1, 1, queue="other"))
    world.let_stop("slow")
    assert world.running() == set()
    remove(world, "Pod", "p")
    assert (world.running(), world.evictions) == ({"urgent"}, {"quick": 1, "slow": 1})


def test_a_preemptor_whose_place_is_lost_gives_it_up():
    world = cluster(*nodes("a1 a2"), job("low", 1, 8), job("other", 1, 8, priority=1), **PREEMPTS)
    world.stubborn.add("low")
    world.apply(job("urgent", 1, 8, priority=9))
    remove(world, "Node", "a1")
    world.let_stop("low")
    assert (where(world, "urgent"), world.manager.nodes.shifting) == ({"a2": 1}, {})


def test_nobody_is_evicted_while_another_flavor_has_quota_and_room():
    world = cluster(node("a1"), node("b1", pool="spare"), job("low", 1, 8), quotas=TWO_FLAVORS, **PREEMPTS)
    world.apply(job("urgent", 1, 8, priority=9))
    assert (where(world, "urgent"), world.evictions) == ({"b1": 1}, {})


def test_a_flavor_without_victims_does_not_keep_it_from_one_with():
    world = cluster(node("a1"), node("b1", pool="spare"), job("high", 1, 8, priority=9), quotas=TWO_FLAVORS, **PREEMPTS)
    world.apply(job("low", 1, 8), job("urgent", 1, 8, priority=5))
    assert (where(world, "urgent"), world.evictions) == ({"b1": 1}, {"low": 1})


# Policies


def test_backfill_lets_a_rack_empty():
    policy = builders.policy("q", backfill={"reserveAfterSeconds": 0})
    world = cluster(*nodes("a1 a2 b1 b2"), policy, job("soon", 1, 4, on="a1", seconds=100))
    world.apply(job("late", 1, 8, on="b1", seconds=900), job("large", 2, 8, required="rack", seconds=900))
    world.apply(job("beside", 1, 8, seconds=900), job("long", 1, 1, seconds=900), job("short", 1, 1, seconds=20))
    assert (where(world, "beside"), where(world, "short")) == ({"b2": 1}, {"a1": 1})
    assert "The free nodes of flavor racked are reserved" in world.reason("long")
    world.wait(100)
    assert where(world, "large") == {"a1": 1, "a2": 1}


def test_quota_follows_the_ready_nodes_and_shrinking_evicts_nothing():
    policy = builders.policy("q", nodeShares=[{"flavor": "default", "percent": 50}])
    world = driver.World(*builders.queue("q", {"gpu": 0}), policy, *nodes("a1 a2"))
    world.apply(*(builders.workload(name, "q", {"gpu": 4}) for name in "xyz"))
    assert world.running() == {"x", "y"} and world.manager.uses_topology
    racked.set_ready(world, "a2", "False")
    world.finish("x")
    assert (world.running(), world.evictions) == ({"y"}, {})
    world.apply(node("a3"))
    assert world.running() == {"y", "z"}
    world.edit("QueuePolicy", "q", nodeShares=[{"flavor": "typo", "percent": 50}])
    assert "has no flavor typo" in driver.condition(world.objects["QueuePolicy", "q"], "Active")["message"]


@pytest.mark.parametrize(("request_", "expected"), [({}, {"a1": 1}), ({"required": "block"}, {"b2": 1})])
def test_only_a_job_that_asks_for_a_level_goes_to_the_tightest_rack(request_, expected):
    world = cluster(*nodes("a1 a2 b1 b2"), pod("p", "b1", 8))
    world.apply(job("w", 1, 8, **request_))
    assert where(world, "w") == expected


def test_a_job_with_quota_and_no_free_rack_is_told_so():
    world = cluster(*nodes("a1 a2 b1 b2"), job("in-a", 1, 1, on="a1"), job("in-b", 1, 1, on="b1"))
    world.apply(job("rack", 2, 8, required="rack"))
    assert world.status("Workload", "rack")["pendingCause"] == "NoPlacement"
    assert "rack" in world.reason("rack") and "quota" not in world.reason("rack")
