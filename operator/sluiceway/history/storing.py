"""Every write to the database. Each can be repeated, and they can come in any order, with the same result."""

from collections.abc import Mapping, Sequence

import msgspec
import sqlalchemy as sa

from sluiceway.api import days, job_records, models
from sluiceway.api.job_records import JobRecord
from sluiceway.history import daily_sums, schema
from sluiceway.history.database import Database
from sluiceway.history.schema import jobs

AT_A_TIME = 1000

IS_LIVE = sa.and_(jobs.c.lasting == sa.true(), jobs.c.ended.is_(None))


def store(database: Database, given: Sequence[JobRecord]) -> None:
    for start in range(0, len(given), AT_A_TIME):
        with database.writing() as connection:
            _store(database, connection, given[start : start + AT_A_TIME])


def _store(database: Database, connection: sa.Connection, given: Sequence[JobRecord]) -> None:
    stored = _stored(connection, [job.uid for job in given])
    latest = dict(stored)
    for job in given:
        latest[job.uid] = job_records.merged(latest[job.uid], job) if job.uid in latest else job
    sums = daily_sums.Sums()
    new: list[dict[str, object]] = []
    changed: list[dict[str, object]] = []
    for uid, job in latest.items():
        before = stored.get(uid)
        if job == before:
            continue
        if before and before.ended is not None:
            sums.add(before, before.ended, -1)
        if job.ended is not None:
            sums.add(job, job.ended)
        if before:
            changed.append(row_of(job) | {"stored_uid": uid})
        else:
            new.append(row_of(job) | {"uid": uid})
    if new:
        connection.execute(jobs.insert(), new)
    if changed:
        connection.execute(jobs.update().where(jobs.c.uid == sa.bindparam("stored_uid")), changed)
    sums.store(database, connection)


def _stored(connection: sa.Connection, uids: Sequence[str]) -> dict[str, JobRecord]:
    rows = connection.execute(sa.select(jobs.c.uid, jobs.c.record).where(jobs.c.uid.in_(uids)))
    return {uid: job_records.decode(record) for uid, record in rows}


def row_of(job: JobRecord) -> dict[str, object]:
    return {
        "namespace": job.namespace,
        "workload": job.workload,
        "kind": job.kind,
        "name": job.name,
        "submitter": job.user,
        "local_queue": job.local_queue,
        "cluster_queue": schema.name_text(job.cluster_queue),
        "labels": schema.labels_text(job.labels),
        "state": job.state.value,
        "submitted": job.submitted,
        "started": job.started,
        "ended": job.ended,
        "lasting": job.ended is None or job.ended - job.submitted > schema.LASTING_SECONDS,
        "record": job_records.encode(job).decode(),
    }


def store_gap(database: Database, name: str, gap: models.HistoryGap) -> None:
    figures = {"began": gap.start, "ended": gap.end, "jobs": gap.jobs}
    insert = database.insert(schema.gaps).values(name=name, **figures)
    with database.writing() as connection:
        grown = schema.gaps.c.jobs <= gap.jobs
        connection.execute(insert.on_conflict_do_update(index_elements=["name"], set_=figures, where=grown))


def note_beginning(database: Database, moment: int) -> None:
    began = schema.recorder.c.began
    with database.writing() as connection:
        connection.execute(schema.recorder.update().where(sa.or_(began.is_(None), began > moment)).values(began=moment))


def take_stock(database: Database, now: int) -> tuple[set[str], int]:
    """The UIDs of the jobs that have not ended, and when this was last called."""
    with database.writing() as connection:
        before = connection.scalar(sa.select(schema.recorder.c.current_at))
        connection.execute(schema.recorder.update().values(current_at=now))
        return set(connection.scalars(sa.select(jobs.c.uid).where(IS_LIVE))), before or 0


def presume_ended(database: Database, last_seen: Mapping[str, int]) -> None:
    """For jobs that are gone without a word. Should the word come after all, it replaces this."""
    uids = list(last_seen)
    for start in range(0, len(uids), AT_A_TIME):
        with database.writing() as connection:
            live = [job for job in _stored(connection, uids[start : start + AT_A_TIME]).values() if job.ended is None]
            _store(database, connection, [_presumed(job, last_seen[job.uid]) for job in live])


def _presumed(job: JobRecord, last_seen: int) -> JobRecord:
    end = max(last_seen, job.spans[-1].start)
    spans = (*job.spans[:-1], msgspec.structs.replace(job.spans[-1], end=end))
    return msgspec.structs.replace(job, state=job_records.State.UNKNOWN, reason="", ended=end, spans=spans)


def expire(database: Database, first_day: int) -> bool:
    """Delete some of what ended before this day. True if more is left."""
    moment = first_day * days.SECONDS
    ended_before = jobs.c.lasting.in_([False, True]), jobs.c.submitted < moment, jobs.c.ended < moment
    with database.writing() as connection:
        some = sa.select(jobs.c.id).where(*ended_before).limit(AT_A_TIME)
        if connection.execute(jobs.delete().where(jobs.c.id.in_(some))).rowcount == AT_A_TIME:
            return True
        connection.execute(schema.gaps.delete().where(schema.gaps.c.ended < moment))
        tables = schema.daily_use, schema.daily_waits
        oldest = [connection.scalar(sa.select(sa.func.min(table.c.day))) for table in tables]
        expired = [day for day in oldest if day is not None and day < first_day]
        if not expired:
            return False
        for table in tables:
            connection.execute(table.delete().where(table.c.day == min(expired)))
        if not any(connection.scalar(sa.select(sa.exists().where(table.c.day < first_day))) for table in tables):
            in_use = sa.union(*(sa.select(table.c.account) for table in tables))
            connection.execute(schema.accounts.delete().where(schema.accounts.c.id.not_in(in_use)))
        return True
