"""Blockers for what a QueuePolicy holds back, so that freed quota does not give each of thousands a hopeless turn.

They pose as pairs whose flavor begins with a slash, which no flavor's name does.
"""

import math
from collections.abc import Callable

from sluiceway.core.policy import backfill, limits
from sluiceway.core.quota import quota_tree
from sluiceway.core.state import cohort_trees, inadmissible_set, queues

MARK = "/"
_SECONDS = ("/seconds", "")  # until the reserved start
_SPARE = "/spare/"  # of a flavor, beside the reservation
_ROOM = "/room/"  # under the limit of a LocalQueue, or of the ClusterQueue
_PLENTY = 2**127


def under_limits(
    queue: queues.ClusterQueueState, local: queues.LocalQueueState, amounts: limits.Amounts
) -> quota_tree.Usage:
    for scope in limits.scopes(queue, local):
        if (name := limits.lacking(limits.room(queue, scope), amounts)) is not None:
            return {(_ROOM + (scope.key if scope else ""), name): amounts[name]}
    return inadmissible_set.ANYTHING


def beside_reservation(
    seconds: float, blockers: Callable[[inadmissible_set.Reach], quota_tree.Usage], reach: inadmissible_set.Reach
) -> quota_tree.Usage:
    """For a workload that may run this long: it must end in time, or what it needs must be spare."""
    found = blockers(lambda pair, priority: reach((_SPARE + pair[0], pair[1]), priority))
    if found is inadmissible_set.ANYTHING:
        return found
    spare = {(_SPARE + flavor, resource): amount for (flavor, resource), amount in found.items()}
    return spare | ({_SECONDS: math.floor(seconds)} if seconds < math.inf else {})


def is_beside_reservation(blockers: quota_tree.Usage) -> bool:
    return any(flavor.startswith(_SPARE) for flavor, _ in blockers)


def most(
    tree: cohort_trees.CohortTree,
    queue: queues.ClusterQueueState,
    pair: quota_tree.FlavorResource,
    priority: int,
    now: float,
    evictable: inadmissible_set.Reach,
) -> int:
    what, name = pair
    if what.startswith(_ROOM):
        return limits.room(queue, queue.local_queues.get(what.removeprefix(_ROOM))).get(name, _PLENTY)
    reservation = _foremost(tree, queue, priority)
    if reservation is None:
        return _PLENTY
    if pair == _SECONDS:
        return math.ceil(reservation.start - now) if reservation.start < math.inf else 0
    real = what.removeprefix(_SPARE), name
    return reservation.spare(queue, real) + evictable(real, priority)


def _foremost(
    tree: cohort_trees.CohortTree, queue: queues.ClusterQueueState, priority: int
) -> backfill.BackfillSlot | None:
    """One that binds every workload of this priority or less that has no reservation of its own."""
    own = next((each for each in tree.backfill_slots if each.queue is queue), None)
    if own:
        return own if priority <= own.workload.record.priority else None
    return tree.backfill_slots[0] if tree.backfill_slots else None
