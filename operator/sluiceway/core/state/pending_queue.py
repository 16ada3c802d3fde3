"""The waiting line of one ClusterQueue: its active and inadmissible (parked) workloads.

Workloads that ask for the same at one priority form a group, which is tried, parked and woken as one. Groups stand in
lanes: one for the whole queue, or one per LocalQueue where those are treated differently.
"""

from __future__ import annotations

import bisect
import heapq
from collections.abc import Hashable, Iterator

from sluiceway.core import pending_reasons
from sluiceway.core.quota import quota_tree
from sluiceway.core.state import inadmissible_set, totals, workload_state

_START: workload_state.Order = (-(2**63), 0.0, "")

# When quota is freed, Kueue gives every parked group a turn, and the turns that fail decide which queue of a cohort
# reaches the quota first. This many are replayed in each lane; past them, a group that cannot succeed takes no turn.
IDLE_TURNS = 16


class EquivalenceClass:
    __slots__ = (
        "blockers",
        "by_local",
        "key",
        "lane",
        "members",
        "order",
        "parked",
        "pending_reason",
        "shown_active",
        "sweep",
    )

    def __init__(self, lane: SubQueue, key: Hashable) -> None:
        self.lane, self.key = lane, key
        self.members: list[workload_state.WorkloadState] = []
        self.by_local: dict[str, int] = {}
        self.order = _START  # its first member's
        self.parked = False
        self.shown_active = True
        self.sweep = -1  # the lane's sweep in which it was parked
        self.blockers = inadmissible_set.ANYTHING
        self.pending_reason: pending_reasons.PendingReason | None = None


class SubQueue:
    def __init__(self, line: PendingQueue, local: str) -> None:
        self.line, self.local = line, local
        self.groups: dict[Hashable, EquivalenceClass] = {}
        self.active: list[EquivalenceClass] = []
        self.shelf = inadmissible_set.InadmissibleSet()
        self.sweep = 0
        self.cursor: workload_state.Order | None = None  # how far the current sweep of the shelf has come
        self.idle_turns = 0
        self.woken: tuple[EquivalenceClass, workload_state.Order | None, int] | None = (
            None  # by the latest turn, and the sweep before
        )

    def head(self, reach: inadmissible_set.Reach, *, idle_turns: bool) -> EquivalenceClass | None:
        first = self.active[0] if self.active else None
        if self.cursor is None:
            return first
        woken = self.shelf.next_after(self.cursor, self.sweep, None if idle_turns and self.idle_turns else reach)
        return woken if woken and (first is None or woken.order < first.order) else first


