"""Questions about nodes, for those that only read."""

import collections
import dataclasses
import enum
import math
from collections.abc import Mapping
from typing import NamedTuple

from sluiceway.api import limits, models, names, placements, pods, slices, times, unusable_nodes
from sluiceway.api.placements import Placement
from sluiceway.core import run_time
from sluiceway.core.flavors import placed_flavors as flavors_
from sluiceway.core.flavors import usable_flavors
from sluiceway.core.pending_reasons import Cause
from sluiceway.core.preemption import candidates
from sluiceway.core.requests import demands
from sluiceway.core.state.cluster_state import ClusterState
from sluiceway.core.state.queues import ClusterQueueState
from sluiceway.core.state.workload_state import WorkloadState
from sluiceway.core.sync import node_claims, node_inputs, node_updates
from sluiceway.core.topology import allowance, cheapest_place, hosts, lost_places, placing, ruled_filling
from sluiceway.core.topology import headroom as headroom_
from sluiceway.core.topology.claims import Claim
from sluiceway.core.topology.domains import DomainTree, Path
from sluiceway.core.topology.hosts import Amounts, Host
from sluiceway.core.topology.node_trial import NodeTrial

_TOO_MANY = f"terms that select more than {limits.PODS_SELECTED:,} Pods"
_PRICE_OF_STAYING = 1000  # so that nodes whose workloads can all move come first


class DomainUse(NamedTuple):
    level: str
    path: Path
    nodes: int
    allocatable: Amounts
    free: Amounts


class Holders(NamedTuple):
    workloads: dict[WorkloadState, Amounts]
    foreign: Amounts


class Unplaced(NamedTuple):
    flavor: str
    topology: str
    nodes: int  # that are usable
    pod_set: str
    level: str  # of which one domain must hold it all; empty where the whole flavor will do
    pods: int
    fitting: int  # in the best domain, in whole slices, after the pod sets before it
    best: Path
    per_pod: Amounts
    lacking: Amounts  # the least that would have to be freed on the best domain's nodes
    rules: tuple[str, ...]  # those between pods, if they keep it from room that is there
    ruled_out: dict[str, int]  # nodes, by the rule or the resource that keeps every pod off them
    fits_when_empty: bool  # with all placed workloads gone, and other Pods still there


class Stays(enum.Enum):
    """Why a workload is not moved to make room."""

    STOPPING = enum.auto()
    OTHER_TREE = enum.auto()
    STARTS_OVER = enum.auto()
    HIGHER_PRIORITY = enum.auto()
    NOT_SMALLER = enum.auto()
    ITS_QUEUE = enum.auto()
    ELASTIC = enum.auto()
    NEAR_END = enum.auto()
    NOT_YET = enum.auto()


class ToClear(NamedTuple):
    nodes: list[str]
    in_the_way: dict[WorkloadState, Stays | None]


def placed_flavors(state: ClusterState) -> dict[str, tuple[str, ...]]:
    """The levels of each flavor that has a Topology."""
    return {flavor: layout.levels for flavor, layout in sorted(state.nodes.layouts.items())}


def domains(state: ClusterState, flavor: str) -> list[DomainUse]:
    """In path order, each before those inside it. Only usable nodes count, and no `_tainted` ones."""
    tree = _tree(state, flavor)
    tainted = _tainted(state, tree)

    def below(depth: int, domain: int) -> list[DomainUse]:
        found = []
        for child in tree.children(depth, domain):
            span = tree.hosts_in(depth + 1, child)
            inside = [host for host in tree.hosts[span.start : span.stop] if host.name not in tainted]
            if not inside:
                continue
            allocatable = Amounts()
            free = Amounts()
            for host in inside:
                for name, size in host.allocatable.items():
                    allocatable[name] = allocatable.get(name, 0) + size
                    free[name] = free.get(name, 0) + max(0, host.available.get(name, 0))
            found.append(
                DomainUse(tree.layout.levels[depth], tree.path(depth + 1, child), len(inside), allocatable, free)
            )
            found += below(depth + 1, child) if depth + 1 < len(tree.layout.levels) else ()
        return found

    return below(0, 0)


