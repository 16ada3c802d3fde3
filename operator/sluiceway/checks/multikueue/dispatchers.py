"""Which workers get a copy of a Workload. None loses its nomination until one has admitted the Workload."""

import math
from collections.abc import Sequence

from sluiceway.api import conditions, names
from sluiceway.checks.multikueue import workers
from sluiceway.checks.multikueue.dispatch import Dispatch
from sluiceway.core import pending_reasons

ROUND_SECONDS = 300

_KUEUE_PREEMPTS = "Pending the preemption of"  # Kueue says so only in its message


def nominate(dispatch: Dispatch, listed: Sequence[str]) -> tuple[tuple[str, ...], float]:
    """The workers, and when time alone will add more."""
    if dispatch.follows is not None:
        return dispatch.follows, math.inf
    settings, stored = dispatch.settings.multi_kueue, dispatch.workload.status.nominated_cluster_names
    reserved = dispatch.workload.is_true(conditions.QUOTA_RESERVED)
    assert reserved
    rounds = 1 + max(0, int((dispatch.now - conditions.since(reserved)) // ROUND_SECONDS))
    chosen = [name for name in stored if name in listed]
    others = [name for name in listed if name not in chosen]
    usable = [name for name in others if not obstacle(dispatch, dispatch.worker(name))]
    match settings.dispatcher_name:
        case names.DISPATCH_ALL_AT_ONCE:
            return (*chosen, *usable), math.inf
        case names.DISPATCH_INCREMENTALLY:
            chosen += others[: max(0, rounds * settings.incremental_dispatcher_config.step_size - len(chosen))]
        case names.DISPATCH_TO_SOONEST:
            hopeful = sum(not _cannot_start(dispatch, dispatch.worker(name)) for name in chosen)
            queue = f"{dispatch.workload.namespace}/{dispatch.workload.queue_name}"
            usable.sort(key=lambda name: -dispatch.worker(name).contents.queues.fits(queue, dispatch.requests))
            for name in usable[: 0 if hopeful and len(chosen) >= rounds else 1]:
                dispatch.worker(name).contents.queues.promise(queue, dispatch.requests)
                chosen.append(name)
        case _:
            return stored, math.inf
    return tuple(chosen), conditions.since(reserved) + rounds * ROUND_SECONDS if len(chosen) < len(listed) else math.inf


def obstacle(dispatch: Dispatch, worker: workers.Worker) -> str:
    """Why the worker cannot be asked at all."""
    if not worker.connected:
        return "not connected"
    if dispatch.job and dispatch.job.resource not in worker.kinds:
        return f"it has no {dispatch.job.resource.plural}, or the manager may not watch them"
    return ""


def reason(dispatch: Dispatch, worker: workers.Worker) -> str:
    """Why the Workload waits there. Empty until the worker has said."""
    copy = dispatch.copy_on(worker)
    if problem := obstacle(dispatch, worker) or dispatch.refusal_by(worker):
        return problem
    if copy is None or copy.is_true(conditions.ADMITTED) or not (reserved := copy.condition(conditions.QUOTA_RESERVED)):
        return ""
    if reserved.status != "True" and (refusal := worker.contents.gate_refusals.get(dispatch.key)):
        return f"it would preempt, and the manager cannot tell it to: {refusal}"
    if reserved.status != "True":
        return reserved.message
    unready = (each for each in copy.status.admission_checks if each.state != "Ready")
    return ", ".join(f"admission check {each.name} is {each.state} {each.message}".strip() for each in unready)


def _cannot_start(dispatch: Dispatch, worker: workers.Worker) -> bool:
    """It has answered, and is neither making room nor waiting for its own checks."""
    copy, said = dispatch.copy_on(worker), reason(dispatch, worker)
    if copy is None or not worker.connected:
        return bool(said)
    preempts = copy.status.pending_cause == pending_reasons.Cause.PREEMPTING or _KUEUE_PREEMPTS in said
    return bool(said) and not preempts and not copy.is_true(conditions.QUOTA_RESERVED)
