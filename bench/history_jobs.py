"""Jobs for the history's benchmark, and an SQLite database with millions of them."""

import contextlib
import random
import re
import sqlite3
import tempfile
import uuid
from pathlib import Path

import sqlalchemy as sa

from sluiceway.api import days, job_records, models
from sluiceway.history import schema, storing
from sluiceway.history.database import Database

GPU = "nvidia.com/gpu"
USERS, USERS_IN_A_NAMESPACE, WEEKS = 500, 10, 58
WEEK = 7 * days.SECONDS

_TIME = re.compile(r'(?<=":)1[0-9]{9}(?=[,}])')
_MARK = "0" * 12  # in a name, where each copy has its own text


def job(pick, submitted, mark):
    """A tenth of the users submit half of the jobs. One in twenty is preempted, and one in a hundred takes days."""
    user = pick.randrange(USERS // 10) * 10 if pick.random() < 0.45 else pick.randrange(USERS)
    team = user // USERS_IN_A_NAMESPACE
    gpus = pick.choice((1, 1, 1, 2, 4, 8))
    requests = {"cpu": 8000 * gpus, "memory": gpus * 2**36, GPU: gpus}
    flavor = pick.choice(("a100", "a100", "h100"))
    spans = []
    moment = submitted
    for preempted in [True, False] if pick.random() < 0.05 else [False]:
        wait = int(pick.expovariate(1 / 600)) + 1
        run = pick.randrange(2 * days.SECONDS, 6 * days.SECONDS) if pick.random() < 0.01 else pick.randrange(60, 7200)
        spans.append(models.Span(index=len(spans), start=moment, end=moment + wait, cause="InsufficientQuota"))
        eviction = models.SpanEviction(reason="Preempted", detail="InCohortReclamation", lost_seconds=run)
        spans.append(
            models.Span(
                index=len(spans),
                start=moment + wait,
                end=moment + wait + run,
                cluster_queue=f"team-{team}",
                usage={flavor: requests},
                nodes=(f"gpu-node-{pick.randrange(1000):04}",),
                eviction=eviction if preempted else None,
            )
        )
        moment += wait + run
    asked = {"cpu": str(8 * gpus), "memory": f"{64 * gpus}Gi", GPU: str(gpus)}
    return job_records.JobRecord(
        uid=f"{uuid.UUID(int=pick.getrandbits(128))}"[:-12] + mark,
        version=pick.randrange(10**8),
        namespace=f"team-{team}",
        workload=f"job-train-{mark}-1a2b3",
        kind="job",
        name=f"train-{mark}",
        user=f"user-{user}@example.com",
        labels={"project": f"project-{team}-{pick.randrange(2)}"},
        local_queue="training",
        cluster_queue=f"team-{team}",
        requests=requests,
        pod_sets=(
            job_records.PodSet(name="main", count=1, needs={"containers": [{"resources": {"requests": asked}}]}),
        ),
        submitted=submitted,
        ended=moment,
        state=job_records.State.FAILED if pick.random() < 0.1 else job_records.State.SUCCEEDED,
        spans=tuple(spans),
    )


def generate(path, count, now):
    """One week goes through the recorder's own code. The earlier ones are copies of it with other times and names."""
    pick = random.Random(0)
    begins = days.of(now) * days.SECONDS - WEEK
    moments = sorted(begins + pick.randrange(WEEK) for _ in range(-(-count // WEEKS)))
    unfinished = path.with_suffix(".unfinished")
    unfinished.unlink(missing_ok=True)
    with tempfile.TemporaryDirectory(dir=path.parent) as folder:
        week = Path(folder, "week.db")
        with contextlib.closing(Database(str(week))) as database:
            database.migrate()
            storing.store(database, [job(pick, moment, _MARK) for moment in moments])
        with contextlib.closing(Database(str(unfinished))) as database:
            database.migrate()
            storing.note_beginning(database, begins - WEEKS * WEEK)
        with contextlib.closing(sqlite3.connect(unfinished, isolation_level=None)) as connection:
            _copy_weeks(connection, week, pick)
    unfinished.rename(path)


def _copy_weeks(connection, week, pick):
    connection.executescript("PRAGMA journal_mode = OFF; PRAGMA synchronous = OFF; PRAGMA cache_size = -500000")
    connection.execute("ATTACH ? AS week", [str(week)])
    for index in schema.jobs.indexes:
        connection.execute(f"DROP INDEX main.{index.name}")
    columns = schema.jobs.columns.keys()[1:]
    originals = []
    for row in connection.execute(f"SELECT {', '.join(columns)} FROM week.jobs ORDER BY id"):
        times = [int(text) for text in _TIME.findall(row[-1])]
        originals.append((row, _TIME.sub("%d", row[-1]), times))

    def copies(shift):
        for (
            uid,
            namespace,
            workload,
            kind,
            name,
            *same,
            submitted,
            started,
            ended,
            lasting,
            _,
        ), form, times in originals:
            mark = f"{pick.getrandbits(48):012x}"
            record = (form % tuple([moment - shift for moment in times])).replace(_MARK, mark)
            own = mark[:8] + uid[8:-12] + mark
            names = own, namespace, workload.replace(_MARK, mark), kind, name.replace(_MARK, mark)
            moments = submitted - shift, started - shift, ended - shift
            yield *names, *same, *moments, lasting, record.replace(uid[:8], own[:8], 1)

    connection.execute("BEGIN")
    connection.execute("INSERT INTO main.accounts SELECT * FROM week.accounts")
    for weeks in reversed(range(WEEKS)):
        insert = f"INSERT INTO main.jobs ({', '.join(columns)}) VALUES ({', '.join('?' * len(columns))})"
        connection.executemany(insert, copies(weeks * WEEK))
        for table in (schema.daily_use, schema.daily_waits):
            sums = [column.name for column in table.columns if not column.primary_key]
            connection.execute(
                f"INSERT INTO main.{table.name} SELECT day - {7 * weeks}, {', '.join(table.columns.keys()[1:])} "
                f"FROM week.{table.name} WHERE true "
                f"ON CONFLICT DO UPDATE SET {', '.join(f'{name} = {name} + excluded.{name}' for name in sums)}"
            )
    connection.execute("COMMIT")
    connection.execute("DETACH week")
    for index in schema.jobs.indexes:
        connection.execute(str(sa.schema.CreateIndex(index).compile()))
