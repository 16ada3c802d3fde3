"""How long Pods may take to stop."""

import contextlib
import functools
import math
from collections.abc import Mapping
from typing import Any

import msgspec

from sluiceway.api import conditions, names, records, times

DEFAULT_SECONDS = 30
EXIT_SLACK_SECONDS = 30
"""A Pod still there this long after its grace period is on a lost node, and holds no quota."""
STOP_BY = names.PREFIX + "sluiceway-stop-by"
"""On a worker's copy of a Workload that the manager has preempted."""


def of_pod(spec: Mapping[str, Any]) -> int:
    seconds = spec.get("terminationGracePeriodSeconds")
    return max(0, seconds) if isinstance(seconds, int) else DEFAULT_SECONDS


def of_pod_set(pod_set: records.PodSet) -> int:
    return _of_encoded(pod_set.spec.encoded)


def longest(workload: records.Workload) -> int:
    return max(map(of_pod_set, workload.pod_sets), default=DEFAULT_SECONDS)


@functools.lru_cache(maxsize=1024)
def _of_encoded(encoded: bytes) -> int:
    spec = msgspec.json.decode(encoded)
    return of_pod(spec) if isinstance(spec, dict) else DEFAULT_SECONDS  # a Workload's templates have no schema


def deadline(workload: records.Workload, stop_within: float) -> float | None:
    """When the Pods of a preempted Workload are to be killed."""
    if preempted := workload.is_true(conditions.PREEMPTED):
        return conditions.since(preempted) + stop_within
    if workload.deleting and STOP_BY in workload.annotations:
        with contextlib.suppress(ValueError):
            return times.seconds(workload.annotations[STOP_BY])
    return None


def job_is_deleted(workload: records.Workload) -> bool:
    return workload.deleting or (names.JOB_UID in workload.labels and not workload.owners)


def stopped_by(workload: records.Workload, stop_within: float, now: float) -> float | None:
    """The latest time at which its quota is back: infinite once that has passed, and None if it is not stopping."""
    evicted = workload.is_true(conditions.EVICTED)
    deleted = job_is_deleted(workload)
    if not (workload.is_true(conditions.ADMITTED) and (evicted or deleted)):
        return None
    seconds: float = longest(workload)
    # The bound does not reach Pods that may have been stopping before the preemption.
    if evicted and evicted.reason == conditions.PREEMPTED and not (deleted or names.JOB_ENDED in workload.annotations):
        seconds = min(seconds, stop_within)
    end = (conditions.since(evicted) if evicted else now) + seconds
    if now <= end:
        return end
    return end + EXIT_SLACK_SECONDS if now < end + EXIT_SLACK_SECONDS else math.inf
