"""Giving a Workload's status to the field managers through which Kueue clears it.

Kueue clears a field by leaving it out of a server-side apply, which works only if that manager alone owns it. Sluiceway
writes under the same name, but by merge patch, and the API server counts an Update and an Apply as two managers. Left
as it is, an admission would outlast its eviction.
"""

import copy

from sluiceway.api import conditions, names
from sluiceway.api.models import spellings
from sluiceway.kube.client import Object

_RECLAIMABLE_PODS, _RECLAIMING_MANAGER = "f:reclaimablePods", "kueue-reclaimable-pods"
# Kueue's admission manager does not repeat this condition, and would delete it as its owner.
_POD_GROUPS_OWN = f'k:{{"type":"{conditions.AWAITING_REPLACEMENTS}"}}'


def for_kueue(managed_fields: list[Object]) -> list[Object] | None:
    """The new managedFields, or None if Sluiceway owns no status."""
    written = [entry for entry in managed_fields if _is(entry, names.FIELD_MANAGER, "Update")]
    if not written:
        return None
    result = [entry for entry in managed_fields if entry not in written]
    for entry in written:
        status = copy.deepcopy(entry["fieldsV1"].get("f:status", {}))
        status.get("f:conditions", {}).pop(_POD_GROUPS_OWN, None)
        if _RECLAIMABLE_PODS in status:
            _give(result, _RECLAIMING_MANAGER, {_RECLAIMABLE_PODS: status.pop(_RECLAIMABLE_PODS)}, entry)
        _give(result, names.FIELD_MANAGER, status, entry)
    return result


def _give(entries: list[Object], manager: str, status: Object, source: Object) -> None:
    before = next((entry for entry in entries if _is(entry, manager, "Apply")), None)
    if before:
        entries.remove(before)
    fields = spellings.merged(before["fieldsV1"] if before else {}, {"f:status": status})
    entries.append(source | {"manager": manager, "operation": "Apply", "fieldsV1": fields})


def _is(entry: Object, manager: str, operation: str) -> bool:
    return (entry["manager"], entry["operation"], entry.get("subresource")) == (manager, operation, "status")
