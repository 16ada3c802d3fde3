"""All that the live page shows at one moment."""

from typing import NamedTuple

from sluiceway.insight import explanation, naming, overview, rows, shapes, situation

LONGEST_LIST = 200


class Choice(NamedTuple):
    queue: str | None = None  # a ClusterQueue
    search: str = ""
    workload: str = ""  # namespace/name


class Page(shapes.Shape, frozen=True):
    queues: shapes.Report[shapes.Queue]
    workloads: shapes.Some
    explanation: shapes.Explanation | None


def of(seen: situation.Situation, namespace: str | None, chosen: Choice, notes: list[str]) -> Page:
    """A search also finds workloads that have finished."""
    word = chosen.search.strip().lower()
    found = [
        entry
        for entry in rows.in_order(seen, namespace, finished=bool(word))
        if entry.counted
        and chosen.queue in (None, entry.counted.queue)
        and (not word or word in f"{entry.record.key} {naming.target(entry.record)} {entry.record.queue_name}".lower())
    ]
    home, _, name = chosen.workload.partition("/")
    entry = seen.world.named(home, name) if namespace in (None, home) else None
    return Page(
        overview.report(seen, namespace, [*notes, *explanation.config_notes(seen)]),
        shapes.Some(len(found), [rows.of(seen, each) for each in found[:LONGEST_LIST]]),
        explanation.of(seen, entry) if entry else None,
    )
