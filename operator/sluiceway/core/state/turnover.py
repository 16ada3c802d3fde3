"""Whether workloads of a large cohort tree finish so often that waiting for quota beats evicting for it."""

import collections
import math

from sluiceway.core.state import large_trees


class Turnover:
    def __init__(self) -> None:
        self._finishes = collections.deque[float](maxlen=large_trees.HIGH_TURNOVER)
        self._patient_since = math.inf

    def note_finish(self, now: float) -> None:
        """Many at one moment count as one, since they promise no more."""
        if not self._finishes or self._finishes[-1] < now:
            self._finishes.append(now)

    def patient_until(self, now: float) -> float | None:
        """For a requeue pass that begins now. None if it is to be a full one, or else when that will be due."""
        if len(self._finishes) < large_trees.HIGH_TURNOVER:
            return None
        since = min(self._patient_since, now)
        until = min(self._finishes[0] + 1, since + large_trees.PATIENCE_SECONDS)
        if until <= now:
            return None
        self._patient_since = since
        return until

    def full_pass_ended(self) -> None:
        self._patient_since = math.inf
