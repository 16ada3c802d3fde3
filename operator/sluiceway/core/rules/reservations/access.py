"""What the Reservations of a tree let one workload have: see `state.access` for the questions."""

import functools
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from sluiceway.core.inputs.reservation_specs import Party
from sluiceway.core.pending_reasons import PendingReason
from sluiceway.core.quota.quota_tree import FlavorResource, Usage
from sluiceway.core.rules.reservations import in_the_way, runs, sentences
from sluiceway.core.rules.reservations.books import Books
from sluiceway.core.rules.reservations.cover import Pool, Sums
from sluiceway.core.rules.reservations.entries import Entry, Stage
from sluiceway.core.rules.reservations.moments import Load, Moment
from sluiceway.core.state import waiting_set
from sluiceway.core.state.access import Kept
from sluiceway.core.state.queues import ClusterQueueState
from sluiceway.core.state.workload_state import WorkloadState
from sluiceway.core.topology.domains import DomainTree
from sluiceway.core.topology.node_filter import Mask


class _Level(NamedTuple):
    """A load beside which the workload must fit."""

    moment: Moment
    load: Load
    is_closing: bool


class _Own(NamedTuple):
    """Of one resource."""

    parties: list[Party]
    pools: list[Pool]
    granted: int


class Access:
    def __init__(
        self, books: Books, queue: ClusterQueueState, workload: WorkloadState, now: float, *, on_own_nodes: bool
    ) -> None:
        self.books = books
        self.queue = queue
        self.workload = workload
        self.now = now
        self.run = runs.of(queue, workload, now)
        self.parties = books.naming(queue.name, workload.record.submitter)
        self._on_own_nodes = on_own_nodes
        self._node_bookings = books.nodes.own(queue.name, workload.record.submitter)
        books.tree.effort.flavors += len(books.moments) // 4 + len(self._node_bookings) // 4
        self._own: dict[FlavorResource, _Own] = {}
        self._kept: list[tuple[dict[FlavorResource, Kept], Usage]] = []

    @property
    def is_named(self) -> bool:
        return not self.books.active_parties.isdisjoint(self.parties)

    @property
    def has_own_nodes(self) -> bool:
        return bool(self._node_bookings and self.queue.layouts)

    def own(self, pair: FlavorResource) -> _Own:
        if pair not in self._own:
            parties = [party for party in self.parties if self._counts_for(party, pair[0])]
            pools = self.books.cover.pools_of(parties, pair)
            granted = sum(pool.idle + pool.covers.get(self.workload, 0) for pool in pools)
            self._own[pair] = _Own(parties, pools, granted)
        return self._own[pair]

    def granted(self, pair: FlavorResource) -> int:
        return self.own(pair).granted if self.parties else 0

    def set_aside(self, pair: FlavorResource) -> int:
        return sum(pool.size for pool in self.own(pair).pools) if self.parties else 0

    def charged(self, whole: Usage) -> Usage:
        if not self.parties:
            return whole
        return {pair: max(0, amount - self.granted(pair)) for pair, amount in whole.items()}

    def is_within_grant(self, whole: Usage) -> bool:
        main = [pair for pair, amount in whole.items() if amount and any(p.is_main for p in self.own(pair).pools)]
        return bool(main) and all(whole[pair] <= self.granted(pair) for pair in main)

    def most(self, pair: FlavorResource) -> int:
        cover = self.books.cover
        most = self._room.most(pair)
        if pair in cover.by_pair:
            others = cover.kept_idle[pair] + cover.promised[pair] - self.kept_for_it(pair)
            others -= cover.of(self.workload, pair)
            most = min(most, max(0, self.books.total[pair] - cover.actual[pair] - others))
        return most

    def allows(self, whole: Usage) -> bool:
        return all(not amount or amount <= self.most(pair) for pair, amount in whole.items())

    def kept_for_it(self, pair: FlavorResource) -> int:
        return sum(pool.idle for pool in self.own(pair).pools if not pool.party.lends)

    def room(self) -> "Room":
        return Room(self)

    def leave(self, kept: dict[FlavorResource, Kept], own_quota: Usage) -> None:
        self._kept.append((kept, own_quota))

    def beside_blocked(self, pair: FlavorResource, now: int, freed: int) -> int:
        """It competes with a blocked workload only for the room that both have."""
        most = now
        for kept, own_quota in self._kept:
            if pair in kept:
                most = min(most, max(kept[pair].left + max(0, now - kept[pair].now), own_quota.get(pair, 0)))
        return most + freed

    def hosts(self, tree: DomainTree) -> list[Mask]:
        nodes = self.books.nodes
        if not nodes.bookings:
            return [-1]
        allowed = ~nodes.closed(tree, self._node_bookings, self.run, self.now)
        if self._on_own_nodes:
            return [allowed & nodes.only_of(tree, self._node_parties)]
        if not self.run.yields:
            return [allowed]
        safe = ~nodes.closed(tree, self._node_bookings, self.run._replace(yields=False), self.now)
        return [allowed] if safe == allowed else [safe & allowed, allowed]

    def recallable(self, whole: Usage) -> Iterator[WorkloadState]:
        """One that needs its queue's quota as well can only take back what is lent."""
        pools = [pool for pair, amount in whole.items() if amount for pool in self.own(pair).pools]
        is_within = self.is_within_grant(whole)
        if not (is_within or any(pool.party.lends and pool.idle for pool in pools)):
            return
        for pair, amount in whole.items():
            beside = (self.room_at(level, level.load, pair) for level in self.levels)
            if amount > min([self.beside_blocked(pair, max(amount, self._room.at_present(pair)), 0), *beside]):
                return  # it is not only the present use that is in its way
        pairs = {pool.pair for pool in pools}
        self.books.tree.effort.candidates += len(self.books.entries) // 32
        for workload, entry in in_the_way.in_order(self.books):
            if workload in self.books.cover.covered or pairs.isdisjoint(entry.usage):
                continue
            if entry.stage is Stage.LEAVING or (entry.stage is Stage.RUNNING and (is_within or entry.run.yields)):
                yield workload

    def reason(self, whole: Usage, hosts: Iterable[str]) -> PendingReason:
        for pair in sorted(whole):
            if whole[pair] > self.most(pair):
                levels = (level for level in self.levels if whole[pair] > self.room_at(level, level.load, pair))
                return self._short_of(pair, next(levels, None), whole[pair] > self._room.at_present(pair))
        booking = self.books.nodes.closing(self._node_bookings, self.run, self.now, hosts)
        return sentences.of_nodes(booking, self.run) if booking else sentences.OF_ANY

    def out_of_reach(self, pair: FlavorResource, amount: int) -> PendingReason | None:
        """Why it could not have this much even if nothing else ran."""
        total = self.books.total.get(pair)
        if total is None or not amount:
            return None
        cover = self.books.cover
        own = sum(pool.size for pool in cover.pools_of(self.parties, pair))
        if amount > total - (cover.kept_size if self.run.yields else cover.size)[pair] + own:
            return self._short_of(pair, None, at_present=True)
        for level in self._levels(self.run.lead):
            for_it = max(0 if level.is_closing else own, level.load.size_for(self.parties, pair))
            if amount > total - level.load.set_aside[pair] + for_it:
                return self._short_of(pair, level, at_present=False)
        return None

    def next_change(self) -> float:
        """When the clock alone brings one more start to bear on it."""
        found = self.books.nodes.next_change(self.run, self.now)
        for span in (self.run.end - self.now, self.run.lead, self.books.longest_lead):
            count = self.books.outlasted(self.now + span)
            if count < len(self.books.moments):
                found = min(found, self.books.moments[count].at - span + 1)
        return found

    @functools.cached_property
    def levels(self) -> list[_Level]:
        """Shortly before a start it is too late to evict more, so everything must fit beside it."""
        return self._levels(max(self.run.lead, self.books.longest_lead))

    def room_at(self, level: _Level, load: Load, pair: FlavorResource) -> int:
        """What is set aside for it at present it may use, whatever comes later."""
        if not level.load.set_aside[pair]:
            return waiting_set.HIGHEST
        own = self.own(pair)
        for_it = max(0 if level.is_closing else own.granted, load.idle_for(own.parties, pair))
        return max(0, self.books.total[pair] - load.total.get(pair, 0)) + for_it

    def _levels(self, lead: float) -> list[_Level]:
        found = []
        for moment in self.books.moments:
            is_closing = moment.at <= self.now + lead
            if moment.at >= self.run.end or (self.run.yields and not is_closing):
                break
            if is_closing:
                found.append(_Level(moment, moment.all, True))
            if not self.run.yields:
                found.append(_Level(moment, moment.firm, is_closing))
        return found

    @functools.cached_property
    def _room(self) -> "Room":
        return Room(self)

    @functools.cached_property
    def _node_parties(self) -> set[Party]:
        """Those of its active Reservations of nodes, or else that of the next."""
        active = {booking.party for booking in self._node_bookings if booking.is_active}
        return active or {booking.party for booking in self._node_bookings[:1]}

    def _counts_for(self, party: Party, flavor: str) -> bool:
        if not party.selector or flavor not in self.queue.layouts:
            return True
        return self._on_own_nodes and party in self._node_parties and flavor not in self.queue.delayed_flavors

    def _short_of(self, pair: FlavorResource, level: _Level | None, at_present: bool) -> PendingReason:
        if level and not at_present:
            start, booking = level.moment.blamed[pair]
            return sentences.from_then(booking, pair, start, self.run)
        active = [booking for booking, usage in self.books.granted.items() if usage.get(pair)]
        of_others = [booking for booking in active if booking.party not in self.parties]
        if not active:
            return sentences.OF_ANY
        booking = min(of_others or active, key=lambda booking: booking.windows[0].end)
        return sentences.at_present(booking, pair, self.run, is_own=not of_others)


