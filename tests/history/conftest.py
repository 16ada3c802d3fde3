import contextlib

import pytest

from e2e.support import postgres as servers
from sluiceway.history.database import Database


@pytest.fixture(scope="session")
def postgres():
    with servers.running() as server:
        yield server


@pytest.fixture(params=["sqlite", "postgresql"])
def address(request, tmp_path):
    if request.param == "sqlite":
        return str(tmp_path / "history.db")
    return request.getfixturevalue("postgres").new_database()


@pytest.fixture
def empty(address):
    with contextlib.closing(Database(address)) as opened:
        yield opened


@pytest.fixture
def database(empty):
    empty.migrate()
    return empty
