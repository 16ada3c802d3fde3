"""One head's attempt: the flavors it would get and the workloads it would evict. A nomination changes nothing."""

import dataclasses
import enum
import functools
import math
from collections.abc import Generator, Iterable, Iterator
from typing import NamedTuple

from sluiceway.core import caps, pending_reasons
from sluiceway.core.flavors import flavor_assignment, usable_flavors
from sluiceway.core.flavors.flavor_assignment import Assignment, FlavorFit, Mode, Scan
from sluiceway.core.pending import obstacles, queue_order
from sluiceway.core.pending_reasons import PendingReason
from sluiceway.core.preemption import candidates, classic, fair_sharing, moves, recall
from sluiceway.core.preemption.candidates import Victim
from sluiceway.core.quota.quota_tree import FlavorResource, Usage
from sluiceway.core.quota.tree_usage import TreeUsage
from sluiceway.core.scheduler.index.upper_bound import UpperBound
from sluiceway.core.scheduler.node_fit import NodeFit
from sluiceway.core.state.access import Access
from sluiceway.core.state.queues import ClusterQueueState
from sluiceway.core.state.rule import Asker, Obstacle
from sluiceway.core.state.workload_state import HeldQuota, WorkloadState
from sluiceway.core.topology.hosts import Footprint
from sluiceway.core.topology.placing import Placed, Problem

STEPS_BETWEEN_PAUSES = 500


class _Attempt(NamedTuple):
    assignment: Assignment
    victims: list[Victim]

    @property
    def succeeds(self) -> bool:
        return self.assignment.mode is Mode.FIT or bool(self.victims)


class _Heeds(enum.Enum):
    ALL_HOLDS = enum.auto()
    OWN_NODES = enum.auto()  # it borrows nothing, and may then take nodes that are held for other queues
    NO_HOLDS = enum.auto()  # to find out whether they are why it waits
    NOTHING_SET_ASIDE = enum.auto()  # and no holds either, to the same end


class _PauseDue(Exception):
    """The nomination is then made again from its start, and finds the results of its searches kept."""


def nominate(
    queue: ClusterQueueState,
    workload: WorkloadState,
    now: float,
    scan: Scan | None = None,
    ceilings: Usage | None = None,
    bound: UpperBound | None = None,
) -> Generator[None, None, "Nomination"]:
    """Yields where it can pause. `scan` is where to go on among the flavors, and `bound` only saves searches."""
    first = Nomination(queue, workload, now, ceilings, bound)
    if first.access and first.access.has_own_nodes and not first.obstacle:
        return (yield from _on_own_nodes_first(first, scan, ceilings, bound))
    return (yield from _on_any_nodes(first, scan, ceilings, bound))


def _on_own_nodes_first(
    first: "Nomination", scan: Scan | None, ceilings: Usage | None, bound: UpperBound | None
) -> Generator[None, None, "Nomination"]:
    """Those that are set aside for it. But it preempts there only if it must."""
    own = Nomination(first.queue, first.workload, first.now, ceilings, bound, on_own_nodes=True)
    yield from own.steps(scan)
    if own.succeeds and not own.victims:
        return own
    other = yield from _on_any_nodes(first, scan, ceilings, bound)
    other.protection_ends = min(other.protection_ends, own.protection_ends)
    if other.nodes and own.nodes:
        other.nodes.wants_room |= own.nodes.wants_room
    return own if own.succeeds and (other.victims or not other.succeeds) else other


def _on_any_nodes(
    first: "Nomination", scan: Scan | None, ceilings: Usage | None, bound: UpperBound | None
) -> Generator[None, None, "Nomination"]:
    workload = first.workload
    if workload.requests is not None:
        yield from first.steps(scan)
    if first.succeeds or first.obstacle or not first.meets_other_queues_nodes or workload.requests is None:
        return first
    second = Nomination(first.queue, workload, first.now, ceilings, bound, heeds=_Heeds.OWN_NODES)
    yield from second.steps(scan)
    return second if second.succeeds else first


def at_once(steps: Generator[None, None, "Nomination"]) -> "Nomination":
    while True:
        try:
            next(steps)
        except StopIteration as done:
            nomination: Nomination = done.value
            return nomination


