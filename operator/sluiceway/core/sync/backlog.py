"""Updating the many workloads that one edit or deadline can touch, a few hundred at a time.

Until its workloads are all up to date, a tree is not scheduled.
"""

from collections.abc import Iterable

from sluiceway.core.state.cluster_state import Batch, ClusterState
from sluiceway.core.state.queues import CohortTree
from sluiceway.core.state.workload_state import WorkloadState
from sluiceway.core.sync import accounting

AT_A_TIME = 300


def add(state: ClusterState, workloads: Iterable[WorkloadState], queue: str = "") -> None:
    """`queue` names a ClusterQueue that they may be about to join."""
    if waiting := list(workloads)[::-1]:
        batch = Batch.of(waiting, queue)
        # A small edit does not wait for a large one.
        state.backlog.insert(0 if len(waiting) <= AT_A_TIME else len(state.backlog), batch)


def work_off(state: ClusterState) -> None:
    for _ in range(AT_A_TIME):
        if not state.backlog:
            return
        workload = state.backlog[0].workloads.pop()
        if not state.backlog[0].workloads:
            state.backlog.popleft()
        if workload.outdated and state.workloads.get(workload.uid) is workload:
            accounting.update(state, workload)


def trees_behind(state: ClusterState) -> set[CohortTree | None]:
    known = state.forest.queues
    return {known[name].tree for batch in state.backlog for name in batch.queues if name in known}
