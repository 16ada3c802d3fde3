"""Placing a workload that holds quota already: once its checks are Ready, or when it has lost places.

It goes before new admissions, and never preempts. As with quota, the new place is taken first and written second.
"""

from collections import Counter
from collections.abc import Iterator, Sequence

import msgspec

from sluiceway.api import conditions, limits, models, names, placements, refusals, slices, times
from sluiceway.api.placements import Values
from sluiceway.core import admission_checks
from sluiceway.core.flavors import placed_flavors
from sluiceway.core.requests import charges
from sluiceway.core.state.cluster_state import ClusterState
from sluiceway.core.state.workload_state import SecondPass, WorkloadState
from sluiceway.core.sync import node_claims, placed_slices
from sluiceway.core.topology import lost_places, placing, replacing
from sluiceway.core.topology.claims import Claim, Part
from sluiceway.core.topology.node_trial import NodeTrial

_NODES_NAMED = 8
_MOST_TRIES = 3  # places that are refused in turn, before the fault is taken to be the job's own
_BACK_OFF_SECONDS = 60

_Lost = dict[str, Counter[Values]]  # by pod set


def run_next(state: ClusterState) -> None:
    uid = state.second_passes.popitem(last=False)[0]
    workload = state.workloads.get(uid)
    state.forest.effort.hosts += 1
    if workload is None or workload.charge is None or workload.assumed or workload.second_pass or workload.leaving:
        return
    record, admission = workload.record, workload.record.status.admission
    assert admission is not None
    if record.is_true(conditions.ADMITTED):
        workload.second_pass = _replace_lost(state, workload, admission)
    elif node_claims.is_delayed(admission) and admission_checks.all_ready(record.status.admission_checks):
        workload.second_pass = _place_delayed(state, workload, admission)
    if workload.second_pass:
        node_claims.follow(state, workload)
    if workload.second_pass or record.status.unhealthy_nodes or (workload.claim and workload.claim.refused):
        state.due_writes[uid] = None


def _place_delayed(state: ClusterState, workload: WorkloadState, admission: models.Admission) -> SecondPass | None:
    queue, wanted = state.forest.queues[admission.cluster_queue], node_claims.delayed(state, workload.record, admission)
    if isinstance(wanted, str):
        why = wanted
    else:
        access = queue.tree.access(queue, workload, state.clock()) if queue.tree else None
        among = access.hosts if access else None
        problem = placing.problem(state.nodes, wanted, among=among)
        placed, stuck = problem.attempt(NodeTrial()) if problem else (placing.Placed(), None)
        if stuck is None:
            state.awaiting_room.pop(workload.uid, None)
            with_places = placed_flavors.with_places(queue, admission, placed)
            if slices.is_slice(workload.record):
                pod_sets = [one.demand.name for one in wanted]
                with_places = placed_slices.whole(state, workload.record, with_places, pod_sets)
            return SecondPass(admission, with_places, placed.by_name())
        why = f"The nodes of flavor {stuck.tree.layout.flavor} have no room for pod set {stuck.workers.name}"
    if state.awaiting_room.get(workload.uid) != why:
        state.awaiting_room[workload.uid] = why
        for observer in state.observers:
            observer.second_pass_failed(workload, why)
    return None


