"""What must hold after any history."""

import itertools

import pytest

from e2e.idleness import checker
from sluiceway.core import caps
from sluiceway.core.preemption import held_quota
from sluiceway.core.quota import tree_usage
from sluiceway.core.scheduler import nominations
from sluiceway.core.state import observers, totals
from tests.core import builders, driver, histories, oracle

KINDS = {"lone queues": {"sharing": False}, "cohorts": {}, "fair sharing": {"fair": True}}
COMPARED = [
    name
    for name in vars(totals.Totals())
    if not name.startswith("_") and name not in ("causes", "unadmitted", "consumption")
]


class QuotaGuard(observers.Observer):
    """Checks each admission at the moment it is decided, against the limits that the manager knows."""

    def __init__(self, manager):
        self.manager, self.admissions = manager, 0
        manager.observers.append(self)

    def counted_changed(self, uid, old, new):
        if new and new.charge and new.charge.assumed and not (old and old.charge):
            self.admissions += 1
            others = oracle.held_by(entry for entry in self.manager.workloads.values() if entry.uid != uid)
            assert oracle.Limits(self.manager.catalog).allow(others, new.queue, new.charge.usage)


@pytest.fixture
def needed_victims(monkeypatch):
    """Fails a preemption that could do without one of its victims, and counts the rest."""
    start, checked = held_quota.start, []

    def checking(world, hold, victims):
        limits, queue = oracle.Limits(world.catalog), world.forest.queues[hold.queue]
        staying = [e for e in world.workloads.values() if not e.displaced_by]
        gone = {victim.workload for victim in victims}

        def fits(without):
            held = oracle.held_by(entry for entry in staying if entry not in without)
            for other in queue.tree.held_quota.values():
                held.update({(other.queue, pair): amount for pair, amount in other.usage.items()})
            borrows = any(held[hold.queue, p] + a > queue.subtree[p] for p, a in hold.usage.items())
            return limits.allow(held, hold.queue, hold.usage), borrows

        enough, borrows = fits(gone)
        assert enough
        for spared in gone:
            # A victim is also needed if it is what keeps the preemptor from borrowing.
            assert fits(gone - {spared}) != (True, borrows), f"{spared.record.name} is evicted for nothing"
        checked.append(hold)
        start(world, hold, victims)

    monkeypatch.setattr(held_quota, "start", checking)
    return checked


def assert_books_add_up(manager):
    manager.settle()
    for tree in {queue.tree for queue in manager.forest.queues.values()}:
        actual, planned = tree_usage.TreeUsage(), tree_usage.TreeUsage()
        for queue in tree.queues:
            for entry in queue.reserving.values():
                actual.add(queue, entry.charge.usage)
                planned.add(queue, entry.charge.usage, 0 if entry.displaced_by else 1)
            for hold in queue.held_quota.values():
                planned.add(queue, hold.usage)
            assert 0 <= queue.active_pending() <= queue.totals.pending
        assert (entered(tree.actual), entered(tree.planned)) == (entered(actual), entered(planned))


def entered(book):
    return {(node, pair): amount for node, usage in book.items() for pair, amount in usage.items() if amount}


def assert_stored_quota_is_charged(world):
    """However late its events are, the manager never takes a reservation that it stored to be free."""
    for body in world.workloads().values():
        spec = body["spec"]
        if driver.holds(body, "QuotaReserved") and not driver.holds(body, "Finished") and spec.get("active", True):
            entry = world.manager.workloads[body["metadata"]["uid"]]
            assert entry.charge or entry.revoked or not entry.record.active


def numbers(manager):
    owners = {"unplaced": manager.unplaced} | {key: local.totals for key, local in manager.local_queues.items()}
    owners |= {name: queue.totals for name, queue in manager.forest.queues.items()}
    return {key: [getattr(each, name) for name in COMPARED] + [each.oldest_waiting()] for key, each in owners.items()}


def assert_same_as_rebuilt(world):
    assert numbers(world.manager) == numbers(world.new_manager())
    for name, queue in world.manager.catalog.cluster_queues.items():
        counted = world.manager.forest.queues[name].totals
        assert (queue.status.pending_workloads, queue.status.reserving_workloads) == (
            counted.pending,
            counted.reserving,
        )


def assert_nothing_idles(world):
    for entry in world.manager.workloads.values():
        if entry.requests:
            assert world.reason(entry.record.name) == entry.pending_reason.message
    assert not checker.faults(world.objects.values(), world.now, fair_sharing=bool(world.config.fair_sharing))


POLICIES = (
    {},
    {"backfill": {"reserveAfterSeconds": 0}, "runTime": {"defaultSeconds": 5000}},
    {"backfill": {"reserveAfterSeconds": 3}},
    {"limits": {"perLocalQueue": {"runningWorkloads": 2}}},
    {"runTime": {"minSeconds": 5}},
)


@pytest.mark.parametrize(("kind", "seed"), [*itertools.product(KINDS, range(24)), ("cohorts", 55)])
def test_any_history(kind, seed, needed_victims, monkeypatch):
    """Events arrive and writes end in the middle of a pass."""
    if seed % 3 == 1:  # as in a tree of many queues
        monkeypatch.setattr(caps, "FEW_QUEUES", 1)
    if seed % 4 == 1:  # as when everything takes long
        monkeypatch.setattr(nominations, "STEPS_BETWEEN_PAUSES", 0)
    history = histories.History(seed, **KINDS[kind])
    if seed % 2 == 0:
        history.world.create(*(builders.policy(name, **history.random.choice(POLICIES)) for name in histories.QUEUES))
    world, guard = history.world, QuotaGuard(history.world.manager)
    for step, _ in enumerate(history.steps(400), 1):
        assert_books_add_up(world.manager)
        assert_stored_quota_is_charged(world)
        if step % 25 == 0:
            world.wait(61)  # past the backoff of refused writes; `settle` fails if evictions do not stop
            assert_same_as_rebuilt(world)
            assert_nothing_idles(world)
            writes = world.writes
            world.settle()
            assert world.writes == writes
    assert guard.admissions


def test_the_histories_preempt(needed_victims):
    for _ in histories.History(1).steps(1500):
        pass
    assert len(needed_victims) > 5
