"""Which cohort tree goes first, where what a user is allowed spans several and the first may leave nothing.

The trees that are due form a *sweep*, in which each has one whole pass. They go by the priority and age of their
foremost workload that no rule holds back, so the room that a user's job frees is not kept for the tree in which it ran.
"""

import math

from sluiceway.core.pending import obstacles
from sluiceway.core.state.cluster_state import ClusterState
from sluiceway.core.state.pending_queue import Order
from sluiceway.core.state.queues import CohortTree

_LAST: Order = (0, math.inf, "")


def meets_others(state: ClusterState, tree: CohortTree) -> bool:
    """Whether the order of its decisions and another tree's could matter."""
    waiting = state.config.wait_for_pods_ready
    return tree.uses_nodes or tree.pools_users or bool(waiting and waiting.block_admission)


def held_up(state: ClusterState, behind: set[CohortTree | None]) -> set[CohortTree | None]:
    """What a user holds is not known while the workloads of one of those trees are being brought up to date."""
    if not (state.user_pools and any(tree and meets_others(state, tree) for tree in behind)):
        return behind
    return behind | {tree for tree in state.dirty_trees if meets_others(state, tree)}


def next_due(state: ClusterState) -> CohortTree:
    """Of the trees that meet others. One at least must be due."""
    while True:
        if not state.sweep:
            due = [tree for tree in state.dirty_trees if tree.cycle.due and meets_others(state, tree)]
            state.sweep = due if len(due) == 1 else sorted(due, key=lambda tree: _place(state, tree), reverse=True)
        tree = state.sweep.pop()
        if tree in state.dirty_trees and tree.cycle.due:
            return tree


def _place(state: ClusterState, tree: CohortTree) -> tuple[bool, Order, str]:
    now = state.clock()
    tree.effort.queues += len(tree.with_pending)
    firsts = (next(obstacles.unhindered(queue, now), None) for queue in tree.with_pending)
    orders = [first.order for first in firsts if first]
    return not orders, min(orders, default=_LAST), tree.queues[0].name if tree.queues else ""
