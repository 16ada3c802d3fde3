"""A Workload with a closed preemption gate takes free quota, but evicts nobody.

Where several Workloads are tried for one job, that lets only one of them at a time preempt.
"""

import math
from collections.abc import Iterable

from sluiceway.api import conditions, models, names, records, times

BLOCKED = "BlockedOnPreemptionGates"
"""The condition that says that it would preempt."""
OF_MULTIKUEUE = names.PREFIX + "multikueue"
OF_VARIANTS = names.PREFIX + "concurrent-admission"
TURN_SECONDS = 300  # for which one may preempt alone

States = tuple[models.PreemptionGateState, ...]


def opened_at(workload: records.Workload, gate: str) -> float | None:
    states = workload.status.preemption_gates
    opened = (state for state in states if state.name == gate and state.position == "Open")
    return next((times.seconds(state.last_transition_time) for state in opened), None)


def any_closed(workload: records.Workload) -> bool:
    return any(opened_at(workload, gate) is None for gate in workload.preemption_gates)


def waits_at(workload: records.Workload, gate: str) -> float | None:
    """Since when it would have preempted."""
    blocked = workload.is_true(BLOCKED)
    closed = gate in workload.preemption_gates and opened_at(workload, gate) is None
    return conditions.since(blocked) if blocked and closed else None


def next_turn(rivals: Iterable[records.Workload], gate: str) -> float:
    moments = (opened_at(rival, gate) for rival in rivals)
    return max((moment + TURN_SECONDS for moment in moments if moment is not None), default=-math.inf)


def with_open(states: States, gate: str, now: float) -> States:
    opened = models.PreemptionGateState(name=gate, position="Open", last_transition_time=times.stamp(now))
    return (*(state for state in states if state.name != gate), opened)
