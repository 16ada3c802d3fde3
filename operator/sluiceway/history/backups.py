"""A backup: gzipped lines of JSON, the same for both databases. The daily sums are made again from the jobs."""

import gzip
import zlib
from typing import BinaryIO

import msgspec
import sqlalchemy as sa

from sluiceway.api import job_records, models
from sluiceway.history import schema, searching, storing
from sluiceway.history.database import Database
from sluiceway.history.schema import jobs

_KIND = "SluicewayHistoryBackup"
_LONGEST_LINE = 2**26


class Unreadable(Exception):
    """The text is for the user."""


class _Header(models.Model, frozen=True, kw_only=True):
    kind: str
    format: int
    began: int | None = None
    gaps: dict[str, models.HistoryGap] = {}


def write(database: Database, target: BinaryIO) -> int:
    """Returns the number of jobs. Each is whole in itself, so the recorder may go on meanwhile."""
    with database.reading() as connection:
        rows = connection.execute(sa.select(schema.gaps))
        gaps = {row.name: models.HistoryGap(start=row.began, end=row.ended, jobs=row.jobs) for row in rows}
        header = _Header(kind=_KIND, format=job_records.FORMAT, began=searching.beginning(connection), gaps=gaps)
    # Only a backup that is complete gets gzip's trailer, so `restore` knows one that is not.
    packer = zlib.compressobj(3, wbits=31)
    target.write(packer.compress(msgspec.json.encode(header) + b"\n"))
    count = 0
    last = 0
    while True:
        following = sa.select(jobs.c.id, jobs.c.record).where(jobs.c.id > last).order_by(jobs.c.id)
        with database.reading() as connection:
            some = connection.execute(following.limit(storing.AT_A_TIME)).all()
        if not some:
            target.write(packer.flush())
            return count
        target.write(packer.compress("".join(f"{record}\n" for _, record in some).encode()))
        count += len(some)
        last = some[-1].id


def restore(database: Database, source: BinaryIO) -> int:
    """Adds what the database lacks, and returns the number of jobs that were read."""
    count = 0
    try:
        with gzip.open(source) as file:
            header = _header(file.readline(_LONGEST_LINE))
            some: list[job_records.JobRecord] = []
            while line := file.readline(_LONGEST_LINE):
                some.append(job_records.decode(line))
                if len(some) == storing.AT_A_TIME:
                    storing.store(database, some)
                    count += len(some)
                    some.clear()
    except (OSError, EOFError, zlib.error, msgspec.DecodeError) as error:
        raise Unreadable(f"it is cut short, damaged or no backup ({error}); {count:,} jobs were restored") from error
    storing.store(database, some)
    for name, gap in header.gaps.items():
        storing.store_gap(database, name, gap)
    if header.began is not None:
        storing.note_beginning(database, header.began)
    return count + len(some)


def _header(line: bytes) -> _Header:
    header = msgspec.json.decode(line, type=_Header)
    if header.kind != _KIND:
        raise Unreadable("it is not from `sluiceway backup-history`")
    if header.format > job_records.FORMAT:
        raise Unreadable(f"it has format {header.format}, from a later release")
    return header
