"""How long finished workloads ran, as a guide to how long similar ones will."""

from collections import defaultdict
from collections.abc import Callable, Iterable
from typing import Any

from sluiceway.api import conditions, models, records
from sluiceway.api.models import run_time_summary
from sluiceway.core import view
from sluiceway.simulation import runs


def saved_earlier(record: records.Workload, checkpoint_seconds: int | None) -> float:
    """The work that its earlier runs kept. Only their total length is stored, so they are taken as one."""
    ran = record.status.accumulated_past_execution_time_seconds or 0
    return 0.0 if checkpoint_seconds is None else runs.saved_of(ran, checkpoint_seconds)


def saved_as_declared(record: records.Workload) -> float:
    return saved_earlier(record, record.checkpoint_seconds)


class RunTimes:
    def __init__(
        self,
        workloads: Iterable[records.Workload],
        saved: Callable[[records.Workload], float] = saved_as_declared,
        others: Iterable[dict[str, Any]] = (),
    ) -> None:
        """Of the `others`, it reads the history's RunTimeSummary."""
        self.saved = saved
        self._by_queue: defaultdict[str, view.PastRunTimes] = defaultdict(view.PastRunTimes)
        self._queues: dict[tuple[str, str], str] = {}  # by LocalQueue
        for body in others:
            if (body["kind"], body["metadata"]["name"]) == ("RunTimeSummary", run_time_summary.NAME):
                for queue, recalled in models.read(body["kind"], body).spec.cluster_queues.items():
                    self._by_queue[queue].recalled = recalled
            elif body["kind"] == "LocalQueue" and isinstance(body.get("spec"), dict):
                key = body["metadata"].get("namespace", ""), body["metadata"]["name"]
                self._queues[key] = body["spec"].get("clusterQueue", "")
        for record in sorted(workloads, key=_finished_at):
            seconds = view.last_run(record)
            if seconds is not None and record.status.admission:
                self.add(record, record.status.admission.cluster_queue, saved(record) + seconds)

    def add(self, record: records.Workload, queue: str, seconds: float) -> None:
        self._by_queue[queue].add(record, seconds)
        self._queues[record.namespace, record.queue_name] = queue

    def typical(self, record: records.Workload, queue: str, so_far: float | None) -> float | None:
        """The median among the most similar workloads that ran for longer than this one has so far.

        `so_far` is of its present run. What it has saved before counts too.
        """
        if saved := self.saved(record):
            so_far = saved + (so_far or 0)
        queue = queue or self._queues.get((record.namespace, record.queue_name), "")
        return self._by_queue[queue].typical(record, so_far)


def _finished_at(record: records.Workload) -> float:
    finished = record.is_true(conditions.FINISHED)
    return conditions.since(finished) if finished else 0.0
