"""Runs a private PostgreSQL."""

import os
import shutil
import signal
import subprocess
import tempfile
import unittest
from contextlib import contextmanager
from pathlib import Path

from harness.ports import free_port
from harness.waiting import TIMEOUT, until


class Postgres:
    def __init__(self, address="127.0.0.1", connections=100):
        installed = sorted(Path("/usr/lib/postgresql").glob("*/bin/postgres"))
        if not installed:
            raise unittest.SkipTest("PostgreSQL is not installed; scripts/test does that")
        self._bin = installed[-1].parent
        self.address, self.port = address, free_port()
        self.folder = Path(tempfile.mkdtemp(prefix="troupe-postgres-"))
        self._as_owner = {"cwd": self.folder, "env": {"PATH": "/usr/bin:/bin"}}
        if os.geteuid() == 0:  # PostgreSQL refuses to run as root.
            shutil.chown(self.folder, "nobody")
            self._as_owner |= {"user": "nobody", "group": "nogroup", "extra_groups": []}
        setup = [self._bin / "initdb", "data", "-U", "troupe", "-E", "UTF8", "--no-sync"]
        subprocess.run(setup, check=True, capture_output=True, **self._as_owner)
        (self.folder / "data/pg_hba.conf").write_text("host all troupe samenet trust\n")
        (self.folder / "data/postgresql.auto.conf").write_text(f"max_connections = {connections}\n")
        self.log = self.folder / "log"
        self.start()

    def url(self, address=None, port=None):
        place = f"{address or self.address}:{port or self.port}"
        return f"postgresql://troupe@{place}/postgres?sslmode=disable"

    def start(self):
        options = ["-D", "data", "-h", self.address, "-p", str(self.port), "-k", "", "-B", "32MB"]
        with self.log.open("a") as log:
            self.process = subprocess.Popen(
                [self._bin / "postgres", *options], stdout=log, stderr=log, **self._as_owner
            )

        def answers():
            assert self.process.poll() is None, self.log.read_text()
            asking = [self._bin / "pg_isready", "-q", "-d", self.url()]
            return subprocess.run(asking, check=False).returncode == 0

        until(answers, "PostgreSQL to answer")

    def crash(self):
        """Kills the server, so that it has to recover from its log when it next starts."""
        self.process.send_signal(signal.SIGQUIT)
        self.process.wait(TIMEOUT)

    def query(self, statement):
        command = [self._bin / "psql", "-XAtq", "-c", statement, self.url()]
        return subprocess.run(command, check=True, capture_output=True, text=True).stdout.strip()

    @contextmanager
    def holding(self, statement):
        """Runs a statement that takes a lock, in a session that lasts as long as the block."""
        command = [self._bin / "psql", "-XAtq", self.url()]
        pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
        with subprocess.Popen(command, text=True, **pipes) as session:
            print(statement + ";", file=session.stdin, flush=True)
            session.stdout.readline()
            yield

    def close(self):
        self.crash()
        shutil.rmtree(self.folder)


class OnPostgres:
    """Mix this in first, and a test's node is a cluster of one."""

    def prepare(self):
        super().prepare()
        self.postgres = Postgres()
        self.addCleanup(self.postgres.close)
        self.troupe.use_database(self.postgres.url())
