"""Looks at a Workload whenever it, its job or its copies change, and sends the writes to the manager."""

import asyncio
import math
from collections.abc import Coroutine, Iterable
from typing import Any

from sluiceway.api import conditions, names, records, slices
from sluiceway.checks.multikueue import adapters, on_manager
from sluiceway.checks.multikueue.dispatch import Dispatch
from sluiceway.controller import runtime
from sluiceway.controller.checks import check_states, served_checks
from sluiceway.controller.checks.multikueue import external_jobs, fleet
from sluiceway.controller.jobs import pod_index, store, writer
from sluiceway.controller.watch import census
from sluiceway.core.requests import charges
from sluiceway.jobs import settings
from sluiceway.jobs.planners import replica_groups
from sluiceway.kube import client, clock
from sluiceway.metrics import snapshots, worker_stats

_LEADERSHIP_SECONDS = 5.0  # how long a former leader may stay connected, writing nothing


def service(running: runtime.Runtime, unfenced: client.Client, jobs: store.Store) -> Coroutine[Any, Any, None]:
    """Call before the watches start. The caller runs what it returns."""
    checks = served_checks.ServedChecks(running, names.MULTIKUEUE_CONTROLLER)
    enabled = running.config.allows("MultiKueue")

    def jobs_on_workers() -> bool:
        """They must be seen off even if their check is gone."""
        queues = running.manager.forest.queues.values()
        return any(each.record.status.cluster_name for queue in queues for each in queue.reserving.values())

    async def run() -> None:
        await checks.until(lambda: enabled and (checks.by_name or (running.manager.leading and jobs_on_workers())))
        await _Controller(running, unfenced, checks, jobs).run()

    return run()


