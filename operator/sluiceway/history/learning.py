"""Publishing how long the latest jobs ran. So predictions outlast a restart, and need no database to be up."""

import asyncio
import collections
import logging
import time

import sqlalchemy as sa

from sluiceway.api import days, history_questions, job_records, resources
from sluiceway.api.models import run_time_summary
from sluiceway.core import view
from sluiceway.history import recorder, searching
from sluiceway.history.database import Database, Unavailable
from sluiceway.kube import client, clock, errors
from sluiceway.simulation import recorded

log = logging.getLogger(__name__)

SAMPLES = 24  # of each likeness
MOST_LIKENESSES = 2000
_JOBS = 20_000  # shared out among the namespaces, so that a busy one crowds out no other
_JOBS_OF_A_NAMESPACE = 20, 512  # at least, and at most
_DAYS = 90
_PAUSE_SECONDS = 60.0
_REST_FACTOR = 500  # times its CPU time

Summary = dict[str, dict[str, tuple[int, ...]]]


async def run(api: client.Client, database: Database, source: recorder.Recorder) -> None:
    """Until cancelled."""

    def work_out() -> tuple[Summary, float]:
        began = time.thread_time()
        with database.reading() as connection:
            return summary(connection, int(clock.now())), time.thread_time() - began

    published: Summary = {}
    while True:
        if not source.migrated or source.behind:
            await asyncio.sleep(1)
            continue
        seconds = 0.0
        try:
            latest, seconds = await asyncio.to_thread(work_out)
            if latest != published:
                await _publish(api, latest)
                published = latest
        except (Unavailable, errors.ApiError) as error:
            log.warning("Could not publish the run times", extra={"error": str(error)})
        await asyncio.sleep(max(_PAUSE_SECONDS, seconds * _REST_FACTOR))


def summary(connection: sa.Connection, now: int) -> Summary:
    namespaces = searching.namespaces_in(connection)
    fewest, most = _JOBS_OF_A_NAMESPACE
    asked = history_questions.Jobs(
        namespaces=None,
        since=max(0, now - _DAYS * days.SECONDS),
        states=(job_records.State.SUCCEEDED, job_records.State.FAILED),
        limit=min(max(_JOBS // max(1, len(namespaces)), fewest), most),
    )
    times = collections.defaultdict[tuple[str, str], list[int]](list)
    for namespace in namespaces:
        found, _ = searching.find(connection, asked, [namespace])
        for job in map(job_records.decode, found):
            if (seconds := recorded.work(job, now)) is not None:
                for key, _ in view.likenesses(recorded.workload(job)):
                    times[job.cluster_queue, view.likeness_digest(key)].append(seconds)
    result: Summary = {}
    for queue, digest in sorted(times, key=lambda key: -len(times[key]))[:MOST_LIKENESSES]:
        result.setdefault(queue, {})[digest] = _evenly(sorted(times[queue, digest]))
    return result


def _evenly(ascending: list[int]) -> tuple[int, ...]:
    count = min(len(ascending), SAMPLES)
    return tuple(ascending[(2 * place + 1) * len(ascending) // (2 * count)] for place in range(count))


async def _publish(api: client.Client, latest: Summary) -> None:
    kind = resources.RUN_TIME_SUMMARIES
    metadata = {"name": run_time_summary.NAME}
    await api.request(
        "PATCH",
        kind.path(name=run_time_summary.NAME),
        {"apiVersion": kind.api_version, "kind": kind.kind, "metadata": metadata, "spec": {"clusterQueues": latest}},
        params={"fieldManager": "sluiceway-history", "force": "true"},
        content_type="application/apply-patch+yaml",
    )
