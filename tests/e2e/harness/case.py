import shutil
import tempfile
import unittest
from datetime import datetime
from pathlib import Path

from harness import processes
from harness.board import Board
from harness.project import Project

ECHO = {"driver": "test-echo-worker", "task": "anything"}
RUN_ECHO = ["run", "--driver", ECHO["driver"], "--task", ECHO["task"]]


def attempt_file(record, name, attempt=-1):
    return Path(record["attempts"][attempt]["dir"]) / name


def seconds_between(earlier, later):
    return (datetime.fromisoformat(later) - datetime.fromisoformat(earlier)).total_seconds()


class TroupeTest(unittest.TestCase):
    """Gives each test a project and a board, and ends whatever the test started."""

    long = False  # A long test runs only under --all.
    node_said = ()  # The end of the node's log, which the runner shows after a failure.
    maxDiff = None

    def setUp(self):
        processes.adopt_orphans()
        self.scratch = Path(tempfile.mkdtemp(prefix="troupe-e2e-")).resolve()
        self.addCleanup(shutil.rmtree, self.scratch)
        self.addCleanup(processes.end_descendants)
        self.troupe = Project(self.scratch)
        self.board = Board(self.scratch / "board")
        self.job = self.board.job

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
        self.assertTrue(self.board.descendants())
        self.assertEqual(list(filter(processes.alive, self.board.descendants())), [])

    def assert_in_no_file(self, secret):
        files = [file for file in self.troupe.state.rglob("*") if file.is_file()]
        self.assertTrue(files)
        files.append(self.troupe.node_log)
        self.assertEqual([file for file in files if secret.encode() in file.read_bytes()], [])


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
