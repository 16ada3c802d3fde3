"""The rule of a cohort tree that some Reservation concerns."""

import math
from collections.abc import Hashable, Iterator
from dataclasses import dataclass

from sluiceway.api import conditions, grace_periods, slices
from sluiceway.core import pending_reasons, run_time, timers
from sluiceway.core.flavors import placed_flavors, usable_flavors
from sluiceway.core.pending import obstacles, queue_order
from sluiceway.core.pending_reasons import PendingReason
from sluiceway.core.quota.quota_tree import FlavorResource, Usage
from sluiceway.core.requests.group_requests import GroupRequest, UsableFlavors
from sluiceway.core.rules.reservations import idle_hours, longer_runs, runs, sentences
from sluiceway.core.rules.reservations.access import Access
from sluiceway.core.rules.reservations.books import Books
from sluiceway.core.rules.reservations.evictions import Evictions
from sluiceway.core.state.access import Reach
from sluiceway.core.state.cluster_state import ClusterState
from sluiceway.core.state.queues import ClusterQueueState, CohortTree, QueueRule
from sluiceway.core.state.rule import Need, Obstacle
from sluiceway.core.state.workload_state import WorkloadState
from sluiceway.core.topology.node_trial import NodeTrial


@dataclass(frozen=True, slots=True)
class _NewBooks:
    """Until then, the clock can only make things worse."""

    rule: "Reservations"
    blocks_queue = False

    def offered(self, now: float) -> float:
        return self.rule.books.epoch if self.rule.is_current else math.inf


