"""Preemption with fair sharing: always take from whoever has the highest share."""

from collections import deque
from collections.abc import Iterator

from sluiceway.core.preemption import candidates
from sluiceway.core.quota import dominant_share, quota_tree
from sluiceway.core.state import queues

_Pool = dict[quota_tree.Node, deque[candidates.Victim]]


def victims(search: candidates.Search, strategies: tuple[str, ...]) -> list[candidates.Victim]:
    book, own = search.tree.planned, search.queue
    reclaims = own.spec.preemption.reclaim_within_cohort != "Never"
    reachable = [queue for queue in search.tree.queues if queue is own or (reclaims and search.borrows(queue))]
    pool: _Pool = {queue: deque(search.candidates_in(queue)) for queue in reachable}
    removed: list[candidates.Victim] = []
    enough = False
    # Shares are compared as they will be with the preemptor running.
    quota_tree.add(book, own, search.usage)
    may_borrow = not search.tree.loop_guard.borrows_in_vain()
    if not may_borrow and search.borrows(own):
        pool = {own: pool[own]}
    for victim in _in_turn(search, pool, strategies):
        search.remove(victim)
        removed.append(victim)
        if enough := not quota_tree.overdrawn(book, own, search.usage) and (may_borrow or not search.borrows(own)):
            break
    quota_tree.add(book, own, search.usage, -1)
    if enough:
        return search.spare_needless(removed, may_borrow=may_borrow)
    search.restore(removed)
    return []


def _in_turn(search: candidates.Search, pool: _Pool, strategies: tuple[str, ...]) -> Iterator[candidates.Victim]:
    within_nominal = not search.borrows(search.queue)
    passed_over: _Pool = {}
    while queue := _highest(search, pool, search.tree.root):
        if queue is search.queue or within_nominal:
            reason = candidates.IN_CLUSTER_QUEUE if queue is search.queue else candidates.RECLAMATION
            yield pool[queue].popleft()._replace(reason=reason)
            continue
        while pool[queue]:
            victim = pool[queue].popleft()
            if _passes(search, victim, strategies[0]):
                yield victim._replace(reason=candidates.FAIR_SHARING)
                break
            passed_over.setdefault(queue, deque()).append(victim)
    while len(strategies) > 1 and (queue := _highest(search, passed_over, search.tree.root)):
        victim = passed_over.pop(queue)[0]
        if _passes(search, victim, strategies[1]):
            yield victim._replace(reason=candidates.FAIR_SHARING)


def _highest(search: candidates.Search, pool: _Pool, node: quota_tree.Node) -> quota_tree.Node | None:
    """The queue reached by always descending into the child with the highest share that has a candidate below it."""
    if isinstance(node, queues.ClusterQueueState):
        return node if pool.get(node) else None
    book, own_path = search.tree.planned, set(search.queue.lineage())
    contenders = [
        child
        for child in node.children
        if (child.children or pool.get(child)) and (child in own_path or dominant_share.borrowed(book, child))
    ]
    # Among equal shares a cohort goes first, and queues go by their first candidates.
    contenders.sort(key=lambda child: search.rank(pool[child][0]) if child in pool else ())
    contenders.sort(key=lambda child: dominant_share.share(book, child), reverse=True)
    return next(filter(None, (_highest(search, pool, child) for child in contenders)), None)


def _passes(search: candidates.Search, victim: candidates.Victim, strategy: str) -> bool:
    own_side = {node.parent: node for node in search.queue.lineage()}
    theirs = next(node for node in victim.queue.lineage() if node.parent in own_side)
    book = search.tree.planned
    own_share = dominant_share.share(book, own_side[theirs.parent])
    if strategy == "LessThanInitialShare":
        return own_share < dominant_share.share(book, theirs)
    with candidates.gone(search.tree, [victim]):
        return own_share <= dominant_share.share(book, theirs)
