"""Tests timeouts, silence and cancelling."""

from harness.case import ECHO, NodeTest


class Limits(NodeTest):
    def test_a_timeout_ends_every_descendant_and_is_final(self):
        script = """scatter; marker '{"exit_code": 0}'; hang"""
        record = self.troupe.run(self.job(script, timeout="3s", attempts=3, retryLost=True))
        self.assert_ended(record, "timed_out", "timeout")
        self.assert_no_descendant_lives()

    def test_the_drivers_timeout_is_the_default(self):
        self.troupe.add_driver("hasty", limits={"timeout_seconds": 1})
        self.troupe.call("reload")
        self.assert_ended(self.troupe.run(self.job("hang", driver="hasty")), "timed_out", "timeout")

    def test_silence_ends_a_quiet_worker(self):
        record = self.troupe.run(self.job("echo once; hang", silence="500ms"))
        self.assert_ended(record, "timed_out", "silence")

    def test_output_and_heartbeats_are_signs_of_life(self):
        talker = self.job("for _ in $(seq 50); do echo .; sleep 0.1; done", silence="3s")
        beater = {"driver": "test-shell-agent", "task": "sleep 5", "silence": "3s"}
        for run in [self.troupe.submit(talker), self.troupe.submit(beater)]:
            self.assert_has(self.troupe.await_end(run), state="completed")


class Cancel(NodeTest):
    def cancel(self, run):
        self.troupe.call("cancel", run)
        record = self.troupe.await_end(run)
        self.assert_has(record, state="cancelled", reason="cancelled")
        return record

    def test_it_ends_every_descendant_and_is_final(self):
        run, _ = self.start_hanging("scatter", attempts=3, retryLost=True)
        self.assertEqual(len(self.cancel(run)["attempts"]), 1)
        self.assert_no_descendant_lives()

    def test_a_worker_is_asked_first_and_cannot_make_it_a_success(self):
        run = self.troupe.submit(self.job("trap 'note asked; exit 0' TERM; work never"))
        self.board.await_notes("start")
        self.cancel(run)
        self.assertEqual(self.board.runs("asked"), [run])

    def test_those_who_ignore_sigterm_are_killed(self):
        run, _ = self.start_hanging("trap '' TERM; note descendant $$; scatter")
        self.cancel(run)
        self.assert_no_descendant_lives()

    def test_a_queued_run_never_starts(self):
        self.troupe.call("pause")
        run = self.troupe.submit(self.job("note start"))
        self.cancel(run)
        self.troupe.call("resume")
        self.troupe.run(ECHO)
        self.assert_ended(self.troupe.show(run), "cancelled", "cancelled", attempts=0)
        self.assertEqual(self.board.runs("start"), [])

    def test_a_run_that_awaits_its_retry_gets_none(self):
        run = self.troupe.submit(self.job("exit 1", attempts=2, retryDelay="1h"))
        self.assertIsNotNone(self.troupe.await_event(run, "retry-scheduled")["retryAt"])
        self.assertEqual(len(self.cancel(run)["attempts"]), 1)

    def test_it_works_with_the_node_down(self):
        run, _ = self.start_hanging("scatter")
        self.troupe.kill_node()
        self.cancel(run)
        self.assert_no_descendant_lives()

    def test_an_ended_run_keeps_its_verdict(self):
        run = self.troupe.run(ECHO)["id"]
        self.troupe.call("cancel", run, status=None)
        self.assert_has(self.troupe.show(run), state="completed")
