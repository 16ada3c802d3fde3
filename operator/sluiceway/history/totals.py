"""Use and waits over some days: the stored sums of ended jobs, and what the others have come to by now."""

import collections
from collections.abc import Collection, Iterator, Mapping
from typing import Any

import sqlalchemy as sa

from sluiceway.api import days, history_questions, job_records
from sluiceway.api.history_questions import LABEL
from sluiceway.history import daily_sums, schema, storing
from sluiceway.history.schema import accounts, daily_use, daily_waits, jobs

MOST_ROWS = 200_000

# What each grouping is made from.
_COLUMNS = {
    "day": ("day",),
    "month": ("day",),
    "cluster_queue": ("cluster_queue",),
    "namespace": ("namespace",),
    "local_queue": ("namespace", "local_queue"),
    "user": ("submitter",),
    "flavor": ("flavor",),
    LABEL: ("labels",),
}


class Unanswerable(Exception):
    """The text is for the user."""


def use(
    connection: sa.Connection, asked: history_questions.Use, namespaces: Collection[str] | None, now: int
) -> list[history_questions.Used]:
    sums = collections.defaultdict[tuple[tuple[str, ...], str, str], list[float]](lambda: [0.0, 0.0])

    def add(values: Mapping[Any, Any], used: float, preempted: float) -> None:
        total = sums[tuple(_value(name, values) for name in asked.by), values["flavor"], values["resource"]]
        total[0] += used
        total[1] += preempted
        if len(sums) > MOST_ROWS:
            raise Unanswerable(f"That report has more than {MOST_ROWS:,} rows: group by less, or shorten the period.")

    columns = [daily_use.c[name] if name in daily_use.c else accounts.c[name] for name in _needed(asked.by)]
    query = _of_days(daily_use, asked, namespaces, *columns)
    query = query.add_columns(sa.func.sum(daily_use.c.used), sa.func.sum(daily_use.c.preempted))
    with connection.execute(query.group_by(*columns), execution_options={"yield_per": 5000}) as rows:
        for row in rows:
            add(row._mapping, row[-2], row[-1])
    live = _live(connection, namespaces, now, jobs.c.started.is_not(None))
    for (day, account, flavor, resource), amounts in live.use.items():
        if asked.first_day <= day <= asked.last_day:
            add(account._asdict() | {"day": day, "flavor": flavor, "resource": resource}, *amounts)
    return [history_questions.Used(*key, *total) for key, total in sums.items() if any(total)]


def waits(
    connection: sa.Connection, asked: history_questions.Waits, namespaces: Collection[str] | None, now: int
) -> list[history_questions.Waited]:
    columns = accounts.c.namespace, daily_waits.c.day
    summed = (sa.func.sum(daily_waits.c[name]) for name in ("seconds", "starts", "seconds_to_start"))
    query = _of_days(daily_waits, asked, namespaces, *columns).add_columns(*summed).group_by(*columns)
    sums = {(namespace, day): list(map(int, figures)) for namespace, day, *figures in connection.execute(query)}
    for (day, account), figures in _live(connection, namespaces, now, sa.true()).waits.items():
        if asked.first_day <= day <= asked.last_day:
            before = sums.get((account.namespace, day), (0, 0, 0))
            sums[account.namespace, day] = [sum(pair) for pair in zip(before, figures, strict=True)]
    return [history_questions.Waited(*key, *figures) for key, figures in sums.items()]


def _of_days(
    table: sa.Table,
    asked: history_questions.Use | history_questions.Waits,
    namespaces: Collection[str] | None,
    *columns: sa.ColumnElement[Any],
) -> sa.Select[*tuple[Any, ...]]:
    joined = table.join(accounts, accounts.c.id == table.c.account)
    query = sa.select(*columns).select_from(joined).where(table.c.day.between(asked.first_day, asked.last_day))
    return query if namespaces is None else query.where(accounts.c.namespace.in_(list(namespaces)))


def _live(
    connection: sa.Connection, namespaces: Collection[str] | None, now: int, condition: sa.ColumnElement[bool]
) -> daily_sums.Sums:
    query = sa.select(jobs.c.record).where(storing.IS_LIVE, condition)
    if namespaces is not None:
        query = query.where(jobs.c.namespace.in_(list(namespaces)))
    sums = daily_sums.Sums()
    for record in connection.scalars(query, execution_options={"yield_per": 1000}):
        sums.add(job_records.decode(record), now)
    return sums


def _needed(by: Collection[str]) -> Iterator[str]:
    names = ["flavor", "resource"]
    for name in by:
        key = LABEL if name.startswith(LABEL) else name
        if key not in _COLUMNS:
            raise Unanswerable(f"The history cannot group by {name}.")
        names += _COLUMNS[key]
    return iter(dict.fromkeys(names))


def _value(name: str, values: Mapping[Any, Any]) -> str:
    if name.startswith(LABEL):
        return schema.label_in(values["labels"], name.removeprefix(LABEL))
    if name in ("day", "month"):
        return days.date(values["day"]).isoformat()[: 10 if name == "day" else 7]
    return "/".join(values[column] for column in _COLUMNS[name])
