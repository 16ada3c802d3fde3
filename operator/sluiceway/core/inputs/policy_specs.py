"""A QueuePolicy, read into integers and checked."""

import dataclasses
import math
from collections.abc import Callable
from dataclasses import dataclass, field

from sluiceway.api import checkpoints, days, models, quantity
from sluiceway.core.inputs import specs
from sluiceway.core.inputs.specs import InvalidSpecError

USE_IDLE_QUOTA = "UseIdleQuota"
STOP = "Stop"
WARN = "Warn"
WITHOUT_LEDGER = "budgets, fairShare and limits.perUser have no effect, since sluiceway.usage.enable is not set"

_REMEMBERED_HALF_LIVES = 4
_REMEMBERED_DAYS = 90


@dataclass(frozen=True, slots=True)
class Budget:
    name: str
    scope: str
    names: frozenset[str]  # with none, it is for each LocalQueue or user
    besides: frozenset[str]  # those that have a budget of their own in its place
    resource: str
    limit: int  # quota times seconds
    warn_at: int
    period: str | int  # of the calendar, or so many rolling days
    when_spent: str

    @property
    def holds_back(self) -> bool:
        return self.when_spent not in (USE_IDLE_QUOTA, WARN)

    def covers(self, subject: str) -> bool:
        return subject in self.names if self.names else subject not in self.besides

    def first_day(self, today: int) -> int:
        return today - self.period + 1 if isinstance(self.period, int) else days.period(self.period, today)[0]

    def renewed_on(self, today: int) -> int:
        """The next day on which some usage stops counting."""
        return today + 1 if isinstance(self.period, int) else days.period(self.period, today)[1]


@dataclass(frozen=True, slots=True)
class Aging:
    to_priority: int
    seconds: int


@dataclass(frozen=True, slots=True)
class Resumable:
    checkpoint: int | None = None  # for workloads that say nothing; 0 is on SIGTERM
    restart: int | None = None
    turn: int | None = None
    makes_room: bool = False


@dataclass(frozen=True, slots=True)
class Limit:
    running: float = math.inf
    resources: dict[str, int] = field(default_factory=dict)


@dataclass(frozen=True, slots=True)
class Policy:
    name: str = ""
    has_selector: bool = False
    reserve_after: int | None = None
    at_own_risk: bool = False
    smallest_first: bool = False
    predicts: bool = False
    resumable: Resumable | None = None
    default_run: int | None = None
    max_run: int | None = None
    min_run: int = 0
    queue_limit: Limit | None = None
    local_limit: Limit | None = None
    node_shares: tuple[models.NodeShare, ...] = ()
    aging: Aging | None = None
    # These need the ledger.
    user_limit: Limit | None = None
    budgets: tuple[Budget, ...] = ()
    user_turns: bool = False
    past_borrowing: bool = False
    half_life: int = 7

    @property
    def needs_ledger(self) -> bool:
        return bool(self.user_limit or self.budgets or self.user_turns or self.past_borrowing)

    @property
    def pools_users(self) -> bool:
        """Whether what a user does in one of its queues counts in the others."""
        return self.has_selector and bool(self.user_limit or any(budget.scope == "User" for budget in self.budgets))

    @property
    def lets_others_pass(self) -> bool:
        """Whether a reservation does for a blocked head what StrictFIFO would."""
        return self.reserve_after is not None

    @property
    def displaces(self) -> bool:
        """Whether a workload may take the place of others that the queue's preemption policy leaves alone."""
        return self.at_own_risk or bool(self.resumable and (self.resumable.turn or self.resumable.makes_room))

    def without_ledger(self) -> "Policy":
        return dataclasses.replace(self, user_limit=None, budgets=(), user_turns=False, past_borrowing=False)

    def remembers_from(self, today: int) -> int:
        return today - min(_REMEMBERED_HALF_LIVES * self.half_life, _REMEMBERED_DAYS)


NO_POLICY = Policy()


