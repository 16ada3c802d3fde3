"""The side of a backfill forecast that concerns nodes: when a blocked workload will have a place, and where."""

import math

from sluiceway.core.flavors import placed_flavors
from sluiceway.core.flavors.flavor_assignment import Assignment, Mode
from sluiceway.core.requests.group_requests import UsableFlavors
from sluiceway.core.state.access import Access
from sluiceway.core.state.queues import ClusterQueueState
from sluiceway.core.state.workload_state import WorkloadState
from sluiceway.core.topology.hosts import Footprint
from sluiceway.core.topology.node_trial import NodeTrial
from sluiceway.core.topology.placing import Problem


class NodeForecast:
    def __init__(self, queue: ClusterQueueState, usable: UsableFlavors, access: Access | None) -> None:
        self._access = access
        self._queue, self._usable, self._then = queue, usable, queue.nodes.planned()
        self._problems: dict[object, Problem | None] = {}
        self._waiting: dict[Problem, bool] = {}  # those that have failed, and whether they would fit on empty nodes

    @property
    def lacks_room(self) -> bool:
        """Whether something has failed that may succeed once more has ended."""
        return any(self._waiting.values())

    @property
    def may_have_room(self) -> bool:
        return any(possible and problem.may_fit(self._then) for problem, possible in self._waiting.items())

    def judge(self, assignment: Assignment) -> Mode:
        problem = self._problem(assignment)
        if problem is None or problem.fits(self._then):
            return Mode.FIT
        if problem not in self._waiting:
            self._waiting[problem] = problem.fits(NodeTrial(without=math.inf))
        return Mode.NO_FIT

    def give_back(self, holder: WorkloadState) -> None:
        if holder.held_quota and holder.held_quota.placed:
            self._then.release(id(holder.held_quota.placed), holder.held_quota.placed.footprint)
        elif holder.claim:
            self._then.release(holder.claim.key, holder.claim.taken())

    def spare_beside(self, assignment: Assignment) -> Footprint:
        """What the workload will leave free on each node that it takes."""
        problem = self._problem(assignment)
        placed = problem.place(self._then) if problem else None
        if placed is None:
            return {}
        self._then.take(placed.footprint)
        return {host: self._then.free(host) for host in placed.footprint}

    def _problem(self, assignment: Assignment) -> Problem | None:
        key = tuple(placed_flavors.flavor_of(self._queue, each) for each in assignment.flavors)
        if key not in self._problems:
            self._problems[key] = placed_flavors.problem(
                self._queue, self._usable, assignment.counts, assignment.flavors, self._access
            )
        return self._problems[key]
