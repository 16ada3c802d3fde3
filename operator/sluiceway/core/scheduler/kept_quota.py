"""What heads that cannot preempt keep from the later heads of a round, as they might not get it back."""

import math
from collections.abc import Iterator

from sluiceway.core.flavors.flavor_assignment import Mode
from sluiceway.core.quota.quota_tree import Usage
from sluiceway.core.quota.tree_usage import TreeUsage
from sluiceway.core.scheduler.nominations import Nomination
from sluiceway.core.state.queues import ClusterQueueState, CohortTree
from sluiceway.core.topology.hosts import Footprint
from sluiceway.core.topology.node_trial import NodeTrial
from sluiceway.core.topology.placing import Problem


class KeptQuota:
    def __init__(self, tree: CohortTree) -> None:
        self._tree = tree
        self._kept: list[tuple[ClusterQueueState, Usage]] = []
        self._problems: list[Problem] = []
        self._places: list[Footprint] = []
        self._trial: TreeUsage | None = None

    def planned(self) -> TreeUsage:
        """The tree's planned usage, with what has been kept."""
        if self._trial is None:
            self._trial = self._tree.planned.trial()
            for queue, usage in self._kept:
                self._trial.add(queue, usage)
        return self._trial

    def places(self) -> Iterator[Footprint]:
        """Those that blocked strict heads would get on empty nodes."""
        while self._problems:
            problem = self._problems.pop()
            current = all(problem.inventory.is_current(step.tree) for step in problem.steps)
            if current and (placed := problem.place(NodeTrial(without=math.inf))):
                self._places.append(placed.footprint)
        yield from self._places

    def usage_changed(self) -> None:
        self._trial = None

    def keep_for(self, failed: Nomination) -> None:
        queue = failed.queue
        assignment = failed.assignment
        if assignment.mode is Mode.NO_FIT or not keeps_quota(queue):
            return
        if assignment.problem and queue.strict:
            self._problems.append(assignment.problem)
        planned = self.planned()
        kept = {}
        for pair, amount in assignment.usage.items():
            limit = queue.borrowing_limits.get(pair) if assignment.borrow_level else 0
            kept[pair] = amount if limit is None else max(0, min(amount, planned.unused(queue, pair) + limit))
        if any(kept.values()):
            planned.add(queue, kept)
            self._kept.append((queue, kept))


def keeps_quota(queue: ClusterQueueState) -> bool:
    return queue.spec.preemption.reclaim_within_cohort != "Any"
