"""From a stored topologyAssignment, which names label values, to the capacity that it takes from hosts."""

import functools
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from typing import NamedTuple

from sluiceway.api import models, names, nodes
from sluiceway.api.placements import Placement, Values
from sluiceway.core.requests.demands import Demand
from sluiceway.core.topology import hosts
from sluiceway.core.topology.hosts import Footprint, Host
from sluiceway.core.topology.inventory import Inventory
from sluiceway.core.topology.neighbours import Meant


@dataclass(slots=True)
class Part:
    """One pod set's."""

    demand: Demand
    flavors: tuple[str, ...]
    placement: Placement
    left: int  # its pods that are not reclaimable
    spread: dict[str, int]  # by the name of the Node
    held: dict[Values, int]  # the leaves, less what has been given back
    at: dict[Values, list[Host]] = field(default_factory=dict)

    @property
    def per_host(self) -> bool:
        return self.placement.levels[-1] == names.HOSTNAME


class Homeless(NamedTuple):
    """Pods of one pod set that exist and have no place."""

    pods: int
    since: float


@dataclass(eq=False, slots=True)
class Claim:
    uid: str
    key: str
    source: object  # all that it was derived from
    parts: list[Part]
    priority: int
    leaving: bool = False  # it is a victim, so its capacity is planned for a preemptor
    follows_pods: bool = False  # where its Pods are bound can change what it takes
    footprint: Footprint = field(default_factory=dict)
    promised: Footprint = field(default_factory=dict)  # while it is leaving
    # What the workload's Pods have shown, until a second pass has acted on it and the status has it.
    homeless: dict[str, Homeless] = field(default_factory=dict)  # by pod set
    refused: dict[str, models.AvoidedNode] = field(default_factory=dict)  # by name

    def overbooks(self) -> bool:
        """Whether the claims alone, on a host that it names, exceed what the Node has."""
        for part in self.parts:
            for host in (each[0] for each in part.at.values() if part.per_host and len(each) == 1):
                claimed: hosts.Amounts = {}
                for share in host.shares.values():
                    hosts.added(claimed, ((name, share.claimed.get(name, 0)) for name, _ in part.demand.per_pod))
                if host.node and len(host.shares) > 1 and not hosts.covers(host.allocatable, claimed):
                    return True
        return False

    def taken(self) -> Footprint:
        """What would be free without it. Its Pods may be larger than it was told."""
        return {host: host.shares[self.key].total() for host in self.footprint}


