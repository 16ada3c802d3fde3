"""When a workload was preempted, by whom, and how often."""

from sluiceway.api import conditions, models, times
from sluiceway.core import view
from sluiceway.insight import situation
from sluiceway.insight.text import naming, quotes, words

WHY = {
    "InClusterQueue": "it went first in the same ClusterQueue",
    "InCohortReclamation": "it took back quota that this queue had borrowed",
    "InCohortReclaimWhileBorrowing": "it had a higher priority for the cohort's borrowed quota",
    "InCohortFairSharing": "its queue had a smaller share of the cohort",
    "TakingTurns": "it had run for less time",
    "HeldQuotaNeeded": "this one ran at its own risk, on quota that was held for it",
    "Reservation": "a Reservation had set aside for it what this one used",
    "MakingRoom": "it needed these nodes, and this one had others to go to",
}


def count(entry: view.WorkloadState) -> int:
    stats = entry.record.status.scheduling_stats
    return sum(each.count for each in stats.evictions if each.reason == conditions.PREEMPTED) if stats else 0


def of(seen: situation.Situation, entry: view.WorkloadState) -> list[str]:
    """The total, and then the latest first."""
    total, status = count(entry), entry.record.status
    if not total:
        return []
    found = [f"It has been preempted {'once' if total == 1 else f'{total} times'}."]
    found += [
        f"{_when(seen, each.time)}, by {_who(seen, each)}, of priority {each.priority}"
        + (f": {WHY[each.reason]}." if each.reason in WHY else ".")
        for each in reversed(status.preemptions)
    ]
    # Kueue and version 0.1 kept no list, but their last condition tells of the latest while it waits.
    if not status.preemptions and (latest := entry.record.is_true(conditions.PREEMPTED)):
        found.append(f"{_when(seen, latest.last_transition_time)}: {quotes.preemption(seen, latest)}.")
    return found


def _when(seen: situation.Situation, stamp: str) -> str:
    return f"{words.duration(seen.now - times.seconds(stamp))} ago, at {stamp}"


def _who(seen: situation.Situation, past: models.PastPreemption) -> str:
    if preemptor := seen.world.workloads.get(past.uid):
        return naming.one(seen, preemptor)
    if past.name:
        return f"workload/{past.name} in this namespace"
    return naming.unnamed(past.cluster_queue)
