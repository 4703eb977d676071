"""Tests which ends are tried again, and when."""

from harness.case import NodeTest, attempt_file, seconds_between


class Retries(NodeTest):
    def run_thrice(self, script, **keys):
        return self.troupe.run(self.job(script, **{"attempts": 3, "retryDelay": "10ms", **keys}))

    def test_the_delay_doubles(self):
        record = self.run_thrice("exit 1", attempts=4, retryDelay="400ms")
        self.assert_ended(record, "failed", "exit", attempts=4)
        ends = [attempt["endedAt"] for attempt in record["attempts"]]
        starts = [attempt["startedAt"] for attempt in record["attempts"]]
        for end, start, delay in zip(ends, starts[1:], [0.4, 0.8, 1.6], strict=False):
            self.assertGreaterEqual(seconds_between(end, start), delay)

    def test_every_attempt_is_kept_in_a_folder_of_its_own(self):
        record = self.run_thrice('echo "try $PF_WORKER_ATTEMPT"; [ "$PF_WORKER_ATTEMPT" = 2 ]')
        self.assert_ended(record, "completed", "exit", attempts=2)
        self.assertEqual([a["state"] for a in record["attempts"]], ["failed", "completed"])
        logs = [attempt_file(record, "stdout.log", index).read_text() for index in (0, 1)]
        self.assertEqual(logs, ["try 1\n", "try 2\n"])

    def test_exit_2_is_final(self):
        self.assert_ended(self.run_thrice("exit 2"), "failed", "exit", exitCode=2)

    def test_a_lost_run_is_retried_only_with_retry_lost(self):
        self.assert_lost(self.run_thrice("kill -9 $$"), "signal")
        record = self.run_thrice("kill -9 $$", retryLost=True)
        self.assert_ended(record, "unknown_exit", "signal", attempts=3)

    def test_a_lost_run_with_a_marker_is_retried_as_its_code(self):
        for code, attempts in [(1, 3), (2, 1)]:
            record = self.run_thrice(f"""marker '{{"exit_code": {code}}}'; kill -9 $$""")
            self.assert_ended(record, "failed", "marker", exitCode=code, attempts=attempts)

    def test_the_driver_sets_the_default_number(self):
        self.troupe.add_driver("stubborn", limits={"max_retries": 2})
        self.troupe.call("reload")
        record = self.troupe.run(self.job("exit 1", driver="stubborn", retryDelay="10ms"))
        self.assert_ended(record, "failed", "exit", attempts=3)

    def test_a_scheduled_retry_survives_the_node(self):
        run = self.troupe.submit(self.job("exit 1", attempts=2, retryDelay="2s"))
        self.troupe.await_event(run, "retry-scheduled")
        self.troupe.kill_node()
        self.troupe.start_node()
        first, second = self.troupe.await_end(run)["attempts"]
        self.assertGreaterEqual(seconds_between(first["endedAt"], second["startedAt"]), 2)

    def test_retry_adds_an_attempt_to_an_ended_run(self):
        run = self.troupe.run(self.job('[ "$PF_WORKER_ATTEMPT" = 2 ] || exit 2'))["id"]
        self.assertIn("keeps the settings", self.troupe.call("retry", run).stderr)
        self.assert_ended(self.troupe.await_end(run), "completed", "exit", attempts=2)
        self.assertIn("requeued", self.troupe.events(run))

    def test_retry_refuses_a_run_that_is_still_going(self):
        run, _ = self.start_hanging()
        self.troupe.call("retry", run, status=2)
        self.assertNotIn("requeued", self.troupe.events(run))
