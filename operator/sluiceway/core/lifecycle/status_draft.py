"""A Workload's status while the life cycle's rules edit it, and the edits that several rules share."""

from typing import Any

import msgspec

from sluiceway.api import conditions, models, records
from sluiceway.core import admission_checks, pending_reasons
from sluiceway.core.pending_reasons import Cause
from sluiceway.core.state import phases

MAX_RUN_EXCEEDED = "MaximumExecutionTimeExceeded"


class Draft:
    def __init__(self, record: records.Workload, now: float) -> None:
        self.record, self.status, self.now = record, record.status, now
        self.next_look: float | None = None

    def is_true(self, kind: str) -> models.Condition | None:
        return conditions.true(self.status.conditions, kind)

    def condition(self, kind: str) -> models.Condition | None:
        return conditions.find(self.status.conditions, kind)

    def update(self, **fields: Any) -> None:
        self.status = msgspec.structs.replace(self.status, **fields)

    def put(self, kind: str, is_true: bool, reason: str, message: str, *, at: float | None = None) -> None:
        before, now = self.status.conditions, self.now if at is None else at
        after = conditions.put(before, kind, is_true, reason, message, now=now, generation=self.record.generation)
        if after is not before:
            self.update(conditions=after)

    def passed(self, moment: float) -> bool:
        """Whether the moment has come. If not, the workload is looked at again then."""
        if moment > self.now:
            self.next_look = min(moment, self.next_look or moment)
        return moment <= self.now

    def evict(self, reason: str, message: str, cause: str = "") -> None:
        """Mark the workload. Its quota stays charged until it is released."""
        shown = phases.DEACTIVATED_DUE_TO + cause if reason == phases.DEACTIVATED and cause else reason
        self.put(conditions.EVICTED, True, shown, message)
        stats = self.status.scheduling_stats or models.SchedulingStats()
        counts = {(each.reason, each.underlying_cause): each.count for each in stats.evictions}
        counts[reason, cause] = models.one_more(counts.get((reason, cause)))
        evictions = tuple(models.EvictionCount(reason=r, underlying_cause=c, count=n) for (r, c), n in counts.items())
        self.update(
            scheduling_stats=models.SchedulingStats(evictions=evictions),
            admission_checks=admission_checks.reset(self.status.admission_checks, self.now),
            unhealthy_nodes=(),
            nominated_cluster_names=(),
        )

    def deactivate(self, cause: str, message: str) -> None:
        """The job starts stopping at once. Later writes set spec.active and drop the DeactivationTarget."""
        self.put(conditions.DEACTIVATION_TARGET, True, cause, message)
        self.evict(phases.DEACTIVATED, message, cause)

    def release(self, reason: str, message: str, cause: Cause = Cause.NOT_TRIED) -> None:
        """Give the quota back."""
        self.put(conditions.QUOTA_RESERVED, False, reason, message)
        self.update(admission=None, pending_cause=cause.value, cluster_name=None, nominated_cluster_names=())
        self.note_idle_only("")
        if admitted := self.is_true(conditions.ADMITTED):
            evicted, before = self.is_true(conditions.EVICTED), self.status.accumulated_past_execution_time_seconds or 0
            ran = min(before + max(0, int(self.now - conditions.since(admitted))), 2**31 - 1)
            out_of_time = evicted is not None and evicted.reason.endswith(MAX_RUN_EXCEEDED)
            self.update(accumulated_past_execution_time_seconds=None if out_of_time else ran)
        self.note_no_reservation()
        self.forget_readiness()

    def queue_again(self, message: str) -> None:
        """Give back quota on which nothing has started, and with it the answers of its checks."""
        self.release(pending_reasons.PENDING_EVALUATION, message)
        self.update(admission_checks=admission_checks.reset(self.status.admission_checks, self.now))

    def note_no_reservation(self) -> None:
        self.put(conditions.ADMITTED, False, conditions.NO_RESERVATION, "The workload holds no quota")

    def note_idle_only(self, why: str) -> None:
        if why or self.status.over_budget:
            self.update(over_budget=why or None)

    def forget_readiness(self) -> None:
        if self.condition(conditions.PODS_READY):
            self.put(conditions.PODS_READY, False, "WaitForStart", "The pods have not started")
