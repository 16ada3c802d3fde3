"""Looks at a unit whenever its jobs, Pods or Workload change, and carries out what its planner says."""

import asyncio
import functools
from collections.abc import Hashable, Iterable

from sluiceway.api import conditions, names, records, resources
from sluiceway.controller import runtime
from sluiceway.controller.jobs import (
    ancestry,
    hurrying,
    inheritance,
    planning,
    pod_index,
    references,
    store,
    submission_order,
    view,
    wakeups,
    writer,
)
from sluiceway.controller.jobs.store import Unit
from sluiceway.controller.watch import sources
from sluiceway.core.inputs import catalog
from sluiceway.jobs import keys, objects, plans, settings
from sluiceway.jobs.kinds import leader_worker_set
from sluiceway.jobs.objects import Object
from sluiceway.jobs.workload import late_ends
from sluiceway.kube import errors

_VERIFY_AGAIN_SECONDS = 0.5
_LOOKS_AT_A_TIME = 2000  # some milliseconds, since webhooks share the event loop
_CATALOG = "catalog"
_CATALOG_KINDS = frozenset(("Namespace", "PriorityClass", "WorkloadPriorityClass", "ResourceFlavor"))


class Reconciler:
    def __init__(
        self, running: runtime.Runtime, cluster: view.View, known: store.Store, family: ancestry.Ancestry
    ) -> None:
        self._runtime, self._cluster, self._store, self._ancestry = running, cluster, known, family
        self._settings = cluster.settings
        self._planning = planning.Planning(running, cluster, known)
        self._wakeups = wakeups.Wakeups()
        self._order = submission_order.SubmissionOrder(cluster.destination_of)
        self._warned: dict[Unit, str] = {}
        self._queue = running.work_queue("jobs", self._reconcile)
        self._watch()
        self._writer = writer.Writer(running, cluster.starts_sent, cluster.pods)
        running.on_workload(self._workload_changed)
        running.on_catalog(self._catalog_changed)
        running.on_leading(self._look_at_everything)

    def _watch(self) -> None:
        queued = "" if self._settings.without_queue_name else names.QUEUE_NAME
        selectors = {kind.resource: queued for kind in self._settings.kinds.values()}
        selectors |= {each: queued for each in self._settings.pod_parents if each != settings.DEPLOYMENTS}
        for kind in self._settings.kinds.values():
            references.References(self._runtime, kind, lambda changed: self._wake(self._wakeups.waiting_for(changed)))
        if self._settings.pods:
            selectors[resources.PODS] = f"{keys.MANAGED}=true"
        for resource, selector in selectors.items():
            observe = functools.partial(self._observe, resource)
            source = sources.Source(resource, observe, self._forget, selector, optional="." in resource.group)
            for kind in self._settings.kinds.values():
                if kind.makes == resource:
                    source = references.MadeChildren(kind, source, self._child_changed).source
            self._runtime.watch(source)

    def _child_changed(self, parent_uid: str) -> None:
        self._wake(self._store.units_of(parent_uid))

    def _observe(self, resource: resources.Resource, body: Object) -> None:
        if resource != resources.PODS and not self._settings.selects(body):
            self._forget(body["metadata"]["uid"])
            return
        self._cluster.starts_sent.pop(body["metadata"]["uid"], None)
        if resource == leader_worker_set.RESOURCE and _wishes(body) != _wishes(
            self._store.get(body["metadata"]["uid"])
        ):
            self._wake_replicas(body["metadata"]["uid"])
        metadata = body["metadata"]
        is_new = not self._store.units_of(metadata["uid"])
        self._wake(self._store.put(resource, body))
        if is_new:
            (unit,) = self._store.units_of(metadata["uid"])
            local_queue = f"{metadata['namespace']}/{objects.labels(body).get(names.QUEUE_NAME, '')}"
            self._order.arrive(unit, sources.version_of(body), local_queue)

    def _forget(self, uid: str) -> None:
        self._cluster.starts_sent.pop(uid, None)
        if Unit("leader worker set", uid) in self._store.units_of(uid):
            self._wake_replicas(uid)
        for unit in self._store.drop(uid):
            self._wake([unit, *self._order.leave(unit)])

    def _wake_replicas(self, set_uid: str) -> None:
        self._wake(Unit("replica", each.key) for each in self._cluster.owned_by(set_uid))

    def _workload_changed(self, workload: records.Workload) -> None:
        self._cluster.note_change(workload)
        if not self._runtime.manager.leading:  # a new leader looks at everything
            return
        if unit := store.unit_of_workload(self._settings, workload):
            # A preemptor is waiting for this job to stop.
            urgent = workload.is_true(conditions.EVICTED) and workload.is_true(conditions.QUOTA_RESERVED)
            self._wake([unit], first=bool(urgent))
        # It may just have been cut loose from its job, or be a replica's that must be made again.
        if not workload.owners or (unit and unit.sort == "replica" and workload.deleting):
            self._wake(self._store.units_of(workload.labels.get(names.JOB_UID, "")))
        self._wake(self._wakeups.waiting_for(workload.key, *(owner.uid for owner in workload.owners)))

    def pods_changed(self, changed: Iterable[pod_index.Key]) -> None:
        for key in changed if self._runtime.manager.leading else ():
            found = self._cluster.owned_by(key) if isinstance(key, str) else self._cluster.known_to_pods_as(*key)
            self._wake(filter(None, (store.unit_of_workload(self._settings, each) for each in found if each)))

    def _catalog_changed(self, change: catalog.Change) -> None:
        if change.kind in _CATALOG_KINDS:
            self._wake(self._wakeups.waiting_for(_CATALOG))

    def _look_at_everything(self) -> None:
        self._cluster.runs.clear()
        self._order.regroup(self._store.units())
        inheritance.doubt_unstarted(self._runtime.manager, self._cluster, self._store)
        self._look_at(self._store.units(), list(self._runtime.manager.workloads))

    def _look_at(self, units: list[Unit], workload_uids: list[str], start: int = 0) -> None:
        end = start + _LOOKS_AT_A_TIME
        self._wake(units[start:end])
        for workload in filter(None, map(self._cluster.with_uid, workload_uids[start:end])):
            self._workload_changed(workload)
        if end < max(len(units), len(workload_uids)):
            asyncio.get_running_loop().call_soon(self._look_at, units, workload_uids, end)

    def _wake(self, units: Iterable[Unit], *, first: bool = False) -> None:
        if self._runtime.manager.leading:  # a standby would only pile up keys
            for unit in units:
                self._queue.add(unit, first=first)

    async def _reconcile(self, unit: Unit) -> None:
        again = True
        try:
            again = await self._look(unit)
        except errors.Refused:
            again = False
            raise
        finally:
            self._wake(self._order.looked_at(unit, again=again), first=True)

    async def _look(self, unit: Unit) -> bool:
        """True if nothing was planned, because the job changed meanwhile and another look is due."""
        ancestor, body = "", self._store.get(unit.identity)
        if body and unit.sort == "job" and objects.controller(body):
            if keys.OWNER_UNVERIFIED not in objects.annotations(body):
                ancestor = await self._ancestry.queued_ancestor(body)
            if body != self._store.get(unit.identity):
                return True
        plan = await self._planning.verified(unit, body, ancestor)
        if plan is None:
            self._queue.add_after(unit, _VERIFY_AGAIN_SECONDS)
            return False
        if plan == plans.Plan() and body != self._store.get(unit.identity):
            return True
        if any(write.verb == "create" for write in plan.writes) and not self._order.may_create(unit):
            plan.writes = [write for write in plan.writes if write.verb != "create"]
        self._note_late_ends(unit, body, plan)

        # Nothing is awaited between planning and these, so no change slips in between.
        for uid, report in plan.reports.items():
            self._runtime.manager.report(uid, report)
        topics: list[Hashable] = [ancestor, plan.awaits_workload, _CATALOG if plan.awaits_catalog else ""]
        if body and unit.sort == "job":
            topics.append(self._settings.kinds[settings.group_kind(body)].reference(body))
        self._wakeups.replace(unit, [topic for topic in topics if topic])
        if plan.wake_at:
            self._queue.add_after(unit, plan.wake_at - self._cluster.now)
        self._runtime.kick()

        warning = plan.warning
        try:
            for hurry in plan.hurried:
                await hurrying.send(self._runtime.client, hurry)
            await self._writer.send(plan.writes)
        except errors.Refused as error:
            if about := next((write.notice.about for write in plan.writes if write.notice), body):
                warning = plans.Notice(about, "WriteRefused", error.message, warning=True)
            raise
        finally:
            self._warn_once(unit, warning)
        return False

    def _note_late_ends(self, unit: Unit, body: Object | None, plan: plans.Plan) -> None:
        if not (self._runtime.manager.ledger or self._runtime.manager.history):
            return
        for uid, report in list(plan.reports.items()):
            if report.finished and (workload := self._cluster.with_uid(uid)):
                bodies = [body] if body else self._store.members(unit)
                late_ends.note(self._cluster, plan, workload, bodies, self._runtime.led_since)

    def _warn_once(self, unit: Unit, warning: plans.Notice | None) -> None:
        said = self._warned.pop(unit, None)
        if warning:
            self._warned[unit] = warning.message
            if warning.message != said:
                self._writer.post(warning)


def _wishes(body: Object | None) -> list[object]:
    """Everything but its status, which changes with each of its Pods."""
    fields = ("generation", "labels", "annotations", "deletionTimestamp")
    return [objects.get(body, ("metadata", field)) for field in fields]
