"""Asking the scheduler about a tree that has come to rest. Nothing here changes it."""

import contextlib
import math
from collections import defaultdict
from collections.abc import Iterator
from typing import Any, NamedTuple

import msgspec

from sluiceway.api import names, records
from sluiceway.core.flavors import usable_flavors
from sluiceway.core.pending import eligibility, obstacles, own_holds, queue_order
from sluiceway.core.preemption import candidates
from sluiceway.core.quota.quota_tree import FlavorResource
from sluiceway.core.requests.workload_requests import WorkloadRequests
from sluiceway.core.scheduler import head_order, nominations, rounds
from sluiceway.core.scheduler.index.upper_bound import UpperBound
from sluiceway.core.scheduler.nominations import Nomination
from sluiceway.core.state.cluster_state import ClusterState
from sluiceway.core.state.queues import ClusterQueueState, CohortTree
from sluiceway.core.state.ranking import Ranking
from sluiceway.core.state.workload_state import WorkloadState


class Start(NamedTuple):
    queue: ClusterQueueState
    counts: tuple[int, ...]
    victims: int


def start_with(
    state: ClusterState, workload: WorkloadState, now: float, requests: WorkloadRequests | None = None, **fields: Any
) -> Start | None:
    """How a pending workload would get its quota, if it had these requests and its record these fields."""
    if own_holds.reason(state, workload, now) or own_holds.full_sweep(state, workload):
        return None
    record = msgspec.structs.replace(workload.record, **fields)
    requests = requests or workload.requests
    assert requests is not None
    order = queue_order.of(record, state.config.wait_for_pods_ready)
    changed = WorkloadState(record, order, requests, report=workload.report)
    local = state.local_queues[changed.local_key]
    queue = local.queue
    if queue is None or queue.tree is None or queue.halted or state.admission_blocked:
        return None
    if eligibility.why_not_pending(changed, local, state.config):
        return None
    if eligibility.why_no_turns(state.catalog, changed, requests, queue, now):
        return None
    changed.standing = queue_order.standing(queue, changed, order[1], now)
    changed.order = changed.standing.applied_to(order)
    heads = {other: obstacles.strict_head(other, now, besides=workload) for other in queue.tree.strict_queues}
    ahead = heads.pop(queue, None)
    rank = queue_order.Line(queue, now).rank
    if (ahead and rank(ahead) < rank(changed)) or obstacles.is_behind_preemptor(queue, changed):
        return None
    own = _nominate(queue, changed, now)
    rivals = [_nominate(other, head, now) for other, head in heads.items() if head]
    trial = rounds.Round(state, queue.tree, {})
    for head in head_order.of(queue.tree, [own, *rivals], trial.kept.planned):
        if head is own:
            break
        trial.kept.keep_for(head)
    return Start(queue, own.assignment.counts, len(own.victims)) if own.succeeds and trial.has_room_for(own) else None


def start_undamped(state: ClusterState, workload: WorkloadState, now: float) -> Start | None:
    """How a pending workload would get its quota, if damping is all that keeps it waiting."""
    queue = state.local_queues[workload.local_key].queue
    if queue is None or queue.tree is None or not any(queue.tree.margins) or start_with(state, workload, now):
        return None
    with _without_margins(queue.tree):
        return start_with(state, workload, now)


def preemptible(
    queue: ClusterQueueState, workload: WorkloadState, pairs: set[FlavorResource], now: float
) -> list[tuple[WorkloadState, float]]:
    """Those holding any of these that its queue's policy lets it preempt, and when each one's protection ends."""
    search = candidates.Search(queue, workload, {}, pairs, now)
    search.heeds_protection = False
    others = [other for other in search.tree.queues if other is not queue and search.borrows(other)]
    victims = (victim for other in (*others, queue) for victim in search.in_queue(other))
    found = (
        (victim.workload, candidates.protected_until(victim.queue, victim.workload, workload)) for victim in victims
    )
    return [(victim, until) for victim, until in found if until < math.inf]


def free_for(queue: ClusterQueueState, workload: WorkloadState, pair: FlavorResource, now: float) -> tuple[int, int]:
    """What is free for it, and the part of that which no hold keeps. Its own quota counts as free."""
    tree = queue.tree
    assert tree is not None
    usages = [tree.actual] if workload.held_quota else [tree.actual, tree.planned]
    free = min(usage.available(queue, pair) for usage in usages)
    free += workload.charge.usage.get(pair, 0) if workload.charge else 0
    holds = obstacles.binding_holds(queue, workload, now) if workload.equivalence_class else []
    usable = min([free, *(hold.spare(queue, pair) for hold in holds)])
    if workload.equivalence_class and (access := tree.access(queue, workload, now)):
        obstacles.bind(access, queue, holds)
        granted = access.granted(pair)
        return max(0, free) + granted, min(max(0, usable) + granted, access.most(pair))
    return free, usable


def flavor_choices(state: ClusterState, record: records.Workload) -> list[list[str]]:
    """For each choice of flavor that a reserved workload makes, all that it could take if none were out of stock."""
    queue = state.forest.queues.get(record.status.admission.cluster_queue) if record.status.admission else None
    if queue is None or queue.halted or names.SLICE_REPLACEMENT_FOR in record.annotations:
        return []  # a job that grows stays in the flavors that it runs on
    unhindered = msgspec.structs.replace(record, status=msgspec.structs.replace(record.status, out_of_stock_flavors=()))
    usable = usable_flavors.of(queue, state.request_cache.of(unhindered))
    return [[flavor for _, flavor in group.flavors] for group in usable.groups]


@contextlib.contextmanager
def _without_margins(tree: CohortTree) -> Iterator[None]:
    """Nothing may be admitted or evicted meanwhile."""
    margins = tree.margins
    by_margin = tree.borrowers.by_margin
    by_member = {member: member.margin for member in tree.members}
    tree.margins = (0,)
    tree.borrowers.by_margin = defaultdict(lambda: defaultdict(Ranking))
    for member in tree.members:
        member.margin = 0
        if member.children:
            tree.borrowers.by_margin[member][0] = tree.borrowers.by_share[member]
    try:
        yield
    finally:
        tree.margins = margins
        tree.borrowers.by_margin = by_margin
        for member, margin in by_member.items():
            member.margin = margin


def _nominate(queue: ClusterQueueState, workload: WorkloadState, now: float) -> Nomination:
    return nominations.at_once(nominations.nominate(queue, workload, now, bound=UpperBound(queue, now)))