def headroom(state: ClusterState) -> dict[str, headroom_.Headroom]:
    """By flavor, in the resources that it has quota for, or else in CPU. Nothing until all Nodes are known."""
    if not (state.nodes.layouts and state.nodes.listed):
        return {}
    while not state.leading and node_inputs.is_behind(state):  # a leader does so between scrapes
        node_inputs.catch_up(state)
    members = (*state.forest.queues.values(), *state.forest.cohorts.values())
    resources: dict[str, list[str]] = {}
    for flavor, resource in sorted({pair for member in members for pair in member.quotas}):
        resources.setdefault(flavor, []).append(resource)
    found = {}
    for name in placed_flavors(state):
        avoided = len({node.name for node in failing_nodes(state, name)})
        tree = state.nodes.tree(name)
        found[name] = headroom_.of(tree, resources.get(name, ["cpu"]), avoided, _tainted(state, tree))
    return found


def largest_fit(state: ClusterState, flavor: str, per_pod: Amounts) -> dict[str, int]:
    """The most such pods in one domain of each level, and under "" in the whole flavor."""
    tree, amounts = _tree(state, flavor), {name: size for name, size in per_pod.items() if size} | {"pods": 1}
    step = placing.Step(tree, demands.Demand("", tuple(sorted(amounts.items())), pods.Needs()), 1)
    allowed = tree.filter.everything & ~tree.filter.named(_tainted(state, tree))
    anywhere = step.shape._replace(workers=step.shape.workers._replace(allowed=allowed))
    room = state.nodes.room(tree, anywhere, NodeTrial())
    return {level: max(room.pods[depth], default=0) for depth, level in enumerate(("", *tree.layout.levels))}


def holders(state: ClusterState, flavor: str, path: Path) -> Holders:
    tree, found = _tree(state, flavor), Holders({}, {})
    for host in (host for host, own in zip(tree.hosts, tree.host_paths, strict=True) if own[: len(path)] == path):
        hosts.added(found.foreign, host.foreign.items())
        for key, share in host.shares.items():
            claim = state.claims.by_key.get(key) if share.claimed else None
            total = found.workloads.setdefault(state.workloads[claim.uid], {}) if claim else found.foreign
            hosts.added(total, share.total().items())
    return found


def why_unplaced(state: ClusterState, workload: WorkloadState) -> list[Unplaced]:
    """One for each flavor with a topology that the workload could take, and on which it has no place now."""
    _catch_up(state)
    found = []
    for problem in _problems(state, workload) if state.nodes.listed else ():
        trial = NodeTrial()
        placed, stuck = problem.attempt(trial)
        if stuck:
            trial.take(placed.footprint)
            if problem.selects_too_many:
                plain = placing.Step(stuck.tree, dataclasses.replace(stuck.workers, traits=None), stuck.count)
                found.append(_unplaced(state, plain, trial, placed, False)._replace(fitting=0, rules=(_TOO_MANY,)))
            else:
                found.append(_unplaced(state, stuck, trial, placed, _fits_some_day(problem)))
    return found


def cheapest_to_clear(
    state: ClusterState, queue: ClusterQueueState, workload: WorkloadState, flavor: str, now: float
) -> ToClear | None:
    """For a workload without a place in this flavor. None if no clearing is found that would give it one."""
    problems = (found for found in _problems(state, workload) if found.steps[0].tree.layout.flavor == flavor)
    problem = next(problems, None)
    if problem is None:
        return None
    measure = cheapest_place.measure(problem)
    sizes = {claim: cheapest_place.size(measure, claim) for claim in state.claims.by_key.values()}
    stays = {
        claim: _why_it_stays(state, queue, workload, state.workloads[claim.uid], size, now)
        for claim, size in sizes.items()
    }
    costs = {
        claim: (1 + size) * (1 if stays[claim] in (None, Stays.STOPPING) else _PRICE_OF_STAYING)
        for claim, size in sizes.items()
    }
    trial = NodeTrial()
    chosen = cheapest_place.victims(problem, trial, costs)
    for claim in chosen:
        trial.release(claim.key, claim.taken())
    placed = problem.place(trial) if chosen else None
    if placed is None:
        return None
    nodes = {host.name for claim in chosen for host in claim.footprint if host in placed.footprint}
    return ToClear(sorted(nodes), {state.workloads[claim.uid]: stays[claim] for claim in chosen}) if nodes else None


