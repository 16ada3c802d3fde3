"""A QueuePolicy's budgets and aging, in the form that the rules use."""

from dataclasses import dataclass

from sluiceway.api import days

USE_IDLE_QUOTA, STOP, WARN = "UseIdleQuota", "Stop", "Warn"

AGING_STEPS = 10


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
    """In steps, so that a workload moves in its queue only a few times, however long it waits."""

    to_priority: int
    seconds: int

    def priority(self, own: int, waited: float) -> int:
        return own + max(0, self.to_priority - own) * self._steps(waited) // AGING_STEPS

    def next_step(self, own: int, waited: float) -> int | None:
        """As a time waited."""
        steps = self._steps(waited)
        return -(-(steps + 1) * self.seconds // AGING_STEPS) if own < self.to_priority and steps < AGING_STEPS else None

    def _steps(self, waited: float) -> int:
        return min(AGING_STEPS, max(0, int(waited)) * AGING_STEPS // self.seconds)
