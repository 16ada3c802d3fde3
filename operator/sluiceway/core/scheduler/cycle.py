"""The pass of `reference`, able to pause, and with indexes in place of trying everything. Read that first.

The webhooks and the Lease share this thread, so a pass yields wherever it can pause. If nothing changes meanwhile, it
goes on as if it had not paused. Otherwise a head is nominated again before it starts, and a new pass follows.
"""

from collections.abc import Generator, Iterator

from sluiceway.core import caps
from sluiceway.core.pending import obstacles, queue_order
from sluiceway.core.quota.quota_tree import Node
from sluiceway.core.scheduler import decisions, head_order, past_heads, rounds
from sluiceway.core.scheduler.heads import Heads
from sluiceway.core.scheduler.index import wakeup
from sluiceway.core.scheduler.kept_quota import keeps_quota
from sluiceway.core.scheduler.nominations import Nomination
from sluiceway.core.state.cluster_state import ClusterState
from sluiceway.core.state.queues import ClusterQueueState, CohortTree
from sluiceway.core.state.workload_state import WorkloadState
from sluiceway.core.sync import accounting

STEPS_TO_DECIDE = 8
STEPS_TO_UPDATE = 4

_Heads = dict[ClusterQueueState, Nomination]
_Played = Generator[None, None, rounds.Round | None]


def advance(state: ClusterState, tree: CohortTree, until: int) -> bool:
    """Run a pass until the effort has reached `until`. False if none is due."""
    cycle = tree.cycle
    if cycle.remainder is None:
        if not cycle.due:
            return False
        cycle.remainder = _Pass(state, tree).run()
    remainder = cycle.remainder
    for _ in remainder:
        if tree.effort.total >= until:
            return True
    cycle.remainder = None
    return True


