"""Budgets, and the usage ledger. These have series only with `sluiceway.usage.enable`."""

import collections
from collections.abc import Callable

from sluiceway.api import quantity, usage_records
from sluiceway.core import view
from sluiceway.metrics import families
from sluiceway.metrics.families import Rows
from sluiceway.metrics.snapshots import Snapshot

TABLE = families.Table("Usage and budgets", leader_only=True)

_OF_A_BALANCE = "cluster_queue budget subject resource"


def _hours(resource: str, amount: int) -> float:
    return amount / (3600 * quantity.scale(resource))


def _by_balance(seen: Snapshot, amount: Callable[[view.Balance], int]) -> Rows:
    for queue, each in seen.usage.balances:
        resource = each.budget.resource
        yield (queue, each.budget.name, each.subject, resource), _hours(resource, amount(each))


def _this_month(seen: Snapshot, amounts: Callable[[usage_records.UsageRecord], usage_records.ByDay]) -> Rows:
    sums = collections.Counter[tuple[str, str, str]]()
    for record in seen.usage.this_month:
        local_key = record.local_key
        for series in record.used:
            sums[series.queue, local_key, series.resource] += sum(amounts(record).get(series, ()))
    return (((queue, local_key, name), _hours(name, total)) for (queue, local_key, name), total in sums.items())


@TABLE.reads("sluiceway_budget_hours", _OF_A_BALANCE)
def _limit(seen: Snapshot) -> Rows:
    """A budget, in core-hours, byte-hours or device-hours. `subject` is its LocalQueue or user, or empty. Of a budget
    for each user, only the 20 who have used most have series."""
    return _by_balance(seen, lambda each: each.budget.limit)


@TABLE.reads("sluiceway_budget_used_hours", _OF_A_BALANCE)
def _used(seen: Snapshot) -> Rows:
    """How much of it is used in the present period. Queues of one policy each give a user's total over them all."""
    return _by_balance(seen, lambda each: each.used)


@TABLE.reads("sluiceway_budget_warning", "cluster_queue budget subject state")
def _warning(seen: Snapshot) -> Rows:
    """1 for a budget that has passed its `warnAtPercent`. `state` is `Low` or `Spent`."""
    for queue, each in seen.usage.balances:
        if each.is_low:
            yield (queue, each.budget.name, each.subject, "Spent" if each.is_spent else "Low"), 1


@TABLE.reads("sluiceway_usage_month_hours", "cluster_queue queue resource")
def _month(seen: Snapshot) -> Rows:
    """What the ledger has for a LocalQueue in this calendar month. A restart does not reset it."""
    return _this_month(seen, lambda record: record.used)


@TABLE.reads("sluiceway_usage_month_preempted_hours", "cluster_queue queue resource")
def _month_preempted(seen: Snapshot) -> Rows:
    """The hours of its runs that a preemption ended this month."""
    return _this_month(seen, lambda record: record.preempted)


@TABLE.reads("sluiceway_usage_unwritten_seconds", "")
def _unwritten(seen: Snapshot) -> Rows:
    """The age of the oldest usage that is not yet in a UsageRecord. It stays near `usage.flushInterval`."""
    return [] if seen.usage.unwritten_seconds is None else [((), round(seen.usage.unwritten_seconds, 3))]


@TABLE.reads("sluiceway_past_borrowing_ratio", "cluster_queue")
def _past_borrowing(seen: Snapshot) -> Rows:
    """With `fairShare.pastBorrowing`: the part of its cohort that the queue has borrowed lately, on average."""
    return (((queue,), ratio) for queue, ratio in seen.usage.past_borrowing.items())
