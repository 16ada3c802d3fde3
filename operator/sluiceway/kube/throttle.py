"""When a client may send its next request, within its own rate limit."""

import asyncio
import time


class Throttle:
    """A token bucket of `burst` requests that refills at `qps` (no limit if None), in order of arrival."""

    def __init__(self, qps: float | None, burst: int) -> None:
        self._interval = 1 / qps if qps and qps > 0 else 0.0
        self._allowance = self._interval * (max(burst, 1) - 1)
        self._next_slot = 0.0

    async def wait(self) -> None:
        """Return once a request may go; at once, without yielding to the loop, if nothing holds it back."""
        now = time.monotonic()
        slot = max(self._next_slot, now - self._allowance)
        self._next_slot = slot + self._interval
        if self._interval and slot > now:
            await asyncio.sleep(slot - now)
