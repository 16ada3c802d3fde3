"""A waiting workload moves up in the order. It still preempts, and is preempted, by its own priority."""

import math

from sluiceway.core.inputs import policy_specs
from sluiceway.core.state.queues import ClusterQueueState, QueueRule
from sluiceway.core.state.workload_state import Standing, WorkloadState

STEPS = 10  # so that a workload moves in its queue only a few times, however long it waits


class Aging(QueueRule):
    def __init__(self, queue: ClusterQueueState, spec: policy_specs.Aging) -> None:
        self._queue = queue
        self._spec = spec

    def standing(self, workload: WorkloadState, since: float, now: float) -> Standing:
        own = workload.record.priority
        steps = self._steps(now - since)
        if own >= self._spec.to_priority or steps == STEPS:
            return Standing(self._boost(own, now - since))
        next_step = since - (-(steps + 1) * self._spec.seconds // STEPS)
        return Standing(self._boost(own, now - since), until=next_step)

    def protects(self, victim: WorkloadState, preemptor: WorkloadState) -> float:
        """Aging would be in vain if those that a workload has overtaken could preempt it as soon as it starts."""
        charge = victim.charge
        waits_since = preemptor.order[1]
        local = self._queue.local_queues.get(preemptor.local_key)
        if charge is None or charge.idle_only or local is None or waits_since > charge.reserved_at:
            return -math.inf
        boost = self._boost(charge.priority, charge.reserved_at - victim.order[1])
        ours = preemptor.record.priority + self._boost(preemptor.record.priority, charge.reserved_at - waits_since)
        overtook = (-charge.priority - boost, victim.order[1:]) < (-ours, preemptor.order[1:])
        return math.inf if boost and overtook else -math.inf

    def _boost(self, own: int, waited: float) -> int:
        return max(0, self._spec.to_priority - own) * self._steps(waited) // STEPS

    def _steps(self, waited: float) -> int:
        return min(STEPS, max(0, int(waited)) * STEPS // self._spec.seconds)
