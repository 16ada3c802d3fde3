"""Fair share over time: what a queue or cohort has borrowed lately is added to its share while it borrows.

A day's borrowing is its usage beyond the present nominal quota. The days are averaged, the earlier ones counting for
less. This is worked out when the tree is scheduled anyway, so time alone sets off no preemption.
"""

from collections.abc import Iterator

from sluiceway.api import days
from sluiceway.core.quota import dominant_share
from sluiceway.core.quota.quota_tree import FlavorResource, Node
from sluiceway.core.state.queues import ClusterQueueState, CohortTree
from sluiceway.core.usage import tally

REFRESH_SECONDS = 900

_ByDay = dict[tuple[FlavorResource, int], int]


def refresh(tree: CohortTree, now: float) -> Iterator[None]:
    """Yields after each queue, and changes the shares only at the end."""
    used: dict[Node, _ByDay] = {}
    longest: dict[Node, ClusterQueueState] = {}  # of the queues below each node, the one that remembers longest
    for queue in tree.with_past:
        by_day = _used(tree, queue, int(now))
        for node in [each for each in queue.lineage() if each.parent]:
            total = used.setdefault(node, {})
            for key, amount in by_day.items():
                total[key] = total.get(key, 0) + amount
            longest[node] = max(longest.get(node, queue), queue, key=lambda each: each.policy.half_life)
            tree.effort.queues += 1 + len(by_day) // 8
        yield
    shares = {}
    for node, by_day in used.items():
        shares[node] = _share(node, by_day, longest[node], int(now))
        tree.effort.queues += 1 + len(by_day) // 8
        yield
    for node, share in shares.items():
        node.past_borrowing = share
    for queue in tree.queues:
        tree.plan(queue, {}, 1)
    tree.past_due = (now // REFRESH_SECONDS + 1) * REFRESH_SECONDS


def _used(tree: CohortTree, queue: ClusterQueueState, now: int) -> _ByDay:
    assert queue.ledger is not None
    found: _ByDay = {}
    for account in queue.ledger.of_queue(queue.name):
        for series, first, amounts in account.by_day(queue.name, queue.policy.remembers_from(days.of(now)), now):
            tree.effort.queues += 1 + len(amounts) // 8
            for day, amount in enumerate(amounts, first):
                if amount:
                    key = (series.flavor, series.resource), day
                    found[key] = found.get(key, 0) + amount
    return found


def _share(node: Node, used: _ByDay, remembering: ClusterQueueState, now: int) -> float:
    today, so_far = divmod(now, days.SECONDS)
    first = remembering.policy.remembers_from(today)
    weights = tally.weights(first, today, remembering.policy.half_life)
    seconds = sum(weights[:-1]) * days.SECONDS + so_far
    borrowed: dict[FlavorResource, float] = {}
    for (pair, day), amount in used.items():
        if pair in node.subtree and first <= day <= today:
            beyond = amount - node.subtree[pair] * (so_far if day == today else days.SECONDS)
            borrowed[pair] = borrowed.get(pair, 0.0) + max(0, beyond) * weights[day - first] / seconds
    return dominant_share.thousandths(node, borrowed)
