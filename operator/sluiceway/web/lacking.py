"""What each queue's waiting workloads lack, which is what its row shows when it is collapsed."""

import collections

from sluiceway.core import view
from sluiceway.insight import situation


def of(seen: situation.Situation) -> dict[str, list[view.FlavorResource]]:
    """By `Kind=name`, for ClusterQueues and cohorts: the flavors and resources that most of them lack."""
    alike = collections.Counter(
        (queue, entry.pending_reason.short, entry.requests)
        for entry in seen.decided.workloads.values()
        if entry.pending_reason and entry.pending_reason.cause.ends_by_waiting and entry.requests
        if (queue := seen.queue_of(entry))
    )
    counts = collections.defaultdict[str, collections.Counter[view.FlavorResource]](collections.Counter)
    for (queue, short, requests), count in alike.items():
        # One that waits for a place on the nodes, or for its turn, is short of no quota.
        devices = [pair for pair in short or queue.quotas if "/" in pair[1] and requests.total.get(pair[1])]
        for member in queue.lineage():
            kind = "ClusterQueue" if member is queue else "Cohort"
            counts[f"{kind}={member.name}"].update(dict.fromkeys(devices or short, count))
    return {key: _commonest(counted) for key, counted in counts.items() if counted}


def _commonest(counted: collections.Counter[view.FlavorResource]) -> list[view.FlavorResource]:
    most = max(counted.values())
    return sorted(pair for pair, count in counted.items() if count == most)
