"""The manager and its catalog, in the form that the planners ask for."""

import functools
from collections.abc import Collection, Hashable, Mapping, Sequence

from sluiceway.api import conditions, models, names, placements, pods, records, selectors, slices
from sluiceway.api.controls import Controls
from sluiceway.controller.jobs import arrivals, pod_index, submission_order
from sluiceway.core import manager, node_view
from sluiceway.core.inputs.policy_specs import Resumable
from sluiceway.core.lifecycle import extending, outgrowing
from sluiceway.core.pending import eligibility
from sluiceway.core.requests import device_claims, limit_ranges, pod_requests
from sluiceway.jobs import keys, plans, settings, started_pods
from sluiceway.jobs.objects import Object
from sluiceway.kube import clock


class View:
    def __init__(self, chosen: settings.Settings, queues: manager.Manager) -> None:
        self.settings = chosen
        self.starts_sent: dict[str, str] = {}
        """By UID, the version for which a start was sent, until a newer one is seen."""
        self.pods = pod_index.PodIndex(self.starts_sent)
        self.arrivals = arrivals.Arrivals()
        self.inherited: dict[str, set[str] | None] = {}
        """By UID, the elastic jobs of a former leader, each with the Pods that a list had and the watch has not."""
        self._slices: dict[tuple[str, str], set[str]] = {}
        self.runs: dict[str, plans.Run] = {}
        self._manager = queues
        self._catalog = queues.catalog
        self._charged = functools.lru_cache(maxsize=1024)(self._work_out_charge)

    @property
    def now(self) -> float:
        return clock.now()

    def named(self, namespace: str, name: str) -> records.Workload | None:
        entry = self._manager.named(namespace, name)
        return entry.record if entry else None

    def replacements_of(self, workload: records.Workload) -> list[records.Workload]:
        return [entry.record for entry in self._manager.slices.replacements(workload)]

    def known_to_pods_as(self, namespace: str, name: str) -> list[records.Workload | None]:
        """An elastic job's first slice may be long gone."""
        return [self.named(namespace, name), *map(self.with_uid, self._slices.get((namespace, name), ()))]

    def with_uid(self, uid: str) -> records.Workload | None:
        entry = self._manager.workloads.get(uid)
        return entry.record if entry else None

    def owned_by(self, owner_uid: str) -> Sequence[records.Workload]:
        return [entry.record for entry in self._manager.owned_by(owner_uid)]

    def may_start(self, workload_uid: str) -> bool:
        return self._manager.may_start(workload_uid)

    def pods_of(self, workload: records.Workload) -> Sequence[started_pods.Pod]:
        return self.pods.of(workload)

    def run_of(self, workload: records.Workload) -> plans.Run:
        return self.runs.setdefault(workload.uid, plans.Run()) if workload.is_true(conditions.ADMITTED) else plans.Run()

    def note_change(self, workload: records.Workload) -> None:
        entry = self._manager.workloads.get(workload.uid)
        if not (entry and entry.charge and workload.is_true(conditions.ADMITTED)):
            self.runs.pop(workload.uid, None)
        if slices.is_slice(workload):
            key = workload.namespace, slices.first_name(workload)
            live = {workload.uid} if entry and not workload.is_true(conditions.FINISHED) else set()
            if known := self._slices.pop(key, set()) - {workload.uid} | live:
                self._slices[key] = known

    def failed_hosts(self, workload: records.Workload) -> Collection[str]:
        return node_view.failed_hosts(self._manager, self._manager.workloads[workload.uid])

    def held_leaves(
        self, workload: records.Workload, pod_set: str, selector: Mapping[str, str]
    ) -> placements.Placement | None:
        return node_view.open_leaves(self._manager, self._manager.workloads[workload.uid], pod_set, selector)

    def want_places(
        self,
        workload: records.Workload,
        pod_set: str,
        pods: int,
        since: float,
        refused: Sequence[models.AvoidedNode] = (),
    ) -> None:
        self._manager.want_places(workload.uid, pod_set, pods, since, refused)

    def may_have_started(self, body: Object) -> bool:
        return bool(self.starts_sent.get(body["metadata"]["uid"]) == body["metadata"]["resourceVersion"])

    def charge_for(self, shape: pods.Shape, cluster_queue: str) -> Mapping[str, int]:
        queue = self._manager.forest.queues.get(cluster_queue)
        covered = {resource for _, resource in queue.quotas} if queue else set()
        charged = self._charged(shape, frozenset(self._manager.request_cache.devices.extended.items()))
        return {name: amount for name, amount in charged.items() if name in covered}

    def _work_out_charge(self, shape: pods.Shape, _extended_resources: Hashable) -> Mapping[str, int]:
        try:
            requests, _ = pod_requests.of_pod(shape.needs, limit_ranges.NamespaceLimits())
            return self._manager.request_cache.charged(requests)
        except (pod_requests.InvalidRequestError, device_claims.Uncountable):
            return {}

    def has_room_as_charged(self, workload: records.Workload) -> bool:
        entry = self._manager.workloads[workload.uid]
        if entry.charge is None:
            return False
        self._manager.settle()
        return not outgrowing.lacks_room(entry, self._manager.forest.queues[entry.charge.queue], self.now)

    def resumption_defaults(self, workload: records.Workload) -> Resumable | None:
        if self.has_workers(workload.namespace, workload.queue_name):
            return None
        entry = self._manager.workloads.get(workload.uid)
        queue = self._manager.forest.queues.get(entry.counted.queue) if entry and entry.counted else None
        return (queue.policy.resumable if queue else None) or Resumable()

    def pods_on_their_way(self, workload: records.Workload, pod_set: str) -> int:
        return self.arrivals.count(workload.uid, pod_set)

    def is_on_a_dead_node(self, pod: started_pods.Pod) -> bool:
        host = self._manager.nodes.hosts.get(pod.node)
        return host is not None and (host.node is None or not host.node.ready)

    def manages(self, namespace: str) -> bool:
        labels = self._catalog.namespace_labels(namespace)
        return labels is not None and selectors.matches(self.settings.namespaces, labels)

    def has_default_queue(self, namespace: str) -> bool:
        queue = self._catalog.local_queues.get(f"{namespace}/{keys.DEFAULT_QUEUE}")
        return queue is not None and queue.spec.stop_policy in (None, "None")

    def why_leads_nowhere(self, namespace: str, local_queue: str) -> str:
        """Why no job of a LocalQueue can ever start as things are set up. One that is only stopped is no such case."""
        local = self._catalog.local_queues.get(f"{namespace}/{local_queue}")
        if local is None:
            return f"LocalQueue {local_queue} does not exist in {namespace}"
        queue = self._manager.forest.queues.get(local.spec.cluster_queue or "")
        if queue is None or queue.model is None:
            return f"ClusterQueue {local.spec.cluster_queue} of LocalQueue {local_queue} does not exist"
        mismatch = eligibility.namespace_mismatch(self._catalog, queue, namespace)
        return mismatch.message if mismatch else ""

    def would_shorten(self, workload: records.Workload, seconds: int) -> bool:
        return extending.would_shorten(self._manager, self._manager.workloads[workload.uid], seconds)

    def against_limit(self, workload: records.Workload, seconds: int, controls: Controls | None) -> str:
        self._manager.settle()
        return extending.objection(self._manager, self._manager.workloads[workload.uid], seconds, controls)

    def destination_of(self, local_queue: str) -> submission_order.Destination:
        local = self._catalog.local_queues.get(local_queue)
        queue = self._manager.forest.queues.get(local.spec.cluster_queue or "") if local else None
        if queue is None:
            return submission_order.Destination(local_queue, strict=True)
        return submission_order.Destination(queue.name, queue.strict)

    def ledger_has_room_for(self, local_queue: str, user: str) -> bool:
        return self._manager.ledger is None or self._manager.ledger.has_room_for(local_queue, user)

    def has_workers(self, namespace: str, local_queue: str) -> bool:
        local = self._catalog.local_queues.get(f"{namespace}/{local_queue}")
        queue = self._manager.forest.queues.get(local.spec.cluster_queue or "") if local else None
        checks = filter(None, map(self._catalog.admission_checks.get, queue.checks if queue else ()))
        return any(check.spec.controller_name == names.MULTIKUEUE_CONTROLLER for check in checks)

    def flavor(self, name: str) -> tuple[Mapping[str, str], Sequence[models.Toleration]] | None:
        flavor = self._catalog.flavors.get(name)
        return (flavor.spec.node_labels, flavor.spec.tolerations) if flavor else None

    def workload_priority(self, name: str) -> int | None:
        found = self._catalog.workload_priority_classes.get(name)
        return found.value if found else None

    def pod_priority(self, name: str) -> int | None:
        found = self._catalog.priority_classes.get(name)
        return found.value if found else None

    def class_annotations(self, kind: str, name: str) -> Mapping[str, str]:
        return self._catalog.class_annotations(kind, name)

    def default_pod_priority_class(self) -> str:
        defaults = [(each.value, name) for name, each in self._catalog.priority_classes.items() if each.global_default]
        return min(defaults)[1] if defaults else ""
