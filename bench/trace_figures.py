"""The figures by which a policy is judged on a trace."""

import statistics
from typing import NamedTuple

from sluiceway.simulation import summaries

HOUR = 3600


class Figure(NamedTuple):
    title: str
    unit: str

    @property
    def is_ratio(self):
        """With no policy a percentage is often 0, so it is not divided by that."""
        return self.unit != "%"

    def against(self, value, baseline):
        if not self.is_ratio:
            return value
        return value / baseline if baseline and value is not None else None

    def text(self, value):
        return "-" if value is None else f"{value:,.2f}"

    def compared_text(self, value):
        return self.text(value) + ("" if self.is_ratio or value is None else "%")


MEAN_DELAY = Figure("Mean delay", "h")
DELAY_FROM_8 = Figure("Delay, 8 GPUs and more", "h")
DELAY_FROM_32 = Figure("Delay, 32 GPUs and more", "h")
LOST = Figure("GPU-hours lost", "%")
LONGEST_WAIT = Figure("Longest wait", "h")
MEAN_WAIT = Figure("Mean wait", "h")
CPU = Figure("CPU", "s")
UNFINISHED = Figure("Jobs unfinished", "%")  # they have no delay, so they would flatter the others
ALL = (MEAN_DELAY, DELAY_FROM_8, DELAY_FROM_32, LOST, LONGEST_WAIT, MEAN_WAIT, CPU, UNFINISHED)


def of(replay, cpu_seconds):
    """A figure is None where no job counts towards it."""
    (summary,) = summaries.of([replay])
    gpu = next((name for name in summary.lost if name.endswith("/gpu")), None)
    return {
        MEAN_DELAY: _hours(summary.delays.mean),
        DELAY_FROM_8: _mean_delay(replay, gpu, 8),
        DELAY_FROM_32: _mean_delay(replay, gpu, 32),
        LOST: 100 * summary.lost[gpu].fraction if gpu else None,
        LONGEST_WAIT: _hours(summary.waits.longest),
        MEAN_WAIT: _hours(summary.waits.mean),
        CPU: cpu_seconds,
        UNFINISHED: 100 * summary.delays.never_finished / summary.delays.jobs,
    }


def _mean_delay(replay, gpu, least):
    large = (job for job, request in zip(replay.jobs, replay.requests, strict=True) if request.get(gpu, 0) >= least)
    delays = [delay for delay in map(summaries.delay_of, large) if delay is not None]
    return statistics.fmean(delays) / HOUR if delays else None


def _hours(seconds):
    return None if seconds is None else seconds / HOUR
