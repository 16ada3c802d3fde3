"""What a budget allows. A workload that declares its run time needs all of that to be left, and any other something."""

from collections.abc import Hashable, Iterator, Mapping
from dataclasses import dataclass

from sluiceway.api import days, records
from sluiceway.core import run_time
from sluiceway.core.inputs.policy_specs import STOP, USE_IDLE_QUOTA, Budget
from sluiceway.core.pending import other_flavors
from sluiceway.core.pending_reasons import Cause
from sluiceway.core.requests import charges
from sluiceway.core.rules.budgets.balances import Balance, Commitment, Commitments, Shortfall
from sluiceway.core.rules.budgets.reviews import Key, Reviews
from sluiceway.core.rules.user_pool import UserPool
from sluiceway.core.state.cluster_state import ClusterState
from sluiceway.core.state.queues import ClusterQueueState, QueueRule
from sluiceway.core.state.rule import Obstacle
from sluiceway.core.state.workload_state import Standing, WorkloadState
from sluiceway.core.usage import tally


@dataclass(frozen=True, slots=True)
class _Left:
    budgets: "Budgets"
    key: Key
    blocks_queue = False

    def offered(self, now: float) -> float:
        return self.budgets.balance(self.key, now).left


class Budgets(QueueRule):
    def __init__(self, state: ClusterState, queue: ClusterQueueState, pool: UserPool | None) -> None:
        self._state = state
        self._queue = queue
        self._budgets = {budget.name: budget for budget in queue.policy.budgets}
        self._scopes = {budget.scope for budget in queue.policy.budgets}
        self._commitments = Commitments()
        self._reviews = Reviews(state, queue, self.balance)
        self._pool = pool if "User" in self._scopes else None
        if self._pool:
            self._pool.reviewers[queue.name] = self._review_user

    def standing(self, workload: WorkloadState, since: float, now: float) -> Standing | None:
        assert workload.requests is not None
        for balance, _ in self.shortfalls(workload, workload.requests.total, now):
            if balance.budget.when_spent == USE_IDLE_QUOTA:
                return Standing(-charges.IDLE_ONLY_DROP, balance.budget.name)
        return None

    def tells_apart(self, workload: WorkloadState) -> Hashable:
        subjects = (tally.subject(scope, workload.local_key, workload.record.submitter) for scope in self._scopes)
        return self._declared_seconds(workload.record), self._is_paid_for(workload), *subjects

    def obstacle(
        self, queue: ClusterQueueState, workload: WorkloadState, counts: tuple[int, ...], now: float
    ) -> Obstacle | None:
        assert workload.requests is not None
        for shortfall in self.shortfalls(workload, workload.requests.total_at(counts), now):
            if shortfall.balance.budget.holds_back:
                need = _Left(self, (shortfall.balance.budget.name, shortfall.balance.subject))
                return Obstacle(shortfall.reason, False, need, shortfall.needed)
        return None

    def against_longer_run(self, queue: ClusterQueueState, workload: WorkloadState, end: float, now: float) -> str:
        if workload.charge is None or workload.charge.idle_only:
            return ""
        held = charges.by_resource(workload.charge.usage)
        set_aside_until = run_time.end(queue, workload, now) if workload.record.max_run_seconds else now
        for balance in self.over(workload, now):
            if held.get(balance.budget.resource, 0) * int(end - set_aside_until) > max(0, balance.left):
                return f"budget {balance.budget.name} of {balance.owner} has too little left"
        return ""

    def evicts(self, workload: WorkloadState, now: float) -> tuple[str, str] | None:
        held = charges.by_resource(workload.charge.usage) if workload.charge and not workload.leaving else {}
        for balance in self.over(workload, now):
            if balance.budget.when_spent == STOP and balance.is_spent and held.get(balance.budget.resource):
                return Cause.BUDGET_SPENT.value, f"Budget {balance.budget.name} of {balance.owner} is spent"
        return None

    def changed(self, queue: ClusterQueueState, workload: WorkloadState, now: float) -> bool:
        asks = {}
        if workload.requests and workload.equivalence_class and workload.equivalence_class.lane.owner is queue.pending:
            least = workload.requests.total_at(tuple(pod_set.min_count for pod_set in workload.requests.pod_sets))
            for key in self._keys(workload):
                budget = self._budgets[key[0]]
                if needed := self._needed(workload, budget, least if budget.holds_back else workload.requests.total):
                    asks[key] = needed
        self._reviews.waits(workload, asks, now)
        commitment = self._commitment(workload)
        if not self._commitments.put(workload.uid, commitment):
            return False
        if self._pool:
            self._pool.commitments.put(workload.uid, commitment)
            self._pool.user_changed(workload.record.submitter, queue)
        self.usage_changed(queue, workload, int(now))
        return True

    def usage_changed(self, queue: ClusterQueueState, workload: WorkloadState | None, since: int) -> None:
        if workload:
            self._reviews.due.update(dict.fromkeys(self._keys(workload)))
        else:
            self._reviews.day = None

    def catch_up(self, now: float) -> Iterator[WorkloadState | None]:
        if self._reviews.day != days.of(now):
            self._reviews.start_day(days.of(now), self._keys_in_use(now))
        return self._reviews.run(now)

    def balance(self, key: Key, now: float) -> Balance:
        name, subject = key
        budget = self._budgets[name]
        if self._pool and budget.scope == "User":
            commitments = self._pool.commitments
            used, held = self._pool.used(_window(budget, now), subject, budget.resource, int(now))
        else:
            commitments = self._commitments
            in_queue = self._tally(budget, now)
            used = in_queue.used((subject, budget.resource), int(now))
            held = in_queue.held.get((subject, budget.resource), 0)
        owner = f"ClusterQueue {self._queue.name}"
        if budget.scope != "ClusterQueue":
            owner = f"LocalQueue {subject}" if budget.scope == "LocalQueue" else records.named_user(subject)
        return Balance(
            budget,
            subject,
            owner,
            used,
            commitments.left(budget.scope, subject, budget.resource, int(now)),
            held,
            held - commitments.running(budget.scope, subject, budget.resource),
        )

    def over(self, workload: WorkloadState, now: float) -> Iterator[Balance]:
        """Those that apply to it, whatever it asks for."""
        return (self.balance(key, now) for key in self._keys(workload))

    def in_use(self, now: float) -> Iterator[Balance]:
        return (self.balance(key, now) for key in self._keys_in_use(now))

    def shortfalls(self, workload: WorkloadState, amounts: Mapping[str, int], now: float) -> Iterator[Shortfall]:
        for balance in self.over(workload, now):
            needed = self._needed(workload, balance.budget, amounts)
            if needed and needed > balance.left:
                yield Shortfall(balance, needed)

    def _review_user(self, user: str | None) -> None:
        if user is None:
            self._reviews.day = None
            return
        budgets = (budget for budget in self._budgets.values() if budget.scope == "User" and budget.covers(user))
        self._reviews.due.update({(budget.name, user): None for budget in budgets})

    def _needed(self, workload: WorkloadState, budget: Budget, amounts: Mapping[str, int]) -> int:
        amount = 0 if self._is_paid_for(workload) else amounts.get(budget.resource, 0)
        return amount and (amount * self._declared_seconds(workload.record) or 1)

    def _keys(self, workload: WorkloadState) -> Iterator[Key]:
        for budget in self._budgets.values():
            subject = tally.subject(budget.scope, workload.local_key, workload.record.submitter)
            if budget.covers(subject):
                yield budget.name, subject

    def _keys_in_use(self, now: float) -> Iterator[Key]:
        """Of a budget for each LocalQueue or user, those that it names or that have used some."""
        for budget in self._budgets.values():
            used = self._tally(budget, now).keys()
            users = filter(budget.covers, (subject for subject, resource in used if resource == budget.resource))
            subjects = [""] if budget.scope == "ClusterQueue" else sorted(budget.names) or users
            yield from ((budget.name, subject) for subject in subjects)

    def _declared_seconds(self, record: records.Workload) -> int:
        return max(0, int(run_time.left(self._queue, record))) if record.max_run_seconds else 0

    def _is_paid_for(self, workload: WorkloadState) -> bool:
        """Whether it is a variant, of a parent for which the whole run is set aside already."""
        parent = other_flavors.parent_of(self._state, workload) if self._state.families.by_parent else None
        return bool(parent and parent.record.max_run_seconds and parent.charge and not parent.charge.idle_only)

    def _commitment(self, workload: WorkloadState) -> Commitment | None:
        holding = workload.held_quota or workload.charge
        seconds = self._declared_seconds(workload.record)
        if not (holding and holding.queue == self._queue.name and seconds):
            return None
        if (workload.charge and workload.charge.idle_only) or self._is_paid_for(workload):
            return None
        started_at = workload.metered.start if workload.metered else None
        amounts = charges.by_resource(holding.usage)
        return Commitment(workload.local_key, workload.record.submitter, amounts, seconds, started_at)

    def _tally(self, budget: Budget, now: float) -> tally.Tally:
        assert self._queue.ledger is not None
        return self._queue.ledger.tally(self._queue.name, _window(budget, now), int(now))


def _window(budget: Budget, now: float) -> tally.Window:
    return tally.Window(budget.scope, budget.first_day(days.of(now)))
