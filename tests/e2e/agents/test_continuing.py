"""Tests that each real agent goes on where it stopped, and hears what is said to it."""

import json

from harness import processes
from harness.agents import for_each_agent
from harness.case import attempt_file
from harness.model import CALL_COST
from harness.repository import commit_everything, git
from harness.waiting import until

QUESTION = json.dumps({"type": "question", "text": "Oak or pine?"})


def step(number):
    """Returns a step whose output differs from its command, so that both can be looked for."""
    return f"sh:echo {number} >>steps; echo done-$((100 + {number}))"


class Helpers:
    def sent(self, request):
        return json.dumps(self.model.requests[request].body)

    def long_call(self):
        return f"sh:{self.board.program('long', 'note ready; await go; echo waited-$((6 * 7))')}"

    def go_on(self, record, *options, status=0):
        return self.troupe.json("continue", record["id"], *options, status=status)

    def steps(self):
        return (self.workspace / "steps").read_text().split()


@for_each_agent()
class Continuing(Helpers):
    def test_a_run_that_its_cap_stopped_is_finished_after_a_restart(self):
        (self.workspace / "README").write_text("A garden\n")
        commit_everything(self.workspace)
        commit = "sh:echo 2 >>steps; git add steps; git commit -qm Steps; echo done-$((102))"
        self.start_with_model(step(1), commit, step(3), step(4), "ok")
        first = self.troupe.run(self.task("Mind the roses.", maxCostUsd=CALL_COST * 2.5))
        self.assert_ended(first, "failed", "cost-budget")
        self.assertIn(
            f"troupe continue {first['id']}", self.troupe.call("show", first["id"]).stdout
        )
        self.troupe.kill_node()
        self.troupe.start_node()

        second = self.go_on(first)
        self.assert_ended(second, "completed", "stop", continues=first["id"])
        for words in ("Mind the roses.", "done-101", "done-102", "done-103"):
            self.assertEqual(self.sent(3).count(words), 1, words)
        self.assertEqual(self.steps(), ["1", "2", "3", "4"])
        self.assertEqual(
            git(self.workspace, "log", "-1", "--format=%s", second["changes"]["branch"]).strip(),
            "Steps",
        )
        costs = [record["usage"]["costUsd"] for record in (first, second)]
        self.assertAlmostEqual(sum(costs), len(self.model.requests) * CALL_COST)
        self.assert_has(self.troupe.show(first["id"]), continuedBy=second["id"])
        self.troupe.call("undo", second["id"])
        self.assertFalse((self.workspace / "steps").exists())

    def test_a_run_that_was_cancelled_or_lost_in_a_tool_call_goes_on(self):
        self.start_with_model(step(1), self.long_call(), step(2), self.long_call(), "ok")
        run = self.troupe.submit(self.task())
        self.board.await_notes("ready")
        self.troupe.call("cancel", run)
        second = self.go_on(self.troupe.await_end(run), "--detach")
        self.board.await_notes("ready", 2)
        conversation = attempt_file(self.troupe.show(second["id"]), "job/conversation.jsonl")
        until(lambda: "done-102" in conversation.read_text(), "the agent to save its step")
        processes.send(self.troupe.await_start(second["id"])["keeperPid"])
        self.assert_has(self.troupe.await_end(second["id"]), state="unknown_exit")

        self.assert_ended(self.go_on(second, "--task", "/new and @README"), "completed", "stop")
        for words in ("done-101", "done-102", "/new and @README"):
            self.assertEqual(self.sent(4).count(words), 1, words)
        self.assertEqual(self.steps(), ["1", "2"])

    def test_a_retry_after_the_providers_failure_repeats_no_step(self):
        self.start_with_model(step(1), "500")
        run = self.troupe.submit(self.task(providerWait="10ms", retryDelay="2s"))
        self.troupe.await_event(run, "retry-scheduled")
        failed = len(self.model.requests)
        self.model.steps = ["ok"] * failed + [step(2), "ok"]
        self.assert_ended(self.troupe.await_end(run), "completed", "stop", attempts=2)
        self.assertEqual(self.sent(failed).count("done-101"), 1)
        self.assertEqual(self.steps(), ["1", "2"])

    def test_an_answer_goes_to_the_agent_that_asked(self):
        ask = f"sh:echo 1 >steps; echo '{QUESTION}' >$TROUPE_OUTBOX/action-1.json"
        self.start_with_model(ask, "say:I have asked.", step(2), "ok")
        first = self.troupe.run(self.task())
        self.assert_ended(first, "completed", "question", message="Oak or pine?")
        self.assertIn('"type\\": \\"question', self.sent(0))
        self.assert_ended(self.go_on(first, "--task", "Take oak."), "completed", "stop")
        self.assertIn("I have asked.", self.model.said("assistant", request=2))
        self.assertIn("Take oak.", self.model.prompt(2))
        self.assertEqual(self.steps(), ["1", "2"])

    def test_a_conversation_that_cannot_be_loaded_is_started_afresh_with_a_note(self):
        self.start_with_model(step(1))
        record = self.troupe.run(self.task("Mind the roses.", maxTurns=1))
        for damage in ("\0\0garbage\n", '{"type": "unheard-of"}\n'):
            attempt_file(record, "job/conversation.jsonl").write_text(damage)
            self.model.steps = ["ok"]
            record = self.go_on(record)
            self.assert_has(record, state="completed", reason="stop")
            self.assertIn("started afresh", record["message"])
            self.assertIn("Mind the roses.", self.model.prompt(-1))
        self.assertEqual(len(self.model.requests), 3)
        self.assertEqual(self.steps(), ["1"])

    def test_a_continuation_that_is_retried_by_hand_gets_its_task_again(self):
        self.start_with_model("ok", step(1), "ok")
        first = self.troupe.run(self.task())
        second = self.go_on(first, "--task", "Paint it.", "--turns", 1, status=1)
        self.troupe.call("retry", second["id"])
        self.assert_ended(self.troupe.await_end(second["id"]), "completed", "stop", attempts=2)
        self.assertEqual(self.sent(2).count("Paint it."), 1)

    def test_the_kept_conversation_has_no_secret(self):
        self.troupe.env["SPADE"] = "a-secret-of-the-garden"
        self.start_with_model("sh:echo $SPADE", "ok")
        record = self.troupe.run(self.task(env={"SPADE": {"env": "SPADE"}}))
        self.assertIn("a-secret-of-the-garden", self.sent(1))
        until(lambda: not attempt_file(record, "job/home").exists(), "its HOME to be removed")
        self.assert_in_no_file("a-secret-of-the-garden")


