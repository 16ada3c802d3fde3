"""The jobs on their way to the history. These have series only with `sluiceway.history.enable`."""

from sluiceway.metrics import families
from sluiceway.metrics.families import Rows
from sluiceway.metrics.snapshots import Snapshot

TABLE = families.Table("The history", leader_only=True)


@TABLE.reads("sluiceway_history_backlog_jobs", "")
def _jobs(seen: Snapshot) -> Rows:
    """Ended jobs that the recorder has not taken yet. It can count those of the last few seconds although it has."""
    history = seen.health.history
    return [((), history.backlog_jobs)] if history else []


@TABLE.reads("sluiceway_history_backlog_seconds", "")
def _age(seen: Snapshot) -> Rows:
    """For how long the oldest of them has waited."""
    history = seen.health.history
    return [((), round(max(0.0, seen.now - (history.oldest or seen.now))))] if history else []


@TABLE.reads("sluiceway_history_backlog_ratio", "")
def _ratio(seen: Snapshot) -> Rows:
    """The part of `history.maxBacklogMebibytes` that they take. From 1 on, jobs are dropped."""
    history = seen.health.history
    return [((), round(history.backlog_ratio, 4))] if history else []


@TABLE.reads("sluiceway_history_dropped_jobs_total", "", "counter")
def _dropped(seen: Snapshot) -> Rows:
    """Ended jobs for which the backlog had no room."""
    history = seen.health.history
    return [((), history.dropped_jobs)] if history else []
