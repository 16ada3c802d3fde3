"""Budgets, aging and sharing by past usage, in sentences."""

from collections.abc import Iterator

from sluiceway.api import days, names, records
from sluiceway.core import view
from sluiceway.insight import situation
from sluiceway.insight.shapes import Action, Remedy
from sluiceway.insight.text import words

_WHEN_SPENT = {
    "Wait": "then new work waits",
    "UseIdleQuota": "then only idle quota",
    "Stop": "then all work stops",
    "Warn": "only as a warning",
}


def rules(policy: view.Policy) -> list[str]:
    """They name no user and no LocalQueue, since anyone may be shown them."""
    found = []
    for budget in policy.budgets:
        scopes = {"ClusterQueue": "in all", "LocalQueue": "for each LocalQueue", "User": for_each_user(policy)}
        whose = f"for each of {len(budget.names)} named" if budget.names else scopes[budget.scope]
        period = f"in {budget.period} days" if isinstance(budget.period, int) else f"a {budget.period.lower()}"
        found.append(f"{_hours(budget, budget.limit)} {period} {whose}, {_WHEN_SPENT[budget.when_spent]}")
    if aging := policy.aging:
        found.append(f"waiting moves a workload up to priority {aging.to_priority} in {words.duration(aging.seconds)}")
    found += ["users take turns by recent usage"] * policy.user_turns
    return found + ["recent borrowing counts against it"] * policy.past_borrowing


def for_each_user(policy: view.Policy) -> str:
    return "for each user over all of the policy's queues" if policy.has_selector else "for each user"


def of_workload(seen: situation.Situation, entry: view.WorkloadState, queue: view.ClusterQueueState) -> Iterator[str]:
    record = entry.record
    asked = view.by_resource(entry.charge.usage) if entry.charge else entry.requests.total if entry.requests else {}
    for balance in view.balances_over(queue, entry, seen.now):
        if asked.get(balance.budget.resource):
            yield _balance(balance, seen.now)
    if over := entry.standing.idle_only or record.status.over_budget:
        yield f"It is over budget {over}, so it gets only idle quota, and is the first to be preempted."
    if entry.charge and not entry.assumed:
        return
    if entry.standing.boost > 0:
        place = record.priority + entry.standing.boost
        yield f"Having waited, it stands in the order as if its priority were {place}. It preempts only by its own."
    if queue.policy.user_turns:
        yield f"Among equal priorities, users who had less lately than {records.named_user(record.submitter)} go first."
    if queue.handicap >= 1:
        part = f"{queue.handicap / 10:.1f}%"
        yield f"ClusterQueue {queue.name} has lately borrowed {part} of its cohort. Those that borrowed less go first."


def remedies(
    seen: situation.Situation, entry: view.WorkloadState, queue: view.ClusterQueueState | None
) -> Iterator[Remedy]:
    """For a workload that waits for a budget."""
    asked = entry.requests.total if entry.requests and seen.complete else {}
    if queue is None:
        return
    for balance, needed in view.shortfalls(queue, entry, asked, seen.now):
        if not (budget := balance.budget).holds_back:
            continue
        if needed <= budget.limit:
            yield Remedy(Action.WAIT, f"Wait for budget {budget.name} to be renewed {_renewal(budget, seen.now)}.")
        if (seconds := balance.left // asked[budget.resource]) > 0:
            text = f"Budget {budget.name} has {seconds} seconds left for it. Declare no more in {names.MAX_EXEC_TIME}."
            yield Remedy(Action.FIX, text)
    yield Remedy(Action.RAISE_QUOTA, f"An admin can raise the budget in QueuePolicy {queue.policy.name}.")


def _balance(balance: view.Balance, now: float) -> str:
    budget = balance.budget
    used = f"{words.hours(budget.resource, balance.used)} of {_hours(budget, budget.limit)} are used"
    if balance.committed:
        used += f", and {words.hours(budget.resource, balance.committed)} more are set aside for declared run times"
    return f"In budget {budget.name} of {balance.owner}, {used}. It is renewed {_renewal(budget, now)}."


def _renewal(budget: view.Budget, now: float) -> str:
    if isinstance(budget.period, int):
        return f"day by day, as usage becomes {words.counted(budget.period, 'day')} old"
    return f"on {days.date(budget.renewed_on(days.of(now)))} (UTC)"


def _hours(budget: view.Budget, amount: int) -> str:
    return f"{words.hours(budget.resource, amount)} {words.hour_unit(budget.resource)[0]} of {budget.resource}"
