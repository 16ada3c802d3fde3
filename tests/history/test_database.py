"""Every test here runs on SQLite and on PostgreSQL, unless it is about one of them."""

import collections
import concurrent.futures
import contextlib
import gzip
import io
import random
import shutil
import subprocess
import sys
from pathlib import Path

import alembic.autogenerate
import alembic.runtime.migration
import msgspec
import pytest
import sqlalchemy as sa

from sluiceway.api import days, job_records, models
from sluiceway.api.job_records import State
from sluiceway.history import backups, schema, searching, storing, totals
from sluiceway.history import database as databases
from sluiceway.history.database import Database, Unavailable
from tests.history import samples
from tests.history.samples import GPU, NOW, START, find, job, use, waits

STORED = Path(__file__).parent / "stored"
DAY = days.of(START)


def contents(database):
    by = "day", "local_queue", "user", "label:project"
    return sorted(find(database), key=lambda found: found.uid), use(database, *by), waits(database)


def rows_in(database, table):
    with database.reading() as connection:
        return connection.scalar(sa.select(sa.func.count()).select_from(table))


# Searching and summing


def test_each_filter_finds_what_a_scan_finds(database):
    pick = random.Random(1)
    jobs = samples.random_jobs(pick, 300)
    storing.store(database, jobs)
    tests = {
        "namespaces": ((("team",), ("team", "third"), ()), lambda job, value: job.namespace in value),
        "user": (("ada", ""), lambda job, value: job.user == value),
        "queue": (("fast", "cq", "none"), lambda job, value: value in (job.local_queue, job.cluster_queue)),
        "states": (((State.RUNNING,), (State.SUCCEEDED, State.FAILED)), lambda job, value: job.state in value),
        "labels": (({"project": "a_b"}, {"tier": "1"}), lambda job, value: value.items() <= job.labels.items()),
        "since": (range(START, NOW, 50_000), lambda job, value: job.ended is None or job.ended >= value),
        "until": (range(START, NOW, 50_000), lambda job, value: job.submitted < value),
        "name": (("j7", "job-j8-12345", "j%"), lambda job, value: value in (job.name, job.workload)),
    }
    matches = 0
    for _ in range(120):
        filters = {name: pick.choice(tests[name][0]) for name in pick.sample(sorted(tests), pick.randint(1, 3))}
        expected = [job for job in jobs if all(tests[name][1](job, value) for name, value in filters.items())]
        found = find(database, limit=pick.choice((17, 5000)), **filters)
        assert sorted(job.uid for job in found) == sorted(job.uid for job in expected), filters
        assert [job.submitted for job in found] == sorted((job.submitted for job in found), reverse=True)
        matches += len(found)
    assert matches > 3000
    with database.reading() as connection:
        assert searching.namespaces_in(connection) == ["other", "team", "third"]


def test_the_sums_are_those_of_the_jobs_ended_or_not(database):
    jobs = samples.random_jobs(random.Random(2), 200)
    storing.store(database, jobs)
    first, last = DAY + 3, DAY + 11
    expected = collections.Counter()
    for own in (own for own in jobs if own.namespace != "third"):
        seconds = min(own.ended or NOW, (last + 1) * days.SECONDS) - max(own.started, first * days.SECONDS)
        expected[own.namespace, own.labels.get("project", ""), GPU] += max(0, seconds) * own.requests[GPU]
    found = use(database, "namespace", "label:project", namespaces=("team", "other"), first_day=first, last_day=last)
    assert {key: used for key, (used, _) in found.items()} == +expected
    _, _, seconds, starts, to_start = zip(*waits(database), strict=True)
    assert sum(seconds) == sum(to_start) == sum(own.started - own.submitted for own in jobs)
    assert sum(starts) == len(jobs)
    assert {row[0] for row in waits(database, ("other",))} == {"other"}


def test_byte_seconds_beyond_64_bits_are_summed(database):
    run = models.Span(start=START, end=START + 3600, cluster_queue="cq", usage={"big": {"memory": 2**62}})
    storing.store(database, [job(name, spans=(run,)) for name in "ab"])
    assert use(database) == {("memory",): (2**63 * 3600, 0)}


