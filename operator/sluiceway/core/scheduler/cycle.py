"""The scheduling cycle of one cohort tree.

1. Freed quota is offered to the preemptors that it was freed for.
2. Each queue gives its head (`heads`).
3. Each head is nominated against the same usage: it gets flavors, and victims if it needs them (`nominations`).
4. The heads are put in order (`head_order`).
5. In that order, each is admitted or preempts, if it still fits (`decisions`).
6. Those that did not fit are put back.

A long cycle pauses now and then, since the webhooks and the Lease share its thread. It then nominates again whoever
is about to get quota. A cycle of many heads also leaves each search for victims until that head's turn, as they would
otherwise all choose the same ones. So does one among many nodes, where a search would cause a pause and be made twice.
"""

from collections.abc import Iterator

from sluiceway.core.pending import wakeup
from sluiceway.core.policy import backfill, backfill_forecast, past_borrowing
from sluiceway.core.scheduler import decisions, head_order, heads, node_fit
from sluiceway.core.scheduler.kept_quota import KeptQuota
from sluiceway.core.scheduler.nominations import Nomination
from sluiceway.core.state import large_trees
from sluiceway.core.state.cluster_state import ClusterState
from sluiceway.core.state.cycle_state import FlavorScan
from sluiceway.core.state.queues import ClusterQueueState, CohortTree
from sluiceway.core.state.workload_state import WorkloadState
from sluiceway.core.sync import accounting

STEPS_BETWEEN_PAUSES = 1500
STEPS_TO_DECIDE = 4
FEW_NODES = 200


def advance(state: ClusterState, tree: CohortTree) -> bool:
    """Run one cycle, or a part of a long one. False once nothing more can happen in the tree."""
    if not (tree.with_pending or tree.held_quota or tree.cycle.remainder):
        heads.nothing_waits(tree)
        return False
    if not (tree.cycle.remainder or tree.backfill or heads.may_have_any(tree)):
        return False
    remainder = tree.cycle.remainder or _Cycle(state, tree).run()
    outcome = next(remainder, None)
    tree.cycle.remainder = remainder if outcome else None
    return outcome is not False


def _has_many_nodes(queue: ClusterQueueState) -> bool:
    return bool(queue.layouts) and len(queue.nodes.hosts) > FEW_NODES


