"""Resuming and taking turns, in sentences."""

from collections.abc import Iterator

from sluiceway.api import checkpoints, names
from sluiceway.core import view
from sluiceway.insight.text import words


def rules(policy: view.Policy) -> Iterator[str]:
    resumable = policy.resumable
    if resumable is None:
        return
    yield "preempts those that lose least work"
    if resumable.checkpoint is not None:
        yield f"by default a job saves its work {_saves(resumable.checkpoint)}"
    if resumable.restart is not None:
        yield f"by default a restart takes {words.duration(resumable.restart)}"
    if resumable.turn:
        yield f"jobs that can resume take turns of at least {words.duration(resumable.turn)}"
    if resumable.makes_room:
        yield "jobs that can resume are moved to make room"


def of_workload(entry: view.WorkloadState, queue: view.ClusterQueueState) -> Iterator[str]:
    resumable = queue.policy.resumable
    if resumable is None or not resumable.turn:
        return
    if not view.takes_turns(queue, entry):
        yield _why_none(entry, queue, resumable.turn)
    elif entry.charge and not entry.assumed:
        yield (
            f"It takes turns. Once this run has saved {words.duration(resumable.turn)} of work, it may have to give "
            "way to a workload that has run much less, and resumes later."
        )
    else:
        yield from _waiting(entry, queue, resumable.turn)


def _waiting(entry: view.WorkloadState, queue: view.ClusterQueueState, turn: int) -> Iterator[str]:
    earlier = entry.record.status.accumulated_past_execution_time_seconds
    so_far = f"has run for {words.duration(earlier)}" if earlier else "has not run yet"
    yield f"It takes turns, and {so_far}. Among equal priorities, those that have run less go first."
    if entry.assumed or entry.held_quota or entry.standing.idle_only:
        return
    peers = (other for other in queue.reserving.values() if other.record.priority <= entry.record.priority)
    if any(view.takes_turns(queue, peer) for peer in peers):
        longer = turn * view.TURN_GROWTH ** (view.turn_level(queue, entry) or 0)  # where its own level ends
        yield (
            f"It may take the place of a workload that takes turns too, once that has run for {words.duration(longer)} "
            f"in all and has saved {words.duration(turn)} of work in its present run."
        )
    else:
        yield "None of the running workloads of its priority or lower takes turns, so none gives up its turn to it."


def _why_none(entry: view.WorkloadState, queue: view.ClusterQueueState, turn: int) -> str:
    resumption = view.resumption(queue, entry.record)
    why = f"it does not say that it can resume (annotation {names.CHECKPOINT})"
    if resumption:
        needed = words.duration(resumption.restart + resumption.checkpoint)
        most = words.duration(view.TURNS_TO_SAVE * turn)
        why = f"it needs {needed} to restart and save its work, and the most for that is {most}"
    return f"It takes no turns, since {why}. It neither gives up its place for a turn, nor takes another's."


def _saves(checkpoint: int) -> str:
    return f"every {words.duration(checkpoint)}" if checkpoint else f"when told to stop ({checkpoints.ON_SIGTERM})"
