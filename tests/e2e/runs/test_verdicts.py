"""Tests the table of verdicts, row by row."""

import signal

from harness import processes
from harness.case import NodeTest
from harness.waiting import until

COMPLETED = """marker '{"schema_version": 1, "status": "completed"}'"""
FAILED = """marker '{"schema_version": 1, "exit_code": 5}'"""


class ExitedByItself(NodeTest):
    def test_the_exit_code_decides(self):
        for code, state in [(0, "completed"), (1, "failed"), (2, "failed"), (137, "failed")]:
            with self.subTest(code=code):
                record = self.troupe.run(self.job(f"report 'All is well.'; exit {code}"))
                self.assert_ended(record, state, "exit", exitCode=code, report="All is well.")
                self.assertIsNone(record["attempts"][0]["signal"])

    def test_a_failing_marker_overrules_exit_0(self):
        self.assert_ended(self.troupe.run(self.job(FAILED)), "failed", "marker")

    def test_a_good_marker_does_not_overrule_a_failure(self):
        record = self.troupe.run(self.job(f"{COMPLETED}; exit 3"))
        self.assert_ended(record, "failed", "exit", exitCode=3)

    def test_leaving_processes_running_is_no_success(self):
        record = self.troupe.run(self.job("scatter"))
        self.assert_lost(record, "left-running")
        self.assertIn("behavior.detached", record["message"])
        self.assert_no_descendant_lives()

    def test_with_a_marker_the_processes_left_are_only_ended(self):
        self.assert_has(self.troupe.run(self.job(f"scatter; {COMPLETED}")), state="completed")
        self.assert_no_descendant_lives()


class Lost(NodeTest):
    def kill_worker(self, script):
        run, _ = self.start_hanging(script, attempts=1)
        (worker,) = self.board.living("ready")
        processes.send(worker)
        return self.troupe.await_end(run)

    def kill_with_keeper(self, script):
        run, attempt = self.start_hanging(script)
        processes.send(attempt["keeperPid"], signal.SIGSTOP)  # The keeper must see nothing.
        processes.send(attempt["pid"])
        processes.send(attempt["keeperPid"])
        return self.troupe.await_end(run)

    def test_a_report_is_no_evidence(self):
        record = self.kill_worker("scatter; report 'All done!'")
        self.assert_lost(record, "signal")
        self.assert_has(record["attempts"][0], signal=signal.SIGKILL, exitCode=None)
        self.assert_no_descendant_lives()

    def test_a_good_marker_decides(self):
        self.assert_ended(self.kill_worker(COMPLETED), "completed", "marker")

    def test_a_failing_marker_decides(self):
        self.assert_ended(self.kill_worker(FAILED), "failed", "marker", exitCode=5)

    def test_what_is_not_a_whole_marker_is_none(self):
        scripts = [
            """marker '{"schema_version": 1, "exit_code": 0'""",
            """marker '{"schema_version": 1}'""",
            "marker ''",
            'mkfifo "$PF_AGENT_EXIT_PATH"',
        ]
        for script in scripts:
            with self.subTest(script):
                self.assert_lost(self.troupe.run(self.job(f"{script}; kill -9 $$")), "signal")

    def test_a_worker_killed_with_its_keeper_is_lost(self):
        self.assert_lost(self.kill_with_keeper("report 'All done!'"), "keeper-lost")

    def test_a_marker_decides_without_the_keeper(self):
        self.assert_ended(self.kill_with_keeper(COMPLETED), "completed", "marker")

    def test_a_worker_and_its_descendants_end_with_their_keeper(self):
        run, attempt = self.start_hanging("scatter")
        descendants = self.board.living("descendant")
        self.assertEqual(len(descendants), 3)
        processes.send(attempt["keeperPid"])
        self.assert_lost(self.troupe.await_end(run), "keeper-lost")
        processes.await_end(attempt["pid"], *descendants)


class Detached(NodeTest):
    def launch(self, script):
        """The launcher returns at once, and leaves the script to a process in the background."""
        self.troupe.add_driver("launcher", behavior={"detached": True})
        self.troupe.call("reload")
        launcher = f"note launcher $$; (await go; {script}) &"
        run = self.troupe.submit(self.job(launcher, driver="launcher"))
        self.board.await_notes("launcher")
        until(lambda: not self.board.living("launcher"), "the launcher to return")
        self.troupe.await_start(run)
        return run

    def test_the_run_goes_on_until_the_marker(self):
        # The sleep is longer than the grace period of a plain worker's leftover processes.
        run = self.launch(f"sleep 3; {COMPLETED}")
        self.assert_has(self.troupe.show(run), state="running")
        self.board.open("go")
        self.assert_ended(self.troupe.await_end(run), "completed", "marker")

    def test_an_end_without_a_marker_is_lost(self):
        run = self.launch("report 'All done!'")
        self.board.open("go")
        self.assert_lost(self.troupe.await_end(run), "no-marker")
