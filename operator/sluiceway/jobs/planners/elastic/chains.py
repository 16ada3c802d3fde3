"""Which of an elastic job's slices its Pods run on, and which is to replace that."""

from typing import NamedTuple

from sluiceway.api import conditions, records, slices
from sluiceway.jobs import plans
from sluiceway.jobs.objects import Object

_SUPERSEDED = (slices.REPLACED, "OutOfSync")


class Chain(NamedTuple):
    current: records.Workload | None
    replacement: records.Workload | None
    strays: list[records.Workload]
    """Unfinished, and neither of the two."""
    past: list[records.Workload]
    """Oldest first."""
    handing_over: bool
    """A replacement is admitted. The core is about to finish its predecessor, or to revoke that admission."""


def of(cluster: plans.Cluster, job: Object) -> Chain:
    uid = job["metadata"]["uid"]
    owned = [each for each in cluster.owned_by(uid) if any(o.uid == uid and o.controller for o in each.owners)]
    live, ended, past = (list[records.Workload]() for _ in range(3))
    for each in sorted(owned, key=lambda each: (each.created, each.version)):
        finished = each.is_true(conditions.FINISHED)
        (live if not finished else past if finished.reason in _SUPERSEDED else ended).append(each)
    live.sort(key=lambda each: (not each.is_true(conditions.ADMITTED), not each.is_true(conditions.QUOTA_RESERVED)))
    replacing = [each for each in live if any(slices.replaces(each, other) for other in live)]
    current = next((each for each in (*live, *reversed(ended)) if each not in replacing), None)
    replacement = next((each for each in replacing if current and slices.replaces(each, current)), None)
    return Chain(
        current,
        replacement,
        strays=[each for each in live if each is not current and each is not replacement],
        past=past,
        handing_over=any(each.is_true(conditions.ADMITTED) for each in replacing),
    )