def outgrows_nodes(state: ClusterState, workload: WorkloadState) -> bool:
    """Whether a pending workload would surely have no place even with every placed workload gone."""
    cause = workload.pending_reason.cause if workload.pending_reason else None
    if not state.nodes.listed or cause not in (Cause.NO_PLACEMENT, Cause.INSUFFICIENT_QUOTA):
        return False
    problems = _problems(state, workload)
    if not problems or (len(problems) > 1 and len(workload.record.pod_sets) > 1):  # they could take different flavors
        return False
    unhindered = (placing.Problem(state.nodes, [step.avoiding_nothing() for step in one.steps]) for one in problems)
    return not any(problem.may_fit(NodeTrial(without=math.inf)) for problem in unhindered)


def failed_hosts(state: ClusterState, workload: WorkloadState) -> set[str]:
    """By their hostname label, those that have failed for it or have refused its Pods."""
    claim = _current_claim(state, workload)
    if claim is None:
        return set()
    avoided = workload.record.status.avoided_nodes
    by_part = (lost_places.failed(state.nodes, claim, part) for part in claim.parts)
    return {values[-1] for leaves in by_part for values in leaves} | {node.name for node in avoided}


def open_leaves(
    state: ClusterState, workload: WorkloadState, pod_set: str, selector: Mapping[str, str]
) -> Placement | None:
    """`held_leaves`, less the places that are lost to Pods with this node selector.

    A single Pod has no other place to wait for. Nor have Pods that got the flavor's labels before those were edited.
    """
    claim = _current_claim(state, workload)
    held = held_leaves(workload, pod_set)
    if claim is None or held is None or workload.record.is_single_pod:
        return held
    part = next(part for part in claim.parts if part.demand.name == pod_set)
    layout = state.nodes.layout_among(part.flavors)
    if layout and any(selector.get(key, value) != value for key, value in layout.node_labels.items()):
        return held
    avoided = [*workload.record.status.avoided_nodes, *claim.refused.values()]
    left = collections.Counter(dict(held.leaves)) - lost_places.of(state.nodes, claim, part, avoided)
    return Placement(held.levels, tuple(left.items()))


def dead_hosts(state: ClusterState, workload: WorkloadState) -> list[str]:
    """The Nodes that are gone or not Ready, and to which Pods of a placed workload are bound."""
    claim = workload.claim if state.nodes.listed else None
    if claim is None:
        return []
    leaves = (state.nodes.hosts.get(values[-1]) for part in claim.parts for values in part.held)
    among = {host for host in (*claim.footprint, *leaves) if host and not (host.node and host.node.ready)}
    return sorted(host.name for host in among if claim.key in host.shares and host.shares[claim.key].bound)


def failing_nodes(state: ClusterState, flavor: str) -> list[models.FailingNode]:
    """Those of the flavor's usable nodes that are avoided now, since several jobs failed on them in a row."""
    topology = state.catalog.topologies[state.nodes.layouts[flavor].topology]
    lasting = [node for node in topology.status.avoided_nodes if times.seconds(node.until) > state.clock()]
    return [node for node in lasting if node.name in state.nodes.tree(flavor).filter.labelled(names.HOSTNAME)]


