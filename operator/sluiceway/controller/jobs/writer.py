"""Sends the writes of a plan, and posts the Events and takes the measurements that go with them."""

import asyncio
from collections.abc import Awaitable, Callable

from sluiceway.api import conditions, names, resources, times
from sluiceway.controller import runtime
from sluiceway.controller.jobs import pod_index
from sluiceway.controller.watch import sources
from sluiceway.controller.write import events
from sluiceway.core.sync import metering
from sluiceway.jobs import keys, objects, plans, settings
from sluiceway.kube import clock, errors

WRITES_AT_ONCE = 16  # for one unit: a large pod group starts with a write to each Pod


async def in_batches(send: Callable[[plans.Write], Awaitable[None]], writes: list[plans.Write]) -> None:
    """Tries them all, and then raises the first failure."""
    if len(writes) == 1:
        await send(writes[0])
        return
    results: list[BaseException | None] = []
    for start in range(0, len(writes), WRITES_AT_ONCE):
        results += await asyncio.gather(*map(send, writes[start : start + WRITES_AT_ONCE]), return_exceptions=True)
    if failure := next(filter(None, results), None):
        raise failure


def _releases(write: plans.Write) -> bool:
    finalizers = objects.get(write.body, ("metadata", "finalizers"))
    return write.resource == resources.WORKLOADS and finalizers is not None and names.IN_USE_FINALIZER not in finalizers


class Writer:
    def __init__(self, running: runtime.Runtime, starts_sent: dict[str, str], pods: pod_index.PodIndex) -> None:
        self._runtime = running
        self._starts_sent, self._pods = starts_sent, pods
        self._resources = {(each.group, each.kind): each for each in running.feeds}

    async def send(self, writes: list[plans.Write]) -> None:
        await in_batches(self._send, writes)

    def post(self, notice: plans.Notice) -> None:
        metadata, resource = notice.about["metadata"], self._resources[settings.group_kind(notice.about)]
        subject = events.Subject(resource, metadata["namespace"], metadata["name"], metadata["uid"])
        self._runtime.events.post(subject, notice.reason, notice.message, warning=notice.warning)

    async def _send(self, write: plans.Write) -> None:
        manager = self._runtime.manager
        if (manager.ledger or manager.history) and _releases(write) and self._kept_until_recorded(write):
            return
        first_start = write.starts and write.uid not in self._starts_sent
        if write.starts:
            if not manager.may_start(write.starts.uid):
                return  # evicted while the earlier Pods of its group were started
            self._starts_sent[write.uid] = write.body["metadata"]["resourceVersion"]
        try:
            await self._request(write)
        except errors.NotFound:
            if write.verb == "create":
                raise
            self._starts_sent.pop(write.uid, None)
            return
        except (errors.Refused, errors.Fenced):
            if first_start:
                self._starts_sent.pop(write.uid, None)
            raise
        if write.starts:
            self._pods.note_passed(write.uid)
        if write.notice:
            self.post(write.notice)
            self._measure(write, write.notice.about)

    def _kept_until_recorded(self, write: plans.Write) -> bool:
        kept = self._runtime.manager.keep_until_recorded(write.uid, sources.version_of(write.body))
        if kept:
            self._runtime.kick()
        return kept

    def _with_past_size(self, write: plans.Write) -> objects.Object | list[objects.Object]:
        """A patch that changes a running Workload's count or size of Pods also says what it has held until now."""
        manager = self._runtime.manager
        workload = manager.workloads.get(write.uid)
        resizes = write.operations or names.POD_REQUESTS in objects.annotations(write.body)
        is_running = workload and workload.record.is_true(conditions.ADMITTED) and workload.charge
        if not (resizes and (manager.ledger or manager.history) and workload and is_running):
            return list(write.operations) or write.body
        note = metering.past_sizes(manager.ledger, workload, clock.now())
        if write.operations:
            path = "/metadata/annotations/" + names.PAST_SIZES.replace("/", "~1")
            return [*write.operations, {"op": "add", "path": path, "value": note}]
        body = objects.copy(write.body)
        objects.set_annotation(body, names.PAST_SIZES, note)
        return body

    async def _request(self, write: plans.Write) -> None:
        api, address = self._runtime.client, (write.resource, write.namespace, write.name)
        if write.verb == "delete":
            await api.delete(*address, uid=write.uid, version=write.version, grace_seconds=write.grace_seconds)
            return
        if write.verb == "create":
            reply = await api.create(write.resource, write.namespace, write.body)
        else:
            changes = self._with_past_size(write)
            reply = await api.patch(*address, changes, subresource=write.subresource, metadata_only=False)
        of_a_job = write.resource == resources.PODS and objects.labels(reply).get(keys.MANAGED) != "true"
        if write.resource in self._runtime.feeds and not of_a_job:  # the kind of a job's child need not be watched
            self._runtime.observe(write.resource, reply)

    def _measure(self, write: plans.Write, job: objects.Object) -> None:
        stats, now = self._runtime.stats, clock.now()
        if write.verb == "create" and job["metadata"].get("generation", 1) <= 1:
            stats.workload_created(job["kind"], max(0.0, now - times.seconds(job["metadata"]["creationTimestamp"])))
        workload = write.starts if write.resource == resources.PODS else None
        if workload and workload.status.admission and (admitted := workload.is_true(conditions.ADMITTED)):
            stats.gate_removed(
                keys.ADMISSION_GATE,
                workload.status.admission.cluster_queue,
                is_group=not any(owner.controller for owner in workload.owners),
                seconds=max(0.0, now - conditions.since(admitted)),
            )
