"""Keeping questions from slowing admissions: how many are let in, and how fast they are worked on."""

import asyncio
import collections
import contextlib
import itertools
import time
from collections.abc import AsyncIterator, Callable, Iterable, Iterator
from typing import TypeVar

from sluiceway.controller.visibility import replies

Item = TypeVar("Item")

_REST_FACTOR = 4  # while the operator has work of its own, questions get a fifth of the loop's time
_MOST_USERS = 10_000


class Limiter:
    """A token bucket for each user, and a cap on the requests under way."""

    def __init__(self, *, per_second: float, burst: int, each_at_once: int, all_at_once: int) -> None:
        self._interval, self._burst = 1 / per_second, burst
        self._each_at_once, self._all_at_once = each_at_once, all_at_once
        self._full_at: dict[str, float] = {}  # when each user's bucket is full again, the longest idle first
        self._under_way = collections.Counter[str]()

    @contextlib.contextmanager
    def letting_in(self, user: str) -> Iterator[None]:
        now = time.monotonic()
        full_at = max(self._full_at.get(user, now), now)
        if full_at - now > (self._burst - 1) * self._interval or self._under_way[user] >= self._each_at_once:
            raise replies.Refusal(429, "You are asking too often. Try again in a second.")
        if self._under_way.total() >= self._all_at_once:
            raise replies.Refusal(429, "Too many questions are waiting. Try again in a second.")
        self._full_at.pop(user, None)
        self._full_at[user] = full_at + self._interval
        if len(self._full_at) > _MOST_USERS:
            del self._full_at[next(iter(self._full_at))]
        self._under_way[user] += 1
        try:
            yield
        finally:
            self._under_way -= collections.Counter([user])


async def in_slices(items: Iterable[Item], size: int, busy: Callable[[], bool]) -> AsyncIterator[list[Item]]:
    """The loop gets a turn after each slice, and a long one if the operator is busy."""
    rest, began = iter(items), time.monotonic()
    while some := list(itertools.islice(rest, size)):
        yield some
        await asyncio.sleep((time.monotonic() - began) * _REST_FACTOR if busy() else 0)
        began = time.monotonic()
