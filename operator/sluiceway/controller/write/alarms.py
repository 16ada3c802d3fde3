"""Having something called later, once, however often that is asked for."""

import asyncio
import math
from collections.abc import Callable


class Alarm:
    def __init__(self, ring: Callable[[], None]) -> None:
        self._ring = ring
        self._due = math.inf
        self._timer: asyncio.TimerHandle | None = None

    def ring_within(self, seconds: float) -> None:
        """Keeps the earlier of two times."""
        loop = asyncio.get_running_loop()
        if (due := loop.time() + seconds) < self._due:
            if self._timer:
                self._timer.cancel()
            self._due, self._timer = due, loop.call_later(seconds, self._go_off)

    def _go_off(self) -> None:
        self._due, self._timer = math.inf, None
        self._ring()
