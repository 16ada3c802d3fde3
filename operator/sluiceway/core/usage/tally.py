"""A running sum of one ClusterQueue's usage over some days, for each LocalQueue or user, or for the whole."""

import operator
from collections.abc import Iterable
from typing import NamedTuple

from sluiceway.api import days
from sluiceway.api.usage_records import Series
from sluiceway.core.usage.account import Account

_PERIOD = 900

Key = tuple[str, str]  # the subject, and a resource


class Window(NamedTuple):
    scope: str  # ClusterQueue, LocalQueue or User
    first_day: int
    half_life: int = 0  # in days, if earlier days count for less


def subject(scope: str, local: str, user: str) -> str:
    return user if scope == "User" else local if scope == "LocalQueue" else ""


def period_end(now: float) -> int:
    """Rules that compare usage count what runs until the end of this quarter hour, so an order lasts until then."""
    return int(now) // _PERIOD * _PERIOD + _PERIOD - 1


def weights(first_day: int, today: int, half_life: int) -> list[float]:
    return [0.5 ** ((today - day) / half_life) for day in range(first_day, today + 1)]


class Tally:
    """It is right until the end of the day on which it was made."""

    def __init__(self, queue: str, accounts: Iterable[Account], window: Window, now: int) -> None:
        self._scope, self.today = window.scope, days.of(now)
        # The sum at a time is `_base` plus `held` times that time.
        self._base: dict[Key, int] = {}
        self.held: dict[Key, int] = {}
        decay = weights(window.first_day, self.today, window.half_life) if window.half_life else None
        for account in accounts:
            for series, day, amounts in account.by_day(queue, window.first_day, now):
                weighed = map(operator.mul, amounts, decay[day - window.first_day :]) if decay else amounts
                key = subject(window.scope, account.key, series.user), series.resource
                self._base[key] = self._base.get(key, 0) + round(sum(weighed))
            for series, amount in account.held(queue):
                self.step(account.key, series, now, amount)

    def step(self, local: str, series: Series, moment: int, change: int) -> None:
        key = subject(self._scope, local, series.user), series.resource
        self._base[key] = self._base.get(key, 0) - change * moment
        self.held[key] = self.held.get(key, 0) + change

    def used(self, key: Key, now: int) -> int:
        return self._base.get(key, 0) + self.held.get(key, 0) * now

    def keys(self) -> list[Key]:
        return list(self._base)
