"""All that the live page shows one viewer at one moment."""

import time
from typing import Literal, NamedTuple

from sluiceway.api import nearest, times
from sluiceway.insight import readers, shapes, situation
from sluiceway.insight.explain import explanation
from sluiceway.insight.reports import domains, overview
from sluiceway.web import arrivals, listed, lists, past, snapshots, usage_chart, workers

_BEHIND_SECONDS = 15


class Viewer(NamedTuple):
    name: str | None = None  # of one who has signed in
    namespaces: frozenset[str] | None = None  # whose workloads are listed; None for all

    @property
    def reader(self) -> readers.Reader:
        """One who has not signed in started the page, and is told all that their own credentials can read."""
        return readers.Reader(None if self.name is None else self.namespaces)


class Contact(shapes.Shape, frozen=True):
    time: str
    problem: str | None


class Who(shapes.Shape, frozen=True):
    name: str | None
    namespaces: list[str] | None


class Page(shapes.Shape, frozen=True, kw_only=True):
    time: str
    behind: bool  # a newer one is long in coming
    contact: Contact
    viewer: Who
    notes: list[str]
    queues: list[shapes.Queue]
    lacking: dict[str, list[tuple[str, str]]]  # by a queue's `Kind=name`: the flavors and resources that it waits for
    nearest_queue: str | None  # where none has the name that was asked for
    sections: list[lists.Section]
    topologies: list[str]  # the flavors that have one
    topology: shapes.Topology | None
    has_workers: bool
    workers: list[workers.Worker] | None
    has_usage: bool
    usage: usage_chart.Chart | None
    has_history: bool
    history: past.View | None
    explanation: shapes.Explanation | None
    missing: Literal["Gone", "Hidden"] | None  # why the chosen workload has no explanation
    estimating: str | None  # the basis of those estimates here that are still to come, if there are any
    estimated_at: str


def of(kept: snapshots.Snapshots, viewer: Viewer, chosen: lists.Choice) -> Page:
    snapshot = kept.current()
    seen = snapshot.seen.read_by(viewer.reader)
    queues = _queues(snapshot, seen)
    unknown_queue = chosen.queue and not chosen.search and not seen.reader.reads_all and not _has(queues, chosen.queue)
    arrived = kept.arrived_since(snapshot)
    sections = [] if unknown_queue else lists.sections(seen, snapshot.listed + arrived, viewer.namespaces, chosen)

    readable = viewer.namespaces is None or chosen.workload.partition("/")[0] in viewer.namespaces
    explained = _explanation(seen, arrived, chosen.workload) if readable else None
    if explained and kept.pods:
        explained = kept.pods.added_to(explained)
    history = kept.history if seen.world.config.sluiceway.history.enable or not seen.config_known else None
    if history and readable:
        explained = history.completing(explained, chosen.workload)

    shown = [row for section in sections for row in section.first] + ([explained.workload] if explained else [])
    bases = {row.estimated_start.basis for row in shown if row.estimated_start}
    has_usage = seen.world.ledger is not None and "UsageRecord" not in seen.hidden
    senders = workers.sending_queues(seen, queues)
    ids = {f"{queue.kind}={queue.name}" for queue in queues}
    return Page(
        time=times.stamp(seen.now),
        behind=time.time() - seen.now > _BEHIND_SECONDS and kept.outdated,
        contact=_contact(kept.source, viewer),
        viewer=Who(viewer.name, None if viewer.namespaces is None else sorted(viewer.namespaces)),
        notes=snapshot.notes,
        queues=queues,
        lacking={key: pairs for key, pairs in snapshot.lacking.items() if key in ids},
        nearest_queue=_nearest(queues, chosen.queue),
        sections=sections,
        topologies=list(domains.flavors(seen)),
        topology=next(iter(domains.report(seen, chosen.topology).items), None) if chosen.topology else None,
        has_workers=bool(senders),
        workers=_workers(kept.source, seen, senders) if chosen.workers else None,
        has_usage=has_usage,
        usage=_usage(snapshot, viewer, chosen.usage) if has_usage and chosen.usage in usage_chart.SPLITS else None,
        has_history=history is not None,
        history=history.view(viewer.namespaces, chosen.history) if history and chosen.history else None,
        explanation=explained,
        missing=None if explained or not chosen.workload else "Gone" if readable else "Hidden",
        estimating=snapshots.ESTIMATING.basis if snapshots.ESTIMATING.basis in bases else None,
        estimated_at=times.stamp(kept.estimates.time),
    )


def _explanation(seen: situation.Situation, arrived: list[listed.Listed], key: str) -> shapes.Explanation | None:
    for arrival in arrived:
        if arrival.entry.record.key == key:
            return arrivals.explanation(arrival, seen.reader)
    namespace, _, name = key.partition("/")
    entry = seen.world.named(namespace, name)
    return explanation.of(seen, entry) if entry else None


def _workers(source: snapshots.Source, seen: situation.Situation, senders: dict[str, str]) -> list[workers.Worker]:
    return workers.of(seen, senders, source.stored("MultiKueueConfig"), source.stored("MultiKueueCluster"))


def _nearest(queues: list[shapes.Queue], name: str) -> str | None:
    if not name or _has(queues, name):
        return None
    return nearest.among(name[:253], (queue.name for queue in queues if queue.kind == "ClusterQueue"))


def _queues(snapshot: snapshots.Snapshot, seen: situation.Situation) -> list[shapes.Queue]:
    """LocalQueues only stand in for ClusterQueues that may not be read."""
    if (key := seen.reader.namespaces) not in snapshot.queues:
        snapshot.queues[key] = [each for each in overview.of(seen) if each.kind != "LocalQueue" or each.depth == 0]
    return snapshot.queues[key]


def _usage(snapshot: snapshots.Snapshot, viewer: Viewer, split: str) -> usage_chart.Chart:
    if (key := (viewer.namespaces, split)) not in snapshot.charts:
        snapshot.charts[key] = usage_chart.of(snapshot.seen, *key)
    return snapshot.charts[key]


def _has(queues: list[shapes.Queue], name: str) -> bool:
    return any(each.kind == "ClusterQueue" and each.name == name for each in queues)


def _contact(source: snapshots.Source, viewer: Viewer) -> Contact:
    """The API server's own words are only for the one whose credentials they answer."""
    moment, problem = source.contact
    if problem and viewer.name is not None:
        problem = "The page's server cannot read the cluster"
    return Contact(times.stamp(moment), f"{problem.rstrip('.')}." if problem else None)
