"""Following the ledger: UsageRecords that change, and budgets that run low, run out or are renewed."""

from sluiceway.api import days, usage_records
from sluiceway.core.inputs import catalog
from sluiceway.core.inputs.usage_specs import STOP, USE_IDLE_QUOTA, Budget
from sluiceway.core.policy import budgets
from sluiceway.core.state.cluster_state import ClusterState
from sluiceway.core.state.queues import ClusterQueueState
from sluiceway.core.state.workload_state import WorkloadState
from sluiceway.core.sync import backlog
from sluiceway.core.usage import tally


def follow_record(state: ClusterState, change: catalog.Change) -> None:
    if (ledger := state.ledger) is None:
        return
    old, new = (each and usage_records.read(each) for each in (change.old, change.new))
    if not (record := new or old):
        return
    for name in ledger.put(old, new):
        if queue := state.forest.queues.get(name):
            queue.budgets_reviewed_on = -1
            state.review_budgets(queue, state.clock())
    awaiting = ledger.accounts[record.local_key].awaited_by
    state.due_writes.update(dict.fromkeys(awaiting))
    awaiting.clear()


def _is_over(queue: ClusterQueueState, workload: WorkloadState) -> bool:
    """As of the latest review. One that merely has too little left for its declared run time is not found here."""
    return any(
        queue.low_budgets.get((budget.name, tally.subject(budget.scope, workload.local_key, workload.record.submitter)))
        for budget in queue.policy.budgets
        if budget.when_spent == USE_IDLE_QUOTA
    )


def review_budgets(state: ClusterState, queue: ClusterQueueState) -> None:
    now, before = state.clock(), queue.low_budgets
    renewed, queue.budgets_reviewed_on = queue.budgets_reviewed_on != days.of(now), days.of(now)
    queue.low_budgets, ran_out = {}, set()
    renewing: dict[str, Budget] = {}
    for balance in budgets.in_use(queue, now):
        key = balance.budget.name, balance.subject
        if balance.is_low:
            queue.low_budgets[key] = balance.is_spent
            for observer in state.observers if key not in before or balance.is_spent > before[key] else ():
                observer.budget_is_low(queue.name, balance)
            if balance.is_spent and (renewed or not before.get(key)):
                ran_out.add(balance.budget.when_spent)
        if balance.held:
            state.review_budgets(queue, budgets.next_threshold(balance, now))
        if balance.used or balance.held:
            renewing[balance.budget.name] = balance.budget
    for budget in renewing.values():
        state.review_budgets(queue, budget.renewed_on(days.of(now)) * days.SECONDS)
    if STOP in ran_out:
        state.due_writes.update(dict.fromkeys(queue.reserving))
    if USE_IDLE_QUOTA in ran_out:
        waiting = (workload for each in queue.pending.in_order() for workload in each.members)
        backlog.add(state, (each for each in waiting if not each.standing.over_budget and _is_over(queue, each)))
    backlog.add(state, (each for each in queue.over_budget.values() if not _is_over(queue, each)))
    if renewed and queue.tree:
        queue.tree.wakeups.stale[queue] = None
        state.mark_dirty(queue, freed=True)
