"""Keeping a workload's claim on nodes in step with the admission that it has, stored or decided."""

from collections import Counter

from sluiceway.api import models, names, placements, pods, records, slices, times
from sluiceway.core.requests import demands, growth, pod_requests, workload_requests
from sluiceway.core.state.cluster_state import ClusterState
from sluiceway.core.state.workload_state import WorkloadState
from sluiceway.core.sync import placed_requests, placed_slices
from sluiceway.core.topology import placing
from sluiceway.core.topology.claims import Claim, Part


def follow(state: ClusterState, workload: WorkloadState) -> None:
    """Call once its charge is up to date."""
    record = workload.record
    old = workload.claim
    assumed = workload.assumed
    admission = None if workload.charge is None else assumed.admission if assumed else record.status.admission
    second = workload.second_pass
    if second and (admission != second.of or workload.evicted):
        second = workload.second_pass = None
    admission = second.admission if second else admission
    if admission is None or not any(map(_concerns_nodes, admission.pod_set_assignments)):
        if old:
            state.claims.replace(old, None)
            workload.claim = None
            state.awaiting_room.pop(workload.uid, None)
            state.second_passes.pop(workload.uid, None)
        return
    left = workload_requests.wanted_counts(record)
    priority = workload.charge.priority if workload.charge else record.priority
    real_sizes = record.annotations.get(names.POD_REQUESTS)
    source = admission, left, priority, record.status.admission_checks, record.status.avoided_nodes, real_sizes
    running = placed_slices.predecessor(state, record)
    key = record.key if running else slices.key_of_pods(record)
    if old and (running or old.key != key):  # what it adds follows from the other slice, so nothing is carried over
        state.claims.replace(old, None)
        old = workload.claim = None
    if old is None or old.source != source:
        spreads = second.spreads if second else assumed.spreads if assumed else {}
        parts = _parts(state, workload, admission, left, spreads)
        workload.claim = Claim(workload.uid, key, source, parts, priority, bool(workload.displaced_by))
        state.claims.replace(old, workload.claim)
    if not assumed:
        state.second_passes[workload.uid] = None


def is_delayed(admission: models.Admission | None) -> bool:
    return admission is not None and any(e.delayed_topology_request == "Pending" for e in admission.pod_set_assignments)


def unstored_refusals(state: ClusterState, workload: WorkloadState) -> list[models.AvoidedNode]:
    """Those that are stored, or have run out, are forgotten."""
    refused = workload.claim.refused if workload.claim else {}
    stored = {node.name for node in workload.record.status.avoided_nodes}
    for name, node in list(refused.items()):
        if name in stored or times.seconds(node.until) <= state.clock():
            del refused[name]
    return list(refused.values())


def delayed(state: ClusterState, record: records.Workload, admission: models.Admission) -> list[placing.Wanted] | str:
    """What is yet to be placed, or why that cannot be tried."""
    requests = state.request_cache.of(record)
    running = state.slices.replaced_by(record)
    if running and running.record.status.admission:
        requests = growth.requests(requests, record, running.record)
    pod_sets = {pod_set.name: pod_set for pod_set in requests.pod_sets}
    wanted = []
    for each in admission.pod_set_assignments:
        if each.delayed_topology_request == "Pending":
            layout, pod_set = state.nodes.layout_among(each.flavors.values()), pod_sets.get(each.name)
            if pod_set is None or layout is None:
                return f"Pod set {each.name} is invalid, or has no flavor with a topology"
            demand = placed_requests.demand(state, record, pod_set)
            if why := demands.fault([pod_set]) or demand.misfit(layout.levels):
                return f"Pod set {each.name} cannot be placed on flavor {layout.flavor}: {why}"
            count = pod_set.count if each.count is None else max(0, each.count - pod_set.running)
            wanted.append(placing.Wanted(demand, layout.flavor, count))
    return wanted


def _concerns_nodes(assignment: models.PodSetAssignment) -> bool:
    return assignment.topology_assignment is not None or assignment.delayed_topology_request is not None


def _parts(
    state: ClusterState,
    workload: WorkloadState,
    admission: models.Admission,
    left: dict[str, int],
    spreads: dict[str, dict[str, int]],
) -> list[Part]:
    record, parts = workload.record, []
    running = placed_slices.predecessor(state, record)
    before = {part.demand.name: part for part in workload.claim.parts} if workload.claim else {}
    pod_sets = {each.name: each for each in state.request_cache.with_claims(record, ()).pod_sets}
    for assignment in admission.pod_set_assignments:
        if placement := placements.read(assignment.topology_assignment):
            name, old = assignment.name, before.get(assignment.name)
            placement = placed_slices.without(placement, placed_slices.kept(running, name))
            # Of a workload that cannot be read, the Pods count once they are bound.
            unknown = demands.Demand(name, pod_requests.on_node({}), pods.Needs())
            demand = placed_requests.demand(state, record, pod_sets[name]) if name in pod_sets else unknown
            held = dict(_by_leaf(placement))
            if old and left.get(name, 0) <= old.left:  # what was given back may be another's by now
                given_back = _by_leaf(old.placement) - Counter(old.held)
                held = dict(Counter(held) - given_back)
            spread = old.spread if old else spreads.get(name, {})
            flavors = tuple(assignment.flavors.values())
            parts.append(
                Part(
                    demand, flavors, placement, left.get(name, sum(held.values())), spread, held, old.at if old else {}
                )
            )
    return parts


def _by_leaf(placement: placements.Placement) -> Counter[placements.Values]:
    counts = Counter[placements.Values]()
    for values, count in placement.leaves:
        counts[values] += count
    return counts
