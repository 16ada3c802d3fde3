"""Which QueuePolicy a ClusterQueue has. It has one at most, whole: policies are never merged.

One without a selector that bears the queue's name comes first. Then comes the selector with the most requirements, so
that `{}` serves as a default, and among equals the first name.
"""

from sluiceway.api import models, selectors
from sluiceway.core.state.cluster_state import ClusterState


def of_queue(state: ClusterState, name: str) -> models.QueuePolicy | None:
    named = state.catalog.policies.get(name)
    if named and named.spec.cluster_queue_selector is None:
        return named
    queue = state.catalog.cluster_queues.get(name)
    if queue is None:
        return None
    selecting = (policy for policy in state.selecting_policies.values() if selects(policy, queue))
    return min(selecting, key=lambda policy: (-(requirements(policy) or 0), policy.metadata.name), default=None)


def selects(policy: models.QueuePolicy, queue: models.ClusterQueue) -> bool:
    return selectors.matches(policy.spec.cluster_queue_selector, queue.metadata.labels)


def requirements(policy: models.QueuePolicy) -> int | None:
    selector = policy.spec.cluster_queue_selector
    return None if selector is None else len(selector.match_labels) + len(selector.match_expressions)


def wanted_by(state: ClusterState, policy: models.QueuePolicy) -> list[str]:
    """The queues that it names or selects, whichever policy they have."""
    if policy.spec.cluster_queue_selector is None:
        return [policy.metadata.name] if policy.metadata.name in state.forest.queues else []
    return sorted(name for name, queue in state.catalog.cluster_queues.items() if selects(policy, queue))
