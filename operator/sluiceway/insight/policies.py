"""A QueuePolicy in sentences: its rules, and how they bear on one workload."""

import math

from sluiceway.core.inputs import specs
from sluiceway.core.policy import backfill, limits
from sluiceway.core.state import queues, workload_state
from sluiceway.insight import rows, situation, words


def of_queue(policy: specs.Policy) -> list[str]:
    times = {
        "reserves quota for a workload that is blocked after {}": policy.reserve_after,
        "default run time {}": policy.default_run,
        "longest run time {}": policy.max_run,
        "safe from preemption for {}": policy.min_run or None,
    }
    rules = [text.format(words.duration(seconds)) for text, seconds in times.items() if seconds is not None]
    for where, limit in (("in all", policy.queue_limit), ("for each LocalQueue", policy.local_limit)):
        if limit:
            caps = [words.counted(int(limit.running), "running workload")] if limit.running < math.inf else []
            caps += [f"{words.amount(name, size).text} {name}" for name, size in limit.resources.items()]
            rules += [f"at most {words.listed(caps, len(caps))} {where}"] if caps else []
    return rules


def of_workload(
    seen: situation.Situation, entry: workload_state.WorkloadState, queue: queues.ClusterQueueState
) -> list[str]:
    assert entry.counted is not None
    policy, found = queue.policy, []
    if (limit := policy.run_limit(entry.record.max_run_seconds)) and limit != entry.record.max_run_seconds:
        found.append(f"QueuePolicy {queue.name} stops it after it has run for {words.duration(limit)}.")
    if entry.charge and not entry.assumed:
        if (until := protected_until(entry, queue)) > seen.now:
            found.append(f"It cannot be preempted for another {words.duration(until - seen.now)}.")
        return found
    found += [
        _limit(queue, scope, entry)
        for scope in limits.scopes(queue, seen.world.local_queues[entry.counted.local])
        if limits.allowed(queue, scope)
    ]
    return found + (_reservations(seen, entry, queue) if entry.equivalence_class else [])


def protected_until(entry: workload_state.WorkloadState, queue: queues.ClusterQueueState) -> float:
    admitted_at = entry.charge.admitted_at if entry.charge else None
    return admitted_at + queue.policy.min_run if admitted_at is not None and queue.policy.min_run else 0.0


def _limit(queue: queues.ClusterQueueState, scope: limits.Scope, entry: workload_state.WorkloadState) -> str:
    room, parts = limits.room(queue, scope), []
    for name, most in limits.allowed(queue, scope).items():
        used, allowed = (words.amount(name, size).text for size in (most - room[name], most))
        parts.append(f"{used} of {allowed} {'running workloads' if name == limits.WORKLOADS else name}")
    with_it = ", counting this one" if entry.assumed or entry.held_quota else ""
    return f"Under its limit, {limits.owner(queue, scope)} has {words.listed(parts, len(parts))}{with_it}."


def _reservations(
    seen: situation.Situation, entry: workload_state.WorkloadState, queue: queues.ClusterQueueState
) -> list[str]:
    assert queue.tree is not None
    binding = backfill.binding(queue.tree, queue, entry, seen.now)
    found: list[str] = []
    for reservation in queue.tree.backfill_slots:
        when = "once running work that has no time limit has ended"
        if reservation.start < math.inf:
            when = f"within {words.duration(reservation.start - seen.now)}"
        if reservation.workload is entry:
            return [*found, f"Freed quota is reserved for it, so that it starts {when}."]
        if any(each is reservation for each in binding):
            found.append(
                f"Quota is reserved for {rows.label(reservation.workload)}, which starts {when}. "
                "Others may use it only if they end before that."
            )
    patience = queue.policy.reserve_after
    if patience and (left := entry.order[1] + patience - seen.now) > 0:
        found.append(f"In {words.duration(left)}, quota is reserved for it if it is then the first that is blocked.")
    return found
