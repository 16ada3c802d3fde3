"""What `explain` and the metrics read from the rules' books."""

import math
from collections.abc import Iterable, Mapping

from sluiceway.core.rules.backfill.rule import Backfill
from sluiceway.core.rules.budgets.balances import Balance, Shortfall
from sluiceway.core.rules.budgets.rule import Budgets
from sluiceway.core.rules.limits import LimitInUse, Limits
from sluiceway.core.rules.min_run import MinRun
from sluiceway.core.rules.run_turns import RunTurns
from sluiceway.core.state.queues import ClusterQueueState, CohortTree
from sluiceway.core.state.rule import Hold
from sluiceway.core.state.workload_state import WorkloadState


def holds_over(queue: ClusterQueueState, now: float) -> list[Hold]:
    return [hold for rule in queue.rules for hold in rule.holds(queue, now)]


def reservations(tree: CohortTree) -> list[Hold]:
    """Those that bind other queues too, as of the latest decision."""
    found = (hold for rule in tree.rules if isinstance(rule, Backfill) for hold in rule.binding)
    return [hold for hold in found if hold.workload.equivalence_class]


def at_risk_for(queue: ClusterQueueState, workload: WorkloadState, now: float) -> list[WorkloadState]:
    """Those whose held quota a running workload uses at its own risk."""
    rule = next((rule for rule in queue.rules if isinstance(rule, Backfill)), None)
    if rule is None:
        return []
    owners = (hold.workload for hold in rule.holds(queue, now))
    return [owner for owner in owners if workload in rule.gives_way(queue, owner, now)]


def turn_level(queue: ClusterQueueState, workload: WorkloadState) -> int | None:
    """None if it takes no turns."""
    rule = queue.rule(RunTurns)
    return rule.level(workload) if rule else None


def takes_turns(queue: ClusterQueueState, workload: WorkloadState) -> bool:
    return turn_level(queue, workload) is not None


def rewind_turns(queue: ClusterQueueState, now: float) -> None:
    """A question about a later time leaves the books of turns at that time."""
    if rule := queue.rule(RunTurns):
        for workload in queue.reserving.values():
            rule.changed(queue, workload, now)


def safe_until(queue: ClusterQueueState, workload: WorkloadState) -> float:
    """From every preemptor."""
    rule = queue.rule(MinRun)
    return rule.protects(workload, workload) if rule else -math.inf


def limits_over(queue: ClusterQueueState, workload: WorkloadState) -> list[LimitInUse]:
    rule = queue.rule(Limits)
    return rule.in_use(workload) if rule else []


def balances_over(queue: ClusterQueueState, workload: WorkloadState, now: float) -> Iterable[Balance]:
    rule = queue.rule(Budgets)
    return rule.over(workload, now) if rule else ()


def balances_in_use(queue: ClusterQueueState, now: float) -> Iterable[Balance]:
    rule = queue.rule(Budgets)
    return rule.in_use(now) if rule else ()


def shortfalls(
    queue: ClusterQueueState, workload: WorkloadState, amounts: Mapping[str, int], now: float
) -> Iterable[Shortfall]:
    rule = queue.rule(Budgets)
    return rule.shortfalls(workload, amounts, now) if rule else ()