def held_leaves(workload: WorkloadState, pod_set: str) -> Placement | None:
    """Its stored assignment, less what was given back for reclaimable pods or is being replaced.

    A replacement is left out until it is stored, since a new leader would not know of it.
    """
    parts = workload.claim.parts if workload.claim else ()
    if (part := next((each for each in parts if each.demand.name == pod_set), None)) is None:
        return None
    held, admission = collections.Counter(part.held), workload.record.status.admission
    if workload.second_pass and admission:
        assigned = (each.topology_assignment for each in admission.pod_set_assignments if each.name == pod_set)
        stored = placements.read(next(assigned, None))
        held &= collections.Counter(dict(stored.leaves if stored else ()))
    return Placement(part.placement.levels, tuple(held.items()))


def _why_it_stays(
    state: ClusterState, queue: ClusterQueueState, wants: WorkloadState, holder: WorkloadState, size: float, now: float
) -> Stays | None:
    """`size` is the holder's, as a part of the one that wants its place."""
    home = state.forest.queues.get(holder.charge.queue) if holder.charge else None
    if home is None or holder.charge is None or home.tree is not queue.tree:
        return Stays.OTHER_TREE
    movable_from = min((rule.movable_from(home, holder, now) for rule in home.rules), default=math.inf)
    allows_moves = home.policy.resumable and home.policy.resumable.makes_room and not (home.checks or home.halted)
    reasons = {
        Stays.STOPPING: holder.leaving,
        Stays.STARTS_OVER: run_time.resumption(home, holder.record) is None,
        Stays.HIGHER_PRIORITY: holder.charge.priority > wants.record.priority,
        Stays.NOT_SMALLER: size >= 1,
        Stays.ITS_QUEUE: not allows_moves,
        Stays.ELASTIC: slices.is_slice(holder.record),
        Stays.NEAR_END: now >= run_time.near_end_from(home, holder),
        Stays.NOT_YET: max(movable_from, candidates.protected_until(home, holder, wants)) > now,
    }
    return next((why for why, applies in reasons.items() if applies), None)


def _current_claim(state: ClusterState, workload: WorkloadState) -> Claim | None:
    claim = workload.claim if state.nodes.listed else None
    if claim and claim in state.claims.stale:
        state.claims.refresh(claim)
        state.second_passes[claim.uid] = None
    return claim


def _catch_up(state: ClusterState) -> None:
    while node_inputs.is_behind(state):
        node_inputs.catch_up(state)
    node_updates.refresh_claims(state, wholly=True)


def _tree(state: ClusterState, flavor: str) -> DomainTree:
    _catch_up(state)
    return state.nodes.tree(flavor)


def _tainted(state: ClusterState, tree: DomainTree) -> dict[str, models.Taint]:
    """The nodes that the flavor's jobs are kept off, so that their room is not called free."""
    return unusable_nodes.tainted(tree.nodes, state.catalog.flavors[tree.layout.flavor].spec)


def _problems(state: ClusterState, workload: WorkloadState) -> list[placing.Problem]:
    record, queue = workload.record, state.local_queues[workload.local_key].queue
    if workload.charge and node_claims.is_delayed(admission := record.status.admission) and admission:
        wanted = node_claims.delayed(state, record, admission)
        return list(filter(None, [None if isinstance(wanted, str) else placing.problem(state.nodes, wanted)]))
    if workload.requests is None or workload.requests.refusal or queue is None or queue.halted or not queue.layouts:
        return []
    usable = usable_flavors.of(queue, workload.requests)
    by_flavor: dict[str, list[dict[str, str]]] = {}
    for group in usable.groups:
        for _, flavor in group.flavors if group.placed else ():
            flavors = by_flavor.setdefault(flavor, [{} for _ in usable.least])
            for index, per_pod in group.per_pod.items():
                flavors[index] = dict.fromkeys(per_pod, flavor)
    return list(filter(None, (flavors_.problem(queue, usable, usable.least, each) for each in by_flavor.values())))


def _fits_some_day(problem: placing.Problem) -> bool:
    """With all placed workloads gone, and no node avoided any more."""
    steps = [step.avoiding_nothing() for step in problem.steps]
    return placing.Problem(problem.inventory, steps).fits(NodeTrial(without=math.inf))


