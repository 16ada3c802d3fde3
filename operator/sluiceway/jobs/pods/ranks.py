"""Which leaf of a pod set's topology assignment each of its Pods goes to.

Written out in order, with each leaf repeated by its count, entry r is for the Pod of rank r. A Pod that has no rank, or
whose leaf is full for good, takes the first room that is left. No leaf ever gets more Pods than it was assigned.
"""

import bisect
import collections
import itertools
import sys
from collections.abc import Iterable, Mapping, Sequence
from typing import NamedTuple

import msgspec

from sluiceway.api import placements, records
from sluiceway.api.placements import Values
from sluiceway.jobs import objects, templates
from sluiceway.jobs.objects import Object
from sluiceway.jobs.workload import topology_requests


class Marks(msgspec.Struct, frozen=True, gc=False):
    """What a Pod says of its rank and its leaf."""

    numbers: dict[str, int]  # the labels that could be an index
    offset: int
    node_selector: dict[str, str]


class Member(NamedTuple):
    uid: str
    marks: Marks
    waiting: bool
    leaving: bool = False


def marks(pod: Object) -> Marks:
    labels = objects.labels(pod).items()
    return Marks(
        {sys.intern(key): int(value) for key, value in labels if value.isascii() and value.isdigit()},
        topology_requests.offset(objects.annotations(pod)) or 0,
        {sys.intern(key): sys.intern(value) for key, value in templates.node_selector(pod).items()},
    )


def leaf_of(pod: Marks, levels: Iterable[str]) -> Values:
    return tuple(pod.node_selector.get(level, "") for level in levels)


def assign(
    placement: placements.Placement,
    usable: Mapping[Values, int],
    members: Sequence[Member],
    ranks: Mapping[str, int],
    promised: Mapping[str, Values],
) -> dict[str, Values]:
    """By UID, the leaf of each waiting Pod that there is room for. `usable` is the room of each leaf with no Pod on it.

    A Pod keeps the leaf that it was `promised`, since the write that sends it there may have landed, or still land.
    """
    room, vacating = collections.Counter(usable), collections.Counter[Values]()
    for member in members:
        if not member.waiting:
            leaf = leaf_of(member.marks, placement.levels)
            room[leaf] -= 1
            vacating[leaf] += member.leaving
    waiting = [member.uid for member in members if member.waiting]
    chosen = {uid: promised[uid] for uid in waiting if promised.get(uid) in usable}
    room.subtract(chosen.values())

    ends, homeless = list(itertools.accumulate(count for _, count in placement.leaves)), []
    for uid in sorted((uid for uid in waiting if uid not in chosen), key=lambda uid: ranks.get(uid, sys.maxsize)):
        index = bisect.bisect(ends, ranks[uid]) if ranks.get(uid, -1) >= 0 else len(ends)
        own = placement.leaves[index][0] if index < len(ends) else ()
        if room[own] > 0:
            room[own] -= 1
            chosen[uid] = own
        elif vacating[own] > 0 and own in usable:  # it waits for the Pod that it replaces
            vacating[own] -= 1
        else:
            homeless.append(uid)
    spare = (leaf for leaf in usable for _ in range(room[leaf]))
    return chosen | dict(zip(homeless, spare, strict=False))


def of(workload: records.Workload, pod_set: records.PodSet, members: Sequence[Member]) -> dict[str, int]:
    """By UID, for the Pods whose labels give them one."""
    request = pod_set.topology
    if not (request and request.pod_index_label):
        return {}
    label, group_label = request.pod_index_label, request.sub_group_index_label
    numbered = [each for each in members if label in each.marks.numbers]
    group_size = pod_set.count // max(1, request.sub_group_count or 1) if group_label else 0
    # A group's leader has index 0, unless the kind numbers each pod set on its own.
    after_leader = _follows_a_leader(workload, pod_set) and all(each.marks.numbers[label] for each in numbered)
    stored = msgspec.json.decode(pod_set.metadata) if pod_set.metadata else {}
    offset = topology_requests.offset(objects.annotations({"metadata": stored})) or int(after_leader)
    return {
        uid: pod.numbers[label] + pod.numbers.get(group_label or "", 0) * group_size - (pod.offset or offset)
        for uid, pod, *_ in numbered
    }


def _follows_a_leader(workload: records.Workload, pod_set: records.PodSet) -> bool:
    group = [each for each in workload.pod_sets if pod_set.group and each.group == pod_set.group]
    return len(group) == 2 and pod_set is not min(reversed(group), key=lambda each: each.count)
