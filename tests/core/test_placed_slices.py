"""An elastic job in racks: its growth is placed beside what runs, and its places are claimed once."""

import random
from collections import Counter

import pytest

from sluiceway.api import names
from tests.core import builders, driver, racked
from tests.core.racked import cluster, job, nodes, owned, pod, pod_set, where
from tests.core.test_slices import piece


def grown(name, count, replaces=None, *, gpus=8, in_part=False, priority=0, pod_sets=None, **request):
    pod_sets = pod_sets or [pod_set(count, gpus, **request)]
    made = piece(name, count, replaces, in_part=in_part, priority=priority, podSets=pod_sets)
    return driver.merged(made, {"metadata": {"annotations": {names.SLICE_NAME: "first"}}})


def free(world):
    return {name: host.free.get("gpu", 0) for name, host in world.manager.nodes.hosts.items()}


def shrink(world, name, count):
    (only,) = world.workload(name)["spec"]["podSets"]
    world.edit("Workload", name, podSets=[only | {"count": count}])


def test_growth_stays_in_the_required_rack_and_waits_for_room_there():
    world = cluster(*nodes("a1 a2 a3 b1"), grown("first", 2, required="rack"), pod("other", "a3", 8))
    assert where(world, "first") == {"a1": 1, "a2": 1}
    world.apply(grown("second", 3, "first", required="rack"))
    assert world.running() == {"first"} and "rack" in world.reason("second")
    racked.remove(world, "Pod", "other")
    assert (world.running(), where(world, "second")) == ({"second"}, {"a1": 1, "a2": 1, "a3": 1})


def test_growth_waits_while_no_node_tells_the_required_rack():
    world = cluster(*nodes("b1 b2"), owned(grown("first", 1, required="rack")))
    world.apply(*nodes("a1"))
    world.delete("Node", "b1")
    world.apply(owned(grown("second", 2, "first", required="rack")))
    assert world.running() == {"first"} and "rack" in world.reason("second")
    world.apply(*nodes("b1"))
    assert where(world, "second") == {"b1": 1, "b2": 1}


def test_growth_follows_a_job_that_has_moved_to_another_rack():
    world = cluster(*nodes("b1"), owned(grown("first", 1, required="rack")))
    world.delete("Node", "b1")
    world.apply(*nodes("a1 c1 c2"), owned(grown("second", 2, "first", required="rack")))
    assert world.running() == {"first"}
    world.apply(*nodes("a2"))
    world.manager.want_places(world.workload("first")["metadata"]["uid"], "main", 1, world.now)
    world.settle()
    assert set(where(world, "second")) in ({"a1", "a2"}, {"c1", "c2"})


def checked(*manifests):
    check = builders.manifest("AdmissionCheck", "check", spec={"controllerName": "example.com/check"})
    world = cluster(check, *manifests, admissionChecksStrategy={"admissionChecks": [{"name": "check"}]})
    world.set_condition("AdmissionCheck", "check", "Active")
    world.settle()
    return world


def pass_check(world, name):
    (asked,) = world.status("Workload", name)["admissionChecks"]
    world.patch("Workload", name, {"status": {"admissionChecks": [asked | {"state": "Ready"}]}})


def lose_node(world, node):
    """The Pod of the first slice that ran there is created again."""
    world.delete("Node", node)
    world.deliver()
    world.manager.want_places(world.workload("first")["metadata"]["uid"], "main", 1, world.now)


