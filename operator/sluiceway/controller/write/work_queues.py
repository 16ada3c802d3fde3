"""A queue of keys to reconcile: each key waits once, runs alone, and is retried with backoff."""

import functools
import logging
from collections import OrderedDict
from collections.abc import Awaitable, Callable, Hashable
from typing import Generic, TypeVar

from sluiceway.controller.write import alarms, dispatch
from sluiceway.kube import errors

log = logging.getLogger(__name__)

Key = TypeVar("Key", bound=Hashable)

LONGEST_BACKOFF = 30.0


def backoff(failures: int) -> float:
    """The one retry policy: 20 ms, doubling."""
    return min(0.01 * 2.0 ** min(failures, 16), LONGEST_BACKOFF)


class WorkQueue(Generic[Key]):
    """`reconcile` acts on the current state of its key. If it raises, it is called again later."""

    def __init__(self, name: str, reconcile: Callable[[Key], Awaitable[None]], kick: Callable[[], None]) -> None:
        self.name, self._reconcile, self._kick = name, reconcile, kick
        self._waiting: OrderedDict[Key, None] = OrderedDict()
        self._running: dict[Key, bool] = {}  # and whether it was added again meanwhile
        self._failures: dict[Key, int] = {}
        self._later: dict[Key, alarms.Alarm] = {}

    def __len__(self) -> int:
        return len(self._waiting) + len(self._running) + len(self._failures.keys() & self._later.keys())

    def add(self, key: Key, *, first: bool = False) -> None:
        """With `first`, the key goes ahead of all that wait."""
        if key in self._running:
            self._running[key] = True
            return
        self._waiting[key] = None
        if first:
            self._waiting.move_to_end(key, last=False)
        self._kick()

    def add_after(self, key: Key, seconds: float) -> None:
        """Keeps the earlier of two delays."""
        if key not in self._later:
            self._later[key] = alarms.Alarm(functools.partial(self._come_due, key))
        self._later[key].ring_within(seconds)

    def take(self) -> dispatch.Work | None:
        if not self._waiting:
            return None
        key, _ = self._waiting.popitem(last=False)
        self._running[key] = False
        return self._run(key)

    def _come_due(self, key: Key) -> None:
        del self._later[key]
        self.add(key)

    async def _run(self, key: Key) -> None:
        try:
            await self._reconcile(key)
        except Exception as error:
            failures = self._failures[key] = self._failures.get(key, 0) + 1
            self.add_after(key, backoff(failures))
            fields = {"queue": self.name, "key": str(key), "error": str(error), "failures": failures}
            if not isinstance(error, errors.ApiError | errors.Fenced):
                log.exception("Reconciling failed", extra=fields)
            elif not isinstance(error, errors.Conflict | errors.NotFound | errors.Fenced) or failures > 5:
                log.warning("A request failed and will be retried", extra=fields)
        else:
            self._failures.pop(key, None)
        finally:
            if self._running.pop(key):
                self.add(key)
