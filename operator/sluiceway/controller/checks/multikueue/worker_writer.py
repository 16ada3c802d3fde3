"""Sends one worker's requests, from a queue and a budget of its own, so that a slow worker delays no other."""

import asyncio
from collections.abc import Callable

from sluiceway.api import resources
from sluiceway.checks.multikueue import copies, on_worker, workers
from sluiceway.checks.multikueue.dispatch import Dispatch
from sluiceway.controller import runtime
from sluiceway.controller.checks import check_states
from sluiceway.controller.checks.multikueue.connection import Connection
from sluiceway.controller.write import work_queues
from sluiceway.kube import client, errors
from sluiceway.metrics import worker_stats

_NOT_ACTING_SECONDS = 1.0


class WorkerWriter:
    def __init__(
        self,
        running: runtime.Runtime,
        connection: Connection,
        dispatch_of: Callable[[str], Dispatch | None],
        on_answer: Callable[[str], None],
    ) -> None:
        self._runtime, self._connection, self._worker = running, connection, connection.worker
        self._dispatch_of, self._on_answer = dispatch_of, on_answer
        self._has_work = asyncio.Event()
        self.queue = work_queues.WorkQueue(f"worker {self._worker.name}", self._reconcile, self._has_work.set)

    async def run(self) -> None:
        """Until cancelled."""
        await asyncio.gather(*(self._work() for _ in range(self._runtime.config.sluiceway.max_writes_in_flight)))

    async def _work(self) -> None:
        while True:
            while work := self.queue.take():
                await work
                await asyncio.sleep(0)
            self._has_work.clear()
            await self._has_work.wait()

    async def _reconcile(self, key: str) -> None:
        api, contents = self._connection.api, self._worker.contents
        if api is None or not self._worker.connected:
            return  # every key is looked at again when it connects
        if not self._runtime.acting:  # it may not know of the Workload yet
            self.queue.add_after(key, _NOT_ACTING_SECONDS)
            return
        dispatch, namespace = self._dispatch_of(key), key.partition("/")[0]
        plan = on_worker.plan(dispatch, self._worker, key)
        if not (dispatch and dispatch.workload.status.cluster_name == self._worker.name):
            contents.confirmed_absent.discard(key)
        if not (dispatch and dispatch.wants_to_run):
            contents.refusals.pop(key, None)
        if key not in contents.copies:
            contents.gate_refusals.pop(key, None)
        if dispatch and plan.wake_at:
            self.queue.add_after(key, plan.wake_at - dispatch.now)
        if dispatch and plan.gate_opening:
            await self._open_gate(api, dispatch, plan.gate_opening)
        for each in plan.deletions:
            await api.delete(each.resource, namespace, each.name, uid=each.uid, propagation=each.propagation)
        if dispatch:
            for resource, body in plan.creations:
                await self._create(api, dispatch, resource, body)
            if plan.copy_changes:
                where = resources.WORKLOADS, namespace, dispatch.workload.name
                self._observe(api, resources.WORKLOADS, await api.patch(*where, plan.copy_changes, metadata_only=False))
            for edit in plan.job_edits:
                await self._edit(api, dispatch, edit)
            if plan.to_confirm:
                await self._confirm_absence(api, dispatch, plan.to_confirm)
            if plan.extension:
                await self._edit(
                    api, dispatch, on_worker.JobEdit(resources.WORKLOADS, dispatch.workload.name, plan.extension)
                )

    async def _open_gate(self, api: client.Client, dispatch: Dispatch, patch: client.Object) -> None:
        contents = self._worker.contents
        where = resources.WORKLOADS, dispatch.workload.namespace, dispatch.workload.name
        refused_before = dispatch.key in contents.gate_refusals
        contents.opening.add(dispatch.key)
        try:
            self._observe(
                api, resources.WORKLOADS, await api.patch(*where, patch, subresource="status", metadata_only=False)
            )
        except errors.Refused as error:
            contents.gate_refusals[dispatch.key] = error.message
            raise
        else:
            contents.gate_refusals.pop(dispatch.key, None)
        finally:
            contents.opening.discard(dispatch.key)
            if refused_before != (dispatch.key in contents.gate_refusals):
                self._connection.on_objects([dispatch.key])

    async def _edit(self, api: client.Client, dispatch: Dispatch, edit: on_worker.JobEdit) -> None:
        """A job whose edit is refused runs on as it was, so its owner must be told."""
        try:
            reply = await api.patch(
                edit.resource, dispatch.workload.namespace, edit.name, edit.patch, metadata_only=False
            )
        except errors.Refused as error:
            message = f"Worker {self._worker.name} refused an edit of the job: {error.message}"
            check_states.post(self._runtime, dispatch.workload, "EditRefused", message, warning=True)
            raise
        self._observe(api, edit.resource, reply)

    async def _create(
        self, api: client.Client, dispatch: Dispatch, resource: resources.Resource, body: client.Object
    ) -> None:
        namespace, name, contents = dispatch.workload.namespace, body["metadata"]["name"], self._worker.contents
        self._connection.origin.mark(body)
        try:
            made = await api.create(resource, namespace, body)
        except (errors.Conflict, errors.NotFound, errors.Refused) as error:
            # A request whose reply was lost may have landed.
            found = await api.get(resource, namespace, name) if isinstance(error, errors.Conflict) else None
            if found and self._observe(api, resource, found):
                self.queue.add_after(dispatch.key, _NOT_ACTING_SECONDS)
                return
            if found or not isinstance(error, errors.Conflict):
                contents.refusals[dispatch.key] = workers.Refusal(copies.attempt(dispatch.workload), error.message)
                self._on_answer(dispatch.key)
            raise
        contents.refusals.pop(dispatch.key, None)
        self._observe(api, resource, made)
        if resource == resources.WORKLOADS:
            worker_stats.dispatched(self._runtime.stats.ledger, dispatch.workload, self._worker.name)

    async def _confirm_absence(
        self, api: client.Client, dispatch: Dispatch, addresses: list[tuple[resources.Resource, str]]
    ) -> None:
        contents = self._worker.contents
        for resource, name in addresses:
            if found := await api.get(resource, dispatch.workload.namespace, name):
                self._observe(api, resource, found)
        copy = contents.copies.get(dispatch.key)
        if copy is None or copy.deleting:
            contents.confirmed_absent.add(dispatch.key)
            self._on_answer(dispatch.key)

    def _observe(self, api: client.Client, resource: resources.Resource, body: client.Object) -> bool:
        """Take in a reply ahead of the watch. False if the object is not this manager's."""
        ours = self._connection.origin.made(body)
        if ours and api is self._connection.api:
            self._connection.watches[resource].feed.observe(body)
        return ours
