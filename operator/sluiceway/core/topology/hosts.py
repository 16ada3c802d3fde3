"""One node's capacity, and who takes it."""

import math
from collections.abc import Iterable
from dataclasses import dataclass, field

from sluiceway.api import nodes

Amounts = dict[str, int]

VICTIM = -(2.0**70)  # the priority of its claim, below all others


@dataclass(slots=True)
class Share:
    """One workload's part of a host. Its Pods are set against its claim, so that they count once."""

    claimed: Amounts = field(default_factory=dict)
    bound: Amounts = field(default_factory=dict)
    live: dict[str, int] = field(default_factory=dict)  # its Pods that are not terminating, by pod set
    priority: float = math.inf  # of its claim; infinite without one

    def total(self) -> Amounts:
        if not self.bound:
            return self.claimed
        return self.claimed | {name: max(size, self.claimed.get(name, 0)) for name, size in self.bound.items()}


class Host:
    """It exists while there is a Node of its name, or anything is taken from one."""

    __slots__ = ("available", "devices", "flavors", "foreign", "free", "name", "node", "shares", "shift")

    def __init__(self, name: str) -> None:
        self.name = name
        self.node: nodes.Node | None = None
        self.flavors: tuple[str, ...] = ()  # the topology flavors whose labels it has
        self.devices: Amounts = {}  # what its DRA devices offer
        self.foreign: Amounts = {}  # taken by Pods that name no Workload
        self.shares: dict[str, Share] = {}  # by the Workload's namespace/name
        self.free: Amounts = {}  # negative where more is taken than there is
        self.shift: Amounts = {}  # how `free` will change once victims have stopped and their preemptors started
        self.available = self.free  # free both now and then

    @property
    def allocatable(self) -> Amounts:
        """What a device plug-in lists goes before the devices that could stand in for it."""
        listed = self.node.allocatable if self.node else {}
        if not (self.devices and self.node):
            return listed
        return listed | {name: size for name, size in self.devices.items() if not listed.get(name)}

    @property
    def usable(self) -> bool:
        return self.node is not None and self.node.ready is True and self.node.schedulable

    def planned(self) -> Amounts:
        return added(dict(self.free), self.shift.items())

    def free_without(self, most_priority: float) -> Amounts:
        """What would be free without the claims of up to this priority."""
        free = self.free
        for share in self.shares.values():
            if share.claimed and share.priority <= most_priority:
                free = added(dict(free), share.total().items())
        return free


Spread = dict[Host, int]
Footprint = dict[Host, Amounts]


def added(total: Amounts, amounts: Iterable[tuple[str, int]], times: int = 1) -> Amounts:
    """Changes `total`, and keeps no zeros in it."""
    for name, size in amounts:
        if after := total.get(name, 0) + size * times:
            total[name] = after
        else:
            total.pop(name, None)
    return total


def least(first: Amounts, second: Amounts) -> Amounts:
    return {name: min(first.get(name, 0), second.get(name, 0)) for name in first.keys() | second.keys()}


def pods_in(free: Amounts, per_pod: Iterable[tuple[str, int]]) -> int:
    return max(0, min([free.get(name, 0) // size for name, size in per_pod]))


def covers(free: Amounts, amounts: Amounts) -> bool:
    for name, size in amounts.items():  # noqa: SIM110, as a generator takes three times as long
        if size > free.get(name, 0):
            return False
    return True
