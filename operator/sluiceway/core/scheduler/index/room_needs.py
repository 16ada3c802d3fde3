"""What a workload that has its quota, and no place on nodes, is waiting for."""

import math
from dataclasses import dataclass

from sluiceway.core.preemption import candidates
from sluiceway.core.quota.quota_tree import FlavorResource
from sluiceway.core.scheduler.index import upper_bound
from sluiceway.core.state.queues import ClusterQueueState
from sluiceway.core.topology.domains import DomainTree
from sluiceway.core.topology.inventory import Inventory
from sluiceway.core.topology.node_trial import NodeTrial
from sluiceway.core.topology.room import Shape


@dataclass(frozen=True, slots=True)
class NodeRoom:
    """Room for slices of some pods in one domain, without the claims that they may evict."""

    nodes: Inventory
    tree: DomainTree
    shape: Shape
    depth: int
    without: float
    blocks_queue = True

    def most(self) -> int:
        return self.nodes.room(self.tree, self.shape, NodeTrial(without=self.without)).most(self.depth)

    def offered(self, now: float) -> float:
        """Counting afresh is left to a nomination, after which a pass can pause."""
        return self.most() if self.nodes.has_counted(self.tree, self.shape, self.without) else math.inf


@dataclass(frozen=True, slots=True)
class Reclaiming:
    """The most that a workload can ask for, and still evict workloads of other queues."""

    queue: ClusterQueueState
    pair: FlavorResource
    priority: int
    blocks_queue = True

    def most(self) -> float:
        own = candidates.in_own_queue(self.queue, self.pair, self.priority)
        return own + upper_bound.allowed_from_others(self.queue, self.pair)

    def offered(self, now: float) -> float:
        return self.most()
