"""What a new leader must assume about jobs that hold quota and have not started."""

from sluiceway.api import slices
from sluiceway.controller.jobs import store, view
from sluiceway.core import manager
from sluiceway.jobs import settings
from sluiceway.jobs.objects import Object
from sluiceway.jobs.pods import pods


def doubt_unstarted(queues: manager.Manager, cluster: view.View, known: store.Store) -> None:
    """A former leader's start may still be on its way, and its last admission may never have been checked."""
    cluster.inherited.clear()
    for entry in [entry for entry in queues.workloads.values() if entry.charge]:
        if not (unit := store.unit_of_workload(cluster.settings, entry.record)):
            continue
        if slices.is_slice(entry.record) and unit.sort == "job":
            cluster.inherited[unit.identity] = None
        own = known.get(unit.identity) if unit.sort in ("job", "pod") else None
        bodies = [own] if own else known.members(unit)
        unstarted = [body["metadata"] for body in bodies if _held_back(cluster.settings, body)]
        cluster.starts_sent.update({metadata["uid"]: metadata["resourceVersion"] for metadata in unstarted})
        if bodies and len(unstarted) == len(bodies) and not entry.evicted:
            queues.recheck(entry.uid)


def _held_back(chosen: settings.Settings, body: Object) -> bool:
    kind = chosen.kinds.get(settings.group_kind(body))
    return kind.suspended(body) and not kind.active(body) if kind else pods.gated(body)
