"""Which of a workload's nodes have failed, and new places for the pods that were on them."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import replace

from sluiceway.api.placements import Placement, Values
from sluiceway.core.requests.demands import Demand, Layers
from sluiceway.core.topology import claims, node_filter, placing
from sluiceway.core.topology.claims import Claim, Part
from sluiceway.core.topology.domains import Path
from sluiceway.core.topology.hosts import Host
from sluiceway.core.topology.inventory import Inventory
from sluiceway.core.topology.node_trial import NodeTrial


def failed(inventory: Inventory, claim: Claim, part: Part) -> list[Values]:
    """A node that is gone has failed at once. One that is unready or tainted has, once no Pod is alive on it."""
    if not part.per_host:
        return []
    layout = inventory.layout_among(part.flavors)
    tolerations = part.demand.needs.tolerations + (layout.tolerations if layout else ())

    def has_failed(host: Host) -> bool:
        node = host.node
        if node is None or node.ready is None:
            return True
        troubled = not node.ready or (node.taints and node_filter.untolerated(node.taints, tolerations))
        return bool(troubled) and not any(claims.live_pods(claim, each, host) for each in claim.parts)

    return [values for values in part.held if all(map(has_failed, part.at[values]))]


def replaced(inventory: Inventory, claim: Claim, trial: NodeTrial) -> dict[str, Placement] | None:
    """The new placements of the pod sets that lost pods. None unless all of those pods find a place."""
    lost = {part.demand.name: set(failed(inventory, claim, part)) for part in claim.parts}
    menders = [_Mender(inventory, part, lost[part.demand.name], trial) for part in claim.parts if part.per_host]
    for mender in menders:
        group = mender.demand.group
        mates = [each for each in menders if each is mender or (group and each.demand.group == group)]
        if mender.missing and not mender.mend([path for each in mates for path in each.alive]):
            return None
    return {each.demand.name: each.placement() for each in menders if lost[each.demand.name]}


class _Mender:
    def __init__(self, inventory: Inventory, part: Part, lost: set[Values], trial: NodeTrial) -> None:
        self._inventory, self._part, self._trial, self.demand = inventory, part, trial, part.demand
        self._layout = layout = inventory.layout_among(part.flavors)
        self.missing = sum(count for values, count in part.placement.leaves if values in lost)
        self.alive = Counter[Path]()
        self._leaves: dict[Values, tuple[Path, int]] = {}
        path: Path = ()
        for values, count in part.placement.leaves:
            if values not in lost:
                node = next((host.node for host in part.at[values] if host.node), None)
                if node and layout:  # a leaf that was given back, and whose node is gone, keeps its rank
                    path = layout.path_of(node)
                    self.alive[path] += count
                self._leaves[values] = path, count

    def placement(self) -> Placement:
        in_order = sorted(self._leaves.items(), key=lambda leaf: leaf[1][0])
        return Placement(self._part.placement.levels, tuple((values, count) for values, (_, count) in in_order))

    def mend(self, beside: list[Path]) -> bool:
        """`beside` are the surviving pods of the pod set and its group."""
        layout, demand = self._layout, self.demand
        if layout is None or not layout.per_host or demand.misfit(layout.levels) or demand.has_uneven_layers:
            return False
        for position in reversed(range(len(demand.layers))):
            if not self._complete_slices(demand.layers[position:], layout.depth_of(demand.layers[position][0])):
                return False
        depth = layout.depth_of(demand.level) if demand.level and beside else 0
        return not self.missing or any(self._put(demand, self.missing, each) for each in self._reaches(beside, depth))

    def _reaches(self, beside: list[Path], depth: int) -> Iterator[set[Path]]:
        """With `preferred`, the survivors' domains are widened level by level."""
        for each in [depth] if self.demand.required else range(depth, -1, -1):
            yield {path[:each] for path in beside} or {()}

    def _complete_slices(self, layers: Layers, depth: int) -> bool:
        """The rest of a broken slice goes to the domain that holds its survivors. If it can, all that was lost does."""
        size, pods_in = layers[0][1], Counter[Path]()
        for path, count in self.alive.items():
            pods_in[path[:depth]] += count
        broken = {path: -count % size for path, count in sorted(pods_in.items()) if count % size}
        inner = replace(self.demand, layers=layers[1:])
        if len(broken) == 1 and self.missing % size and self._put(inner, self.missing, set(broken)):
            return True
        return all(not self.missing or self._put(inner, min(n, self.missing), {path}) for path, n in broken.items())

    def _put(self, demand: Demand, count: int, paths: set[Path]) -> bool:
        assert self._layout is not None
        tree = self._inventory.tree(self._layout.flavor)
        step = placing.Step(tree, demand, count, within=tree.within(paths))
        placed = placing.Problem(self._inventory, [step]).place(self._trial)
        if placed is None:
            return False
        self._trial.take(placed.footprint)
        self.missing -= count
        for host, pods in placed.spreads[demand.name][1].items():
            assert host.node is not None
            path = tree.layout.path_of(host.node)
            values = tuple(host.node.labels.get(level, "") for level in self._part.placement.levels)
            self._leaves[values] = path, self._leaves.get(values, (path, 0))[1] + pods
            self.alive[path] += pods
        return True
