"""Shell completion of the names that are in the cluster. Where they cannot be read, it offers none."""

import contextlib
from typing import TYPE_CHECKING, Any

import typer

if TYPE_CHECKING:
    from sluiceway.api import resources


def namespaces(ctx: typer.Context) -> list[str]:
    from sluiceway.api import resources

    return [body["metadata"]["name"] for body in _list(ctx, resources.NAMESPACES)]


def queues(ctx: typer.Context) -> list[str]:
    from sluiceway.api import resources

    found = _list(ctx, resources.LOCAL_QUEUES) + _list(ctx, resources.CLUSTER_QUEUES)
    return sorted({body["metadata"]["name"] for body in found})


def jobs(ctx: typer.Context) -> list[str]:
    from sluiceway.api import records, resources
    from sluiceway.insight.text import naming

    return sorted({naming.target(records.workload(body)) for body in _list(ctx, resources.WORKLOADS)})


def _list(ctx: typer.Context, resource: "resources.Resource") -> list[dict[str, Any]]:
    from sluiceway.kube.blocking import connection

    with contextlib.suppress(connection.Failure):
        cluster = connection.Connection(ctx.params.get("kubeconfig"), ctx.params.get("context"))
        return cluster.list(resource, ctx.params.get("namespace") or cluster.namespace)[0]
    return []
