"""The room that a bound Pod holds on its node, which during an in-place resize is not what its spec says."""

import contextlib
from typing import Any

from sluiceway.api import quantity

Body = dict[str, Any]

_STATUSES = {"containers": "containerStatuses", "initContainers": "initContainerStatuses"}


def held(pod: Body) -> Body:
    """The fields of its spec that give its size. As for kube-scheduler, a container counts as the most that it has or
    is about to get."""
    spec = pod.get("spec") or {}
    status = pod.get("status") or {}
    infeasible = any(
        condition.get("type") == "PodResizePending" and condition.get("reason") == "Infeasible"
        for condition in status.get("conditions") or ()
    )
    sizes = {key: spec[key] for key in ("resources", "overhead") if spec.get(key)}
    for part, reported_in in _STATUSES.items():
        reported = {entry.get("name"): entry for entry in status.get(reported_in) or ()}
        if containers := spec.get(part):
            sizes[part] = [_container(one, reported.get(one.get("name")), infeasible=infeasible) for one in containers]
    return sizes


def _container(container: Body, reported: Body | None, *, infeasible: bool) -> Body:
    kept = {key: container[key] for key in ("resources", "restartPolicy") if container.get(key)}
    if not (reported and reported.get("resources")):
        return kept
    wanted = kept.get("resources", {}).get("requests") or {}
    actual = reported["resources"].get("requests") or {}
    allocated = reported.get("allocatedResources") or actual
    if wanted == actual == allocated:
        return kept
    most = {} if infeasible else dict(wanted)
    for name, size in (*actual.items(), *allocated.items()):
        with contextlib.suppress(quantity.QuantityError):
            most[name] = max(size, most.get(name, size), key=quantity.nanos)
    return kept | {"resources": {"requests": most}}