def read(spec: models.QueuePolicySpec) -> Policy:
    run, limits = spec.run_time or models.RunTime(), spec.limits or models.Limits()
    sharing, aging = spec.fair_share or models.FairShare(), spec.aging
    return Policy(
        reserve_after=spec.backfill.reserve_after_seconds if spec.backfill else None,
        at_own_risk=spec.backfill is not None and spec.backfill.at_own_risk,
        predicts=spec.backfill is not None and spec.backfill.predict_run_times,
        smallest_first=spec.backfill is not None and spec.backfill.smallest_first,
        resumable=_resumable(spec.resumable) if spec.resumable else None,
        default_run=run.default_seconds,
        max_run=run.max_seconds,
        min_run=run.min_seconds or 0,
        queue_limit=_limit("spec.limits.queue", limits.queue),
        local_limit=_limit("spec.limits.perLocalQueue", limits.per_local_queue),
        node_shares=spec.node_shares,
        aging=Aging(aging.to_priority, _within("spec.aging.seconds", aging.seconds, 10)) if aging else None,
        user_limit=_limit("spec.limits.perUser", limits.per_user),
        budgets=tuple(_budget(each, spec.budgets) for each in spec.budgets),
        user_turns=sharing.users,
        past_borrowing=sharing.past_borrowing,
        half_life=_within("spec.fairShare.halfLifeDays", sharing.half_life_days, 1, 30),
    )


def asks_for_ledger(spec: models.QueuePolicySpec) -> bool:
    sharing = spec.fair_share or models.FairShare()
    return bool(spec.budgets or sharing.users or sharing.past_borrowing or (spec.limits and spec.limits.per_user))


def _resumable(spec: models.Resumable) -> Resumable:
    def seconds(field: str, text: str | None, read: Callable[[str], int]) -> int | None:
        try:
            return None if text is None else read(text)
        except ValueError as error:
            raise InvalidSpecError(f"spec.resumable.{field}: {error}") from error

    return Resumable(
        checkpoint=seconds("checkpoint", spec.checkpoint, checkpoints.checkpoint_seconds),
        restart=seconds("restart", spec.restart, checkpoints.restart_seconds),
        turn=None if spec.turn_seconds is None else _within("spec.resumable.turnSeconds", spec.turn_seconds, 1),
        makes_room=spec.make_room,
    )


def _budget(budget: models.Budget, all_budgets: tuple[models.Budget, ...]) -> Budget:
    def measure(each: models.Budget) -> tuple[str, str, str | int]:
        return each.scope, each.resource, each.rolling_days or each.period or "Month"

    path = f"spec.budgets[{budget.name}]"
    if budget.rolling_days is not None:
        _within(f"{path}.rollingDays", budget.rolling_days, 1, _REMEMBERED_DAYS)
        if budget.period:
            raise InvalidSpecError(f"{path}.rollingDays: cannot be set beside period")
    if budget.names and budget.scope == "ClusterQueue":
        raise InvalidSpecError(f"{path}.names: needs the scope LocalQueue or User")
    if budget.scope == "LocalQueue" and not all("/" in name for name in budget.names):
        raise InvalidSpecError(f"{path}.names: write each LocalQueue as namespace/name")
    limit = quantity.from_nanos(budget.resource, specs.nanos(f"{path}.hours", budget.hours) * 3600)
    return Budget(
        name=budget.name,
        scope=budget.scope,
        names=frozenset(budget.names),
        besides=frozenset(name for each in all_budgets if measure(each) == measure(budget) for name in each.names),
        resource=budget.resource,
        limit=limit,
        warn_at=-(-limit * _within(f"{path}.warnAtPercent", budget.warn_at_percent, 1, 100) // 100),
        period=measure(budget)[2],
        when_spent=budget.when_spent,
    )


def _within(path: str, value: int, least: int, most: int = 2**31 - 1) -> int:
    """The API server checks the same, but a file for `simulate` has not been through it."""
    if not least <= value <= most:
        raise InvalidSpecError(f"{path}: must be from {least} to {most}")
    return value


def _limit(path: str, limit: models.Limit | None) -> Limit | None:
    if limit is None:
        return None
    resources = {name: specs.amount(f"{path}.resources.{name}", name, value) for name, value in limit.resources.items()}
    return Limit(math.inf if limit.running_workloads is None else limit.running_workloads, resources)
