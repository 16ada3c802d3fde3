"""What `sluiceway simulate` reads from a cluster to replay a past period: its jobs, and the queues of today."""

import itertools
import time
from pathlib import Path

import msgspec

from sluiceway.api import history_questions
from sluiceway.cluster import history_reading, loading
from sluiceway.insight.reports import past_jobs
from sluiceway.insight.text import words
from sluiceway.kube.blocking import connection
from sluiceway.simulation import recorded, setups, snapshots


def read(
    cluster: connection.Connection, since: int, until: int, config_file: Path | None, *, needs_queues: bool
) -> tuple[recorded.Recorded, setups.Setup]:
    loaded = loading.load(cluster, None, config_file)
    if needs_queues and "ClusterQueue" in loaded.hidden:
        raise connection.Failure("You may not read clusterqueues, as sluiceway-viewer may. Give the queues with -f.")
    queues = [body for body in loaded.objects if body["kind"] != "Workload"]
    _, setup = snapshots.read(msgspec.json.encode(snapshots.take(queues, loaded.config, time.time())))
    pages = history_reading.pages(cluster, history_questions.Jobs(namespaces=None, since=since, until=until))
    first = next(pages)
    jobs = (job for page in itertools.chain([first], pages) for job in page.jobs)
    seen = recorded.of(jobs, since, first.coverage.time)
    if not seen.trace.jobs:
        raise connection.Failure("The history has no job that ran in that period.")
    seen.trace.warnings += past_jobs.notes(first.coverage, since)
    seen.trace.warnings += (f"the replay lacks {hidden}, which you may not read" for hidden in loaded.hidden.values())
    if not loaded.config_source:
        seen.trace.warnings.append("found no Configuration, so the defaults are assumed; name one with --config")
    return seen, setup


def comparison(name: str, error: recorded.Error) -> str:
    never = f" {words.counted(error.never_started, 'more job')} never started in the replay."
    return (
        f"Replayed with {name}, {words.counted(error.jobs, 'job')} waited {words.duration(error.replayed_mean)} on "
        f"average (p95 {words.duration(error.replayed_p95)}). In fact they waited {words.duration(error.seen_mean)} "
        f"(p95 {words.duration(error.seen_p95)}). One job's wait is off by {words.duration(error.mean_error)} on "
        f"average (p95 {words.duration(error.p95_error)}).{never if error.never_started else ''}"
    )
