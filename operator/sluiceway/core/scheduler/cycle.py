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


def run_round(world: cluster_state.State, tree: cohort_trees.Tree) -> int:
    """Returns the number of heads tried, or 0 once nothing more can happen in the tree."""
    now = world.clock()
    while tree.freed:
        _hand_out_freed_quota(world, tree, now)
    if tree.backfilling and tree.reservations_stale:
        backfill_forecast.refresh(world, tree, now)
    turns = heads.of_round(world, tree)
    if tree.sweep_due and _nothing_new(tree, turns):
        _wake_parked(tree)
        turns = heads.of_round(world, tree)
    if _nothing_new(tree, turns):
        return 0
    tree.tried.update(_attempt(tree, entry) for entry in turns.values())
    round_bids = [_bid(world, tree, queue, entry, now) for queue, entry in turns.items()]
    holds_before = len(tree.holds)
    set_aside: list[tuple[queues.Queue, quota_tree.Usage]] = []
    for bid in head_order.fair(tree, round_bids) if world.config.fair_sharing else head_order.classic(round_bids):
        bid.queue.preemption_skips = 0
        if not bid.succeeds:
            if len(round_bids) > 1 and (usage := _kept_from_borrowers(bid)):
                quota_tree.add(tree.planned, bid.queue, usage)
                set_aside.append((bid.queue, usage))
        elif not bid.still_fits() or world.admission_blocked:
            bid.queue.preemption_skips = int(bool(bid.victims))
            tree.scans[bid.entry.uid] = flavor_assignment.Scan(bid.assignment.resume_at, outbid=True)
            if bid.entry.group and not bid.assignment.resume_at:
                bid.queue.line.return_turn(bid.entry.group)
        elif bid.victims:
            if len(tree.holds) == holds_before or not bid.has_needless_victim():
                _preempt(world, bid)
        else:
            _admit(world, bid, bid.assignment.counts, bid.assignment.flavors, bid.assignment.usage)
    for queue, usage in set_aside:
        quota_tree.add(tree.planned, queue, usage, -1)
    for bid in round_bids:
        if not bid.succeeds:
            _requeue(world, bid)
    for observer in world.observers:
        observer.round_ended(any(bid.entry.claim for bid in round_bids), world.clock() - now)
    return len(round_bids)


def _hand_out_freed_quota(world: cluster_state.State, tree: cohort_trees.Tree, now: float) -> None:
    """Preemptors go first."""
    tree.freed, tree.sweep_due = False, True
    for hold in [] if world.admission_blocked else sorted(tree.holds.values(), key=lambda hold: bool(hold.victims)):
        _settle_hold(world, tree, hold, now)
    tree.reservations_stale = True
    tree.scans.clear()
    for queue in tree.queues:
        if queue.line.lanes:
            queue.line.end_sweep()
            tree.lively[queue] = tree.unexplained[queue] = None


def _wake_parked(tree: cohort_trees.Tree) -> None:
    tree.sweep_due = False
    for queue in tree.lively:
        queue.line.start_sweep()


def _nothing_new(tree: cohort_trees.Tree, turns: dict[queues.Queue, workload_state.Entry]) -> bool:
    return all(_attempt(tree, entry) in tree.tried for entry in turns.values())


def _settle_hold(world: cluster_state.State, tree: cohort_trees.Tree, hold: workload_state.Hold, now: float) -> None:
    held_quota.plan(world, hold, -1)
    bid = nominations.Bid(world, tree, hold.queue, hold.entry, now)
    found = bid.without_preempting(hold.counts)
    fits_later = quota_tree.fits(tree.planned, hold.queue, hold.usage)
    if (
        found.mode is not flavor_assignment.Mode.FIT
        and fits_later
        and quota_tree.fits(tree.actual, hold.queue, hold.usage)
    ):
        found = flavor_assignment.Assignment(hold.counts, hold.flavors, hold.usage)
    held_quota.plan(world, hold, 1)
    if found.mode is flavor_assignment.Mode.FIT and not world.admission_blocked:
        held_quota.end(world, hold, spare_victims=True)
        _admit(world, bid, hold.counts, found.flavors, found.usage)
    elif hold.victims or fits_later:
        accounting.explain(world, hold.entry, held_quota.wait(hold))
    else:
        held_quota.end(world, hold, spare_victims=True)
        accounting.place(world, hold.entry)


