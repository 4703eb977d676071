"""Tests a provider's failures, as the real agents and the people who watch a run meet them."""

import os
import threading

from harness.agents import for_each_agent
from harness.case import Sandboxed
from harness.model import CALL_COST, ModelTest
from harness.model_faults import FREE, PAID, WORDS, spoiled, storm
from harness.model_replies import Reply
from harness.scripted_model import ANSWER
from harness.waiting import until

SEED = int(os.environ.get("TROUPE_TEST_SEED", "1"))


@for_each_agent()
class Storms:
    def work_through(self, faults):
        """Each command leaves a line, so one that is lost or run twice shows."""
        lines = ["one", "two", "three"]
        self.start_with_model(*[f"sh:echo {line} >>notes" for line in lines], "ok")
        self.model.faults = storm(f"{SEED} {self.agent.driver}", faults, calls=4)
        record = self.troupe.run(self.task())
        self.assert_ended(record, "completed", "stop", report=ANSWER, message=None, waiting=None)
        self.assertEqual((self.workspace / "notes").read_text().split(), lines)
        self.assertCountEqual(self.model.faults_met, faults)
        return record

    def test_faults_before_any_output_cost_nothing(self):
        self.assert_paid_for(self.work_through(FREE), calls=4)

    def test_streams_that_break_off_are_paid_for_at_a_flagged_higher_cost(self):
        usage = self.work_through(PAID + FREE[:4])["usage"]
        self.assert_has(usage, turns=4 + len(PAID), estimated=True)
        self.assertGreater(usage["costUsd"], (4 + len(PAID)) * CALL_COST)

    def test_an_overload_in_a_reply_too_long_to_hold_back_is_survived(self):
        def long_then_overloaded(request):
            events = spoiled(
                "late:overloaded", request.path, request.in_its_api(Reply("long", "A"))
            )
            filler = ": " + "still thinking " * 200_000 + "\n\n"
            request.reply(200, "text/event-stream", "".join([events[0], filler, *events[1:]]))

        self.start_with_model(long_then_overloaded, "ok")
        self.assert_ended(self.troupe.run(self.task()), "completed", "stop", report=ANSWER)


@for_each_agent()
class Endings:
    def end_of(self, *steps, **keys):
        self.start_with_model(*steps)
        record = self.troupe.run(self.task(**keys))
        self.assert_only_the_node_is_left()
        return record

    def assert_final_and_free(self, step, reason, words=WORDS):
        record = self.end_of(step)
        self.assert_ended(record, "failed", reason, exitCode=2)
        self.assertIn(words, record["message"])
        self.assert_has(record["usage"], costUsd=0, estimated=False)
        return record

    def test_a_401_blames_the_key(self):
        record = self.assert_final_and_free("401", "provider-auth")
        self.assertIn("correct the provider's key", record["message"])
        self.assertEqual(len(self.model.requests), 1)

    def test_an_unknown_model_is_asked_for_once(self):
        self.assert_final_and_free("404", "provider-rejected")
        self.assertEqual(len(self.model.requests), 1)

    def test_a_request_above_the_whole_rate_limit_is_not_waited_on(self):
        self.assert_final_and_free("too-large", "provider-rejected", "Limit 30000, Requested 45000")
        self.assertEqual(len(self.model.requests), 1)

    def test_a_bad_request_is_final(self):
        self.assert_final_and_free("400", "provider-rejected")

    def test_an_exhausted_quota_is_final(self):
        self.assert_final_and_free("quota", "provider-quota")

    def test_an_exhausted_quota_inside_a_stream_is_final(self):
        self.assert_final_and_free("early:quota", "provider-quota")

    def test_a_refusal_by_safeguards_is_final_and_paid_for_at_most_twice(self):
        record = self.end_of("refusal")
        self.assert_ended(record, "failed", "provider-rejected", exitCode=2)
        self.assertIn("safeguards", record["message"])
        self.assertLessEqual(len(self.model.requests), 2)

    def test_a_429_that_lasts_ends_at_the_timeout(self):
        record = self.end_of("429", timeout="10s", providerWait="1s")
        self.assert_ended(record, "timed_out", "rate-limited")
        self.assertIn(WORDS, record["message"])

    def test_an_outage_that_outlasts_the_wait_fails_the_attempt_and_is_retried(self):
        record = self.end_of("529", providerWait="1500ms")
        self.assert_ended(record, "failed", "provider-error", attempts=2, exitCode=1)
        self.assertRegex(record["message"], f"`providerWait` of 1500ms.*529: {WORDS}")
        self.assert_has(record["usage"], costUsd=0)

    def test_streams_that_always_break_off_are_no_success(self):
        record = self.end_of("cut", attempts=1, providerWait="100ms")
        self.assert_ended(record, "failed", "provider-error", exitCode=1)
        self.assert_has(record["usage"], estimated=True)
        self.assertGreater(record["usage"]["costUsd"], 0)


