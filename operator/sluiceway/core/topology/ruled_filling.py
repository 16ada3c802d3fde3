"""Which hosts a pod set gets when rules about other pods apply to it.

The rules lower what each host can take, and `filling` then chooses as ever. Where a rule spans several hosts, the
domains that could hold the pod set are tried in turn, tightest first.
"""

import bisect
import itertools
from collections.abc import Iterator, Sequence

from sluiceway.api import names, pod_rules
from sluiceway.core.requests.demands import Demand
from sluiceway.core.topology import allowance, filling, skew
from sluiceway.core.topology.hosts import Spread
from sluiceway.core.topology.inventory import Inventory
from sluiceway.core.topology.neighbours import Meant
from sluiceway.core.topology.node_trial import NodeTrial
from sluiceway.core.topology.room import Room

_Pods = dict[int, int]  # by host


def scopes(room: Room, rules: filling.Rules, slices: int) -> Iterator[range]:
    """The hosts of each domain that has the room and that the request accepts, best first."""
    widest = rules.depth if rules.required else 1
    for depth in range(rules.depth, widest - 1, -1) if rules.required or not rules.least_free else ():
        ranked = room.ranked(depth)
        for _, _, domain in ranked[bisect.bisect_left(ranked, (slices,)) :]:
            yield room.tree.hosts_in(depth, domain)
    if not rules.required and room.most(0) >= slices:
        yield room.tree.hosts_in(0, 0)


