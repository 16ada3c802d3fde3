"""A workload is safe from preemption for some time after its admission."""

import math

from sluiceway.api import slices
from sluiceway.core.state.queues import QueueRule
from sluiceway.core.state.workload_state import WorkloadState


class MinRun(QueueRule):
    def __init__(self, seconds: int) -> None:
        self._seconds = seconds

    def protects(self, victim: WorkloadState, preemptor: WorkloadState) -> float:
        if victim.charge is None or victim.charge.admitted_at is None:
            return -math.inf
        return victim.charge.admitted_at - slices.inherited_seconds(victim.record) + self._seconds