class PendingQueue:
    def __init__(self) -> None:
        self.lanes: dict[str, SubQueue] = {}
        self.active: dict[str, int] = {}  # the workloads that count as active, by LocalQueue
        self.explained_head: workload_state.WorkloadState | None = None
        self.unexplained: dict[
            str, workload_state.WorkloadState
        ] = {}  # those whose reason for waiting may have changed

    def groups(self) -> Iterator[EquivalenceClass]:
        """In queue order."""
        lanes = self.lanes.values()
        return heapq.merge(
            *(lane.active for lane in lanes), *(lane.shelf for lane in lanes), key=inadmissible_set.by_order
        )

    def awaiting_turn(self, reach: inadmissible_set.Reach) -> Iterator[EquivalenceClass]:
        """The parked groups that the current sweep would still wake."""
        for lane in self.lanes.values():
            cursor = lane.cursor
            while cursor and (group := lane.shelf.next_after(cursor, lane.sweep, reach)):
                yield group
                cursor = group.order

    def add(self, workload: workload_state.WorkloadState, local: str, lane_key: str, group_key: Hashable) -> None:
        lane = self.lanes.get(lane_key) or self.lanes.setdefault(lane_key, SubQueue(self, lane_key))
        group = lane.groups.get(group_key) or lane.groups.setdefault(group_key, EquivalenceClass(lane, group_key))
        workload.equivalence_class = group
        self.unexplained[workload.uid] = workload
        leads = not group.members or workload.order < group.order
        if leads and group.members:
            self.wake(group)  # being older, it may preempt where the others could not
            self._take_down(group)
        bisect.insort(group.members, workload, key=inadmissible_set.by_order)
        totals.bump(group.by_local, local, 1)
        if group.shown_active:
            totals.bump(self.active, local, 1)
        if leads:
            self._put_up(group)

    def remove(self, workload: workload_state.WorkloadState, local: str) -> None:
        group, workload.equivalence_class = workload.equivalence_class, None
        assert group is not None
        self.unexplained.pop(workload.uid, None)
        index = bisect.bisect_left(group.members, workload.order, key=inadmissible_set.by_order)
        if index == 0:
            self._take_down(group)
        del group.members[index]
        totals.bump(group.by_local, local, -1)
        if group.shown_active:
            totals.bump(self.active, local, -1)
        if not group.members:
            del group.lane.groups[group.key]
            if not group.lane.groups:
                del self.lanes[group.lane.local]
        elif index == 0:
            self._put_up(group)

    def take_turn(self, group: EquivalenceClass) -> workload_state.WorkloadState:
        lane = group.lane
        lane.woken = (group, lane.cursor, lane.idle_turns) if group.parked and not group.shown_active else None
        if group.parked:
            lane.cursor, lane.idle_turns = group.order, max(0, lane.idle_turns - 1)
            self.wake(group)
        return group.members[0]

    def return_turn(self, group: EquivalenceClass) -> None:
        """A woken group lost to another head. Back on the shelf, it is tried again only if that can matter."""
        lane, sweep = group.lane, group.sweep
        if lane.woken and lane.woken[0] is group:
            self.park(group, group.blockers, shown_active=False)
            group.sweep, (_, lane.cursor, lane.idle_turns), lane.woken = sweep, lane.woken, None

    def park(self, group: EquivalenceClass, blockers: quota_tree.Usage, *, shown_active: bool) -> None:
        self._take_down(group)
        group.parked, group.blockers, group.sweep = True, blockers, group.lane.sweep
        self._show(group, active=shown_active)
        self._put_up(group)

    def wake(self, group: EquivalenceClass) -> None:
        if group.parked:
            self._take_down(group)
            group.parked = False
            self._show(group, active=True)
            self._put_up(group)

    def wake_all(self) -> None:
        """The queue's rules changed, so nothing that was learnt about its groups still holds."""
        for lane in self.lanes.values():
            lane.active = sorted(lane.groups.values(), key=inadmissible_set.by_order)
            lane.shelf, lane.cursor = inadmissible_set.InadmissibleSet(), None
            for group in lane.active:
                self._show(group, active=True)
                group.parked, group.pending_reason = False, None
                self.unexplained.update((workload.uid, workload) for workload in group.members)

    def start_sweep(self) -> None:
        """Quota was freed, so each parked group may have one more turn."""
        for lane in self.lanes.values():
            lane.sweep += 1
            lane.cursor, lane.idle_turns = _START if lane.shelf else None, IDLE_TURNS

    def end_sweep(self) -> None:
        for lane in self.lanes.values():
            lane.cursor = None

    def explain(self, group: EquivalenceClass, wait: pending_reasons.PendingReason) -> None:
        if group.pending_reason is None or not group.pending_reason.still_true(wait):
            group.pending_reason = wait
            self.unexplained.update((workload.uid, workload) for workload in group.members)

    def _show(self, group: EquivalenceClass, *, active: bool) -> None:
        if active != group.shown_active:
            group.shown_active = active
            totals.bump_all(self.active, group.by_local, 1 if active else -1)

    def _take_down(self, group: EquivalenceClass) -> None:
        if group.parked:
            group.lane.shelf.remove(group)
        else:
            del group.lane.active[bisect.bisect_left(group.lane.active, group.order, key=inadmissible_set.by_order)]

    def _put_up(self, group: EquivalenceClass) -> None:
        group.order = group.members[0].order
        if group.parked:
            group.lane.shelf.add(group)
        else:
            bisect.insort(group.lane.active, group, key=inadmissible_set.by_order)
