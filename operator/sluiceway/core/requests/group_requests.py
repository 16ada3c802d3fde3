"""What a workload asks of one ClusterQueue's resource groups, and the flavors from which it may get that."""

from dataclasses import dataclass, field

from sluiceway.core.pending_reasons import PendingReason
from sluiceway.core.quota.quota_tree import Usage
from sluiceway.core.requests.demands import Demand


@dataclass(frozen=True, slots=True)
class GroupRequest:
    """Pod sets that must take one flavor for all they need from one resource group."""

    per_pod: dict[int, dict[str, int]]  # by the index of the pod set
    flavors: tuple[tuple[int, str], ...]  # those that the pods can run on, with their places in the group
    last_place: int
    placed: bool = False  # its flavors have a topology

    def amounts(self, counts: tuple[int, ...]) -> dict[str, int]:
        total: dict[str, int] = {}
        for index, per_pod in self.per_pod.items():
            for resource, amount in per_pod.items():
                total[resource] = total.get(resource, 0) + amount * counts[index]
        return total


@dataclass(frozen=True, slots=True)
class UsableFlavors:
    groups: tuple[GroupRequest, ...] = ()
    least: tuple[int, ...] = ()  # the smallest counts that it accepts
    never: PendingReason | None = None
    demands: dict[int, Demand] = field(default_factory=dict)  # of the pod sets that are placed, by their index

    def forced_usage(self) -> Usage:
        """What the group requests that have no choice of flavor need together, at the smallest counts."""
        usage: Usage = {}
        for group in self.groups:
            if len(group.flavors) == 1:
                for resource, amount in group.amounts(self.least).items():
                    pair = group.flavors[0][1], resource
                    usage[pair] = usage.get(pair, 0) + amount
        return usage
