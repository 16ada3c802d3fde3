"""The operator's messages that name other workloads. Whoever may not read those gets the facts without the names."""

from sluiceway.api import conditions, models
from sluiceway.core import view
from sluiceway.insight import naming, situation


def eviction(seen: situation.Situation, evicted: models.Condition) -> str:
    return evicted.message if evicted.reason != conditions.PREEMPTED or seen.reads_all else "It was preempted"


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
