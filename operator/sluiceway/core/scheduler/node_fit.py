"""The side of a nomination that concerns nodes: whether its pods have a place now, or could get one."""

import math
from collections.abc import Iterable, Iterator, Sequence

from sluiceway.core import pending_reasons
from sluiceway.core.flavors import placed_flavors, usable_flavors
from sluiceway.core.flavors.flavor_assignment import Assignment, Mode
from sluiceway.core.pending_reasons import PendingReason
from sluiceway.core.preemption import candidates
from sluiceway.core.preemption.candidates import Victim
from sluiceway.core.requests.group_requests import UsableFlavors
from sluiceway.core.state.access import Access
from sluiceway.core.state.queues import ClusterQueueState
from sluiceway.core.state.rule import Hold
from sluiceway.core.state.workload_state import HeldQuota, WorkloadState
from sluiceway.core.topology import hosts
from sluiceway.core.topology.clearing import Clearing
from sluiceway.core.topology.hosts import Footprint
from sluiceway.core.topology.node_trial import NodeTrial
from sluiceway.core.topology.placing import Placed, Problem


class NodeFit:
    def __init__(
        self, queue: ClusterQueueState, workload: WorkloadState, usable: UsableFlavors, access: Access | None
    ) -> None:
        self._queue = queue
        self._workload = workload
        self._usable = usable
        self._access = access
        self._nodes = queue.nodes
        self._counts = workload.requests.counts if workload.requests else ()
        self.holds: list[Hold] = []  # those whose nodes it must leave alone
        self._problems: dict[object, Problem | None] = {}
        self._placed: dict[Problem, Placed | None] = {}
        self.has_choice = any(group.placed and len(group.flavors) > 1 for group in usable.groups)
        self.wants_room = False  # more room on nodes could change the outcome
        self._lacking: dict[str, None] = {}  # flavors

    def judge(self, assignment: Assignment) -> None:
        """Give the assignment its place, or lower its mode."""
        requests = self._workload.requests
        if requests and placed_flavors.stunts_growth(self._queue, requests, self._usable, assignment.flavors):
            assignment.mode = Mode.NO_FIT
            return
        problem = assignment.problem = self._problem(assignment)
        if problem is None:
            return
        if quota_fits := assignment.mode is Mode.FIT:
            if problem.is_simple and assignment.counts != self._counts and problem.may_fit(self._now()):
                return  # of the many sizes that are tried, only the chosen one is placed, by `still_fits`
            if problem not in self._placed:
                self._placed[problem] = problem.place(self._now())
            if placed := self._placed[problem]:
                assignment.placed = placed
                return
        most = candidates.most_evictable(self._queue, self._workload.record.priority)
        if self._access and self._access.is_named:
            most = math.inf
        if not problem.fits(NodeTrial(without=math.inf)):
            assignment.mode = Mode.NO_FIT
        elif most > -math.inf and problem.may_fit(NodeTrial(without=most)):
            assignment.mode = min(assignment.mode, Mode.PREEMPT)
        else:
            assignment.mode = Mode.NO_VICTIMS
            self.wants_room |= most > -math.inf
            problem.is_hopeless = True
        if quota_fits or assignment.mode is Mode.NO_FIT:
            self._lacking |= dict.fromkeys(step.tree.layout.flavor for step in problem.steps)
            self.wants_room = True
        for index in self._usable.demands:
            assignment.contested.update((flavor, name) for name, flavor in assignment.flavors[index].items())

    def clearing(self, problem: Problem) -> Clearing:
        return Clearing(problem, lambda: self._beside_holds(self._nodes.planned()))

    def delays_a_hold(self, placed: Placed, victims: Sequence[Victim]) -> bool:
        for hold in self.holds:
            then = NodeTrial(dict(hold.spare_on_hosts))
            _give_back(then, (each for each in victims if each.workload not in hold.gone))
            if not then.holds({host: size for host, size in placed.footprint.items() if host in hold.spare_on_hosts}):
                return True
        return False

    def still_fits(self, assignment: Assignment, victims: Sequence[Victim], kept: Iterable[Footprint]) -> bool:
        """If an earlier head has taken its place, it is placed again on the same flavors."""
        if assignment.problem is None:
            return True
        trial = self._beside_holds(self._nodes.planned()) if victims else self._now()
        _give_back(trial, victims)
        for footprint in kept:
            trial.take(footprint)
        found = assignment.placed
        if found and trial.holds(found.footprint) and assignment.problem.permits(found, trial):
            destinations = [victim.destination for victim in victims if victim.destination]
            if not destinations or _all_fit(trial, [found, *destinations]):
                return True
        self.wants_room = True
        assignment.placed = None if victims else assignment.problem.place(trial)
        return assignment.placed is not None

    def place_preemptor(self, held: HeldQuota, assignment: Assignment, *, beside_holds: bool = True) -> Mode:
        """On what is free now, its own held place included."""
        problem = self._problem(assignment)
        assignment.placed = None
        if problem and not problem.may_fit(NodeTrial(without=-math.inf)):
            return Mode.NO_FIT  # found out at a cost that does not grow with its victims
        trial = self._beside_holds(_unheld(held)) if beside_holds else _unheld(held)
        assignment.placed = problem.place(trial) if problem else None
        return Mode.FIT if problem is None or assignment.placed else Mode.NO_FIT

    def place_as_held(self, held: HeldQuota, assignment: Assignment) -> bool:
        """Its held place, if that is free. If that is lost, any other: a preemption under way yields to no hold."""
        assignment.placed = placed = held.placed
        if placed is None:
            return True
        is_free = NodeTrial(without=-math.inf).holds(placed.footprint)
        if is_free and self._can_take(placed, self._problem(assignment), _unheld(held)):
            return True
        return not held.victims and self.place_preemptor(held, assignment, beside_holds=False) is Mode.FIT

    def has_place_later(self, held: HeldQuota) -> bool:
        """Once the victims have gone, and so have any Pods that outlive their quota."""
        problem = self._problem(Assignment(held.counts, held.flavors))
        if held.placed is None or problem is None:
            return True
        then, footprint = self._nodes.planned(), held.placed.footprint
        then.release(id(held.placed), footprint)
        then.gone.update(held.victim_keys)
        for host in footprint:
            for key in host.shares.keys() & held.victim_keys:
                then.give({} if host.shares[key].claimed else {host: host.shares[key].bound})
        return self._can_take(held.placed, problem, then) or problem.fits(then)

    def reason(self, shortage: PendingReason) -> PendingReason:
        """`shortage` is what it lacks in quota, which may be nothing."""
        lacking = self._lacking
        if not lacking and not shortage.short:
            lacking = {flavor: None for group in self._usable.groups if group.placed for _, flavor in group.flavors}
        if not lacking:
            return shortage
        layouts = [self._queue.layouts[flavor] for flavor in sorted(lacking)]
        where = ", ".join(f"flavor {each.flavor} (Topology {each.topology})" for each in layouts)
        if not any(self._nodes.tree(flavor).hosts for flavor in self._lacking):
            return pending_reasons.no_nodes(where)
        if any(problem.selects_too_many for problem in self._problems.values() if problem):
            return pending_reasons.SELECTS_TOO_MANY
        levels = sorted({demand.level for demand in self._usable.demands.values() if demand.required})
        return pending_reasons.no_room(where, levels, shortage)

    def _problem(self, assignment: Assignment) -> Problem | None:
        key = assignment.counts, *(placed_flavors.flavor_of(self._queue, each) for each in assignment.flavors)
        if key not in self._problems:
            self._problems[key] = placed_flavors.problem(
                self._queue, self._usable, assignment.counts, assignment.flavors, self._access
            )
        return self._problems[key]

    def _now(self) -> NodeTrial:
        return self._beside_holds(NodeTrial())

    def _beside_holds(self, trial: NodeTrial) -> NodeTrial:
        for hold in self.holds:
            trial.cap(hold.spare_on_hosts)
        return trial

    def _can_take(self, placed: Placed, problem: Problem | None, trial: NodeTrial) -> bool:
        if not (self._stands(placed) and trial.holds(placed.footprint)):
            return False
        if self._access and not _is_open(placed, self._access):
            return False
        return problem is None or problem.permits(placed, trial)

    def _stands(self, placed: Placed) -> bool:
        """Whether none of its Nodes has changed since it was found."""
        return all(host.node is tree.nodes[tree.number[host]] for tree, on in placed.spreads.values() for host in on)


