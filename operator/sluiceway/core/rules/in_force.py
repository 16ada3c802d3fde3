"""The rules that apply to a queue, in the order in which they are asked."""

from sluiceway.core.rules import (
    aging,
    limits,
    min_run,
    past_borrowing,
    resuming,
    run_turns,
    share_damping,
    smallest_first,
    user_pool,
    user_turns,
)
from sluiceway.core.rules.backfill.learning import Learning
from sluiceway.core.rules.backfill.rule import Backfill
from sluiceway.core.rules.budgets.rule import Budgets
from sluiceway.core.rules.reservations import shares
from sluiceway.core.rules.reservations.rule import Reservations
from sluiceway.core.state.cluster_state import ClusterState
from sluiceway.core.state.queues import ClusterQueueState, CohortTree, QueueRule


def of_queue(state: ClusterState, queue: ClusterQueueState) -> tuple[QueueRule, ...]:
    """They last until its policy changes, and then hear of each of its workloads again."""
    policy = queue.policy
    rules: list[QueueRule] = []
    pool = user_pool.join(state, queue) if policy.pools_users else None
    if policy.budgets:
        rules.append(Budgets(state, queue, pool))
    if policy.queue_limit or policy.local_limit or policy.user_limit:
        rules.append(limits.Limits(queue, pool))
    if pool:
        rules.append(pool)
    if policy.aging:
        rules.append(aging.Aging(queue, policy.aging))
    if policy.user_turns:
        rules.append(user_turns.UserTurns(state, queue))
    if policy.resumable and policy.resumable.turn:
        rules.append(run_turns.RunTurns(state, queue, policy.resumable.turn))
    if policy.smallest_first and policy.reserve_after:
        rules.append(smallest_first.SmallestFirst(queue, policy.reserve_after))
    if policy.predicts:
        rules.append(Learning())
    if policy.min_run:
        rules.append(min_run.MinRun(policy.min_run))
    return tuple(rules)


def of_tree(state: ClusterState, tree: CohortTree) -> tuple[QueueRule, ...]:
    """They last until the tree is rebuilt, and hear of each workload that holds quota in it."""
    rules: list[QueueRule] = []
    if any(queue.policy.past_borrowing for queue in tree.queues):
        rules.append(past_borrowing.PastBorrowing(state, tree))
    if share_damping.applies(tree, state.config.sluiceway.share_damping):
        rules.append(share_damping.ShareDamping(state, tree))
    if tree.weighs_losses:
        rules.append(resuming.Resuming())
    if any(queue.policy.reserve_after is not None for queue in tree.queues):
        rules.append(Backfill(state, tree))
    if sets_aside(state, tree):
        rules.append(Reservations(state, tree))
    return tuple(rules)


def sets_aside(state: ClusterState, tree: CohortTree) -> bool:
    return bool(tree.queues) and shares.concerns(state, tree)
