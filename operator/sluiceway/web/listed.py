"""A workload in the page's list, and the search through that list."""

import re
from typing import NamedTuple

from sluiceway.core import view
from sluiceway.insight import shapes, situation
from sluiceway.insight.reports import rows
from sluiceway.insight.text import naming

_MOST_WORDS = 8
_JOINING = ("in", "-n")  # as in "job/train in vision"
_WITH_GROUP = re.compile(r"(^|/)([a-z0-9]+)\.[-.a-z0-9]+/")  # no namespace has a dot


class Listed(NamedTuple):
    """What choosing, searching and sorting need to know."""

    seen: situation.Situation  # that has the entry
    entry: view.WorkloadState
    namespace: str
    queue: str
    state: shapes.State
    name: str
    text: str  # what a search looks through


def of(seen: situation.Situation, entry: view.WorkloadState) -> Listed:
    record = entry.record
    queue = entry.counted.queue if entry.counted else ""
    target = naming.target(record)
    spellings: list[str] = []
    for kind, name in dict.fromkeys([("workload", record.name), tuple(target.split("/", 1))]):
        spellings += f"{record.namespace}/{name}", f"{record.namespace}/{kind}/{name}", f"{kind}s/{name}"
    text = " ".join((*spellings, record.queue_name, queue, record.status.cluster_name or "")).lower()
    return Listed(seen, entry, record.namespace, queue, rows.verdict(seen, entry)[0], target, text)


def matching(search: str, among: list[Listed]) -> list[Listed]:
    """Those that have every word. A job can be named as kubectl or `explain` prints it."""
    words = search.lower().split()[:_MOST_WORDS]
    for word in [word for word in words if word not in _JOINING] or words:
        without_group = _WITH_GROUP.sub(r"\1\2/", word)
        among = [item for item in among if without_group in item.text]
    return among
