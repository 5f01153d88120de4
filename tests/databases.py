"""A real PostgreSQL for the tests, started from the programs in $TENURE_TEST_POSTGRES or on PATH."""

import os
import shutil
import socket
import subprocess
import tempfile
from importlib.util import find_spec
from pathlib import Path

VARIABLE = "TENURE_TEST_POSTGRES"


def find_programs():
    """The folder of initdb and pg_ctl, or why they cannot be used."""
    initdb = shutil.which("initdb", path=os.environ.get(VARIABLE))
    if not initdb:
        return None, f"initdb is neither on PATH nor in ${VARIABLE}"
    folder = Path(initdb).resolve().parent
    shared = subprocess.run([folder / "pg_config", "--sharedir"], capture_output=True, text=True, check=False)
    if not Path(shared.stdout.strip(), "extension", "vector.control").exists():
        return None, f"the PostgreSQL in {folder} lacks pgvector"
    return (folder, "") if find_spec("psycopg") else (None, "psycopg is not installed")


def free_port():
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        return probe.getsockname()[1]


class Postgres:
    """A cluster in a folder of its own, on loopback."""

    def __init__(self, programs, settings=()):
        self.programs = Path(programs)
        self.port = free_port()
        self.settings = ["listen_addresses=127.0.0.1", "unix_socket_directories=", f"port={self.port}", *settings]
        self.folder = Path(tempfile.mkdtemp(prefix="tenure-postgres-"))
        # It refuses to run as root.
        self.user = "nobody" if hasattr(os, "geteuid") and os.geteuid() == 0 else None
        if self.user:
            shutil.chown(self.folder, self.user)
        self._made = 0
        self._reused = None
        self._run("initdb", "--no-sync", "-U", "postgres", "-A", "trust", "-E", "UTF8", "--locale=C")
        self.start()

    def _run(self, program, *arguments):
        command = [self.programs / program, "-D", self.folder / "data", *arguments]
        done = subprocess.run(command, user=self.user, cwd=self.folder, capture_output=True, text=True, check=False)
        assert done.returncode == 0, done.stderr

    def start(self):
        options = " ".join(f"-c {setting}" for setting in self.settings)
        self._run("pg_ctl", "-w", "-l", self.folder / "log", "-o", options, "start")

    def stop(self, mode="immediate"):
        """`immediate` is as a crash: the next start recovers from the write-ahead log."""
        self._run("pg_ctl", "-w", "-m", mode, "stop")

    def remove(self):
        if (self.folder / "data" / "postmaster.pid").exists():
            self.stop()
        shutil.rmtree(self.folder)

    def url(self, name):
        return f"postgresql://postgres@127.0.0.1:{self.port}/{name}"

    def new_database(self):
        """The URL of an empty one."""
        import psycopg

        self._made += 1
        with psycopg.connect(self.url("postgres"), autocommit=True) as connection:
            connection.execute(f"CREATE DATABASE test{self._made}")
        return self.url(f"test{self._made}")

    def emptied_database(self):
        """The same one each time, as good as new. A hundred new ones would take a gigabyte, and a minute to delete."""
        import psycopg

        self._reused = self._reused or self.new_database()
        others = "datname = current_database() AND backend_type = 'client backend' AND pid <> pg_backend_pid()"
        with psycopg.connect(self._reused, autocommit=True) as connection:
            connection.execute(f"SELECT pg_terminate_backend(pid) FROM pg_stat_activity WHERE {others}")
            connection.execute("DROP SCHEMA public CASCADE; CREATE SCHEMA public")
        return self._reused
