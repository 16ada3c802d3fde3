"""The quota and policy in ClusterQueues, Cohorts and QueuePolicies, read into integers and checked."""

import dataclasses
import math
from dataclasses import dataclass, field

from sluiceway.api import models, quantity
from sluiceway.core.inputs import usage_specs
from sluiceway.core.quota import quota_tree
from sluiceway.core.quota.quota_tree import FlavorResource

_REMEMBERED_HALF_LIVES, _REMEMBERED_DAYS = 4, 90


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
    aging: usage_specs.Aging | None = None
    # These need the ledger.
    user_limit: Limit | None = None
    budgets: tuple[usage_specs.Budget, ...] = ()
    user_turns: bool = False
    past_borrowing: bool = False
    half_life: int = 7

    @property
    def needs_ledger(self) -> bool:
        return bool(self.user_limit or self.budgets or self.user_turns or self.past_borrowing)

    @property
    def counts_users(self) -> bool:
        return self.user_turns or self.user_limit is not None

    def without_ledger(self) -> "Policy":
        return dataclasses.replace(self, user_limit=None, budgets=(), user_turns=False, past_borrowing=False)

    def remembers_from(self, today: int) -> int:
        return today - min(_REMEMBERED_HALF_LIVES * self.half_life, _REMEMBERED_DAYS)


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
    sharing, aging = spec.fair_share or models.FairShare(), spec.aging
    return Policy(
        reserve_after=spec.backfill.reserve_after_seconds if spec.backfill else None,
        default_run=run.default_seconds,
        max_run=run.max_seconds,
        min_run=run.min_seconds or 0,
        queue_limit=_limit("spec.limits.queue", limits.queue),
        local_limit=_limit("spec.limits.perLocalQueue", limits.per_local_queue),
        compact=spec.placement is not None and spec.placement.packing == "Compact",
        node_shares=spec.node_shares,
        aging=usage_specs.Aging(aging.to_priority, _within("spec.aging.seconds", aging.seconds, 10)) if aging else None,
        user_limit=_limit("spec.limits.perUser", limits.per_user),
        budgets=tuple(_budget(each, spec.budgets) for each in spec.budgets),
        user_turns=sharing.users,
        past_borrowing=sharing.past_borrowing,
        half_life=_within("spec.fairShare.halfLifeDays", sharing.half_life_days, 1, 30),
    )


def asks_for_ledger(spec: models.QueuePolicySpec) -> bool:
    sharing = spec.fair_share or models.FairShare()
    return bool(spec.budgets or sharing.users or sharing.past_borrowing or (spec.limits and spec.limits.per_user))


def _budget(budget: models.Budget, all_budgets: tuple[models.Budget, ...]) -> usage_specs.Budget:
    def measure(each: models.Budget) -> tuple[str, str, str | int]:
        return each.scope, each.resource, each.rolling_days or each.period or "Month"

    path = f"spec.budgets[{budget.name}]"
    if budget.rolling_days is not None:
        _within(f"{path}.rollingDays", budget.rolling_days, 1, _REMEMBERED_DAYS)
        if budget.period:
            raise InvalidSpecError(f"{path}.rollingDays: cannot be set beside period")
    if budget.names and budget.scope == "ClusterQueue":
        raise InvalidSpecError(f"{path}.names: needs the scope LocalQueue or User")
    if budget.scope == "LocalQueue" and not all("/" in name for name in budget.names):
        raise InvalidSpecError(f"{path}.names: write each LocalQueue as namespace/name")
    limit = quantity.from_nanos(budget.resource, _nanos(f"{path}.hours", budget.hours) * 3600)
    return usage_specs.Budget(
        name=budget.name,
        scope=budget.scope,
        names=frozenset(budget.names),
        besides=frozenset(name for each in all_budgets if measure(each) == measure(budget) for name in each.names),
        resource=budget.resource,
        limit=limit,
        warn_at=-(-limit * _within(f"{path}.warnAtPercent", budget.warn_at_percent, 1, 100) // 100),
        period=measure(budget)[2],
        when_spent=budget.when_spent,
    )


def _within(path: str, value: int, least: int, most: int = 2**31 - 1) -> int:
    """The API server checks the same, but a file for `simulate` has not been through it."""
    if not least <= value <= most:
        raise InvalidSpecError(f"{path}: must be from {least} to {most}")
    return value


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
