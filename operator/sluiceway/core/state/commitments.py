"""How a budget stands. A workload that declares its run time has *committed* what it has yet to use."""

from typing import NamedTuple

from sluiceway.core.inputs.usage_specs import Budget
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

    @property
    def left(self) -> int:
        return self.budget.limit - self.used - self.committed

    @property
    def is_spent(self) -> bool:
        return self.used >= self.budget.limit

    @property
    def is_low(self) -> bool:
        return self.used >= self.budget.warn_at


class Commitment(NamedTuple):
    queue: str
    local: str
    user: str
    amounts: dict[str, int]
    seconds: int
    started_at: int | None


class Commitments:
    def __init__(self) -> None:
        # What is left at a time is `_base` less `_running` times that time.
        self._base: dict[tuple[str, str, str], int] = {}
        self._running: dict[tuple[str, str, str], int] = {}

    def add(self, made: Commitment, sign: int) -> None:
        for scope in _SCOPES:
            subject = tally.subject(scope, made.local, made.user)
            amounts = {(scope, subject, resource): amount for resource, amount in made.amounts.items()}
            totals.bump_all(self._base, amounts, sign * (made.seconds + (made.started_at or 0)))
            if made.started_at is not None:
                totals.bump_all(self._running, amounts, sign)

    def left(self, scope: str, subject: str, resource: str, now: int) -> int:
        key = scope, subject, resource
        return max(0, self._base.get(key, 0) - self._running.get(key, 0) * now)
