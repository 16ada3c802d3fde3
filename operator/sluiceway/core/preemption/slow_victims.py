"""How long a preemptor waits for a victim.

A victim's Pods get `preemptedPodsStopWithin` from the time in its Preempted condition, whatever their grace period.
One that still holds its quota a little later, as on a dead node, is given up: the preemptor takes others in its place.
"""

from sluiceway.api import conditions
from sluiceway.core.state.workload_state import WorkloadState

SECONDS_TO_VANISH = 30  # for Pods that were killed to be seen gone


def given_up_at(victim: WorkloadState, stop_within: float, now: float) -> float:
    preempted = None if victim.assumed else victim.record.is_true(conditions.PREEMPTED)
    since = conditions.since(preempted) if preempted else now
    return since + stop_within + SECONDS_TO_VANISH
