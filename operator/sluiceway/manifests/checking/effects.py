"""What applying the files would do to the workloads that a cluster has now."""

import collections
from collections.abc import Iterator

from sluiceway.api import conditions, times
from sluiceway.core import view
from sluiceway.insight import shapes, situation
from sluiceway.insight.reports import rows
from sluiceway.insight.text import naming, words
from sluiceway.manifests.checking import storing
from sluiceway.manifests.checking.findings import Finding, Key

_ByCause = collections.defaultdict[tuple[Key, str], list[view.WorkloadState]]


def of(after: situation.Situation, before: situation.Situation, store: storing.Store) -> Iterator[Finding]:
    """What the operator is about to do anyway is left out."""
    blocked_anyway = _blocked(before)
    stranded = _ByCause(list)
    for uid, reason in _blocked(after).items():
        if uid not in blocked_anyway:
            stranded[_home(before, after, uid), reason].append(after.world.workloads[uid])

    evicted_anyway = _evictions(before)
    evictions = _evictions(after)
    evicted = _ByCause(list)
    for uid, reason in evictions.items():
        if uid not in evicted_anyway:
            evicted[_home(before, after, uid), reason].append(after.world.workloads[uid])

    for verb, found in (("evict", evicted), ("strand", stranded)):
        for (key, reason), entries in found.items():
            yield store.finding(
                key, "warning", f"applying would {verb} {_named(after, entries)}: {reason}", ("metadata", "name")
            )
    yield from _in_the_way(after, before, store, set(evictions))
    yield from _beyond_quota(after, before, store, set(evictions))


def _home(before: situation.Situation, after: situation.Situation, uid: str) -> Key:
    counted = after.world.workloads[uid].counted or before.world.workloads[uid].counted
    return "ClusterQueue", counted.queue if counted else ""


def _blocked(seen: situation.Situation) -> dict[str, str]:
    """Why, for each that waiting alone will not start."""
    verdicts = {uid: rows.verdict(seen, entry) for uid, entry in seen.decided.workloads.items()}
    return {uid: reason for uid, (state, _, reason) in verdicts.items() if state is shapes.State.BLOCKED}


def _evictions(seen: situation.Situation) -> dict[str, str]:
    """The reason of each eviction that the operator would write first. No write is sent."""
    found = {}
    while write := seen.decided.next_write(reasons_too=False):
        evicted = conditions.true(write.status.conditions, conditions.EVICTED) if write.status else None
        if evicted and not seen.world.workloads[write.uid].record.is_true(conditions.EVICTED):
            found[write.uid] = evicted.reason
    return found


def _in_the_way(
    after: situation.Situation, before: situation.Situation, store: storing.Store, evicted: set[str]
) -> Iterator[Finding]:
    """A Reservation evicts shortly before it begins."""
    for name in after.world.catalog.reservations:
        known = evicted | {entry.uid for entry in view.in_the_way_of(before.world, name)}
        moments = view.in_the_way_of(after.world, name)
        if entries := [entry for entry in moments if entry.uid not in known and not entry.assumed]:
            first = times.stamp(max(moments[entries[0]], after.now))
            message = f"applying would evict {_named(after, entries)} from {first}, unless enough has ended by then"
            yield store.finding(("Reservation", name), "warning", message)


def _named(seen: situation.Situation, entries: list[view.WorkloadState]) -> str:
    return f"{words.counted(len(entries), 'workload')} ({naming.several(seen, entries)})"


def _beyond_quota(
    after: situation.Situation, before: situation.Situation, store: storing.Store, evicted: set[str]
) -> Iterator[Finding]:
    """A smaller quota stops nothing that runs."""
    held = collections.defaultdict[str, view.Usage](dict)
    for entry in before.world.workloads.values():
        if entry.charge and not entry.assumed and entry.uid not in evicted:
            view.bump_all(held[entry.charge.queue], entry.charge.usage, 1)
    for name, usage in held.items():
        caps = after.world.forest.queues[name].cap
        earlier = before.world.forest.queues[name].cap
        for (flavor, resource), size in usage.items():
            most = caps.get((flavor, resource), 0)
            if most < min(size, earlier.get((flavor, resource), 0)):
                amounts = f"{words.amount(resource, size).text} {resource} in flavor {flavor}"
                message = (
                    f"its workloads hold {amounts}, and it would allow {words.amount(resource, most).text}. They run on"
                )
                yield store.finding(("ClusterQueue", name), "warning", message)
