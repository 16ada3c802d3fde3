"""Opening the database, and its transactions. All that differs between SQLite and PostgreSQL is here."""

import contextlib
import sqlite3
import time
from collections.abc import Iterator
from pathlib import Path

import alembic.command
import alembic.config
import alembic.runtime.migration
import alembic.script
import sqlalchemy as sa
from sqlalchemy.dialects import postgresql, sqlite

from sluiceway.history import schema

READ_SECONDS = 30
MIGRATIONS = Path(__file__).parent / "migrations"

_LOCK_SECONDS = 30
# A server that vanishes without a word is given up on within a minute.
_POSTGRESQL_DEFAULTS = {"connect_timeout": "10", "keepalives_idle": "20", "tcp_user_timeout": "30000"}
_PRAGMAS = (
    "journal_mode = WAL",
    "synchronous = FULL",  # a batch is deleted as soon as its jobs are committed
    "journal_size_limit = 67108864",
    "cache_size = -16384",
    "case_sensitive_like = ON",
    "temp_store = MEMORY",
)


class Unavailable(Exception):
    """The database did not do it, or did not say so. The text is one line, without the password."""


class Database:
    """`address` is a PostgreSQL URL, or the path of an SQLite file. Raises Unavailable, as do all its methods."""

    def __init__(self, address: str) -> None:
        self.is_sqlite = "://" not in address
        self.engine = _sqlite_engine(address) if self.is_sqlite else _postgresql_engine(address)

    def migrate(self, revision: str = "head") -> None:
        settings = alembic.config.Config()
        settings.set_main_option("script_location", str(MIGRATIONS).replace("%", "%%"))
        known = {script.revision for script in alembic.script.ScriptDirectory.from_config(settings).walk_revisions()}
        with _translating(), self.engine.begin() as connection:
            stored = alembic.runtime.migration.MigrationContext.configure(connection).get_current_revision()
            if stored and stored not in known:
                raise Unavailable(f"its schema has version {stored}, from a later release: run that release again")
            settings.attributes["connection"] = connection
            alembic.command.upgrade(settings, revision)

    @contextlib.contextmanager
    def writing(self) -> Iterator[sa.Connection]:
        """One writer at a time, also across processes, so that what it has read stays true until it commits."""
        with _translating(), self.engine.begin() as connection:
            if not self.is_sqlite:
                connection.exec_driver_sql(f"SET LOCAL lock_timeout = '{_LOCK_SECONDS}s'")
                connection.exec_driver_sql(f"SET LOCAL idle_in_transaction_session_timeout = '{_LOCK_SECONDS}s'")
            connection.execute(schema.recorder.update().values(id=1))
            yield connection

    @contextlib.contextmanager
    def reading(self) -> Iterator[sa.Connection]:
        """It sees one moment, and for no longer than READ_SECONDS."""
        with _translating(), self.engine.connect() as connection:
            driver = connection.connection.driver_connection
            if not isinstance(driver, sqlite3.Connection):
                connection.execution_options(isolation_level="REPEATABLE READ")
                connection.exec_driver_sql(f"SET LOCAL statement_timeout = '{READ_SECONDS}s'")
                yield connection
                return
            deadline = time.monotonic() + READ_SECONDS
            driver.set_progress_handler(lambda: time.monotonic() > deadline, 1_000_000)
            try:
                yield connection
            finally:
                driver.set_progress_handler(None, 0)

    def insert(self, table: sa.Table) -> sqlite.Insert | postgresql.Insert:
        """One that has `on_conflict_do_update`."""
        return sqlite.insert(table) if self.is_sqlite else postgresql.insert(table)

    def close(self) -> None:
        self.engine.dispose()


def _sqlite_engine(path: str) -> sa.Engine:
    url = sa.URL.create("sqlite", database=str(Path(path).absolute()))
    engine = sa.create_engine(url, hide_parameters=True, connect_args={"timeout": _LOCK_SECONDS})

    @sa.event.listens_for(engine, "connect")
    def configure(connection: sqlite3.Connection, _: object) -> None:
        connection.isolation_level = None  # or Python would begin no transaction for a read or a migration
        for pragma in _PRAGMAS:
            connection.execute(f"PRAGMA {pragma}")

    @sa.event.listens_for(engine, "begin")
    def begin(connection: sa.Connection) -> None:
        connection.exec_driver_sql("BEGIN")

    return engine


def _postgresql_engine(address: str) -> sa.Engine:
    try:
        url = sa.make_url(address.strip())
    except (sa.exc.ArgumentError, ValueError):
        url = None
    if url is None or url.drivername not in ("postgres", "postgresql", "postgresql+psycopg"):
        raise Unavailable("its address is neither the path of a file nor like postgresql://USER:PASSWORD@HOST/NAME")
    url = url.set(drivername="postgresql+psycopg", query=_POSTGRESQL_DEFAULTS | dict(url.query))
    # A statement that is prepared once would lose the plan that fits its values, and not pass every pooler.
    return sa.create_engine(url, hide_parameters=True, pool_pre_ping=True, connect_args={"prepare_threshold": None})


@contextlib.contextmanager
def _translating() -> Iterator[None]:
    try:
        yield
    except (sa.exc.SQLAlchemyError, sqlite3.Error) as error:
        cause = error.orig if isinstance(error, sa.exc.DBAPIError) else error
        raise Unavailable(" ".join(str(cause).split())[:300]) from error
