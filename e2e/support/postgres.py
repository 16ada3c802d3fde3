"""A PostgreSQL of the tests' own, from conda-forge, on loopback."""

import contextlib
import os
import pwd
import secrets
import shutil
import signal
import subprocess
import tempfile
from pathlib import Path

import psycopg

from e2e.support.waiting import wait_for
from sluiceway.sandbox import loopback, programs

# It refuses to run as root, and nobody else may read root's home.
_CACHE_FOR_ROOT = Path("/var/cache/sluiceway")


def programs_directory():
    return programs.fetch(programs.POSTGRESQL, _CACHE_FOR_ROOT if os.geteuid() == 0 else None)


class Postgres:
    def __init__(self):
        self.port = loopback.claim_port()
        self.password = secrets.token_hex(16)
        self.directory = Path(tempfile.mkdtemp(prefix="sluiceway-postgres-"))
        self._process = None
        self._as_user = {}
        password_file = self.directory / "password"
        password_file.write_text(self.password)
        self.programs = programs_directory()
        if os.geteuid() == 0:
            nobody = pwd.getpwnam("nobody")
            self._as_user = {"user": nobody.pw_uid, "group": nobody.pw_gid, "extra_groups": []}
            for path in (self.directory, password_file):
                os.chown(path, nobody.pw_uid, nobody.pw_gid)
        options = "--username=sluiceway", "--pwfile=password", "--auth=scram-sha-256", "--encoding=UTF8", "--no-sync"
        command = [self.programs / "initdb", "--pgdata=data", "--locale=C", *options]
        subprocess.run(command, cwd=self.directory, check=True, stdout=subprocess.DEVNULL, **self._as_user)

    def start(self):
        settings = f"--listen-addresses={loopback.HOST}", f"--port={self.port}", "--unix-socket-directories="
        # The kernel ends it with this process, however that ends.
        command = ["setpriv", "--pdeathsig=QUIT", self.programs / "postgres", "-D", "data", *settings]
        with (self.directory / "log").open("ab") as log:
            self._process = subprocess.Popen(command, cwd=self.directory, stdout=log, stderr=log, **self._as_user)
        wait_for(self._answers, "PostgreSQL")

    def crash(self):
        """It stops at once, and must recover from its log."""
        self._process.send_signal(signal.SIGQUIT)
        self._process.wait()

    def url(self, database="postgres"):
        return f"postgresql://sluiceway:{self.password}@{loopback.HOST}:{self.port}/{database}"

    def new_database(self):
        name = f"history_{secrets.token_hex(4)}"
        with psycopg.connect(self.url(), autocommit=True) as connection:
            connection.execute(f"CREATE DATABASE {name}")
        return self.url(name)

    def close(self):
        if self._process:
            self.crash()
        shutil.rmtree(self.directory)

    def _answers(self):
        if self._process.poll() is not None:
            raise RuntimeError((self.directory / "log").read_text())
        try:
            psycopg.connect(self.url()).close()
        except psycopg.OperationalError:
            return False
        return True


@contextlib.contextmanager
def running():
    with contextlib.closing(Postgres()) as server:
        server.start()
        yield server
