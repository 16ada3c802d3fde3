"""Puts `metrics.customLabels` on Kueue's families.

A queue's labels are joined to its series as they are written, so they add none. A Workload's split a few families.
"""

import collections
import dataclasses
from collections.abc import Callable, Mapping
from typing import Any, NamedTuple

from sluiceway.api import config, custom_labels, limits, records
from sluiceway.core import view
from sluiceway.metrics import families, snapshots
from sluiceway.metrics.families import Labels, Rows

SPLIT_COUNTS = frozenset(
    ("kueue_local_queue_admitted_workloads_total", "kueue_local_queue_admission_wait_time_seconds")
)
"""Their rows in the ledger end with the Workload's values."""

_SPLIT_GAUGES = {
    "kueue_pending_workloads": ("active", "inadmissible"),
    "kueue_local_queue_pending_workloads": ("active", "inadmissible"),
    "kueue_admitted_active_workloads": ("admitted",),
    "kueue_local_queue_admitted_active_workloads": ("admitted",),
}


class _Series(NamedTuple):
    queue: str
    local: str
    values: Labels
    admitted: bool  # or else pending


class Values(NamedTuple):
    """Copied together with a snapshot."""

    by_kind: Mapping[str, Mapping[str, Labels]]
    workloads: Mapping[_Series, int]
    active: Mapping[_Series | None, int]


class CustomLabels(view.Observer):
    def __init__(self, world: view.ClusterState) -> None:
        self._world = world
        self._labels = _by_kind(world.config)
        self._untracked = (custom_labels.UNTRACKED,) * len(self._labels["Workload"])
        self._in_use: dict[str, set[Labels]] = {}  # by LocalQueue
        self._room = limits.CUSTOM_LABEL_SETS
        self._series_of: dict[str, _Series] = {}
        self._counts: dict[_Series, int] = {}

    @property
    def splits(self) -> bool:
        """Whether it must observe the manager."""
        return bool(self._untracked)

    def of_workload(self, workload: records.Workload) -> Labels:
        if not self.splits:
            return ()
        values = tuple(label.value(workload.labels, workload.annotations) for label in self._labels["Workload"])
        local = f"{workload.namespace}/{workload.queue_name}"
        if values not in self._in_use.get(local, ()):
            if not self._room:
                return self._untracked
            self._room -= 1
            self._in_use.setdefault(local, set()).add(values)
        return values

    def counted_changed(self, uid: str, old: view.Counted | None, new: view.Counted | None) -> None:
        self._count(uid)

    def workload_changed(self, transition: view.Transition) -> None:
        self._count(transition.workload.uid)

    def catalog_changed(self, change: view.Change) -> None:
        if change.kind == "LocalQueue" and change.new is None:
            self._room += len(self._in_use.pop(change.key, ()))

    def take(self) -> Values:
        catalog = self._world.catalog
        stored: dict[str, Mapping[str, Any]] = {
            "ClusterQueue": catalog.cluster_queues,
            "LocalQueue": catalog.local_queues,
            "Cohort": catalog.cohorts,
        }
        by_kind = {
            kind: {key: self._of_object(kind, model.metadata) for key, model in models.items()}
            for kind, models in stored.items()
            if self._labels[kind]
        }
        active = collections.Counter[_Series | None]()
        for queue in self._world.forest.queues.values() if self.splits else ():
            active.update(map(self._series_of.get, queue.active_uids()))
        return Values(by_kind, self._counts.copy(), active)

    def applied(
        self, family: families.Family, rows: Rows, seen: snapshots.Snapshot, values: Values
    ) -> tuple[families.Family, Rows]:
        if not family.name.startswith("kueue_"):
            return family, rows
        names = family.labels
        if self.splits and (family.name in SPLIT_COUNTS or family.name in _SPLIT_GAUGES):
            names += _names(self._labels["Workload"])
            if family.name in _SPLIT_GAUGES:
                rows = self._split(family.name, seen, values)
        kind, key_of = _source(family)
        if labels := self._labels[kind]:
            names += _names(labels)
            known = values.by_kind[kind]
            absent = tuple(label.value({}, {}) for label in labels)
            rows = ((row + known.get(key_of(row), absent), number) for row, number in rows)
        return dataclasses.replace(family, labels=names), rows

    def _of_object(self, kind: str, metadata: Any) -> Labels:
        return tuple(label.value(metadata.labels, metadata.annotations) for label in self._labels[kind])

    def _count(self, uid: str) -> None:
        if old := self._series_of.pop(uid, None):
            view.bump_all(self._counts, {old: 1}, -1)
        workload = self._world.workloads.get(uid)
        if not (workload and workload.counted):
            return
        counted = workload.counted
        admitted = counted.charge is not None and counted.charge.admitted_at is not None
        if admitted or counted.pending:
            new = _Series(counted.queue, counted.local, self.of_workload(workload.record), admitted)
            self._series_of[uid] = new
            view.bump_all(self._counts, {new: 1}, 1)

    def _split(self, name: str, seen: snapshots.Snapshot, values: Values) -> Rows:
        """A queue with no workloads still has a series, with untracked values."""
        of_locals = name.startswith("kueue_local_queue_")
        owners: dict[str, Labels] = (
            {local.key: (local.name, local.namespace) for local in seen.local_queues}
            if of_locals
            else {queue.name: (queue.name,) for queue in seen.queues}
        )
        for status in _SPLIT_GAUGES[name]:
            shown = () if status == "admitted" else (status,)
            totals = {(*owner, *shown, *self._untracked): 0 for owner in owners.values()}
            for series, count in values.workloads.items():
                owner = owners.get(series.local if of_locals else series.queue)
                if owner and series.admitted == (status == "admitted"):
                    active = values.active.get(series, 0)
                    row = (*owner, *shown, *series.values)
                    totals[row] = totals.get(row, 0) + (active if status == "active" else count - active)
            yield from totals.items()


def _by_kind(settings: config.Configuration) -> dict[str, list[custom_labels.CustomLabel]]:
    found = collections.defaultdict[str, list[custom_labels.CustomLabel]](list)
    for label in settings.metrics.custom_labels:
        found[label.source_kind].append(label)
    return found


def _names(labels: list[custom_labels.CustomLabel]) -> Labels:
    return tuple(f"custom_{label.name}" for label in labels)


def _source(family: families.Family) -> tuple[str, Callable[[Labels], str]]:
    """The kind of object that a series is about, and its key."""
    if family.name.startswith("kueue_local_queue_"):
        return "LocalQueue", lambda row: f"{row[1]}/{row[0]}"
    if family.name.startswith("kueue_cohort_"):
        return "Cohort", lambda row: row[0]
    places = [place for place, name in enumerate(family.labels) if name.endswith("cluster_queue")]
    return "ClusterQueue" if places else "", lambda row: row[places[0]]
