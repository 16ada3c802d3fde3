"""The names in a QueuePolicy that match nothing in its ClusterQueues, so that a part of it does nothing."""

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
    policy: models.QueuePolicySpec, queues: Collection[models.ClusterQueueSpec], local_queues: Collection[str]
) -> list[str]:
    """A sentence for each of the first few. It is enough that one of the policy's queues has a name."""
    unknown = (use for use in _uses(policy, queues, local_queues) if use.name not in use.known)
    subject = "the ClusterQueue has" if len(queues) == 1 else "its ClusterQueues have"
    return [
        f"spec.{use.field} has no effect: {subject} no {use.lacking} {use.name}" + nearest.hint(use.name, use.known)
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
    policy: models.QueuePolicySpec, queues: Collection[models.ClusterQueueSpec], local_queues: Collection[str]
) -> Iterator[_Use]:
    groups = [group for queue in queues for group in queue.resource_groups]
    covered = {resource for group in groups for resource in group.covered_resources}
    for share in policy.node_shares:
        field = f"nodeShares[{share.flavor}]"
        with_flavor = [group for group in groups if any(flavor.name == share.flavor for flavor in group.flavors)]
        if not with_flavor:
            yield _Use(field, share.flavor, {flavor.name for group in groups for flavor in group.flavors}, "flavor")
            continue
        in_flavor = {resource for group in with_flavor for resource in group.covered_resources}
        for resource in share.resources:
            yield _Use(f"{field}.resources[{resource}]", resource, in_flavor, "quota in that flavor for")
    limits = policy.limits or models.Limits()
    by_scope = {"queue": limits.queue, "perLocalQueue": limits.per_local_queue, "perUser": limits.per_user}
    for scope, limit in by_scope.items():
        for resource in limit.resources if limit else {}:
            if resource != "pods":  # they are counted with or without quota
                yield _Use(f"limits.{scope}.resources[{resource}]", resource, covered, "quota for")
    for budget in policy.budgets:
        yield _Use(f"budgets[{budget.name}]", budget.resource, covered, "quota for")
        if budget.scope == "LocalQueue":
            for name in budget.names:
                yield _Use(f"budgets[{budget.name}].names[{name}]", name, local_queues, "LocalQueue")
