"""Whom a waiting workload preempts or could preempt, and why that is not enough."""

from sluiceway.api import grace_periods
from sluiceway.core import view
from sluiceway.insight import shapes, situation
from sluiceway.insight.explain import needs, stopping
from sluiceway.insight.reports import rows
from sluiceway.insight.text import words


def of(
    seen: situation.Situation,
    entry: view.WorkloadState,
    queue: view.ClusterQueueState,
    short: set[view.FlavorResource],
    *,
    borrows: bool = False,
) -> shapes.Preemption | None:
    if entry.held_quota and entry.held_quota.victims:
        victims = sorted(entry.held_quota.victims.values(), key=lambda victim: victim.record.key)
        summary = f"It preempts {words.counted(len(victims), 'workload')}, and starts once that quota is back."
        summary += _wait_for(seen, victims)
        return shapes.Preemption(summary, victims=rows.some(seen, victims))
    if not short or not entry.equivalence_class:
        return None
    if entry.standing.idle_only:
        return shapes.Preemption(f"It is over budget {entry.standing.idle_only}, so it may preempt nobody.")
    policy = queue.spec.preemption
    reclaims = policy.reclaim_within_cohort != "Never" and queue.parent is not None
    by_priority = policy.within_cluster_queue != "Never" or reclaims
    if not (by_priority or queue.policy.displaces):
        return shapes.Preemption(f"ClusterQueue {queue.name} lets its workloads preempt nobody.")
    allowed = view.preemptible(queue, entry, short, seen.now)
    protected = [each for each, until in allowed if until > seen.now]
    exposed = [each for each, until in allowed if until <= seen.now]
    if exposed and (start := view.start_undamped(seen.world, entry, seen.now)) and start.victims:
        summary = (
            f"By share it could preempt {words.counted(start.victims, 'workload')}, but fair sharing is damped: the "
            "shares are too close to evict for, above all just after the other queue has started a workload."
        )
    elif exposed:
        first = next(iter(seen.line(queue.name))) is entry
        why = "but cannot get enough from that" if first or not queue.strict else "but only at the head of the line"
        why = "but not while it would borrow" if borrows else why
        may = "It may" if queue.policy.displaces else "Its priority lets it"
        summary = f"{may} preempt {words.counted(len(exposed), 'workload')}, {why}."
    elif protected:
        summary = "It can preempt nobody yet."
    elif any(stopping.is_given_up(seen, holder) for holder in needs.holders(queue, short)):
        summary = "It may preempt nobody in place of those that are slow to stop."
    elif queue.policy.displaces:
        summary = "None of those that hold what it needs has to give way to it now."
    else:
        summary = f"At priority {entry.record.priority} it may preempt none of those that hold what it needs."
    if protected:
        summary += f" A minimum run time protects {words.counted(len(protected), 'workload')}."
    return shapes.Preemption(summary, candidates=rows.some(seen, exposed), protected=rows.some(seen, protected))


def _wait_for(seen: situation.Situation, victims: list[view.WorkloadState]) -> str:
    stop_within = seen.world.config.sluiceway.preempted_pods_stop_within
    given_up_at = min(view.given_up_at(victim, stop_within, seen.now) for victim in victims)
    ends = (grace_periods.stopped_by(victim.record, stop_within, seen.now) or 0.0 for victim in victims)
    if max(ends) <= given_up_at:
        return stopping.time_left(seen, victims)
    others = f" If it still waits in {words.duration(given_up_at - seen.now)}, it looks for other victims."
    return stopping.time_left(seen, victims) + others


def protection_ends(
    seen: situation.Situation,
    entry: view.WorkloadState,
    queue: view.ClusterQueueState,
    short: set[view.FlavorResource],
) -> list[float]:
    return sorted({until for _, until in view.preemptible(queue, entry, short, seen.now) if until > seen.now})
