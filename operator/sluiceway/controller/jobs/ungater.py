"""Looks at a placed Workload whenever it or its Pods change, and carries out what `jobs.ungating` says."""

from collections.abc import Iterable

from sluiceway.api import conditions, records, resources
from sluiceway.controller import runtime
from sluiceway.controller.jobs import pod_index, view, writer
from sluiceway.controller.write import events
from sluiceway.jobs import keys, plans
from sluiceway.jobs.pods import ungating
from sluiceway.jobs.workload import starting
from sluiceway.kube import clock, errors

_GATHER_SECONDS = 0.02  # a job's Pods come in bursts, and a look costs as much as the job has Pods


class Ungater:
    def __init__(self, running: runtime.Runtime, cluster: view.View) -> None:
        self._runtime, self._cluster = running, cluster
        self._queue = running.work_queue("ungater", self._reconcile)
        running.on_workload(self._wake)
        running.on_leading(self._look_at_everything)

    def pods_changed(self, changed: Iterable[pod_index.Key]) -> None:
        for key in changed:
            if not isinstance(key, str):
                for workload in filter(None, self._cluster.known_to_pods_as(*key)):
                    self._wake(workload)

    def _look_at_everything(self) -> None:
        self.pods_changed(self._cluster.pods.all_keys())

    def _wake(self, workload: records.Workload) -> None:
        if self._runtime.manager.leading and starting.is_placed(workload) and self._cluster.pods.any_of(workload):
            self._queue.add_after(workload.uid, _GATHER_SECONDS)

    async def _reconcile(self, uid: str) -> None:
        if (workload := self._cluster.with_uid(uid)) is None:
            return
        plan, run = ungating.plan(self._cluster, workload), self._cluster.run_of(workload)
        if not plan.wake_at:  # every Pod is bound
            run.written.clear()
        if plan.warning and plan.warning.message != run.warned:
            run.warned, metadata = plan.warning.message, plan.warning.about["metadata"]
            subject = events.Subject(resources.PODS, metadata["namespace"], metadata["name"], metadata["uid"])
            self._runtime.events.post(subject, plan.warning.reason, plan.warning.message, warning=True)
        await writer.in_batches(lambda write: self._send(workload, write), plan.writes)
        if plan.wake_at:
            self._queue.add_after(uid, plan.wake_at - self._cluster.now)

    async def _send(self, workload: records.Workload, write: plans.Write) -> None:
        if not self._cluster.may_start(workload.uid):
            return  # evicted while its earlier Pods were ungated
        address = write.resource, write.namespace, write.name
        try:
            await self._runtime.client.patch(*address, write.body, subresource=write.subresource)
        except errors.NotFound:
            return
        self._cluster.run_of(workload).written[write.uid] = write.body["metadata"]["resourceVersion"]
        if write.starts and workload.status.admission and (admitted := workload.is_true(conditions.ADMITTED)):
            self._runtime.stats.gate_removed(
                keys.TOPOLOGY_GATE,
                workload.status.admission.cluster_queue,
                is_group=False,
                seconds=max(0.0, clock.now() - conditions.since(admitted)),
            )
