"""The jobs of `multiKueue.externalFrameworks`, whose Workloads somebody else's controller makes."""

import asyncio
import contextlib
import functools
from collections.abc import Callable, Iterable

from sluiceway.api import models, records, resources
from sluiceway.checks.multikueue import adapters
from sluiceway.controller.checks import lazy_watch
from sluiceway.controller.watch import sources
from sluiceway.jobs import settings
from sluiceway.kube import client, errors


class ExternalJobs:
    """It lasts for one term as leader, or until another kind is installed."""

    def __init__(
        self, api: client.Client, names: Iterable[str], on_job: Callable[[str], None], on_state: Callable[[], None]
    ) -> None:
        self._api = api
        self._on_job = on_job
        self._on_state = on_state
        parts = (name.split(".", 2) for name in names)
        self._versions = {(group, kind): version for kind, version, group in parts}
        self._not_served: set[settings.GroupKind] = set()
        self._jobs: dict[str, sources.Body] = {}
        self._watches: dict[settings.GroupKind, lazy_watch.LazyWatch] = {}
        self.kinds: dict[settings.GroupKind, resources.Resource] = {}

    async def discover(self) -> bool:
        """Whether a kind was found that was not known before."""
        known = len(self.kinds)
        for group, kind in self._versions.keys() - self.kinds.keys():
            with contextlib.suppress(errors.ApiError):
                await self._look_up(group, kind)
        return len(self.kinds) > known

    async def run(self) -> None:
        """Until cancelled."""
        for group_kind, resource in self.kinds.items():
            source = sources.Source(resource, functools.partial(self._put, resource), self._drop)
            self._watches[group_kind] = lazy_watch.LazyWatch(self._api, source, self._on_state)
        await asyncio.gather(*(watch.run() for watch in self._watches.values()))

    def is_unread(self, workload: records.Workload) -> bool:
        """Nothing may be concluded from the absence of its job. One that is yet to be sent can be turned down."""
        owner = self._owner(workload)
        if owner is None:
            return False
        watch = self._watches.get(_group_kind(owner))
        refused = watch.refusal if watch else _group_kind(owner) in self._not_served
        return not (watch and watch.listed) and bool(workload.status.cluster_name or not refused)

    def job_of(self, workload: records.Workload) -> adapters.Adapter | None:
        owner = self._owner(workload)
        if owner is None or _group_kind(owner) not in self._watches:
            return None
        job = self._jobs.get(owner.uid)
        found = [job] if job and job["metadata"].get("namespace") == workload.namespace else []
        readable = self._watches[_group_kind(owner)].listed
        return adapters.External(self.kinds[_group_kind(owner)], found, readable=readable)

    def _owner(self, workload: records.Workload) -> models.OwnerReference | None:
        return next((owner for owner in workload.owners if _group_kind(owner) in self._versions), None)

    async def _look_up(self, group: str, kind: str) -> None:
        version = self._versions[group, kind]
        try:
            served = (await self._api.request("GET", f"/apis/{group}/{version}"))["resources"]
        except errors.NotFound:
            served = []
        for entry in served:
            if entry["kind"] == kind and "/" not in entry["name"]:
                self.kinds[group, kind] = resources.Resource(group, version, entry["name"], kind, namespaced=True)
                return
        self._not_served.add((group, kind))

    def _put(self, resource: resources.Resource, body: sources.Body) -> None:
        body["metadata"].pop("managedFields", None)
        self._jobs[body["metadata"]["uid"]] = body | {"apiVersion": resource.api_version, "kind": resource.kind}
        self._on_job(body["metadata"]["uid"])

    def _drop(self, uid: str) -> None:
        self._jobs.pop(uid, None)
        self._on_job(uid)


def _group_kind(owner: models.OwnerReference) -> settings.GroupKind:
    return owner.api_version.rpartition("/")[0], owner.kind
