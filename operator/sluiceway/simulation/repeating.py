"""When a simulation is over, although a Reservation goes on repeating."""

import math
from collections.abc import Collection

from sluiceway.core import view
from sluiceway.simulation import runs

_WEEK = 7 * 86400
_YEAR = 365 * 86400


class Repeats:
    """Once nothing has got on for two weeks, in which every Reservation has come round twice, nothing will."""

    def __init__(self, world: view.ClusterState) -> None:
        self._world = world
        self._progress_at = world.clock()

    def note_progress(self) -> None:
        self._progress_at = self._world.clock()

    def go_on_in_vain(self, jobs: Collection[runs.Job]) -> bool:
        """For when nothing more arrives."""
        now = self._world.clock()
        if not jobs or now < self._progress_at + 2 * _WEEK:
            return not jobs
        calendars = [booking.spec.calendar for booking in self._world.bookings.in_force if booking.windows]
        changes = (moment for calendar in calendars for moment in (calendar.first.end, calendar.until))
        is_changing = any(now - 2 * _WEEK < moment < now + _YEAR for moment in changes)
        if is_changing or not any(calendar.period for calendar in calendars) or any(map(self._gets_on, jobs)):
            self.note_progress()
            return False
        return True

    def _gets_on(self, job: runs.Job) -> bool:
        now = self._world.clock()
        entry = self._world.workloads[job.record.uid]
        queue = self._world.forest.queues.get(job.runs[-1].queue) if job.runs else None
        if queue is None or min(job.run_seconds, view.run_time_left(queue, entry.record)) == math.inf:
            return False
        recent = [run for run in job.runs if run.end > now - 2 * _WEEK]
        counts_all_runs = entry.record.max_run_seconds is not None
        return any(
            counts_all_runs or run.kept_seconds or (not run.outcome and run.start < now - _WEEK) for run in recent
        )
