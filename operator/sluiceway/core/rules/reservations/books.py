"""The books of one cohort tree, for as long as no Reservation is edited, starts or ends."""

import bisect
import math
from collections.abc import Iterator

from sluiceway.core.inputs.reservation_specs import Party
from sluiceway.core.quota.quota_tree import FlavorResource, Usage
from sluiceway.core.rules.reservations import moments, runs, shares
from sluiceway.core.rules.reservations.cover import Cover, Pool
from sluiceway.core.rules.reservations.entries import Entry, Stage
from sluiceway.core.rules.reservations.nodes import ReservedNodes
from sluiceway.core.state import totals
from sluiceway.core.state.bookings import Booking
from sluiceway.core.state.cluster_state import ClusterState
from sluiceway.core.state.queues import ClusterQueueState, CohortTree
from sluiceway.core.state.workload_state import WorkloadState

_AT_A_TIME = 10  # between two chances to pause


class Books:
    def __init__(self, state: ClusterState, tree: CohortTree) -> None:
        """They are empty until `fill` has run."""
        self.state = state
        self.tree = tree
        self.epoch = -1
        self.version = 0  # rises with every change to an entry
        self.total: Usage = {}  # the tree's, of what is set aside at any time
        self.shares: dict[str, shares.Share] = {}  # by precedence
        self.granted: dict[Booking, Usage] = {}  # to those that are active
        self.active_parties: set[Party] = set()
        self.ended: list[shares.Share] = []  # of those that have ended, and evict at their end
        self.outlook = moments.Outlook()
        self.moments: list[moments.Moment] = []
        self.nodes = ReservedNodes(state.bookings, (), state.nodes.spend)
        self.entries: dict[WorkloadState, Entry] = {}
        self.cover = Cover((), self.entries, self._credit)
        self.credits: dict[ClusterQueueState, Usage] = {}  # what is covered
        self.ranked: tuple[int, list[tuple[WorkloadState, Entry]]] = -1, []  # as of a version: see `in_the_way`
        self.metered = -1  # the version that the ledger has been told of
        self._is_open = False
        self._starts: list[float] = []
        self._leads: dict[float, int] = {}
        self.leaving: dict[WorkloadState, None] = {}
        self._parties: dict[Party, None] = {}
        self._users = state.bookings.users
        self._naming: dict[tuple[str, str], tuple[Party, ...]] = {}

    def fill(self) -> Iterator[None]:
        """Yields where it can pause. Workloads that change meanwhile must be followed afterwards."""
        state = self.state
        self.epoch = state.bookings.epoch
        self._users = state.bookings.users
        bookings = state.bookings.in_force
        if self.tree.uses_nodes:
            self.nodes = ReservedNodes(state.bookings, bookings, state.nodes.spend)
        total = shares.totals(self.tree)
        for booking in bookings:
            if share := shares.of(state, self.tree, total, booking):
                self._take(share, total)
                yield
        for pair in self.outlook.pairs:
            self.outlook.sweep(pair, total[pair])
            yield from [None] * (len(self.shares) // _AT_A_TIME)
        self.granted = moments.granted((share for share in self.shares.values() if share.booking.is_active), total)
        self.active_parties = {booking.party for booking in self.granted}
        self.cover = Cover(self._pools(), self.entries, self._credit)
        for start in self.outlook.starts():
            self.moments.append(moments.Moment(start, self.shares.values(), total))
            self._starts.append(start)
            yield from [None] * (len(self.shares) // _AT_A_TIME)
        if self.shares:
            yield from self._enter_all()

    def open(self, sign: int) -> None:
        """Take what is covered off the queues' usage, from now on. With -1, put it back."""
        self._is_open = sign > 0
        for queue, usage in self.credits.items():
            self._take_off(queue, usage, sign)

    def moment(self, at: float) -> moments.Moment:
        """For any time, whether it is followed or not."""
        if at in self._starts:
            return self.moments[self._starts.index(at)]
        made = moments.Moment(at, self.shares.values(), self.total)
        if any(size + self.cover.planned[pair] > self.total[pair] for pair, size in made.firm.set_aside.items()):
            for entry in self.entries.values():
                if entry.stays and entry.run.end > at:
                    made.add(entry.parties, entry.usage, 1, yields=entry.run.yields)
        return made

    def naming(self, queue: str, user: str) -> tuple[Party, ...]:
        """By precedence."""
        user = user if user in self._users else ""
        if (queue, user) not in self._naming:
            self._naming[queue, user] = tuple(party for party in self._parties if party.names(queue, user))
        return self._naming[queue, user]

    def for_queues(self) -> dict[str, tuple[Usage, set[Party]]]:
        """For each queue that may be named: the most that is ever set aside for it, and the parties that are active."""
        by_names: dict[frozenset[str], tuple[Usage, set[Party]]] = {}
        for booking, usage, _ in self.shares.values():
            if not booking.party.is_nobody:
                most, active = by_names.setdefault(booking.party.queues, ({}, set()))
                totals.bump_all(most, usage, 1)
                active.update([booking.party] if booking.is_active else ())
        found: dict[str, tuple[Usage, set[Party]]] = {}
        for names, (usage, parties) in by_names.items():
            for name in names or self.tree.by_name:
                most, active = found.setdefault(name, ({}, set()))
                totals.bump_all(most, usage, 1)
                active |= parties
        return found

    def outlasted(self, end: float) -> int:
        """How many of the moments come before this."""
        return bisect.bisect_left(self._starts, end)

    @property
    def longest_lead(self) -> float:
        return max(self._leads, default=0.0)

    def follow(self, workload: WorkloadState) -> bool:
        """True if its entry has changed."""
        old = self.entries.get(workload)
        new = self._read(workload, old) if self.shares else None
        if new == old:
            return False
        self.version += 1
        if old:
            self.cover.remove(workload, old)
            self._note(workload, old, -1)
            del self.entries[workload]
        if new:
            self.entries[workload] = new
            self.cover.add(workload, new)
            self._note(workload, new, 1)
        for entry, sign in ((old, -1), (new, 1)):
            if entry and entry.stays:
                for moment in self.moments[: self.outlasted(entry.run.end)]:
                    moment.add(entry.parties, entry.usage, sign, yields=entry.run.yields)
        return True

    def _take(self, share: shares.Share, total: Usage) -> None:
        booking = share.booking
        if booking.spec.evicts_at_end and booking.last and not booking.is_active:
            self.ended.append(share)
        if booking.windows:
            self.shares[booking.name] = share
            self.outlook.add(share)
            self.total |= {pair: total[pair] for pair in share.usage}
            if not booking.party.is_nobody:
                self._parties[booking.party] = None

    def _pools(self) -> list[Pool]:
        pools: dict[tuple[Party, FlavorResource], Pool] = {}
        for booking, usage in self.granted.items():
            for pair, amount in usage.items():
                if amount:
                    pool = pools.setdefault((booking.party, pair), Pool(booking.party, pair))
                    pool.size += amount
                    pool.is_main |= pair in self.shares[booking.name].main
        return list(pools.values())

    def _enter_all(self) -> Iterator[None]:
        """Workloads that count alike are summed first, so that each costs the same however many moments there are."""
        holding = [workload for queue in self.tree.queues for workload in queue.reserving.values()]
        holding.sort(key=lambda workload: (workload.charge.reserved_at if workload.charge else 0, workload.uid))
        sums: dict[tuple[tuple[Party, ...], bool, int], Usage] = {}
        for workload in [*holding, *(held.workload for held in self.tree.held_quota.values())]:
            if entry := self._read(workload, None):
                self.entries[workload] = entry
                self.cover.add(workload, entry)
                self._note(workload, entry, 1)
                if entry.stays:
                    alike = entry.parties, entry.run.yields, self.outlasted(entry.run.end)
                    totals.bump_all(sums.setdefault(alike, {}), entry.usage, 1)
            yield
        for (parties, yields, count), usage in sums.items():
            for moment in self.moments[:count]:
                moment.add(parties, usage, 1, yields=yields)
            yield

    def _note(self, workload: WorkloadState, entry: Entry, sign: int) -> None:
        if entry.stays:
            totals.bump(self._leads, entry.run.lead, sign)
        elif sign > 0:
            self.leaving[workload] = None
        else:
            del self.leaving[workload]

    def _read(self, workload: WorkloadState, old: Entry | None) -> Entry | None:
        charge = workload.charge
        held = workload.held_quota
        holding = charge or held
        queue = self.tree.by_name.get(holding.queue) if holding else None
        if queue is None:
            return None
        whole = charge.usage if charge else held.whole if held else {}
        usage = {pair: amount for pair, amount in whole.items() if amount and pair in self.total}
        if not usage:
            return None
        run = runs.of(queue, workload, self.state.clock())
        if charge:
            stage = Stage.DISPLACED if workload.displaced_by else Stage.LEAVING if workload.leaving else Stage.RUNNING
            return Entry(
                queue, usage, run, stage, charge.priority, charge.reserved_at, *self._whose(queue, workload, usage)
            )
        if old and old.stage is Stage.PREEMPTING:
            run = old.run  # or it would change with the clock
        return Entry(queue, usage, run, Stage.PREEMPTING, 0, math.inf, *self._whose(queue, workload, usage))

    def _whose(
        self, queue: ClusterQueueState, workload: WorkloadState, usage: Usage
    ) -> tuple[tuple[Party, ...], dict[Party, Usage]]:
        parties = self.naming(queue.name, workload.record.submitter)
        if not any(party.selector for party in parties) or not any(flavor in queue.layouts for flavor, _ in usage):
            return parties, {}
        place = workload.claim or (workload.held_quota and workload.held_quota.placed)
        footprint = place.footprint if place else {}
        wholly = []
        partly = {}
        for party in parties:
            selected = self.nodes.hosts.get(party.selector, ())
            there = [amounts for host, amounts in footprint.items() if host.name in selected]
            if not party.selector or 0 < len(there) == len(footprint):
                wholly.append(party)
            elif there:
                taken = {pair: sum(amounts.get(pair[1], 0) for amounts in there) for pair in usage}
                partly[party] = {pair: min(amount, taken[pair]) for pair, amount in usage.items()}
        return tuple(wholly), partly

    def _credit(self, entry: Entry, pair: FlavorResource, amount: int) -> None:
        totals.bump(self.credits.setdefault(entry.queue, {}), pair, amount)
        if self._is_open:
            self._take_off(entry.queue, {pair: amount}, 1)

    def _take_off(self, queue: ClusterQueueState, usage: Usage, sign: int) -> None:
        self.tree.actual.add(queue, usage, -sign)
        self.tree.plan(queue, usage, -sign)
