"""Flavors with a Topology: which pod sets may take one, and what must then be placed."""

import math
from collections.abc import Sequence

import msgspec

from sluiceway.api import models, placements
from sluiceway.core.inputs import specs
from sluiceway.core.requests import demands
from sluiceway.core.requests.group_requests import UsableFlavors
from sluiceway.core.requests.workload_requests import PodSetRequests, WorkloadRequests
from sluiceway.core.state.access import Access
from sluiceway.core.state.queues import ClusterQueueState
from sluiceway.core.topology import placing
from sluiceway.core.topology.node_trial import NodeTrial


def is_placed(queue: ClusterQueueState, together: Sequence[PodSetRequests]) -> bool:
    """Without a request, a pod set is placed only where every flavor has a topology."""
    return any(each.topology for each in together) or 0 < len(queue.layouts) == len(queue.flavors)


def home(queue: ClusterQueueState, together: Sequence[PodSetRequests]) -> specs.ResourceGroup | None:
    """The resource group from which placed pod sets take their one flavor with a topology."""
    charged = {"pods"}.union(*(each.per_pod for each in together))
    able = [group for group in queue.groups if not queue.layouts.keys().isdisjoint(group.flavors)]
    return max(able, key=lambda group: (_asks(together, group), bool(charged & group.resources)), default=None)


def misfit(
    queue: ClusterQueueState,
    flavor: str,
    together: Sequence[PodSetRequests],
    group: specs.ResourceGroup,
    placed_in: specs.ResourceGroup | None,
) -> str:
    layout = queue.layouts.get(flavor)
    if placed_in is None:
        return "has a topology, and the pods ask for none" if layout else ""
    if layout is None:
        return "has no topology, and the pods ask for one" if group is placed_in or _asks(together, group) else ""
    if group is not placed_in:
        return "has a topology, as has the flavor of another resource group that the pods need"
    return next(filter(None, (demands.of(each).misfit(layout.levels) for each in together)), "")


def flavor_of(queue: ClusterQueueState, flavors: dict[str, str]) -> str | None:
    """The one with a topology, among those of a pod set."""
    return next((flavor for flavor in flavors.values() if flavor in queue.layouts), None)


def problem(
    queue: ClusterQueueState,
    usable: UsableFlavors,
    counts: tuple[int, ...],
    flavors: list[dict[str, str]],
    access: Access | None = None,
) -> placing.Problem | None:
    """What must be placed before quota is reserved."""
    chosen = ((demand, flavor_of(queue, flavors[index]), counts[index]) for index, demand in usable.demands.items())
    wanted = (placing.Wanted(demand, f, count) for demand, f, count in chosen if f and f not in queue.delayed_flavors)
    return placing.problem(queue.nodes, wanted, among=access.hosts if access else None)


def stunts_growth(
    queue: ClusterQueueState, requests: WorkloadRequests, usable: UsableFlavors, flavors: list[dict[str, str]]
) -> bool:
    """Whether an elastic job's empty pod set would keep a flavor with no node for its pods, while another has one."""

    def has_a_node(index: int, flavor: str) -> bool:
        one = placing.problem(queue.nodes, [placing.Wanted(usable.demands[index], flavor, 1)])
        return flavor in queue.delayed_flavors or (one is not None and one.may_fit(NodeTrial(without=math.inf)))

    for index in usable.demands:
        pod_set = requests.pod_sets[index]
        if not pod_set.elastic or pod_set.count or pod_set.flavors is not None:
            continue
        chosen = flavor_of(queue, flavors[index])
        if chosen and not has_a_node(index, chosen):
            (group,) = (group for group in usable.groups if group.placed and index in group.per_pod)
            if any(has_a_node(index, flavor) for _, flavor in group.flavors):
                return True
    return False


def with_places(
    queue: ClusterQueueState, admission: models.Admission, placed: placing.Placed | None
) -> models.Admission:
    def of(assignment: models.PodSetAssignment) -> models.PodSetAssignment:
        if placed and assignment.name in placed.spreads:
            stored = placements.write(placing.placement(queue.nodes, *placed.spreads[assignment.name]))
            was_delayed = assignment.delayed_topology_request is not None
            return msgspec.structs.replace(
                assignment, topology_assignment=stored, delayed_topology_request="Ready" if was_delayed else None
            )
        if assignment.delayed_topology_request:
            return msgspec.structs.replace(assignment, delayed_topology_request="Ready")
        if assignment.count and flavor_of(queue, assignment.flavors) in queue.delayed_flavors:
            return msgspec.structs.replace(assignment, delayed_topology_request="Pending")
        return assignment

    return msgspec.structs.replace(admission, pod_set_assignments=tuple(map(of, admission.pod_set_assignments)))


def _asks(together: Sequence[PodSetRequests], group: specs.ResourceGroup) -> bool:
    return any(name in group.resources for each in together for name, _ in each.on_node if name != "pods")
