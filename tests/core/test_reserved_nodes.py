"""Reservations of nodes, and the places of those for whom quota is reserved."""

import pytest

from tests.core import builders, driver, racked, reserved
from tests.core.reserved import HOUR, LEAD, cause, reservation, resumable, until


def cluster(*manifests, levels=("rack", racked.HOST)):
    """Two racks of two nodes of 8 GPUs. `q` has all the quota, and `guest` none."""
    guest = builders.queue("guest", {"racked": {"gpu": (0, 0)}}, cohortName="all")
    world = driver.World(**driver.PATIENT)
    world.create(racked.topology(*levels), racked.flavor(), *racked.nodes("a1 a2 b1 b2"), *guest)
    world.apply(*builders.queue("q", {"racked": {"gpu": 32}}, cohortName="all"), *manifests)
    return world


def rack(name="down", start=HOUR, end=2 * HOUR, **spec):
    return reservation(name, start, end, **{"nodeSelector": {"rack": "a"}} | spec)


def job(name, count, gpus=8, **more):
    return racked.owned(racked.job(name, count, gpus, **more))


def racks(world, name):
    return {host[0] for host in racked.where(world, name)}


def test_long_jobs_stay_off_a_rack_that_will_be_down_and_short_ones_use_it():
    world = cluster(rack(), job("long", 2), job("waits", 1))
    assert "Reservation down (maintenance) takes nodes that it needs from" in world.reason("waits")
    world.apply(job("short", 1, seconds=600), resumable(job("resumes", 1)))
    assert [racks(world, name) for name in ("long", "waits", "short", "resumes")] == [{"b"}, set(), {"a"}, {"a"}]
    until(world, HOUR - LEAD - 1)
    assert "resumes" in world.running()
    until(world, HOUR - LEAD)
    assert world.running() == {"long"}
    until(world, 2 * HOUR)
    assert world.running() == {"long", "waits", "resumes"}


def test_a_job_that_can_resume_prefers_nodes_on_which_it_need_not():
    assert racks(cluster(rack(), resumable(job("w", 1))), "w") == {"b"}


def test_a_job_on_the_rack_is_named_and_then_placed_elsewhere():
    world = cluster(job("long", 2), rack())
    status = reserved.status(world, "down")
    assert (racks(world, "long"), status["nodes"], [one["name"] for one in status["inTheWay"]]) == ({"a"}, 2, ["long"])
    until(world, HOUR - LEAD)
    assert (racks(world, "long"), world.evictions) == ({"b"}, {"long": 1})


def test_a_node_that_gets_the_label_is_cleared():
    world = cluster(rack(start=0, nodeSelector={"broken": "yes"}), job("w", 1))
    assert reserved.verdict(world, "down", "Ready") == ("False", "NoNodes")
    world.patch("Node", "a1", {"metadata": {"labels": {"broken": "yes"}}})
    world.settle()
    assert (racked.where(world, "w"), world.evictions) == ({"a2": 1}, {"w": 1})


def test_a_failed_node_is_not_replaced_by_a_reserved_one():
    world = cluster(rack(start=0), racked.node("c1"), racked.job("w", 2, 8))
    racked.remove(world, "Node", "b1")
    assert racked.where(world, "w") == {"b2": 1, "c1": 1}


def test_where_the_scheduler_chooses_the_node_its_whole_domain_is_closed():
    world = cluster(rack(start=0, nodeSelector={racked.HOST: "a1"}), job("first", 2), job("next", 1), levels=("rack",))
    assert (racked.where(world, "first"), cause(world, "next")) == ({"b": 2}, "Reservation")


def test_those_named_get_the_nodes_with_no_quota_of_their_own():
    world = cluster(
        rack(start=0, clusterQueues=["guest"]), job("others", 3), job("theirs", 2, queue="guest"), job("rest", 2)
    )
    assert [racks(world, name) for name in ("others", "theirs", "rest")] == [set(), {"a"}, {"b"}]


def test_lent_nodes_are_taken_back_one_by_one():
    lent = [resumable(job(f"lent{number}", 1)) for number in (1, 2)]
    world = cluster(rack(start=0, clusterQueues=["guest"], lendWhileIdle=True), job("firm", 2), job("no", 1), *lent)
    assert world.running() == {"firm", "lent1", "lent2"}
    world.apply(job("theirs", 1, queue="guest"))
    assert (world.running(), racks(world, "theirs")) == ({"firm", "lent1", "theirs"}, {"a"})


def test_maintenance_goes_before_another_reservation_of_the_same_nodes():
    theirs = rack("theirs", start=0, end=3 * HOUR, clusterQueues=["guest"])
    world = cluster(theirs, rack(), job("w", 1, queue="guest"))
    assert (world.running(), reserved.verdict(world, "theirs", "Overbooked")) == ({"w"}, ("True", "SameNodes"))
    until(world, HOUR)
    assert (world.running(), world.evictions) == (set(), {"w": 1})
    until(world, 2 * HOUR)
    assert world.running() == {"w"}


def test_reserved_quota_gets_a_place_even_where_the_free_gpus_are_scattered():
    scattered = [job(host, 1, 4, on=host) for host in ("a1", "a2", "b1")] + [resumable(job("b2", 1, 4, on="b2"))]
    amount = reservation("paper", 0, HOUR, flavor="racked", resources={"gpu": 8}, clusterQueues=["guest"])
    world = cluster(*scattered, amount, job("theirs", 1, queue="guest"))
    assert (racked.where(world, "theirs"), world.evictions) == ({"b2": 1}, {"b2": 1})


def test_backfill_holds_no_nodes_for_a_job_that_the_maintenance_keeps_out():
    policy = builders.policy("q", backfill={"reserveAfterSeconds": 0})
    world = cluster(policy, rack(), job("all", 4), job("small", 1))
    assert world.running() == {"small"}


@pytest.mark.parametrize(
    ("selector", "ready", "running"), [({"pool": "racked"}, "Enforced", set()), ({"rack": "a"}, "NoTopology", {"w"})]
)
def test_without_a_topology_only_a_whole_flavor_can_be_kept_free(selector, ready, running):
    plain = builders.flavor("plain", nodeLabels={"pool": "racked"})
    world = driver.World(plain, *racked.nodes("a1 b1"), *builders.queue("q", {"plain": {"gpu": 16}}))
    world.apply(rack(start=0, nodeSelector=selector), reserved.job("w", "q", 1))
    assert (reserved.verdict(world, "down", "Ready")[1], world.running()) == (ready, running)
