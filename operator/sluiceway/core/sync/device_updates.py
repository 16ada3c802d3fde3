"""Following the DeviceClasses, ResourceClaimTemplates and ResourceSlices. Only what waits is counted again."""

from sluiceway.core.inputs import catalog
from sluiceway.core.requests import device_requests
from sluiceway.core.state.cluster_state import ClusterState
from sluiceway.core.sync import backlog, claim_templates


def follow(state: ClusterState, change: catalog.Change) -> None:
    cache, metadata = state.request_cache, (change.new or change.old).metadata
    extended, claims_changed = cache.devices.extended, cache.devices.follow(change)
    if cache.devices.extended != extended:
        cache.clear()
        backlog.add(state, (each for each in state.workloads.values() if each.requests))
    elif claims_changed:
        locals_ = state.local_queues_in.get(metadata.namespace, {}) if metadata.namespace else state.local_queues
        waiting = (each for local in locals_.values() for each in local.workloads.values() if each.requests)
        backlog.add(state, (each for each in waiting if device_requests.template_names(each.record)))
    if claims_changed and change.kind == "ResourceClaimTemplate" and change.new and state.leading:
        # The webhook refuses such a template, but cannot know of an admission that is made at the same moment.
        for workload in claim_templates.outgrown(state, change.new):
            workload.outgrown_template, state.due_writes[workload.uid] = metadata.name, None