@pytest.mark.parametrize("restart", [False, True])
@pytest.mark.parametrize(("spare", "moved_to"), [("a1 a2", {"a1", "a2"}), ("b3 b4", {"b2", "b3", "b4"})])
def test_growth_that_waits_for_a_check_is_placed_again_when_the_job_moves(spare, moved_to, restart):
    world = checked(*nodes("b1"), owned(grown("first", 1, required="rack")))
    pass_check(world, "first")
    world.apply(*nodes("b2"), owned(grown("second", 2, "first", required="rack")))
    assert (world.running(), where(world, "second")) == ({"first"}, {"b1": 1, "b2": 1})
    world.apply(*nodes(spare))
    lose_node(world, "b1")
    if restart:
        world.decide()
        world.complete(world.begin_write())
        world.restart()
    world.settle()
    (runs_on,) = where(world, "first")
    pass_check(world, "second")
    world.settle()
    assert (world.running(), world.evictions) == ({"second"}, {})
    assert runs_on in where(world, "second") and set(where(world, "second")) <= moved_to
    assert sum(8 - gpus for name, gpus in free(world).items() if name != "b1") == 16


@pytest.mark.parametrize("with_check", [False, True])
def test_a_slice_does_not_move_while_the_admission_of_the_next_may_land(with_check):
    world = (checked if with_check else cluster)(*nodes("b1"), owned(grown("first", 1, required="rack")))
    if with_check:
        pass_check(world, "first")
    world.apply(*nodes("b2"))
    world.create(owned(grown("second", 2, "first", required="rack")))
    if with_check:
        world.settle()
        pass_check(world, "second")
    world.deliver()
    world.decide()
    while world.begin_write():
        pass
    (admission,) = world.in_flight
    world.create(*nodes("a1 a2"))
    lose_node(world, "b1")
    world.decide()
    assert world.begin_write() is None
    world.in_flight.remove(admission)
    world.manager.refused(admission, "The API server is busy")
    world.decide()
    world.complete(world.begin_write())
    assert where(world, "first") == {"a1" if with_check else "b2": 1}  # a reservation keeps its place


def test_growth_prefers_the_rack_that_the_job_runs_in_and_leaves_it_when_it_must():
    world = cluster(*nodes("a1 b1 b2 b3 b4"), grown("first", 2, preferred="rack"))
    world.apply(grown("second", 3, "first", preferred="rack"))
    assert set(where(world, "second")) == {"b1", "b2", "b3"}
    world.apply(grown("third", 5, "second", preferred="rack"))
    assert set(where(world, "third")) == {"a1", "b1", "b2", "b3", "b4"}


def test_pods_that_name_the_first_slice_are_set_against_the_claim_of_a_later_one():
    world = cluster(*nodes("a1"), grown("first", 1, gpus=2), pod("one", "a1", 2, of="first"))
    world.apply(grown("second", 2, "first", gpus=2), pod("two", "a1", 2, of="first"))
    assert (where(world, "second"), free(world)) == ({"a1": 2}, {"a1": 4})
    world.restart()
    assert free(world) == {"a1": 4}


@pytest.mark.parametrize("order", [list, reversed])
def test_between_the_two_writes_a_new_leader_claims_each_place_once(order):
    world = cluster(*nodes("a1"), grown("first", 1, gpus=2), pod("one", "a1", 2, of="first"))
    world.create(grown("second", 3, "first", gpus=2))
    world.deliver()
    world.decide()
    assert free(world) == {"a1": 2}
    world.land(world.begin_write())
    world.objects = dict(order(world.objects.items()))
    world.restart()
    assert free(world) == {"a1": 2}
    world.settle()
    assert (world.running(), free(world)) == ({"second"}, {"a1": 2})


def test_a_place_that_was_given_back_is_not_taken_again_by_the_next_slice():
    world = cluster(*nodes("a1 a2 a3"), grown("first", 2), pod("stays", "a2", 8, of="first"))
    shrink(world, "first", 1)
    world.apply(builders.workload("other", "q", podSets=[pod_set(1, 8, on="a1")]), grown("second", 2, "first"))
    assert (where(world, "other"), where(world, "second")) == ({"a1": 1}, {"a2": 1, "a3": 1})


