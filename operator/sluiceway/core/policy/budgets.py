"""A QueuePolicy's budgets: how much of each is left, and whether that is enough for a workload.

Amounts here are quota times seconds. A workload that declares its run time needs all of that to be left, and holds it
from its admission on. Any other needs only that something is left.
"""

import math
from collections.abc import Iterator, Mapping
from typing import NamedTuple

from sluiceway.api import days, records
from sluiceway.core.inputs.usage_specs import USE_IDLE_QUOTA, Budget
from sluiceway.core.pending_reasons import Cause, PendingReason
from sluiceway.core.policy import run_time
from sluiceway.core.requests import charges
from sluiceway.core.state.commitments import Balance, Commitment
from sluiceway.core.state.queues import ClusterQueueState
from sluiceway.core.state.workload_state import WorkloadState
from sluiceway.core.usage import tally


class Shortfall(NamedTuple):
    balance: Balance
    needed: int

    @property
    def reason(self) -> PendingReason:
        budget, owner = self.balance.budget, self.balance.owner
        if self.needed > budget.limit > 0:
            what = f"For its declared run time it needs more {budget.resource} than the whole budget {budget.name}"
            return PendingReason(Cause.BUDGET_SPENT, f"{what} of {owner}")
        left = "too little" if self.needed > 1 else "no"
        return PendingReason(Cause.BUDGET_SPENT, f"Budget {budget.name} of {owner} has {left} {budget.resource} left")


def balance(queue: ClusterQueueState, budget: Budget, subject: str, now: float) -> Balance:
    return _balance(queue, budget, subject, _tally(queue, budget, now), now)


def _balance(queue: ClusterQueueState, budget: Budget, subject: str, used: tally.Tally, now: float) -> Balance:
    key = subject, budget.resource
    committed = queue.commitments.left(budget.scope, subject, budget.resource, int(now))
    owner = f"ClusterQueue {queue.name}"
    if budget.scope != "ClusterQueue":
        owner = f"LocalQueue {subject}" if budget.scope == "LocalQueue" else records.named_user(subject)
    return Balance(budget, subject, owner, used.used(key, int(now)), committed, used.held.get(key, 0))


def over(queue: ClusterQueueState, workload: WorkloadState, now: float) -> Iterator[Balance]:
    """Those that apply to it, whatever it asks for."""
    for budget in queue.policy.budgets:
        if budget.covers(subject := tally.subject(budget.scope, workload.local_key, workload.record.submitter)):
            yield balance(queue, budget, subject, now)


def in_use(queue: ClusterQueueState, now: float) -> Iterator[Balance]:
    """Of a budget for each LocalQueue or user, those that it names or that have used some."""
    for budget in queue.policy.budgets:
        used = _tally(queue, budget, now)
        users = (subject for subject, resource in used.keys() if resource == budget.resource)  # noqa: SIM118
        for subject in [""] if budget.scope == "ClusterQueue" else sorted(budget.names) or filter(budget.covers, users):
            yield _balance(queue, budget, subject, used, now)


def shortfalls(
    queue: ClusterQueueState, workload: WorkloadState, amounts: Mapping[str, int], now: float
) -> Iterator[Shortfall]:
    seconds = declared_seconds(queue, workload.record)
    for each in over(queue, workload, now):
        if (amount := amounts.get(each.budget.resource)) and (needed := amount * seconds or 1) > each.left:
            yield Shortfall(each, needed)


def obstacle(
    queue: ClusterQueueState, workload: WorkloadState, amounts: Mapping[str, int], now: float
) -> Shortfall | None:
    """One for which it must wait."""
    return next((each for each in shortfalls(queue, workload, amounts, now) if each.balance.budget.holds_back), None)


def exceeded(queue: ClusterQueueState, workload: WorkloadState, amounts: Mapping[str, int], now: float) -> str:
    """The name of a budget for which it may use only idle quota, or nothing."""
    lacking = (each.balance.budget for each in shortfalls(queue, workload, amounts, now))
    return next((budget.name for budget in lacking if budget.when_spent == USE_IDLE_QUOTA), "")


def declared_seconds(queue: ClusterQueueState, record: records.Workload) -> int:
    return max(0, int(run_time.left(queue, record))) if record.max_run_seconds else 0


def commitment(queue: ClusterQueueState, workload: WorkloadState) -> Commitment | None:
    charge, seconds = workload.charge, declared_seconds(queue, workload.record)
    holding = workload.held_quota or charge
    if not (holding and seconds) or (charge and charge.over_budget):
        return None
    started_at = workload.metered.start if workload.metered else None
    amounts = charges.by_resource(holding.usage)
    return Commitment(queue.name, workload.local_key, workload.record.submitter, amounts, seconds, started_at)


def next_threshold(found: Balance, now: float) -> float:
    """When it will be low or spent, if what runs now runs on."""
    ahead = [each - found.used for each in (found.budget.warn_at, found.budget.limit) if each > found.used]
    return int(now) - (-min(ahead) // found.held) if ahead and found.held > 0 else math.inf


def _tally(queue: ClusterQueueState, budget: Budget, now: float) -> tally.Tally:
    assert queue.ledger is not None
    return queue.ledger.tally(queue.name, tally.Window(budget.scope, budget.first_day(days.of(now))), int(now))