def _unplaced(
    state: ClusterState, step: placing.Step, trial: NodeTrial, placed: placing.Placed, fits_when_empty: bool
) -> Unplaced:
    tree, depth, demand = step.tree, step.bound_depth, step.workers
    room, allowed = state.nodes.room(tree, step.shape, trial), step.shape.workers.allowed
    objections = [*tree.filter.objections(demand), ("avoided after failures", tree.filter.with_any(demand.avoided))]
    ruled = None
    if allowance.applies(state.nodes, demand, placed.pods):
        ruled = ruled_filling.RuledFilling(state.nodes, room, demand, trial, placed.pods)
        objections += ruled.allowance.objections.items()
    able = [tree.hosts[number] for number in range(len(tree.hosts)) if allowed >> number & 1]

    def merit(domain: int) -> tuple[float, int, int]:
        loss = room.loss(depth, domain) if step.leader else 0
        slices = max(0, room.slices[depth][domain] - loss)
        return slices, room.pods[depth][domain], -domain

    # A domain that is too small even when empty is no candidate, unless all are.
    sizes = state.nodes.room(tree, step.shape, NodeTrial(without=math.inf)).slices[depth]
    large_enough = [domain for domain, size in enumerate(sizes) if size >= step.slices]
    best = max(large_enough or range(len(sizes)), key=merit, default=None)
    inside = [] if best is None else [tree.hosts[n] for n in tree.hosts_in(depth, best) if allowed >> n & 1]
    ruled_out: dict[str, int] = {}
    seen = 0
    for rule, mask in objections:
        hosts.added(ruled_out, [(rule, (mask & ~seen).bit_count())])
        seen |= mask
    for host in able:
        short = (name for name, size in demand.per_pod if trial.free(host).get(name, 0) < size)
        hosts.added(ruled_out, [(name, 1)] if (name := next(short, None)) else [])
    with_room = fitting = 0 if best is None else int(merit(best)[0]) * room.slice_size
    if ruled and best is not None:
        fitting = min(fitting, ruled.most_in(tree.hosts_in(depth, best), step.rules, step.count))
    return Unplaced(
        flavor=tree.layout.flavor,
        topology=tree.layout.topology,
        nodes=len(tree.hosts),
        pod_set=demand.name,
        level=demand.level if depth else "",
        pods=step.count,
        fitting=fitting,
        best=() if best is None else tree.path(depth, best),
        per_pod=dict(demand.per_pod),
        lacking=_lacking(inside, trial, demand, step.count - with_room),
        rules=ruled.named() if ruled and fitting < min(with_room, step.count) else (),
        ruled_out=ruled_out,
        fits_when_empty=fits_when_empty,
    )


def _lacking(among: list[Host], trial: NodeTrial, demand: demands.Demand, missing: int) -> Amounts:
    """The hosts that are nearest to taking one more pod do so first. Beyond them all, a pod lacks all that it needs."""

    def gap(host: Host, more: int) -> Amounts:
        free = trial.free(host)
        count = hosts.pods_in(free, demand.per_pod) + more
        return {name: max(0, count * size - free.get(name, 0)) for name, size in demand.per_pod}

    def distance(host: Host) -> float:
        return sum(lack / size for lack, (_, size) in zip(gap(host, 1).values(), demand.per_pod, strict=True))

    more, missing = dict.fromkeys(sorted(among, key=distance), 0), max(0, missing)
    for most in (1, missing):
        for host, taken in more.items():
            whole = hosts.pods_in(host.allocatable, demand.per_pod)
            further = max(0, min(most, missing, whole - hosts.pods_in(trial.free(host), demand.per_pod) - taken))
            more[host], missing = taken + further, missing - further
    lacking = hosts.added({}, ((name, size) for name, size in demand.per_pod if name != "pods"), missing)
    for host, taken in more.items():
        hosts.added(lacking, gap(host, taken).items() if taken else ())
    return lacking
