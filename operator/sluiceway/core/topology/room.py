"""How many pods of one kind, and slices of them, each domain could take.

It is counted once, and from then on only for the hosts that have changed.
"""

import bisect
import math
from typing import NamedTuple

from sluiceway.core.requests import pod_requests
from sluiceway.core.topology import hosts
from sluiceway.core.topology.domains import DomainTree
from sluiceway.core.topology.hosts import Amounts, Host
from sluiceway.core.topology.node_filter import Mask
from sluiceway.core.topology.node_trial import NodeTrial

# Slices, pods and the domain's number. Sorted, these go from the least room to the most.
Ranked = list[tuple[int, int, int]]

_RECOUNTS_IN_A_STEP = 8  # when all hosts are counted together


class Pods(NamedTuple):
    per_pod: pod_requests.Amounts
    allowed: Mask


class Shape(NamedTuple):
    workers: Pods
    leader: Pods | None
    layers: tuple[tuple[int, int], ...]  # a depth and a size. Without slices, the last level and 1


class Room:
    def __init__(self, tree: DomainTree, shape: Shape) -> None:
        self.tree, self.shape = tree, shape
        self.slice_depth, self.slice_size = shape.layers[0]
        # Below the slice depth, each depth is counted in the nearest layer at or below it.
        self.units = [next((size for at, size in shape.layers if at >= depth), 1) for depth in range(tree.bottom + 1)]
        self.pods: list[list[int]] = []  # by depth and domain
        self.slices: list[list[int]] = []  # down to the slice depth
        self.seen_changes = -1  # how far it has followed the hosts
        self._losses: list[float] = []
        self._ranked: dict[int, Ranked] = {}
        self._trial, self._seen_of_trial = NodeTrial(), 0

    def follow(self, changed: list[Host] | None, trial: NodeTrial) -> int:
        """Count as on this trial, given the hosts that changed meanwhile (None for all). Returns the steps taken."""
        before, self._trial = self._trial, trial
        tried = trial.log[self._seen_of_trial :] if trial is before else [*before.changed, *trial.changed]
        self._seen_of_trial, numbers = len(trial.log), self.tree.number
        dirty = {numbers[host] for host in (*(changed or ()), *tried) if host in numbers}
        if changed is None or len(dirty) * _RECOUNTS_IN_A_STEP > max(len(numbers), 256):
            self._count_all()
            return len(numbers) // 4
        for number in dirty:
            self._recount(number)
        return len(dirty)

    def ranked(self, depth: int) -> Ranked:
        if depth not in self._ranked:
            self._ranked[depth] = sorted(
                zip(self.slices[depth], self.pods[depth], range(self.tree.size(depth)), strict=True)
            )
        return self._ranked[depth]

    def most(self, depth: int) -> int:
        """The slices that the roomiest domain could take."""
        if not depth:
            return self.slices[0][0]
        ranked = self.ranked(depth)
        return ranked[-1][0] if ranked else 0

    def loss(self, depth: int, domain: int) -> float:
        """The workers, or slices, that a domain has to do without if it takes the leader. Infinite if it cannot."""
        span = self.tree.hosts_in(depth, domain)
        if self.slice_size == 1 or depth == self.tree.bottom:
            pods = min(self._losses[span.start : span.stop], default=math.inf)
        else:
            least = math.inf
            for child in self.tree.children(depth, domain):
                least = min(least, self.loss(depth + 1, child))
                if not least:
                    break
            if depth < self.slice_depth:
                return least
            pods = least * self.units[depth + 1]
        if self.slice_size == 1 or pods == math.inf:
            return pods
        room, unit = self.pods[depth][domain], self.units[depth]
        return room // unit - (room - pods) // unit

    def _count_all(self) -> None:
        tree, (per_pod, allowed) = self.tree, self.shape.workers
        frees = self._trial.free_on(tree.hosts)
        columns = [[free.get(name, 0) // size for free in frees] for name, size in per_pod]
        fitting = map(min, *columns) if len(columns) > 1 else columns[0]
        bits = f"{allowed:0{len(frees)}b}"[::-1]
        below = [count if count > 0 and bit == "1" else 0 for count, bit in zip(fitting, bits, strict=False)]
        if self.shape.leader:
            self._losses = [self._loss(number, free, below[number]) for number, free in enumerate(frees)]
        self.count_from(below)

    def count_from(self, below: list[int]) -> None:
        """`below` are the pods that each host can take."""
        tree = self.tree
        self.pods, self._ranked = [below], {}
        for depth in range(tree.bottom, 0, -1):
            unit = self.units[depth] if depth > self.slice_depth else 1
            below = self._sums(depth - 1, below if unit == 1 else [count - count % unit for count in below])
            self.pods.insert(0, below)
        self.slices = [[count // self.slice_size for count in self.pods[self.slice_depth]]]
        for depth in range(self.slice_depth - 1, -1, -1):
            self.slices.insert(0, self._sums(depth, self.slices[0]))

    def _sums(self, depth: int, of_children: list[int]) -> list[int]:
        spans = (self.tree.children(depth, domain) for domain in range(self.tree.size(depth)))
        return [sum(of_children[span.start : span.stop]) for span in spans]

    def _recount(self, domain: int) -> None:
        tree, (per_pod, allowed) = self.tree, self.shape.workers
        free = self._trial.free(tree.hosts[domain])
        count = hosts.pods_in(free, per_pod) if allowed >> domain & 1 else 0
        if self.shape.leader:
            self._losses[domain] = self._loss(domain, free, count)
        more_pods, more_slices = count - self.pods[-1][domain], 0
        for depth in range(tree.bottom, -1, -1):
            if not more_pods:
                return
            before = self.pods[depth][domain]
            after = self.pods[depth][domain] = before + more_pods
            unit = self.units[depth]
            if depth > self.slice_depth:
                more_pods = (after // unit - before // unit) * unit
            else:
                if depth == self.slice_depth:
                    more_slices = after // unit - before // unit
                slices = self.slices[depth][domain]
                self.slices[depth][domain] = slices + more_slices
                if ranked := self._ranked.get(depth):
                    del ranked[bisect.bisect_left(ranked, (slices, before, domain))]
                    bisect.insort(ranked, (slices + more_slices, after, domain))
            domain = tree.parents[depth][domain]

    def _loss(self, number: int, free: Amounts, workers: int) -> float:
        leader = self.shape.leader
        if leader is None or not (leader.allowed >> number & 1 and hosts.pods_in(free, leader.per_pod)):
            return math.inf
        return workers and workers - hosts.pods_in(
            hosts.added(dict(free), leader.per_pod, -1), self.shape.workers.per_pod
        )
