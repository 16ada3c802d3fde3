"""The places of an elastic job. Only its growth is placed, and each slice's assignment has the whole job.

As with quota, a replacement claims only what it adds until the slice before it has finished.
"""

from collections import Counter
from collections.abc import Collection

import msgspec

from sluiceway.api import models, placements, records, slices
from sluiceway.api.placements import Placement, Values
from sluiceway.core.state.cluster_state import ClusterState
from sluiceway.core.state.workload_state import WorkloadState
from sluiceway.core.topology import claims


def predecessor(state: ClusterState, record: records.Workload) -> WorkloadState | None:
    """The slice on whose places the job's Pods still run."""
    running = state.slices.replaced_by(record)
    return running if running and running.claim and not running.assumed else None


def running_counts(state: ClusterState, record: records.Workload) -> dict[str, int]:
    running = state.slices.replaced_by(record)
    return slices.held_counts(running.record) if running else {}


def kept(running: WorkloadState | None, pod_set: str) -> Placement | None:
    """The places that the running slice still has quota for. If it must choose, those with a live Pod come first."""
    if running is None or running.claim is None:
        return None
    part = next((part for part in running.claim.parts if part.demand.name == pod_set), None)
    if part is None:
        return None
    live = Counter[Values]()
    for values, count in part.held.items():
        live[values] = min(count, sum(claims.live_pods(running.claim, part, host) for host in part.at[values]))
    in_turn = [*live.elements(), *(Counter(part.held) - live).elements()]
    chosen = Counter(in_turn[: slices.held_counts(running.record).get(pod_set, 0)])
    return Placement(part.placement.levels, tuple((values, chosen[values]) for values in part.held if chosen[values]))


def whole(
    state: ClusterState, record: records.Workload, admission: models.Admission, pod_sets: Collection[str] | None = None
) -> models.Admission:
    """From an admission that has the new places of these pod sets, or of all, to one with the running places too."""
    running = predecessor(state, record)
    counts = running_counts(state, record)

    def of(assignment: models.PodSetAssignment) -> models.PodSetAssignment:
        layout = state.nodes.layout_among(assignment.flavors.values())
        if layout is None or (pod_sets is not None and assignment.name not in pod_sets):
            return assignment
        if assignment.delayed_topology_request == "Pending":
            if (assignment.count or 0) > counts.get(assignment.name, 0):
                return assignment
            assignment = msgspec.structs.replace(assignment, delayed_topology_request=None)
        # Even a pod set with no pods has an assignment, so that its template gets the gate for those that come later.
        nothing = Placement(layout.levels, ())
        added = placements.read(assignment.topology_assignment) or nothing
        joined = _joined(kept(running, assignment.name) or nothing, added)
        return msgspec.structs.replace(assignment, topology_assignment=placements.write(joined))

    return msgspec.structs.replace(admission, pod_set_assignments=tuple(map(of, admission.pod_set_assignments)))


def is_left_behind(state: ClusterState, record: records.Workload, admission: models.Admission) -> bool:
    """Whether the running Pods have moved since a replacement was given this admission."""
    running = predecessor(state, record)
    for assignment in admission.pod_set_assignments:
        given, in_use = placements.read(assignment.topology_assignment), kept(running, assignment.name)
        if given and in_use and _by_leaf(in_use, given.levels) - _by_leaf(given, given.levels):
            return True
    return False


def must_stay_put(state: ClusterState, workload: WorkloadState) -> bool:
    """Whether a replacement that has its present places is admitted, or may be by a write that cannot be revised."""
    replacements = state.slices.replacements(workload.record)
    return workload.handing_over or any(each.assumed or (each.charge and each.sending) for each in replacements)


def without(placement: Placement, running: Placement | None) -> Placement:
    if running is None:
        return placement
    left = _by_leaf(placement, placement.levels) - _by_leaf(running, placement.levels)
    return Placement(placement.levels, tuple(left.items()))


def _joined(first: Placement, second: Placement) -> Placement:
    """The order of the leaves is that of the pods' ranks. One side may name its hosts by hostname alone."""
    if not (first.leaves and second.leaves):
        return first if first.leaves else second
    levels = min(second.levels, first.levels, key=len)
    return Placement(levels, tuple((_by_leaf(first, levels) + _by_leaf(second, levels)).items()))


def _by_leaf(placement: Placement, levels: tuple[str, ...]) -> Counter[Values]:
    """Empty if the placement does not name those levels."""
    counts = Counter[Values]()
    if set(levels) <= set(placement.levels):
        columns = [placement.levels.index(level) for level in levels]
        for values, count in placement.leaves:
            counts[tuple(values[column] for column in columns)] += count
    return counts
