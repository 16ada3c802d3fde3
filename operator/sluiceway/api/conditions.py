"""Condition types, and reading and editing a list of conditions."""

import functools
from typing import Literal

from sluiceway.api import models, times

ACTIVE = "Active"
QUOTA_RESERVED = "QuotaReserved"
ADMITTED = "Admitted"
EVICTED = "Evicted"
PREEMPTED = "Preempted"
REQUEUED = "Requeued"
PODS_READY = "PodsReady"
FINISHED = "Finished"
DEACTIVATION_TARGET = "DeactivationTarget"
OUT_OF_TIME = "OutOfTime"  # by a QueuePolicy's limit, which ends the job. Kueue has no such condition
AWAITING_REPLACEMENTS = "WaitingForReplacementPods"

# Why Admitted is False.
NO_RESERVATION = "NoReservation"
CHECKS_NOT_READY = "UnsatisfiedAdmissionChecks"
NOT_PLACED = "PendingDelayedTopologyRequests"

MESSAGE_LIMIT = 8000  # characters, so that even four-byte ones stay within the API's 32768 bytes

Conditions = tuple[models.Condition, ...]


def find(conditions: Conditions, kind: str) -> models.Condition | None:
    for condition in conditions:
        if condition.type == kind:
            return condition
    return None


def true(conditions: Conditions, kind: str) -> models.Condition | None:
    for condition in conditions:
        if condition.type == kind:
            return condition if condition.status == "True" else None
    return None


def since(condition: models.Condition) -> float:
    return times.seconds(condition.last_transition_time)


def put(
    conditions: Conditions, kind: str, is_true: bool, reason: str, message: str, *, now: float, generation: int
) -> Conditions:
    """The list with this condition set; the very same list if it already says so."""
    status: Literal["True", "False"] = "True" if is_true else "False"
    message = message[:MESSAGE_LIMIT]
    old = find(conditions, kind)
    # `kubectl wait --for condition=Active` passes over a condition that is older than the spec.
    is_current = old and (kind != ACTIVE or old.observed_generation == generation)
    if old and is_current and (old.status, old.reason, old.message) == (status, reason, message):
        return conditions
    new = models.Condition(
        type=kind,
        status=status,
        reason=reason,
        message=message,
        last_transition_time=old.last_transition_time if old and old.status == status else times.stamp(now),
        observed_generation=generation,
    )
    new = _first_equal(new)
    return tuple(new if each is old else each for each in conditions) if old else (*conditions, new)


@functools.lru_cache(maxsize=256)
def _first_equal(condition: models.Condition) -> models.Condition:
    """In a burst, hundreds of Workloads are told the same in one second."""
    return condition


def without(conditions: Conditions, kind: str) -> Conditions:
    return tuple(each for each in conditions if each.type != kind)
