"""Workers take turns to preempt for a job, since it runs on only one of them."""

import math

from sluiceway.api import conditions, names, preemption_gates
from sluiceway.checks.multikueue import workers
from sluiceway.checks.multikueue.dispatch import Dispatch

_GATE = preemption_gates.OF_MULTIKUEUE
_SECONDS_TO_ANSWER = 10  # for a worker that may yet turn out to have room


def are_taken(dispatch: Dispatch) -> bool:
    """The soonest dispatcher asks no other worker while one is preempting."""
    one_at_a_time = dispatch.settings.multi_kueue.dispatcher_name == names.DISPATCH_TO_SOONEST
    has_rivals = len(dispatch.clusters or ()) > 1 and dispatch.follows is None and not one_at_a_time
    return has_rivals and dispatch.settings.allows("MultiKueueOrchestratedPreemption")


def starts_at(dispatch: Dispatch, worker: workers.Worker) -> float:
    """When to open the gate of this worker's copy. The one that has waited longest at it is next."""
    asked = map(dispatch.worker, dispatch.workload.status.nominated_cluster_names)
    rivals = [rival for rival in asked if rival.connected and not dispatch.refusal_by(rival)]
    answers = {rival.name: dispatch.copy_on(rival) for rival in rivals}
    waiting = {
        name: since
        for name, copy in answers.items()
        if copy and (since := preemption_gates.waits_at(copy, _GATE)) is not None
    }
    # One that the manager may not tell goes last.
    able = (rival.name for rival in rivals if dispatch.key not in rival.contents.gate_refusals)
    waiting = {name: waiting[name] for name in able if name in waiting} or waiting
    opening = [rival for rival in rivals if dispatch.key in rival.contents.opening]
    if opening or min(waiting, key=waiting.__getitem__, default=None) != worker.name:
        return math.inf
    turn = preemption_gates.next_turn(filter(None, answers.values()), _GATE)
    all_answered = all(copy and copy.condition(conditions.QUOTA_RESERVED) for copy in answers.values())
    return turn if all_answered else max(turn, waiting[worker.name] + _SECONDS_TO_ANSWER)
