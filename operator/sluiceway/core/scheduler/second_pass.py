"""Placing a workload that holds quota already: once its checks are Ready, or when its nodes have failed.

It goes before new admissions, and never preempts. As with quota, the new place is taken first and written second.
"""

import msgspec

from sluiceway.api import conditions, models, names, placements, records
from sluiceway.core import admission_checks
from sluiceway.core.flavors import placed_flavors
from sluiceway.core.state.cluster_state import ClusterState
from sluiceway.core.state.workload_state import SecondPass, WorkloadState
from sluiceway.core.sync import node_claims
from sluiceway.core.topology import placing, replacing
from sluiceway.core.topology.node_trial import NodeTrial

_NODES_NAMED = 8


def run_next(state: ClusterState) -> None:
    uid = state.second_passes.popitem(last=False)[0]
    workload = state.workloads.get(uid)
    state.forest.effort.hosts += 1
    if workload is None or workload.charge is None or workload.assumed or workload.second_pass or workload.leaving:
        return
    record, admission = workload.record, workload.record.status.admission
    assert admission is not None
    if record.is_true(conditions.ADMITTED):
        workload.second_pass = _replace_failed(state, workload, admission)
    elif node_claims.is_delayed(admission) and admission_checks.all_ready(record.status.admission_checks):
        workload.second_pass = _place_delayed(state, workload, admission)
    if workload.second_pass:
        node_claims.follow(state, workload)
    if workload.second_pass or record.status.unhealthy_nodes:
        state.due_writes[uid] = None


def _place_delayed(state: ClusterState, workload: WorkloadState, admission: models.Admission) -> SecondPass | None:
    queue, wanted = state.forest.queues[admission.cluster_queue], node_claims.delayed(state, workload.record, admission)
    if isinstance(wanted, str):
        why = wanted
    else:
        problem = placing.problem(state.nodes, wanted, compact=queue.policy.compact)
        placed, stuck = problem.attempt(NodeTrial()) if problem else (placing.Placed(), None)
        if stuck is None:
            state.awaiting_room.pop(workload.uid, None)
            return SecondPass(admission, placed_flavors.with_places(queue, admission, placed), placed.by_name())
        why = f"The nodes of flavor {stuck.tree.layout.flavor} have no room for pod set {stuck.workers.name}"
    if state.awaiting_room.get(workload.uid) != why:
        state.awaiting_room[workload.uid] = why
        for observer in state.observers:
            observer.second_pass_failed(workload, why)
    return None


def _replace_failed(state: ClusterState, workload: WorkloadState, admission: models.Admission) -> SecondPass | None:
    claim = workload.claim
    if claim is None or _is_single_pod(workload.record):
        return None
    state.forest.effort.hosts += len(claim.footprint)
    failed = sorted({values[-1] for part in claim.parts for values in replacing.failed(state.nodes, claim, part)})
    if not failed:
        return None
    if (mended := replacing.replaced(state.nodes, claim, NodeTrial())) is None:
        more = f" and {len(failed) - _NODES_NAMED} more" if len(failed) > _NODES_NAMED else ""
        message = f"No other node can take the pods of the failed nodes: {', '.join(failed[:_NODES_NAMED])}{more}"
        return SecondPass(admission, admission, failed=failed, eviction=message)
    assignments = tuple(
        msgspec.structs.replace(each, topology_assignment=placements.write(mended[each.name]))
        if each.name in mended
        else each
        for each in admission.pod_set_assignments
    )
    return SecondPass(admission, msgspec.structs.replace(admission, pod_set_assignments=assignments), failed=failed)


def _is_single_pod(record: records.Workload) -> bool:
    """Nothing would create the Pod again."""
    return [owner.kind for owner in record.owners] == ["Pod"] and names.IS_GROUP_WORKLOAD not in record.annotations