def _attempt(tree: cohort_trees.Tree, entry: workload_state.Entry) -> Hashable:
    scan = tree.scans.get(entry.uid)
    return entry.uid, *(scan.resume_at.items() if scan else ())


def _bid(
    world: cluster_state.State, tree: cohort_trees.Tree, queue: queues.Queue, entry: workload_state.Entry, now: float
) -> nominations.Bid:
    scan = tree.scans.pop(entry.uid, None)
    bid = nominations.Bid(world, tree, queue, entry, now).make(scan)
    if scan and not bid.succeeds:
        if scan.outbid and scan.resume_at:
            return bid.make()  # the flavor that it passed may have room again
        bid.assignment.short |= scan.short
    return bid


def _kept_from_borrowers(bid: nominations.Bid) -> quota_tree.Usage:
    """What a head that could not preempt keeps from later heads of the round, as it might not get it back."""
    queue, assignment = bid.queue, bid.assignment
    if assignment.mode is flavor_assignment.Mode.NO_FIT or queue.spec.preemption.reclaim_within_cohort == "Any":
        return {}
    kept = {}
    for pair, amount in assignment.usage.items():
        limit = queue.borrowing_limits.get(pair) if assignment.borrow_level else 0
        kept[pair] = (
            amount if limit is None else max(0, min(amount, quota_tree.unused(bid.tree.planned, queue, pair) + limit))
        )
    return kept


def _admit(
    world: cluster_state.State,
    bid: nominations.Bid,
    counts: tuple[int, ...],
    chosen: list[dict[str, str]],
    usage: quota_tree.Usage,
) -> None:
    entry, admission = bid.entry, flavor_assignment.admission(bid.queue, bid.demand, counts, chosen)
    ready = admission_checks.all_ready(
        admission_checks.synced(entry.record.status.admission_checks, bid.queue, admission, bid.now)
    )
    entry.claim = charges.Claim(admission, ready, bid.now, entry.record.generation)
    accounting.place(world, entry)
    backfill.note_start(bid.tree, bid.queue, entry, usage, bid.now)


def _preempt(world: cluster_state.State, bid: nominations.Bid) -> None:
    chosen = bid.assignment
    held_quota.start(
        world, workload_state.Hold(bid.entry, bid.queue, chosen.counts, chosen.flavors, chosen.usage, {}), bid.victims
    )
    accounting.place(world, bid.entry)
    world.due_reasons.setdefault(bid.entry.uid, bid.now)
    backfill.note_start(bid.tree, bid.queue, bid.entry, chosen.usage, bid.now)


def _requeue(world: cluster_state.State, bid: nominations.Bid) -> None:
    """Let a head go on with its flavors; failing that, leave it to block a strict queue, or park its group."""
    tree, queue, entry, group = bid.tree, bid.queue, bid.entry, bid.entry.group
    assert group is not None
    if bid.assignment.resume_at:
        tree.scans[entry.uid] = flavor_assignment.Scan(bid.assignment.resume_at, short=bid.assignment.short)
        if _attempt(tree, entry) not in tree.tried:
            return
        del tree.scans[entry.uid]
    queue.line.explain(group, bid.wait)
    tree.unexplained[queue] = None
    if (bid.steps_aside or not queue.strict) and not group.parked:
        # A flavor scan that goes round in circles is never finished, so its workload counts as active, as in Kueue.
        queue.line.park(group, bid.blockers(), shown_active=bool(bid.assignment.resume_at))
        tree.tried.clear()
