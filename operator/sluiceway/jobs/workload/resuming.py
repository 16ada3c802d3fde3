"""The annotations by which a job says that it can resume, on their way to its Workload."""

import math
from collections.abc import Mapping

from sluiceway.api import checkpoints, conditions, names, records, slices
from sluiceway.core.inputs.policy_specs import Resumable
from sluiceway.jobs import objects
from sluiceway.jobs.objects import Object, Unreadable


def check(job: Object) -> None:
    """Raises Unreadable."""
    annotations = objects.annotations(job)
    for key, must_be in checkpoints.MUST_BE.items():
        if key in annotations and checkpoints.read(annotations, key) is None:
            raise Unreadable(f"the annotation {key} {must_be}, not {annotations[key][:40]!r}")


def declared(job: Object) -> dict[str, str]:
    """One that got past the webhook unreadable is left out, or the server would refuse the Workload."""
    annotations = objects.annotations(job)
    return {key: annotations[key] for key in checkpoints.READERS if checkpoints.read(annotations, key) is not None}


def in_force(workload: records.Workload, said: dict[str, str], defaults: Resumable | None) -> dict[str, str]:
    """It may have been given its quota for being easy to stop. So until it gives that back, it cannot become harder.

    `defaults` are those of its queue, or None if a worker cluster has its own.
    """
    if not (workload.is_true(conditions.QUOTA_RESERVED) or slices.inherits(workload)):
        return said
    kept = dict(said)
    if workload.accepts_risk:
        kept[names.AT_OWN_RISK] = "true"
    if defaults and defaults.checkpoint is None and workload.checkpoint_seconds is None:
        return kept  # it starts over, and nothing is harder than that
    present = checkpoints.written(workload.checkpoint_seconds, workload.restart_seconds)
    for key in (names.CHECKPOINT, names.RESTART):
        least, most = _if_unsaid(key, defaults)
        before = checkpoints.read(present, key)
        after = checkpoints.read(said, key)
        if (most if after is None else after) > (least if before is None else before):
            objects.put_or_drop(kept, (key,), present.get(key))
    return kept


def _if_unsaid(key: str, defaults: Resumable | None) -> tuple[float, float]:
    """The least and the most seconds that may then count."""
    if defaults is None:
        return 0, math.inf
    seconds = defaults.checkpoint if key == names.CHECKPOINT else defaults.restart or 0
    return (math.inf, math.inf) if seconds is None else (seconds, seconds)


def changes(workload: records.Workload, wanted: Mapping[str, str]) -> dict[str, str | None]:
    """The merge patch of the Workload's annotations, after which it says what `wanted` says."""
    present = {names.CHECKPOINT: workload.checkpoint_seconds, names.RESTART: workload.restart_seconds}
    found = {key: wanted.get(key) for key, seconds in present.items() if seconds != checkpoints.read(wanted, key)}
    if workload.accepts_risk != bool(checkpoints.read(wanted, names.AT_OWN_RISK)):
        found[names.AT_OWN_RISK] = wanted.get(names.AT_OWN_RISK)
    return found
