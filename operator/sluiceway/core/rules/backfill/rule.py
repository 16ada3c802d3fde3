"""Who has a reservation, and whom it binds.

It goes to the first workload in its queue's order that has waited long enough, and that no other rule holds back. It
binds those behind it there, and other queues as far as they would borrow and are not ahead of it by their shares. A
bound workload may start if it ends by the reserved start, or fits beside the reserved workload. Reservations are
derived afresh after every change, so a restart or an edit loses none.

With `atOwnRisk` it binds nobody in its own queue. Those that go past it give way as soon as that lets it start.
"""

import heapq
import math
from collections.abc import Hashable, Iterator, Mapping, Sequence

from sluiceway.api import conditions, slices, variants
from sluiceway.core import caps, run_time
from sluiceway.core.pending import obstacles, queue_order
from sluiceway.core.pending.queue_order import Class
from sluiceway.core.pending_reasons import Cause, PendingReason
from sluiceway.core.preemption import candidates as victims
from sluiceway.core.quota import dominant_share
from sluiceway.core.quota.dominant_share import Share
from sluiceway.core.quota.quota_tree import FlavorResource, Node, Usage
from sluiceway.core.rules import limits
from sluiceway.core.rules.backfill import forecast, patience
from sluiceway.core.rules.backfill.endings import Endings
from sluiceway.core.rules.backfill.forecast import Reservation
from sluiceway.core.state import totals
from sluiceway.core.state.cluster_state import ClusterState
from sluiceway.core.state.pending_queue import Lane, Order
from sluiceway.core.state.queues import ClusterQueueState, CohortTree, QueueRule
from sluiceway.core.state.ranking import Ranking
from sluiceway.core.state.rule import Asker, Need, Obstacle
from sluiceway.core.state.waiting_set import Needs
from sluiceway.core.state.workload_state import WorkloadState

_Precedence = tuple[Share, ...]