class Room:
    def __init__(self, access: Access) -> None:
        self._access = access
        self._books = access.books
        self._loads = [level.load for level in access.levels]
        self._is_copied = False
        self._freed = Sums()
        self._freed_of_firm = Sums()
        self._freed_by_others = Sums()
        if own := self._books.entries.get(access.workload):
            self._take_away(own, 1)
            for pair, amount in own.usage.items():
                self._freed[pair] += amount
                if not own.run.yields:
                    self._freed_of_firm[pair] += amount - self._books.cover.of(access.workload, pair)

        held = access.workload.held_quota
        for victim in held.victims.values() if held else ():
            if victim.preemption and not victim.sending and (entry := self._books.entries.get(victim)):
                self._count_as_staying(victim, entry._replace(stage=Stage.RUNNING))

    def most(self, pair: FlavorResource) -> int:
        access = self._access
        self._books.tree.effort.flavors += len(self._loads) // 6
        most = self.at_present(pair)
        for level, load in zip(access.levels, self._loads, strict=True):
            most = min(most, access.room_at(level, load, pair))
        freed = self._freed_by_others[pair]
        return max(0, access.beside_blocked(pair, most - freed, freed))

    def at_present(self, pair: FlavorResource) -> int:
        access = self._access
        cover = self._books.cover
        if pair not in cover.by_pair:
            return waiting_set.HIGHEST
        total = self._books.total[pair]
        most = total - cover.planned[pair] - cover.kept_idle[pair] + access.kept_for_it(pair) + self._freed[pair]
        if not access.run.yields and cover.size[pair] > cover.kept_size[pair]:
            unreserved = total - cover.size[pair] - cover.firm[pair] + self._freed_of_firm[pair]
            most = min(most, max(0, unreserved) + access.granted(pair))
        return most

    def fits(self, whole: Usage) -> bool:
        return all(not amount or amount <= self.most(pair) for pair, amount in whole.items())

    def remove(self, other: WorkloadState, sign: int = 1) -> None:
        """What is covered goes back to its pool, and so helps only those whom that names."""
        entry = self._books.entries.get(other)
        if entry is None:
            return
        self._take_away(entry, sign)
        for pair, amount in entry.usage.items():
            uncovered = amount - self._books.cover.of(other, pair)
            shared = sum(pool.covers.get(other, 0) for pool in self._access.own(pair).pools)
            self._freed[pair] += sign * (uncovered + shared)
            self._freed_by_others[pair] += sign * (uncovered + shared)
            self._freed_of_firm[pair] += sign * (shared + (uncovered if entry.stays and not entry.run.yields else 0))

    def _count_as_staying(self, victim: WorkloadState, entry: Entry) -> None:
        """A preemptor that starts before its victims' evictions are sent spares them."""
        self._take_away(entry, -1)
        for pair, amount in entry.usage.items():
            self._freed[pair] -= amount
            if not entry.run.yields:
                self._freed_of_firm[pair] -= amount - self._books.cover.of(victim, pair)

    def _take_away(self, entry: Entry, sign: int) -> None:
        if not self._is_copied:
            self._loads = [load.trial() for load in self._loads]
            self._is_copied = True
        for level, load in zip(self._access.levels, self._loads, strict=True):
            counts = level.load is level.moment.all or not entry.run.yields
            if counts and entry.stays and level.moment.at < entry.run.end:
                load.add(entry.parties, entry.usage, -sign)
