"""Finding jobs. `namespaces` has been through the asker's rights by now, and None means all."""

from collections.abc import Collection

import sqlalchemy as sa

from sluiceway.api import history_questions, models
from sluiceway.history import schema
from sluiceway.history.schema import jobs

Condition = sa.ColumnElement[bool]

_REPLY_BYTES = 2**23
_MOST_GAPS = 20


def find(
    connection: sa.Connection, asked: history_questions.Jobs, namespaces: Collection[str] | None
) -> tuple[list[str], history_questions.Cursor | None]:
    """The records as JSON, and where to go on if there are more."""
    if asked.name and namespaces is None:
        namespaces = namespaces_in(connection)  # since the indexes of names begin with that
    conditions = _conditions(asked, namespaces)
    places: set[tuple[int, int]] = set()
    for part in _parts(asked):
        query = sa.select(jobs.c.submitted, jobs.c.id).where(part, *conditions)
        latest = query.order_by(jobs.c.submitted.desc(), jobs.c.id.desc()).limit(asked.limit + 1)
        places.update((submitted, key) for submitted, key in connection.execute(latest))
    ordered = sorted(places, reverse=True)
    found: list[str] = []
    size = 0
    while len(found) < min(len(ordered), asked.limit) and size < _REPLY_BYTES:
        keys = [key for _, key in ordered[len(found) : min(len(found) + 250, asked.limit)]]
        records = dict(connection.execute(sa.select(jobs.c.id, jobs.c.record).where(jobs.c.id.in_(keys))).all())
        found += (records[key] for key in keys)
        size += sum(map(len, records.values()))
    return found, ordered[len(found) - 1] if len(found) < len(ordered) else None


def _parts(asked: history_questions.Jobs) -> list[Condition]:
    """Each is one range of one index, and together they hold every match."""
    if asked.name and asked.kind == "workload":
        return [jobs.c.workload == asked.name]
    if asked.name and asked.kind:
        return [sa.and_(jobs.c.name == asked.name, jobs.c.kind == asked.kind)]
    if asked.name:
        return [jobs.c.name == asked.name, jobs.c.workload == asked.name]
    brief = sa.and_(jobs.c.lasting == sa.false(), jobs.c.submitted >= asked.since - schema.LASTING_SECONDS)
    return [brief, jobs.c.lasting == sa.true()]


def _conditions(asked: history_questions.Jobs, namespaces: Collection[str] | None) -> list[Condition]:
    before = min(asked.until, asked.after[0] + 1) if asked.after else asked.until
    found = [jobs.c.submitted < before, sa.or_(jobs.c.ended.is_(None), jobs.c.ended >= asked.since)]
    if asked.after:
        found.append(sa.or_(jobs.c.submitted < asked.after[0], jobs.c.id < asked.after[1]))
    if namespaces is not None:
        # One user has fewer jobs than a namespace. Joining the name to nothing keeps SQLite off that one's index.
        column = jobs.c.namespace + "" if asked.user and not asked.name else jobs.c.namespace
        found.append(column.in_(list(namespaces)))
    if asked.user is not None:
        found.append(jobs.c.submitter == asked.user)
    if asked.queue:
        found.append(sa.or_(jobs.c.local_queue == asked.queue, jobs.c.cluster_queue == asked.queue))
    if asked.states:
        found.append(jobs.c.state.in_([state.value for state in asked.states]))
    found += (jobs.c.labels.contains(f",{key}={value},", autoescape=True) for key, value in asked.labels.items())
    return found


def namespaces_in(connection: sa.Connection) -> list[str]:
    """One step through the index for each, however many jobs it has."""
    found = [""]
    following = sa.select(sa.func.min(jobs.c.namespace)).where(jobs.c.namespace > sa.bindparam("last"))
    while name := connection.scalar(following, {"last": found[-1]}):
        found.append(name)
    return found[1:]


def beginning(connection: sa.Connection) -> int | None:
    began: int | None = connection.scalar(sa.select(schema.recorder.c.began))
    return began


def gaps_since(connection: sa.Connection, moment: int) -> tuple[models.HistoryGap, ...]:
    """A job that was dropped later may have run at that moment."""
    gaps = schema.gaps
    rows = connection.execute(sa.select(gaps).where(gaps.c.ended >= moment).order_by(gaps.c.began).limit(_MOST_GAPS))
    return tuple(models.HistoryGap(start=row.began, end=row.ended, jobs=row.jobs) for row in rows)
