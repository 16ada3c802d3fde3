"""The quota and policy in ClusterQueues, Cohorts and QueuePolicies, read into integers and checked."""

import math
from dataclasses import dataclass, field

from sluiceway.api import models, quantity
from sluiceway.core.quota import quota_tree
from sluiceway.core.quota.quota_tree import FlavorResource


class InvalidSpecError(ValueError):
    """The message names the field."""


@dataclass(frozen=True, slots=True)
class ResourceGroup:
    resources: frozenset[str]
    flavors: tuple[str, ...]


@dataclass(frozen=True, slots=True)
class Limit:
    running: float = math.inf
    resources: dict[str, int] = field(default_factory=dict)


@dataclass(frozen=True, slots=True)
class Policy:
    reserve_after: int | None = None
    default_run: int | None = None
    max_run: int | None = None
    min_run: int = 0
    queue_limit: Limit | None = None
    local_limit: Limit | None = None
    compact: bool = False
    node_shares: tuple[models.NodeShare, ...] = ()


NO_POLICY = Policy()


def resource_groups(
    groups: tuple[models.ResourceGroup, ...],
) -> tuple[tuple[ResourceGroup, ...], dict[FlavorResource, quota_tree.Quota]]:
    read: list[ResourceGroup] = []
    quotas: dict[FlavorResource, quota_tree.Quota] = {}
    for index, group in enumerate(groups):
        path = f"spec.resourceGroups[{index}]"
        covered, flavors = frozenset(group.covered_resources), tuple(flavor.name for flavor in group.flavors)
        if any(covered & other.resources or set(flavors) & set(other.flavors) for other in read):
            raise InvalidSpecError(f"{path} repeats a resource or a flavor of an earlier group")
        if len(set(flavors)) != len(flavors) or not flavors:
            raise InvalidSpecError(f"{path}.flavors must list at least one flavor, and each only once")
        for flavor in group.flavors:
            if sorted(resource.name for resource in flavor.resources) != sorted(covered):
                raise InvalidSpecError(f"{path}: flavor {flavor.name} must list exactly the coveredResources")
            for resource in flavor.resources:
                quotas[flavor.name, resource.name] = _quota(f"{path}: {resource.name} of {flavor.name}", resource)
        read.append(ResourceGroup(covered, flavors))
    return tuple(read), quotas


def weight(fair_sharing: models.FairSharing | None) -> float:
    return _nanos("spec.fairSharing.weight", fair_sharing.weight) / quantity.NANO if fair_sharing else 1.0


def policy(spec: models.QueuePolicySpec) -> Policy:
    run, limits = spec.run_time or models.RunTime(), spec.limits or models.Limits()
    return Policy(
        reserve_after=spec.backfill.reserve_after_seconds if spec.backfill else None,
        default_run=run.default_seconds,
        max_run=run.max_seconds,
        min_run=run.min_seconds or 0,
        queue_limit=_limit("spec.limits.queue", limits.queue),
        local_limit=_limit("spec.limits.perLocalQueue", limits.per_local_queue),
        compact=spec.placement is not None and spec.placement.packing == "Compact",
        node_shares=spec.node_shares,
    )


def _limit(path: str, limit: models.Limit | None) -> Limit | None:
    if limit is None:
        return None
    resources = {name: _amount(f"{path}.resources.{name}", name, value) for name, value in limit.resources.items()}
    return Limit(math.inf if limit.running_workloads is None else limit.running_workloads, resources)


def _quota(path: str, resource: models.ResourceQuota) -> quota_tree.Quota:
    borrowing, lending = (
        None if value is None else _amount(path, resource.name, value)
        for value in (resource.borrowing_limit, resource.lending_limit)
    )
    return quota_tree.Quota(_amount(path, resource.name, resource.nominal_quota), borrowing, lending)


def _amount(path: str, resource: str, value: models.Quantity) -> int:
    return quantity.from_nanos(resource, _nanos(path, value))


def _nanos(path: str, value: models.Quantity) -> int:
    try:
        size = quantity.nanos(value)
    except quantity.QuantityError as error:
        raise InvalidSpecError(f"{path}: {error}") from error
    if size < 0:
        raise InvalidSpecError(f"{path}: {value} is negative")
    return size