class Reservations(QueueRule):
    sets_aside = True

    def __init__(self, state: ClusterState, tree: CohortTree) -> None:
        self._state = state
        self._tree = tree
        self.books = Books(state, tree)
        self.evictions = Evictions(self.books)
        self._for_queues = self.books.for_queues()
        self._rooms: dict[Hashable, Usage] = {}  # for each kind of run
        self._rooms_as_of: object = None
        self._next: tuple[Books, Iterator[None]] | None = None  # the old books stand until the new are whole
        self._missed: dict[WorkloadState, None] = {}  # by the new books

    @property
    def is_current(self) -> bool:
        return self.books.epoch == self._state.bookings.epoch and self._tree.root.tree is self._tree

    def tells_apart(self, workload: WorkloadState) -> Hashable:
        record = workload.record
        user = record.submitter if record.submitter in self._state.bookings.users else None
        resuming = record.checkpoint_seconds is None, record.is_single_pod, record.accepts_risk
        limit = record.max_run_seconds, record.allowed_run_seconds, run_time.earlier(record), slices.inherits(record)
        return user, resuming, limit, grace_periods.longest(record)

    def access(
        self, queue: ClusterQueueState, workload: WorkloadState, now: float, *, on_own_nodes: bool = False
    ) -> Access:
        access = Access(self.books, queue, workload, now, on_own_nodes=on_own_nodes)
        if workload.equivalence_class:
            self._state.look_again(queue, access.next_change())
        return access

    def obstacle(
        self, queue: ClusterQueueState, workload: WorkloadState, counts: tuple[int, ...], now: float
    ) -> Obstacle | None:
        """One that could not start even if nothing else ran lets the others go past, and nothing is held for it."""
        assert workload.requests is not None
        access = self.access(queue, workload, now)
        usable = usable_flavors.of(queue, workload.requests)
        for request in usable.groups:
            found = []
            for _, flavor in request.flavors:
                found.append(self._in_flavor(access, usable, request, flavor, counts))
                if found[-1] is None:
                    break
            else:
                return min(filter(None, found), key=lambda one: (not one.reason.cause.ends_by_waiting, bool(one.need)))
        return None

    def until_changed(self) -> dict[Need, int]:
        return {_NewBooks(self): self.books.epoch + 1}

    def rules_out(self, queue: ClusterQueueState, workload: WorkloadState, now: float, reach: Reach) -> bool:
        books = self.books
        if workload.requests is None:
            return False
        if self._rooms_as_of != (books, books.version, now):
            self._rooms_as_of = books, books.version, now
            self._rooms = {}
        parties = books.naming(queue.name, workload.record.submitter)
        run = runs.of(queue, workload, now)
        rooms = self._rooms.setdefault((parties, books.outlasted(run.end), run.yields, run.lead), {})
        has_nodes = any(party.selector for party in parties)

        def is_short(pair: FlavorResource, amount: int) -> bool:
            pools = books.cover.pools_of(parties, pair)
            rest = amount - sum(pool.idle for pool in pools)
            if rest > 0 and rest > reach.quota(pair):
                return True
            if has_nodes or rest <= 0 or any(pool.idle and pool.party.lends for pool in pools):
                return False  # its room depends on its place, or it may take some back
            if pair not in rooms:
                rooms[pair] = Access(books, queue, workload, now, on_own_nodes=False).room().most(pair)
            return amount > rooms[pair] and amount > rooms[pair] + reach.evictable(pair, rest)

        usable = usable_flavors.of(queue, workload.requests)
        for request in usable.groups:
            amounts = request.amounts(usable.least).items()
            if all(any(is_short((flavor, name), size) for name, size in amounts) for _, flavor in request.flavors):
                return True
        return False

    def goes_ahead(self, queue: ClusterQueueState, now: float) -> WorkloadState | None:
        books = self.books
        _, active = self._for_queues.get(queue.name, ({}, set()))
        if queue.halted or not active:
            return None
        for eq_class in queue_order.Line(queue, now).classes():
            workload = eq_class.members[0]
            self._tree.effort.queues += 1
            parties = books.naming(queue.name, workload.record.submitter)
            if not parties or workload.requests is None:
                continue
            groups = usable_flavors.of(queue, workload.requests).groups
            asked = ((request.amounts(workload.requests.counts), request.flavors) for request in groups)
            pairs = (
                (flavor, name) for sizes, flavors in asked for _, flavor in flavors for name in sizes if sizes[name]
            )
            pools = (pool for pair in pairs for pool in books.cover.pools_of(parties, pair))
            if any(pool.is_main for pool in pools) and not obstacles.of(queue, workload, now):
                return workload
        return None

    def against_longer_run(self, queue: ClusterQueueState, workload: WorkloadState, end: float, now: float) -> str:
        return longer_runs.objection(self.books, queue, workload, end, now)

    def protects(self, victim: WorkloadState, preemptor: WorkloadState) -> float:
        """What is covered can go only to another workload of the same queue that the same Reservations name."""
        books = self.books
        if victim not in books.cover.covered:
            return -math.inf
        entry = books.entries[victim]
        if preemptor.local_key not in entry.queue.local_queues:
            return math.inf
        named = books.naming(entry.queue.name, preemptor.record.submitter)
        pools = (pool for pair in entry.usage for pool in books.cover.pools_of((*entry.parties, *entry.partly), pair))
        return -math.inf if all(pool.party in named for pool in pools if victim in pool.covers) else math.inf

    def covered(self, workload: WorkloadState) -> Usage:
        state = self._state
        charge = workload.charge
        if charge and state.bookings.hosts and (state.claims.stale or not state.nodes.listed):
            # Nobody knows yet on which nodes it is, and books that were made up now would be wrong.
            parties = (booking.party for booking in state.bookings.in_force if booking.is_active)
            return (
                charge.usage if any(party.names(charge.queue, workload.record.submitter) for party in parties) else {}
            )
        if not self.is_current:
            for _ in self._renew():
                pass
        return dict(self.books.cover.covered.get(workload, {}))

    def overdraws(self, workload: WorkloadState) -> bool:
        books = self.books
        held = workload.charge.usage if workload.charge else {}
        return any(held.get(pair) and books.cover.actual[pair] > total for pair, total in books.total.items())

    def is_exceeded(self, workload: WorkloadState, resource: str) -> bool:
        cover = self.books.cover
        held = workload.charge.usage if workload.charge else {}
        for pair in cover.by_pair:
            if pair[1] != resource or not held.get(pair):
                continue
            # Even what is set aside for it is not free until those in the way have stopped.
            out_of_reach = cover.kept_idle[pair] if held[pair] > cover.of(workload, pair) else 0
            if cover.actual[pair] + out_of_reach > self.books.total[pair]:
                return True
        return False

    def evicts(self, workload: WorkloadState, now: float) -> tuple[str, str] | None:
        if not self.is_current or self._state.bookings.due <= now or workload.leaving:
            return None
        moment, message = self.evictions.of(workload, now)
        if moment > now:
            self._state.timers.set((timers.WORKLOAD, workload.uid), moment)
            return None
        return conditions.PREEMPTED, message

    def changed(self, queue: ClusterQueueState, workload: WorkloadState, now: float) -> bool:
        if self._next:
            self._missed[workload] = None
        return self.books.follow(workload)

    def catch_up(self, now: float) -> Iterator[WorkloadState | None]:
        if not self.is_current:
            yield from self._renew()
        if self.is_current:
            self._state.look_again(self._tree.queues[0], self.evictions.review(self._state.clock()))
            idle_hours.follow(self.books)

    def _renew(self) -> Iterator[None]:
        if self._next is None:
            books = Books(self._state, self._tree)
            self._next = books, books.fill()
        pending = self._next
        books, steps = pending
        for _ in steps:
            yield
        while self._missed and self._next is pending:
            books.follow(self._missed.popitem()[0])
            yield
        if self._next is not pending:
            return  # another caller has finished them during a pause
        self._next = None
        self.books.open(-1)
        books.open(1)
        self.books = books
        self.evictions = Evictions(books)
        before = self._for_queues
        self._for_queues = books.for_queues()
        for queue in self._tree.queues:
            if self._for_queues.get(queue.name) != before.get(queue.name):
                queue.set_aside, _ = self._for_queues.get(queue.name, ({}, None))
                queue.usable_flavors.clear()
                queue.pending.requeue_all()
            self._state.mark_dirty(queue, freed=True)
        unwritten = self._state.bookings.unwritten
        self._state.due_statuses.update({("Reservation", name): None for name in unwritten})
        unwritten.clear()

    def _in_flavor(
        self, access: Access, usable: UsableFlavors, request: GroupRequest, flavor: str, counts: tuple[int, ...]
    ) -> Obstacle | None:
        queue = access.queue
        assert access.workload.requests is not None
        for name, amount in request.amounts(counts).items():
            pair = flavor, name
            reason = self._beyond_cap(access, pair, amount) or access.out_of_reach(pair, amount)
            if reason:
                return Obstacle(reason, False, _NewBooks(self), self.books.epoch + 1)
        if not (request.placed and self.books.nodes.bookings and queue.nodes.listed):
            return None
        flavors = [dict.fromkeys(request.per_pod.get(index, ()), flavor) for index in range(len(counts))]
        empty = NodeTrial(without=math.inf)
        problem = placed_flavors.problem(queue, usable, counts, flavors, access)
        if problem is None or problem.may_fit(empty):
            return None
        unreserved = placed_flavors.problem(queue, usable, counts, flavors)
        placed = unreserved.place(empty) if unreserved else None
        if placed is None:
            return None
        self._state.room_waiters[queue] = None
        return Obstacle(access.reason({}, (host.name for host in placed.footprint)), blocks_queue=False)

    def _beyond_cap(self, access: Access, pair: FlavorResource, amount: int) -> PendingReason | None:
        queue = access.queue
        beyond = amount - queue.cap[pair]
        if beyond <= 0 or beyond <= sum(pool.size for pool in self.books.cover.pools_of(access.parties, pair)):
            return None
        own = [share for share in self.books.shares.values() if share.booking.party in access.parties]
        own = [share for share in own if pair in share.usage]
        ahead = [share.booking for share in own if len(share.booking.windows) > share.booking.is_active]
        if ahead and beyond <= sum(share.usage[pair] for share in own):
            return sentences.beyond_quota(min(ahead, key=lambda booking: booking.windows[booking.is_active]))
        return pending_reasons.never_fits(queue.name, usable_flavors.beyond_cap(queue, pair, amount))