class _Pass:
    def __init__(self, state: ClusterState, tree: CohortTree) -> None:
        self._state = state
        self._tree = tree
        self._heads = Heads(state, tree)
        self._failed: dict[ClusterQueueState, set[WorkloadState]] = {}
        self._kept_is_stale = False

    def run(self) -> Iterator[None]:
        cycle = self._tree.cycle
        nodes = self._state.nodes
        for _ in self._steps():
            before = cycle.inputs, nodes.version
            stops = cycle.stops
            yield
            if cycle.stops != stops:
                return  # its preemptor and then it go first, in a new pass
            self._heads.now = self._state.clock()
            if before != (cycle.inputs, nodes.version if self._tree.uses_nodes else before[1]):
                self._heads.disturbances += 1
                self._kept_is_stale = True
        cycle.due = bool(self._heads.disturbances)

    def _steps(self) -> Iterator[None]:
        tree = self._tree
        tree.cycle.clear_ceilings()
        yield from self._serve_preemptors()
        for queue in tree.strict_queues if tree.set_aside else ():
            while (yield from self._may_admit()) and past_heads.serve_one(self._state, queue, self._heads.now):
                yield
        play = self._round_in_turn if tree.is_large else self._round_together
        for early in (True, False):
            while (yield from self._may_admit()) and self._has_turns(early=early):
                started_at = self._state.clock()
                played = yield from play(early=early)
                for observer in self._state.observers:
                    observer.cycle_ended(played is not None and played.admitted, self._state.clock() - started_at)
                if played is None:
                    break
                if self._heads.disturbances and played.started:
                    return
            if early and not self._state.admission_blocked:
                for queue in tree.cycle.with_firsts:
                    queue.just_stopped.clear()
                tree.cycle.with_firsts = {queue: None for queue in tree.cycle.with_firsts if queue.resuming}

    def _has_turns(self, *, early: bool) -> bool:
        tree = self._tree
        if early:
            return bool(tree.with_pending and (tree.strict_queues or tree.cycle.with_firsts))
        return bool(tree.with_pending)

    def _may_admit(self) -> Generator[None, None, bool]:
        touched = self._tree.cycle.touched_rules
        while touched:
            rule, _ = touched.popitem()
            for moved in rule.catch_up(self._heads.now):
                if moved and moved.equivalence_class:
                    accounting.update(self._state, moved)
                self._tree.effort.queues += STEPS_TO_UPDATE
                yield
        return not self._state.admission_blocked

    def _serve_preemptors(self) -> Iterator[None]:
        tree = self._tree
        while (yield from self._may_admit()) and tree.cycle.freed:
            tree.cycle.freed = False
            for held in decisions.preemptors(tree):
                if (yield from self._may_admit()) and held.workload.held_quota is held:
                    decisions.offer_to_preemptor(self._state, tree, held, self._heads.now)
                    yield
            if self._heads.disturbances:
                break  # quota may be freed during every pause, and the others must get their turn
        resuming = [(workload, queue) for queue in tree.cycle.with_firsts for workload in queue.resuming.values()]
        for workload, queue in sorted(resuming, key=lambda pair: pair[0].order):
            if (yield from self._may_admit()) and not queue.halted and workload.uid in queue.resuming:
                del queue.resuming[workload.uid]
                head = yield from self._heads.nominate(queue, workload)
                if head:
                    self._serve(rounds.Round(self._state, tree, {}), head)
                yield

    def _round_together(self, *, early: bool) -> _Played:
        tree = self._tree
        able = yield from self._starters(list(tree.with_pending), early=early)
        starters = _within_their_rights(able)
        if not starters:
            return None
        futile: dict[ClusterQueueState, WorkloadState] = {}
        if len(starters) > 1 and not early:
            futile = self._play_futile_turns(able, starters)
        heads = [head for queue, head in starters.items() if queue not in futile]
        heads += yield from self._blocked_heads(besides=starters)
        for queue, workload in futile.items():
            if keeps_quota(queue) and (failed := (yield from self._heads.nominate(queue, workload))):
                heads.append(failed)
        this_round = rounds.Round(self._state, tree, self._heads.scans)
        for head in head_order.of(tree, heads, this_round.kept.planned):
            self._serve(this_round, head)
            yield
        this_round.end(some_failed=bool(futile))
        return this_round

    def _play_futile_turns(self, able: _Heads, starters: _Heads) -> dict[ClusterQueueState, WorkloadState]:
        """The heads that fail in the first round in which any does not. The rounds before that change nothing."""
        turns = {queue: self._futile_turns(queue, able.get(queue)) for queue in self._tree.with_pending}
        while True:
            futile = {queue: workload for queue, left in turns.items() if (workload := next(left, None))}
            if starters.keys() - futile.keys():
                return futile

    def _futile_turns(self, queue: ClusterQueueState, starter: Nomination | None) -> Iterator[WorkloadState]:
        failed = self._failed.setdefault(queue, set())
        if queue.strict or queue.halted or len(failed) >= caps.FUTILE_TURNS:
            return
        for eq_class in queue_order.Line(queue, self._heads.now).classes():
            first = eq_class.members[0]
            if len(failed) >= caps.FUTILE_TURNS or (starter and first is starter.workload):
                return
            if first not in failed:
                failed.add(first)
                self._heads.scans.pop(first, None)
                self._tree.effort.queues += 1
                yield first

    def _round_in_turn(self, *, early: bool) -> _Played:
        tree = self._tree
        this_round = rounds.Round(self._state, tree, self._heads.scans)
        blocked: list[Nomination] = []  # the foremost last
        served: set[Node] = set()
        for head in self._in_turn(served, early=early):
            if head is None:
                yield
                continue
            if head.workload.standing.idle_only and this_round.is_busy:
                break
            if not served:
                heads = yield from self._blocked_heads(besides={head.queue: head})
                blocked = list(head_order.of(tree, heads, lambda: tree.planned))[::-1]
            served.add(head.queue)
            while blocked and (blocked[-1].queue in served or head_order.first(tree, [blocked[-1], head]) is not head):
                if (keeper := blocked.pop()).queue not in served:
                    self._serve(this_round, keeper)
                    yield
            self._serve(this_round, head, fresh=True)
            yield
        this_round.end()
        return this_round if served else None

    def _in_turn(self, served: set[Node], *, early: bool) -> Iterator[Nomination | None]:
        """Yields None wherever it can pause."""
        tree = self._tree
        for _ in range(caps.HEADS_CHOSEN_SINGLY):
            if not (yield from self._may_admit()):
                return
            head = yield from wakeup.Wakeup(tree, self._heads, served, early=early).foremost()
            if head is None:
                return
            yield head
        if not (yield from self._may_admit()):
            return
        able = yield from self._starters([queue for queue in tree.with_pending if queue not in served], early=early)
        for ranked in head_order.of(tree, list(_within_their_rights(able).values()), lambda: tree.planned):
            if (yield from self._may_admit()):
                yield (yield from self._heads.starter(ranked.queue, early=early))

    def _starters(self, queues: list[ClusterQueueState], *, early: bool) -> Generator[None, None, _Heads]:
        found = {}
        for queue in queues:
            if starter := (yield from self._heads.starter(queue, early=early)):
                found[queue] = starter
            yield
        return found

    def _blocked_heads(self, besides: _Heads) -> Generator[None, None, list[Nomination]]:
        found = []
        for queue in self._tree.strict_queues:
            if queue.pending.lanes and keeps_quota(queue) and queue not in besides:
                if head := (yield from self._heads.blocked_head(queue)):
                    found.append(head)
                yield
        return found

    def _serve(self, this_round: rounds.Round, head: Nomination, *, fresh: bool = False) -> None:
        self._tree.effort.queues += STEPS_TO_DECIDE
        if self._kept_is_stale:
            this_round.kept.usage_changed()
            self._kept_is_stale = False
        if head.as_of != self._heads.disturbances and head.succeeds:
            eq_class = head.workload.equivalence_class
            if eq_class is None or eq_class.lane.owner is not head.queue.pending:
                return
            if head.workload.requests is not head.requests or not self._is_still_ahead(head):
                return
            head = head.again(self._heads.now)
            if not head.succeeds:
                return
            fresh = True
        this_round.serve(head, fresh=fresh)

    def _is_still_ahead(self, head: Nomination) -> bool:
        return not head.queue.strict or obstacles.strict_head(head.queue, self._heads.now) is head.workload


def _within_their_rights(able: _Heads) -> _Heads:
    """Those that may use only idle quota count if no other can start."""
    return {queue: head for queue, head in able.items() if not head.workload.standing.idle_only} or able
