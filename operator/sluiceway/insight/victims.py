"""Whom a waiting workload preempts or could preempt, and why that is not enough."""

import math

from sluiceway.core.preemption import candidates
from sluiceway.core.quota import quota_tree
from sluiceway.core.state import queues, workload_state
from sluiceway.insight import policies, rows, shapes, situation, words


def of(
    seen: situation.Situation,
    entry: workload_state.WorkloadState,
    queue: queues.ClusterQueueState,
    short: set[quota_tree.FlavorResource],
) -> shapes.Preemption | None:
    if entry.held_quota and entry.held_quota.victims:
        victims = sorted(entry.held_quota.victims.values(), key=lambda victim: victim.record.key)
        summary = f"It preempts {words.counted(len(victims), 'workload')}, and starts once that quota is back."
        return shapes.Preemption(summary, victims=rows.some(seen, victims))
    if not short or not entry.equivalence_class:
        return None
    policy = queue.spec.preemption
    if policy.within_cluster_queue == "Never" and (policy.reclaim_within_cohort == "Never" or queue.parent is None):
        return shapes.Preemption(f"ClusterQueue {queue.name} lets its workloads preempt nobody.")
    allowed = _ignoring_protection(seen, entry, queue, short)
    protected = [each.workload for each in allowed if policies.protected_until(each.workload, each.queue) > seen.now]
    exposed = [each.workload for each in allowed if policies.protected_until(each.workload, each.queue) <= seen.now]
    if exposed:
        first = next(iter(seen.line(queue.name))) is entry
        why = "but cannot get enough from that" if first or not queue.strict else "but only at the head of the line"
        summary = f"Its priority lets it preempt {words.counted(len(exposed), 'workload')}, {why}."
    elif protected:
        summary = "It can preempt nobody yet."
    else:
        summary = f"At priority {entry.record.priority} it may preempt none of those that hold what it needs."
    if protected:
        summary += f" A minimum run time protects {words.counted(len(protected), 'workload')}."
    return shapes.Preemption(summary, candidates=rows.some(seen, exposed), protected=rows.some(seen, protected))


def protection_ends(
    seen: situation.Situation,
    entry: workload_state.WorkloadState,
    queue: queues.ClusterQueueState,
    short: set[quota_tree.FlavorResource],
) -> list[float]:
    ends = {
        policies.protected_until(each.workload, each.queue) for each in _ignoring_protection(seen, entry, queue, short)
    }
    return sorted(end for end in ends if end > seen.now)


def _ignoring_protection(
    seen: situation.Situation,
    entry: workload_state.WorkloadState,
    queue: queues.ClusterQueueState,
    short: set[quota_tree.FlavorResource],
) -> list[candidates.Victim]:
    assert queue.tree is not None
    search = candidates.Search(seen.world, queue.tree, queue, entry, {}, short, now=math.inf)
    others = [other for other in queue.tree.queues if other is not queue and search.borrows(other)]
    return [victim for each in (*others, queue) for victim in search.candidates_in(each)]