class Nomination:
    def __init__(
        self,
        queue: ClusterQueueState,
        workload: WorkloadState,
        now: float,
        ceilings: Usage | None = None,
        bound: UpperBound | None = None,
        *,
        heeds: _Heeds = _Heeds.ALL_HOLDS,
        on_own_nodes: bool = False,
    ) -> None:
        assert workload.requests is not None and queue.tree is not None
        self.tree = queue.tree
        self.queue = queue
        self.workload = workload
        self.requests = workload.requests
        self.now = now
        self.usable = usable_flavors.of(queue, self.requests)
        self.obstacle = obstacles.of(queue, workload, now)
        self.on_own_nodes = on_own_nodes
        self._heeds = heeds
        self.access = self._new_access() if self.tree.set_aside else None
        self.nodes = NodeFit(queue, workload, self.usable, self.access) if self.usable.demands else None
        if self.nodes and not (self.obstacle or queue.nodes.listed):
            self.obstacle = Obstacle(pending_reasons.NODES_UNKNOWN, blocks_queue=True)
        self.assignment = Assignment(self.requests.counts, [], mode=Mode.NO_FIT)
        self.victims: list[Victim] = []
        self.as_of = 0  # for a pass to tell whether anything has changed since
        self.goes_round = False  # its choices of flavors repeat, and none succeeds
        self.protection_ends = math.inf  # of a workload that a rule kept from being a victim
        self._ceilings = ceilings or {}
        self._bound = None if self.access and self.access.is_named else bound
        self._read_holds()
        self._found: dict[object, tuple[list[Victim], Placed | None]] = {}
        self._may_preempt = not self.requests.preemption_gated
        self._meant_to_preempt = False  # at any size, in any flavors
        self._failed_for_protection = False
        self._failed_for_loop_guard = False
        self._pause_at = math.inf
        self._searched_since_pause = False
        self.tree.effort.nominations += 1

    @property
    def succeeds(self) -> bool:
        return self.assignment.mode is Mode.FIT or bool(self.victims)

    @property
    def meets_other_queues_nodes(self) -> bool:
        return self.nodes is not None and any(hold.queue is not self.queue for hold in self.nodes.holds)

    @property
    def pending_reason(self) -> PendingReason:
        """Why it does not succeed."""
        if self.obstacle:
            return self.obstacle.reason
        if self._holds:
            unheld = Nomination(self.queue, self.workload, self.now, self._ceilings, self._bound, heeds=_Heeds.NO_HOLDS)
            for _ in unheld.steps(None):
                pass
            if not unheld.succeeds:
                return unheld.pending_reason
            return pending_reasons.reserved(frozenset(unheld.assignment.usage), self.assignment.short)
        if self.access and (set_aside := self._set_aside_reason(self.access)):
            return set_aside
        reason = pending_reasons.short_of(self.queue.name, frozenset(self.assignment.short))
        if self.nodes:
            reason = self.nodes.reason(reason)
        if self.requests.preemption_gated and self._succeeds_ungated():
            return pending_reasons.at_a_gate(reason)
        if self._failed_for_protection:
            return pending_reasons.protected(reason)
        return pending_reasons.loop_guarded(reason) if self._failed_for_loop_guard else reason

    def steps(self, scan: Scan | None) -> Iterator[None]:
        while not self.obstacle:
            self._pause_at = self.tree.effort.total + STEPS_BETWEEN_PAUSES
            try:
                self.assignment, self.victims = self._through_flavors(scan)
            except _PauseDue:
                yield
            else:
                return

    def again(self, now: float) -> "Nomination":
        """After the cluster has changed: the same size in the same flavors, if that still succeeds."""
        fresh = Nomination(
            self.queue, self.workload, now, self._ceilings, heeds=self._heeds, on_own_nodes=self.on_own_nodes
        )
        chosen = {flavor for flavor, _ in self.assignment.usage}
        groups = tuple(
            dataclasses.replace(group, flavors=tuple(place for place in group.flavors if place[1] in chosen))
            for group in fresh.usable.groups
        )
        fresh.usable = dataclasses.replace(fresh.usable, groups=groups)
        if not fresh.obstacle:
            fresh.assignment, fresh.victims = fresh._at_size(self.assignment.counts, None)
        return fresh

    def without_preempting(self, held: HeldQuota, planned: TreeUsage) -> Assignment:
        def judge(pair: FlavorResource, amount: int) -> FlavorFit:
            if self.access:
                if amount > self.access.most(pair):
                    return flavor_assignment.NO_FIT
                amount = max(0, amount - self.access.granted(pair))
            if amount > self._free(planned, pair) or not self._beside_holds({pair: amount}):
                return flavor_assignment.NO_FIT
            return FlavorFit(Mode.FIT, planned.borrow_level(self.queue, pair, amount)[0])

        on_nodes = functools.partial(self.nodes.place_preemptor, held) if self.nodes else None
        choosing = on_nodes if self.nodes and self.nodes.has_choice else None
        found = flavor_assignment.assign(self.queue, self.usable, held.counts, judge, None, choosing)
        if on_nodes and found.mode is Mode.FIT:
            found.mode = on_nodes(found)
        return found

    def still_fits(self, planned: TreeUsage, kept_places: Iterable[Footprint] = ()) -> bool:
        """Whether it succeeds after what earlier heads of the round have taken."""
        if any(victim.workload.displaced_by or victim.workload.charge is None for victim in self.victims):
            return False
        if self.queue.policy.pools_users and not self._user_still_may():
            return False
        if self.access:
            self.access = self._new_access()
        self._read_holds()
        if self.access and not self._still_beside_what_is_set_aside(self.access):
            return False
        usage = self.assignment.usage
        if not self._beside_holds(usage, self.victims):
            return False
        if self.nodes and not self.nodes.still_fits(self.assignment, self.victims, kept_places):
            return False
        if all(victim.destination for victim in self.victims):
            return all(amount <= self._free(planned, pair) for pair, amount in usage.items())
        return candidates.without(planned, self.victims).fits(self.queue, usage)

    def has_needless_victim(self, planned: TreeUsage) -> bool:
        """An earlier head's victims may leave more room than that head needs."""
        if all(victim.destination for victim in self.victims):
            return False
        without_all = candidates.without(planned, self.victims)
        for victim in self.victims:
            spared = without_all.trial()
            spared.add(victim.queue, victim.usage)
            if spared.fits(self.queue, self.assignment.usage):
                return True
        return False

    def _succeeds_ungated(self) -> bool:
        ungated = Nomination(self.queue, self.workload, self.now, self._ceilings)
        ungated._may_preempt = True
        for _ in ungated.steps(None):
            pass
        self.protection_ends = min(self.protection_ends, ungated.protection_ends)
        return ungated.succeeds

    def _user_still_may(self) -> bool:
        """The head of another queue may have been the same user's, and have taken what a rule allows them."""
        queue = self.queue
        workload = self.workload
        if obstacles.at(queue, workload, self.assignment.counts, self.now, queue.rules):
            return False
        standing = queue_order.standing(queue, workload, workload.order[1], self.now)
        return bool(workload.standing.idle_only) or not standing.idle_only

    def _new_access(self) -> Access | None:
        rule = self.tree.set_aside
        if rule is None or self._heeds is _Heeds.NOTHING_SET_ASIDE:
            return None
        return rule.access(self.queue, self.workload, self.now, on_own_nodes=self.on_own_nodes)

    def _still_beside_what_is_set_aside(self, access: Access) -> bool:
        whole = self.assignment.whole
        self.assignment.usage = access.charged(whole)
        if all(victim.destination for victim in self.victims):
            return access.allows(whole)
        room = access.room()
        for victim in self.victims:
            room.remove(victim.workload)
        return room.fits(whole)

    def _set_aside_reason(self, access: Access) -> PendingReason | None:
        """If it would start were nothing set aside. Otherwise what is set aside must not pass for a lack of quota."""
        free = Nomination(self.queue, self.workload, self.now, self._ceilings, heeds=_Heeds.NOTHING_SET_ASIDE)
        for _ in free.steps(None):
            pass
        if not free.succeeds:
            if not self.assignment.short:
                return None
            lacks_only_room = not (free.assignment.short or access.allows(self.assignment.whole))
            return access.reason(self.assignment.whole, []) if lacks_only_room else free.pending_reason
        placed = free.assignment.placed
        return access.reason(free.assignment.usage, [host.name for host in placed.footprint] if placed else [])

    def _read_holds(self) -> None:
        self._holds = []
        if self.tree.rules and self._heeds in (_Heeds.ALL_HOLDS, _Heeds.OWN_NODES):
            self._holds = obstacles.binding_holds(self.queue, self.workload, self.now)
        if self.access:
            obstacles.bind(self.access, self.queue, self._holds)
        if self.nodes:
            on_nodes = (hold for hold in self._holds if hold.spare_on_hosts)
            self.nodes.holds = [
                hold for hold in on_nodes if hold.queue is self.queue or self._heeds is _Heeds.ALL_HOLDS
            ]

    def _through_flavors(self, scan: Scan | None) -> _Attempt:
        """A choice that fails can leave later flavors untried. One that went past a flavor comes back to it."""
        if scan and (resumed := self._through_sizes(scan)).succeeds:
            return resumed
        attempt = self._through_sizes(None)
        tried: list[Scan] = []
        while not attempt.succeeds and attempt.assignment.resume_at and len(tried) < caps.FLAVOR_SCANS:
            failed = attempt.assignment
            if failed.resume_at in tried:
                self.goes_round = True
                break
            tried.append(failed.resume_at)
            attempt = self._through_sizes(failed.resume_at)
            if not attempt.succeeds:
                attempt.assignment.short |= failed.short
        has_choice = any(len(group.flavors) > 1 for group in self.usable.groups)
        if not attempt.succeeds and self._meant_to_preempt and has_choice:
            return self._on_free_quota() or attempt
        return attempt

    def _on_free_quota(self) -> _Attempt | None:
        """Victims for each resource may not be enough for all at once, in a flavor preferred to one that has room."""
        self._may_preempt = False
        attempt = self._through_sizes(None)
        self._may_preempt = not self.requests.preemption_gated
        return attempt if attempt.succeeds else None

    def _through_sizes(self, scan: Scan | None) -> _Attempt:
        """The full size, or else the largest smaller one that the workload accepts."""
        full = self.requests.counts
        best = self._at_size(full, scan)
        if best.succeeds or full == self.usable.least:
            return best
        spans = [count - fewest for count, fewest in zip(full, self.usable.least, strict=True)]

        def cut_by(pods: int) -> _Attempt:
            counts = tuple(count - span * pods // sum(spans) for count, span in zip(full, spans, strict=True))
            return self._at_size(counts, scan)

        smallest = cut_by(sum(spans))
        if not smallest.succeeds:
            best.assignment.short |= smallest.assignment.short
            return best
        best = smallest
        fails_at = 0
        succeeds_at = sum(spans)
        while succeeds_at - fails_at > 1:
            middle = (fails_at + succeeds_at) // 2
            attempt = cut_by(middle)
            if attempt.succeeds:
                best = attempt
                succeeds_at = middle
            else:
                fails_at = middle
        return best

    def _at_size(self, counts: tuple[int, ...], scan: Scan | None) -> _Attempt:
        queue = self.queue
        larger = queue.rules and counts != self.usable.least  # the smallest size has no obstacle
        deleted = self.workload.requests is None  # during a pause
        if larger and (deleted or obstacles.at(queue, self.workload, counts, self.now, queue.rules)):
            return _Attempt(Assignment(counts, [], mode=Mode.NO_FIT), [])
        on_nodes = self._judge_nodes if self.nodes and self.nodes.has_choice else None
        assignment = flavor_assignment.assign(queue, self.usable, counts, self._judge, scan, on_nodes)
        if self.nodes and assignment.mode is not Mode.NO_FIT:
            self.nodes.judge(assignment)
        whole = assignment.whole = assignment.usage
        if self.access:
            assignment.usage = self.access.charged(whole)
        if assignment.mode in (Mode.FIT, Mode.NO_FIT):
            return _Attempt(assignment, [])
        self._meant_to_preempt |= assignment.mode > Mode.NO_VICTIMS
        victims, assignment.placed = self._search(whole, assignment.contested, assignment.problem)
        return _Attempt(assignment, victims)

    def _judge_nodes(self, so_far: Assignment) -> Mode:
        assert self.nodes is not None
        self.nodes.judge(so_far)
        if so_far.problem is None or not Mode.NO_VICTIMS < so_far.mode < Mode.FIT:
            return so_far.mode
        victims, _ = self._search(so_far.usage, so_far.contested, so_far.problem)
        return so_far.mode if victims else Mode.NO_VICTIMS

    def _free(self, planned: TreeUsage, pair: FlavorResource) -> int:
        free = planned.available(self.queue, pair)
        if self.tree.held_quota:
            free = min(free, self.tree.actual.available(self.queue, pair))
        return max(0, free)

    def _beside_holds(self, usage: Usage, victims: Iterable[Victim] = ()) -> bool:
        for hold in self._holds:
            then = candidates.without(hold.then, (victim for victim in victims if victim.workload not in hold.gone))
            if any(amount and amount > hold.spare(self.queue, pair, then) for pair, amount in usage.items()):
                return False
        return True

    def _judge(self, pair: FlavorResource, amount: int) -> FlavorFit:
        planned = self.tree.planned
        queue = self.queue
        self.tree.effort.flavors += 1
        whole = amount
        least = amount
        if self.access:
            amount = max(0, whole - self.access.granted(pair))
            least = max(0, whole - self.access.set_aside(pair))
        fits = amount <= self._free(planned, pair) and (self.access is None or whole <= self.access.most(pair))
        reserved = bool(self._holds) and not self._beside_holds({pair: amount})
        if least > queue.cap[pair] or amount > self._ceilings.get(pair, amount) or (fits and reserved):
            return flavor_assignment.NO_FIT
        if self._heeds is _Heeds.OWN_NODES and amount > max(0, planned.unused(queue, pair)):
            return flavor_assignment.NO_FIT
        level, below_root = planned.borrow_level(queue, pair, amount)
        if fits:
            return FlavorFit(Mode.FIT, level)
        policy = queue.spec.preemption
        while_borrowing = policy.borrow_within_cohort.policy != "Never" or (
            self.tree.fair_sharing is not None and policy.reclaim_within_cohort != "Never"
        )
        if not (self._may_preempt and (least <= queue.subtree[pair] or below_root or while_borrowing)):
            return flavor_assignment.NO_FIT
        victims, _ = self._search({pair: whole}, {pair})
        if not victims:
            return flavor_assignment.NO_FIT if reserved else FlavorFit(Mode.NO_VICTIMS, level)
        level, _ = candidates.without(planned, victims).borrow_level(queue, pair, amount)
        return FlavorFit(Mode.PREEMPT if any(victim.queue is queue for victim in victims) else Mode.RECLAIM, level)

    def _worth_a_search(self, usage: Usage, whole: Usage, problem: Problem | None) -> bool:
        if not self._may_preempt or self.workload.standing.idle_only or (problem and problem.is_hopeless):
            return False
        priority = self.workload.record.priority
        asker = Asker(self.workload, self.workload.order)
        if self._bound and any(amount > self._bound.quota(pair, priority, asker) for pair, amount in usage.items()):
            self._failed_for_loop_guard |= self._bound.is_guarded(usage, priority)
            return False
        # What fits the planned usage needs only what another preemptor's victims are about to give back.
        fits_later = self.tree.planned.fits(self.queue, usage) and (not self.access or self.access.room().fits(whole))
        return not (fits_later and (problem is None or problem.fits(self.queue.nodes.planned())))

    def _victims(self, search: candidates.Search) -> list[Victim]:
        strategies = self.tree.fair_sharing
        return fair_sharing.victims(search, strategies) if strategies else classic.victims(search)

    def _needs_leftovers(self, search: candidates.Search) -> bool:
        """Whether it succeeds only by what other preemptors will leave over. Their victims try for that first."""
        actual = self.tree.actual[self.tree.root]
        planned = self.tree.planned[self.tree.root]
        leftovers = {pair: max(0, actual.get(pair, 0) - planned.get(pair, 0)) for pair in search.usage}
        if not any(leftovers.values()):
            return False
        without = candidates.Search(
            self.queue, self.workload, search.usage, search.contested, self.now, None, leftovers
        )
        return not (without.fits() or self._victims(without))

    def _search(
        self, whole: Usage, contested: set[FlavorResource], problem: Problem | None = None
    ) -> tuple[list[Victim], Placed | None]:
        """The victims, and the place on nodes that they would leave."""
        usage = self.access.charged(whole) if self.access else whole
        if not self._worth_a_search(usage, whole, problem):
            return [], None
        key = frozenset(whole.items()), frozenset(contested), problem
        if key in self._found:
            return self._found[key]
        if self.tree.effort.total > self._pause_at and self._searched_since_pause:
            self._searched_since_pause = False
            raise _PauseDue
        self._searched_since_pause = True
        self.tree.effort.searches += 1
        clearing = self.nodes.clearing(problem) if self.nodes and problem else None
        beside = (self.access, whole) if self.access else None
        search = candidates.Search(self.queue, self.workload, usage, contested, self.now, clearing, beside=beside)
        found, movable_from = moves.victims(search)
        self.protection_ends = min(self.protection_ends, movable_from)
        if self.access and not found:
            found = recall.victims(search, self.access, whole)
        if not found:
            found = self._victims(search)
            if found and self.tree.held_quota and self._needs_leftovers(search):
                found = []
        self.protection_ends = min(self.protection_ends, search.protection_ends)
        if not found:
            self._failed_for_protection |= search.protection_ends < math.inf
            self._failed_for_loop_guard |= search.met_loop_guard or self.tree.loop_guard.borrows_in_vain()
        if self.nodes and problem:
            if search.placed is None or self.nodes.delays_a_hold(search.placed, found):
                found = []
            self.nodes.wants_room |= not found
        self._found[key] = (found, search.placed) if found and self._beside_holds(usage, found) else ([], None)
        return self._found[key]
