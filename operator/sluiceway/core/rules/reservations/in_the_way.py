"""Who must go so that a Reservation has its quota.

1. Workloads that can resume or accept the risk, before firm ones.
2. Those of queues that borrow.
3. Lower priority, and then the newer.

Then those that the others make needless are spared, the last first.
"""

import itertools
from collections.abc import Callable, Iterable, Iterator
from typing import NamedTuple, Protocol

from sluiceway.core.quota.quota_tree import FlavorResource, Usage
from sluiceway.core.rules.reservations.books import Books
from sluiceway.core.rules.reservations.entries import Entry, Stage
from sluiceway.core.rules.reservations.moments import Load, Moment
from sluiceway.core.rules.reservations.shares import Share
from sluiceway.core.state import totals
from sluiceway.core.state.bookings import Booking
from sluiceway.core.state.workload_state import WorkloadState

_Ranked = list[tuple[WorkloadState, Entry]]


class Eviction(NamedTuple):
    at: float
    booking: Booking


class _Excess(Protocol):
    def over(self) -> list[FlavorResource]: ...
    def remove(self, workload: WorkloadState, entry: Entry, sign: int) -> None: ...
    def amount(self, pair: FlavorResource) -> int: ...


class _Now:
    """Of the usage that is not covered."""

    def __init__(self, books: Books, *, firm: bool) -> None:
        cover = self._cover = books.cover
        self._excess: Usage = {}
        for pair in cover.by_pair:
            if not firm:
                self._excess[pair] = cover.actual[pair] + cover.kept_idle[pair] - books.total[pair]
            elif cover.size[pair] > cover.kept_size[pair]:
                self._excess[pair] = cover.firm[pair] + cover.size[pair] - books.total[pair]
        # Nobody is evicted for a preemptor here: it has its own victims.
        preemptors = [held.workload for held in books.tree.held_quota.values() if held.workload in books.entries]
        for workload in preemptors if firm else books.leaving:
            if not (firm and books.entries[workload].run.yields):
                self.remove(workload, books.entries[workload], 1)

    def over(self) -> list[FlavorResource]:
        return [pair for pair, amount in self._excess.items() if amount > 0]

    def amount(self, pair: FlavorResource) -> int:
        return self._excess[pair]

    def remove(self, workload: WorkloadState, entry: Entry, sign: int) -> None:
        for pair in self._excess.keys() & entry.usage.keys():
            self._excess[pair] -= sign * (entry.usage[pair] - self._cover.of(workload, pair))


class _Then:
    def __init__(self, books: Books, load: Load) -> None:
        self._total = books.total
        self._load = load.trial()

    def over(self) -> list[FlavorResource]:
        return [pair for pair in self._load.set_aside if self.amount(pair) > 0]

    def amount(self, pair: FlavorResource) -> int:
        return self._load.total[pair] - self._total[pair]

    def remove(self, workload: WorkloadState, entry: Entry, sign: int) -> None:
        self._load.add(entry.parties, entry.usage, -sign)


def in_order(books: Books) -> _Ranked:
    """Without regard to who borrows. Those that are leaving come first."""

    def key(item: tuple[WorkloadState, Entry]) -> tuple[object, ...]:
        workload, entry = item
        return entry.stays, not entry.run.yields, entry.priority, -entry.since, workload.uid

    if books.ranked[0] != books.version:
        books.ranked = books.version, sorted(books.entries.items(), key=key)
        books.tree.effort.candidates += len(books.entries) // 16
    return books.ranked[1]


def is_overdrawn(books: Books, moment: Moment) -> bool:
    return any(load.total[pair] > books.total[pair] for load in (moment.firm, moment.all) for pair in load.set_aside)


def at_present(books: Books) -> dict[WorkloadState, Eviction]:
    found = _chosen(books, _Now(books, firm=True), _Now(books, firm=False), lambda entry: True, ())
    latest: dict[FlavorResource, Booking] = {}
    for booking in sorted(books.granted, key=lambda booking: booking.windows[0].start) if found else ():
        latest |= {pair: booking for pair, amount in books.granted[booking].items() if amount}
    return {workload: Eviction(latest[pair].windows[0].start, latest[pair]) for workload, pair in found.items()}


