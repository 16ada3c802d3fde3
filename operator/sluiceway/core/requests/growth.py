"""A slice that replaces a running one asks, and is charged, for only what it adds."""

import dataclasses

import msgspec

from sluiceway.api import models, names, placements, quantity, records, slices
from sluiceway.core.requests import charges, observed_requests
from sluiceway.core.requests.workload_requests import PodSetRequests, WorkloadRequests


def requests(whole: WorkloadRequests, replacement: records.Workload, running: records.Workload) -> WorkloadRequests:
    assert running.status.admission
    assignments = {each.name: each for each in running.status.admission.pod_set_assignments}
    held, in_part = slices.held_counts(running), replacement.annotations.get(names.PARTIAL_GROWTH) == "true"

    def beside(pod_set: PodSetRequests) -> tuple[placements.Placement, ...]:
        mates = [one.name for one in whole.pod_sets if one is pod_set or (one.group and one.group == pod_set.group)]
        stored = (assignments[name].topology_assignment for name in mates if held.get(name))
        return tuple(filter(None, map(placements.read, stored)))

    def added(pod_set: PodSetRequests) -> PodSetRequests:
        if (assignment := assignments.get(pod_set.name)) is None:
            return pod_set
        kept = min(pod_set.count, held.get(pod_set.name, 0))
        count = pod_set.count - kept
        return dataclasses.replace(
            pod_set,
            count=count,
            min_count=min(count, 1) if in_part else count,
            per_pod=_charged_per_pod(running, assignment) if assignment.count else pod_set.per_pod,
            running=kept,
            flavors=frozenset(assignment.flavors.values()),
            beside=beside(pod_set) if pod_set.topology else (),
        )

    return WorkloadRequests(tuple(map(added, whole.pod_sets)), whole.fault)


def charge(whole: charges.Charge, running: charges.Charge) -> charges.Charge:
    """Together the two slices are then charged for the larger."""
    usage = {pair: max(0, amount - running.usage.get(pair, 0)) for pair, amount in whole.usage.items()}
    return msgspec.structs.replace(whole, usage=usage, pods=max(0, whole.pods - running.pods))


def _charged_per_pod(running: records.Workload, assignment: models.PodSetAssignment) -> dict[str, int]:
    """Not what the template would be charged today: the new admission must cost the running Pods what the old did."""
    seen, amounts = observed_requests.of(running).get(assignment.name, {}), {}
    for resource in sorted(assignment.flavors.keys() - {"pods"}):
        try:
            whole = quantity.amount(resource, assignment.resource_usage.get(resource, 0))
        except quantity.QuantityError:
            continue
        amounts[resource] = max(-(-whole // (assignment.count or 1)), seen.get(resource, 0))
    return amounts
