"""Items that are kept in order as they come, move and go."""

import bisect
from collections.abc import Hashable, Iterable
from typing import Any, Generic, TypeVar

Item = TypeVar("Item", bound=Hashable)
Key = TypeVar("Key", bound=tuple[Any, ...])


class Ranking(Generic[Key, Item]):
    """No two items may have the same key."""

    __slots__ = ("ascending", "keys")

    def __init__(self, ranked: Iterable[tuple[Key, Item]] = ()) -> None:
        self.ascending = sorted(ranked)
        self.keys = {item: key for key, item in self.ascending}

    def put(self, item: Item, key: Key | None) -> None:
        """With no key, the item is taken out."""
        before = self.keys.get(item)
        if before == key:
            return
        if before is not None:
            del self.ascending[bisect.bisect_left(self.ascending, (self.keys.pop(item),))]
        if key is not None:
            self.keys[item] = key
            bisect.insort(self.ascending, (key, item))
