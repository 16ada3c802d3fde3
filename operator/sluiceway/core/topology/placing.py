"""Placing a whole workload: one pod set or group after the other, each on what the earlier ones left."""

import itertools
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field, replace
from typing import NamedTuple

from sluiceway.api import limits, names, placements
from sluiceway.core.requests.demands import Demand
from sluiceway.core.topology import allowance, beside_running, filling, hosts, ruled_filling, short_slices
from sluiceway.core.topology.domains import DomainTree
from sluiceway.core.topology.hosts import Footprint, Spread
from sluiceway.core.topology.inventory import Inventory
from sluiceway.core.topology.neighbours import Meant
from sluiceway.core.topology.node_filter import Mask
from sluiceway.core.topology.node_trial import NodeTrial
from sluiceway.core.topology.room import Pods, Room, Shape

Among = Callable[[DomainTree], list[Mask]]  # the hosts to try, in turn. The last are all that may be used


class Wanted(NamedTuple):
    demand: Demand
    flavor: str
    pods: int


@dataclass(slots=True)
class Placed:
    spreads: dict[str, tuple[DomainTree, Spread]] = field(default_factory=dict)  # by pod set, in path order
    footprint: Footprint = field(default_factory=dict)
    pods: list[Meant] = field(default_factory=list)  # for the rules between pods

    def hold(self, inventory: Inventory, sign: int) -> None:
        """Keep it for a preemptor, or with -1 no longer."""
        inventory.shift(self.footprint, -sign)
        for meant in self.pods:
            inventory.set_meant((id(self), meant.pod_set), meant._replace(workload=id(self)) if sign > 0 else None)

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
    ) -> None:
        self.tree, self.workers, self.count, self.leader = tree, workers, count, leader
        self.within = within
        self.nearer: list[Step] = []  # the same within fewer hosts, to be tried first
        layout, last = tree.layout, len(tree.layout.levels)
        layers = tuple((layout.depth_of(level), size) for level, size in workers.layers)
        self.shape = Shape(
            Pods(workers.per_pod, tree.filter.wanted(workers) & within),
            Pods(leader.per_pod, tree.filter.wanted(leader) & within) if leader else None,
            layers or ((last, 1),),
        )
        depth = layout.depth_of(workers.level) if workers.level else 1 if layers else last
        self.rules = filling.Rules(depth, workers.required, workers.unconstrained)
        self.slices, self.tail = divmod(count, self.shape.layers[0][1])  # whole slices, and the pods of a short one

    def avoiding_nothing(self) -> "Step":
        if not self.workers.avoided:
            return self
        workers, *leader = (replace(demand, avoided=frozenset()) for demand in self.demands)
        return Step(self.tree, workers, self.count, next(iter(leader), None), self.within)

    @property
    def demands(self) -> list[Demand]:
        return [self.workers, self.leader] if self.leader else [self.workers]

    @property
    def bound_depth(self) -> int:
        """The depth at which one domain must hold it all."""
        return self.rules.depth if self.rules.required else 0