def _replace_lost(state: ClusterState, workload: WorkloadState, admission: models.Admission) -> SecondPass | None:
    claim = workload.claim
    if claim is None or workload.record.is_single_pod:
        return None
    if placed_slices.predecessor(state, workload.record):  # its claim is not yet the whole job's
        return None
    if placed_slices.must_stay_put(state, workload):
        return None
    state.forest.effort.hosts += len(claim.footprint)
    refused = node_claims.unstored_refusals(state, workload)
    avoided = [*workload.record.status.avoided_nodes, *refused]
    if refused and (hopeless := _gives_up(admission, refused, avoided)):
        return hopeless
    lost: _Lost = {}
    must_move = False
    for part in claim.parts:
        lost[part.demand.name], urgent = _needed(state, workload, claim, part, avoided)
        must_move |= urgent
    claim.homeless = {}
    hostnames = sorted({values[-1] for places in lost.values() for values in places})
    if not hostnames:
        return None
    shunned = frozenset([*((node.label, node.name) for node in avoided), *_set_aside(state, workload, claim)])
    mended = replacing.replaced(state.nodes, claim, lost, shunned)
    if mended is None:
        more = f" and {len(hostnames) - _NODES_NAMED} more" if len(hostnames) > _NODES_NAMED else ""
        message = f"No other node can take the pods of the failed nodes: {', '.join(hostnames[:_NODES_NAMED])}{more}"
        why = f" ({refused[0].message})" if refused else ""
        return SecondPass(admission, admission, eviction=message + why) if must_move else None
    assignments = tuple(
        msgspec.structs.replace(pod_set, topology_assignment=placements.write(mended[pod_set.name]))
        if pod_set.name in mended
        else pod_set
        for pod_set in admission.pod_set_assignments
    )
    return SecondPass(admission, msgspec.structs.replace(admission, pod_set_assignments=assignments))


def _set_aside(state: ClusterState, workload: WorkloadState, claim: Claim) -> Iterator[tuple[str, str]]:
    """The last-level labels of the nodes that Reservations close to it."""
    assert workload.charge is not None
    queue = state.forest.queues[workload.charge.queue]
    access = queue.tree.access(queue, workload, state.clock()) if queue.tree else None
    for part in claim.parts:
        layout = state.nodes.layout_among(part.flavors)
        if access and layout:
            tree = state.nodes.tree(layout.flavor)
            for number in tree.filter.numbers([~access.hosts(tree)[-1]]):
                yield layout.levels[-1], tree.host_paths[number][-1]


def _needed(
    state: ClusterState, workload: WorkloadState, claim: Claim, part: Part, avoided: Sequence[models.AvoidedNode]
) -> tuple[Counter[Values], bool]:
    """The lost places that some Pod needs, and whether the workload must go if there are no others.

    The place of a Pod that has finished is as empty as that of one that has died. Only the job's controller knows the
    difference, and it shows that by creating a Pod or not.
    """
    if not charges.has_job_controller(workload.record):
        failed = Counter({values: part.held[values] for values in lost_places.failed(state.nodes, claim, part)})
        spare = max(0, sum(part.held.values()) - part.left)
        needed = _first(failed, failed.total() - spare)
        return needed, bool(needed)
    doomed = lost_places.of_doomed_pods(state.nodes, claim, part)
    gone = any(not part.at[values] for values in doomed)
    homeless = claim.homeless.get(part.demand.name)
    if homeless is None:
        return doomed, gone
    others = lost_places.of(state.nodes, claim, part, avoided) - doomed
    needed = doomed + _first(others, homeless.pods - doomed.total())
    # A node that has not failed may have room again in a moment.
    waited = state.clock() >= homeless.since + refusals.PATIENCE_SECONDS
    has_failed = not needed.keys().isdisjoint(lost_places.failed(state.nodes, claim, part))
    return needed, bool(needed) and (waited or has_failed)


def _first(places: Counter[Values], most: int) -> Counter[Values]:
    return Counter(list(places.elements())[: max(0, most)])


def _gives_up(
    admission: models.Admission, refused: Sequence[models.AvoidedNode], avoided: Sequence[models.AvoidedNode]
) -> SecondPass | None:
    """Moving on from node to node would keep the quota for ever, and only whole hosts can be replaced."""
    tries = 0
    last = 0.0
    for until in sorted(times.seconds(node.until) for node in avoided):
        if until >= last + refusals.PATIENCE_SECONDS:  # nodes that refuse together are one try
            tries += 1
            last = until
    message = f"Its pods could not start on {refused[0].name} ({refused[0].message})"
    if tries >= _MOST_TRIES or len(avoided) > limits.AVOIDED_NODES:
        seconds = min(_BACK_OFF_SECONDS * 2 ** max(0, tries - _MOST_TRIES), refusals.AVOID_SECONDS)
        return SecondPass(admission, admission, eviction=f"{message}, nor on other nodes", back_off=seconds)
    if any(node.label != names.HOSTNAME for node in refused):
        return SecondPass(admission, admission, eviction=message)
    return None