def test_workers_that_start_at_none_join_their_leader():
    def pod_sets(workers):
        together = {"required": "rack", "podSetGroupName": "ray"}
        return [pod_set(1, 8, "head", on="b1", **together), pod_set(workers, 8, "workers", **together)]

    world = cluster(*nodes("a1 b1 b2 b3"), grown("first", 0, pod_sets=pod_sets(0)))
    assert all("topologyAssignment" in assigned for assigned in racked.assignments(world.workload("first")))
    world.apply(grown("second", 0, "first", pod_sets=pod_sets(1)))
    assert where(world, "second") == {"b1": 1, "b2": 1}


@pytest.mark.parametrize(("gpus", "chosen"), [(4, "racked"), (8, "large"), (16, "racked")])
def test_a_pod_set_that_starts_empty_takes_a_flavor_with_a_node_for_its_pods(gpus, chosen):
    quotas = {"racked": {"gpu": 99}, "large": {"gpu": 99}}
    world = cluster(racked.node("a1", 4), racked.node("b1", 8, pool="large"), quotas=quotas)
    world.apply(grown("first", 0, gpus=gpus))
    (assigned,) = racked.assignments(world.workload("first"))
    assert assigned["flavors"] == {"gpu": chosen}
    world.apply(grown("second", 1, "first", gpus=gpus))
    assert world.running() == ({"first"} if gpus == 16 else {"second"})


def test_growth_in_part_takes_the_nodes_that_there_are():
    world = cluster(*nodes("a1 a2 a3 b1"), grown("first", 2, required="rack"))
    world.apply(grown("second", 9, "first", in_part=True, required="rack"))
    assert where(world, "second") == {"a1": 1, "a2": 1, "a3": 1}


def test_growth_preempts_in_its_own_rack():
    low = [builders.workload(f"on-{host}", "q", podSets=[pod_set(1, 8, on=host)]) for host in ("a1", "b1")]
    world = cluster(*nodes("a1 b1 b2"), *low, **racked.PREEMPTS)
    world.apply(grown("first", 1, priority=5, required="rack"))
    world.apply(grown("second", 2, "first", priority=5, required="rack"))
    assert (where(world, "second"), dict(world.evictions)) == ({"b1": 1, "b2": 1}, {"on-b1": 1})


def test_a_job_that_has_grown_is_preempted_whole():
    world = cluster(*nodes("a1 a2"), grown("first", 1), **racked.PREEMPTS)
    world.apply(grown("second", 2, "first"), pod("one", "a1", 8, of="first"), pod("two", "a2", 8, of="first"))
    world.apply(job("urgent", 2, 8, priority=5))
    racked.remove(world, "Pod", "one", "two")
    assert (world.running(), dict(world.evictions)) == ({"urgent"}, {"second": 1})


@pytest.mark.parametrize("levels", [("block", "rack", racked.HOST), ("block", "rack")])
@pytest.mark.parametrize("seed", range(10))
def test_what_is_claimed_is_what_the_job_has_quota_for(seed, levels):
    chance = random.Random(seed)
    world = cluster(*nodes("a1 a2 a3 b1 b2 b3"), grown("first", 1, gpus=4, required="rack"), levels=levels)
    current = "first"
    hosts = {}  # by Pod
    for number in range(8):
        (part,) = world.manager.named(builders.NAMESPACE, current).claim.parts
        for index, host in enumerate((Counter(part.spread) - Counter(hosts.values())).elements()):
            hosts[f"pod-{number}-{index}"] = host
            world.apply(pod(f"pod-{number}-{index}", host, 4, of="first"))
        wanted = chance.randint(1, 6)
        if wanted > len(hosts):
            world.apply(grown(f"slice-{number}", wanted, current, gpus=4, required="rack"))
            current = f"slice-{number}"
        else:
            for name in chance.sample(sorted(hosts), len(hosts) - wanted):
                racked.remove(world, "Pod", name)
                del hosts[name]
            shrink(world, current, wanted)
        if chance.random() < 0.3:
            world.restart()
            world.settle()
        in_use = {name[0] for name, gpus in free(world).items() if gpus < 8}
        assert world.running() == {current} and len(in_use) == 1
        assert min(free(world).values()) >= 0 and sum(free(world).values()) == 48 - 4 * wanted
