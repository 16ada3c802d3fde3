"""The pending workloads of one ClusterQueue.

Workloads that ask for the same at one priority form an equivalence class, which is tried as one. Classes stand in
lanes: one for the whole queue, or one for each LocalQueue or user where those take turns.
"""

from __future__ import annotations

import bisect
from collections.abc import Hashable, Iterator
from typing import Generic, Protocol, TypeVar

from sluiceway.core.pending_reasons import PendingReason
from sluiceway.core.state import totals, waiting_set
from sluiceway.core.state.waiting_set import Needs, by_order

Order = tuple[int, float, str]  # see pending/queue_order.py
Turn = tuple[float, ...]  # what comes before that, and is the same for a whole lane
Rank = tuple[Turn, Order]

FIRST: Order = (-(2**63), 0.0, "")


class Member(Protocol):
    @property
    def uid(self) -> str: ...
    @property
    def order(self) -> Order: ...


Workload = TypeVar("Workload", bound=Member)


class EquivalenceClass(Generic[Workload]):
    __slots__ = ("by_local", "failed_at", "key", "lane", "members", "needs", "order", "pending_reason", "shown_active")

    def __init__(self, lane: Lane[Workload], key: Hashable) -> None:
        self.lane = lane
        self.key = key
        self.members: list[Workload] = []
        self.by_local: dict[str, int] = {}
        self.order = FIRST  # its first member's
        self.needs = waiting_set.UNKNOWN
        self.failed_at = -1  # the tree's version at which it was last found unable to start
        self.pending_reason: PendingReason | None = None
        self.shown_active = True  # as opposed to inadmissible


class Lane(Generic[Workload]):
    def __init__(self, owner: PendingQueue[Workload], key: Hashable) -> None:
        self.owner = owner
        self.key = key
        self.classes: dict[Hashable, EquivalenceClass[Workload]] = {}
        self.waiting = waiting_set.WaitingSet[EquivalenceClass[Workload]]()

    @property
    def first(self) -> Workload:
        return self.waiting.blocks[0].items[0].members[0]


class PendingQueue(Generic[Workload]):
    def __init__(self) -> None:
        self.lanes: dict[Hashable, Lane[Workload]] = {}
        self.active: dict[str, int] = {}  # the workloads that count as active, by LocalQueue
        self.active_classes = 0
        self.unsized: dict[EquivalenceClass[Workload], None] = {}  # those whose needs are unknown
        self.unexplained: dict[str, Workload] = {}  # those whose reason for waiting may have changed
        self.explained_head: Workload | None = None
        self.untouched = True  # nothing has been learnt about its workloads yet

    def classes(self) -> Iterator[EquivalenceClass[Workload]]:
        """Lane by lane. The queue may change between any two."""
        for lane in list(self.lanes.values()):
            yield from lane.waiting.scan()

    def add(
        self, workload: Workload, local: str | None, lane_key: Hashable, key: Hashable
    ) -> EquivalenceClass[Workload]:
        """`local` is the LocalQueue among whose pending workloads it counts, if any."""
        lane = self.lanes.get(lane_key) or self.lanes.setdefault(lane_key, Lane(self, lane_key))
        eq_class = lane.classes.get(key)
        if eq_class is None:
            eq_class = lane.classes[key] = EquivalenceClass(lane, key)
            self.active_classes += 1
            self.unsized[eq_class] = None
        self.unexplained[workload.uid] = workload
        leads = not eq_class.members or workload.order < eq_class.order
        if leads and eq_class.members:
            lane.waiting.remove(eq_class)
        bisect.insort(eq_class.members, workload, key=by_order)
        self._count(eq_class, local, 1)
        if leads:
            self._put_in(eq_class)
        return eq_class

    def remove(self, workload: Workload, eq_class: EquivalenceClass[Workload], local: str | None) -> None:
        self.unexplained.pop(workload.uid, None)
        lane = eq_class.lane
        index = bisect.bisect_left(eq_class.members, workload.order, key=by_order)
        if index == 0:
            lane.waiting.remove(eq_class)
        del eq_class.members[index]
        self._count(eq_class, local, -1)
        if not eq_class.members:
            self.unsized.pop(eq_class, None)
            del lane.classes[eq_class.key]
            self.active_classes -= eq_class.shown_active
            if not lane.classes:
                del self.lanes[lane.key]
        elif index == 0:
            self._put_in(eq_class)

    def requeue_all(self) -> None:
        """The queue's rules changed, so nothing that was learnt about its workloads still holds."""
        if self.untouched:
            return
        self.untouched = True
        for lane in self.lanes.values():
            lane.waiting.least.lower_to(waiting_set.UNKNOWN)
            for block in lane.waiting.blocks:
                block.needs.lower_to(waiting_set.UNKNOWN)
            for eq_class in lane.classes.values():
                self._show(eq_class, active=True)
                eq_class.needs = waiting_set.UNKNOWN
                eq_class.pending_reason = None
                self.unsized[eq_class] = None
                self.unexplained.update((workload.uid, workload) for workload in eq_class.members)

    def set_needs(self, eq_class: EquivalenceClass[Workload], needs: Needs) -> None:
        self.untouched = False
        self.unsized.pop(eq_class, None)
        eq_class.needs = needs
        eq_class.lane.waiting.needs_changed(eq_class)

    def set_reason(self, eq_class: EquivalenceClass[Workload], reason: PendingReason, *, active: bool) -> None:
        self.untouched = False
        self._show(eq_class, active=active)
        if eq_class.pending_reason is None or not eq_class.pending_reason.still_true(reason):
            eq_class.pending_reason = reason
            self.unexplained.update((workload.uid, workload) for workload in eq_class.members)

    def _count(self, eq_class: EquivalenceClass[Workload], local: str | None, sign: int) -> None:
        if local is None:
            return
        totals.bump(eq_class.by_local, local, sign)
        if eq_class.shown_active:
            totals.bump(self.active, local, sign)

    def _show(self, eq_class: EquivalenceClass[Workload], *, active: bool) -> None:
        if active != eq_class.shown_active:
            eq_class.shown_active = active
            self.active_classes += 1 if active else -1
            totals.bump_all(self.active, eq_class.by_local, 1 if active else -1)

    def _put_in(self, eq_class: EquivalenceClass[Workload]) -> None:
        """Under another first member it may preempt where it could not."""
        eq_class.order = eq_class.members[0].order
        eq_class.failed_at = -1
        eq_class.lane.waiting.add(eq_class)