def at(books: Books, moment: Moment, gone: Iterable[WorkloadState] = ()) -> dict[WorkloadState, Eviction]:
    """`gone` are evicted for an earlier start."""
    firm = _Then(books, moment.firm)
    everyone = _Then(books, moment.all)
    found = _chosen(books, firm, everyone, lambda entry: entry.run.end > moment.at, gone)
    return {
        workload: Eviction(moment.at - books.entries[workload].run.lead, moment.blamed[pair][1])
        for workload, pair in found.items()
    }


def after_the_end(books: Books, share: Share) -> Iterator[WorkloadState]:
    """The newest of those that got their quota during it, until what their queue held then is within nominal quota."""
    booking = share.booking
    assert booking.last is not None
    start, end = booking.last
    names = booking.party.queues
    for queue in books.tree.queues:
        if names and queue.name not in names:
            continue
        if all(books.tree.actual.unused(queue, pair) >= 0 for pair in share.main):
            continue
        excess = {pair: -queue.subtree.get(pair, 0) for pair in share.main}
        theirs = []
        for workload in queue.reserving.values():
            charge = workload.charge
            if charge is None or workload.leaving or charge.reserved_at >= end:
                continue
            held = {pair: charge.usage.get(pair, 0) - books.cover.of(workload, pair) for pair in share.main}
            totals.bump_all(excess, held, 1)
            if charge.reserved_at >= start and booking.party.names(queue.name, workload.record.submitter):
                theirs.append(((charge.priority, -charge.reserved_at, workload.uid), workload, held))
        for _, workload, held in sorted(theirs, key=lambda item: item[0]):
            if any(amount and excess.get(pair, 0) > 0 for pair, amount in held.items()):
                totals.bump_all(excess, held, -1)
                yield workload


def _chosen(
    books: Books, firm: _Excess, everyone: _Excess, counts: Callable[[Entry], bool], gone: Iterable[WorkloadState]
) -> dict[WorkloadState, FlavorResource]:
    """Each with what it holds too much of."""
    if not (firm.over() or everyone.over()):
        return {}
    taken = set(gone)
    for workload in taken:
        if (entry := books.entries.get(workload)) and entry.stays and counts(entry):
            everyone.remove(workload, entry, 1)
            if not entry.run.yields:
                firm.remove(workload, entry, 1)
    running = [
        (workload, entry)
        for workload, entry in in_order(books)
        if entry.stage is Stage.RUNNING and counts(entry) and not workload.handing_over and workload not in taken
    ]
    found = _fewest(books, firm, [item for item in running if not item[1].run.yields])
    for workload in found:
        everyone.remove(workload, books.entries[workload], 1)
    return found | _fewest(books, everyone, [item for item in running if item[0] not in found])


def _fewest(books: Books, excess: _Excess, candidates: _Ranked) -> dict[WorkloadState, FlavorResource]:
    chosen: dict[WorkloadState, FlavorResource] = {}
    for workload, entry in _borrowers_first(books, excess, candidates, chosen):
        before = {pair: excess.amount(pair) for pair in excess.over()}
        if not before:
            break
        excess.remove(workload, entry, 1)
        if helped := [pair for pair, amount in before.items() if excess.amount(pair) < amount]:
            chosen[workload] = min(helped)
        else:
            excess.remove(workload, entry, -1)
    for workload in list(chosen)[::-1]:
        entry = books.entries[workload]
        allowed = {pair: excess.amount(pair) for pair in excess.over()}
        excess.remove(workload, entry, -1)
        if any(excess.amount(pair) > allowed.get(pair, 0) for pair in excess.over()):
            excess.remove(workload, entry, 1)
        else:
            del chosen[workload]
    return chosen


def _borrowers_first(
    books: Books, excess: _Excess, candidates: _Ranked, chosen: dict[WorkloadState, FlavorResource]
) -> Iterator[tuple[WorkloadState, Entry]]:
    """A queue stops being a borrower as its workloads are `chosen`."""
    pairs = excess.over()
    usage = books.tree.actual.trial()
    for workload in books.leaving:
        usage.add(books.entries[workload].queue, books.entries[workload].usage, -1)
    for _, group in itertools.groupby(candidates if pairs else (), lambda item: item[1].run.yields):
        others = []
        for workload, entry in group:
            if any(usage.unused(entry.queue, pair) < 0 for pair in pairs):
                yield workload, entry
                if workload in chosen:
                    usage.add(entry.queue, entry.usage, -1)
            else:
                others.append((workload, entry))
        yield from others
