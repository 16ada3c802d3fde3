"""Following the Reservations: their edits, the Nodes that they select, and the clock."""

import math

from sluiceway.api import limits, nodes, usage_records
from sluiceway.core import timers
from sluiceway.core.inputs import catalog, reservation_specs, specs
from sluiceway.core.inputs.reservation_specs import Party, Selector, Spec
from sluiceway.core.state.bookings import Booking
from sluiceway.core.state.cluster_state import ClusterState

_TIMER = timers.RESERVATIONS, ""


def follow(state: ClusterState, change: catalog.Change) -> None:
    """After an edit."""
    bookings = state.bookings
    name = change.key
    old = bookings.by_name.pop(name, None)
    bookings.problems.pop(name, None)
    bookings.metered_until.pop(name, None)
    if problem := state.catalog.problems.get((change.kind, name)):
        bookings.problems[name] = problem
    elif change.new:
        try:
            bookings.by_name[name] = _booking(state, reservation_specs.read(change.new))
        except specs.InvalidSpecError as error:
            bookings.problems[name] = str(error)
    if state.leading:
        if change.new:
            bookings.metered_until[name] = int(state.clock())
        for edited in filter(None, (old, bookings.by_name.get(name))):
            bookings.edited.append(edited)
    _outdate(state)


def follow_node(state: ClusterState, old: nodes.Node | None, new: nodes.Node | None) -> None:
    if not state.nodes.listed or (old and new and (old.labels, old.allocatable) == (new.labels, new.allocatable)):
        return
    for node in filter(None, (old, new)):
        labels = frozenset(node.labels.items())
        if selecting := [selector for selector in state.bookings.hosts if selector <= labels]:
            state.bookings.stale_selectors.update(selecting)
            _outdate(state)


def follow_setup(state: ClusterState) -> None:
    """After a change to a flavor or a Topology, or once the Nodes are known."""
    bookings = state.bookings
    if bookings.by_name:
        bookings.stale_selectors.update(bookings.hosts)
        _outdate(state)


def refresh(state: ClusterState) -> set[str]:
    """Returns the users who are named now and were not, or the other way round."""
    bookings = state.bookings
    now = state.clock()
    for name, booking in bookings.by_name.items():
        if booking.changes_at <= now or (bookings.stale_selectors and booking.party != _party(state, booking.spec)):
            bookings.by_name[name] = _booking(state, booking.spec)
            state.due_statuses["Reservation", name] = None
        elif booking.party.selector in bookings.stale_selectors:
            state.due_statuses["Reservation", name] = None
    _choose_those_in_force(state)
    _select_nodes(state)
    _review_neighbours(state)
    bookings.due = min((booking.changes_at for booking in bookings.by_name.values()), default=math.inf)
    state.timers.cancel(_TIMER)
    state.timers.set(_TIMER, bookings.due)
    before = bookings.users
    bookings.users = frozenset[str]().union(*(booking.party.users for booking in bookings.in_force))
    next_epoch(state)
    return set(before ^ bookings.users)


def next_epoch(state: ClusterState) -> None:
    """Every tree that they concern makes up its books again."""
    stop_metering(state)
    state.bookings.next_epoch()
    for queue in state.forest.queues.values():
        if queue.tree and queue.tree.set_aside and queue is queue.tree.queues[0]:
            state.mark_dirty(queue)


def stop_metering(state: ClusterState) -> None:
    bookings = state.bookings
    ledger = state.ledger
    for (_, booking), metered in bookings.metered.items():
        assert ledger is not None
        end = int(min(state.clock(), booking.windows[0].end))
        ledger.step_reservation(booking.name, usage_records.IDLE, metered.granted, end, -1)
        ledger.step_reservation(booking.name, usage_records.IDLE, metered.used, end, 1)
        ledger.step_reservation(booking.name, usage_records.USED, metered.used, end, -1)
        if booking.name in bookings.by_name:
            bookings.metered_until[booking.name] = end
    bookings.metered.clear()


def _outdate(state: ClusterState) -> None:
    state.bookings.due = -math.inf
    state.timers.set(_TIMER, state.clock())


def _booking(state: ClusterState, spec: Spec) -> Booking:
    now = state.clock()
    last, windows = spec.calendar.around(now)
    return Booking(spec, _party(state, spec), last, windows, bool(windows) and windows[0].start <= now)


def _party(state: ClusterState, spec: Spec) -> Party:
    """A flavor that does not exist has no nodes."""
    if not (spec.party.selector and spec.flavor):
        return spec.party
    flavor = state.catalog.flavors.get(spec.flavor)
    labels = flavor.spec.node_labels if flavor else {"": spec.flavor}
    return spec.party._replace(selector=spec.party.selector.union(labels.items()))


def _choose_those_in_force(state: ClusterState) -> None:
    bookings = state.bookings
    live = [booking for booking in bookings.by_name.values() if booking.windows]
    live.sort(key=lambda booking: (booking.spec.created, booking.name))
    beyond = {booking.name for booking in live[limits.RESERVATIONS :]}
    state.due_statuses.update({("Reservation", name): None for name in beyond ^ bookings.beyond_limit})
    bookings.beyond_limit = beyond
    ended = [booking for booking in bookings.by_name.values() if booking.spec.evicts_at_end and not booking.windows]
    ended.sort(key=lambda booking: (booking.last or (0, 0), booking.name), reverse=True)
    in_force = live[: limits.RESERVATIONS] + ended[: limits.RESERVATIONS]
    bookings.in_force = sorted(in_force, key=lambda booking: booking.precedence)


def _select_nodes(state: ClusterState) -> None:
    bookings = state.bookings
    selectors = {booking.party.selector for booking in bookings.in_force if booking.party.selector}
    known = {selector: names for selector, names in bookings.hosts.items() if selector not in bookings.stale_selectors}
    bookings.hosts = {
        selector: known[selector] if selector in known else _selected(state, selector) for selector in selectors
    }
    bookings.stale_selectors.clear()
    bookings.flavors = {booking.spec.flavor for booking in bookings.in_force if not booking.party.selector}
    for name, flavor in state.catalog.flavors.items() if selectors else ():
        labels = frozenset(flavor.spec.node_labels.items())
        if flavor.spec.topology_name or any(selector <= labels for selector in selectors):
            bookings.flavors.add(name)


def _selected(state: ClusterState, selector: Selector) -> frozenset[str]:
    fewest = min((state.nodes.labelled(key, value) for key, value in selector), key=len)
    return frozenset(host.name for host in fewest if host.node and selector <= host.node.labels.items())


def _review_neighbours(state: ClusterState) -> None:
    """Those that an edited one may have come to overlap, or no longer does."""
    bookings = state.bookings
    edited, bookings.edited = bookings.edited, []
    for booking in bookings.in_force if edited else ():
        if len(edited) > 2 or any(booking.meets(other) for other in edited):
            state.due_statuses["Reservation", booking.name] = None