class Claims:
    def __init__(self, inventory: Inventory) -> None:
        self._inventory = inventory
        self.by_key: dict[str, Claim] = {}
        self.stale: dict[Claim, None] = {}  # the Nodes that they name have changed
        self._by_leaf: dict[str, dict[str, dict[Claim, None]]] = {}  # by the last level and its value

    def replace(self, old: Claim | None, new: Claim | None) -> None:
        """Only the difference reaches the hosts."""
        if old:
            self._unlist(old)
        if new:
            new.footprint, new.promised = (old.footprint, old.promised) if old else ({}, {})
            new.refused = old.refused if old else {}
            self.by_key[new.key] = new
            for level, value in _leaves(new):
                self._by_leaf.setdefault(level, {}).setdefault(value, {})[new] = None
            self.refresh(new)
        elif old:
            old.leaving = False
            self._charge(old, {})

    def _unlist(self, claim: Claim) -> None:
        if self.by_key.get(claim.key) is claim:
            del self.by_key[claim.key]
            self._inventory.neighbours.priorities.pop(claim.key, None)
        for level, value in set(_leaves(claim)):
            del self._by_leaf[level][value][claim]
            if not self._by_leaf[level][value]:
                del self._by_leaf[level][value]
        self.stale.pop(claim, None)

    def set_leaving(self, claim: Claim, *, leaving: bool) -> None:
        claim.leaving = leaving
        self._inventory.pods_changed()
        self._charge(claim, claim.footprint)

    def node_changed(self, node: nodes.Node) -> None:
        for level, by_value in self._by_leaf.items():
            self.stale |= by_value.get(node.labels.get(level, ""), {})
        self.stale |= self._by_leaf.get(names.HOSTNAME, {}).get(node.name, {})

    def pod_arrived(self, host: Host) -> None:
        """Pods that were only counted on this host may have to be counted on another of their leaf."""
        if host.shares and min(host.free.values(), default=0) < 0:
            claims = (self.by_key.get(key) for key in host.shares)
            self.stale.update((claim, None) for claim in claims if claim and claim.follows_pods)

    def refresh(self, claim: Claim) -> None:
        self.stale.pop(claim, None)
        footprint: Footprint = {}
        claim.follows_pods = False
        for part in claim.parts:
            part.at = {values: self._hosts_of(claim, part, values) for values, _ in part.placement.leaves}
            _give_back(claim, part)
            spread: dict[str, int] = {}
            for values, count in part.held.items():
                claim.follows_pods |= len(part.at[values]) > 1
                for host, pods in _spread(claim, part, part.at[values], count):
                    spread[host.name] = pods
                    hosts.added(footprint.setdefault(host, {}), part.demand.per_pod, pods)
            part.spread = spread
            self._inventory.spend(1 + len(part.at))
        self._charge(claim, footprint)

    def _charge(self, claim: Claim, footprint: Footprint) -> None:
        inventory = self._inventory
        inventory.shift(claim.promised, -1)
        inventory.claim(claim.key, claim.footprint, footprint, hosts.VICTIM if claim.leaving else claim.priority)
        claim.footprint = footprint
        listed = self.by_key.get(claim.key) is claim
        if listed:
            inventory.neighbours.priorities[claim.key] = hosts.VICTIM if claim.leaving else claim.priority
        for part in claim.parts:
            pod = part.demand.traits
            meant = Meant(pod, claim.key, part.demand.name, part.spread) if pod and listed else None
            inventory.set_meant((claim.uid, part.demand.name), meant)
        claim.promised = {host: dict(amounts) for host, amounts in claim.taken().items()} if claim.leaving else {}
        inventory.shift(claim.promised, 1)

    def _hosts_of(self, claim: Claim, part: Part, values: Values) -> list[Host]:
        levels, inventory = part.placement.levels, self._inventory
        found = inventory.labelled(levels[-1], values[-1])
        if len(found) == 1 and part.per_host:
            return list(found)
        if not found and part.per_host:  # only its hostname label may have changed
            known = [*part.at.get(values, ()), inventory.hosts.get(values[-1])]
            return [host for host in known if host and host.node][:1]
        layout = inventory.layout_among(part.flavors)
        labels: Mapping[str, str] = {**(layout.node_labels if layout else {}), **dict(zip(levels, values, strict=True))}
        claim.follows_pods |= len(found) > 1
        # After an edit of the flavor's labels, its Pods may run on nodes that the flavor no longer has.
        return [
            host
            for host in found
            if host.node and (labels.items() <= host.node.labels.items() or live_pods(claim, part, host))
        ]


def live_pods(claim: Claim, part: Part, host: Host) -> int:
    share = host.shares.get(claim.key)
    return share.live.get(part.demand.name, 0) if share else 0


def _leaves(claim: Claim) -> Iterator[tuple[str, str]]:
    return ((part.placement.levels[-1], values[-1]) for part in claim.parts for values, _ in part.placement.leaves)


def _give_back(claim: Claim, part: Part) -> None:
    """Which pods are the reclaimable ones is known only once all the others are seen on their nodes."""
    held = part.held
    if part.left < sum(held.values()):
        claim.follows_pods = True
        live = {values: min(n, sum(live_pods(claim, part, h) for h in part.at[values])) for values, n in held.items()}
        kept = live if sum(live.values()) >= part.left else held
        part.held = {values: min(count, part.left) for values, count in kept.items() if count and part.left}


def _spread(claim: Claim, part: Part, among: list[Host], count: int) -> list[tuple[Host, int]]:
    """In a leaf of several nodes, kube-scheduler chooses. Until it has, the pods are counted where they fit."""
    if len(among) <= 1:
        return [(host, count) for host in among]
    per_pod, spread = part.demand.per_pod, dict.fromkeys(among, 0)

    def with_own(host: Host) -> int:
        own = max(before(host) if host in claim.footprint else 0, live_pods(claim, part, host))
        return hosts.pods_in(hosts.added(dict(host.free), per_pod, own), per_pod) if host.usable else 0

    def before(host: Host) -> int:
        return part.spread.get(host.name, 0)

    for most in (functools.partial(live_pods, claim, part), lambda h: min(before(h), with_own(h)), with_own, before):
        for host in among if count else ():
            more = min(count, max(0, most(host) - spread[host]))
            spread[host], count = spread[host] + more, count - more
    spread[among[0]] += count
    return [(host, pods) for host, pods in spread.items() if pods]
