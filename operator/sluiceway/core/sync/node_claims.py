"""Keeping a workload's claim on nodes in step with the admission that it has, stored or decided."""

from sluiceway.api import models, placements, pods, records
from sluiceway.core.requests import demands, pod_requests, workload_requests
from sluiceway.core.state.cluster_state import ClusterState
from sluiceway.core.state.workload_state import WorkloadState
from sluiceway.core.topology import placing
from sluiceway.core.topology.claims import Claim, Part


def follow(state: ClusterState, workload: WorkloadState) -> None:
    """Call once its charge is up to date."""
    record, assumed, old = workload.record, workload.assumed, workload.claim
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
    source = admission, left, priority, record.status.admission_checks
    if old is None or old.source != source:
        spreads = second.spreads if second else assumed.spreads if assumed else {}
        parts = _parts(state, workload, admission, left, spreads)
        workload.claim = Claim(workload.uid, record.key, source, parts, priority, bool(workload.displaced_by))
        state.claims.replace(old, workload.claim)
    if not assumed:
        state.second_passes[workload.uid] = None


def is_delayed(admission: models.Admission | None) -> bool:
    return admission is not None and any(e.delayed_topology_request == "Pending" for e in admission.pod_set_assignments)


def delayed(state: ClusterState, record: records.Workload, admission: models.Admission) -> list[placing.Wanted] | str:
    """What is yet to be placed, or why that cannot be tried."""
    pod_sets, wanted = {each.name: each for each in state.request_cache.of(record).pod_sets}, []
    for each in admission.pod_set_assignments:
        if each.delayed_topology_request == "Pending":
            layout, pod_set = state.nodes.layout_among(each.flavors.values()), pod_sets.get(each.name)
            if pod_set is None or layout is None:
                return f"Pod set {each.name} is invalid, or has no flavor with a topology"
            demand = demands.of(pod_set).updated(record.status.admission_checks)
            if why := demands.fault([pod_set]) or demand.misfit(layout.levels):
                return f"Pod set {each.name} cannot be placed on flavor {layout.flavor}: {why}"
            wanted.append(placing.Wanted(demand, layout.flavor, pod_set.count if each.count is None else each.count))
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
    before = {part.demand.name: part for part in workload.claim.parts} if workload.claim else {}
    pod_sets = {each.name: each for each in state.request_cache.with_claims(record, ()).pod_sets}
    for assignment in admission.pod_set_assignments:
        if placement := placements.read(assignment.topology_assignment):
            name, old = assignment.name, before.get(assignment.name)
            # Of a workload that cannot be read, the Pods count once they are bound.
            unknown = demands.Demand(name, pod_requests.on_node({}), pods.Needs())
            demand = demands.of(pod_sets[name]).updated(record.status.admission_checks) if name in pod_sets else unknown
            held: dict[placements.Values, int] = {}
            for values, count in placement.leaves:
                held[values] = held.get(values, 0) + count
            if old and old.placement == placement and left.get(name, 0) <= old.left:
                held = old.held
            spread = old.spread if old else spreads.get(name, {})
            flavors = tuple(assignment.flavors.values())
            parts.append(
                Part(
                    demand, flavors, placement, left.get(name, sum(held.values())), spread, held, old.at if old else {}
                )
            )
    return parts