def test_a_report_that_is_too_long_or_makes_no_sense_is_refused(database, monkeypatch):
    storing.store(database, [job(name, user=name) for name in "abc"])
    monkeypatch.setattr(totals, "MOST_ROWS", 2)
    with pytest.raises(totals.Unanswerable, match="more than 2 rows"):
        use(database, "user")
    with pytest.raises(totals.Unanswerable, match="cannot group by record"):
        use(database, "record")


def test_users_text_stays_text(database):
    hostile = "'); DROP TABLE jobs; -- %_\\ \N{ROCKET}" + "\N{ROCKET}" * 200
    storing.store(database, [job(hostile, user=hostile, uid="1"), job("plain")])
    assert [found.name for found in find(database, user=hostile)] == [hostile]
    assert [found.user for found in find(database, name=hostile)] == [hostile]
    assert (hostile, GPU) in use(database, "user")


# Exactly once


def versions_of_a_job():
    """It runs four times. Later versions have lost the first spans, and one was handed over before that."""
    preempted = models.SpanEviction(reason="Preempted", lost_seconds=50)
    spans = [
        models.Span(index=n, start=START + 50 * n, end=START + 50 * n + 50, cluster_queue="cq", usage={"f": {GPU: 1}})
        for n in range(4)
    ]
    spans[0] = msgspec.structs.replace(spans[0], eviction=preempted)

    def running(first, last):
        own = (*spans[first:last], msgspec.structs.replace(spans[last], end=None, eviction=None))
        return job("a", run=None, version=last + 1, spans=own)

    end = job("a", version=9, ended=START + 200, spans=tuple(spans[2:]))
    deleted = msgspec.structs.replace(end, version=11, state=State.DELETED, name="", kind="")
    whole = msgspec.structs.replace(end, spans=tuple(spans))
    return [running(0, 0), running(0, 2), running(2, 3), end, deleted], whole


def test_a_job_is_stored_once_whatever_the_order_and_the_repeats(database):
    versions, whole = versions_of_a_job()
    pick = random.Random(3)
    for number in range(25):
        given = [msgspec.structs.replace(version, uid=str(number)) for version in versions * 2]
        pick.shuffle(given)
        while given:
            size = pick.randint(1, 3)
            storing.store(database, given[:size])
            del given[:size]
            if pick.random() < 0.3:
                storing.presume_ended(database, {str(number): START + 175})
    assert [msgspec.structs.replace(found, uid=whole.uid) for found in find(database)] == [whole] * 25
    assert use(database) == {(GPU,): (25 * 200, 25 * 50)}
    assert waits(database) == [("team", DAY, 0, 25, 0)]


def test_a_job_that_vanished_ends_when_it_was_last_seen(database):
    storing.store(database, [job("gone", run=None), job("done")])
    assert storing.take_stock(database, START + 60) == ({"uid-gone"}, 0)
    assert storing.take_stock(database, START + 90) == ({"uid-gone"}, START + 60)
    storing.presume_ended(database, {"uid-gone": START + 60, "uid-done": START + 60})
    assert {found.name: (found.state, found.ended) for found in find(database)} == {
        "gone": (State.UNKNOWN, START + 60),
        "done": (State.SUCCEEDED, START + 110),
    }


def test_two_writers_count_nothing_twice(database, address):
    jobs = [job(f"j{number}") for number in range(30)]

    def write(_):
        with contextlib.closing(Database(address)) as own:
            for one in jobs:
                storing.store(own, [one])

    with concurrent.futures.ThreadPoolExecutor(2) as threads:
        list(threads.map(write, range(2)))
    assert len(find(database)) == 30
    assert use(database) == {(GPU,): (30 * 200, 0)}


def test_a_gap_keeps_its_latest_figures(database):
    for end, jobs in ((20, 7), (10, 3)):
        storing.store_gap(database, "gap", models.HistoryGap(start=5, end=end, jobs=jobs))
    with database.reading() as connection:
        assert searching.gaps_since(connection, 20) == (models.HistoryGap(start=5, end=20, jobs=7),)
        assert searching.gaps_since(connection, 21) == ()


