"""Placing a whole workload: one pod set or group after the other, each on what the earlier ones left."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from sluiceway.api import names, placements
from sluiceway.core.requests.demands import Demand
from sluiceway.core.topology import filling, hosts
from sluiceway.core.topology.domains import DomainTree
from sluiceway.core.topology.hosts import Footprint, Spread
from sluiceway.core.topology.inventory import Inventory
from sluiceway.core.topology.node_filter import Mask
from sluiceway.core.topology.node_trial import NodeTrial
from sluiceway.core.topology.room import Pods, Shape


class Wanted(NamedTuple):
    demand: Demand
    flavor: str
    pods: int


@dataclass(slots=True)
class Placed:
    spreads: dict[str, tuple[DomainTree, Spread]] = field(default_factory=dict)  # by pod set, in path order
    footprint: Footprint = field(default_factory=dict)

    def by_name(self) -> dict[str, dict[str, int]]:
        """Pods by pod set and Node, for where the assignment names only wider domains."""
        pooled = {name: spread for name, (tree, spread) in self.spreads.items() if not tree.layout.per_host}
        return {name: {host.name: count for host, count in spread.items()} for name, spread in pooled.items()}


class Step:
    """One pod set, or a group's workers with their leader."""

    def __init__(
        self,
        tree: DomainTree,
        workers: Demand,
        count: int,
        leader: Demand | None = None,
        within: Mask = -1,
        *,
        compact: bool = False,
    ) -> None:
        self.tree, self.workers, self.count, self.leader = tree, workers, count, leader
        layout, last = tree.layout, len(tree.layout.levels)
        layers = tuple((layout.depth_of(level), size) for level, size in workers.layers)
        self.shape = Shape(
            Pods(workers.per_pod, tree.filter.allowed(workers) & within),
            Pods(leader.per_pod, tree.filter.allowed(leader) & within) if leader else None,
            layers or ((last, 1),),
        )
        depth = layout.depth_of(workers.level) if workers.level else 1 if layers else last
        self.rules = filling.Rules(depth, workers.required, workers.unconstrained, compact)
        self.slices = -(-count // self.shape.layers[0][1])

    @property
    def bound_depth(self) -> int:
        """The depth at which one domain must hold it all."""
        return self.rules.depth if self.rules.required else 0


class Problem:
    def __init__(self, inventory: Inventory, steps: Sequence[Step]) -> None:
        self.inventory, self.steps = inventory, steps
        self.is_simple = len(steps) == 1 and steps[0].leader is None  # so that `may_fit` is the whole truth
        self.is_hopeless = False  # no victims could make room for it

    def may_fit(self, trial: NodeTrial) -> bool:
        """Whether each pod set would fit if it were alone."""
        return all(
            self.inventory.room(step.tree, step.shape, trial).most(step.bound_depth) >= step.slices
            for step in self.steps
        )

    def fits(self, trial: NodeTrial) -> bool:
        return self.may_fit(trial) and (self.is_simple or self.place(trial) is not None)

    def place(self, trial: NodeTrial) -> Placed | None:
        placed, stuck = self.attempt(trial)
        return None if stuck else placed

    def attempt(self, trial: NodeTrial) -> tuple[Placed, Step | None]:
        """What could be placed, and the step that could not. The trial ends as it began."""
        placed, taken, stuck = Placed(), [], None
        for step in self.steps:
            filled = filling.fill(self.inventory.room(step.tree, step.shape, trial), step.rules, step.count)
            if filled is None:
                stuck = step
                break
            self.inventory.spend(
                10 + len(filled.shares) + (len(step.tree.hosts) // 4 if step.rules.compact or step.leader else 0)
            )
            footprint = _note(placed, step, filled)
            if step is not self.steps[-1]:
                trial.take(footprint)
                taken.append(footprint)
        for footprint in taken:
            trial.give(footprint)
        return placed, stuck


def problem(inventory: Inventory, wanted: Iterable[Wanted], *, compact: bool = False) -> Problem | None:
    """Flavors go in the order of their names, and a group at its first member. None if there is nothing to place."""
    groups: dict[tuple[str, str, bool], list[Wanted]] = {}
    for each in sorted((each for each in wanted if each.pods), key=lambda each: each.flavor):
        groups.setdefault((each.flavor, each.demand.group or each.demand.name, not each.demand.group), []).append(each)
    steps = []
    for (flavor, _, _), members in groups.items():
        tree, by_size = inventory.tree(flavor), sorted(members, key=lambda each: -each.pods)
        if len(members) == 2 and by_size[1].pods == 1 and not by_size[0].demand.layers:
            steps.append(Step(tree, by_size[0].demand, by_size[0].pods, by_size[1].demand, compact=compact))
        else:
            steps += [Step(tree, each.demand, each.pods, compact=compact) for each in members]
    return Problem(inventory, steps) if steps else None


def placement(inventory: Inventory, tree: DomainTree, spread: Spread) -> placements.Placement:
    """The hostname alone names a host, unless several Nodes have that label."""
    levels, paths = tree.layout.levels, [tree.host_paths[tree.number[host]] for host in spread]
    if tree.layout.per_host and all(len(inventory.labelled(names.HOSTNAME, path[-1])) == 1 for path in paths):
        levels = levels[-1:]
    leaves: dict[placements.Values, int] = {}
    for path, count in zip(paths, spread.values(), strict=True):
        leaves[path[-len(levels) :]] = leaves.get(path[-len(levels) :], 0) + count
    return placements.Placement(levels, tuple(leaves.items()))


def _note(placed: Placed, step: Step, filled: filling.Filled) -> Footprint:
    by_demand = [(step.workers, filled.shares)]
    if step.leader and filled.leader is not None:
        by_demand.append((step.leader, {filled.leader: 1}))
    footprint: Footprint = {}
    for demand, shares in by_demand:
        spread = {step.tree.hosts[number]: count for number, count in shares.items()}
        placed.spreads[demand.name] = step.tree, spread
        for host, count in spread.items():
            hosts.added(footprint.setdefault(host, {}), demand.per_pod, count)
    for host, amounts in footprint.items():
        hosts.added(placed.footprint.setdefault(host, {}), amounts.items())
    return footprint
