"""What the workloads of some queues hold, added up for whoever a rule counts by. Preemptors count as running."""

from collections.abc import Hashable, Iterable

from sluiceway.core.quota.quota_tree import Usage
from sluiceway.core.requests import charges
from sluiceway.core.state import totals
from sluiceway.core.state.queues import ClusterQueueState
from sluiceway.core.state.workload_state import WorkloadState

# By resource name, with pods and the workloads themselves counted as two more resources.
Amounts = dict[str, int]
WORKLOADS = ""


class Holdings:
    def __init__(self) -> None:
        self._totals: dict[Hashable, Amounts] = {}
        self._counted: dict[str, tuple[tuple[Hashable, ...], Amounts]] = {}

    def of(self, holder: Hashable) -> Amounts:
        return self._totals.get(holder, {})

    def follow(self, queue: ClusterQueueState, workload: WorkloadState, holders: Iterable[Hashable]) -> bool:
        """True if the totals have changed."""
        before = self._counted.get(workload.uid)
        self.forget(workload.uid)
        holding = workload.held_quota or workload.charge
        if holding and holding.queue == queue.name:
            after = self._counted[workload.uid] = tuple(holders), held_by(workload)
            self._add(*after, 1)
        return before != self._counted.get(workload.uid)

    def forget(self, uid: str) -> None:
        if before := self._counted.pop(uid, None):
            self._add(*before, -1)

    def _add(self, holders: tuple[Hashable, ...], amounts: Amounts, sign: int) -> None:
        for holder in holders:
            totals.bump_all(self._totals.setdefault(holder, {}), amounts, sign)
            if not self._totals[holder]:
                del self._totals[holder]


def held_by(workload: WorkloadState) -> Amounts:
    if workload.held_quota:
        return _of_usage(workload.held_quota.usage, sum(workload.held_quota.counts))
    assert workload.charge is not None
    return _of_usage(workload.charge.usage, workload.charge.pods)


def _of_usage(usage: Usage, pods: int) -> Amounts:
    return charges.by_resource(usage) | {"pods": pods, WORKLOADS: 1}
