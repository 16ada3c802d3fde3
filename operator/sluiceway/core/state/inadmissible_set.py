"""The parked groups of a queue, in queue order, searchable for the next one that freed quota could help.

Each group names its *blockers*: amounts of which at least one must be within reach before it can succeed. Blocks of
groups remember their smallest blockers, so a search passes over thousands that still do not fit in a few steps.
"""

from __future__ import annotations

import bisect
from collections.abc import Callable, Iterable, Iterator
from operator import attrgetter
from typing import TYPE_CHECKING

from sluiceway.core.quota import quota_tree
from sluiceway.core.state import workload_state

if TYPE_CHECKING:
    from sluiceway.core.state import pending_queue

# The most of a pair that a workload of a priority could get, with whatever it may preempt.
Reach = Callable[[quota_tree.FlavorResource, int], int]

ANYTHING: quota_tree.Usage = {("", ""): 0}  # blockers that are always within reach
BLOCK_SIZE = 256

by_order = attrgetter("order")


class _Block:
    __slots__ = ("floor", "groups")

    def __init__(self, groups: list[pending_queue.EquivalenceClass]) -> None:
        self.groups = groups
        self.floor = _floor(group.blockers for group in groups)


class InadmissibleSet:
    """A floor may be too low after a removal, never too high. A search that it misleads corrects it."""

    def __init__(self) -> None:
        self._blocks: list[_Block] = []
        self._floor: quota_tree.Usage = {}

    def __bool__(self) -> bool:
        return bool(self._blocks)

    def __iter__(self) -> Iterator[pending_queue.EquivalenceClass]:
        return (group for block in self._blocks for group in block.groups)

    def add(self, group: pending_queue.EquivalenceClass) -> None:
        _lower(self._floor, group.blockers)
        if not self._blocks:
            self._blocks.append(_Block([group]))
            return
        index = min(bisect.bisect_left(self._blocks, group.order, key=_last), len(self._blocks) - 1)
        block = self._blocks[index]
        bisect.insort(block.groups, group, key=by_order)
        _lower(block.floor, group.blockers)
        if len(block.groups) > BLOCK_SIZE:
            half = BLOCK_SIZE // 2
            self._blocks[index : index + 1] = [_Block(block.groups[:half]), _Block(block.groups[half:])]

    def remove(self, group: pending_queue.EquivalenceClass) -> None:
        index = bisect.bisect_left(self._blocks, group.order, key=_last)
        groups = self._blocks[index].groups
        del groups[bisect.bisect_left(groups, group.order, key=by_order)]
        if not groups:
            del self._blocks[index]

    def next_after(
        self, cursor: workload_state.Order, sweep: int, reach: Reach | None
    ) -> pending_queue.EquivalenceClass | None:
        """The first group past the cursor that was parked before this sweep and, if asked, is within reach."""
        blocks = self._blocks
        if not blocks or (reach and not _within(self._floor, blocks[0].groups[0], reach)):
            return None
        for index in range(bisect.bisect_right(blocks, cursor, key=_last), len(blocks)):
            block = blocks[index]
            if reach and not _within(block.floor, block.groups[0], reach):
                continue
            for group in block.groups[bisect.bisect_right(block.groups, cursor, key=by_order) :]:
                if group.sweep != sweep and (reach is None or _within(group.blockers, group, reach)):
                    return group
            block.floor = _floor(group.blockers for group in block.groups)
        self._floor = _floor(block.floor for block in blocks)
        return None


def _within(blockers: quota_tree.Usage, foremost: pending_queue.EquivalenceClass, reach: Reach) -> bool:
    priority = -foremost.order[0]
    return any(amount <= reach(pair, priority) for pair, amount in blockers.items())


def _last(block: _Block) -> workload_state.Order:
    return block.groups[-1].order


def _lower(floor: quota_tree.Usage, blockers: quota_tree.Usage) -> None:
    for pair, amount in blockers.items():
        if amount < floor.get(pair, amount + 1):
            floor[pair] = amount


def _floor(all_blockers: Iterable[quota_tree.Usage]) -> quota_tree.Usage:
    floor: quota_tree.Usage = {}
    for blockers in all_blockers:
        _lower(floor, blockers)
    return floor
