"""The scheduler's rules, with no index, bound or pause. `cycle` decides the same, and the tests hold it to that.

A *pass* runs whenever anything in a cohort tree has changed. It ends when nothing that waits can start.

1. Preemptors get the quota that was freed for them. In strict queues, those whom a Reservation names get what it has.
2. Then come the heads of strict queues, and evicted workloads that have just stopped. Then all others.
3. Those go in *rounds*, in which each queue offers one *head*. Heads are served in the order of `head_order`.
4. In a tree of few queues, as in Kueue, the heads of a round are all nominated first. A head that fails costs its
   queue the round, up to `FUTILE_TURNS` times in a pass. After that the queue offers its first workload that can start.
5. In a larger tree a failed head costs no round, and each head is nominated when it is served. The order is worked out
   afresh for each of the first `HEADS_CHOSEN_SINGLY`, and then once for the rest of the round.

`nominations` says what one workload would get, `rounds` what serving it means, and `rules` who may start at all.
"""

from collections.abc import Iterator

from sluiceway.core import caps
from sluiceway.core.flavors.flavor_assignment import Scan
from sluiceway.core.pending import obstacles, queue_order
from sluiceway.core.scheduler import decisions, head_order, nominations, past_heads, rounds
from sluiceway.core.scheduler.kept_quota import keeps_quota
from sluiceway.core.scheduler.nominations import Nomination
from sluiceway.core.state.cluster_state import ClusterState
from sluiceway.core.state.queues import ClusterQueueState, CohortTree
from sluiceway.core.state.workload_state import WorkloadState
from sluiceway.core.sync import accounting


def advance(state: ClusterState, tree: CohortTree, until: int) -> bool:
    """Run a whole pass if one is due, however many steps that takes."""
    if not tree.cycle.due:
        return False
    _Pass(state, tree).run()
    return True