class Problem:
    def __init__(self, inventory: Inventory, steps: Sequence[Step]) -> None:
        self.inventory, self.steps = inventory, steps
        self.is_hopeless = False  # no victims could make room for it

    @property
    def has_rules(self) -> bool:
        """Whether it matters which other pods are where, and not only what they take."""
        return any(allowance.applies(self.inventory, demand) for step in self.steps for demand in step.demands)

    @property
    def is_simple(self) -> bool:
        """Whether `may_fit` is the whole truth."""
        step = self.steps[0]
        return len(self.steps) == 1 and step.leader is None and not step.tail and not self.has_rules

    @property
    def selects_too_many(self) -> bool:
        """Whether its terms would take too long to check."""
        pods = [demand.traits for step in self.steps for demand in step.demands if demand.traits]
        selectors = [term.selector(pod) for pod in pods for term in pod.rules.terms]
        looked_at = itertools.accumulate(map(self.inventory.neighbours.count_candidates, selectors))
        if any(count > limits.PODS_SELECTED for count in looked_at):
            for pod in pods:
                self.inventory.neighbours.note_interest(pod)
            return True
        return False

    def permits(self, placed: Placed, trial: NodeTrial) -> bool:
        """Whether the rules between pods still allow a place that was found earlier."""
        return not self.has_rules or self.attempt(trial, only=placed)[1] is None

    def may_fit(self, trial: NodeTrial) -> bool:
        """Whether each pod set would have room if it were alone."""
        return all(
            self.inventory.room(step.tree, step.shape, trial).most(step.bound_depth) >= step.slices
            for step in self.steps
        )

    def fits(self, trial: NodeTrial) -> bool:
        return self.may_fit(trial) and (self.is_simple or self.place(trial) is not None)

    def place(self, trial: NodeTrial) -> Placed | None:
        placed, stuck = self.attempt(trial)
        return None if stuck else placed

    def attempt(
        self, trial: NodeTrial, *, beside: Sequence[Meant] = (), only: Placed | None = None
    ) -> tuple[Placed, Step | None]:
        """What could be placed, and the step that could not. The trial ends as it began.

        `beside` are other pods of the same workload. With `only`, no other place is chosen.
        """
        if self.selects_too_many:
            return Placed(), self.steps[0]
        placed, taken, stuck = Placed(), [], None
        for step in self.steps:
            nearer = () if only else step.nearer
            tries = (self._fill(one, trial, [*beside, *placed.pods], only) for one in (*nearer, step))
            filled = next((found for found in tries if found is not None), None)
            if filled is None:
                stuck = step
                break
            self.inventory.spend(10 + len(filled.shares) + (len(step.tree.hosts) // 4 if step.leader else 0))
            footprint = _note(placed, step, filled)
            if step is not self.steps[-1]:
                trial.take(footprint)
                taken.append(footprint)
        for footprint in taken:
            trial.give(footprint)
        return placed, stuck

    def _fill(self, step: Step, trial: NodeTrial, earlier: list[Meant], only: Placed | None) -> filling.Filled | None:
        filled = self._fill_whole_slices(step, trial, earlier, only)
        return self._fill_with_tail(step, trial, earlier, only) if filled is None and step.tail else filled

    def _fill_with_tail(
        self, step: Step, trial: NodeTrial, earlier: list[Meant], only: Placed | None
    ) -> filling.Filled | None:
        """No domain has room for a whole last slice, so the short one goes where it costs the others least."""
        tree = step.tree
        short = replace(step.workers, level="", required=False, layers=step.workers.layers[1:])
        homes = short_slices.homes(self.inventory.room(tree, step.shape, trial), step.rules, step.slices, step.tail)
        for (scope, home), with_tail in itertools.product(homes, dict.fromkeys((None, step.leader))):
            tail = Step(tree, short, step.tail, with_tail, step.within & _mask(home))
            last, stuck = Problem(self.inventory, [tail]).attempt(trial, beside=earlier, only=only)
            if stuck:
                continue
            leader = None if with_tail else step.leader
            rest = Step(tree, step.workers, step.count - step.tail, leader, step.within & _mask(scope))
            trial.take(last.footprint)
            filled = self._fill_rest(rest, trial, [*earlier, *last.pods], only)
            trial.give(last.footprint)
            if filled:
                return short_slices.joined(filled, _as_filled(tail, last), home)
        return None

    def _fill_rest(
        self, rest: Step, trial: NodeTrial, earlier: list[Meant], only: Placed | None
    ) -> filling.Filled | None:
        if rest.count:
            return self._fill_whole_slices(rest, trial, earlier, only)
        if rest.leader is None:
            return filling.Filled({})
        alone = self._fill_whole_slices(Step(rest.tree, rest.leader, 1, within=rest.within), trial, earlier, only)
        return alone and filling.Filled({}, next(iter(alone.shares)))

    def _fill_whole_slices(
        self, step: Step, trial: NodeTrial, earlier: list[Meant], only: Placed | None
    ) -> filling.Filled | None:
        inventory = self.inventory
        room = inventory.room(step.tree, step.shape, trial)
        if only is None and not any(allowance.applies(inventory, demand, earlier) for demand in step.demands):
            return filling.fill(room, step.rules, step.count)
        if step.leader:
            return self._fill_group(step, step.leader, room, trial, earlier, only)
        ruled = ruled_filling.RuledFilling(inventory, room, step.workers, trial, earlier)
        if only:
            ruled.keep_to(only.spreads[step.workers.name][1])
        return ruled.fill(step.rules, step.count)

    def _fill_group(
        self, step: Step, leader: Demand, room: Room, trial: NodeTrial, earlier: list[Meant], only: Placed | None
    ) -> filling.Filled | None:
        """In each domain that could hold them, the leader and then the workers, or else the other way round."""
        tree = step.tree
        for scope in list(ruled_filling.scopes(room, step.rules, step.slices)):
            within = step.within & _mask(scope)
            members = [Step(tree, leader, 1, within=within), Step(tree, step.workers, step.count, within=within)]
            for order in (members, members[::-1]):
                placed, stuck = Problem(self.inventory, order).attempt(trial, beside=earlier, only=only)
                if stuck is None:
                    return _as_filled(step, placed)
        return None


def problem(inventory: Inventory, wanted: Iterable[Wanted], *, among: Among | None = None) -> Problem | None:
    """Flavors go in the order of their names, and a group at its first member. None if there is nothing to place."""
    groups: dict[tuple[str, str, bool], list[Wanted]] = {}
    for each in sorted((each for each in wanted if each.pods), key=lambda each: each.flavor):
        groups.setdefault((each.flavor, each.demand.group or each.demand.name, not each.demand.group), []).append(each)
    steps = []
    for (flavor, _, _), members in groups.items():
        tree, by_size = inventory.tree(flavor), sorted(members, key=lambda each: -each.pods)
        if len(members) == 2 and by_size[1].pods == 1:
            steps.append(_step(inventory, tree, by_size[0], by_size[1].demand, among))
        else:
            steps += [_step(inventory, tree, member, None, among) for member in members]
    steps.sort(key=lambda step: _needs_others(inventory, step.workers))
    return Problem(inventory, steps) if steps else None


def _step(inventory: Inventory, tree: DomainTree, workers: Wanted, leader: Demand | None, among: Among | None) -> Step:
    reaches = beside_running.reaches(inventory, tree, workers.demand)
    if among:
        reaches = [within & hosts for within in reaches for hosts in among(tree)]
    steps = [Step(tree, workers.demand, workers.pods, leader, within) for within in reaches]
    widest = steps.pop()
    widest.nearer = steps
    return widest


def placement(inventory: Inventory, tree: DomainTree, spread: Spread) -> placements.Placement:
    """The hostname alone names a host, unless several Nodes have that label."""
    levels, paths = tree.layout.levels, [tree.host_paths[tree.number[host]] for host in spread]
    if tree.layout.per_host and all(len(inventory.labelled(names.HOSTNAME, path[-1])) == 1 for path in paths):
        levels = levels[-1:]
    leaves: dict[placements.Values, int] = {}
    for path, count in zip(paths, spread.values(), strict=True):
        leaves[path[-len(levels) :]] = leaves.get(path[-len(levels) :], 0) + count
    return placements.Placement(levels, tuple(leaves.items()))


def _as_filled(step: Step, placed: Placed) -> filling.Filled:
    number = step.tree.number
    shares = {number[host]: pods for host, pods in placed.spreads[step.workers.name][1].items()}
    leaders = placed.spreads[step.leader.name][1] if step.leader else ()
    return filling.Filled(shares, next((number[host] for host in leaders), None))


def _mask(hosts_in_a_row: range) -> Mask:
    return (1 << hosts_in_a_row.stop) - (1 << hosts_in_a_row.start)


def _needs_others(inventory: Inventory, demand: Demand) -> bool:
    """Whether its affinity is to other pods, which may be those of a later pod set."""
    pod = demand.traits
    labels_of = inventory.neighbours.namespace_labels
    return pod is not None and not all(term.selector(pod).matches(pod, labels_of) for term in pod.rules.affinity)


def _note(placed: Placed, step: Step, filled: filling.Filled) -> Footprint:
    by_demand = [(step.workers, filled.shares)]
    if step.leader and filled.leader is not None:
        by_demand.append((step.leader, {filled.leader: 1}))
    footprint: Footprint = {}
    for demand, shares in by_demand:
        spread = {step.tree.hosts[number]: count for number, count in shares.items()}
        placed.spreads[demand.name] = step.tree, spread
        if demand.traits:
            by_name = {host.name: count for host, count in spread.items()}
            placed.pods.append(Meant(demand.traits, None, demand.name, by_name))
        for host, count in spread.items():
            hosts.added(footprint.setdefault(host, {}), demand.per_pod, count)
    for host, amounts in footprint.items():
        hosts.added(placed.footprint.setdefault(host, {}), amounts.items())
    return footprint
