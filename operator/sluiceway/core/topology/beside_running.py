"""Where the pods that an elastic job adds may go, given where its others run."""

from sluiceway.api import names
from sluiceway.core.requests.demands import Demand
from sluiceway.core.topology.domains import DomainTree, Path
from sluiceway.core.topology.inventory import Inventory
from sluiceway.core.topology.node_filter import Mask

ANYWHERE: Mask = -1
NOWHERE: Mask = 0


def reaches(inventory: Inventory, tree: DomainTree, demand: Demand) -> list[Mask]:
    """The hosts to try, nearest first. With `required` the running pods' domain is the only choice."""
    paths = _paths(inventory, tree, demand) if demand.level else set()
    if not paths:
        # Where no Node is left to tell the domain, one may come back, or the running pods are moved first.
        is_adrift = demand.required and any(placement.leaves for placement in demand.beside)
        return [NOWHERE if is_adrift else ANYWHERE]
    narrowest = tree.layout.depth_of(demand.level)
    masks = [tree.within({path[:depth] for path in paths}) for depth in range(narrowest, 0, -1)]
    return masks[:1] if demand.required else [*masks, ANYWHERE]


def _paths(inventory: Inventory, tree: DomainTree, demand: Demand) -> set[Path]:
    paths: set[Path] = set()
    for placement in demand.beside:
        # One domain has all the pods of a `required` pod set, so the first that is still there will do.
        for values, _ in placement.leaves:
            if placement.levels == tree.layout.levels:
                paths.add(values)
            else:
                hosts = inventory.labelled(names.HOSTNAME, values[-1])
                paths.update(tree.layout.path_of(host.node) for host in hosts if host.node)
            inventory.spend(1)
            if paths and demand.required:
                return paths
    return paths
