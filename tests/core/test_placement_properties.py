"""What must hold of nodes after any history. The checks here share no code with placement."""

import os
from collections import Counter

import pytest

from e2e.support import states
from sluiceway.core import caps
from sluiceway.core.scheduler import nominations
from sluiceway.core.topology import room
from tests.core import builders, driver, histories, racked
from tests.core.racked import HOST

SEEDS = int(os.environ.get("SLUICEWAY_PLACEMENT_SEEDS", "2"))
NODES = [f"{rack}{number}" for rack in "abc" for number in "123"]
REQUESTS = (
    {},
    {"required": "rack"},
    {"required": "rack"},
    {"required": HOST},
    {"preferred": "rack"},
    racked.slices("rack", 2),
    {"required": "rack", **racked.slices(HOST, 2)},
)


class RackedHistory(histories.History):
    """The queues of `History`, on two flavors that share their nodes. Nodes come and go, but never shrink."""

    def __init__(self, seed, **kind):
        super().__init__(seed, **kind)
        world, self.sizes = self.world, {name: self.random.choice((2, 4, 4)) for name in NODES}
        world.create(racked.topology("rack", HOST), *map(self._node, NODES))
        for name in histories.FLAVORS:
            world.patch("ResourceFlavor", name, {"spec": racked.flavor()["spec"]})
        for name in histories.QUEUES:
            if seed % 3 == 0:
                world.create(builders.policy(name, backfill={"reserveAfterSeconds": 5}))
        world.settle()

    def submit(self):
        pick, self._born = self.random.choice, self._born + 1
        if self.random.random() < 0.15:
            name = pick(NODES)
            if ("Node", name) in self.world.objects:
                self.world.delete("Node", name)
            else:
                self.world.create(self._node(name))
        request = pick(REQUESTS)
        pod_sets = [builders.pod_set({"cpu": pick((1, 1, 2, 3))}, pick((1, 2, 2, 4)), topologyRequest=request)]
        if (luck := self.random.random()) < 0.15:
            pod_sets[0] |= {"count": 4, "minCount": 1}
        elif luck < 0.3:
            names = pick((["second"], ["second", "third"]))
            pod_sets += [builders.pod_set({"cpu": 1}, 2, name, topologyRequest=pick(REQUESTS)) for name in names]
        elif luck < 0.45:
            pod_sets[0]["topologyRequest"] = request = {"required": "rack", "podSetGroupName": "g"}
            pod_sets.append(builders.pod_set({"cpu": 2}, 1, "leader", topologyRequest=request))
        name, queue = f"w{self._born}", pick(histories.QUEUES)
        self.world.create(builders.workload(name, queue, priority=pick((0, 1, 2)), podSets=pod_sets))

    def edit_workload(self):
        if name := self._one_of(self.world.workloads()):
            self.world.patch("Workload", name, {"spec": {"priority": self.random.choice((0, 1, 2))}})

    def _node(self, name):
        return driver.merged(racked.node(name), {"status": {"allocatable": {"cpu": self.sizes[name]}}})

    def _quotas(self, most, *, shares):
        return super()._quotas(3 * most, shares=shares)


def check_stored(history):
    """Returns how many pods are placed."""
    used = Counter()
    for body in history.world.workloads().values():
        if not driver.holds(body, "QuotaReserved") or driver.holds(body, "Finished"):
            continue
        racks_of_group = set()
        for pod_set, assignment in zip(body["spec"]["podSets"], racked.assignments(body), strict=True):
            leaves, request = states.domains(assignment["topologyAssignment"]), pod_set["topologyRequest"]
            assert sum(leaves.values()) == assignment["count"]
            by_level = {HOST: Counter(leaves), "rack": Counter()}
            for host, count in leaves.items():
                used[host] += count * pod_set["template"]["spec"]["containers"][0]["resources"]["requests"]["cpu"]
                by_level["rack"][host[0]] += count
            assert "required" not in request or len(by_level[request["required"]]) == 1
            if size := request.get("podSetSliceSize"):
                broken = [count for count in by_level[request["podSetSliceRequiredTopology"]].values() if count % size]
                assert len(broken) == bool(assignment["count"] % size)
            racks_of_group.update(by_level["rack"] if "podSetGroupName" in request else ())
        assert len(racks_of_group) <= 1
    assert all(amount <= history.sizes[host] for host, amount in used.items()), used
    return used.total()


def check_at_rest(history):
    world = history.world
    hosts = {name for kind, name in world.objects if kind == "Node"}
    assert all(racked.where(world, name).keys() <= hosts for name in world.running())
    fresh = world.new_manager()
    fresh.schedule(0)
    books = [{name: host.free for name, host in each.nodes.hosts.items()} for each in (world.manager, fresh)]
    assert books[0] == books[1]
    assert world.manager.nodes.shifting == {}


@pytest.mark.parametrize(
    "kind", [{"sharing": False}, {}, {"fair": True}], ids=["lone queues", "cohorts", "fair sharing"]
)
def test_no_node_is_over_committed_and_every_request_is_kept(kind):
    run_histories(kind)


@pytest.mark.parametrize("kind", [{}, {"fair": True}], ids=["cohorts", "fair sharing"])
def test_the_same_holds_where_queues_count_as_many_and_searches_pause(kind, monkeypatch):
    monkeypatch.setattr(caps, "FEW_QUEUES", 1)
    monkeypatch.setattr(nominations, "STEPS_BETWEEN_PAUSES", 0)
    run_histories(kind)


def run_histories(kind):
    placed = evictions = 0
    for seed in range(SEEDS):
        history = RackedHistory(seed, **kind)
        for _ in history.steps(250):
            placed += check_stored(history)
        history.world.wait(100)
        check_at_rest(history)
        evictions += history.world.evictions.total()
    assert placed and evictions


def test_no_workload_is_left_waiting_that_a_new_leader_would_admit():
    for seed in range(SEEDS):
        history = RackedHistory(seed + 1000, sharing=False)
        world = history.world
        for number, _ in enumerate(history.steps(250)):
            if number % 50 == 49:
                world.wait(100)
                admitted = len(world.admissions)
                world.restart()
                world.settle()
                assert world.admissions[admitted:] == [], seed


def test_counting_only_what_changed_decides_as_counting_afresh_does(monkeypatch):
    def outcome(seed):
        history = RackedHistory(seed)
        for _ in range(40):
            history.random.choice((history.submit, history.submit, history.finish))()
            history.world.wait(1)
        return {name: racked.where(history.world, name) for name in history.world.workloads()}

    kept = [outcome(seed) for seed in range(SEEDS)]
    follow = room.Room.follow
    monkeypatch.setattr(room.Room, "follow", lambda self, _, trial: follow(self, None, trial))
    assert [outcome(seed) for seed in range(SEEDS)] == kept
