"""The AdmissionChecks of one controller name, and when that controller is to run."""

import asyncio
from collections.abc import Callable

from sluiceway.api import models, records, resources
from sluiceway.checks import activity
from sluiceway.controller import runtime
from sluiceway.core import writes
from sluiceway.core.inputs import catalog


class ServedChecks:
    """Make it before the manager observes anything."""

    def __init__(self, running: runtime.Runtime, controller_name: str) -> None:
        self.by_name: dict[str, models.AdmissionCheck] = {}
        self.term = 0  # how often this process has begun to lead
        self.on_change: Callable[[str], None] = lambda name: None
        self._runtime, self._controller_name = running, controller_name
        self._stirred = asyncio.Event()
        running.on_catalog(self._catalog_changed)
        running.on_leading(self._begin_term)

    async def until(self, condition: Callable[[], object]) -> None:
        """It is asked again when a check changes, when a term begins, and after `stir`."""
        while not condition():
            self._stirred.clear()
            await self._stirred.wait()

    def stir(self) -> None:
        self._stirred.set()

    def concern(self, workload: records.Workload) -> bool:
        return any(state.name in self.by_name for state in workload.status.admission_checks)

    def reserving(self, name: str) -> list[str]:
        """The UIDs of the workloads that hold quota in the queues that have this check."""
        queues = self._runtime.manager.forest.queues.values()
        return [uid for queue in queues if name in queue.checks for uid in queue.reserving]

    async def write_active(self, check: models.AdmissionCheck, obstacle: activity.Obstacle | None) -> None:
        status = models.AdmissionCheckStatus(
            conditions=activity.conditions_of(check, obstacle, self._runtime.manager.clock())
        )
        if changes := writes.status_changes(check.status, status):
            patch = {"metadata": {"resourceVersion": check.metadata.resource_version}, "status": changes}
            where = resources.ADMISSION_CHECKS, "", check.metadata.name
            reply = await self._runtime.client.patch(*where, patch, subresource="status", metadata_only=False)
            self._runtime.observe(resources.ADMISSION_CHECKS, reply)

    def _catalog_changed(self, change: catalog.Change) -> None:
        if change.kind != resources.ADMISSION_CHECKS.kind:
            return
        if change.new and change.new.spec.controller_name == self._controller_name:
            self.by_name[change.key] = change.new
        elif self.by_name.pop(change.key, None) is None:
            return
        self.stir()
        self.on_change(change.key)

    def _begin_term(self) -> None:
        self.term += 1
        self.stir()
