"""The quota that backfill keeps for blocked workloads in one cohort tree."""

import math
from dataclasses import dataclass, field

from sluiceway.core.quota.quota_tree import FlavorResource, Node, Usage
from sluiceway.core.quota.tree_usage import TreeUsage
from sluiceway.core.state.ranking import Ranking
from sluiceway.core.state.workload_state import WorkloadState
from sluiceway.core.topology.hosts import Footprint


@dataclass(frozen=True, slots=True)
class BackfillSlot:
    """The earliest time at which a blocked workload can start, and how things will stand once it has."""

    workload: WorkloadState
    queue: Node
    start: float  # infinite if it needs quota from running work that has no limit
    usage: Usage
    then: TreeUsage
    rooms: dict[str, dict[str, int]]  # under the limits of a LocalQueue, or with "" of the ClusterQueue
    gone: set[WorkloadState]  # those that hold quota now, and will not then
    queues: list[str]  # its own, and those that will be below their nominal quota only then
    spare_on_hosts: Footprint = field(default_factory=dict)  # what it will leave free on the nodes that it takes

    def spare(self, queue: Node, pair: FlavorResource, then: TreeUsage | None = None) -> int:
        """What a queue can take without delaying it. Another queue may always use its own quota."""
        then = self.then if then is None else then
        spare = then.available(queue, pair)
        return spare if queue is self.queue else max(spare, then.unused(queue, pair))

    def outlasted_by(self, end: float) -> bool:
        return end > self.start or self.start == math.inf


@dataclass(slots=True)
class BackfillState:
    slots: list[BackfillSlot] = field(default_factory=list)  # those that bind the whole tree, oldest first
    by_queue: dict[Node, list[BackfillSlot]] = field(default_factory=dict)  # the others are added on demand
    stale: bool = True
    # Kept up to date so that a forecast costs only as much as it looks at.
    blocked_since: Ranking[tuple[float, str, str], Node] = field(default_factory=Ranking)
    changed_queues: dict[Node, None] = field(default_factory=dict)
    by_end: Ranking[tuple[float, str], WorkloadState] = field(default_factory=Ranking)
    by_age: Ranking[tuple[float, int, float, str], WorkloadState] = field(default_factory=Ranking)
    end_moves: dict[WorkloadState, None] = field(default_factory=dict)  # not started or evicted, so not in `by_end`
    changed_workloads: dict[WorkloadState, None] = field(default_factory=dict)
