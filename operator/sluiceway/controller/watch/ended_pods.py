"""What placed Pods that have ended say about their nodes: the kubelet rejected one, or job after job fails there."""

from sluiceway.api import conditions, names, refusals, resources
from sluiceway.controller import runtime
from sluiceway.core import writes
from sluiceway.core.inputs import catalog
from sluiceway.jobs.pods import failing_nodes
from sluiceway.kube import client

SELECTORS = {"labelSelector": names.POD_SET, "fieldSelector": "status.phase!=Pending,status.phase!=Running"}
_GATHER_SECONDS = 0.1  # the Pods of one job end together
_RETRY_SECONDS = 1.0


class EndedPods:
    def __init__(self, running: runtime.Runtime) -> None:
        self._runtime = running
        self._manager = running.manager
        self._queue = running.work_queue("failing_nodes", self._reconcile)
        self._failed: dict[str, failing_nodes.Ending] = {}  # by the Pod's UID, until they are recorded
        self._succeeded: dict[str, float] = {}  # the latest, by node
        running.on_catalog(self._follow_topology)
        running.on_leading(self._look_soon)

    def put(self, uid: str, body: client.Object | None) -> None:
        ending = failing_nodes.ending(body) if body else None
        if ending is None:
            if not self._manager.leading:  # the leader has recorded it
                self._failed.pop(uid, None)
            return
        ending = ending._replace(time=min(ending.time, self._manager.clock()))  # a node's clock may be ahead
        if ending.time < self._manager.clock() - failing_nodes.REMEMBERED_SECONDS:
            return
        if ending.failed:
            self._failed[uid] = ending
        else:
            self._succeeded[ending.node] = max(ending.time, self._succeeded.get(ending.node, 0.0))
        self._look_soon()

    def _follow_topology(self, change: catalog.Change) -> None:
        if change.kind == "Topology" and change.new and change.new.status.recent_failures:
            self._look_soon()

    def _look_soon(self) -> None:
        if self._manager.uses_topology:
            self._queue.add_after(None, _GATHER_SECONDS)

    async def _reconcile(self, _: None) -> None:
        if not self._manager.nodes.listed:
            if self._manager.uses_topology:
                self._queue.add_after(None, _RETRY_SECONDS)
            return
        failed = dict(self._failed)
        for ending in failed.values():
            self._report_rejection(ending)
        for name in list(self._manager.catalog.topologies):
            await self._record(name, list(failed.values()))
        for uid in failed:
            self._failed.pop(uid, None)
        oldest = self._manager.clock() - failing_nodes.REMEMBERED_SECONDS
        self._succeeded = {node: moment for node, moment in self._succeeded.items() if moment > oldest}

    def _report_rejection(self, ending: failing_nodes.Ending) -> None:
        claim = self._manager.claims.by_key.get(f"{ending.namespace}/{ending.workload}") if ending.rejection else None
        record = self._manager.workloads[claim.uid].record if claim else None
        admitted = record.is_true(conditions.ADMITTED) if record else None
        if record is None or admitted is None or ending.time < conditions.since(admitted):
            return
        known = any(node.name == ending.node for node in record.status.avoided_nodes)
        if not known and self._manager.clock() < ending.time + refusals.AVOID_SECONDS:
            refusal = refusals.avoided(ending.node, ending.rejection, ending.time)
            self._manager.want_places(record.uid, ending.pod_set, 1, 0.0, [refusal])

    async def _record(self, name: str, endings: list[failing_nodes.Ending]) -> None:
        topology = self._manager.catalog.topologies.get(name)
        if topology is None or not (endings or topology.status.recent_failures):
            return
        inventory = self._manager.nodes
        flavors = {flavor for flavor, layout in inventory.layouts.items() if layout.topology == name}
        members = (host.node for host in inventory.hosts.values() if not flavors.isdisjoint(host.flavors))
        hostnames = {node.labels.get(names.HOSTNAME) for node in members if node}
        failures = [ending.as_failure() for ending in endings if ending.node in hostnames]
        status = failing_nodes.revised(
            topology.status, failures, self._succeeded, len(hostnames), self._manager.clock()
        )
        if changes := writes.status_changes(topology.status, status):
            patch = {"metadata": {"resourceVersion": topology.metadata.resource_version}, "status": changes}
            await self._runtime.client.patch(resources.TOPOLOGIES, "", name, patch, subresource="status")
        if moment := failing_nodes.next_change(status):
            self._queue.add_after(None, moment - self._manager.clock())
