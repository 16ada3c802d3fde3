"""Stored messages that can name other workloads, for readers who may not know every name.

The operator names only those of the same namespace, but version 0.1 named any, and its messages are still stored.
"""

from sluiceway.api import conditions, models
from sluiceway.core import view
from sluiceway.insight import situation
from sluiceway.insight.text import naming

_OF_A_RESERVATION = ("Preempted to make room for Reservation ", "Reservation ")  # these name no workload


def eviction(seen: situation.Situation, evicted: models.Condition) -> str:
    return preemption(seen, evicted) if evicted.reason == conditions.PREEMPTED else evicted.message


def preemption(seen: situation.Situation, condition: models.Condition) -> str:
    return (
        condition.message if seen.reads_all or condition.message.startswith(_OF_A_RESERVATION) else "It was preempted"
    )


def pending(seen: situation.Situation, entry: view.WorkloadState, reason: view.PendingReason) -> str:
    if seen.reads_all or not reason.message:
        return reason.message
    if reason.cause is view.Cause.PREEMPTING:
        victims = entry.held_quota.victims.values() if entry.held_quota else ()
        who = naming.several(seen, victims, name=lambda record: record.key)
        return "Waiting for preempted workloads to stop" + (f": {who}" if who else "")
    # Without a cause, the message is that of an eviction.
    preempted = reason.cause is view.Cause.NOT_TRIED and entry.record.is_true(conditions.PREEMPTED)
    return "It was preempted, and is queued again" if preempted else reason.message
