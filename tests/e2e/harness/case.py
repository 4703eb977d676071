import os
import shutil
import subprocess
import tempfile
import unittest
from contextlib import suppress
from datetime import datetime
from pathlib import Path

from harness import namespaces, processes, users
from harness.board import Board
from harness.paths import BUILD
from harness.project import Project

ECHO = {"driver": "test-echo-worker", "task": "anything"}
RUN_ECHO = ["run", "--driver", ECHO["driver"], "--task", ECHO["task"]]


def attempt_file(record, name, attempt=-1):
    return Path(record["attempts"][attempt]["dir"]) / name


def seconds_between(earlier, later):
    return (datetime.fromisoformat(later) - datetime.fromisoformat(earlier)).total_seconds()


def sandboxes_work():
    trial = ["bwrap", "--unshare-all", "--ro-bind", "/", "/", "--proc", "/proc", "true"]
    return shutil.which("bwrap") and subprocess.run(trial, check=False).returncode == 0


class Sandboxed:
    """Mix this in first, and a test's jobs run in the sandbox. The board is mounted there."""

    sandboxed = True


class AsUser(Sandboxed):
    """Works like Sandboxed, but as an ordinary user even if the suite runs as root."""

    ordinary_user = True


class TroupeTest(unittest.TestCase):
    """Gives each test a project and a board, and ends whatever the test started."""

    long = False  # A long test runs only under --all.
    sandboxed = False
    ordinary_user = False
    node_said = ()  # The runner shows this end of the node's log after a failure.
    maxDiff = None

    def setUp(self):
        processes.adopt_orphans()
        scratch = tempfile.TemporaryDirectory(prefix="troupe-e2e-")
        self.addCleanup(users.original_rights()(scratch.cleanup))
        self.scratch = Path(scratch.name).resolve()
        self.troupe = Project(self.scratch, self._choose_user())
        self.addCleanup(processes.end_descendants)
        self.board = Board(self.scratch / "board")
        self.job = self.board.job
        self.prepare()

    def prepare(self):
        """A mixin adds to this method, which runs before any node starts."""
        if self.sandboxed:
            self._use_the_sandbox()

    def _choose_user(self):
        """Returns the build, at a path that the user can reach."""
        if not self.ordinary_user or os.geteuid() != 0:
            return BUILD
        users.become_ordinary(self.scratch)
        self.show_folder(BUILD, at=self.scratch / "build")
        return self.scratch / "build"

    def _use_the_sandbox(self):
        if not sandboxes_work():
            self.skipTest("bubblewrap is missing, or this machine allows it no namespaces")
        self.troupe.use_the_sandbox(self.board)

    def show_folder(self, folder, at):
        at.mkdir(parents=True)
        namespaces.bind_read_only(folder, at)
        self.addCleanup(namespaces.unmount, at)

    def use_a_small_disk(self, **size):
        """Puts the state on a file system of its own, which is then `disk`."""
        self.disk = namespaces.SmallDisk(self.scratch / "disk", **size)
        self.addCleanup(self.disk.unmount)
        self.troupe.state = self.disk.folder / "state"
        self.troupe.configure()

    def tearDown(self):
        self.node_said = self.troupe.node_log.read_text(errors="replace").splitlines()[-20:]

    def assert_has(self, record, **expected):
        seen = {key: record.get(key, "<absent>") for key in expected}
        self.assertEqual(seen, expected, f"in {record}")

    def assert_ended(self, record, state, reason, *, attempts=1, **expected):
        self.assert_has(record, state=state, reason=reason, **expected)
        self.assertEqual(len(record["attempts"]), attempts, record)

    def assert_refused(self, record, reason):
        self.assert_has(record, state="refused", reason=reason)
        self.assertLessEqual(len(record["attempts"]), 1, record)

    def assert_lost(self, record, reason):
        self.assert_ended(record, "unknown_exit", reason)
        ends = [entry for entry in record["timeline"] if entry["event"] == "attempt-ended"]
        self.assertEqual([entry["by"] for entry in ends], ["worker-supervisor"])

    def assert_no_descendant_lives(self):
        self.assertTrue(self.board.values("descendant"))
        self.assertEqual(self.board.living("descendant"), [])

    def assert_in_no_file(self, secret):
        # Unlike rglob, os.walk passes over a folder that the node has just removed.
        found = (Path(top, name) for top, _, names in os.walk(self.troupe.state) for name in names)
        files = [file for file in found if file.is_file()]
        self.assertTrue(files)
        files.append(self.troupe.node_log)
        for file in files:
            with suppress(FileNotFoundError):  # The node may be removing a checkout just now.
                self.assertFalse(secret.encode() in file.read_bytes(), file)


class NodeTest(TroupeTest):
    """Starts with a node running."""

    def setUp(self):
        super().setUp()
        self.troupe.start_node()

    def start_hanging(self, script="", **keys):
        """Returns the run and its attempt, once the script has done its part."""
        run = self.troupe.submit(self.job(f"{script}\nhang", **keys))
        self.board.await_notes("ready")
        return run, self.troupe.await_start(run)
