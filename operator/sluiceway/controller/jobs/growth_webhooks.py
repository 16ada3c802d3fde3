"""The Kopf handlers for a started Pod's resize and labels, and for the `scale` subresource."""

import contextlib
from collections.abc import Iterator
from typing import Any

import kopf

from sluiceway.api import resources
from sluiceway.controller.jobs import ancestry
from sluiceway.jobs import objects, settings
from sluiceway.jobs.webhooks import growth_rules, pod_parents, registration
from sluiceway.kube import client


def register(
    chosen: settings.Settings, family: ancestry.Ancestry, api: client.Client, registry: kopf.OperatorRegistry
) -> None:
    kinds = {(each.resource.group, each.resource.plural): each for each in chosen.kinds.values()}

    async def started_pod(**request: Any) -> None:
        with _refusing():
            growth_rules.check_started_pod(dict(request["old"]), dict(request["body"]))

    async def scale(**request: Any) -> None:
        kind = kinds[request["resource"].group, request["resource"].plural]
        job = await api.get(kind.resource, request["namespace"], request["name"])
        if job and not kind.ignored(job) and (chosen.selects(job) or await family.queued_ancestor(job)):
            with _refusing():
                growth_rules.check_scale_up(kind, job)

    async def scale_stateful_set(**request: Any) -> None:
        stateful_set = await api.get(settings.STATEFUL_SETS, request["namespace"], request["name"])
        if stateful_set:
            with _refusing():
                pod_parents.check_scale(stateful_set, request["body"]["spec"]["replicas"])

    for path, handler, watched in (
        (registration.STARTED_POD_PATH, started_pod, [resources.PODS]),
        (registration.SCALE_PATH, scale, registration.scalable(chosen)),
        (registration.SCALE_PATH, scale_stateful_set, {settings.STATEFUL_SETS}.intersection(chosen.pod_parents)),
    ):
        for each in watched:
            address = each.group, each.version, each.plural
            kopf.on.mutate(*address, id=path.lstrip("/"), subresource="*", registry=registry)(handler)


@contextlib.contextmanager
def _refusing() -> Iterator[None]:
    try:
        yield
    except objects.Unreadable as error:
        raise kopf.AdmissionError(str(error), code=422) from error
