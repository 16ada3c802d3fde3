"""The operator's time, which no single wrong clock moves.

It runs on the kernel's count of seconds since boot, which nobody sets. Two witnesses say where that count stands in
the calendar: this machine's clock, and the API server's. It follows them when they agree, and otherwise runs on.
"""

import math
import time
from collections.abc import Callable, Iterable

TOLERANCE_SECONDS = 3.0  # the API server gives whole seconds, and its answer takes a while
DRIFT_SECONDS = 60.0
LEAP_SECONDS = 300.0
LEAP_PATIENCE_SECONDS = 900.0  # both witnesses can have it from one bad time server, or be on one machine
_LEASE_AGE_SECONDS = 60.0


def since_boot() -> float:
    return time.clock_gettime(time.CLOCK_BOOTTIME)


def _local() -> float:
    return time.time()


class Clock:
    def __init__(self, local: Callable[[], float] = _local, uptime: Callable[[], float] = since_boot) -> None:
        self._local = local
        self._uptime = uptime
        self._booted_at = local() - uptime()
        self._confirmed = False  # the witnesses have agreed at some time
        self._leapt_at = math.inf  # by the uptime
        self.skew = 0.0
        """By how much this machine's clock was last ahead of the API server's."""
        self.doubted = False
        """Whether a witness last gave a far different time."""

    def now(self) -> float:
        return self._booted_at + self._uptime()

    def disputes(self, server: float) -> bool:
        return abs(self._local() - server) > TOLERANCE_SECONDS

    def start(self, server: float, renewals: Iterable[float]) -> None:
        """A new process has no past to go by. If the witnesses differ, the times in the cluster's Leases decide."""
        local = self._local()
        renewed = list(renewals)
        by_local = not self.disputes(server) or _votes(local, renewed) > _votes(server, renewed)
        self._set(local if by_local else server)
        self.witness(server)

    def witness(self, server: float) -> None:
        local = self._local()
        own = self.now()
        self.skew = local - server
        leaps = self._confirmed and abs(local - own) > LEAP_SECONDS and not self.disputes(server)
        self._leapt_at = min(self._leapt_at, self._uptime()) if leaps else math.inf
        if leaps and self._uptime() < self._leapt_at + LEAP_PATIENCE_SECONDS:
            pass
        elif not self.disputes(server):
            self._set(local)
            self._confirmed = True
        elif abs(local - own) > TOLERANCE_SECONDS and TOLERANCE_SECONDS < abs(server - own) < DRIFT_SECONDS:
            self._set(server)  # nothing keeps the uptime true on a machine whose clock stays wrong
        self.doubted = max(abs(local - self.now()), abs(server - self.now())) > LEAP_SECONDS

    def _set(self, moment: float) -> None:
        if abs(moment - self.now()) > 0.01:  # two readings of one clock must not make time go back
            self._booted_at = moment - self._uptime()


def _votes(moment: float, renewals: list[float]) -> int:
    return sum(-TOLERANCE_SECONDS <= moment - renewed <= _LEASE_AGE_SECONDS for renewed in renewals)


OF_THIS_PROCESS = Clock()
now = OF_THIS_PROCESS.now
