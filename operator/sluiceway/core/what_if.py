"""Asking the scheduler about a tree that has come to rest. Nothing here changes it."""

import math
from typing import Any, NamedTuple

import msgspec

from sluiceway.api import names, records
from sluiceway.core.flavors import usable_flavors
from sluiceway.core.pending import eligibility, queue_order, standing
from sluiceway.core.policy import backfill
from sluiceway.core.preemption import candidates
from sluiceway.core.quota.quota_tree import FlavorResource
from sluiceway.core.requests.workload_requests import WorkloadRequests
from sluiceway.core.scheduler import head_order
from sluiceway.core.scheduler.kept_quota import KeptQuota
from sluiceway.core.scheduler.nominations import Nomination
from sluiceway.core.state.cluster_state import ClusterState
from sluiceway.core.state.queues import ClusterQueueState
from sluiceway.core.state.workload_state import WorkloadState


class Start(NamedTuple):
    queue: ClusterQueueState
    counts: tuple[int, ...]
    victims: int


def start_with(
    state: ClusterState, workload: WorkloadState, now: float, requests: WorkloadRequests | None = None, **fields: Any
) -> Start | None:
    """How a pending workload would get its quota, if it had these requests and its record these fields."""
    record, requests = msgspec.structs.replace(workload.record, **fields), requests or workload.requests
    assert requests is not None
    order = queue_order.of(record, state.config.wait_for_pods_ready)
    changed = WorkloadState(record, order, requests, report=workload.report)
    local = state.local_queues[changed.local_key]
    queue = local.queue
    if queue is None or queue.tree is None or queue.halted or state.admission_blocked:
        return None
    if eligibility.why_not_pending(changed, local, state.config) or eligibility.why_no_turns(
        state.catalog, changed, requests, queue, now
    ):
        return None
    changed.standing = standing.of(queue, changed, requests, order[1], now)
    changed.order = order = changed.standing.applied_to(order)
    ahead = _blocked_head(queue, workload)
    if (ahead and queue_order.rank(queue, ahead) < queue_order.rank(queue, changed)) or queue_order.behind_preemptor(
        queue, order
    ):
        return None
    own = Nomination(queue, changed, now).make()
    if not own.succeeds:
        return None
    # The blocked heads of strict queues take part in every cycle.
    heads = ((other, _blocked_head(other, workload)) for other in queue.tree.with_pending if other is not queue)
    rivals = [Nomination(other, head, now).make() for other, head in heads if head and not other.halted]
    kept = KeptQuota(queue.tree)
    for nomination in head_order.of(queue.tree, [own, *rivals], kept):
        if nomination is own:
            break
        kept.keep_for(nomination)
    return (
        Start(queue, own.assignment.counts, len(own.victims)) if own.still_fits(kept.planned(), kept.places()) else None
    )


def preemptible(
    queue: ClusterQueueState, workload: WorkloadState, pairs: set[FlavorResource]
) -> list[tuple[WorkloadState, float]]:
    """Those holding any of these that its queue's policy lets it preempt, and when each one's protection ends."""
    search = candidates.Search(queue, workload, {}, pairs, now=math.inf)
    others = [other for other in search.tree.queues if other is not queue and search.borrows(other)]
    return [
        (victim.workload, each.protected_until(victim.workload))
        for each in (*others, queue)
        for victim in search.in_queue(each)
    ]


def free_for(queue: ClusterQueueState, workload: WorkloadState, pair: FlavorResource, now: float) -> tuple[int, int]:
    """What is free for it, and the part of that which no backfill slot keeps. Its own quota counts as free."""
    tree = queue.tree
    assert tree is not None
    usages = [tree.actual] if workload.held_quota else [tree.actual, tree.planned]
    free = min(usage.available(queue, pair) for usage in usages)
    free += workload.charge.usage.get(pair, 0) if workload.charge else 0
    slots = backfill.binding(queue, workload, now) if workload.equivalence_class else []
    return free, min([free, *(slot.spare(queue, pair) for slot in slots)])


def flavor_choices(state: ClusterState, record: records.Workload) -> list[list[str]]:
    """For each choice of flavor that a reserved workload makes, all that it could take if none were out of stock."""
    queue = state.forest.queues.get(record.status.admission.cluster_queue) if record.status.admission else None
    if queue is None or queue.halted or names.SLICE_REPLACEMENT_FOR in record.annotations:
        return []  # a job that grows stays in the flavors that it runs on
    unhindered = msgspec.structs.replace(record, status=msgspec.structs.replace(record.status, out_of_stock_flavors=()))
    usable = usable_flavors.of(queue, state.request_cache.of(unhindered))
    return [[flavor for _, flavor in group.flavors] for group in usable.groups]


def _blocked_head(queue: ClusterQueueState, besides: WorkloadState) -> WorkloadState | None:
    parts = queue.pending.sub_queues.values() if queue.strict else ()
    front = (each for part in parts for eq_class in part.active[:2] for each in eq_class.members[:2])
    return min(
        (each for each in front if each is not besides), key=lambda each: queue_order.rank(queue, each), default=None
    )
