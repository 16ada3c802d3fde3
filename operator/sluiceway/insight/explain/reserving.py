"""How Reservations bear on one workload, and what would get it past them."""

import math
from collections.abc import Iterator

from sluiceway.api import checkpoints, names, times
from sluiceway.core import view
from sluiceway.insight import situation
from sluiceway.insight.reports import reservations
from sluiceway.insight.shapes import Action, Remedy
from sluiceway.insight.text import words

_STARTS_TRIED = 8


def notes(seen: situation.Situation, entry: view.WorkloadState, queue: view.ClusterQueueState) -> list[str]:
    if queue.tree is None or queue.tree.set_aside is None:
        return []
    bookings = [booking for booking in seen.world.bookings.in_force if booking.windows]
    bookings.sort(key=lambda booking: booking.windows[0])
    own = [booking for booking in bookings if booking.party.names(queue.name, entry.record.submitter)]
    found = [f"It may use a Reservation: {reservations.sentence(booking)}." for booking in own[:3]]
    if entry.charge is None or entry.leaving:
        return found
    covered = view.by_resource(queue.tree.set_aside.covered(entry))
    if amounts := [f"{words.amount(name, size).text} {name}" for name, size in sorted(covered.items()) if size]:
        found.append(f"{words.listed(amounts)} of what it holds are reserved, and do not count against its queue.")
    for booking in bookings[:_STARTS_TRIED]:
        if (moment := view.in_the_way_of(seen.world, booking.name).get(entry)) is not None:
            when = times.stamp(max(moment, seen.now))
            return [*found, f"As things stand, it is evicted at {when}: Reservation {reservations.sentence(booking)}."]
    return found


def remedies(seen: situation.Situation, entry: view.WorkloadState, queue: view.ClusterQueueState) -> Iterator[Remedy]:
    """Each change is offered only if the scheduler starts the job with it."""
    assert entry.requests is not None
    if not entry.requests.grows and (seconds := _longest_limit(seen, entry)):
        text = (
            f"With a run-time limit under {words.duration(seconds)} (label {names.MAX_EXEC_TIME}) it would start now."
        )
        yield Remedy(Action.SET_RUN_TIME, text, seconds)
    if view.start_with(seen.world, entry, seen.now, checkpoint_seconds=0):
        annotation = f"{names.CHECKPOINT}={checkpoints.ON_SIGTERM}"
        yield Remedy(
            Action.FIX, f"If it can save its work, say so with an annotation such as {annotation}: it would start now."
        )
    if view.start_with(seen.world, entry, seen.now, accepts_risk=True):
        text = (
            f"With the annotation {names.AT_OWN_RISK}=true it would start now, and be evicted if it is then in the way."
        )
        yield Remedy(Action.FIX, text)
    yield Remedy(Action.WAIT, "Wait for the Reservation, or for other workloads to end. An admin can change it.")


def _longest_limit(seen: situation.Situation, entry: view.WorkloadState) -> int | None:
    windows = (window for booking in seen.world.bookings.in_force for window in booking.windows[:2])
    starts = sorted({window.start for window in windows if window.start > seen.now})[:_STARTS_TRIED]
    earlier = entry.record.status.accumulated_past_execution_time_seconds or 0
    for start in reversed(starts):
        left = math.floor(start - seen.now) - view.seconds_to_clear(entry.record)
        if left > 0 and view.start_with(seen.world, entry, seen.now, max_run_seconds=min(left + earlier, 2**31 - 1)):
            return min(left + earlier, 2**31 - 1)
    return None
