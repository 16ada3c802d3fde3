"""The Pods of the admitted workloads that people are looking at. They are read in the background, and not watched."""

import contextlib
import threading
import time
from collections.abc import Callable
from dataclasses import dataclass

from sluiceway.api import resources
from sluiceway.insight import shapes
from sluiceway.insight.explain import readiness
from sluiceway.kube.blocking import connection

_FRESH_SECONDS = 5
_KEPT_SECONDS = 30
_WAIT_SECONDS = 0.1
_MOST_AT_ONCE = 4


@dataclass
class _Reading:
    started: float
    thread: threading.Thread | None = None
    pods: list[connection.Body] | None = None  # until these are read, those of the reading before

    @property
    def runs(self) -> bool:
        return bool(self.thread and self.thread.is_alive())


class Pods:
    """`read` is a Connection's. For one thread at a time."""

    def __init__(self, read: Callable[..., connection.Body]) -> None:
        self._read = read
        self._readings: dict[tuple[str, str | None], _Reading] = {}

    def added_to(self, explained: shapes.Explanation) -> shapes.Explanation:
        row, now = explained.workload, time.monotonic()
        if not (selectors := readiness.selectors(row)):
            return explained
        kept = self._readings.items()
        self._readings = {key: each for key, each in kept if each.runs or now - each.started < _KEPT_SECONDS}
        reading = self._readings.setdefault((row.namespace, row.name), _Reading(now - _FRESH_SECONDS - 1))
        busy = reading.runs or sum(each.runs for each in self._readings.values()) >= _MOST_AT_ONCE
        if now - reading.started > _FRESH_SECONDS and not busy:
            reading.started = now
            reading.thread = threading.Thread(target=self._fill, args=(reading, row.namespace, selectors), daemon=True)
            reading.thread.start()
            reading.thread.join(_WAIT_SECONDS if reading.pods is None else 0)
        return explained if reading.pods is None else readiness.with_pods(explained, reading.pods)

    def _fill(self, reading: _Reading, namespace: str, selectors: list[dict[str, str]]) -> None:
        with contextlib.suppress(connection.Failure):  # the user may not list Pods, or the page says that it is stale
            lists = [self._read(resources.PODS.path(namespace), **each)["items"] for each in selectors]
            reading.pods = [pod for each in lists for pod in each]
