"""One workload's own times for its Pods to become ready, in place of those of `waitForPodsReady`."""

import math
from typing import Annotated

import msgspec

from sluiceway.api import config, names, records

ANNOTATION = names.PREFIX + "wait-for-pods-ready"
MUST_BE = 'must be JSON such as {"timeoutSeconds": 600, "recoveryTimeoutSeconds": 120}, with timeoutSeconds above 0'

_LONGEST_TEXT = 256


class Timeouts(msgspec.Struct, frozen=True, rename="camel", forbid_unknown_fields=True):
    timeout_seconds: Annotated[int, msgspec.Meta(ge=1)]
    recovery_timeout_seconds: Annotated[int, msgspec.Meta(ge=0)] | None = None  # 0 for no limit

    @property
    def longest(self) -> int:
        return max(self.timeout_seconds, self.recovery_timeout_seconds or 0)


def read(text: str) -> Timeouts | None:
    """None if it cannot be read."""
    try:
        return msgspec.json.decode(text, type=Timeouts) if len(text) <= _LONGEST_TEXT else None
    except msgspec.DecodeError:
        return None


def of(workload: records.Workload, waiting: config.WaitForPodsReady) -> tuple[float, float]:
    """The seconds that its Pods have to start, and to recover. Either may be infinite."""
    own = read(workload.annotations[ANNOTATION]) if ANNOTATION in workload.annotations else None
    if own is None or waiting.timeout == math.inf:  # as in a simulation, where nobody tells of readiness
        return waiting.timeout, waiting.recovery_timeout or math.inf
    most = waiting.max_timeout_on_workload
    recovery = own.timeout_seconds if own.recovery_timeout_seconds is None else own.recovery_timeout_seconds
    # A job cannot escape a limit that the cluster has by asking for none.
    without_limit = most if waiting.recovery_timeout else math.inf
    return min(own.timeout_seconds, most), min(recovery, most) or without_limit
