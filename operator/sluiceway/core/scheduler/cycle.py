"""A round: one head from each queue of a tree bids against the same usage, and the bids are then settled in turn."""

from collections.abc import Hashable

from sluiceway.core import admission_checks
from sluiceway.core.flavors import flavor_assignment
from sluiceway.core.policy import backfill, backfill_forecast
from sluiceway.core.preemption import held_quota
from sluiceway.core.quota import quota_tree
from sluiceway.core.requests import charges
from sluiceway.core.scheduler import head_order, heads, nominations
from sluiceway.core.state import cluster_state, cohort_trees, queues, workload_state
from sluiceway.core.sync import accounting


def run(state: cluster_state.ClusterState, tree: cohort_trees.CohortTree) -> int:
    """Returns the number of heads tried, or 0 once nothing more can happen in the tree."""
    now = state.clock()
    while tree.freed:
        _hand_out_freed_quota(state, tree, now)
    if tree.backfilling and tree.reservations_stale:
        backfill_forecast.refresh(state, tree, now)
    turns = heads.of_cycle(state, tree)
    if tree.sweep_due and _nothing_new(tree, turns):
        _wake_parked(tree)
        turns = heads.of_cycle(state, tree)
    if _nothing_new(tree, turns):
        return 0
    tree.tried.update(_attempt(tree, workload) for workload in turns.values())
    nominated = [_bid(state, tree, queue, workload, now) for queue, workload in turns.items()]
    holds_before = len(tree.held_quota)
    set_aside: list[tuple[queues.ClusterQueueState, quota_tree.Usage]] = []
    for nomination in head_order.fair(tree, nominated) if state.config.fair_sharing else head_order.classic(nominated):
        nomination.queue.preemption_skips = 0
        if not nomination.succeeds:
            if len(nominated) > 1 and (usage := _kept_from_borrowers(nomination)):
                quota_tree.add(tree.planned, nomination.queue, usage)
                set_aside.append((nomination.queue, usage))
        elif not nomination.still_fits() or state.admission_blocked:
            nomination.queue.preemption_skips = int(bool(nomination.victims))
            tree.scans[nomination.workload.uid] = flavor_assignment.Scan(nomination.assignment.resume_at, outbid=True)
            if nomination.workload.equivalence_class and not nomination.assignment.resume_at:
                nomination.queue.pending.return_turn(nomination.workload.equivalence_class)
        elif nomination.victims:
            if len(tree.held_quota) == holds_before or not nomination.has_needless_victim():
                _preempt(state, nomination)
        else:
            _admit(
                state,
                nomination,
                nomination.assignment.counts,
                nomination.assignment.flavors,
                nomination.assignment.usage,
            )
    for queue, usage in set_aside:
        quota_tree.add(tree.planned, queue, usage, -1)
    for nomination in nominated:
        if not nomination.succeeds:
            _requeue(state, nomination)
    for observer in state.observers:
        observer.cycle_ended(any(nomination.workload.assumed for nomination in nominated), state.clock() - now)
    return len(nominated)


def _hand_out_freed_quota(state: cluster_state.ClusterState, tree: cohort_trees.CohortTree, now: float) -> None:
    """Preemptors go first."""
    tree.freed, tree.sweep_due = False, True
    for held in (
        [] if state.admission_blocked else sorted(tree.held_quota.values(), key=lambda held: bool(held.victims))
    ):
        _settle_hold(state, tree, held, now)
    tree.reservations_stale = True
    tree.scans.clear()
    for queue in tree.queues:
        if queue.pending.lanes:
            queue.pending.end_sweep()
            tree.dirty_queues[queue] = tree.unexplained[queue] = None


def _wake_parked(tree: cohort_trees.CohortTree) -> None:
    tree.sweep_due = False
    for queue in tree.dirty_queues:
        queue.pending.start_sweep()


def _nothing_new(
    tree: cohort_trees.CohortTree, turns: dict[queues.ClusterQueueState, workload_state.WorkloadState]
) -> bool:
    return all(_attempt(tree, workload) in tree.tried for workload in turns.values())


