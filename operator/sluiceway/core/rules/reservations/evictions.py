"""When each workload that is in a Reservation's way is evicted, and waking it for that."""

import bisect
import math
from collections.abc import Iterator

from sluiceway.core.rules.reservations import in_the_way, runs, sentences
from sluiceway.core.rules.reservations.books import Books
from sluiceway.core.state.bookings import Booking
from sluiceway.core.state.workload_state import WorkloadState


class Evictions:
    def __init__(self, books: Books) -> None:
        self._books = books
        self._furthest = books.tree.stop_within + runs.SLACK_SECONDS  # no eviction is further ahead of its start
        self._for_quota: dict[WorkloadState, tuple[float, str]] = {}
        self._as_of = -1
        self._next_review = -math.inf
        self._near_nodes = 0  # how many bookings of nodes have had their workloads woken

    def of(self, workload: WorkloadState, now: float) -> tuple[float, str]:
        """The time, which may be infinite, and the message."""
        books = self._books
        found = self._for_quota.get(workload, (math.inf, ""))
        charge = workload.charge
        if not (charge and workload.claim and books.nodes.bookings) or workload.handing_over:
            return found
        queue = books.tree.by_name[charge.queue]
        run = runs.of(queue, workload, now)
        own = books.nodes.own(queue.name, workload.record.submitter)
        booking = books.nodes.evicting(own, run, _hosts(workload), now + self._furthest)
        return min(found, (booking.windows[0].start - run.lead, sentences.evicted(booking))) if booking else found

    def review(self, now: float) -> float:
        """Returns when to do so again."""
        if self._as_of != self._books.version or self._next_review <= now or self._books.ended:
            self._as_of = self._books.version
            self._next_review = min(self._review_quota(now), self._review_nodes(now))
        return self._next_review

    def _review_quota(self, now: float) -> float:
        books = self._books
        planned = in_the_way.at_present(books)
        next_review = math.inf
        for moment in books.moments:
            if not in_the_way.is_overdrawn(books, moment):
                continue
            if moment.at - books.longest_lead > now:
                next_review = moment.at - books.longest_lead
                break
            planned |= in_the_way.at(books, moment, planned)
        found = {workload: (at, sentences.evicted(booking)) for workload, (at, booking) in planned.items()}
        for share in books.ended:
            message = sentences.evicted_at_end(share.booking)
            found |= dict.fromkeys(in_the_way.after_the_end(books, share), (-math.inf, message))
        for workload in found:
            if found[workload] != self._for_quota.get(workload):
                books.state.due_writes[workload.uid] = None
        self._for_quota = found
        return next_review

    def _review_nodes(self, now: float) -> float:
        nodes = self._books.nodes
        near = bisect.bisect_right(nodes.starts, now + self._furthest)
        selectors = {booking.party.selector for booking in nodes.bookings[self._near_nodes : near]}
        for workload in _placed_on(self._books, frozenset[str]().union(*map(nodes.hosts.__getitem__, selectors))):
            self._books.state.due_writes[workload.uid] = None
        self._near_nodes = near
        return nodes.starts[near] - self._furthest if near < len(nodes.starts) else math.inf


def foreseen(books: Books, booking: Booking, now: float) -> dict[WorkloadState, float]:
    """Those that would be evicted for its present or next window, and when, if each ran to its limit."""
    found = {}
    start = booking.windows[0].start
    if booking.name in books.shares:
        planned = in_the_way.at_present(books) if booking.is_active else in_the_way.at(books, books.moment(start))
        pairs = books.shares[booking.name].usage.keys()
        found = {w: at for w, (at, _) in planned.items() if not pairs.isdisjoint(books.entries[w].usage)}
    for workload in _placed_on(books, books.nodes.hosts.get(booking.party.selector, frozenset())):
        assert workload.charge is not None
        queue = books.tree.by_name[workload.charge.queue]
        run = runs.of(queue, workload, now)
        own = books.nodes.own(queue.name, workload.record.submitter)
        if not workload.leaving and books.nodes.is_in_the_way(booking, own, run, _hosts(workload)):
            found[workload] = start - run.lead
    return found


def _placed_on(books: Books, names: frozenset[str]) -> Iterator[WorkloadState]:
    state = books.state
    hosts = (state.nodes.hosts[name] for name in names if name in state.nodes.hosts)
    for key in sorted({key for host in hosts for key in host.shares}):
        claim = state.claims.by_key.get(key)
        workload = state.workloads.get(claim.uid) if claim else None
        if workload and workload.charge and workload.charge.queue in books.tree.by_name:
            yield workload


def _hosts(workload: WorkloadState) -> set[str]:
    return {host.name for host in workload.claim.footprint} if workload.claim else set()
