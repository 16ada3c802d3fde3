"""The Kopf handler that sees each Pod of a started job as it is created, and gates it if `jobs.quota_gate` says so."""

import re
from typing import Any

import kopf

from sluiceway.api import conditions, merge_patches, records, resources
from sluiceway.controller.jobs import store, view
from sluiceway.jobs import keys, objects, plans, started_pods, templates
from sluiceway.jobs.kinds import kind
from sluiceway.jobs.objects import Object
from sluiceway.jobs.pods import outdated_pods, quota_gate
from sluiceway.jobs.webhooks import registration
from sluiceway.jobs.workload import workloads
from sluiceway.kube import client

_NAME = re.compile(r"[a-z0-9][-a-z0-9.]{0,252}")  # an annotation can hold anything


class NewPodWebhook:
    def __init__(self, cluster: view.View, api: client.Client) -> None:
        self._cluster = cluster
        self._api = api
        self._children = kind.children_of(cluster.settings.kinds.values())

    def register(self, registry: kopf.OperatorRegistry) -> None:
        address = resources.PODS.group, resources.PODS.version, resources.PODS.plural
        kopf.on.mutate(*address, id=registration.NEW_POD_PATH.lstrip("/"), registry=registry)(self._created)

    async def _created(self, **request: Any) -> None:
        """Called a second time for the same Pod if a later webhook changes it."""
        body = dict(request["body"])
        pod = objects.copy(body)
        await self._decide(pod, request["namespace"], dry_run=request["dryrun"])
        request["patch"].update(merge_patches.between(body, pod))

    async def _decide(self, pod: Object, namespace: str, *, dry_run: bool) -> None:
        workload = await self._workload_of(pod, namespace)
        if workload is None or not await self._runs_on(workload, pod):
            return
        # Nothing is awaited from here on, so two Pods cannot be given one place.
        self._cluster.arrivals.settle(objects.annotations(pod).get(keys.TICKET, ""))
        pod_set = objects.labels(pod).get(keys.POD_SET, "")
        shape = started_pods.shape_of(pod)
        outdated = outdated_pods.is_outdated(self._cluster, workload, pod_set, started_pods.controller_of(pod), pod)
        is_behind = not self._cluster.pods.is_current
        if outdated or is_behind or quota_gate.must_wait(self._cluster, workload, pod_set, shape):
            quota_gate.hold(pod)
        elif not (dry_run or templates.has_gate(pod, keys.QUOTA_GATE)):
            objects.set_annotation(pod, keys.TICKET, self._cluster.arrivals.expect(workload.uid, pod_set))

    async def _workload_of(self, pod: Object, namespace: str) -> records.Workload | None:
        """None unless the job controller looks after it, and so would take a gate off again."""
        name = objects.annotations(pod).get(keys.WORKLOAD, "")
        workload = self._cluster.named(namespace, name)
        if not (workload and workloads.entitled(workload)) and _NAME.fullmatch(name):
            stored = await self._api.get(resources.WORKLOADS, namespace, name)  # its admission may be news to us
            workload = records.workload(stored) if stored else None
        if workload is None or workload.is_true(conditions.FINISHED):
            return None
        unit = store.unit_of_workload(self._cluster.settings, workload)
        if unit and unit.sort == "orphan":  # its job is gone, and a child may still replace Pods until it is stopped
            return workload if workloads.entitled(workload) else None
        return workload if unit and unit.sort == "job" else None

    async def _runs_on(self, workload: records.Workload, pod: Object) -> bool:
        """A copy of a started job has the marks of the original, and its Pods are not the original's."""
        index = self._cluster.pods
        owner = started_pods.controller_of(pod)
        child = self._children.get((owner.group, owner.kind)) if owner else None
        if not (owner and child) or owner.uid == plans.job_uid(workload) or index.knows_parent(workload, owner.uid):
            return not index.is_of_a_copy(workload, owner)
        stored = await self._api.get(child.resource, workload.namespace, owner.name)
        parent = started_pods.controller_of(stored) if stored and stored["metadata"]["uid"] == owner.uid else None
        index.note_parent(workload, owner.uid, parent)
        return not (index.is_of_a_copy(workload, owner) or index.is_of_a_copy(workload, parent))
