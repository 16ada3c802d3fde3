"""What stops a pending workload apart from quota and nodes, and who is then the head of a strict queue."""

from collections.abc import Iterable, Iterator

from sluiceway.core.flavors import usable_flavors
from sluiceway.core.pending import queue_order
from sluiceway.core.pending_reasons import Cause
from sluiceway.core.state.access import Access
from sluiceway.core.state.pending_queue import Order
from sluiceway.core.state.queues import ClusterQueueState, QueueRule
from sluiceway.core.state.rule import Hold, Obstacle
from sluiceway.core.state.waiting_set import Needs
from sluiceway.core.state.workload_state import WorkloadState


def at(
    queue: ClusterQueueState,
    workload: WorkloadState,
    counts: tuple[int, ...],
    now: float,
    rules: Iterable[QueueRule],
) -> Obstacle | None:
    """Of several, one that never ends; or else one that lets the others go past."""
    found = [obstacle for rule in rules if (obstacle := rule.obstacle(queue, workload, counts, now))]
    return min(found, key=_weight, default=None)


def of(queue: ClusterQueueState, workload: WorkloadState, now: float, *, own_only: bool = False) -> Obstacle | None:
    """At the smallest size that it accepts. With `own_only`, the rules of the whole tree are not asked."""
    assert workload.requests is not None
    usable = usable_flavors.of(queue, workload.requests)
    if usable.never:
        return Obstacle(usable.never, blocks_queue=True)
    if not queue.rules:
        return None
    return at(queue, workload, usable.least, now, queue.own_rules if own_only else queue.rules)


def binding_holds(queue: ClusterQueueState, workload: WorkloadState, now: float) -> list[Hold]:
    """Those that it must fit beside: the ones ahead of it that it may outlast."""
    found = []
    for rule in queue.rules:
        for hold in rule.holds(queue, now):
            if hold.workload is workload:
                break
            if hold.queue is queue and not hold.binds_own_queue:
                continue
            ahead = hold.queue is not queue or hold.rank < queue_order.Line(queue, now).rank(workload)
            if ahead and hold.outlasted_by(now + rule.run_seconds(queue, workload)):
                found.append(hold)
    return found


def bind(access: Access, queue: ClusterQueueState, holds: Iterable[Hold]) -> None:
    """Beside what is set aside, too, the holds keep their part. Another queue may always use its own quota."""
    for hold in holds:
        own = {} if hold.queue is queue else {pair: hold.then.unused(queue, pair) for pair in hold.kept}
        access.leave(hold.kept, own)


def strict_head(queue: ClusterQueueState, now: float, besides: WorkloadState | None = None) -> WorkloadState | None:
    """The first that has no obstacle of its own. Nobody overtakes a workload that waits for its victims."""

    if queue.halted:
        return None
    for eq_class in _maybe_free(queue, now):
        head = next((member for member in eq_class.members[:2] if member is not besides), None)
        if head is None:
            continue
        obstacle = of(queue, head, now)
        if obstacle is None or obstacle.blocks_queue:
            return None if is_behind_preemptor(queue, head) else head
    return None


def unhindered(queue: ClusterQueueState, now: float) -> Iterator[WorkloadState]:
    """In order, the first of each kind of workload that waits only for what the whole queue lacks."""
    if queue.halted:
        return
    for eq_class in _maybe_free(queue, now):
        obstacle = of(queue, eq_class.members[0], now, own_only=True)
        if obstacle is None or (obstacle.blocks_queue and obstacle.reason.cause.ends_by_waiting):
            yield eq_class.members[0]


def is_behind_preemptor(queue: ClusterQueueState, workload: WorkloadState) -> bool:
    return queue.strict and any(held.workload.order < workload.order for held in queue.held_quota.values())


def _maybe_free(queue: ClusterQueueState, now: float) -> Iterator[queue_order.Class]:
    """Without those that are known to have an obstacle of their own still."""

    def may_be_free(needs: Needs, _: Order) -> bool:
        return any(
            isinstance(what, tuple) or what.blocks_queue or amount <= what.offered(now)
            for what, amount in needs.amounts.items()
        )

    return queue_order.Line(queue, now).classes(lambda *_: may_be_free)


def _weight(obstacle: Obstacle) -> tuple[bool, bool]:
    return obstacle.reason.cause is not Cause.NEVER_FITS, obstacle.blocks_queue
