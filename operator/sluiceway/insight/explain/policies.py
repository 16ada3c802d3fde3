"""A QueuePolicy in sentences: its rules, and how they bear on one workload."""

import math

from sluiceway.core import view
from sluiceway.insight import situation
from sluiceway.insight.explain import making_room, sharing, turns
from sluiceway.insight.text import naming, words

_NO_MOVES = "makeRoom has no effect, since no flavor of the queue has a Topology"


def of_queue(seen: situation.Situation, queue: view.ClusterQueueState) -> list[str]:
    policy = queue.policy
    times = {
        "reserves quota for a workload that is blocked after {}": policy.reserve_after,
        "default run time {}": policy.default_run,
        "longest run time {}": policy.max_run,
        "safe from preemption for {}": policy.min_run or None,
    }
    rules = [text.format(words.duration(seconds)) for text, seconds in times.items() if seconds is not None]
    if policy.has_selector:
        rules.insert(0, f"shared policy {policy.name}")
    if policy.smallest_first:
        rules.append("smaller workloads go first until then")
    if policy.predicts:
        rules.append("workloads with no time limit count with predicted run times")
    if policy.at_own_risk:
        rules.append("others may use reserved quota at their own risk")
    rules += turns.rules(policy)
    if making_room.has_no_effect(seen, queue):
        rules.append(_NO_MOVES)
    limits = {
        "in all": policy.queue_limit,
        "for each LocalQueue": policy.local_limit,
        sharing.for_each_user(policy): policy.user_limit,
    }
    for where, limit in limits.items():
        if limit:
            caps = [words.counted(int(limit.running), "running workload")] if limit.running < math.inf else []
            caps += [f"{words.amount(name, size).text} {name}" for name, size in limit.resources.items()]
            rules += [f"at most {words.listed(caps, len(caps))} {where}"] if caps else []
    return rules + sharing.rules(policy)


def of_workload(seen: situation.Situation, entry: view.WorkloadState, queue: view.ClusterQueueState) -> list[str]:
    found = list(sharing.of_workload(seen, entry, queue))
    if queue.policy.pools_users:
        found.append(f"A user's limits and budgets count all the ClusterQueues of QueuePolicy {queue.policy.name}.")
    found += [f"{remark[0].upper()}{remark[1:]}." for remark in view.policy_remarks(seen.world, queue.policy.name)]
    if making_room.has_no_effect(seen, queue):
        found.append(f"In QueuePolicy {queue.policy.name}, {_NO_MOVES}.")
    found += turns.of_workload(entry, queue)
    if (limit := view.run_time_limit_of(queue, entry.record)) and limit != entry.record.max_run_seconds:
        found.append(f"QueuePolicy {queue.policy.name} stops it after it has run for {words.duration(limit)}.")
    if entry.charge and not entry.assumed:
        if (until := view.safe_until(queue, entry)) > seen.now:
            found.append(f"It cannot be preempted for another {words.duration(until - seen.now)}.")
        if owners := view.at_risk_for(queue, entry, seen.now):
            found.append(
                f"It runs at its own risk on quota that is held for {naming.several(seen, owners)}, "
                "and may be preempted as soon as that lets it start."
            )
        return found
    found += [_limit(limit, entry) for limit in view.limits_over(queue, entry)]
    return found + (_reservations(seen, entry, queue) if entry.equivalence_class else [])


def _limit(limit: view.LimitInUse, entry: view.WorkloadState) -> str:
    parts = []
    for name, most in limit.allowed.items():
        used, allowed = (words.amount(name, size).text for size in (most - limit.room[name], most))
        parts.append(f"{used} of {allowed} {name or 'running workloads'}")
    with_it = ", counting this one" if entry.assumed or entry.held_quota else ""
    return f"Under its limit, {limit.owner} has {words.listed(parts, len(parts))}{with_it}."


def _reservations(seen: situation.Situation, entry: view.WorkloadState, queue: view.ClusterQueueState) -> list[str]:
    binding = view.binding_holds(queue, entry, seen.now)
    predicts = queue.tree is not None and any(member.policy.predicts for member in queue.tree.queues)
    found: list[str] = []
    if seconds := view.predicted_run_time(queue, entry.record):
        found.append(f"Backfill expects it to run for {words.duration(seconds)}, as similar workloads did.")
    for reservation in view.holds_over(queue, seen.now):
        when = "once running work that has no time limit has ended"
        if reservation.start < math.inf:
            span = words.duration(reservation.start - seen.now)
            when = f"in about {span}, if predicted run times hold" if predicts else f"within {span}"
        if reservation.workload is entry and not reservation.binds_own_queue:
            others = "Later workloads of its queue may use it at their own risk"
            return [*found, f"Freed quota is held for it. {others}, and are preempted as soon as that lets it start."]
        if reservation.workload is entry:
            return [*found, f"Freed quota is reserved for it, so that it starts {when}."]
        if reservation.queue is queue and not reservation.binds_own_queue:
            if _would_pass(seen, entry, queue, reservation.workload):
                found.append(
                    f"Quota is held for {naming.one(seen, reservation.workload)}. This one may use it at its own "
                    "risk, and is then preempted as soon as that lets the other start."
                )
        elif any(hold is reservation for hold in binding):
            found.append(
                f"Quota is reserved for {naming.one(seen, reservation.workload)}, which starts {when}. "
                "Others may use it only if they end before that."
            )
    patience = queue.policy.reserve_after
    if patience and (left := view.waits_since(queue, entry.record, entry.order[1]) + patience - seen.now) > 0:
        found.append(f"In {words.duration(left)}, quota is reserved for it if it is then the first that is blocked.")
    return found


def _would_pass(
    seen: situation.Situation, entry: view.WorkloadState, queue: view.ClusterQueueState, reserved: view.WorkloadState
) -> bool:
    line = view.Line(queue, seen.now)
    is_behind = entry.order > reserved.order and line.rank(entry) > line.rank(reserved)
    return is_behind and entry.record.priority <= reserved.record.priority
