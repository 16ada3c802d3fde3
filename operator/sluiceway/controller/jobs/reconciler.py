"""Looks at a unit whenever its jobs, Pods or Workload change, and carries out what its planner says."""

import functools
from collections.abc import Hashable, Iterable

from sluiceway.api import conditions, names, records, resources
from sluiceway.controller import runtime
from sluiceway.controller.jobs import ancestry, inheritance, pod_index, store, verification, view, wakeups, writer
from sluiceway.controller.jobs.store import Unit
from sluiceway.controller.watch import sources
from sluiceway.core.inputs import catalog
from sluiceway.jobs import (
    keys,
    larger_pods,
    objects,
    ownership,
    plans,
    pod_group,
    settings,
    single_pod,
    stateful_set,
    suspendable,
)
from sluiceway.jobs.objects import Object
from sluiceway.kube import errors

_CATALOG = "catalog"
_CATALOG_KINDS = frozenset(("Namespace", "PriorityClass", "WorkloadPriorityClass", "ResourceFlavor"))


class Reconciler:
    def __init__(
        self, running: runtime.Runtime, cluster: view.View, known: store.Store, family: ancestry.Ancestry
    ) -> None:
        self._runtime, self._cluster, self._store, self._ancestry = running, cluster, known, family
        self._settings = cluster.settings
        self._wakeups = wakeups.Wakeups()
        self._warned: dict[Unit, str] = {}
        self._queue = running.work_queue("jobs", self._reconcile)
        self._watch()
        self._writer = writer.Writer(running, cluster.starts_sent)
        running.on_workload(self._workload_changed)
        running.on_catalog(self._catalog_changed)
        running.on_leading(self._look_at_everything)

    def _watch(self) -> None:
        queued = "" if self._settings.without_queue_name else names.QUEUE_NAME
        selectors = {kind.resource: queued for kind in self._settings.kinds.values()}
        if settings.STATEFUL_SETS in self._settings.pod_parents:
            selectors[settings.STATEFUL_SETS] = queued
        if self._settings.pods:
            selectors[resources.PODS] = f"{keys.MANAGED}=true"
        for resource, selector in selectors.items():
            observe = functools.partial(self._observe, resource)
            self._runtime.watch(
                sources.Source(resource, observe, self._forget, selector, optional="." in resource.group)
            )

    def _observe(self, resource: resources.Resource, body: Object) -> None:
        if resource != resources.PODS and not self._settings.selects(body):
            self._forget(body["metadata"]["uid"])
            return
        self._cluster.starts_sent.pop(body["metadata"]["uid"], None)
        self._wake(self._store.put(resource, body))

    def _forget(self, uid: str) -> None:
        self._cluster.starts_sent.pop(uid, None)
        self._wake(self._store.drop(uid))

    def _workload_changed(self, workload: records.Workload) -> None:
        self._cluster.note_change(workload)
        if unit := store.unit_of_workload(self._settings, workload):
            # A preemptor is waiting for this job to stop.
            urgent = workload.is_true(conditions.EVICTED) and workload.is_true(conditions.QUOTA_RESERVED)
            self._wake([unit], first=bool(urgent))
        if not workload.owners:  # it may just have been cut loose from its job
            self._wake(self._store.units_of(workload.labels.get(names.JOB_UID, "")))
        self._wake(self._wakeups.waiting_for(workload.key, *(owner.uid for owner in workload.owners)))

    def pods_changed(self, changed: Iterable[pod_index.Key]) -> None:
        for key in changed if self._runtime.manager.leading else ():
            found = self._cluster.owned_by(key) if isinstance(key, str) else [self._cluster.named(*key)]
            self._wake(filter(None, (store.unit_of_workload(self._settings, each) for each in found if each)))

    def _catalog_changed(self, change: catalog.Change) -> None:
        if change.kind in _CATALOG_KINDS:
            self._wake(self._wakeups.waiting_for(_CATALOG))

    def _look_at_everything(self) -> None:
        self._cluster.runs.clear()
        inheritance.doubt_unstarted(self._runtime.manager, self._cluster, self._store)
        self._wake(self._store.units())
        for entry in self._runtime.manager.workloads.values():
            self._workload_changed(entry.record)

    def _wake(self, units: Iterable[Unit], *, first: bool = False) -> None:
        if self._runtime.manager.leading:  # a standby would only pile up keys
            for unit in units:
                self._queue.add(unit, first=first)

    async def _reconcile(self, unit: Unit) -> None:
        ancestor, body = "", self._store.get(unit.identity)
        if body and unit.sort == "job" and objects.controller(body):
            if keys.OWNER_UNVERIFIED not in objects.annotations(body):
                ancestor = await self._ancestry.queued_ancestor(body)
            if body != self._store.get(unit.identity):
                return  # it changed meanwhile, so another look is due
        plan = await self._verified_plan(unit, body, ancestor)
        if plan is None:
            return

        # Nothing is awaited between planning and these, so no change slips in between.
        for uid, report in plan.reports.items():
            self._runtime.manager.report(uid, report)
            if workload := self._cluster.with_uid(uid):
                larger_pods.charge(self._cluster, plan, workload)
        topics: list[Hashable] = [ancestor, plan.awaits_workload, _CATALOG if plan.awaits_catalog else ""]
        self._wakeups.replace(unit, [topic for topic in topics if topic])
        if plan.wake_at:
            self._queue.add_after(unit, plan.wake_at - self._cluster.now)
        self._runtime.kick()

        warning = plan.warning
        try:
            await self._writer.send(plan.writes)
        except errors.Refused as error:
            if about := next((write.notice.about for write in plan.writes if write.notice), body):
                warning = plans.Notice(about, "WriteRefused", error.message, warning=True)
            raise
        finally:
            self._warn_once(unit, warning)

    async def _verified_plan(self, unit: Unit, body: Object | None, ancestor: str) -> plans.Plan | None:
        """None if another look is due."""
        api, plan = self._runtime.client, self._plan(unit, body, ancestor) or await self._plan_ownerless(unit)
        if await verification.look_up_children(api, self._cluster.pods, plan):
            self._wake([unit])
            return None
        if not plan.absent:
            return plan
        if await verification.pods_are_absent(api, self._cluster, plan):
            again = self._plan(unit, body, ancestor) or await self._plan_ownerless(unit)
            if (
                again.absent.keys() <= plan.absent.keys()
                and not again.children
                and body == self._store.get(unit.identity)
            ):
                return again
        self._queue.add_after(unit, verification.RETRY_SECONDS)
        return None

    def _plan(self, unit: Unit, body: Object | None, ancestor: str) -> plans.Plan | None:
        if unit.sort == "orphan":
            workload = self._cluster.named(*unit.identity.split("/"))
            orphaned = workload and store.unit_of_workload(self._settings, workload) == unit
            return ownership.plan_orphan(self._cluster, workload) if workload and orphaned else plans.Plan()
        if unit.sort == "group":
            members = self._store.members(unit)
            return pod_group.plan(self._cluster, members) if members else None
        if body is None or unit not in self._store.units_of(unit.identity):
            return None
        if unit.sort == "pod":
            return single_pod.plan(self._cluster, body)
        if unit.sort == "stateful set":
            return stateful_set.plan(self._cluster, body, self._store.members(unit))
        kind = self._settings.kinds[settings.group_kind(body)]
        if ancestor:
            return suspendable.plan_child(self._cluster, kind, body, ancestor)
        return suspendable.plan(self._cluster, kind, body)

    async def _plan_ownerless(self, unit: Unit) -> plans.Plan:
        """A Workload can be seen before its owner, so the API server is asked before it is taken for an orphan."""
        if unit.sort == "group":
            namespace, _, name = unit.identity.partition("/")
            candidates = list(filter(None, [self._cluster.named(namespace, name)]))
        else:
            candidates = list(self._cluster.owned_by(unit.identity))
        left = [
            workload
            for workload in candidates
            if names.IN_USE_FINALIZER in workload.finalizers
            and store.unit_of_workload(self._settings, workload) == unit
            and (
                workload.deleting
                or not (workload.is_true(conditions.FINISHED) or await self._owner_is_queued(workload))
            )
        ]
        return ownership.plan_ownerless(self._cluster, left, self._store.members(unit))

    async def _owner_is_queued(self, workload: records.Workload) -> bool:
        watched = {(resource.api_version, resource.kind): resource for resource in self._runtime.feeds}
        for owner in workload.owners:
            resource = watched.get((owner.api_version, owner.kind))
            if resource is None:
                return True  # not ours to judge
            body = await self._runtime.client.get(resource, workload.namespace, owner.name)
            if body is None or body["metadata"]["uid"] != owner.uid:
                continue
            if resource == resources.PODS or self._settings.selects(body):
                return True  # the watch will bring it
        return False

    def _warn_once(self, unit: Unit, warning: plans.Notice | None) -> None:
        said = self._warned.pop(unit, None)
        if warning:
            self._warned[unit] = warning.message
            if warning.message != said:
                self._writer.post(warning)
