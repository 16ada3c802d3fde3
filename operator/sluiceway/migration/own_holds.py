"""Holds and dependencies, once there is no Sluiceway to heed them."""

import contextlib
import time

from sluiceway.api import conditions, config, names, records, resources
from sluiceway.jobs import keys
from sluiceway.kube import client, errors
from sluiceway.migration import held_jobs, releasing, steps

_NAMED = 5


async def for_kueue(api: client.Client, installed: config.Configuration) -> tuple[list[steps.Step], list[str]]:
    """The steps and the warnings. Kueue would start all of these jobs at once."""
    workloads = await _with_controls(api)
    held = [workload.key for workload in workloads if _is_held(workload)]
    warnings = []
    if held:
        warnings.append(
            f"Kueue knows no holds or dependencies, so {len(held)} waiting Workloads are deactivated, such as "
            f"{', '.join(held[:_NAMED])}. To let one start, set its spec.active to true"
        )
    if any(workload.controls and workload.controls.sweep_limit for workload in workloads):
        warnings.append(f"Kueue does not know {names.SWEEP_LIMIT}, so only quota will limit sweeps")

    async def deactivate() -> None:
        found = filter(_is_held, await _with_controls(api))
        patch = {"spec": {"active": False}}
        await releasing.all_of([api.patch(resources.WORKLOADS, one.namespace, one.name, patch) for one in found])

    return [
        steps.Step("Deactivate the Workloads that are held, or wait for a job or a time", deactivate),
        letting_awaited_jobs_go(api, installed),
    ], warnings


def letting_awaited_jobs_go(api: client.Client, installed: config.Configuration) -> steps.Step:
    async def let_go() -> None:
        for resource in (*held_jobs.every_resource(installed), resources.WORKLOADS):
            labels = keys.MANAGED if resource == resources.PODS else ""
            with contextlib.suppress(errors.NotFound):  # its CRD is not installed
                await releasing.finalizers(api, resource, lambda name: name == names.AWAITED_FINALIZER, labels)

    return steps.Step("Take our finalizer off the jobs that others wait for", let_go)


async def _with_controls(api: client.Client) -> list[records.Workload]:
    found = [records.workload(body) async for page in api.pages(resources.WORKLOADS) for body in page]
    return [workload for workload in found if workload.controls and not workload.is_true(conditions.FINISHED)]


def _is_held(workload: records.Workload) -> bool:
    return workload.active and workload.controls is not None and workload.controls.keeps_out(time.time())
