"""The quota in ClusterQueues and Cohorts, read into integers and checked."""

from dataclasses import dataclass

from sluiceway.api import models, quantity
from sluiceway.core.quota import quota_tree
from sluiceway.core.quota.quota_tree import FlavorResource


class InvalidSpecError(ValueError):
    """The message names the field."""


@dataclass(frozen=True, slots=True)
class ResourceGroup:
    resources: frozenset[str]
    flavors: tuple[str, ...]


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
    return nanos("spec.fairSharing.weight", fair_sharing.weight) / quantity.NANO if fair_sharing else 1.0


def _quota(path: str, resource: models.ResourceQuota) -> quota_tree.Quota:
    borrowing, lending = (
        None if value is None else amount(path, resource.name, value)
        for value in (resource.borrowing_limit, resource.lending_limit)
    )
    return quota_tree.Quota(amount(path, resource.name, resource.nominal_quota), borrowing, lending)


def amount(path: str, resource: str, value: models.Quantity) -> int:
    return quantity.from_nanos(resource, nanos(path, value))


def nanos(path: str, value: models.Quantity) -> int:
    try:
        size = quantity.nanos(value)
    except quantity.QuantityError as error:
        raise InvalidSpecError(f"{path}: {error}") from error
    if size < 0:
        raise InvalidSpecError(f"{path}: {value} is negative")
    return size
