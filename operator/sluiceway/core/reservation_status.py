"""What a Reservation's status says: whether it is enforced, what it has set aside, and what is in its way."""

import itertools
from collections.abc import Iterator
from typing import NamedTuple

import msgspec

from sluiceway.api import conditions, limits, models, quantity, times
from sluiceway.core import run_time
from sluiceway.core.quota.quota_tree import FlavorResource, Usage
from sluiceway.core.rules.reservations import evictions, idle_hours, moments, shares
from sluiceway.core.rules.reservations.books import Books
from sluiceway.core.rules.reservations.rule import Reservations
from sluiceway.core.state import totals
from sluiceway.core.state.bookings import Booking
from sluiceway.core.state.cluster_state import ClusterState
from sluiceway.core.state.workload_state import WorkloadState

READY = "Ready"
OVERBOOKED = "Overbooked"
OVERLAPPING = "Overlapping"
_NAMED = 5


class _Verdict(NamedTuple):
    is_true: bool
    reason: str
    message: str


class Amounts(NamedTuple):
    """Of one Reservation, over all trees."""

    total: Usage
    used: Usage


def of(state: ClusterState, stored: models.Reservation) -> models.ReservationStatus:
    """The stored one, for as long as some tree's books are being made up."""
    name = stored.metadata.name
    booking = state.bookings.by_name.get(name)
    if booking is None:
        invalid = _Verdict(False, "Invalid", f"It is invalid: {state.bookings.problems[name]}")
        return _with(state, stored, models.ReservationStatus(phase="Invalid"), {READY: invalid, "Active": invalid})
    if not booking.windows:
        start, end = map(times.stamp, booking.last or booking.spec.calendar.first)
        ended = _Verdict(False, "Ended", f"It ended at {end}" if booking.last else "It has no start on any of its days")
        status = models.ReservationStatus(phase="Ended", start=start, end=end)
        return _with(state, stored, status, {READY: ended, "Active": ended})
    if name in state.bookings.beyond_limit:
        message = f"It is not enforced: {limits.RESERVATIONS:,} older Reservations have not ended, which is the most"
        too_many = _Verdict(False, "TooMany", message)
        return _with(state, stored, models.ReservationStatus(phase="Invalid"), {READY: too_many, "Active": too_many})
    rules = _rules(state)
    if not all(rule.is_current for rule in rules) or (booking.party.selector and not state.nodes.listed):
        state.bookings.unwritten.add(name)
        return stored.status
    return _in_force(state, stored, booking, [rule.books for rule in rules])


def in_the_way(state: ClusterState, name: str) -> dict[WorkloadState, float]:
    """Each with the time of its eviction, the earliest first."""
    booking = state.bookings.by_name.get(name)
    found: dict[WorkloadState, float] = {}
    if booking and booking.windows and name not in state.bookings.beyond_limit:
        for rule in _rules(state):
            found |= evictions.foreseen(rule.books, booking, state.clock())
    return dict(sorted(found.items(), key=lambda item: (item[1], item[0].record.key)))


def active_amounts(state: ClusterState) -> dict[str, Amounts]:
    found: dict[str, Amounts] = {}
    for rule in _rules(state):
        for booking, used in idle_hours.used(rule.books).items():
            amounts = found.setdefault(booking.name, Amounts({}, {}))
            totals.bump_all(amounts.total, rule.books.granted[booking], 1)
            totals.bump_all(amounts.used, used, 1)
    return found


def _rules(state: ClusterState) -> list[Reservations]:
    trees = dict.fromkeys(queue.tree for queue in state.forest.queues.values())
    return [tree.set_aside for tree in trees if tree and isinstance(tree.set_aside, Reservations)]


