"""How a sentence speaks of other workloads: by name if the reader may read them, and otherwise by their queue."""

import collections
from collections.abc import Callable, Iterable

from sluiceway.api import records
from sluiceway.core import view
from sluiceway.insight import situation
from sluiceway.insight.text import words


def job_of(record: records.Workload) -> str | None:
    """A pod group has many owners, and so no one job."""
    owners = [owner for owner in record.owners if owner.controller] or record.owners
    return f"{owners[0].kind.lower()}/{owners[0].name}" if len(owners) == 1 else None


def target(record: records.Workload) -> str:
    """What to give `explain`."""
    return job_of(record) or f"workload/{record.name}"


def one(seen: situation.Situation, entry: view.WorkloadState) -> str:
    return several(seen, [entry])


def several(
    seen: situation.Situation,
    entries: Iterable[view.WorkloadState],
    most: int = 5,
    name: Callable[[records.Workload], str] = lambda record: f"{target(record)} in {record.namespace}",
) -> str:
    """`name` is called only for those that the reader may read."""
    named, by_queue = [], collections.Counter[str]()
    for entry in entries:
        if seen.may_read(entry.record.namespace):
            named.append(name(entry.record))
        else:
            by_queue[entry.counted.queue if entry.counted else ""] += 1
    if len(named) > most:
        named = [*sorted(named)[:most], f"{len(named) - most} more"]
    else:
        named.sort()
    others = [unnamed(queue, count) for queue, count in by_queue.most_common(most)]
    if rest := sum(count for _, count in by_queue.most_common()[most:]):
        others.append(f"{rest} of other ClusterQueues")
    return words.listed(named + others, len(named + others))


def unnamed(queue: str, count: int = 1) -> str:
    whose = f" of ClusterQueue {queue}" if queue else ""
    return f"a workload{whose} in another namespace" if count == 1 else f"{count} workloads{whose} in other namespaces"
