"""Taking off jobs, Pods and queues what only an operator would take off."""

import asyncio
import contextlib
from collections.abc import Awaitable, Callable, Sequence

from sluiceway.api import merge_patches, records, resources, variants
from sluiceway.jobs import keys, objects, templates
from sluiceway.jobs.kinds.kind import Kind
from sluiceway.kube import client, errors
from sluiceway.migration import held_jobs, steps

_WRITES_AT_ONCE = 16


async def jobs_and_pods(api: client.Client, found: held_jobs.Survey) -> None:
    writes = [_pod(api, pod, start=True) for pod in found.other_pods]
    for body, kind, stays_because in found.held:
        start = not stays_because
        writes.append(_job(api, kind, body, start=start) if kind else _pod(api, body, start=start))
    await all_of(writes)


async def quota_gates(api: client.Client) -> None:
    """Kueue takes off the other gates, and does not know this one."""
    gate = {"spec": {"schedulingGates": [{"name": keys.QUOTA_GATE, "$patch": "delete"}]}}
    started = await steps.listed(api, resources.PODS, keys.POD_SET)
    await all_of([_patch_pod(api, pod, gate) for pod in started if templates.has_gate(pod, keys.QUOTA_GATE)])


async def delete_variants(api: client.Client) -> None:
    """Without its feature gate Kueue would admit them as jobs of their own. With it, it makes its own."""
    stored = map(records.workload, await steps.listed(api, resources.WORKLOADS))
    doomed = filter(variants.is_variant, stored)
    await all_of([api.delete(resources.WORKLOADS, one.namespace, one.name, uid=one.uid) for one in doomed])


async def finalizers(
    api: client.Client, resource: resources.Resource, goes: Callable[[str], bool] = held_jobs.is_ours, labels: str = ""
) -> None:
    async def remove(metadata: client.Object) -> None:
        others = [name for name in metadata["finalizers"] if not goes(name)]
        patch = {"metadata": {"resourceVersion": metadata["resourceVersion"], "finalizers": others}}
        await api.patch(resource, metadata.get("namespace", ""), metadata["name"], patch)

    listed = [body["metadata"] for body in await steps.listed(api, resource, labels)]
    await all_of([remove(metadata) for metadata in listed if any(map(goes, metadata.get("finalizers", ())))])


async def _job(api: client.Client, kind: Kind, job: client.Object, *, start: bool) -> None:
    """One that stays suspended loses our gates too, so that its owner can resume it."""
    where = kind.resource, job["metadata"]["namespace"], job["metadata"]["name"]
    released = objects.copy(job)
    with contextlib.suppress(objects.Unreadable):
        for slot in kind.slots(released):
            template = kind.stored(released, slot) or {}
            for gate in held_jobs.our_gates(template):
                templates.drop_gate(template, gate)
                kind.store(released, slot, template)
    unlock = kind.unlock_templates(job)
    if unlock and released != job:
        await api.patch(*where, unlock, subresource="status")
    kind.set_suspended(released, not start)
    if released != job:
        await api.patch(*where, merge_patches.between(job, released) | {"metadata": {"uid": job["metadata"]["uid"]}})


async def _pod(api: client.Client, pod: client.Object, *, start: bool) -> None:
    metadata = pod["metadata"]
    ours = [name for name in metadata.get("finalizers", ()) if held_jobs.is_ours(name)]
    patch: client.Object = {"metadata": {"uid": metadata["uid"], "$deleteFromPrimitiveList/finalizers": ours}}
    if start and held_jobs.our_gates(pod):
        patch["spec"] = {"schedulingGates": [{"name": gate, "$patch": "delete"} for gate in held_jobs.our_gates(pod)]}
    await _patch_pod(api, pod, patch)


async def _patch_pod(api: client.Client, pod: client.Object, patch: client.Object) -> None:
    metadata = pod["metadata"]
    await api.request(
        "PATCH",
        resources.PODS.path(metadata["namespace"], metadata["name"]),
        patch,
        params={"fieldManager": client.FIELD_MANAGER},
        content_type="application/strategic-merge-patch+json",
    )


async def all_of(writes: Sequence[Awaitable[object]]) -> None:
    """One that is refused holds up no other, and is raised at the end."""
    turns = asyncio.Semaphore(_WRITES_AT_ONCE)

    async def in_turn(write: Awaitable[object]) -> None:
        async with turns:
            with contextlib.suppress(errors.NotFound):
                await write

    for outcome in await asyncio.gather(*map(in_turn, writes), return_exceptions=True):
        if outcome:
            raise outcome
