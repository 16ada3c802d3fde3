"""One budget of requests in flight, shared by everything that writes. Admissions and evictions go first."""

import asyncio
import math
from collections import deque
from collections.abc import Callable, Coroutine
from dataclasses import dataclass
from time import monotonic
from typing import Any

from sluiceway.controller.write import alarms

Work = Coroutine[Any, Any, None]

# This many urgent writes, or new Workloads of others, in this time is a burst.
BURST_SIZE = 100
BURST_SECONDS = 4.0
LULL_SECONDS = 0.5  # a pause that ends it
TRICKLE_SECONDS = 0.2
PATIENCE_SECONDS = 1.0  # a slow API server can have some urgent request in flight for minutes on end


@dataclass(eq=False)
class Lane:
    take: Callable[[], Work | None]
    # For a background lane: how many may be in flight while urgent work is, and is not, under way.
    width_when_busy: int = 0
    width_when_calm: int = 0
    # The gaps of a burst are not idle time: the API server spends them on the writes of others, such as finishes.
    trickles_in_burst: bool = False
    in_flight: int = 0
    started_at: float = -math.inf


class Dispatcher:
    def __init__(self, limit: int, done: Callable[["asyncio.Task[None]"], None], kick: Callable[[], None]) -> None:
        self.limit = limit
        self.urgent: list[Lane] = []
        self.background: list[Lane] = []
        self.tasks: dict[asyncio.Task[None], Lane] = {}
        self._done, self._trickle = done, alarms.Alarm(kick)
        self._burst: deque[float] = deque(maxlen=BURST_SIZE)
        self._calm_at = 0.0

    @property
    def busy(self) -> bool:
        return any(lane.in_flight for lane in self.urgent)

    @property
    def full(self) -> bool:
        return len(self.tasks) >= self.limit

    @property
    def in_burst(self) -> bool:
        starts, now = self._burst, monotonic()
        return len(starts) == BURST_SIZE and starts[0] > now - BURST_SECONDS and starts[-1] > now - LULL_SECONDS

    def count_towards_burst(self) -> None:
        self._burst.append(monotonic())

    def pump(self) -> None:
        """Start whatever there is room for."""
        if not self.busy:
            self._calm_at = monotonic()
        # What must go on through a burst is started first, since urgent work would leave it no room.
        for lane in self.background if self.busy else ():
            self._fill(lane, lane.width_when_busy)
        lanes = list(self.urgent)
        while lanes:
            lane = min(lanes, key=lambda lane: lane.in_flight)
            if self._start(lane):
                self.count_towards_burst()
            else:
                lanes.remove(lane)
        for lane in self.background:
            self._fill(lane, self._width(lane))

    async def drain(self, timeout: float) -> bool:
        """Whether everything in flight ended in time."""
        return not self.tasks or not (await asyncio.wait(self.tasks, timeout=timeout))[1]

    def _width(self, lane: Lane) -> int:
        if not self.busy:
            return lane.width_when_calm
        is_starved = monotonic() >= max(lane.started_at, self._calm_at) + PATIENCE_SECONDS
        return max(lane.width_when_busy, is_starved)

    def _fill(self, lane: Lane, width: int) -> None:
        while lane.in_flight < width and not self._held_back(lane) and self._start(lane):
            lane.started_at = monotonic()

    def _held_back(self, lane: Lane) -> bool:
        held = lane.trickles_in_burst and self.in_burst and monotonic() < lane.started_at + TRICKLE_SECONDS
        if held:
            self._trickle.ring_within(TRICKLE_SECONDS)
        return held

    def _start(self, lane: Lane) -> bool:
        work = None if self.full else lane.take()
        if work is None:
            return False
        task = asyncio.create_task(work)
        self.tasks[task] = lane
        lane.in_flight += 1
        task.add_done_callback(self._ended)
        return True

    def _ended(self, task: "asyncio.Task[None]") -> None:
        self.tasks.pop(task).in_flight -= 1
        self._done(task)
