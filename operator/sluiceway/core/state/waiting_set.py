"""What waits, in order, searchable for the next one that may be able to start.

Each names its needs. Blocks of them remember their smallest needs, so a search passes over thousands that still do not
fit in a few steps.
"""

import bisect
import math
from collections.abc import Callable, Iterable, Iterator
from operator import attrgetter
from typing import Any, Generic, Protocol, TypeVar

BLOCK_SIZE = 128
HIGHEST = 2**63

by_order = attrgetter("order")


class Needs:
    """At least one of the amounts must become attainable for work that may run this long, or a try is hopeless.

    An amount is of a flavor's resource, or of a `rule.Need`. `priority` is the most with which it may preempt, where a
    rule has put it higher in the order.
    """

    __slots__ = ("amounts", "priority", "seconds")

    def __init__(self, amounts: dict[Any, Any], seconds: float = 0.0, priority: int = HIGHEST) -> None:
        self.amounts = amounts
        self.seconds = seconds
        self.priority = priority

    def lower_to(self, other: "Needs") -> None:
        amounts = self.amounts
        for what, amount in other.amounts.items():
            if what not in amounts or amount < amounts[what]:
                amounts[what] = amount
        self.seconds = min(self.seconds, other.seconds)
        self.priority = max(self.priority, other.priority)


NOTHING = ("", "")  # a flavor's resource of which nobody needs any
UNKNOWN = Needs({NOTHING: 0})

# Whether these needs could be met at this place in the order. An earlier place must never be worse off.
Attainable = Callable[[Needs, Any], bool]


class Member(Protocol):
    @property
    def order(self) -> Any: ...
    @property
    def needs(self) -> Needs: ...


Item = TypeVar("Item", bound=Member)


class Block(Generic[Item]):
    __slots__ = ("items", "needs")

    def __init__(self, items: list[Item]) -> None:
        self.items = items
        self.needs = _least(items)

    @property
    def order(self) -> Any:
        return self.items[0].order


class WaitingSet(Generic[Item]):
    """A block's needs may be too low, never too high. A search that they mislead corrects them."""

    def __init__(self) -> None:
        self.blocks: list[Block[Item]] = []
        self.least = _least(())

    def __bool__(self) -> bool:
        return bool(self.blocks)

    def add(self, item: Item) -> None:
        self.least.lower_to(item.needs)
        if not self.blocks:
            self.blocks.append(Block([item]))
            return
        index = min(bisect.bisect_left(self.blocks, item.order, key=_last), len(self.blocks) - 1)
        block = self.blocks[index]
        bisect.insort(block.items, item, key=by_order)
        block.needs.lower_to(item.needs)
        if len(block.items) > BLOCK_SIZE:
            half = BLOCK_SIZE // 2
            self.blocks[index : index + 1] = [Block(block.items[:half]), Block(block.items[half:])]

    def remove(self, item: Item) -> None:
        index = bisect.bisect_left(self.blocks, item.order, key=_last)
        items = self.blocks[index].items
        del items[bisect.bisect_left(items, item.order, key=by_order)]
        if not items:
            del self.blocks[index]

    def needs_changed(self, item: Item) -> None:
        self.least.lower_to(item.needs)
        self.blocks[bisect.bisect_left(self.blocks, item.order, key=_last)].needs.lower_to(item.needs)

    def scan(self, attainable: Attainable | None = None, past: Callable[[Item], Any] = by_order) -> Iterator[Item]:
        """Those whose needs could be met, or all. It goes on after the order `past` each, so the set may change."""
        cursor = None
        while item := self._after(cursor, attainable):
            cursor = past(item)
            yield item

    def _after(self, cursor: Any, attainable: Attainable | None) -> Item | None:
        blocks = self.blocks
        if not blocks or (attainable and cursor is None and not attainable(self.least, blocks[0].order)):
            return None
        for index in range(0 if cursor is None else bisect.bisect_right(blocks, cursor, key=_last), len(blocks)):
            block = blocks[index]
            if attainable and len(blocks) > 1 and not attainable(block.needs, block.order):
                continue
            first = 0 if cursor is None else bisect.bisect_right(block.items, cursor, key=by_order)
            for item in block.items[first:]:
                if attainable is None or attainable(item.needs, item.order):
                    return item
            if first == 0:
                block.needs = _least(block.items)
        if attainable and cursor is None:
            self.least = _least(blocks)
        return None


def _last(block: Block[Item]) -> Any:
    return block.items[-1].order


def _least(members: Iterable[Member]) -> Needs:
    least = Needs({}, math.inf, -HIGHEST)
    for member in members:
        least.lower_to(member.needs)
    return least
