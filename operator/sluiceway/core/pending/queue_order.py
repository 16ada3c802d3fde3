"""The order in which the pending workloads of one ClusterQueue are tried.

1. With admission fair sharing: the LocalQueue with less recent usage.
2. Higher priority, as aging and budgets have moved it (`standing`).
3. Where users take turns: the user with less recent usage.
4. Earlier creation, or eviction where the workload must queue again from the back.
5. Within one second, the one that the API server stored first.
"""

from collections.abc import Iterable

from sluiceway.api import conditions, config, records
from sluiceway.core.policy import user_turns
from sluiceway.core.state.pending_queue import EquivalenceClass, Order
from sluiceway.core.state.queues import ClusterQueueState
from sluiceway.core.state.workload_state import WorkloadState


def of(record: records.Workload, pods_ready: config.WaitForPodsReady | None) -> Order:
    """What a workload carries with it of rules 2, 4 and 5."""
    moment, evicted = record.created, record.is_true(conditions.EVICTED)
    if evicted:
        by_eviction = pods_ready is not None and pods_ready.requeuing_strategy.timestamp == "Eviction"
        if evicted.reason == "AdmissionCheck" or (evicted.reason == "PodsReadyTimeout" and by_eviction):
            moment = conditions.since(evicted)
    return -record.priority, moment, f"{record.arrival:020}{record.uid}"


def rank(queue: ClusterQueueState, workload: WorkloadState) -> tuple[float, int, float, Order]:
    of_user = user_turns.recent_usage(queue, workload.record.submitter) if queue.policy.user_turns else 0.0
    of_local = queue.recent_usage(workload.local_key) if queue.orders_by_usage else 0.0
    return of_local, workload.order[0], of_user, workload.order


def head(
    queue: ClusterQueueState, firsts: Iterable[EquivalenceClass[WorkloadState] | None]
) -> EquivalenceClass[WorkloadState] | None:
    """Of the first classes of the sub-queues, the one whose turn it is."""
    found = [each for each in firsts if each]
    if not found:
        return None
    first = found[0] if len(found) == 1 else min(found, key=lambda each: rank(queue, each.members[0]))
    return None if queue.held_quota and behind_preemptor(queue, first.order) else first


def behind_preemptor(queue: ClusterQueueState, order: Order) -> bool:
    """In StrictFIFO, nobody overtakes a workload that waits for its victims."""
    return queue.strict and any(held.workload.order < order for held in queue.held_quota.values())


def active_head(queue: ClusterQueueState) -> WorkloadState | None:
    first = head(queue, (each.active[0] for each in queue.pending.sub_queues.values() if each.active))
    return first.members[0] if first else None


def queued_at(record: records.Workload) -> float:
    """When its present wait began."""
    requeued = record.condition(conditions.REQUEUED)
    return conditions.since(requeued) if requeued else record.created
