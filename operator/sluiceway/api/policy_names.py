"""The names in a QueuePolicy that match nothing in its ClusterQueue, so that a part of it does nothing."""

import itertools
from collections.abc import Collection, Iterator
from typing import NamedTuple

from sluiceway.api import models, nearest

MOST_REPORTED = 5


class _Use(NamedTuple):
    field: str
    name: str
    known: Collection[str]
    lacking: str  # the words before the name


def unmatched(
    policy: models.QueuePolicySpec, queue: models.ClusterQueueSpec, local_queues: Collection[str] | None = None
) -> list[str]:
    """A sentence for each of the first few. LocalQueues are checked if those of the queue are given."""
    unknown = (use for use in _uses(policy, queue, local_queues) if use.name not in use.known)
    return [
        f"spec.{use.field} has no effect: the ClusterQueue has no {use.lacking} {use.name}"
        + nearest.hint(use.name, use.known)
        for use in itertools.islice(unknown, MOST_REPORTED)
    ]


def hint_for_node_shares(policy: models.QueuePolicySpec, queue: models.ClusterQueueSpec) -> str:
    """A wrong name there makes the policy invalid, which is reported already."""
    covered = {flavor.name: group.covered_resources for group in queue.resource_groups for flavor in group.flavors}
    for share in policy.node_shares:
        if share.flavor not in covered:
            return nearest.hint(share.flavor, covered)
        for resource in share.resources:
            if resource not in covered[share.flavor]:
                return nearest.hint(resource, covered[share.flavor])
    return ""


def _uses(
    policy: models.QueuePolicySpec, queue: models.ClusterQueueSpec, local_queues: Collection[str] | None
) -> Iterator[_Use]:
    covered = {resource for group in queue.resource_groups for resource in group.covered_resources}
    limits = policy.limits or models.Limits()
    by_scope = {"queue": limits.queue, "perLocalQueue": limits.per_local_queue, "perUser": limits.per_user}
    for scope, limit in by_scope.items():
        for resource in limit.resources if limit else {}:
            if resource != "pods":  # they are counted with or without quota
                yield _Use(f"limits.{scope}.resources[{resource}]", resource, covered, "quota for")
    for budget in policy.budgets:
        yield _Use(f"budgets[{budget.name}]", budget.resource, covered, "quota for")
        if budget.scope == "LocalQueue" and local_queues is not None:
            for name in budget.names:
                yield _Use(f"budgets[{budget.name}].names[{name}]", name, local_queues, "LocalQueue")