@for_each_agent()
class Steering(Helpers):
    def assert_given_once(self, record, *messages, first):
        self.assert_has(record, state="completed", reason="stop")
        for words in messages:
            counts = [self.sent(at).count(words) for at in range(len(self.model.requests))]
            self.assertEqual(counts, [0] * first + [1] * (len(counts) - first), words)
        events = [entry["event"] for entry in record["timeline"]]
        self.assertEqual(events.count("message"), len(messages))
        self.assertEqual(events.count("message-given"), len(messages))
        steps = [
            step
            for number in range(1, len(record["attempts"]) + 1)
            for step in self.troupe.json("transcript", record["id"], "--attempt", str(number))[
                "steps"
            ]
        ]
        self.assertEqual([step["text"] for step in steps if step["kind"] == "told"], list(messages))

    def test_messages_in_a_long_tool_call_are_in_the_next_model_call_though_the_node_dies(self):
        self.start_with_model(self.long_call(), step(1), "ok")
        run = self.troupe.submit(self.task())
        self.board.await_notes("ready")
        self.troupe.call("say", run, "Spare the roses.")
        self.troupe.call("say", run, "/compact the soil")
        self.troupe.kill_node()
        self.troupe.start_node()
        self.board.open("go")
        record = self.troupe.await_end(run)
        self.assert_given_once(record, "Spare the roses.", "/compact the soil", first=1)
        self.assertIn("waited-42", self.sent(1))
        self.assert_paid_for(record, 3)
        self.assertEqual(self.steps(), ["1"])

    def test_a_message_during_the_last_answer_is_not_lost(self):
        self.start_with_model(step(1), "pause", step(2), "say:Spared.")
        run = self.troupe.submit(self.task())
        self.assertTrue(self.model.paused.wait(60))
        self.troupe.call("say", run, "Spare the roses.")
        self.model.resume.set()
        record = self.troupe.await_end(run)
        self.assert_given_once(record, "Spare the roses.", first=2)
        self.assert_has(record, report="Spared.")
        self.assertEqual(self.steps(), ["1", "2"])

    def test_a_message_brings_no_new_allowance_and_outlasts_the_limit(self):
        self.start_with_model(self.long_call(), "ok")
        run = self.troupe.submit(self.task(maxTurns=1))
        self.board.await_notes("ready")
        self.troupe.call("say", run, "Spare the roses.")
        self.board.open("go")
        first = self.troupe.await_end(run)
        self.assert_has(first, state="failed", reason="turn-budget")
        self.assertEqual(len(self.model.requests), 1)
        self.assert_has(self.go_on(first), state="completed")
        self.assertEqual(self.sent(1).count("Spare the roses."), 1)
