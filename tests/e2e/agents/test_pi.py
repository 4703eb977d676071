"""Tests real pi without a sandbox, and what is particular to it. See test_agents.py for the
rest."""

import json

from harness.case import attempt_file
from harness.pi import PiTest
from harness.scripted_model import ANSWER
from harness.waiting import until


class PiTasks(PiTest):
    def first_scheduled_run(self, *steps):
        self.troupe.add_flow("tidy", "Keep things neat.", under="workspace/.pi/skills")
        rule = {
            "on": {"type": "cron", "id": "nightly", "pattern": "* * * * * *"},
            "run": self.task(kind="local", flow="tidy"),
        }
        self.start_with_model(*steps, triggers=[rule])
        first = until(self.troupe.runs, "the rule to fire")[-1]
        return self.troupe.await_end(first["id"])

    def test_a_cron_rule_has_pi_edit_a_file(self):
        notes = self.troupe.write("workspace/notes.txt", "a messy line\n")
        record = self.first_scheduled_run("sh:sed -i s/messy/neat/ notes.txt", "ok")
        self.assert_ended(record, "completed", "stop", exitCode=0, trigger="nightly", flow="tidy")
        self.assertEqual(notes.read_text(), "a neat line\n")
        self.assertEqual(record["report"].rstrip("\n"), ANSWER)
        self.assertEqual(self.model.said("user"), ["Keep things neat.\n\nTidy up."])

    def assert_metered_through(self, api, endpoint):
        self.start_with_model("ok", api=api)
        record = self.troupe.run(self.task())
        self.assert_ended(record, "completed", "stop", report=ANSWER)
        self.assertRegex(self.model.requests[0].path, rf"^{endpoint}\b")
        self.assert_has(record["usage"], inputTokens=800, cacheReadTokens=200, outputTokens=50)

    def test_an_anthropic_provider_is_spoken_to_in_its_own_api(self):
        self.assert_metered_through("anthropic-messages", "/v1/messages")

    def test_so_is_one_with_the_responses_api(self):
        self.assert_metered_through("openai-responses", "/v1/responses")

    def test_a_task_that_begins_with_a_slash_is_only_text(self):
        self.start_with_model("ok")
        record = self.troupe.run(self.task("/compact " + "the notes " * 30_000))
        self.assert_ended(record, "completed", "stop")
        self.assertRegex(self.model.said("user")[0], r"(?s)^[^/].*/compact (the notes ){29999}")
        event = attempt_file(record, "event.json")
        self.assertIn(str(event), self.model.said("system", "developer")[0])
        self.assertEqual(json.loads(event.read_text())["source"], "manual")

    def test_what_can_be_checked_for_free_is_refused_before_any_call(self):
        self.start_with_model("ok")
        cases = {
            "model-missing": self.pi(task="Tidy up."),
            "provider-key-missing": self.task(model="anthropic/m1"),
            "flow-not-found": self.task(flow="absent"),
            "extension-not-found": self.task(extensions=[str(self.scratch / "absent.js")]),
        }
        for reason, keys in cases.items():
            with self.subTest(reason):
                self.assert_refused(self.troupe.run(keys), reason)
        self.assertEqual(self.model.requests, [])

    def test_pi_outlives_the_node_and_is_not_paid_for_twice(self):
        self.start_with_model("sh:" + self.board.script("work finish"), "ok")
        run = self.troupe.submit(self.task())
        self.board.await_notes("start")
        self.troupe.kill_node()
        self.troupe.start_node()
        self.troupe.await_event(run, "adopted")
        self.board.open("finish")
        self.assert_ended(self.troupe.await_end(run), "completed", "stop")
        self.assertEqual(len(self.model.requests), 2)
