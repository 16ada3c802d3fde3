"""How a budget stands, in quota times seconds. A declared run time *commits* what the workload has yet to use."""

from typing import NamedTuple

from sluiceway.core.inputs.policy_specs import Budget
from sluiceway.core.pending_reasons import Cause, PendingReason
from sluiceway.core.state import totals
from sluiceway.core.usage import tally

_SCOPES = "ClusterQueue", "LocalQueue", "User"


class Balance(NamedTuple):
    """One budget, for one LocalQueue or user or for the whole queue."""

    budget: Budget
    subject: str
    owner: str
    used: int
    committed: int
    held: int  # the amount by which `used` grows each second
    held_uncommitted: int  # and by which `left` falls

    @property
    def left(self) -> int:
        return self.budget.limit - self.used - self.committed

    @property
    def is_spent(self) -> bool:
        return self.used >= self.budget.limit

    @property
    def is_low(self) -> bool:
        return self.used >= self.budget.warn_at


class Shortfall(NamedTuple):
    balance: Balance
    needed: int

    @property
    def reason(self) -> PendingReason:
        budget = self.balance.budget
        owner = self.balance.owner
        if self.needed > budget.limit > 0:
            what = f"For its declared run time it needs more {budget.resource} than the whole budget {budget.name}"
            return PendingReason(Cause.BUDGET_SPENT, f"{what} of {owner}")
        left = "too little" if self.needed > 1 else "no"
        return PendingReason(Cause.BUDGET_SPENT, f"Budget {budget.name} of {owner} has {left} {budget.resource} left")


class Commitment(NamedTuple):
    local: str
    user: str
    amounts: dict[str, int]
    seconds: int
    started_at: int | None


class Commitments:
    def __init__(self) -> None:
        self._by_uid: dict[str, Commitment] = {}
        # What is left at a time is `_base` less `_running` times that time.
        self._base: dict[tuple[str, str, str], int] = {}
        self._running: dict[tuple[str, str, str], int] = {}

    def put(self, uid: str, made: Commitment | None) -> bool:
        """True if it differs from the one before."""
        before = self._by_uid.pop(uid, None)
        if before:
            self._add(before, -1)
        if made:
            self._by_uid[uid] = made
            self._add(made, 1)
        return made != before

    def left(self, scope: str, subject: str, resource: str, now: int) -> int:
        return max(0, self._base.get((scope, subject, resource), 0) - self.running(scope, subject, resource) * now)

    def running(self, scope: str, subject: str, resource: str) -> int:
        return self._running.get((scope, subject, resource), 0)

    def _add(self, made: Commitment, sign: int) -> None:
        for scope in _SCOPES:
            subject = tally.subject(scope, made.local, made.user)
            amounts = {(scope, subject, resource): amount for resource, amount in made.amounts.items()}
            totals.bump_all(self._base, amounts, sign * (made.seconds + (made.started_at or 0)))
            if made.started_at is not None:
                totals.bump_all(self._running, amounts, sign)
