"""New places for those that a workload has lost."""

from collections import Counter
from collections.abc import Iterator, Mapping
from dataclasses import replace

from sluiceway.api.placements import Placement, Values
from sluiceway.core.requests.demands import Demand, Layers
from sluiceway.core.topology import placing
from sluiceway.core.topology.claims import Claim, Part
from sluiceway.core.topology.domains import Path
from sluiceway.core.topology.inventory import Inventory
from sluiceway.core.topology.neighbours import Meant
from sluiceway.core.topology.node_trial import NodeTrial


def replaced(
    inventory: Inventory, claim: Claim, lost: Mapping[str, Counter[Values]], avoided: frozenset[tuple[str, str]]
) -> dict[str, Placement] | None:
    """The new placements of the pod sets that lost places. None unless all of those are found elsewhere."""
    trial = NodeTrial()
    trial.gone.add(claim.key)  # the rules between pods see only those of its pods that stay
    parts = [part for part in claim.parts if part.per_host]
    lost = {**lost, **_adrift(parts, lost)}
    staying = [meant for part in claim.parts if (meant := _staying(claim, part, lost[part.demand.name]))]
    menders = [_Mender(inventory, part, lost[part.demand.name], trial, avoided, staying) for part in parts]
    for mender in menders:
        mates = [other for other in menders if _go_together(mender.demand, other.demand)]
        if mender.missing and not mender.mend([path for mate in mates for path in mate.alive]):
            return None
    return {mender.demand.name: mender.placement() for mender in menders if lost[mender.demand.name]}


def _go_together(one: Demand, other: Demand) -> bool:
    return one is other or (bool(one.group) and one.group == other.group)


def _adrift(parts: list[Part], lost: Mapping[str, Counter[Values]]) -> dict[str, Counter[Values]]:
    """Where no Node is left to tell the required domain, all places move together. One that is gone may come back."""

    def is_anchored(part: Part) -> bool:
        kept = (values for values, count in part.placement.leaves if count > lost[part.demand.name][values])
        return any(host.node for values in kept for host in part.at[values])

    adrift: dict[str, Counter[Values]] = {}
    for part in parts:
        mates = [other for other in parts if _go_together(part.demand, other.demand)]
        if part.demand.required and lost[part.demand.name] and not any(map(is_anchored, mates)):
            # Also those of finished pods, which the next leader cannot tell from the others.
            adrift |= {mate.demand.name: Counter(dict(mate.placement.leaves)) for mate in mates}
    return adrift


def _staying(claim: Claim, part: Part, lost: Counter[Values]) -> Meant | None:
    leaving = Counter({host.name: count for values, count in lost.items() for host in part.at[values]})
    pod = part.demand.traits
    return Meant(pod, None, part.demand.name, Counter(part.spread) - leaving) if pod else None


class _Mender:
    def __init__(
        self,
        inventory: Inventory,
        part: Part,
        lost: Counter[Values],
        trial: NodeTrial,
        avoided: frozenset[tuple[str, str]],
        staying: list[Meant],
    ) -> None:
        self._staying = staying
        self._inventory = inventory
        self._part = part
        self._trial = trial
        self.demand = replace(part.demand, avoided=part.demand.avoided | avoided)
        self._layout = layout = inventory.layout_among(part.flavors)
        self.missing = lost.total()
        self.alive = Counter[Path]()
        self._leaves: dict[Values, tuple[Path, int]] = {}
        path: Path = ()
        for values, assigned in part.placement.leaves:
            count = assigned - lost[values]
            if count > 0:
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
        placed, stuck = placing.Problem(self._inventory, [step]).attempt(self._trial, beside=self._staying)
        if stuck:
            return False
        self._staying += placed.pods
        self._trial.take(placed.footprint)
        self.missing -= count
        for host, pods in placed.spreads[demand.name][1].items():
            assert host.node is not None
            path = tree.layout.path_of(host.node)
            values = tuple(host.node.labels.get(level, "") for level in self._part.placement.levels)
            self._leaves[values] = path, self._leaves.get(values, (path, 0))[1] + pods
            self.alive[path] += pods
        return True