class Backfill(QueueRule):
    def __init__(self, state: ClusterState, tree: CohortTree) -> None:
        self._state = state
        self._tree = tree
        self._endings = Endings(tree)
        self._blocked_since = Ranking[tuple[float, str, str], ClusterQueueState]()
        self._touched: dict[ClusterQueueState, None] = {}
        self._as_of = -1, -1
        self._own: dict[ClusterQueueState, list[Reservation]] = {}
        self._over: dict[ClusterQueueState, list[Reservation]] = {}
        self._taken: dict[WorkloadState, Usage] = {}  # by the latecomers of each reserved workload
        self._precedences: dict[Node, _Precedence] = {}
        self.binding: list[Reservation] = []  # those that bind other queues too, as they were last worked out

    def tells_apart(self, workload: WorkloadState) -> Hashable:
        record = workload.record
        resuming = record.checkpoint_seconds is None, record.is_single_pod
        limit = record.max_run_seconds, record.allowed_run_seconds
        return limit, run_time.earlier(record), resuming, slices.inherits(record)

    def run_seconds(self, queue: ClusterQueueState, workload: WorkloadState) -> float:
        return run_time.predicted(queue, workload.record) or run_time.promised(queue, workload.record)

    def least_run_seconds(self, queue: ClusterQueueState, workload: WorkloadState) -> float:
        """A prediction may fall while it waits."""
        return 0.0 if queue.policy.predicts else self.run_seconds(queue, workload)

    def holds(self, queue: ClusterQueueState | None, now: float) -> Sequence[Reservation]:
        self._refresh(now)
        if queue is None:
            return [hold for hold in self.binding if not self._precedence(hold.queue)]
        if queue not in self._over:
            ours = self._precedence(queue)
            found = [hold for hold in self.binding if self._precedence(hold.queue) <= ours]
            binds_others = any(hold.queue is queue for hold in found)
            self._over[queue] = found if binds_others else found + self._of(queue, now)
        return self._over[queue]

    def obstacle(
        self, queue: ClusterQueueState, workload: WorkloadState, counts: tuple[int, ...], now: float
    ) -> Obstacle | None:
        """Room under a limit is kept as quota is, or small workloads would keep a large one out through the limit."""
        limited = queue.rule(limits.Limits)
        if limited is None or queue.policy.reserve_after is None:
            return None
        amounts = limits.wanted(workload, counts)
        rank = queue_order.Line(queue, now).rank(workload)
        end = now + self.run_seconds(queue, workload)
        for hold in self.holds(queue, now):
            if hold.queue is queue and hold.rank < rank and hold.workload is not workload:
                for scope in limited.scopes(workload):
                    if limits.lacking(hold.room_for(scope, end), amounts) is not None:
                        return Obstacle(_room_is_reserved(scope), blocks_queue=False)
        return None

    def against_longer_run(self, queue: ClusterQueueState, workload: WorkloadState, end: float, now: float) -> str:
        usage = workload.charge.usage if workload.charge else {}
        for hold in self.holds(queue, now):
            if workload in hold.gone and hold.outlasted_by(end) and (hold.binds_own_queue or hold.queue is not queue):
                takes_quota = any(usage[pair] > hold.spare(queue, pair) for pair in usage.keys() & hold.usage.keys())
                if takes_quota or (hold.spare_on_hosts and workload.claim):
                    return "what it holds is reserved for a waiting workload, which would start later"
        return ""

    def gives_way(self, queue: ClusterQueueState, preemptor: WorkloadState, now: float) -> Mapping[WorkloadState, str]:
        for hold in self._used_at_own_risk(queue, now):
            if hold.workload is preemptor:
                return dict.fromkeys(_passers(queue, hold, now), victims.HELD_QUOTA_NEEDED)
        return {}

    def most_given_way(self, queue: ClusterQueueState, pair: FlavorResource, asker: Asker | None, now: float) -> int:
        if not queue.policy.at_own_risk:
            return 0
        if asker is None:  # only a change to the queue itself may change the answer
            has_holder = any(next(candidates, None) for candidates in self._candidates(queue, now))
            return self._tree.actual[queue].get(pair, 0) if has_holder else 0
        most = 0
        for hold in self._used_at_own_risk(queue, now):
            if _includes(asker, hold.workload):
                most = max(most, self._taken_since(queue, hold.workload).get(pair, 0))
        return most

    def _taken_since(self, queue: ClusterQueueState, reserved: WorkloadState) -> Usage:
        if reserved not in self._taken:
            self._taken[reserved] = {}
            for workload in _latecomers(queue, reserved):
                assert workload.charge is not None
                totals.bump_all(self._taken[reserved], workload.charge.usage, 1)
        return self._taken[reserved]

    def _used_at_own_risk(self, queue: ClusterQueueState, now: float) -> list[Reservation]:
        if not queue.policy.at_own_risk:
            return []
        self._refresh(now)
        return self._of(queue, now)

    def changed(self, queue: ClusterQueueState, workload: WorkloadState, now: float) -> bool:
        return self._endings.follow(workload)

    def touched(self, queue: ClusterQueueState) -> None:
        self._touched[queue] = None

    def catch_up(self, now: float) -> Iterator[WorkloadState | None]:
        while self._endings.place_one(now) or self._rank_one(now):
            yield None
        self._refresh(now)

    def _refresh(self, now: float) -> None:
        as_of = self._tree.cycle.version, self._state.nodes.version if self._tree.uses_nodes else 0
        if as_of == self._as_of and now < self._endings.next_overrun:
            return
        while self._endings.place_one(now) or self._rank_one(now):
            pass
        self._as_of = as_of
        for _, queue in self._blocked_since.ascending[:1]:
            self._state.look_again(queue, self._endings.next_overrun)
        self._own = {}
        self._over = {}
        self._taken = {}
        self._precedences = {}
        longest = (self._of(queue, now) for _, queue in self._blocked_since.ascending[: caps.BINDING_QUEUES])
        self.binding = list(heapq.merge(*longest, key=lambda hold: (self._precedence(hold.queue), hold.rank[1][1:])))

    def _rank_one(self, now: float) -> bool:
        if not self._touched:
            return False
        queue, _ = self._touched.popitem()
        firsts = (next(candidates, None) for candidates in self._candidates(queue, now))
        ages = ((*first[0].order[1:], queue.name) for first in firsts if first)
        self._blocked_since.put(queue, min(ages, default=None))
        return True

    def _precedence(self, queue: Node) -> _Precedence:
        """Lower for a queue that a round would serve first. Empty for one that no other comes before."""
        if queue not in self._precedences:
            shares = [Share(False, queue.handicap)]
            if self._tree.fair_sharing:
                shares = [dominant_share.share(self._tree.planned, node) for node in queue.lineage()][::-1]
            while shares and shares[-1] == dominant_share.NONE:
                shares.pop()
            self._precedences[queue] = tuple(shares)
        return self._precedences[queue]

    def _of(self, queue: ClusterQueueState, now: float) -> list[Reservation]:
        if queue not in self._own:
            found = []
            for candidates in self._candidates(queue, now):
                for workload, at_limit in candidates:
                    if reserved := forecast.reservation(queue, workload, self._endings, now, at_limit=at_limit):
                        found.append(reserved)
                        break
            self._own[queue] = sorted(found, key=lambda hold: hold.rank)
        return self._own[queue]

    def _candidates(self, queue: ClusterQueueState, now: float) -> list[Iterator[tuple[WorkloadState, bool]]]:
        """A queue has one reservation, or one for each LocalQueue where those have limits. For each, who may have it,
        and whether its LocalQueue is at the limit."""
        if queue.policy.reserve_after is None or queue.halted:
            return []
        first_look = patience.first_look(queue, now)
        if first_look > now:
            self._state.look_again(queue, first_look)
            return []
        line = queue_order.Line(queue, now)

        def past(eq_class: Class) -> Order:
            are_too_young = patience.none_due_before(queue, eq_class.order) > now
            return (eq_class.order[0], math.inf, "") if are_too_young else eq_class.order

        def may_be_free(needs: Needs, _: Order) -> bool:
            return any(
                isinstance(what, tuple) or what.blocks_queue or _is_local_limit(what) or amount <= what.offered(now)
                for what, amount in needs.amounts.items()
            )

        def among(lanes: list[Lane[WorkloadState]]) -> Iterator[tuple[WorkloadState, bool]]:
            for eq_class in line.classes(lambda *_: may_be_free, lanes, past):
                workload = eq_class.members[0]
                self._tree.effort.queues += 1
                next_look = patience.next_look(queue, workload, now)
                if next_look > now:
                    self._state.look_again(queue, next_look)
                elif not (workload.standing.idle_only or variants.is_variant(workload.record)):
                    obstacle = obstacles.of(queue, workload, now, own_only=True)
                    if obstacle is None or (obstacle.blocks_queue and obstacle.reason.cause.ends_by_waiting):
                        yield workload, False
                    elif _is_local_limit(obstacle.need):
                        yield workload, True

        parts: dict[str, list[Lane[WorkloadState]]] = {}
        for lane in queue.pending.lanes.values():
            parts.setdefault(lane.first.local_key if queue.policy.local_limit else "", []).append(lane)
        return [among(lanes) for lanes in parts.values()]


