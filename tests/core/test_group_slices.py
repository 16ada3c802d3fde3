"""Slices beside a group's leader, and a last slice that is short."""

import itertools
import random

import pytest

from sluiceway.api import placements
from tests.core import builders, racked
from tests.core.racked import HOST


def group(workers, size, level=HOST, *, leader_gpus=1, **request):
    together = (request or {"required": "rack"}) | {"podSetGroupName": "g"}
    pod_sets = [racked.pod_set(workers, 1, "workers", **together, **racked.slices(level, size))]
    if leader_gpus:
        pod_sets.insert(0, racked.pod_set(1, leader_gpus, "leader", **together))
    return builders.workload("w", "q", podSets=pod_sets)


def in_rank_order(world):
    """For each pod set, the host of each of its pods."""
    found = {}
    for assignment in racked.assignments(world.workload("w")):
        leaves = placements.read(assignment["topologyAssignment"]).leaves
        found[assignment["name"]] = " ".join(host for (host,), count in leaves for _ in range(count))
    return found


def cluster(gpus, workload):
    return racked.cluster(*(racked.node(name, count) for name, count in gpus.items()), workload)


@pytest.mark.parametrize(
    ("gpus", "workload", "placed"),
    [
        ({"a1": 2, "a2": 3, "b1": 2, "b2": 2}, group(4, 2), {"leader": "a2", "workers": "a1 a1 a2 a2"}),
        ({"a1": 2, "a2": 2, "b1": 1}, group(4, 2), {}),
        ({"a1": 1, "a2": 2, "a3": 2}, group(3, 2, leader_gpus=2), {"leader": "a2", "workers": "a3 a3 a1"}),
        ({"a1": 2, "a2": 4, "a3": 4}, group(10, 4, leader_gpus=0), {"workers": "a2 a2 a2 a2 a3 a3 a3 a3 a1 a1"}),
        ({"a1": 3, "a2": 3, "a3": 4}, group(10, 4, leader_gpus=0), {}),
        ({"a1": 1, "b1": 2}, group(3, 2, leader_gpus=0), {}),
        ({"a1": 1, "b1": 2}, group(3, 2, leader_gpus=0, preferred="rack"), {"workers": "b1 b1 a1"}),
    ],
)
def test_where_they_go(gpus, workload, placed):
    assert in_rank_order(cluster(gpus, workload)) == placed


def can_be_placed(gpus, workers, size, level, leader_gpus):
    """By trying every host for the leader, and every domain for the short slice."""
    slices, tail = divmod(workers, size)
    for leader, home in itertools.product(gpus, gpus):
        free = gpus | {leader: gpus[leader] - leader_gpus}
        room = {}
        for host, count in free.items():
            domain = host if level == HOST else host[0]
            room[domain] = room.get(domain, 0) + count - tail * (host == home)
        if free[leader] >= 0 and min(room.values()) >= 0 and sum(count // size for count in room.values()) >= slices:
            return True
    return False


@pytest.mark.parametrize("level", [HOST, "rack"])
def test_they_start_if_and_only_if_there_is_a_place(level):
    chance = random.Random(level)
    for _ in range(120):
        gpus = {name: chance.randint(0, 5) for name in ("a1", "a2", "b1", "b2")}
        workers = chance.randint(2, 10)
        size = chance.randint(2, 4)
        leader_gpus = chance.randint(0, 3)
        case = gpus, workers, size, level, leader_gpus
        placed = in_rank_order(cluster(gpus, group(workers, size, level, leader_gpus=leader_gpus, required="block")))
        assert bool(placed) == can_be_placed(*case), case
        if placed:
            hosts = placed["workers"].split()
            domains = hosts if level == HOST else [host[0] for host in hosts]
            assert len(hosts) == workers
            assert all(len(set(domains[first : first + size])) == 1 for first in range(0, workers, size)), case
            assert all(hosts.count(n) + leader_gpus * (placed.get("leader") == n) <= gpus[n] for n in gpus), case
