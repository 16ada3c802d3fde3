"""The cluster, worked through in the background, so that no request waits for that or for the start estimates."""

import logging
import math
import threading
import time
from collections.abc import Callable, Iterator, Mapping
from typing import NamedTuple, Protocol

from sluiceway.cluster import following
from sluiceway.insight import shapes, situation
from sluiceway.insight.explain import explanation
from sluiceway.insight.reports import rows
from sluiceway.simulation import estimate
from sluiceway.web import arrivals, lacking, listed, past, pods, usage_chart

ESTIMATING = estimate.Estimate(None, "It is being worked out.")

_YOUNG_SECONDS = 1  # a snapshot is not renewed sooner
_QUICK_SECONDS = 0.1  # work that takes less is waited for
_AFTER_FAILURE_SECONDS = 30

log = logging.getLogger(__name__)


class Source(Protocol):
    @property
    def revision(self) -> int: ...
    @property
    def contact(self) -> following.Contact: ...
    def fresh(self) -> situation.Situation: ...
    def stored(self, kind: str) -> Mapping[str, situation.Stored] | None: ...


class Snapshot:
    def __init__(self, seen: situation.Situation, revision: int) -> None:
        self.seen, self.revision = seen, revision
        self.listed = [listed.of(seen, entry) for entry in rows.in_order(seen, finished=True)]
        # The heads of all lines come first. The sort is stable, so each queue keeps its order.
        self.listed.sort(key=lambda each: seen.line(each.queue).get(each.entry, math.inf))
        self.lacking = lacking.of(seen)
        self.namespaces = sorted(seen.world.local_queues_in)
        self.notes = seen.report("", [], explanation.config_notes(seen)).notes
        self.queues: dict[frozenset[str] | None, list[shapes.Queue]] = {}
        """Kept by the namespaces that a viewer may read."""
        self.charts: dict[tuple[frozenset[str] | None, str], usage_chart.Chart] = {}


class _Chore:
    """Runs in a thread of its own when asked for, and then rests for `rest` times as long as it took."""

    def __init__(self, work: Callable[[], None], rest: float, seconds: float = 0.0) -> None:
        self.seconds = seconds
        self._work, self._rest = work, rest
        self._wanted, self._done = threading.Event(), threading.Event()
        self._done.set()
        threading.Thread(target=self._run, daemon=True).start()

    def ask(self) -> None:
        if self._done.is_set():
            self._done.clear()
            self._wanted.set()
            if self.seconds < _QUICK_SECONDS:
                self._done.wait(_QUICK_SECONDS)

    def _run(self) -> None:
        while self._wanted.wait():
            self._wanted.clear()
            started = time.monotonic()
            try:
                self._work()
            except Exception:
                log.exception("Could not work out what the page shows")
                time.sleep(_AFTER_FAILURE_SECONDS)
            self.seconds = time.monotonic() - started
            self._done.set()
            time.sleep(self.seconds * self._rest)


class _Estimates(NamedTuple):
    by_uid: Mapping[str, situation.Estimate]
    time: float  # that of the snapshot that they were made from


class _EstimatesFor(Mapping[str, situation.Estimate]):
    """The latest for a snapshot of this time. Older ones stand in, unless time has proved them wrong."""

    def __init__(self, latest: Callable[[], _Estimates], now: float) -> None:
        self._latest, self._now = latest, now

    def __getitem__(self, uid: str) -> situation.Estimate:
        by_uid, made_at = self._latest()
        if made_at >= self._now:
            return by_uid[uid]
        found = by_uid.get(uid)
        return found if found and (found.start is None or found.start > self._now) else ESTIMATING

    def __iter__(self) -> Iterator[str]:
        return iter(self._latest().by_uid)

    def __len__(self) -> int:
        return len(self._latest().by_uid)


class Snapshots:
    """Nothing is worked out while nobody looks. For one thread at a time, except for `latest`."""

    def __init__(
        self, source: Source, *, estimates: bool, pod_lists: pods.Pods | None = None, history: past.Past | None = None
    ) -> None:
        self.history = history
        self.source, self.pods, self._with_estimates = source, pod_lists, estimates
        self.estimates = _Estimates({}, 0.0)
        started = time.monotonic()
        self.latest = self._take()
        self._arrivals: tuple[tuple[int, int], list[listed.Listed]] | None = None
        self._renewal = _Chore(self._renew, rest=1, seconds=time.monotonic() - started)
        self._estimation = _Chore(self._estimate, rest=2, seconds=self._renewal.seconds)

    def current(self) -> Snapshot:
        """The latest. If that is outdated, another is begun."""
        if self.outdated:
            self._renewal.ask()
        if self._with_estimates and self.latest.seen.complete and self.estimates.time < self.latest.seen.now:
            self._estimation.ask()
        return self.latest

    def arrived_since(self, snapshot: Snapshot) -> list[listed.Listed]:
        """The workloads that it lacks, so that a new job need not wait for the next one."""
        revisions = snapshot.revision, self.source.revision
        if revisions[0] == revisions[1]:
            return []
        if self._arrivals is None or self._arrivals[0] != revisions:
            self._arrivals = revisions, arrivals.of(snapshot.seen, self.source.stored("Workload") or {})
        return self._arrivals[1]

    @property
    def outdated(self) -> bool:
        """Without contact, time stands still: nobody knows what has happened since."""
        age = time.time() - self.latest.seen.now
        if self.latest.revision != self.source.revision:
            return age > _YOUNG_SECONDS
        return age > max(following.OUTDATED_SECONDS, 10 * self._renewal.seconds) and not self.source.contact.problem

    def _take(self) -> Snapshot:
        revision, seen = self.source.revision, self.source.fresh()
        estimates = _EstimatesFor(lambda: self.estimates, seen.now)
        seen.estimator = (lambda *_: estimates) if self._with_estimates else None
        return Snapshot(seen, revision)

    def _renew(self) -> None:
        self.latest = self._take()

    def _estimate(self) -> None:
        objects, settings, now = (seen := self.latest.seen).objects, seen.world.config, seen.now
        del seen  # a long run must not keep a whole snapshot in memory
        self.estimates = _Estimates(estimate.starts(objects, settings, now), now)