class RuledFilling:
    """`room` counts resources alone."""

    def __init__(
        self,
        inventory: Inventory,
        room: Room,
        demand: Demand,
        trial: NodeTrial,
        earlier: Sequence[Meant],
    ) -> None:
        pod = demand.traits or pod_rules.Traits("", {})
        inventory.neighbours.note_interest(pod)
        self._inventory = inventory
        self._tree = tree = room.tree
        self._shape = room.shape
        self.allowance = allowed = allowance.Allowance(inventory, tree, pod, trial, earlier)
        self._constraints = skew.constraints(inventory, tree, demand, allowed, trial, earlier)
        self._usable = tree.filter.wanted(demand) & ~allowed.objections.get("topology spread", 0)
        unique = len(tree.filter.labelled(names.HOSTNAME)) == len(tree.hosts)
        per_host = {allowance.NODE, names.HOSTNAME} if unique else {allowance.NODE}
        self._apart = sorted(allowed.apart - per_host)
        self._pods = [min(1, count) for count in room.pods[-1]] if allowed.apart & per_host else list(room.pods[-1])
        for number in tree.filter.numbers(allowed.objections.values()):
            self._pods[number] = 0
        for number, most in allowed.most.items():
            self._pods[number] = min(self._pods[number], most)

    def keep_to(self, spread: Spread) -> None:
        """No host gets more than this gives it, but for the rest of a short last slice."""
        rest = -sum(spread.values()) % self._shape.layers[0][1]
        numbers = {self._tree.number[host]: pods for host, pods in spread.items() if host in self._tree.number}
        last = max(numbers, default=0)
        depth = self._shape.layers[0][0]
        for number in self._tree.hosts_in(depth, self._tree.ancestor(last, depth)) if rest and numbers else ():
            if number >= last:
                numbers[number] = numbers.get(number, 0) + rest
        self._pods = [min(count, numbers.get(number, 0)) for number, count in enumerate(self._pods)]

    def fill(self, rules: filling.Rules, count: int) -> filling.Filled | None:
        room = self._room(self._pods)
        if not (self._apart or self._constraints or self.allowance.together):
            return filling.fill(room, rules, count)
        slices = -(-count // room.slice_size)
        needed = slices * room.slice_size
        if not rules.required:
            self._compare(self._tree.hosts_in(0, 0))
        for scope in scopes(room, rules, slices):
            self._inventory.spend(len(scope))
            if rules.required:
                self._compare(scope)
            for hosts in self._agreeing(scope, needed):
                chosen = self._choose(hosts, needed)
                if sum(chosen.values()) >= needed:
                    pods = [chosen.get(number, 0) for number in range(len(self._pods))]
                    if filled := filling.fill(self._room(pods), rules, count):
                        return filled
        return None

    def most_in(self, scope: range, rules: filling.Rules, count: int) -> int:
        """How many of `count` pods would have a place on these hosts. After that it knows no others."""
        self._pods = [pods if number in scope else 0 for number, pods in enumerate(self._pods)]
        return bisect.bisect_left(range(1, count + 1), True, key=lambda pods: self.fill(rules, pods) is None)

    def named(self) -> tuple[str, ...]:
        """The rules that keep its pods from some hosts, or from each other."""
        allowed = self.allowance
        return tuple(sorted(allowed.between_own.union(rule for rule, hosts in allowed.objections.items() if hosts)))

    def _room(self, pods: list[int]) -> Room:
        self._inventory.spend(1 + len(pods) // 4)
        room = Room(self._tree, self._shape)
        room.count_from(pods)
        return room

    def _compare(self, scope: range) -> None:
        """A pod that must stay in one domain is spread over that domain's nodes."""
        for constraint in self._constraints:
            if constraint.rule.node_affinity_policy != "Ignore":
                constraint.compare(self._tree.nodes[number] for number in scope if self._usable >> number & 1)

    def _agreeing(self, scope: range, needed: int) -> list[list[int]]:
        """The sets of hosts that agree on the keys of its affinity to itself, tightest first."""
        groups = self._grouped([number for number in scope if self._pods[number]], self.allowance.together)
        sized = [(sum(self._pods[number] for number in hosts), hosts) for hosts in groups]
        return [hosts for size, hosts in sorted(sized) if size >= needed]

    def _grouped(self, hosts: Sequence[int], keys: Sequence[str]) -> list[list[int]]:
        groups: dict[tuple[str | None, ...], list[int]] = {}
        for number in hosts:
            node = self._tree.nodes[number]
            groups.setdefault(tuple([allowance.domain_of(node, key) for key in keys]), []).append(number)
        return list(groups.values())

    def _choose(self, hosts: list[int], needed: int) -> _Pods:
        """Pod by pod, as kube-scheduler would. Hosts that no rule tells apart are one cell. Cells take turns."""
        if not (self._apart or self._constraints):
            return {number: self._pods[number] for number in hosts}
        keys = [*self._apart, *(constraint.rule.topology_key for constraint in self._constraints)]
        cells = self._in_turns(self._grouped(hosts, keys), keys)
        for cell in cells:  # the last is used first: the tightest, unless slices need whole hosts
            cell.sort(key=lambda number: (self._pods[number] * (1 if self._shape.layers[0][1] > 1 else -1), -number))
        for constraint in self._constraints:
            constraint.start_over()
        chosen: _Pods = {}
        taken: set[tuple[str, str | None]] = set()
        # Any part of what keeps apart does so too, and `filling` may choose. A spread holds only for the whole.
        left = needed if self._constraints else sum(self._pods[number] for number in hosts)
        before = 0
        while left not in (0, before):
            before = left
            cells = [cell for cell in cells if cell]
            self._inventory.spend(1 + len(cells) // 2)
            for cell in cells:
                while left and cell and self._take(cell, chosen, taken):
                    left -= 1
        return chosen

    def _in_turns(self, cells: list[list[int]], keys: Sequence[str]) -> list[list[int]]:
        """One from each domain of the widest key, and so on, since a spread lets no domain run far ahead."""
        by_key = ([*self._grouped([cell[0] for cell in cells], [key])] for key in keys)
        by_first = {cell[0]: cell for cell in cells}
        turns = itertools.zip_longest(*min(by_key, key=len))
        return [by_first[first] for turn in turns for first in turn if first is not None]

    def _take(self, cell: list[int], chosen: _Pods, taken: set[tuple[str, str | None]]) -> bool:
        number = cell[-1]
        node = self._tree.nodes[number]
        domains = {(key, domain) for key in self._apart if (domain := allowance.domain_of(node, key)) is not None}
        if not taken.isdisjoint(domains):
            cell.clear()
            return False
        if not all(constraint.permits(node) for constraint in self._constraints):
            return False
        taken |= domains
        for constraint in self._constraints:
            constraint.add(node)
        chosen[number] = chosen.get(number, 0) + 1
        if chosen[number] == self._pods[number]:
            cell.pop()
        return True