def _in_force(
    state: ClusterState, stored: models.Reservation, booking: Booking, all_books: list[Books]
) -> models.ReservationStatus:
    start, end = map(times.stamp, booking.windows[0])
    own_books = [books for books in all_books if booking.name in books.shares]
    workloads = in_the_way(state, booking.name)
    overlaps = list(itertools.islice(_overlaps(state, booking, own_books), models.RESERVATIONS_LISTED))
    status = models.ReservationStatus(
        phase="Active" if booking.is_active else "Upcoming",
        start=start,
        end=end,
        reserved=_reserved(booking, own_books),
        nodes=len(state.bookings.hosts[booking.party.selector]) if booking.party.selector else None,
        workloads_in_the_way=len(workloads),
        in_the_way=tuple(
            _named(state, *item) for item in itertools.islice(workloads.items(), models.RESERVATIONS_LISTED)
        ),
        overlaps=tuple(sorted(overlaps)),
    )
    active = _Verdict(True, "Begun", f"It is active until {end}")
    overlapping = _Verdict(True, "SameTime", f"It overlaps {_listed(sorted(overlaps))}")
    verdicts = {
        READY: _ready(state, booking, own_books),
        "Active": active if booking.is_active else _Verdict(False, "Upcoming", f"It begins at {start}"),
        OVERBOOKED: next(_overbooked(state, booking, own_books, overlaps), _Verdict(False, "Enough", "")),
        OVERLAPPING: overlapping if overlaps else _Verdict(False, "Alone", ""),
    }
    return _with(state, stored, status, verdicts)


def _with(
    state: ClusterState, stored: models.Reservation, status: models.ReservationStatus, verdicts: dict[str, _Verdict]
) -> models.ReservationStatus:
    generation = stored.metadata.generation
    found = tuple(condition for condition in stored.status.conditions if condition.type in verdicts)
    for kind, verdict in verdicts.items():
        found = conditions.put(found, kind, *verdict, now=state.clock(), generation=generation)
    # `kubectl wait` passes over a condition that is older than the spec.
    found = tuple(msgspec.structs.replace(condition, observed_generation=generation) for condition in found)
    return msgspec.structs.replace(status, conditions=found)


def _reserved(booking: Booking, own_books: list[Books]) -> tuple[models.ReservedAmount, ...]:
    total: Usage = {}
    used: Usage = {}
    for books in own_books:
        totals.bump_all(total, _granted(books, booking), 1)
        totals.bump_all(used, idle_hours.used(books)[booking] if booking.is_active else {}, 1)
    return tuple(
        models.ReservedAmount(
            flavor=flavor,
            resource=resource,
            total=quantity.text(resource, amount),
            used=quantity.text(resource, used.get((flavor, resource), 0)) if booking.is_active else None,
        )
        for (flavor, resource), amount in sorted(total.items())
    )


def _granted(books: Books, booking: Booking) -> Usage:
    if booking.is_active:
        return books.granted[booking]
    start = booking.windows[0].start
    return moments.granted((share for share in books.shares.values() if share.booking.window_at(start)), books.total)[
        booking
    ]


def _named(state: ClusterState, workload: WorkloadState, evict_at: float) -> models.WorkloadInTheWay:
    record = workload.record
    assert workload.charge is not None
    owners = [owner for owner in record.owners if owner.controller] or record.owners
    return models.WorkloadInTheWay(
        namespace=record.namespace,
        name=record.name,
        job=f"{owners[0].kind.lower()}/{owners[0].name}"[:320] if len(owners) == 1 else None,
        resumes=run_time.resumption(state.forest.queues[workload.charge.queue], record) is not None,
        evict_at=times.stamp(evict_at),
    )


def _ready(state: ClusterState, booking: Booking, own_books: list[Books]) -> _Verdict:
    spec = booking.spec
    if spec.flavor and spec.flavor not in state.catalog.flavors:
        return _Verdict(False, "NoFlavor", f"ResourceFlavor {spec.flavor} does not exist")
    if missing := sorted(booking.party.queues - state.catalog.cluster_queues.keys()):
        return _Verdict(False, "NoQueue", f"There is no ClusterQueue {_listed(missing)}")
    own = state.config.sluiceway
    if booking.party.users and not (own.usage.enable or own.history.enable):
        return _Verdict(False, "NoSubmitters", "Jobs have no user until sluiceway.usage.enable is set")
    if booking.party.selector:
        return _ready_on_nodes(state, booking)
    have = {resource for books in own_books for _, resource in books.shares[booking.name].main}
    if lacking := sorted(name for name, amount in spec.amounts.items() if amount and name not in have):
        whose = "None of its ClusterQueues" if booking.party.queues else "No ClusterQueue"
        return _Verdict(False, "NoQuota", f"{whose} has quota for {_listed(lacking)} in flavor {spec.flavor}")
    if not have:
        return _Verdict(False, "NoQuota", "Each amount in spec.resources is 0")
    return _Verdict(True, "Enforced", "Its quota is kept for it")