def _includes(asker: Asker, workload: WorkloadState) -> bool:
    ours = asker.first_of_lane.equivalence_class
    theirs = workload.equivalence_class
    return asker.order <= workload.order and (ours is None or theirs is None or ours.lane is theirs.lane)


def _latecomers(queue: ClusterQueueState, reserved: WorkloadState) -> Iterator[WorkloadState]:
    """Those that got their quota since it has waited long enough."""
    since = patience.due(queue, reserved)
    if evicted := reserved.record.is_true(conditions.EVICTED):
        since = max(since, conditions.since(evicted))  # nobody went past it while it ran
    for workload in queue.reserving.values():
        charge = workload.charge
        if charge and charge.reserved_at >= since and charge.priority <= reserved.record.priority:
            yield workload


def _passers(queue: ClusterQueueState, hold: Reservation, now: float) -> Iterator[WorkloadState]:
    line = queue_order.Line(queue, now)
    for workload in _latecomers(queue, hold.workload):
        is_behind = workload.order > hold.workload.order and line.rank(workload) > hold.rank
        if is_behind and now < run_time.near_end_from(queue, workload):
            yield workload


def _is_local_limit(need: Need | None) -> bool:
    return isinstance(need, limits.Room) and need.scope.kind == limits.LOCAL_QUEUE


def _room_is_reserved(scope: limits.Scope) -> PendingReason:
    message = f"The room under the limits of {scope.owner} is reserved for an earlier workload"
    return PendingReason(Cause.LIMIT_REACHED, message)