class _Controller:
    def __init__(
        self, running: runtime.Runtime, api: client.Client, checks: served_checks.ServedChecks, jobs: store.Store
    ) -> None:
        self._runtime, self._manager, self._api, self._checks, self._jobs = running, running.manager, api, checks, jobs
        self._settings, self._writer = settings.read(running.config), writer.Writer(running, {}, pod_index.PodIndex())
        self._workloads = running.work_queue("multikueue", self._reconcile)
        self._check_status = running.work_queue("multikueue_checks", self._write_check_status)
        self._cluster_status = running.work_queue("multikueue_clusters", self._write_cluster_status)
        self._term, self._changed = 0, asyncio.Event()
        self._external = self._new_external_jobs()
        self._fleet = self._new_fleet()
        running.on_workload(self._workload_or_set_changed)
        running.workers = self._health
        jobs.listeners.append(self._job_changed)
        checks.on_change = lambda name: self._changed.set()

    async def run(self) -> None:
        """Only a leader connects. Each term starts from new lists, which show all that the last leader made."""
        while True:
            await self._checks.until(lambda: self._manager.leading)
            self._term = 0
            self._external = self._new_external_jobs()
            await self._external.discover()
            self._fleet = self._new_fleet()
            self._term = self._checks.term
            async with asyncio.TaskGroup() as group:
                services = self._fleet.run(), self._external.run(), self._follow_changes()
                tasks = [group.create_task(service) for service in services]
                while self._in_term and not await self._external.discover():
                    await asyncio.wait([waiting := group.create_task(self._next_term())], timeout=_LEADERSHIP_SECONDS)
                    waiting.cancel()
                for task in tasks:
                    task.cancel()

    async def _next_term(self) -> None:
        await self._checks.until(lambda: self._term != self._checks.term)

    @property
    def _in_term(self) -> bool:
        return self._manager.leading and self._term == self._checks.term

    def _new_external_jobs(self) -> external_jobs.ExternalJobs:
        def job_changed(uid: str) -> None:
            self._job_changed(store.Unit("job", uid))

        frameworks = self._runtime.config.multi_kueue.external_frameworks
        return external_jobs.ExternalJobs(self._api, (one.name for one in frameworks), job_changed, self._changed.set)

    def _new_fleet(self) -> fleet.Fleet:
        hooks = fleet.Hooks(
            dispatch_of=self._dispatch_of,
            look_on_manager=self._workloads.add,
            objects_changed=self._remote_changed,
            workers_changed=self._changed.set,
            status_due=self._cluster_status.add,
        )
        kinds = dict.fromkeys((*adapters.dispatched_kinds(self._settings), *self._external.kinds.values()))
        return fleet.Fleet(self._runtime, self._api, list(kinds), hooks)

    async def _follow_changes(self) -> None:
        """A check, a config or a worker's connection has changed, which may concern any workload."""
        while await self._changed.wait():
            self._changed.clear()
            for name in self._checks.by_name:
                self._check_status.add(name)
            for name in self._fleet.members:
                self._cluster_status.add(name)
            queues = self._manager.forest.queues.values()
            async for entry in census.in_turns([each for queue in queues for each in queue.reserving.values()]):
                self._workload_changed(entry.record)
            remote = {key for worker in self._fleet.workers.values() for key in worker.contents.everything()}
            async for key in census.in_turns(remote):
                self._remote_changed([key])

    def _workload_or_set_changed(self, workload: records.Workload) -> None:
        self._workload_changed(workload)
        if workload.annotations.get(names.COMPONENT_INDEX) == "0" and self._checks.concern(workload):
            for owner in workload.owners:
                self._job_changed(store.Unit("leader worker set", owner.uid))
        for other in self._other_slices(workload):
            self._workload_changed(other)

    def _other_slices(self, workload: records.Workload) -> list[records.Workload]:
        owners = workload.owners if slices.is_slice(workload) else ()
        found = (entry.record for owner in owners if owner.controller for entry in self._manager.owned_by(owner.uid))
        return [other for other in found if other.uid != workload.uid and other.namespace == workload.namespace]

    def _workload_changed(self, workload: records.Workload) -> None:
        concerned = workload.status.cluster_name or (workload.status.admission and self._checks.concern(workload))
        if concerned or any(worker.contents.holds(workload.key) for worker in self._fleet.workers.values()):
            self._wake(workload.key, (workload.status.cluster_name, *workload.status.nominated_cluster_names))

    def _job_changed(self, unit: store.Unit) -> None:
        if unit.sort == "group":
            found = list(filter(None, [self._manager.named(*unit.identity.split("/"))]))
        else:
            found = list(self._manager.owned_by(unit.identity))
        for entry in found:
            self._workload_changed(entry.record)

    def _remote_changed(self, keys: Iterable[str]) -> None:
        for key in keys:
            if entry := self._manager.named(*key.split("/", 1)):
                self._wake(key, (entry.record.status.cluster_name, *entry.record.status.nominated_cluster_names))
                for other in self._other_slices(entry.record):
                    self._workload_changed(other)
            elif self._runtime.config.multi_kueue.gc_interval:
                self._wake(key, ())

    def _wake(self, key: str, named: tuple[str | None, ...]) -> None:
        entry = self._manager.named(*key.split("/", 1))
        if self._in_term and self._fleet.listed and not (entry and self._external.is_unread(entry.record)):
            self._workloads.add(key)
            for name, member in self._fleet.members.items():
                contents = self._fleet.worker(name).contents
                if name in named or contents.holds(key) or key in contents.refusals or key in contents.confirmed_absent:
                    member.writer.queue.add(key)

    def _dispatch_of(self, key: str) -> Dispatch | None:
        if (entry := self._manager.named(*key.split("/", 1))) is None:
            return None
        workload, served = entry.record, self._checks.by_name
        state = next((each for each in workload.status.admission_checks if each.name in served), None)
        job = self._job_of(workload)
        return Dispatch(
            workload=workload,
            requests=charges.by_resource(entry.charge.usage) if entry.charge else {},
            state=state,
            clusters=self._fleet.clusters_of(served[state.name]) if state else None,
            job=job,
            worker=self._fleet.worker,
            others=[worker for worker in self._fleet.workers.values() if worker.connected],
            settings=self._runtime.config,
            now=clock.now(),
            follows=self._worker_to_follow(workload, job),
            other_slices=self._other_slices(workload),
        )

    def _worker_to_follow(self, workload: records.Workload, job: adapters.Adapter | None) -> tuple[str, ...] | None:
        if running := self._manager.slices.replaced_by(workload):
            return tuple(filter(None, [running.record.status.cluster_name]))
        if not isinstance(job, adapters.LaterReplica):
            return None
        sets = job.by_name.values()
        firsts = (
            self._manager.named(each["metadata"]["namespace"], replica_groups.workload_name(each, 0)) for each in sets
        )
        return tuple(name for first in firsts if first and (name := first.record.status.cluster_name))

    def _job_of(self, workload: records.Workload) -> adapters.Adapter | None:
        unit = store.unit_of_workload(self._settings, workload)
        if unit is None:
            return self._external.job_of(workload)
        if unit.sort == "group":
            return adapters.Pods(self._jobs.members(unit))
        owner = next((one for one in workload.owners if one.uid == unit.identity or unit.sort == "replica"), None)
        if owner is None:
            return None
        group_kind = owner.api_version.rpartition("/")[0], owner.kind
        found = list(filter(None, [self._jobs.get(owner.uid)]))
        sends_edits = self._runtime.config.allows("MultiKueueRemoteSpecSync")
        return adapters.of(self._settings, workload, group_kind, found, sends_edits=sends_edits)

    async def _reconcile(self, key: str) -> None:
        if not (self._in_term and self._fleet.listed and (dispatch := self._dispatch_of(key))):
            return
        workload = dispatch.workload
        if self._external.is_unread(workload):
            return
        plan = on_manager.plan(dispatch)
        if plan.look_again_at < math.inf:
            self._workloads.add_after(key, plan.look_again_at - dispatch.now)
        await self._writer.send(plan.job.writes)
        if plan.state or plan.status:
            await check_states.write(self._runtime, workload, [plan.state] if plan.state else [], **plan.status)
        if worker := plan.status.get("cluster_name"):
            worker_stats.admitted(self._runtime.stats.ledger, workload, worker)
        if plan.evicted_on_worker and plan.state:
            worker_stats.evicted(self._runtime.stats.ledger, workload, plan.evicted_on_worker)

    async def _write_check_status(self, name: str) -> None:
        if self._in_term and (check := self._checks.by_name.get(name)):
            await self._fleet.write_check_status(self._checks, check)

    async def _write_cluster_status(self, name: str) -> None:
        if self._in_term:
            await self._fleet.write_cluster_status(name)

    def _health(self) -> list[snapshots.Worker]:
        result = []
        for worker in map(self._fleet.worker, self._fleet.members if self._in_term else ()):
            there = [each for each in worker.contents.copies.values() if not each.is_true(conditions.FINISHED)]
            admitted = sum(each.is_true(conditions.ADMITTED) is not None for each in there)
            queues = self._queues_of(worker.name)
            result.append(snapshots.Worker(worker.name, worker.connected, len(there) - admitted, admitted, queues))
        return result

    def _queues_of(self, worker: str) -> list[str]:
        served = self._checks.by_name.items()
        checks = {name for name, check in served if worker in (self._fleet.clusters_of(check) or ())}
        return [name for name, queue in self._manager.forest.queues.items() if not checks.isdisjoint(queue.checks)]
