"""In a strict queue, a workload for which capacity is set aside does not wait behind a head that cannot use that."""

from sluiceway.core.scheduler import nominations, rounds
from sluiceway.core.state.cluster_state import ClusterState
from sluiceway.core.state.queues import ClusterQueueState


def serve_one(state: ClusterState, queue: ClusterQueueState, now: float) -> bool:
    """True if one has started. Among those for which it is set aside, the order stays strict."""
    tree = queue.tree
    assert tree is not None and tree.set_aside is not None
    workload = tree.set_aside.goes_ahead(queue, now)
    if workload is None:
        return False
    head = nominations.at_once(nominations.nominate(queue, workload, now))
    if not (head.succeeds and head.access and head.access.is_within_grant(head.assignment.whole)):
        return False
    alone = rounds.Round(state, tree, {})
    alone.serve(head, fresh=True)
    return alone.started
