"""Every Node and bound Pod that the manager was told of, and the flavors that group them."""

from collections import OrderedDict
from collections.abc import Callable, Hashable, Iterable, Sequence

from sluiceway.api import names, nodes, records
from sluiceway.core.inputs import catalog
from sluiceway.core.inputs.storage import Storage
from sluiceway.core.requests.bound_pods import BoundPod
from sluiceway.core.topology import hosts
from sluiceway.core.topology.domains import DomainTree, Layout
from sluiceway.core.topology.hosts import Amounts, Footprint, Host, Share
from sluiceway.core.topology.minded_labels import MindedLabels
from sluiceway.core.topology.neighbours import Meant, Neighbours
from sluiceway.core.topology.node_trial import NodeTrial
from sluiceway.core.topology.room import Room, Shape

ROOMS_KEPT = 128
_CHANGES_KEPT = 20_000


class Inventory:
    def __init__(self, spend: Callable[[int], None]) -> None:
        self.spend = spend  # hears of the steps that placement takes
        self.listed = False  # it has every Node and Pod
        self.layouts: dict[str, Layout] = {}  # by flavor
        self.hosts: dict[str, Host] = {}
        self.pods: dict[str, BoundPod] = {}  # by UID
        self.names: dict[str, str] = {}  # of the Nodes, by UID
        self.neighbours = Neighbours(self.pods)
        self.minded_labels = MindedLabels()
        self.storage = Storage(catalog.Catalog())
        self.failing: dict[str, set[str]] = {}  # hostnames, by the namespace that avoids them; "" for all
        self._device_claims: dict[str, Sequence[BoundPod]] = {}  # by Node
        self.shifting: dict[Host, None] = {}
        self.gained: set[str] = set()  # flavors that may have more room than when this was last emptied
        self.version = 0  # rises with every change in capacity
        self._changes: list[Host] = []  # the latest
        self._trees: dict[str, DomainTree] = {}
        self._rooms: OrderedDict[tuple[str, Shape, float | None], Room] = OrderedDict()
        self._by_label: dict[str, dict[str, list[Host]]] = {}

    def read_from(self, objects: catalog.Catalog) -> None:
        self.storage = Storage(objects)
        self.neighbours.namespace_labels = objects.namespace_labels

    # Reading

    def avoided_by(self, workload: records.Workload) -> frozenset[tuple[str, str]]:
        """The labels of the nodes that have refused its Pods, or on which jobs keep failing."""
        failing = (*self.failing.get("", ()), *self.failing.get(workload.namespace, ()))
        refusing = ((node.label, node.name) for node in workload.status.avoided_nodes)
        return frozenset([*refusing, *((names.HOSTNAME, name) for name in failing)])

    def tree(self, flavor: str) -> DomainTree:
        if flavor not in self._trees:
            members = [host for host in self.hosts.values() if flavor in host.flavors]
            self._trees[flavor] = DomainTree(self.layouts[flavor], members)
            self.spend(len(members))
        return self._trees[flavor]

    def room(self, tree: DomainTree, shape: Shape, trial: NodeTrial) -> Room:
        """Valid until the next call with this shape."""
        key = tree.layout.flavor, shape, trial.without
        room = self._rooms.pop(key, None)
        room = self._rooms[key] = room if room and room.tree is tree else Room(tree, shape)
        if len(self._rooms) > ROOMS_KEPT:
            self._rooms.popitem(last=False)
        behind, changes = self.version - room.seen_changes, self._changes
        self.spend(1 + room.follow(changes[len(changes) - behind :] if behind <= len(changes) else None, trial))
        room.seen_changes = self.version
        return room

    def is_current(self, tree: DomainTree) -> bool:
        return self._trees.get(tree.layout.flavor) is tree

    def has_counted(self, tree: DomainTree, shape: Shape, without: float | None) -> bool:
        """Whether `room` would cost next to nothing."""
        room = self._rooms.get((tree.layout.flavor, shape, without))
        return bool(room and room.tree is tree and self.is_current(tree) and self.version - room.seen_changes <= 32)

    def labelled(self, key: str, value: str) -> list[Host]:
        if key not in self._by_label:
            index = self._by_label[key] = {}
            for host in self.hosts.values():
                if host.node and key in host.node.labels:
                    index.setdefault(host.node.labels[key], []).append(host)
        return self._by_label[key].get(value, [])

    def layout_among(self, flavors: Iterable[str]) -> Layout | None:
        return next((self.layouts[flavor] for flavor in flavors if flavor in self.layouts), None)

    def planned(self) -> NodeTrial:
        """Once victims have stopped and their preemptors started."""
        return NodeTrial({host: host.planned() for host in self.shifting}, later=True)

    # What is stored

    def set_layout(self, flavor: str, layout: Layout | None) -> None:
        self.layouts.pop(flavor, None)
        if layout:
            self.layouts[flavor] = layout
        self._trees.pop(flavor, None)
        for host in self.hosts.values():
            others = tuple(each for each in host.flavors if each != flavor)
            host.flavors = (*others, flavor) if layout and host.node and layout.includes(host.node) else others
        self.version, self._changes = self.version + 1, []

    def set_node(self, name: str, node: nodes.Node | None) -> None:
        host = self._host(name)
        old, before = host.node, host.flavors
        if old:
            del self.names[old.uid]
        if node:
            self.names[node.uid] = name
        for key, index in self._by_label.items():
            if old and key in old.labels:
                index[old.labels[key]].remove(host)
                if not index[old.labels[key]]:
                    del index[old.labels[key]]
            if node and key in node.labels:
                index.setdefault(node.labels[key], []).append(host)
        hosts.added(host.free, host.allocatable.items(), -1)
        host.node = node
        hosts.added(host.free, host.allocatable.items())
        self.pods_changed()
        host.flavors = tuple(flavor for flavor, layout in self.layouts.items() if node and layout.includes(node))
        for flavor in (*before, *host.flavors):
            self._trees.pop(flavor, None)
            self.gained.add(flavor)  # even a loss can move what backfill has reserved
        self._changed(host, gain=False)

    def set_devices(self, name: str, offered: Amounts, claims: Sequence[BoundPod]) -> None:
        """`claims` are what is allocated of them."""
        before = self._device_claims.pop(name, [])
        if claims:
            self._device_claims[name] = claims
        if before != claims:
            for sign, counted in ((1, claims), (-1, before)):
                for claim in counted:
                    self.count_pod(claim, sign)
        host = self._host(name)
        changed = host.devices != offered
        hosts.added(host.free, host.allocatable.items(), -1)
        host.devices = dict(offered)
        hosts.added(host.free, host.allocatable.items())
        self._changed(host, gain=changed)

    def set_neighbour(self, uid: str, old: BoundPod | None, new: BoundPod | None) -> None:
        if new:
            self.minded_labels.note(new.traits)
        if self.neighbours.replace(uid, old, new):
            self.pods_changed()

    def set_meant(self, key: Hashable, meant: Meant | None) -> None:
        if meant:
            self.minded_labels.note(meant.traits)
        if self.neighbours.set_meant(key, meant):
            self.pods_changed()

    def pods_changed(self) -> None:
        """Rules between pods reach across flavors, and a Pod that comes can help as well as one that goes."""
        if self.neighbours.awaited:
            self.gained.update(self.layouts)

    def count_pod(self, pod: BoundPod, sign: int) -> Host:
        host = self._host(pod.node)
        if pod.workload:
            share = host.shares.setdefault(pod.workload, Share())
            before = dict(share.total())
            hosts.added(share.bound, pod.requests, sign)
            hosts.added(share.live, [(pod.pod_set, not pod.terminating)], sign)
            self._share_changed(host, pod.workload, before)
        else:
            hosts.added(host.foreign, pod.requests, sign)
            hosts.added(host.free, pod.requests, -sign)
            self._changed(host, gain=sign < 0)
        return host

    def forget_pods(self) -> None:
        """Host by host, which is quicker than Pod by Pod."""
        self.pods.clear()
        self.neighbours.forget_pods()
        self._device_claims.clear()
        for host in list(self.hosts.values()):
            for workload, share in list(host.shares.items()):
                before, share.bound, share.live = dict(share.total()), {}, {}
                self._share_changed(host, workload, before)
            hosts.added(host.free, host.foreign.items())
            host.foreign = {}
            self._changed(host, gain=False)

    # What is decided

    def claim(self, workload: str, old: Footprint, new: Footprint, priority: float) -> None:
        for host in old | new:
            share = host.shares.setdefault(workload, Share())
            before, was = dict(share.total()), share.priority
            hosts.added(share.claimed, old.get(host, {}).items(), -1)
            hosts.added(share.claimed, new.get(host, {}).items())
            share.priority = priority
            if priority != was and host in old and host in new:
                self._changed(host, gain=priority < was)
            self._share_changed(host, workload, before, counted_differently=host not in old or host not in new)

    def shift(self, footprint: Footprint, sign: int) -> None:
        """Note what victims will give back, or with -1 what a preemptor will take."""
        for host, amounts in footprint.items():
            if hosts.added(host.shift, amounts.items(), sign):
                self.shifting[host] = None
            else:
                self.shifting.pop(host, None)
            self._changed(host, gain=sign > 0)

    def _host(self, name: str) -> Host:
        return self.hosts.get(name) or self.hosts.setdefault(name, Host(name))

    def _share_changed(self, host: Host, workload: str, before: Amounts, counted_differently: bool = False) -> None:
        after = host.shares[workload].total()
        if not after:
            del host.shares[workload]
        if after != before or counted_differently:
            hosts.added(hosts.added(host.free, before.items()), after.items(), -1)
            self._changed(host, gain=not hosts.covers(after, before))

    def _changed(self, host: Host, *, gain: bool) -> None:
        host.available = hosts.least(host.free, host.planned()) if host.shift else host.free
        in_use = host.node or host.foreign or host.shares or host.shift or host.devices
        if not in_use and self.hosts.get(host.name) is host:
            del self.hosts[host.name]
        if host.flavors:
            if len(self._changes) > _CHANGES_KEPT:
                self._changes.clear()
            self._changes.append(host)
            self.version += 1
            self.gained.update(host.flavors if gain else ())
