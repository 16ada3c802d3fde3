"""One budget of requests in flight, shared by everything that writes. Admissions and evictions go first."""

import asyncio
from collections import deque
from collections.abc import Callable, Coroutine
from dataclasses import dataclass
from time import monotonic
from typing import Any

Work = Coroutine[Any, Any, None]

# This much urgent work in this time is a burst.
BURST_SIZE = 100
BURST_SECONDS = 4.0
LULL_SECONDS = 0.5  # a pause that ends it


@dataclass(eq=False)
class Lane:
    take: Callable[[], Work | None]
    # For a background lane: how many may be in flight while urgent work is, and is not, under way.
    width_when_busy: int = 0
    width_when_calm: int = 0
    in_flight: int = 0


class Dispatcher:
    def __init__(self, limit: int, done: Callable[["asyncio.Task[None]"], None]) -> None:
        self.limit = limit
        self.urgent: list[Lane] = []
        self.background: list[Lane] = []
        self.tasks: dict[asyncio.Task[None], Lane] = {}
        self._done = done
        self._urgent_starts: deque[float] = deque(maxlen=BURST_SIZE)

    @property
    def busy(self) -> bool:
        return any(lane.in_flight for lane in self.urgent)

    @property
    def in_burst(self) -> bool:
        starts, now = self._urgent_starts, monotonic()
        return len(starts) == BURST_SIZE and starts[0] > now - BURST_SECONDS and starts[-1] > now - LULL_SECONDS

    def pump(self) -> None:
        """Start whatever there is room for."""
        # What must go on through a burst is started first, since urgent work would leave it no room.
        for lane in self.background if self.busy else ():
            self._fill(lane, lane.width_when_busy)
        lanes = list(self.urgent)
        while lanes:
            lane = min(lanes, key=lambda lane: lane.in_flight)
            if self._start(lane):
                self._urgent_starts.append(monotonic())
            else:
                lanes.remove(lane)
        for lane in self.background:
            self._fill(lane, lane.width_when_busy if self.busy else lane.width_when_calm)

    async def drain(self, timeout: float) -> bool:
        """Whether everything in flight ended in time."""
        return not self.tasks or not (await asyncio.wait(self.tasks, timeout=timeout))[1]

    def _fill(self, lane: Lane, width: int) -> None:
        while lane.in_flight < width and self._start(lane):
            pass

    def _start(self, lane: Lane) -> bool:
        work = lane.take() if len(self.tasks) < self.limit else None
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
