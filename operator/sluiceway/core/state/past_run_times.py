"""How long the latest workloads of one ClusterQueue ran, as a guide to how long similar ones will."""

import bisect
import functools
import hashlib
from collections import OrderedDict
from collections.abc import Hashable, Mapping, Sequence
from typing import NamedTuple

import msgspec

from sluiceway.api import records

LATEST = 512  # of each likeness
LIKENESSES = 1024  # those that were added to longest ago are forgotten


class _Times(NamedTuple):
    by_age: list[float]
    ascending: list[float]


class PastRunTimes:
    def __init__(self) -> None:
        self._seen: OrderedDict[Hashable, _Times] = OrderedDict()
        self.recalled: Mapping[str, Sequence[float]] = {}  # by the history, for each likeness's digest

    def add(self, record: records.Workload, seconds: float) -> None:
        for key, _ in likenesses(record):
            times = self._seen.setdefault(key, _Times([], []))
            self._seen.move_to_end(key)
            times.by_age.append(seconds)
            bisect.insort(times.ascending, seconds)
            if len(times.by_age) > LATEST:
                del times.ascending[bisect.bisect_left(times.ascending, times.by_age.pop(0))]
        while len(self._seen) > LIKENESSES:
            self._seen.popitem(last=False)

    def typical(self, record: records.Workload, longer_than: float | None = None) -> float | None:
        """The median among the most similar workloads."""
        for key, fewest in likenesses(record):
            times: Sequence[float] = self._seen[key].ascending if key in self._seen else []
            if self.recalled:  # it has those too, so the two are never added up
                times = max(times, self.recalled.get(digest(key), ()), key=len)
            first = 0 if longer_than is None else bisect.bisect_right(times, longer_than)
            if len(times) - first >= fewest:
                return times[(first + len(times)) // 2]
        return None


@functools.lru_cache(maxsize=4096)
def digest(likeness: Hashable) -> str:
    """The same in every process, and it names no namespace or user."""
    encoded = msgspec.json.encode(likeness, enc_hook=lambda shape: shape.needs, order="deterministic")
    return hashlib.blake2b(encoded, digest_size=8).hexdigest()


def likenesses(record: records.Workload) -> list[tuple[Hashable, int]]:
    """From the closest to the loosest, each with the fewest finished workloads that count as evidence."""
    local = record.namespace, record.queue_name
    pods = tuple((pod_set.spec.shape, pod_set.count) for pod_set in record.pod_sets)
    user = record.submitter
    of_submitter: list[tuple[Hashable, int]] = [((local, user, pods), 1), ((local, user), 3)] if user else []
    return [*of_submitter, ((local, pods), 1), (local, 3), (None, 3)]