def _ready_on_nodes(state: ClusterState, booking: Booking) -> _Verdict:
    hosts = (state.nodes.hosts.get(name) for name in state.bookings.hosts[booking.party.selector])
    labels = [host.node.labels.items() for host in hosts if host and host.node]
    if not labels:
        return _Verdict(False, "NoNodes", "No Node has the labels of spec.nodeSelector")
    blind = []
    for name in sorted({flavor for queue in state.forest.queues.values() for flavor in queue.flavors}):
        if name not in state.nodes.layouts and not shares.takes_whole_flavor(state, booking, name):
            wanted = state.catalog.flavors[name].spec.node_labels.items()
            if any(wanted <= of_node for of_node in labels):
                blind.append(name)
    if blind:
        message = (
            f"Jobs of flavor {_listed(blind)} can still land on its nodes: only a flavor with a Topology is placed"
        )
        return _Verdict(False, "NoTopology", message)
    return _Verdict(True, "Enforced", "Its nodes are kept for it")


def _overlaps(state: ClusterState, booking: Booking, own_books: list[Books]) -> Iterator[str]:
    hosts = state.bookings.hosts
    own_hosts = hosts.get(booking.party.selector, frozenset())

    def shares_quota(other: Booking, books: Books) -> bool:
        share = books.shares.get(other.name)
        return share is not None and not share.main.isdisjoint(books.shares[booking.name].main)

    for other in state.bookings.in_force:
        if other is booking:
            continue
        if own_hosts and other.party.selector:
            competes = not own_hosts.isdisjoint(hosts[other.party.selector])
        else:
            competes = any(shares_quota(other, books) for books in own_books)
        if competes and booking.meets(other):
            yield other.name


def _overbooked(
    state: ClusterState, booking: Booking, own_books: list[Books], overlaps: list[str]
) -> Iterator[_Verdict]:
    def verdict(books: Books, pair: FlavorResource, asked: int, at: float) -> _Verdict:
        flavor, resource = pair
        root = books.tree.root
        where = f"{'Cohort' if root.children else 'ClusterQueue'} {root.name}"
        amounts = f"{quantity.text(resource, asked)} {resource} of flavor {flavor}"
        has = quantity.text(resource, books.total[pair])
        return _Verdict(
            True, "NotEnoughQuota", f"From {times.stamp(at)}, {amounts} are reserved, and {where} has {has}"
        )

    start = booking.windows[0].start
    for books in own_books:
        for pair in sorted(books.shares[booking.name].main):
            together = (
                share for share in books.shares.values() if pair in share.usage and share.booking.window_at(start)
            )
            if (asked := sum(share.usage[pair] for share in together)) > books.total[pair]:
                yield verdict(books, pair, asked, start)
            for span, asked in books.outlook.overbooked.get(pair, ()):
                if span.start >= start and booking.window_at(span.start):
                    yield verdict(books, pair, asked, span.start)
    for other in (state.bookings.by_name[name] for name in overlaps if booking.party.selector):
        if other.party.selector and other.party[:2] != booking.party[:2]:
            first = min(booking, other, key=lambda one: one.precedence)
            yield _Verdict(
                True, "SameNodes", f"Reservation {other.name} selects some of its nodes, and {first.name} gets them"
            )


def _listed(names: list[str]) -> str:
    more = f" and {len(names) - _NAMED} more" if len(names) > _NAMED else ""
    return ", ".join(names[:_NAMED]) + more
