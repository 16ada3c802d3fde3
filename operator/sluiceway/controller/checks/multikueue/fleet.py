"""The MultiKueueClusters and MultiKueueConfigs, a connection to each worker, and the Active conditions that follow."""

import asyncio
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass

from sluiceway.api import conditions, models, resources
from sluiceway.checks import activity
from sluiceway.checks.multikueue import workers
from sluiceway.checks.multikueue.dispatch import Dispatch
from sluiceway.controller import runtime
from sluiceway.controller.checks import lazy_watch, served_checks
from sluiceway.controller.checks.multikueue import connection, worker_writer
from sluiceway.controller.watch import sources
from sluiceway.core import writes
from sluiceway.kube import client, clock

_CLUSTERS, _CONFIGS = resources.MULTIKUEUE_CLUSTERS, resources.MULTIKUEUE_CONFIGS


@dataclass(frozen=True, slots=True)
class Hooks:
    dispatch_of: Callable[[str], Dispatch | None]
    look_on_manager: Callable[[str], None]
    objects_changed: Callable[[Iterable[str]], None]
    workers_changed: Callable[[], None]
    status_due: Callable[[str], None]


@dataclass(slots=True)
class _Member:
    model: models.MultiKueueCluster
    writer: worker_writer.WorkerWriter
    tasks: list[asyncio.Task[None]]


class Fleet:
    """It lasts for one term as leader."""

    def __init__(
        self, running: runtime.Runtime, api: client.Client, kinds: Sequence[resources.Resource], hooks: Hooks
    ) -> None:
        self.workers: dict[str, workers.Worker] = {}
        self.members: dict[str, _Member] = {}
        self._runtime, self._api, self._kinds, self._hooks = running, api, kinds, hooks
        self._configs: dict[str, models.MultiKueueConfig] = {}
        self._group = asyncio.TaskGroup()
        self._watches = [
            lazy_watch.LazyWatch(api, source, hooks.workers_changed)
            for source in (
                sources.Source(_CLUSTERS, self._put_cluster, self._drop_cluster),
                sources.Source(_CONFIGS, self._put_config, self._drop_config),
            )
        ]

    async def run(self) -> None:
        """Until cancelled."""
        async with self._group:
            for watch in self._watches:
                self._group.create_task(watch.run())

    @property
    def listed(self) -> bool:
        return all(watch.listed for watch in self._watches)

    def worker(self, name: str) -> workers.Worker:
        """One that has no MultiKueueCluster is out of reach like any other."""
        return self.workers.get(name) or self.workers.setdefault(name, workers.Worker(name, clock.now()))

    def clusters_of(self, check: models.AdmissionCheck) -> tuple[str, ...] | None:
        return None if self._bad_parameters(check) else self._configs[_config_name(check)].spec.clusters

    async def write_check_status(self, checks: served_checks.ServedChecks, check: models.AdmissionCheck) -> None:
        obstacle = self._watch_obstacle() or (self._bad_parameters(check) if self.listed else None)
        listed = [self.worker(name) for name in self.clusters_of(check) or ()]
        if not obstacle and not any(worker.connected for worker in listed):
            if not self.listed or any(worker.name in self.members and not worker.tried for worker in listed):
                return  # or every change of leader would stop the queues for a moment
            why = (f"{each.name}: {each.obstacle.message if each.obstacle else 'no such cluster'}" for each in listed)
            obstacle = activity.Obstacle("NoUsableClusters", f"No worker is connected. {'; '.join(why)}")
        await checks.write_active(check, obstacle)

    async def write_cluster_status(self, name: str) -> None:
        if name not in self.members or not (worker := self.worker(name)).tried:
            return
        model, absent = self.members[name].model, [each.plural for each in self._kinds if each not in worker.kinds]
        connected = (
            f"Connected. It gets no {', '.join(absent)}: it lacks the CRD or the RBAC" if absent else "Connected"
        )
        reason, message = worker.obstacle or (conditions.ACTIVE, connected)
        now, generation, stored = clock.now(), model.metadata.generation, model.status.conditions
        new = conditions.put(
            stored, conditions.ACTIVE, worker.connected, reason, message, now=now, generation=generation
        )
        if changes := writes.status_changes(model.status, models.MultiKueueClusterStatus(conditions=new)):
            patch = {"metadata": {"resourceVersion": model.metadata.resource_version}, "status": changes}
            await self._runtime.client.patch(_CLUSTERS, "", name, patch, subresource="status")

    def _watch_obstacle(self) -> activity.Obstacle | None:
        refusals = {watch.refusal for watch in self._watches}
        if 404 in refusals:
            return activity.Obstacle(activity.NOT_INSTALLED, "The cluster lacks MultiKueue's CRDs, which are in crds/")
        message = "The operator may not list MultiKueue's objects: install the chart with multiKueue.enabled=true"
        return activity.Obstacle(activity.MISSING_PERMISSION, message) if 403 in refusals else None

    def _bad_parameters(self, check: models.AdmissionCheck) -> activity.Obstacle | None:
        found = _config_name(check) in self._configs
        obstacle = activity.parameters_obstacle(check, _CONFIGS.group, _CONFIGS.kind, found=found)
        return obstacle and obstacle._replace(reason="BadConfig")

    def _put_config(self, body: sources.Body) -> None:
        self._configs[body["metadata"]["name"]] = models.read(_CONFIGS.kind, body)
        self._hooks.workers_changed()

    def _drop_config(self, uid: str) -> None:
        self._configs = {name: each for name, each in self._configs.items() if each.metadata.uid != uid}
        self._hooks.workers_changed()

    def _put_cluster(self, body: sources.Body) -> None:
        model: models.MultiKueueCluster = models.read(_CLUSTERS.kind, body)
        name, hooks = model.metadata.name, self._hooks
        if (member := self.members.get(name)) and member.model.spec == model.spec:
            member.model = model
        else:
            self._disconnect(name)
            link = connection.Connection(
                self._runtime,
                self.worker(name),
                self._kinds,
                on_objects=hooks.objects_changed,
                on_state=hooks.workers_changed,
            )
            writer = worker_writer.WorkerWriter(self._runtime, link, hooks.dispatch_of, hooks.look_on_manager)
            services = link.run(self._api, model.spec.cluster_source or models.ClusterSource()), writer.run()
            self.members[name] = _Member(model, writer, [self._group.create_task(each) for each in services])
        hooks.status_due(name)

    def _drop_cluster(self, uid: str) -> None:
        for name in [name for name, member in self.members.items() if member.model.metadata.uid == uid]:
            self._disconnect(name)

    def _disconnect(self, name: str) -> None:
        if member := self.members.pop(name, None):
            self.workers[name] = workers.Worker(name, self.workers[name].last_contact)
            for task in member.tasks:
                task.cancel()


def _config_name(check: models.AdmissionCheck) -> str:
    return check.spec.parameters.name if check.spec.parameters else ""
