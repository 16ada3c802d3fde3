"""Stopping an operator, and making sure that it has stopped."""

import functools
from collections.abc import Sequence

from sluiceway.api import resources
from sluiceway.jobs import settings
from sluiceway.kube import client, kueue
from sluiceway.migration import steps

LEASES = ("sluiceway", kueue.LEASE_NAME)  # the chart's, and the default of both operators


async def deployments(api: client.Client, labels: str) -> list[client.Object]:
    return await steps.listed(api, settings.DEPLOYMENTS, labels)


def stop(
    api: client.Client, operator: str, found: Sequence[client.Object], leases: Sequence[str], timeout: int
) -> list[steps.Step]:
    """Scaled and not deleted, so that scaling up again undoes it. The Leases reveal one that runs in another way."""

    async def still_running() -> str:
        for deployment in found:
            labels = ",".join(map("=".join, deployment["spec"]["template"]["metadata"]["labels"].items()))
            path = resources.PODS.path(deployment["metadata"]["namespace"])
            for pod in (await api.request("GET", path, params={"labelSelector": labels}))["items"]:
                if pod["status"].get("phase") not in ("Succeeded", "Failed"):
                    return f"Pod {steps.named(pod)} is still there"
        for name in leases:
            for lease in await kueue.held_leases(api, name):
                if kueue.held_by_sluiceway(lease) == (operator == "Sluiceway"):
                    return f"{operator} still holds the Lease {steps.named(lease)}"
        return ""

    scale = functools.partial(api.patch, settings.DEPLOYMENTS, patch={"spec": {"replicas": 0}}, subresource="scale")
    scaling = [
        steps.Step(
            f"Scale Deployment {steps.named(each)} from {each['spec']['replicas']} to 0",
            functools.partial(scale, each["metadata"]["namespace"], each["metadata"]["name"], field_manager="kubectl"),
        )
        for each in found
        if each["spec"]["replicas"]
    ]
    return [*scaling, steps.Step(f"Wait until {operator} has stopped", lambda: steps.wait_out(still_running, timeout))]
