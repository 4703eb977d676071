"""Tests `troupe dispatch`: a run with an agent's rights."""

from harness.case import TroupeTest, attempt_file
from harness.dispatch import open_workspace
from harness.lines import Dialogue
from harness.paths import FIXTURES
from harness.pi import PiTest


class Dispatch(TroupeTest):
    def setUp(self):
        super().setUp()
        self.work = open_workspace(self.troupe)
        self.troupe.defaults["driver"] = "test-echo-worker"
        self.troupe.configure(dispatch={"roots": ["roots"], "perHour": 2})

    def dispatch(self, folder="roots/work", flow="tidy", *more, status=0):
        words = [folder, "--flow", flow, "--task", "Mend the gate.", *more]
        return self.troupe.call("dispatch", *words, status=status)

    def test_it_prints_the_id_without_waiting(self):
        self.troupe.start_node()
        self.troupe.call("pause")
        run = self.dispatch().stdout.rstrip("\n")
        self.troupe.call("resume")
        record = self.troupe.await_end(run)
        self.assert_has(record, state="completed", flow="tidy", source="dispatch")
        self.assertIn("Mend the gate.", attempt_file(record, "prompt.md").read_text())

    def test_with_no_node_one_is_started_and_sees_the_run_through(self):
        self.assert_has(self.troupe.await_end(self.dispatch().stdout.strip()), state="completed")

    def test_only_an_open_flow_can_be_named(self):
        for flow, said in {
            "closed": "ai-trigger: allow",
            "missing": "there is no flow",
            "/tidy": "never a command",
            "../work/.agents/skills/tidy": "a flow's name has",
        }.items():
            self.assertIn(said, self.dispatch(flow=flow, status=2).stderr)
        self.dispatch("roots/work", "tidy", "--command", "record", status=2)
        body = {"folder": str(self.work), "flow": "tidy", "task": "x", "command": "record"}
        self.troupe.start_node()
        self.assertEqual(self.troupe.ask("POST", "/v1/dispatch", body)[0], 400)
        self.assertEqual(self.troupe.runs(), [])

    def test_the_folder_must_really_lie_under_a_root(self):
        outside = open_workspace(self.troupe, "roots-too")
        (self.troupe.root / "roots/link").symlink_to(outside)
        for folder in ["roots-too", "roots/link", "roots/../roots-too", "roots/missing"]:
            self.assertIn("dispatch.roots", self.dispatch(folder, status=2).stderr)
        self.troupe.configure()
        self.assertIn("leaves empty", self.dispatch(status=2).stderr)
        self.assertEqual(self.troupe.runs(), [])

    def test_the_hourly_limit_counts_only_accepted_runs_and_survives_a_crash(self):
        self.troupe.start_node()
        self.dispatch(flow="closed", status=2)
        self.dispatch()
        self.dispatch()
        self.troupe.kill_node()
        self.troupe.start_node()
        self.assertIn("dispatch.perHour", self.dispatch(status=2).stderr)
        self.assertEqual(len(self.troupe.runs()), 2)


class NoCommand(PiTest):
    def test_no_text_of_a_dispatch_runs_a_slash_command(self):
        # With an empty flow, the task is the start of the prompt.
        work = open_workspace(self.troupe, "workspace", body="")
        agent = {"driver": "pi", "model": "local/m1", "extensions": [str(FIXTURES / "commands.js")]}
        defaults = {**agent, "command": "record by default"}
        self.start_with_model("ok", defaults=defaults, dispatch={"roots": ["workspace"]})
        for task in ["/record it", "\n /record it"]:
            self.troupe.call("dispatch", work, "--flow", "tidy", "--task", task)
        mcp = Dialogue(self.troupe, "mcp")
        order = {"folder": str(work), "flow": "tidy", "task": "/record it"}
        for more in [{"command": "record it"}, {"flow": "/record"}, {}]:
            params = {"name": "dispatch_run", "arguments": order | more}
            reply = mcp.ask({"jsonrpc": "2.0", "id": 1, "method": "tools/call", "params": params})
            self.assertEqual(reply["result"]["isError"], bool(more), reply)
        mcp.end()
        ends = [(run["state"], run["reason"], run["command"]) for run in self.troupe.await_idle()]
        self.assertEqual(ends, [("completed", "stop", None)] * 3)
        self.assertIn("/record it", self.model.said("user")[0])
        self.assertFalse((work / "recorded").exists())
        self.troupe.call("run", work, "--command", "record it")  # The operator can.
        self.assertEqual((work / "recorded").read_text(), "it")
