"""The workloads that a viewer has asked for, in sections, so that a long line hides nothing that runs."""

import collections
from collections.abc import Callable, Mapping
from typing import Any, NamedTuple, Self

from sluiceway.insight import shapes, situation
from sluiceway.insight.reports import rows
from sluiceway.insight.shapes import State
from sluiceway.web import arrivals, listed

MOST_ROWS = 500

_FIRST_ROWS = {"Running": 10, "Blocked": 10, "Waiting": 50, "Finished": 10}  # in the order of the page
_SECTIONS = {
    State.RUNNING: "Running",
    State.PODS_NOT_READY: "Running",
    State.STARTING: "Running",
    State.STOPPING: "Running",
    State.BLOCKED: "Blocked",
    State.FINISHED: "Finished",
}
_ORDERS: dict[str, Callable[[listed.Listed], Any]] = {
    "oldest": lambda item: item.entry.record.created,
    "newest": lambda item: -item.entry.record.created,
    "priority": lambda item: -item.entry.record.priority,
    "name": lambda item: item.name,
}


class Choice(NamedTuple):
    queue: str  # a ClusterQueue
    search: str
    workload: str  # namespace/name
    topology: str  # a flavor
    order: str
    usage: str  # what the usage chart is split by
    workers: str  # not empty for the view of worker clusters
    history: str  # the name of a job, or `past.LATEST`
    limits: Mapping[str, int]  # by section

    @classmethod
    def of(cls, query: Mapping[str, str]) -> Self:
        """What makes no sense is left at its default, since people edit addresses."""
        asked = {name: query.get(name, "")[:9] for name in _FIRST_ROWS}
        limits = {name: min(int(text), MOST_ROWS) for name, text in asked.items() if text.isdecimal()}
        queue, search, *others = (query.get(key, "") for key in cls._fields[:-1])
        return cls._make((queue, search.strip().lower(), *others, _FIRST_ROWS | limits))


class Section(shapes.Shape, frozen=True):
    name: str
    count: int
    first: list[shapes.Workload]
    limit: int
    full: bool  # no more rows can be asked for
    hidden: int  # the chosen queue's workloads in other namespaces


def sections(
    seen: situation.Situation, among: list[listed.Listed], namespaces: frozenset[str] | None, chosen: Choice
) -> list[Section]:
    """A search looks through all queues, and also finds workloads that have finished."""
    if chosen.search:
        found = listed.matching(chosen.search, among)
    else:
        found = [item for item in among if item.state is not State.FINISHED and chosen.queue in ("", item.queue)]
    by_section: dict[str, list[listed.Listed]] = {name: [] for name in _FIRST_ROWS}
    hidden = collections.Counter[str]()
    for item in found:
        name = _SECTIONS.get(item.state, "Waiting")
        if namespaces is None or item.namespace in namespaces:
            by_section[name].append(item)
        elif chosen.queue and not chosen.search:  # a count of matches would give names away, letter by letter
            hidden[name] += 1
    return [_section(seen, name, own, hidden[name], chosen) for name, own in by_section.items() if own or hidden[name]]


def _section(seen: situation.Situation, name: str, own: list[listed.Listed], hidden: int, chosen: Choice) -> Section:
    """The chosen workload is listed, however far down it is."""
    if order := _ORDERS.get(chosen.order):
        own.sort(key=order)
    limit = chosen.limits[name]
    namespace, _, workload = chosen.workload.partition("/")
    shown = own[:limit]
    if workload:
        shown += [item for item in own[limit:] if item.entry.record.name == workload and item.namespace == namespace]
    return Section(name, len(own), [_row(seen, item) for item in shown], limit, limit >= MOST_ROWS, hidden)


def _row(seen: situation.Situation, item: listed.Listed) -> shapes.Workload:
    return rows.of(seen, item.entry) if item.seen.world is seen.world else arrivals.row(item, seen.reader)
