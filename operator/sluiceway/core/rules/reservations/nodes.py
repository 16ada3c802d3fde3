"""The nodes that Reservations close to a workload, and those that they keep for it."""

import bisect
import math
import weakref
from collections.abc import Callable, Iterable
from typing import NamedTuple

from sluiceway.core.inputs.reservation_specs import Party
from sluiceway.core.rules.reservations.runs import Run
from sluiceway.core.state.bookings import Booking, Bookings
from sluiceway.core.topology.domains import DomainTree
from sluiceway.core.topology.node_filter import Mask

_MASKS_KEPT = 4096


class _Reach(NamedTuple):
    """How many of the bookings, in the order of their starts, bear on a workload."""

    outlasted: int
    closing: int  # those for which it would be evicted at once
    yields: bool


class ReservedNodes:
    def __init__(self, everything: Bookings, bookings: Iterable[Booking], spend: Callable[[int], None]) -> None:
        self._spend = spend
        self._everything = everything
        self.hosts = dict(everything.hosts)
        self.bookings = sorted(
            (booking for booking in bookings if booking.party.selector and booking.windows),
            key=lambda booking: booking.windows[0].start,
        )
        self.starts = [booking.windows[0].start for booking in self.bookings]
        self._users = everything.users
        self._own: dict[tuple[str, str], tuple[Booking, ...]] = {}
        self._selected = weakref.WeakKeyDictionary[DomainTree, list[Mask]]()
        self._masks = weakref.WeakKeyDictionary[DomainTree, dict[object, Mask]]()

    def own(self, queue: str, user: str) -> tuple[Booking, ...]:
        user = user if user in self._users else ""
        if (queue, user) not in self._own:
            self._own[queue, user] = tuple(booking for booking in self.bookings if booking.party.names(queue, user))
        return self._own[queue, user]

    def of(self, tree: DomainTree, parties: Iterable[Party]) -> Mask:
        mask = 0
        for party in parties:
            mask |= self._everything.mask(tree, party.selector)
        return mask

    def only_of(self, tree: DomainTree, parties: Iterable[Party]) -> Mask:
        """Without those from which kube-scheduler could send a Pod to another node."""
        return ~_whole_leaves(tree, ~self.of(tree, parties))

    def closed(self, tree: DomainTree, own: tuple[Booking, ...], run: Run, now: float) -> Mask:
        reach = self._reach(run, now)
        known = self._masks.setdefault(tree, {})
        if (own, reach) not in known:
            if len(known) > _MASKS_KEPT:
                known.clear()
            self._spend(reach.outlasted // 32)
            known[own, reach] = _whole_leaves(tree, self._closed(tree, own, reach))
        return known[own, reach]

    def closing(self, own: tuple[Booking, ...], run: Run, now: float, hosts: Iterable[str]) -> Booking | None:
        """The first that keeps a waiting workload off any of these, or with none given off any node."""
        hosts = set(hosts) or set[str]().union(*self.hosts.values())
        found = (self.bookings[number] for number in self._bearing(own, self._reach(run, now)))
        return next((booking for booking in found if not hosts.isdisjoint(self.hosts[booking.party.selector])), None)

    def evicting(self, own: tuple[Booking, ...], run: Run, hosts: set[str], until: float) -> Booking | None:
        """The first of those that start by then in whose way a running workload is."""
        for booking in self.bookings[: bisect.bisect_right(self.starts, until)]:
            if self.is_in_the_way(booking, own, run, hosts):
                return booking
        return None

    def is_in_the_way(self, booking: Booking, own: tuple[Booking, ...], run: Run, hosts: set[str]) -> bool:
        taken = hosts & self.hosts[booking.party.selector]
        if not taken or booking in own or (run.yields and booking.party.lends):
            return False
        if not booking.is_active and run.end <= booking.windows[0].start:
            return False
        for shield in own:
            if _goes_before(shield, booking):
                taken -= self.hosts[shield.party.selector]
        return bool(taken)

    def next_change(self, run: Run, now: float) -> float:
        """When one more will bear on a workload that has not started."""
        reach = self._reach(run, now)
        found = math.inf
        for count, span in ((reach.outlasted, run.end - now), (reach.closing, run.lead)):
            if count < len(self.starts) and self.starts[count] - span >= now:
                found = min(found, self.starts[count] - span + 1)
        return found

    def _reach(self, run: Run, now: float) -> _Reach:
        closing = bisect.bisect_right(self.starts, now + run.lead)
        outlasted = bisect.bisect_left(self.starts, run.end)
        return _Reach(closing if run.yields else max(closing, outlasted), closing, run.yields)

    def _bearing(self, own: tuple[Booking, ...], reach: _Reach) -> list[int]:
        """Their places among the bookings."""
        named = set(own)
        bookings = enumerate(self.bookings[: reach.outlasted])
        return [n for n, booking in bookings if booking not in named and not (reach.yields and booking.party.lends)]

    def _closed(self, tree: DomainTree, own: tuple[Booking, ...], reach: _Reach) -> Mask:
        """On the nodes of an active one of its own it may run whatever comes later, until that is about to start."""
        if tree not in self._selected:
            self._selected[tree] = [self.of(tree, [booking.party]) for booking in self.bookings]
        selected = self._selected[tree]
        all_own = self.of(tree, (booking.party for booking in own))
        closed = 0
        later = 0
        for number in self._bearing(own, reach):
            mask = selected[number]
            if number >= reach.closing:
                later |= mask
            elif mask & all_own:
                shields = (shield.party for shield in own if _goes_before(shield, self.bookings[number]))
                closed |= mask & ~self.of(tree, shields)
            else:
                closed |= mask
        return closed | (later & ~self.of(tree, (booking.party for booking in own if booking.is_active)))


def _goes_before(shield: Booking, other: Booking) -> bool:
    """Whether it has the nodes that both select, when the other starts or else now."""
    if shield.precedence > other.precedence:
        return False
    return shield.is_active if other.is_active else shield.window_at(other.windows[0].start) is not None


def _whole_leaves(tree: DomainTree, mask: Mask) -> Mask:
    """Within a domain of the last level kube-scheduler chooses, so one closed node closes all of it."""
    if tree.layout.per_host or not mask:
        return mask
    return tree.within({tree.host_paths[number] for number in tree.filter.numbers([mask])})
