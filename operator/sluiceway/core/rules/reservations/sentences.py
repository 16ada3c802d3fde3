"""What a workload is told of the Reservation that holds it back, or evicts it."""

import math

from sluiceway.api import times
from sluiceway.core.pending_reasons import Cause, PendingReason
from sluiceway.core.quota.quota_tree import FlavorResource
from sluiceway.core.rules.reservations.runs import Run
from sluiceway.core.state.bookings import Booking

OF_ANY = PendingReason(Cause.RESERVATION, "What it needs is set aside by a Reservation")


def at_present(booking: Booking, pair: FlavorResource, run: Run, *, is_own: bool) -> PendingReason:
    until = times.stamp(booking.windows[0].end)
    if is_own:
        message = f"Reservation {booking.name} and the rest of the cohort have too little unused {_of(pair)}"
        return _reason(message)
    message = f"{_named(booking)} has set {_of(pair)} aside until {until}, and too little is left"
    if booking.party.lends and not run.yields:
        message += ". It lends only to workloads that can resume or accept the risk"
    return _reason(message)


def from_then(booking: Booking, pair: FlavorResource, start: float, run: Run) -> PendingReason:
    return _reason(f"{_named(booking)} needs {_of(pair)} from {times.stamp(start)}, and {_outlasts(run)}")


def of_nodes(booking: Booking, run: Run) -> PendingReason:
    start, end = map(times.stamp, booking.windows[0])
    if booking.is_active:
        return _reason(f"{_named(booking)} has nodes that it needs, until {end}")
    return _reason(f"{_named(booking)} takes nodes that it needs from {start}, and {_outlasts(run)}")


def beyond_quota(booking: Booking) -> PendingReason:
    start = times.stamp(booking.windows[booking.is_active].start)
    return _reason(f"It is too large for its queue's quota, and waits for Reservation {booking.name} at {start}")


def evicted(booking: Booking) -> str:
    start = times.stamp(booking.windows[0].start)
    return (
        f"Preempted to make room for {_named(booking)}, which {'began' if booking.is_active else 'begins'} at {start}"
    )


def evicted_at_end(booking: Booking) -> str:
    return f"Reservation {booking.name} has ended, and the workload is beyond its queue's nominal quota"


def _reason(message: str) -> PendingReason:
    return PendingReason(Cause.RESERVATION, message)


def _named(booking: Booking) -> str:
    return f"Reservation {booking.name}" + (" (maintenance)" if booking.party.is_nobody else "")


def _of(pair: FlavorResource) -> str:
    return f"{pair[1]} of flavor {pair[0]}"


def _outlasts(run: Run) -> str:
    if run.yields:
        return "that is too soon for this workload to start"
    if run.end == math.inf:
        return "nothing says that this workload ends before that"
    return "this workload may not end before that"
