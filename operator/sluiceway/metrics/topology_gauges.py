"""Free capacity in each topology flavor. No domain or node has a series, so their number does not matter."""

from collections.abc import Callable

from sluiceway.core import view
from sluiceway.metrics import families, kueue_gauges
from sluiceway.metrics.families import Rows
from sluiceway.metrics.snapshots import Snapshot

TABLE = families.Table("Nodes and racks")


def _by_resource(seen: Snapshot, amount: Callable[[view.ResourceRoom], int]) -> Rows:
    for flavor, headroom in seen.headroom.items():
        for resource, room in headroom.resources.items():
            yield (flavor, resource), kueue_gauges.natural(resource, amount(room))


def _by_level(seen: Snapshot, value: Callable[[str, view.LevelRoom], float]) -> Rows:
    for flavor, headroom in seen.headroom.items():
        for resource, room in headroom.resources.items():
            yield from (((flavor, level, resource), value(resource, each)) for level, each in room.levels.items())


@TABLE.reads("sluiceway_topology_allocatable", "flavor resource")
def _allocatable(seen: Snapshot) -> Rows:
    """What the nodes of a flavor with a Topology offer, of each resource that it has quota for. Those that are not
    ready, cordoned or set apart by a taint are left out. Flavors can share nodes, so do not add them up."""
    return _by_resource(seen, lambda room: room.allocatable)


@TABLE.reads("sluiceway_topology_free", "flavor resource")
def _free(seen: Snapshot) -> Rows:
    """The part of that which no placed workload and no other Pod takes."""
    return _by_resource(seen, lambda room: room.free)


@TABLE.reads("sluiceway_topology_domains", "flavor level")
def _domains(seen: Snapshot) -> Rows:
    """The blocks, racks or nodes that a level has. `level` is its node label."""
    return (((flavor, level), n) for flavor, room in seen.headroom.items() for level, n in room.domains.items())


@TABLE.reads("sluiceway_topology_avoided_nodes", "flavor")
def _avoided(seen: Snapshot) -> Rows:
    """Nodes on which several jobs failed in a row, and which some or all namespaces are kept off for now."""
    return (((flavor,), room.avoided) for flavor, room in seen.headroom.items())


@TABLE.reads("sluiceway_topology_unused_domains", "flavor level resource")
def _unused(seen: Snapshot) -> Rows:
    """Those in which none of the resource is taken."""
    return _by_level(seen, lambda resource, room: room.unused_domains)


@TABLE.reads("sluiceway_topology_most_free", "flavor level resource")
def _most_free(seen: Snapshot) -> Rows:
    """The most that is free in one domain: the largest job of small pods that can require this level now. Its
    selectors and other resources may hold a job to less."""
    return _by_level(seen, lambda resource, room: kueue_gauges.natural(resource, room.most_free))


@TABLE.reads("sluiceway_topology_most_free_in_whole_nodes", "flavor level resource")
def _most_in_whole_nodes(seen: Snapshot) -> Rows:
    """The same for a job whose pods each take all that a node has of the resource."""
    return _by_level(seen, lambda resource, room: kueue_gauges.natural(resource, room.most_in_whole_nodes))
