"""A ResourceClaimTemplate cannot be edited, but it can be deleted and made again while Pods are still made from it."""

from collections.abc import Iterator

from sluiceway.api import devices
from sluiceway.core.requests import device_claims, device_requests, observed_requests
from sluiceway.core.state.cluster_state import ClusterState
from sluiceway.core.state.workload_state import WorkloadState


def outgrown(state: ClusterState, template: devices.ResourceClaimTemplate) -> Iterator[WorkloadState]:
    """The workloads whose next Pods would claim more through this template than their admission pays for."""
    for local in state.local_queues_in.get(template.metadata.namespace, {}).values():
        for workload in local.workloads.values():
            uses_it = workload.charge and template.metadata.name in device_requests.template_names(workload.record)
            if uses_it and _beyond_admission(state, workload, template):
                yield workload


def _beyond_admission(state: ClusterState, workload: WorkloadState, template: devices.ResourceClaimTemplate) -> bool:
    assert workload.charge is not None
    record, cache, queue = workload.record, state.request_cache, state.forest.queues[workload.charge.queue]
    try:
        claimed = cache.devices.claimed_with(record, template)
    except device_claims.Uncountable:
        return True
    covered = {resource for _, resource in queue.quotas}
    per_pod = {
        pod_set.name: {
            name: pod_set.per_pod[name] for name, _ in claims if name in covered or not queue.ignores_uncovered
        }
        for pod_set, claims in zip(cache.with_claims(record, claimed).pod_sets, claimed, strict=False)
    }
    admission = workload.assumed.admission if workload.assumed else None
    return bool(observed_requests.beyond_admission(record, per_pod, admission))
