"""Real pi declares changes, asks for more work, and reviews."""

from harness.case import Sandboxed, attempt_file
from harness.family import declare, open_flow, outcomes, request
from harness.paths import FIXTURES
from harness.pi import PiTest

CLEAN = 'say:Nothing stands in the way.\n\n```json\n{"blockers": []}\n```'
DECISION = "## [rejected] Poll the worker directory\n\nToo slow to notice exits.\n"
TASK = "Rework the garden shed."
EXTENSION = {"extensions": [str(FIXTURES / "commands.js")]}


class PiChains(Sandboxed, PiTest):
    def system_prompt(self, request):
        return "".join(self.model.said("system", "developer", request=request))

    def passes_after(self, kind):
        self.troupe.write("workspace/DECISIONS.md", DECISION)
        self.start_with_model("sh:echo new >shed\n" + declare(kind), "ok", CLEAN)
        self.record = self.troupe.run(self.task(TASK))
        self.assert_ended(self.record, "completed", "stop")
        self.assert_has(self.record["changes"], state="applied", files=["shed"])
        return [member["prompt"] for member in self.record["members"]]

    def test_a_major_change_is_reviewed_by_fresh_agents_who_know_the_ledger(self):
        chain = ["review", "review", "code-quality", "security"]
        self.assertEqual(self.passes_after("major-change"), chain)
        self.assertEqual(outcomes(self.record), [(prompt, True, []) for prompt in chain[1:]])
        self.assertEqual(len(self.model.requests), 2 + len(chain))
        for number, member in enumerate(self.record["members"], start=2):
            sent = self.model.requests[number].body["messages"]
            self.assertEqual([message["role"] for message in sent[1:]], ["user"])
            prompt = attempt_file(member, "prompt.md").read_text()
            self.assertEqual(self.model.said("user", request=number), [prompt])
            self.assertIn(DECISION, self.system_prompt(number))
            self.assertNotIn(TASK, str(sent))
        asked = {self.model.said("user", request=number)[0] for number in range(2, 6)}
        self.assertEqual(len(asked), 3)

    def test_a_ui_flow_gets_qa_then_ux(self):
        self.assertEqual(self.passes_after("ui-flow"), ["qa", "ux"])

    def test_an_unknown_kind_runs_nothing(self):
        self.assertEqual(self.passes_after("typo-fix"), [])
        self.assert_has(self.record["loop"], state="no-match", unmatched=["typo-fix"])
        self.assertEqual(len(self.model.requests), 2)

    def test_the_instructions_teach_the_kinds_the_formats_and_the_open_flows(self):
        open_flow(self.troupe, "write-docs", "Write docs.")
        self.troupe.add_flow("deploy", "Deploy.", under="workspace/.agents/skills")
        self.start_with_model("ok")
        record = self.troupe.run(self.task())
        taught = attempt_file(record, "instructions.md").read_text()
        self.assertIn(taught.strip(), self.system_prompt(0))
        for words in ("major-change", "ui-flow", "write-docs", "event-1.json", "request-1.json"):
            self.assertIn(words, taught)
        for words in ('{"kind": ', '{"flow": ', str(attempt_file(record, "job/outbox"))):
            self.assertIn(words, taught)
        self.assertNotIn("deploy", taught)

    def test_a_repair_gets_the_blockers(self):
        loop = {"continueOnError": False, "repairs": 1, "rules": [{"on": "any", "run": ["qa"]}]}
        steps = ['say:{"blockers": ["The roof leaks"]}', "sh:echo tiles >roof", "ok", CLEAN]
        self.start_with_model("ok", *steps, loop=loop)
        record = self.troupe.run(self.task(loop=["any"]))
        self.assertIn("The roof leaks", self.model.said("user", request=2)[0])
        self.assert_has(record["loop"], state="passed")
        self.assert_has(record["changes"], state="applied", files=["roof"])

    def test_a_command_chains_out_to_a_flow(self):
        open_flow(self.troupe, "next", "Go on.")
        self.start_with_model("ok")
        command = 'chain {"flow": "next", "task": "With this."}'
        record = self.troupe.run(self.pi(command=command, model="local/m1", **EXTENSION))
        self.assert_ended(record, "completed", "command-completed")
        (child,) = record["members"]
        self.assert_ended(child, "completed", "stop", flow="next", command=None)
        self.assertEqual(self.model.said("user"), ["Go on.\n\nWith this."])

    def test_no_task_text_makes_a_command_run(self):
        open_flow(self.troupe, "empty", "")
        self.start_with_model("sh:" + request("empty", "/record by the child"), "ok")
        record = self.troupe.run(self.task("/record by the root", **EXTENSION))
        self.assert_ended(record["members"][0], "completed", "stop")
        self.assertIn("/record by the child", self.model.said("user", request=2)[0])
        self.assert_has(record["changes"], state="none")
