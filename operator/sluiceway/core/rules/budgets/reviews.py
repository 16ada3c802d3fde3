"""Following each balance as it runs low, runs out or is renewed: who must be told, stopped or moved, and when."""

import bisect
import math
from collections.abc import Callable, Iterable, Iterator

from sluiceway.api import days
from sluiceway.core.inputs.policy_specs import STOP, USE_IDLE_QUOTA
from sluiceway.core.rules.budgets.balances import Balance
from sluiceway.core.state.cluster_state import ClusterState
from sluiceway.core.state.queues import ClusterQueueState
from sluiceway.core.state.ranking import Ranking
from sluiceway.core.state.workload_state import WorkloadState

Key = tuple[str, str]  # a budget's name, and its subject


class _Waiting(Ranking[tuple[int, str], WorkloadState]):
    """The workloads that wait under one balance, by what they need of it."""

    # Those that need an amount between these may stand where they no longer belong.
    lowest_left: float = math.inf
    highest_left: float = -math.inf

    def saw(self, left: int) -> None:
        self.lowest_left = min(self.lowest_left, left)
        self.highest_left = max(self.highest_left, left)

    def within(self, left: float) -> int:
        """How many need no more."""
        return bisect.bisect_right(self.ascending, left, key=lambda ranked: ranked[0][0])


class Reviews:
    def __init__(self, state: ClusterState, queue: ClusterQueueState, balance: Callable[[Key, float], Balance]) -> None:
        self._state = state
        self._queue = queue
        self._balance = balance
        self._waiting: dict[Key, _Waiting] = {}
        self._asked: dict[WorkloadState, list[Key]] = {}
        self._low: dict[Key, bool] = {}  # and whether it is spent
        self._deadlines = Ranking[tuple[float, Key], Key]()
        self.due: dict[Key, None] = {}
        self.day: int | None = None  # on which all were last reviewed

    def waits(self, workload: WorkloadState, asks: dict[Key, int], now: float) -> None:
        """With no asks, it waits no longer."""
        for key in self._asked.pop(workload, ()):
            self._waiting[key].put(workload, None)
            if not self._waiting[key].keys:
                del self._waiting[key]
        for key, needed in asks.items():
            waiting = self._waiting.setdefault(key, _Waiting())
            waiting.put(workload, (needed, workload.uid))
            waiting.saw(self._balance(key, now).left)
            self._asked.setdefault(workload, []).append(key)
            self.due[key] = None

    def start_day(self, day: int, in_use: Iterable[Key]) -> None:
        self.day = day
        self.due |= dict.fromkeys([*in_use, *self._waiting, *self._low])

    def run(self, now: float) -> Iterator[WorkloadState | None]:
        while self._deadlines.ascending and self._deadlines.ascending[0][0][0] <= now:
            key = self._deadlines.ascending[0][1]
            self._deadlines.put(key, None)
            self.due[key] = None
        stops = False
        while self.due:
            key, _ = self.due.popitem()
            balance = self._balance(key, now)
            stops |= self._warn(key, balance) and balance.is_spent and balance.budget.when_spent == STOP
            moment = self._next_change(key, balance, now)
            self._deadlines.put(key, (moment, key) if moment < math.inf else None)
            yield from self._moved(key, balance)
            yield None
        if stops:
            self._state.due_writes.update(dict.fromkeys(self._queue.reserving))
        if self._deadlines.ascending:
            self._state.look_again(self._queue, self._deadlines.ascending[0][0][0])

    def _warn(self, key: Key, balance: Balance) -> bool:
        """True if it has just run low or out."""
        was_spent = self._low.pop(key, None)
        if not balance.is_low:
            return False
        self._low[key] = balance.is_spent
        if was_spent is not None and balance.is_spent <= was_spent:
            return False
        budget = balance.budget
        how = "spent" if balance.is_spent else f"{100 * balance.used // budget.limit}% used"
        message = f"Budget {budget.name} of {balance.owner}, for {budget.resource}, is {how}"
        local = balance.subject if budget.scope == "LocalQueue" else ""
        for observer in self._state.observers:
            observer.rule_warns(self._queue.name, local, "BudgetSpent" if balance.is_spent else "BudgetLow", message)
        return True

    def _moved(self, key: Key, balance: Balance) -> list[WorkloadState]:
        waiting = self._waiting.get(key)
        if waiting is None or balance.budget.when_spent != USE_IDLE_QUOTA:
            return []
        waiting.saw(balance.left)
        crossed = waiting.ascending[waiting.within(waiting.lowest_left) : waiting.within(waiting.highest_left)]
        waiting.lowest_left = waiting.highest_left = balance.left
        return [workload for _, workload in crossed]

    def _next_change(self, key: Key, balance: Balance, now: float) -> float:
        """If what runs now runs on."""
        moments = [math.inf]
        if balance.used or balance.held:
            moments.append(balance.budget.renewed_on(days.of(now)) * days.SECONDS)
        if balance.held > 0 and not balance.is_spent:
            threshold = balance.budget.limit if balance.is_low else balance.budget.warn_at
            moments.append(int(now) - (balance.used - threshold) // balance.held)
        waiting = self._waiting.get(key)
        if waiting and balance.held_uncommitted > 0 and (covered := waiting.within(balance.left)):
            (largest, _), _ = waiting.ascending[covered - 1]
            moments.append(int(now) + (balance.left - largest) // balance.held_uncommitted + 1)
        return min(moments)
