"""The pending workloads of one ClusterQueue: the active ones, and the inadmissible ones that did not fit.

Workloads that ask for the same at one priority form an equivalence class, which is tried as one. Classes stand in
sub-queues: one for the whole queue, or one per LocalQueue or user where those are treated differently. When quota is
freed, a requeue pass gives each inadmissible class at most one more turn.
"""

from __future__ import annotations

import bisect
import heapq
import itertools
from collections.abc import Hashable, Iterator
from typing import Generic, Protocol, TypeVar

from sluiceway.core.pending_reasons import PendingReason
from sluiceway.core.state import inadmissible_set, totals
from sluiceway.core.state.inadmissible_set import by_order

Order = tuple[int, float, str]  # see pending/queue_order.py
SubKey = tuple[str, str]  # a LocalQueue and a user, each empty unless the queue treats them differently

_START: Order = (-(2**63), 0.0, "")


class Member(Protocol):
    @property
    def uid(self) -> str: ...
    @property
    def order(self) -> Order: ...


Workload = TypeVar("Workload", bound=Member)


class EquivalenceClass(Generic[Workload]):
    __slots__ = (
        *("by_local", "inadmissible", "key", "members", "needs", "order"),
        *("pending_reason", "shown_active", "steps_aside", "sub_queue", "tried_in_pass"),
    )

    def __init__(self, sub_queue: SubQueue[Workload], key: Hashable) -> None:
        self.sub_queue, self.key = sub_queue, key
        self.members: list[Workload] = []
        self.by_local: dict[str, int] = {}
        self.order = _START  # its first member's
        self.inadmissible = False
        self.steps_aside = False  # it is inadmissible for a limit or a budget of its own
        self.shown_active = True
        self.tried_in_pass = -1
        self.needs = inadmissible_set.NEVER  # while it is inadmissible
        self.pending_reason: PendingReason | None = None


class SubQueue(Generic[Workload]):
    def __init__(self, owner: PendingQueue[Workload], key: SubKey) -> None:
        self.owner, self.key = owner, key
        self.classes: dict[Hashable, EquivalenceClass[Workload]] = {}
        self.active: list[EquivalenceClass[Workload]] = []
        self.inadmissible = inadmissible_set.InadmissibleSet[EquivalenceClass[Workload]]()
        self.passes = 0
        self.cursor: Order | None = None  # how far the current requeue pass has come
        self.futile_turns = 0  # left in this pass, for classes whose needs cannot be met
        self.before_turn: tuple[EquivalenceClass[Workload], Order | None, int] | None = None

    def head(self, attainable: inadmissible_set.Attainable, *, futile: bool) -> EquivalenceClass[Workload] | None:
        first = self.active[0] if self.active else None
        if self.cursor is None:
            return first
        requeued = next(self.awaiting_turn(None if futile and self.futile_turns else attainable), None)
        return requeued if requeued and (first is None or requeued.order < first.order) else first

    def awaiting_turn(self, attainable: inadmissible_set.Attainable | None) -> Iterator[EquivalenceClass[Workload]]:
        if self.cursor is None:
            return iter(())
        return (each for each in self.inadmissible.after(self.cursor, attainable) if each.tried_in_pass != self.passes)

    def in_order(self) -> Iterator[EquivalenceClass[Workload]]:
        return heapq.merge(self.active, self.inadmissible, key=by_order)