def _settle_hold(
    state: cluster_state.ClusterState, tree: cohort_trees.CohortTree, held: workload_state.HeldQuota, now: float
) -> None:
    held_quota.plan(state, held, -1)
    nomination = nominations.Nomination(state, tree, held.queue, held.workload, now)
    found = nomination.without_preempting(held.counts)
    fits_later = quota_tree.fits(tree.planned, held.queue, held.usage)
    if (
        found.mode is not flavor_assignment.Mode.FIT
        and fits_later
        and quota_tree.fits(tree.actual, held.queue, held.usage)
    ):
        found = flavor_assignment.Assignment(held.counts, held.flavors, held.usage)
    held_quota.plan(state, held, 1)
    if found.mode is flavor_assignment.Mode.FIT and not state.admission_blocked:
        held_quota.end(state, held, spare_victims=True)
        _admit(state, nomination, held.counts, found.flavors, found.usage)
    elif held.victims or fits_later:
        accounting.set_reason(state, held.workload, held_quota.reason(held))
    else:
        held_quota.end(state, held, spare_victims=True)
        accounting.update(state, held.workload)


def _attempt(tree: cohort_trees.CohortTree, workload: workload_state.WorkloadState) -> Hashable:
    scan = tree.scans.get(workload.uid)
    return workload.uid, *(scan.resume_at.items() if scan else ())


def _bid(
    state: cluster_state.ClusterState,
    tree: cohort_trees.CohortTree,
    queue: queues.ClusterQueueState,
    workload: workload_state.WorkloadState,
    now: float,
) -> nominations.Nomination:
    scan = tree.scans.pop(workload.uid, None)
    nomination = nominations.Nomination(state, tree, queue, workload, now).make(scan)
    if scan and not nomination.succeeds:
        if scan.outbid and scan.resume_at:
            return nomination.make()  # the flavor that it passed may have room again
        nomination.assignment.short |= scan.short
    return nomination


def _kept_from_borrowers(nomination: nominations.Nomination) -> quota_tree.Usage:
    """What a head that could not preempt keeps from later heads of the round, as it might not get it back."""
    queue, assignment = nomination.queue, nomination.assignment
    if assignment.mode is flavor_assignment.Mode.NO_FIT or queue.spec.preemption.reclaim_within_cohort == "Any":
        return {}
    kept = {}
    for pair, amount in assignment.usage.items():
        limit = queue.borrowing_limits.get(pair) if assignment.borrow_level else 0
        kept[pair] = (
            amount
            if limit is None
            else max(0, min(amount, quota_tree.unused(nomination.tree.planned, queue, pair) + limit))
        )
    return kept


def _admit(
    state: cluster_state.ClusterState,
    nomination: nominations.Nomination,
    counts: tuple[int, ...],
    chosen: list[dict[str, str]],
    usage: quota_tree.Usage,
) -> None:
    workload, admission = (
        nomination.workload,
        flavor_assignment.admission(nomination.queue, nomination.requests, counts, chosen),
    )
    ready = admission_checks.all_ready(
        admission_checks.synced(workload.record.status.admission_checks, nomination.queue, admission, nomination.now)
    )
    workload.assumed = charges.AssumedAdmission(admission, ready, nomination.now, workload.record.generation)
    accounting.update(state, workload)
    backfill.note_start(nomination.tree, nomination.queue, workload, usage, nomination.now)


def _preempt(state: cluster_state.ClusterState, nomination: nominations.Nomination) -> None:
    chosen = nomination.assignment
    held_quota.start(
        state,
        workload_state.HeldQuota(
            nomination.workload, nomination.queue, chosen.counts, chosen.flavors, chosen.usage, {}
        ),
        nomination.victims,
    )
    accounting.update(state, nomination.workload)
    state.due_reasons.setdefault(nomination.workload.uid, nomination.now)
    backfill.note_start(nomination.tree, nomination.queue, nomination.workload, chosen.usage, nomination.now)


def _requeue(state: cluster_state.ClusterState, nomination: nominations.Nomination) -> None:
    """Let a head go on with its flavors; failing that, leave it to block a strict queue, or park its group."""
    tree, queue, workload, group = (
        nomination.tree,
        nomination.queue,
        nomination.workload,
        nomination.workload.equivalence_class,
    )
    assert group is not None
    if nomination.assignment.resume_at:
        tree.scans[workload.uid] = flavor_assignment.Scan(
            nomination.assignment.resume_at, short=nomination.assignment.short
        )
        if _attempt(tree, workload) not in tree.tried:
            return
        del tree.scans[workload.uid]
    queue.pending.explain(group, nomination.pending_reason)
    tree.unexplained[queue] = None
    if (nomination.steps_aside or not queue.strict) and not group.parked:
        # A flavor scan that goes round in circles is never finished, so its workload counts as active, as in Kueue.
        queue.pending.park(group, nomination.blockers(), shown_active=bool(nomination.assignment.resume_at))
        tree.tried.clear()