@for_each_agent()
class LongOutage:
    long = True

    def test_a_minute_of_overload_is_waited_out(self):
        self.start_with_model("ok")
        self.model.faults = [["529"] * 6]
        run = self.troupe.submit(self.task(silence="20s"))
        until(lambda: len(self.model.faults_met) == 6, "the first half minute to pass")
        record = self.troupe.await_end(run)
        self.assert_ended(record, "completed", "stop")
        self.assert_paid_for(record, calls=1)


class Watching(Sandboxed, ModelTest):
    def test_a_running_attempt_shows_its_cost_and_why_it_waits(self):
        self.start_with_model("ok", "503")
        run = self.troupe.submit(self.caller("call_model; call_model; work end"))
        until(lambda: self.troupe.show(run)["waiting"], "the run to wait")
        self.assert_has(
            self.troupe.show(run), state="running", waiting=f"the provider answered 503: {WORDS}"
        )
        self.assertAlmostEqual(self.troupe.show(run)["usage"]["costUsd"], CALL_COST)
        self.assertIn("waiting for its provider", self.troupe.call("runs").stdout)
        self.assertRegex(self.troupe.call("show", run).stdout, f"waiting +.*503: {WORDS}")

        self.troupe.kill_node()
        self.model.steps = ["ok"]
        self.troupe.start_node()
        until(lambda: self.troupe.show(run)["usage"]["turns"] == 2, "the second call to be counted")
        self.assert_has(self.troupe.show(run), state="running", waiting=None)
        self.board.open("end")
        record = self.troupe.await_end(run)
        self.assertAlmostEqual(record["usage"]["costUsd"], 2 * CALL_COST)
        events = [entry["event"] for entry in record["timeline"]]
        self.assertEqual(
            [e for e in events if "provider" in e], ["provider-waiting", "provider-answered"]
        )

    def test_a_timeout_in_an_outage_has_the_providers_words(self):
        self.start_with_model("503")
        record = self.troupe.run(self.caller("call_model", timeout="3s"))
        self.assert_ended(record, "timed_out", "timeout")
        self.assertIn(f"503: {WORDS}", record["message"])

    def test_a_plain_worker_gets_a_final_error_and_is_not_retried(self):
        self.start_with_model("404")
        record = self.troupe.run(self.caller("call_model || exit 1", attempts=3))
        self.assert_ended(record, "failed", "exit")
        self.assertIn(
            f"its last model call failed: the provider answered 404: {WORDS}", record["message"]
        )

    def test_a_call_that_the_gateway_refused_is_named_also_after_a_success(self):
        self.start_with_model("ok")
        record = self.troupe.run(self.caller("call_model dearer; call_model"))
        self.assert_ended(record, "completed", "exit")
        self.assertRegex(record["message"], 'gateway refused .* only m1, not "dearer"$')

    def test_forty_calls_side_by_side_end_one_call_past_the_cap(self):
        self.start_with_model("pause")
        threading.Timer(1, self.model.resume.set).start()
        script = "for call in $(seq 40); do call_model & done; wait"
        record = self.troupe.run(self.caller(script, maxCostUsd=0.01))
        self.assert_ended(record, "failed", "cost-budget")
        self.assert_paid_for(record, calls=4)