class PendingQueue(Generic[Workload]):
    def __init__(self) -> None:
        self.sub_queues: dict[SubKey, SubQueue[Workload]] = {}
        self.active: dict[str, int] = {}  # the workloads that count as active, by LocalQueue
        self.untouched = True  # nothing has been learnt about its workloads yet
        self.explained_head: Workload | None = None
        self.unexplained: dict[str, Workload] = {}  # those whose reason for waiting may have changed

    @property
    def has_turns(self) -> bool:
        """Whether any class is active, or may be reached by the current requeue pass."""
        return any(each.active or each.cursor for each in self.sub_queues.values())

    def in_order(self) -> Iterator[EquivalenceClass[Workload]]:
        return heapq.merge(*(sub_queue.in_order() for sub_queue in self.sub_queues.values()), key=by_order)

    def fronts(self) -> list[Order]:
        """The first class of each sub-queue, passing over a few that can never fit or that step aside."""
        firsts = (itertools.islice(sub_queue.in_order(), 16) for sub_queue in self.sub_queues.values())
        possible = (
            (each for each in some if not each.inadmissible or (each.needs.amounts and not each.steps_aside))
            for some in firsts
        )
        return [first.order for some in possible if (first := next(some, None))]

    def add(self, workload: Workload, local: str, sub_key: SubKey, key: Hashable) -> EquivalenceClass[Workload]:
        sub_queue = self.sub_queues.get(sub_key) or self.sub_queues.setdefault(sub_key, SubQueue(self, sub_key))
        eq_class = sub_queue.classes.get(key) or sub_queue.classes.setdefault(key, EquivalenceClass(sub_queue, key))
        self.unexplained[workload.uid] = workload
        leads = not eq_class.members or workload.order < eq_class.order
        if leads and eq_class.members:
            self.activate(eq_class)  # being older, it may preempt where the others could not
            self._take_out(eq_class)
        bisect.insort(eq_class.members, workload, key=by_order)
        self._count(eq_class, local, 1)
        if leads:
            self._put_in(eq_class)
        return eq_class

    def remove(self, workload: Workload, eq_class: EquivalenceClass[Workload], local: str) -> None:
        self.unexplained.pop(workload.uid, None)
        index = bisect.bisect_left(eq_class.members, workload.order, key=by_order)
        if index == 0:
            self._take_out(eq_class)
        del eq_class.members[index]
        self._count(eq_class, local, -1)
        if not eq_class.members:
            del eq_class.sub_queue.classes[eq_class.key]
            if not eq_class.sub_queue.classes:
                del self.sub_queues[eq_class.sub_queue.key]
        elif index == 0:
            self._put_in(eq_class)

    def take_turn(self, eq_class: EquivalenceClass[Workload]) -> Workload:
        sub_queue = eq_class.sub_queue
        sub_queue.before_turn = None if eq_class.shown_active else (eq_class, sub_queue.cursor, sub_queue.futile_turns)
        if eq_class.inadmissible:
            sub_queue.cursor, sub_queue.futile_turns = eq_class.order, max(0, sub_queue.futile_turns - 1)
            self.activate(eq_class)
        return eq_class.members[0]

    def return_turn(self, eq_class: EquivalenceClass[Workload]) -> None:
        """A requeued class lost to another head. Inadmissible again, it is tried again only if that can matter."""
        sub_queue, tried_in_pass = eq_class.sub_queue, eq_class.tried_in_pass
        if sub_queue.before_turn and sub_queue.before_turn[0] is eq_class:
            self.set_inadmissible(eq_class, eq_class.needs, shown_active=False)
            (_, sub_queue.cursor, sub_queue.futile_turns), sub_queue.before_turn = sub_queue.before_turn, None
            eq_class.tried_in_pass = tried_in_pass

    def set_inadmissible(
        self, eq_class: EquivalenceClass[Workload], needs: inadmissible_set.Needs, *, shown_active: bool
    ) -> None:
        self._take_out(eq_class)
        self.untouched = False
        eq_class.inadmissible, eq_class.needs, eq_class.tried_in_pass = True, needs, eq_class.sub_queue.passes
        self._show(eq_class, active=shown_active)
        self._put_in(eq_class)

    def activate(self, eq_class: EquivalenceClass[Workload]) -> None:
        if eq_class.inadmissible:
            self._take_out(eq_class)
            eq_class.inadmissible = False
            self._show(eq_class, active=True)
            self._put_in(eq_class)

    def activate_all(self) -> None:
        """The queue's rules changed, so nothing that was learnt about its workloads still holds."""
        touched, self.untouched = not self.untouched, True
        for sub_queue in self.sub_queues.values() if touched else ():
            sub_queue.active = sorted(sub_queue.classes.values(), key=by_order)
            sub_queue.inadmissible, sub_queue.cursor = inadmissible_set.InadmissibleSet(), None
            for eq_class in sub_queue.active:
                self._show(eq_class, active=True)
                eq_class.inadmissible, eq_class.pending_reason = False, None
                self.unexplained.update((workload.uid, workload) for workload in eq_class.members)

    def start_pass(self, futile_turns: int) -> None:
        for sub_queue in self.sub_queues.values():
            sub_queue.passes += 1
            sub_queue.cursor, sub_queue.futile_turns = _START if sub_queue.inadmissible else None, futile_turns

    def end_pass(self) -> None:
        for sub_queue in self.sub_queues.values():
            sub_queue.cursor = None

    def set_reason(self, eq_class: EquivalenceClass[Workload], reason: PendingReason) -> None:
        if eq_class.pending_reason is None or not eq_class.pending_reason.still_true(reason):
            eq_class.pending_reason, self.untouched = reason, False
            self.unexplained.update((workload.uid, workload) for workload in eq_class.members)

    def _count(self, eq_class: EquivalenceClass[Workload], local: str, sign: int) -> None:
        totals.bump(eq_class.by_local, local, sign)
        if eq_class.shown_active:
            totals.bump(self.active, local, sign)

    def _show(self, eq_class: EquivalenceClass[Workload], *, active: bool) -> None:
        if active != eq_class.shown_active:
            eq_class.shown_active = active
            totals.bump_all(self.active, eq_class.by_local, 1 if active else -1)

    def _take_out(self, eq_class: EquivalenceClass[Workload]) -> None:
        sub_queue = eq_class.sub_queue
        if eq_class.inadmissible:
            sub_queue.inadmissible.remove(eq_class)
        else:
            del sub_queue.active[bisect.bisect_left(sub_queue.active, eq_class.order, key=by_order)]

    def _put_in(self, eq_class: EquivalenceClass[Workload]) -> None:
        eq_class.order = eq_class.members[0].order
        if eq_class.inadmissible:
            eq_class.sub_queue.inadmissible.add(eq_class)
        else:
            bisect.insort(eq_class.sub_queue.active, eq_class, key=by_order)
