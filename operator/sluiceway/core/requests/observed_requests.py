"""What a workload's Pods were seen to request, where that is more than their templates did.

An admission cannot be edited, so the job controller keeps these amounts in an annotation. They raise the charge of
the present admission, and the requests of the next.
"""

import functools
from collections.abc import Mapping

import msgspec

from sluiceway.api import models, names, quantity, records

PerPod = Mapping[str, Mapping[str, int]]
"""Quota amounts, by pod set and resource."""


def of(workload: records.Workload) -> PerPod:
    return _read(workload.annotations.get(names.POD_REQUESTS, ""))


def text(observed: PerPod) -> str:
    spelt = {
        pod_set: {resource: quantity.text(resource, amount) for resource, amount in amounts.items()}
        for pod_set, amounts in observed.items()
    }
    return msgspec.json.encode(spelt, order="deterministic").decode()


def larger(first: Mapping[str, int], second: Mapping[str, int]) -> dict[str, int]:
    return {name: max(first.get(name, 0), second.get(name, 0)) for name in sorted({*first, *second})}


def beyond_admission(
    workload: records.Workload, observed: PerPod, admission: models.Admission | None = None
) -> list[tuple[str | None, str]]:
    """The flavors and resources of which the admission grants too little. The flavor is None if it grants none."""
    admission = admission or workload.status.admission
    assignments = admission.pod_set_assignments if admission else ()
    counts = {each.name: each.count for each in workload.pod_sets}
    return [
        (each.flavors.get(resource), resource)
        for each in assignments
        for resource, amount in observed.get(each.name, {}).items()
        if amount * (counts.get(each.name, 1) if each.count is None else each.count)
        > _amount(resource, each.resource_usage.get(resource, 0))
    ]


@functools.lru_cache(maxsize=1024)
def _read(annotation: str) -> PerPod:
    try:
        spelt = msgspec.json.decode(annotation or "{}", type=dict[str, dict[str, str]])
    except msgspec.DecodeError:
        return {}
    return {pod_set: {name: _amount(name, size) for name, size in sizes.items()} for pod_set, sizes in spelt.items()}


def _amount(resource: str, size: int | float | str) -> int:
    try:
        return max(0, quantity.amount(resource, size))
    except quantity.QuantityError:
        return 0