class _Cycle:
    def __init__(self, state: ClusterState, tree: CohortTree) -> None:
        self._state, self._tree, self._kept = state, tree, KeptQuota(tree)
        self._started = self._now = state.clock()
        self._pause_at, self._paused = tree.effort.total + STEPS_BETWEEN_PAUSES, False
        self._scans: dict[WorkloadState, FlavorScan | None] = {}
        self._classes: dict[WorkloadState, object] = {}
        self._failed: list[Nomination] = []
        self._admitted = self._preempted = self._served_within_budget = False

    def run(self) -> Iterator[bool]:
        """Yields True for a pause, and False if there is no head to try."""
        state, tree = self._state, self._tree
        for _ in past_borrowing.refresh(tree, self._now) if tree.past_due <= self._now else ():
            yield from self._pause_if_due()
        yield from self._offer_freed_quota()
        for _ in range(len(tree.wakeups.stale) if tree.cycle.indexed else 0):
            wakeup.update_one(tree, self._now)
            yield from self._pause_if_due()
        backfill.refresh(tree, self._now, state.look_again)
        turns = {} if state.admission_blocked else heads.of_next_cycle(tree, self._now)
        if not turns:
            yield tree.cycle.freed  # during a pause, which calls for another cycle
            return
        tree.cycle.tried.update(tree.cycle.attempt(workload.uid) for workload in turns.values())
        self._classes, self._paused = {workload: workload.equivalence_class for workload in turns.values()}, False
        nominated = []
        for queue, workload in turns.items():
            if _has_many_nodes(queue) and self._still_head(workload):
                for _ in node_fit.count_ahead(queue, workload):
                    yield from self._pause_if_due()
            if self._still_head(workload):
                self._scans[workload] = tree.cycle.scans.pop(workload.uid, None)
                search = len(turns) <= large_trees.FEW_QUEUES and not self._paused and not _has_many_nodes(queue)
                nominated.append(self._nominate(queue, workload, search=search))
                yield from self._pause_if_due()
        for nomination in head_order.of(tree, nominated, self._kept):
            if self._still_head(nomination.workload):
                self._decide(nomination)
                yield from self._pause_if_due(STEPS_TO_DECIDE)
        for nomination in self._failed:
            if self._still_head(nomination.workload):
                decisions.requeue(state, nomination)
                yield from self._pause_if_due(STEPS_TO_DECIDE)
        for observer in state.observers:
            observer.cycle_ended(self._admitted, state.clock() - self._started)

    def _decide(self, nomination: Nomination) -> None:
        afresh = nomination.search_due or (self._paused and nomination.succeeds)
        if afresh:
            nomination = self._nominate(nomination.queue, nomination.workload, search=True)
        nomination.queue.preemption_skips = 0
        if bool(nomination.over_budget) != bool(nomination.workload.standing.over_budget):
            accounting.update(self._state, nomination.workload)  # its place in the queue is another by now
        elif not nomination.succeeds:
            self._failed.append(nomination)
            self._kept.keep_for(nomination)
        elif not nomination.still_fits(self._kept.planned(), self._kept.places()) or self._state.admission_blocked:
            decisions.lose(self._state, nomination)
        elif nomination.over_budget and self._served_within_budget:
            decisions.lose(self._state, nomination)  # quota is idle only once a cycle has given none to the others
        elif not nomination.victims:
            decisions.admit(self._state, nomination, nomination.assignment)
            self._admitted = True
            self._served_within_budget |= not nomination.over_budget
            self._kept.usage_changed()
        elif afresh or not self._preempted or not nomination.has_needless_victim(self._kept.planned()):
            decisions.preempt(self._state, nomination)
            self._preempted = True
            self._kept.usage_changed()

    def _still_head(self, workload: WorkloadState) -> bool:
        """During a pause it may have been edited, deleted or overtaken."""
        eq_class = workload.equivalence_class
        return not self._paused or bool(
            eq_class and eq_class is self._classes[workload] and eq_class.members[0] is workload
        )

    def _offer_freed_quota(self) -> Iterator[bool]:
        state, tree = self._state, self._tree
        while backfill_forecast.catch_up(tree, STEPS_BETWEEN_PAUSES):
            yield from self._pause_if_due()
        while tree.cycle.freed:
            tree.cycle.freed = False
            preemptors = sorted(tree.held_quota.values(), key=lambda held: bool(held.victims))
            for held in [] if state.admission_blocked else preemptors:
                if held.workload.held_quota is held:
                    backfill.refresh(tree, self._now, state.look_again)
                    decisions.offer_to_preemptor(state, tree, held, self._now)
                    yield from self._pause_if_due()
            heads.quota_was_freed(tree, self._now, state.look_again)
            if self._paused:
                return  # quota may be freed during every pause, and the others must get their turn

    def _nominate(self, queue: ClusterQueueState, workload: WorkloadState, *, search: bool) -> Nomination:
        state, scan, searches = self._state, self._scans[workload], self._tree.effort.searches
        backfill.refresh(self._tree, self._now, state.look_again)
        started = state.clock()
        nomination = Nomination(queue, workload, self._now).make(scan, search=search)
        if scan and not nomination.succeeds and not nomination.search_due:
            if scan.lost and scan.resume_at:
                nomination.make(search=search)  # the flavor that it passed may have room again
            else:
                nomination.assignment.short |= scan.short
        for observer in state.observers if self._tree.effort.searches > searches else ():
            observer.preemption_tried(state.clock() - started)
        return nomination

    def _pause_if_due(self, steps: int = 0) -> Iterator[bool]:
        self._tree.effort.queues += steps
        if self._tree.effort.total >= self._pause_at:
            yield True
            self._pause_at, self._paused = self._tree.effort.total + STEPS_BETWEEN_PAUSES, True
            self._now = self._state.clock()
            self._kept.usage_changed()
