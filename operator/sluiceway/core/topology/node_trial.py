"""Free capacity on which something is tried out. It copies only the hosts that it changes."""

from collections.abc import Hashable

from sluiceway.core.topology import hosts
from sluiceway.core.topology.hosts import Amounts, Footprint, Host


class NodeTrial:
    """It starts from what is available, or with `without` from what would be free without claims up to that priority.

    It is valid until the hosts next change.
    """

    __slots__ = ("changed", "gone", "later", "log", "without")

    def __init__(self, changed: Footprint | None = None, *, without: float | None = None, later: bool = False) -> None:
        self.changed = changed or {}
        self.without = without
        # For the rules between pods, who is taken to have left.
        self.later = later  # all victims
        self.gone: set[Hashable] = set()  # as in `neighbours.Meant.workload`
        self.log: list[Host] = []  # of later changes

    def free(self, host: Host) -> Amounts:
        if (found := self.changed.get(host)) is not None:
            return found
        return host.available if self.without is None else host.free_without(self.without)

    def free_on(self, among: list[Host]) -> list[Amounts]:
        if self.without is None:
            return [self.changed.get(host, host.available) for host in among]
        return list(map(self.free, among))

    def give(self, footprint: Footprint, sign: int = 1) -> None:
        for host, amounts in footprint.items():
            self.changed[host] = hosts.added(dict(self.free(host)), amounts.items(), sign)
        self.log += footprint

    def release(self, workload: Hashable, footprint: Footprint, sign: int = 1) -> None:
        """It leaves, with all that it has. With -1, it is back."""
        self.give(footprint, sign)
        if sign > 0:
            self.gone.add(workload)
        else:
            self.gone.discard(workload)

    def take(self, footprint: Footprint) -> None:
        self.give(footprint, -1)

    def cap(self, most: Footprint) -> None:
        for host, amounts in most.items():
            self.changed[host] = hosts.least(self.free(host), amounts)
        self.log += most

    def holds(self, footprint: Footprint) -> bool:
        return all(host.usable and hosts.covers(self.free(host), amounts) for host, amounts in footprint.items())
