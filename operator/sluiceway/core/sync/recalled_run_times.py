"""Giving each ClusterQueue the run times that the history recalls of it."""

from sluiceway.api.models import run_time_summary
from sluiceway.core.state.cluster_state import ClusterState
from sluiceway.core.state.queues import ClusterQueueState


def follow(state: ClusterState) -> None:
    for queue in state.forest.queues.values():
        before = queue.past_run_times.recalled
        give_to(state, queue)
        if queue.policy.predicts and queue.past_run_times.recalled != before:
            state.mark_dirty(queue, freed=True)


def give_to(state: ClusterState, queue: ClusterQueueState) -> None:
    summary = state.catalog.run_time_summaries.get(run_time_summary.NAME)
    queue.past_run_times.recalled = summary.spec.cluster_queues.get(queue.name, {}) if summary else {}
