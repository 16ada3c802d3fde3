"""Finding a queue's first workload that can start, with no try for those that provably cannot."""

from collections.abc import Generator, Iterator

from sluiceway.core.flavors.flavor_assignment import Scan
from sluiceway.core.pending import obstacles, queue_order
from sluiceway.core.pending.queue_order import Class
from sluiceway.core.scheduler import assign_reasons, decisions, node_fit, nominations
from sluiceway.core.scheduler.index import needs
from sluiceway.core.scheduler.index.upper_bound import UpperBound
from sluiceway.core.scheduler.nominations import Nomination
from sluiceway.core.state.cluster_state import ClusterState
from sluiceway.core.state.queues import ClusterQueueState, CohortTree
from sluiceway.core.state.workload_state import WorkloadState

# It yields wherever it can pause.
Found = Generator[None, None, Nomination | None]


class Heads:
    def __init__(self, state: ClusterState, tree: CohortTree) -> None:
        self._state = state
        self._tree = tree
        self.now = state.clock()
        self.disturbances = 0  # pauses during which something changed
        self.scans: dict[WorkloadState, Scan] = {}

    def starter(self, queue: ClusterQueueState, *, early: bool) -> Found:
        self._tree.effort.queues += len(queue.pending.lanes)
        if not queue.pending.lanes or queue.halted:
            return None
        bound = UpperBound(queue, self.now, self._tree.cycle.ceilings.get(queue))
        for eq_class in self._worth_a_try(queue, bound, early=early):
            if not eq_class.members or (early and eq_class.members[0].standing.idle_only):
                continue
            self._tree.effort.queues += 1
            version = self._tree.cycle.version
            if self._tree.set_aside and eq_class.failed_at != version and bound.is_ruled_out(eq_class.members[0]):
                eq_class.failed_at = version
            if eq_class.failed_at != version:
                nomination = yield from self.nominate(queue, eq_class.members[0], bound)
                if nomination and nomination.succeeds:
                    return nomination
            yield
        return None

    def blocked_head(self, queue: ClusterQueueState) -> Found:
        head = obstacles.strict_head(queue, self.now)
        if head is None:
            return None
        nomination = yield from self.nominate(queue, head)
        return None if nomination is None or nomination.succeeds else nomination

    def nominate(self, queue: ClusterQueueState, workload: WorkloadState, bound: UpperBound | None = None) -> Found:
        """None if it stopped waiting there during a pause."""
        state = self._state
        cycle = self._tree.cycle
        eq_class = workload.equivalence_class
        version = cycle.version
        disturbances = self.disturbances
        if queue.layouts:
            yield from node_fit.count_ahead(queue, workload)
        if eq_class is None or workload.equivalence_class is not eq_class:
            return None
        bound = bound or UpperBound(queue, self.now)
        ceilings = cycle.ceilings.get(queue)
        searches = self._tree.effort.searches
        started = state.clock()
        steps = nominations.nominate(queue, workload, self.now, self.scans.get(workload), ceilings, bound)
        nomination = yield from steps
        nomination.as_of = disturbances
        if self._tree.effort.searches > searches:
            for observer in state.observers:
                observer.preemption_tried(state.clock() - started)
        if workload.equivalence_class is not eq_class:
            return None
        decisions.await_change(state, nomination)
        if eq_class.members[0] is workload:
            needs.learn(eq_class, nomination, bound)
            if not nomination.succeeds:
                eq_class.failed_at = version
                if eq_class.pending_reason is None and not ceilings:
                    assign_reasons.note_failure(eq_class, nomination)
        return nomination

    def _worth_a_try(self, queue: ClusterQueueState, bound: UpperBound, *, early: bool) -> Iterator[Class]:
        line = queue_order.Line(queue, self.now)
        if queue.strict:
            firsts = list(filter(None, [obstacles.strict_head(queue, self.now)]))
        elif early:
            firsts = sorted(queue.just_stopped.values(), key=line.rank)
        else:
            yield from line.classes(bound.attainable_in)
            return
        for workload in firsts:
            eq_class = workload.equivalence_class
            if eq_class and eq_class.members[0] is workload:
                attainable = bound.attainable_in(line.turn(workload), workload)
                if attainable(eq_class.needs, eq_class.order):
                    yield eq_class
