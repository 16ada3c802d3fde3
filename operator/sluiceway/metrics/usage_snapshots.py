"""The part of a scrape's snapshot that comes from the usage ledger."""

import heapq
import itertools
from dataclasses import dataclass, field

from sluiceway.api import days, limits, usage_records
from sluiceway.core import view


@dataclass
class Usage:
    balances: list[tuple[str, view.Balance]] = field(default_factory=list)  # with the ClusterQueue
    this_month: list[usage_records.UsageRecord] = field(default_factory=list)
    past_borrowing: dict[str, float] = field(default_factory=dict)
    unwritten_seconds: float | None = None


def take(world: view.ClusterState, now: float) -> Usage:
    if world.ledger is None or not world.leading:
        return Usage()
    accounts, month = world.ledger.accounts.values(), days.month_of(days.of(now))
    queues = [queue for queue in world.forest.queues.values() if queue.model]
    oldest = min((since for each in accounts if (since := each.uncounted_since()) is not None), default=now)
    return Usage(
        [(queue.name, balance) for queue in queues if queue.policy.budgets for balance in _balances(queue, now)],
        [record for account in accounts for record in account.of_month(month) if not record.reservation],
        {queue.name: queue.handicap / 1000 for queue in queues if queue.policy.past_borrowing},
        max(0.0, now - oldest),
    )


def _balances(queue: view.ClusterQueueState, now: float) -> list[view.Balance]:
    found: list[view.Balance] = []
    for budget, group in itertools.groupby(view.balances_in_use(queue, now), lambda each: each.budget):
        balances = list(group)
        of_anyone = budget.scope == "User" and not budget.names
        found += heapq.nlargest(limits.USERS_WITH_SERIES, balances, lambda each: each.used) if of_anyone else balances
    return found