def test_a_full_disk_loses_nothing_and_recording_goes_on_once_there_is_room(tmp_path):
    """SQLite gives the same error at its page limit as on a full disk."""
    jobs = samples.random_jobs(random.Random(4), 400)
    with contextlib.closing(Database(str(tmp_path / "history.db"))) as full:
        full.migrate()
        storing.store(full, jobs[:100])
        before = contents(full)
        sa.event.listen(full.engine, "checkout", lambda connection, *_: connection.execute("PRAGMA max_page_count = 1"))
        with pytest.raises(Unavailable, match="disk is full"):
            storing.store(full, jobs[100:])
        assert contents(full) == before
        assert backups.write(full, io.BytesIO()) == 100
    with contextlib.closing(Database(str(tmp_path / "history.db"))) as grown:
        storing.store(grown, jobs[100:])
        assert len(find(grown)) == 400
        with grown.reading() as connection:
            assert connection.exec_driver_sql("PRAGMA integrity_check").scalar() == "ok"


def test_a_file_that_cannot_grow_loses_nothing(tmp_path):
    """Here the kernel refuses the writes, in the middle of one."""
    path = str(tmp_path / "history.db")
    program = (
        "import resource, sys; from sluiceway.history import database, storing; from tests.history import samples\n"
        "opened = database.Database(sys.argv[1]); opened.migrate()\n"
        "resource.setrlimit(resource.RLIMIT_FSIZE, (600_001, 600_001))\n"
        "for n in range(10_000): storing.store(opened, [samples.job(str(n))]); print(n + 1, flush=True)"
    )
    root = Path(__file__).parents[2]
    ended = subprocess.run([sys.executable, "-c", program, path], cwd=root, capture_output=True, text=True, check=False)
    assert "Unavailable" in ended.stderr
    stored = int(ended.stdout.split()[-1])
    with contextlib.closing(Database(path)) as opened:
        assert len(find(opened)) == stored
        assert use(opened) == {(GPU,): (stored * 200, 0)}


# Retention and backups


def test_retention_deletes_what_ended_before_its_first_day_and_nothing_else(database, monkeypatch):
    monkeypatch.setattr(storing, "AT_A_TIME", 20)
    jobs = [*samples.random_jobs(random.Random(5), 150), job("left", user="gone-for-good")]
    storing.store(database, jobs)
    storing.store_gap(database, "gap", models.HistoryGap(start=START, end=START, jobs=1))
    first_day = DAY + 5
    later = use(database, "day", "user", first_day=first_day)
    while storing.expire(database, first_day):
        pass
    kept = {own.uid for own in jobs if own.ended is None or own.ended >= first_day * days.SECONDS}
    assert {found.uid for found in find(database)} == kept
    assert 20 < len(kept) < 110
    assert use(database, "day", "user", first_day=first_day) == later
    assert rows_in(database, schema.gaps) == 0
    with database.reading() as connection:
        assert connection.scalar(sa.select(sa.func.min(schema.daily_use.c.day))) == first_day
        assert "gone-for-good" not in connection.scalars(sa.select(schema.accounts.c.submitter)).all()


@pytest.fixture
def backup(tmp_path, monkeypatch):
    """Of an SQLite database, with what that holds."""
    monkeypatch.setattr(storing, "AT_A_TIME", 40)
    with contextlib.closing(Database(str(tmp_path / "original.db"))) as original:
        original.migrate()
        storing.store(original, samples.random_jobs(random.Random(6), 130))
        storing.store_gap(original, "gap", models.HistoryGap(start=START, end=START, jobs=4))
        storing.note_beginning(original, START)
        file = io.BytesIO()
        assert backups.write(original, file) == 130
        return file.getvalue(), contents(original)


def test_a_backup_restores_into_either_database_and_twice_is_the_same_as_once(database, backup):
    file, expected = backup
    storing.note_beginning(database, NOW)
    for _ in range(2):
        assert backups.restore(database, io.BytesIO(file)) == 130
        assert contents(database) == expected
    again = io.BytesIO()
    backups.write(database, again)
    assert sorted(gzip.decompress(again.getvalue()).splitlines()) == sorted(gzip.decompress(file).splitlines())


@pytest.mark.parametrize(
    ("spoil", "message"),
    [
        (lambda file: file[:-10], "cut short"),
        (lambda file: b"", "cut short"),
        (lambda file: b"SQLite format 3", "no backup"),
        (lambda file: gzip.compress(b'{"kind": "Snapshot", "format": 1}\n'), "not from"),
        (lambda file: gzip.compress(b'{"kind": "SluicewayHistoryBackup", "format": 2}\n'), "later release"),
    ],
)
def test_a_bad_backup_is_refused_and_the_good_one_still_restores(tmp_path, backup, spoil, message):
    file, expected = backup
    with contextlib.closing(Database(str(tmp_path / "new.db"))) as database:
        database.migrate()
        with pytest.raises(backups.Unreadable, match=message):
            backups.restore(database, io.BytesIO(spoil(file)))
        backups.restore(database, io.BytesIO(file))
        assert contents(database) == expected