def count_ahead(queue: ClusterQueueState, workload: WorkloadState) -> Iterator[None]:
    """Count the room for a workload of many pod sets one at a time, so that a pass can pause in between."""
    assert workload.requests is not None
    usable, most = (
        usable_flavors.of(queue, workload.requests),
        candidates.most_evictable(queue, workload.record.priority),
    )
    for request in usable.groups if len(usable.demands) > 2 and queue.nodes.listed else ():
        for _, flavor in request.flavors[:2] if request.placed else ():
            flavors = [dict.fromkeys(request.per_pod.get(index, ()), flavor) for index in range(len(usable.least))]
            for without in (None, math.inf, most):
                if problem := placed_flavors.problem(queue, usable, usable.least, flavors):
                    problem.may_fit(NodeTrial(without=without))
                    yield


def _is_open(placed: Placed, access: Access) -> bool:
    for tree, spread in placed.spreads.values():
        allowed = access.hosts(tree)[-1]
        if not all(allowed >> tree.number[host] & 1 for host in spread):
            return False
    return True


def _all_fit(trial: NodeTrial, places: Iterable[Placed]) -> bool:
    for placed in places:
        if not trial.holds(placed.footprint):
            return False
        trial.take(placed.footprint)
    return True


def _give_back(trial: NodeTrial, victims: Iterable[Victim]) -> None:
    for victim in victims:
        if victim.workload.claim:
            trial.release(victim.workload.claim.key, victim.workload.claim.taken())


def _unheld(held: HeldQuota) -> NodeTrial:
    """What would be available if this preemption had never begun."""
    own = held.placed.footprint if held.placed else {}
    promised = [victim.claim.promised for victim in held.victims.values() if victim.claim]
    then = {host: host.planned() for footprint in (own, *promised) for host in footprint}
    for sign, footprint in ((1, own), *((-1, each) for each in promised)):
        for host, amounts in footprint.items():
            hosts.added(then[host], amounts.items(), sign)
    trial = NodeTrial({host: hosts.least(host.free, amounts) for host, amounts in then.items()})
    trial.gone.add(id(held.placed))
    return trial
