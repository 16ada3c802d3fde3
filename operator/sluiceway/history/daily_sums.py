"""What some jobs add to the tables of daily sums."""

import collections
import functools
import hashlib
from collections.abc import Sequence
from typing import NamedTuple

import sqlalchemy as sa

from sluiceway.api import job_days, job_records
from sluiceway.history import schema
from sluiceway.history.database import Database


class Account(NamedTuple):
    namespace: str
    local_queue: str
    cluster_queue: str
    submitter: str
    labels: str


class Sums:
    def __init__(self) -> None:
        self.use = collections.defaultdict[tuple[int, Account, str, str], list[int]](lambda: [0, 0])
        self.waits = collections.defaultdict[tuple[int, Account], list[int]](lambda: [0, 0, 0])

    def add(self, job: job_records.JobRecord, now: int, sign: int = 1) -> None:
        queue = schema.name_text(job.cluster_queue)
        account = Account(job.namespace, job.local_queue, queue, job.user, schema.labels_text(job.labels))
        for use in job_days.use(job, now):
            charged = account
            if use.cluster_queue != account.cluster_queue:
                charged = charged._replace(cluster_queue=schema.name_text(use.cluster_queue))
            if use.local_queue != account.local_queue:
                charged = charged._replace(local_queue=schema.name_text(use.local_queue))
            total = self.use[use.day, charged, schema.name_text(use.flavor), schema.name_text(use.resource)]
            total[0] += sign * use.used
            total[1] += sign * use.preempted
        for wait in job_days.waits(job, now):
            total = self.waits[wait.day, account]
            total[0] += sign * wait.seconds
            total[1] += sign * wait.starts
            total[2] += sign * wait.seconds_to_start

    def store(self, database: Database, connection: sa.Connection) -> None:
        accounts = {key[1] for key in self.use} | {account for _, account in self.waits}
        if not accounts:
            return
        connection.execute(
            database.insert(schema.accounts).on_conflict_do_nothing(),
            [{"id": _id_of(account), **account._asdict()} for account in accounts],
        )
        use = [
            (day, _id_of(account), flavor, resource, *map(float, total))
            for (day, account, flavor, resource), total in self.use.items()
            if any(total)
        ]
        waits = [(day, _id_of(account), *total) for (day, account), total in self.waits.items() if any(total)]
        _add_rows(database, connection, schema.daily_use, use)
        _add_rows(database, connection, schema.daily_waits, waits)


def _add_rows(database: Database, connection: sa.Connection, table: sa.Table, rows: Sequence[Sequence[object]]) -> None:
    if not rows:
        return
    insert = database.insert(table)
    added = {column.name: column + insert.excluded[column.name] for column in table.columns if not column.primary_key}
    upsert = insert.on_conflict_do_update(index_elements=list(table.primary_key), set_=added)
    names = table.columns.keys()
    connection.execute(upsert, [dict(zip(names, row, strict=True)) for row in rows])


@functools.lru_cache(maxsize=4096)
def _id_of(account: Account) -> int:
    """The columns together can be longer than an index of PostgreSQL's takes."""
    return int.from_bytes(hashlib.blake2b("\0".join(account).encode(), digest_size=8).digest(), signed=True)
