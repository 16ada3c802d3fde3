"""Saying in one line, before anything starts, why the operator could not work here."""

import asyncio
from collections.abc import Iterable

from sluiceway.api import resources
from sluiceway.controller.watch import sources
from sluiceway.kube import client, errors
from sluiceway.kube.internals import of_kopf

_REVIEWS = "/apis/authorization.k8s.io/v1/selfsubjectaccessreviews"
_RBAC_REMEDY = "bind the operator's ClusterRole (see manifests/) to these credentials."


async def check(api: client.Client, watched: Iterable[sources.Source]) -> None:
    """Raises SetupError. `api` must be unfenced, since an access review is a POST."""
    of_kopf.check()
    required = [source.resource for source in watched if not source.optional] + [resources.CRDS]
    try:
        await api.request("GET", "/version")
        problems = await asyncio.gather(*(_problem(api, resource) for resource in required))
        attributes = {"group": resources.WORKLOADS.group, "resource": "workloads", "subresource": "status"}
        review = await api.request("POST", _REVIEWS, {"spec": {"resourceAttributes": attributes | {"verb": "patch"}}})
    except errors.ApiError as error:
        if error.status in (401, 403):
            raise errors.SetupError(
                f"{api.credentials.server} does not accept these credentials: log in again, or pass --kubeconfig."
            ) from error
        raise errors.SetupError(
            f"cannot reach the cluster ({error}): check --kubeconfig and --context, or try `sluiceway sandbox`."
        ) from error
    absent = [resource.plural for resource, status in zip(required, problems, strict=True) if status == 404]
    denied = [resource.plural for resource, status in zip(required, problems, strict=True) if status == 403]
    if denied:
        raise errors.SetupError(f"no permission to list {', '.join(denied)}: {_RBAC_REMEDY}")
    if absent:
        raise errors.SetupError(f"the cluster has no CRD for {', '.join(absent)}: run `kubectl apply -f crds/`.")
    if not review["status"]["allowed"]:
        raise errors.SetupError(f"no permission to patch workloads/status: {_RBAC_REMEDY}")


async def _problem(api: client.Client, resource: resources.Resource) -> int | None:
    try:
        await api.probe(resource)
    except errors.ApiError as error:
        if error.status not in (403, 404):
            raise
        return error.status
    return None