class _Pass:
    def __init__(self, state: ClusterState, tree: CohortTree) -> None:
        self._state = state
        self._tree = tree
        self._now = state.clock()
        self._scans: dict[WorkloadState, Scan] = {}
        self._failed: dict[ClusterQueueState, list[WorkloadState]] = {queue: [] for queue in tree.queues}

    def run(self) -> None:
        tree = self._tree
        tree.cycle.clear_ceilings()
        self._serve_preemptors()
        for queue in tree.strict_queues if tree.set_aside else ():
            while self._may_admit() and past_heads.serve_one(self._state, queue, self._now):
                pass
        play = self._round_in_turn if tree.is_large else self._round_together
        while self._may_admit() and play(early=True):
            pass
        if self._may_admit():
            for queue in tree.queues:
                queue.just_stopped.clear()
        while self._may_admit() and play(early=False):
            pass
        tree.cycle.due = False

    def _may_admit(self) -> bool:
        for rule in {rule: None for queue in self._tree.queues for rule in queue.rules}:
            for moved in filter(None, rule.catch_up(self._now)):
                accounting.update(self._state, moved)
        return not self._state.admission_blocked

    def _serve_preemptors(self) -> None:
        tree = self._tree
        while self._may_admit() and tree.cycle.freed:
            tree.cycle.freed = False
            for held in decisions.preemptors(tree):
                if self._may_admit():
                    decisions.offer_to_preemptor(self._state, tree, held, self._now)
        # Those whose held quota was lost go before their victims can take it back.
        resuming = [(workload, queue) for queue in tree.queues for workload in queue.resuming.values()]
        for workload, queue in sorted(resuming, key=lambda pair: pair[0].order):
            if self._may_admit() and not queue.halted and workload.uid in queue.resuming:
                del queue.resuming[workload.uid]
                rounds.Round(self._state, tree, {}).serve(self._nominate(queue, workload))

    def _round_together(self, *, early: bool) -> bool:
        """False if nothing can start."""
        starters = self._starters(self._tree.queues, early=early)
        if not starters:
            return False
        heads = self._blocked_heads()
        futile = False
        for queue in self._tree.queues:
            head = starters.get(queue)
            if len(starters) > 1 and not early and (failed := self._futile_turn(queue, head)):
                head = failed
                futile = True
            if head:
                heads.append(head)
        this_round = rounds.Round(self._state, self._tree, self._scans)
        for head in head_order.of(self._tree, heads, this_round.kept.planned):
            this_round.serve(head)
        this_round.end(some_failed=futile)
        return True

    def _futile_turn(self, queue: ClusterQueueState, starter: Nomination | None) -> Nomination | None:
        """The queue's next untried workload, if that stands before its starter and fails."""
        failed = self._failed[queue]
        if queue.strict or len(failed) >= caps.FUTILE_TURNS:
            return None
        for workload in self._in_line(queue):
            if starter and workload is starter.workload:
                return None
            if workload not in failed:
                tried = self._nominate(queue, workload)
                if tried.succeeds:
                    return None
                failed.append(workload)
                return tried
        return None

    def _round_in_turn(self, *, early: bool) -> bool:
        tree = self._tree
        blocked = list(head_order.of(tree, self._blocked_heads(), lambda: tree.planned))
        this_round = rounds.Round(self._state, tree, self._scans)
        served = False
        for head in self._in_turn(early=early):
            if head.workload.standing.idle_only and this_round.is_busy:
                break
            blocked = [other for other in blocked if other.queue is not head.queue]
            while blocked and head_order.first(tree, [blocked[0], head]) is not head:
                this_round.serve(blocked.pop(0))
            this_round.serve(head, fresh=True)
            served = True
        this_round.end()
        return served

    def _in_turn(self, *, early: bool) -> Iterator[Nomination]:
        tree = self._tree
        unserved = list(tree.queues)
        for _ in range(caps.HEADS_CHOSEN_SINGLY):
            if not (self._may_admit() and (starters := self._starters(unserved, early=early))):
                return
            head = head_order.first(tree, list(starters.values()))
            unserved.remove(head.queue)
            yield head
        starters = self._starters(unserved, early=early) if self._may_admit() else {}
        for ranked in head_order.of(tree, list(starters.values()), lambda: tree.planned):
            if self._may_admit():
                yield from self._starters([ranked.queue], early=early).values()

    def _starters(self, queues: list[ClusterQueueState], *, early: bool) -> dict[ClusterQueueState, Nomination]:
        """Each queue's first workload that can start. Those that may use only idle quota count if no other can."""
        found = {}
        for queue in queues:
            for workload in self._in_line(queue):
                goes_early = (queue.strict or workload.uid in queue.just_stopped) and not workload.standing.idle_only
                if (goes_early or not early) and (nomination := self._nominate(queue, workload)).succeeds:
                    found[queue] = nomination
                    break
        return {queue: head for queue, head in found.items() if not head.workload.standing.idle_only} or found

    def _blocked_heads(self) -> list[Nomination]:
        """Those of strict queues take part in every round, to keep their quota from borrowers."""
        heads = [self._nominate(queue, head) for queue in self._tree.strict_queues for head in self._in_line(queue)]
        return [head for head in heads if not head.succeeds and keeps_quota(head.queue)]

    def _in_line(self, queue: ClusterQueueState) -> list[WorkloadState]:
        """Those that get turns. Of workloads that ask for the same, the first stands for all."""
        if queue.halted:
            return []
        firsts = (eq_class.members[0] for lane in queue.pending.lanes.values() for eq_class in lane.classes.values())
        line = sorted(firsts, key=queue_order.Line(queue, self._now).rank)
        if not queue.strict:
            return line
        for workload in line:
            obstacle = obstacles.of(queue, workload, self._now)
            if obstacle is None or obstacle.blocks_queue:
                return [] if obstacles.is_behind_preemptor(queue, workload) else [workload]
        return []

    def _nominate(self, queue: ClusterQueueState, workload: WorkloadState) -> Nomination:
        ceilings = self._tree.cycle.ceilings.get(queue)
        steps = nominations.nominate(queue, workload, self._now, self._scans.get(workload), ceilings)
        nomination = nominations.at_once(steps)
        decisions.await_change(self._state, nomination)
        return nomination