# The stored formats


def test_the_migrations_make_the_schema_that_the_code_expects(database):
    database.migrate()
    with database.reading() as connection:
        context = alembic.runtime.migration.MigrationContext.configure(connection)
        assert alembic.autogenerate.compare_metadata(context, schema.metadata) == []


def test_a_database_of_the_first_version_opens_whole(empty):
    """The files in stored/ are what that version wrote. They are never made again."""
    empty.migrate("1")
    with empty.engine.begin() as connection:
        for name, rows in msgspec.json.decode((STORED / "tables-1.json").read_bytes()).items():
            connection.execute(sa.Table(name, sa.MetaData(), autoload_with=connection).insert(), rows)
    empty.migrate()
    with (STORED / "backup-1.jsonl").open("rb") as file:
        backups.restore(empty, io.BytesIO(gzip.compress(file.read())))
    storing.store(empty, job_records.unpacked((STORED / "batch-1.txt").read_text()))
    (found,) = find(empty, user="ada", labels={"project": "vision"})
    assert (found.target, found.state, found.limit_seconds) == ("job/train", State.SUCCEEDED, 3600)
    assert [(span.cause, span.nodes) for span in found.spans] == [
        ("InsufficientQuota", ()),
        ("", ("node-1", "node-2")),
        ("Preempting", ()),
        ("", ("node-3",)),
    ]
    assert found.spans[1].eviction.by_workload == "job-urgent-1a2b3"
    assert found.pod_sets[0].needs["containers"][0]["resources"]["requests"] == {GPU: "4"}
    assert use(empty, "label:project", "flavor") == {("vision", "a100", GPU): (8 * 900, 8 * 300)}
    assert waits(empty) == [("team", DAY, 100, 1, 60)]


def test_a_later_revision_keeps_the_jobs_and_one_that_fails_changes_nothing(database, tmp_path, monkeypatch):
    storing.store(database, [job("a")])
    before = contents(database)
    released = databases.MIGRATIONS
    later = shutil.copytree(released, tmp_path / "migrations", ignore=shutil.ignore_patterns("__pycache__"))
    monkeypatch.setattr(databases, "MIGRATIONS", later)
    with database.reading() as connection:
        head = connection.exec_driver_sql("SELECT version_num FROM alembic_version").scalar()
    revision = (
        f"from alembic import op\nrevision = 'next'\ndown_revision = '{head}'\n"
        "def upgrade():\n    op.execute('ALTER TABLE jobs ADD COLUMN extra TEXT')\n"
    )
    (later / "versions/next.py").write_text(f"{revision}    op.execute('SELECT * FROM missing')\n")
    with pytest.raises(Unavailable, match="missing"):
        database.migrate()
    (later / "versions/next.py").write_text(revision)
    database.migrate()  # which would fail if the first attempt had left the column
    assert contents(database) == before
    monkeypatch.setattr(databases, "MIGRATIONS", released)
    with pytest.raises(Unavailable, match="version next, from a later release"):
        database.migrate()


@pytest.mark.parametrize("wrong", ["mysql://me:secret@localhost/db", "postgresql://me:secret@localhost:port/db"])
def test_a_wrong_address_is_refused_without_its_password(wrong):
    with pytest.raises(Unavailable, match="neither the path") as refusal:
        Database(wrong)
    assert "secret" not in str(refusal.value)


def test_neither_the_operator_nor_a_command_imports_the_database_library():
    modules = "cli.main", "controller.wiring", "cli.past_subjects", "cli.usage_reports", "web.shared"
    program = "".join(f"import sluiceway.{name}\n" for name in modules) + "import sys; print(*sys.modules)"
    loaded = subprocess.run([sys.executable, "-c", program], capture_output=True, text=True, check=True).stdout.split()
    assert "kopf" in loaded
    assert not {"sqlalchemy", "alembic", "psycopg"}.intersection(loaded)
