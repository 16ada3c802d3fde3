"""How long finished workloads ran, as a guide to how long similar ones will."""

import bisect
from collections.abc import Callable, Hashable, Iterable

from sluiceway.api import conditions, records, slices
from sluiceway.simulation import runs


def saved_earlier(record: records.Workload, checkpoint_seconds: int | None) -> float:
    """The work that its earlier runs kept. Only their total length is stored, so they are taken as one."""
    ran = record.status.accumulated_past_execution_time_seconds or 0
    return 0.0 if checkpoint_seconds is None else runs.saved_of(ran, checkpoint_seconds)


def saved_as_declared(record: records.Workload) -> float:
    return saved_earlier(record, record.checkpoint_seconds)


def of_finished(
    record: records.Workload, saved: Callable[[records.Workload], float] = saved_as_declared
) -> float | None:
    """The length of its last run, and what it had saved before."""
    admitted, finished = record.is_true(conditions.ADMITTED), record.is_true(conditions.FINISHED)
    if not (admitted and finished):
        return None
    return saved(record) + max(0.0, conditions.since(finished) - conditions.since(admitted))


class RunTimes:
    def __init__(
        self, workloads: Iterable[records.Workload], saved: Callable[[records.Workload], float] = saved_as_declared
    ) -> None:
        self.saved = saved
        self._seen: dict[Hashable, list[float]] = {}
        for record in workloads:
            finished = record.is_true(conditions.FINISHED)
            grew = finished and finished.reason == slices.REPLACED  # its job ran on
            if (seconds := of_finished(record, saved)) is not None and record.status.admission and not grew:
                for key, _ in _likenesses(record, record.status.admission.cluster_queue):
                    self._seen.setdefault(key, []).append(seconds)
        for times in self._seen.values():
            times.sort()

    def add(self, record: records.Workload, queue: str, seconds: float) -> None:
        for key, _ in _likenesses(record, queue):
            bisect.insort(self._seen.setdefault(key, []), seconds)

    def typical(self, record: records.Workload, queue: str, so_far: float | None) -> float | None:
        """The median among the most similar workloads that ran for longer than this one has so far.

        `so_far` is of its present run. What it has saved before counts too.
        """
        if saved := self.saved(record):
            so_far = saved + (so_far or 0)
        for key, fewest in _likenesses(record, queue):
            times = self._seen.get(key, [])
            first = 0 if so_far is None else bisect.bisect_right(times, so_far)
            if len(times) - first >= fewest:
                return times[(first + len(times)) // 2]
        return None


def _likenesses(record: records.Workload, queue: str) -> list[tuple[Hashable, int]]:
    """From the closest to the loosest, each with the fewest finished workloads that count as evidence."""
    local = record.namespace, record.queue_name
    pods = tuple((pod_set.spec.shape, pod_set.count) for pod_set in record.pod_sets)
    user = record.submitter
    of_submitter: list[tuple[Hashable, int]] = [((local, user, pods), 1), ((local, user), 3)] if user else []
    return [*of_submitter, ((local, pods), 1), (local, 3), (queue, 3)]
