"""What every agent must do. Each suite runs pi, Claude Code and Codex, in the sandbox.

Another module runs one in another setting with `for_each_agent(Mixin, module=__name__)(Suite)`.
"""

import json

from harness import processes
from harness.agents import for_each_agent
from harness.case import AsUser, attempt_file
from harness.family import declare, open_flow, outcomes, request
from harness.model import CALL_COST, KEY
from harness.paths import CLONE
from harness.repository import commit_everything, git
from harness.scripted_model import ANSWER
from harness.waiting import until

CLEAN = 'say:Nothing stands in the way.\n\n```json\n{"blockers": []}\n```'


@for_each_agent()
@for_each_agent(AsUser)
class Work:
    def test_it_follows_a_flow_edits_builds_and_commits(self):
        source = self.troupe.write("workspace/main.c", "int main(void) { return 1; }\n")
        self.troupe.write("workspace/.gitignore", "/program\n")
        self.troupe.add_flow("tidy", "Keep things neat.", under="workspace/.agents/skills")
        commit_everything(self.workspace)
        self.start_with_model(
            "sh:sed -i s/1/0/ main.c",
            "sh:gcc main.c -o program && ./program && git commit -am 'Succeed'",
            "ok",
        )
        record = self.troupe.run(self.task(flow="tidy"))
        self.assert_ended(record, "completed", "stop", exitCode=0, report=ANSWER, refusedHosts=[])
        self.assert_paid_for(record, calls=3)
        self.assert_has(record["changes"], state="applied", files=["main.c"])
        self.assertIn("return 0", source.read_text())
        branch = record["changes"]["branch"]
        self.assertEqual(git(self.workspace, "log", "--format=%s", branch), "Succeed\nBegin")
        self.assertEqual(self.model.prompt(), "Keep things neat.\n\nTidy up.")
        taught = attempt_file(record, "instructions.md").read_text()
        self.assertIn(taught.strip(), "".join(self.model.said("system", "developer")))
        self.assert_only_the_node_is_left()

    def test_its_tools_find_neither_the_key_nor_the_home_that_it_is_installed_in(self):
        logins = [".pi/agent/auth.json", ".claude/.credentials.json", ".codex/auth.json"]
        logins = [self.troupe.write(self.troupe.home / name, KEY) for name in logins]
        beside = self.troupe.write(self.troupe.home / ".local/share/keyring", KEY)
        files = " ".join(map(str, ["/proc/[0-9]*/environ", beside, *logins]))
        self.start_with_model("sh:" + self.board.script(f'cat {files} >"$board/seen"'), "ok")
        self.assert_ended(self.troupe.run(self.task()), "completed", "stop")
        seen = (self.board.folder / "seen").read_text()
        self.assertIn("PF_RUN_ID", seen)
        self.assertNotIn(KEY, seen)
        self.assertIn(KEY, " ".join(self.model.requests[0].headers.values()))
        self.troupe.stop_node()
        self.assert_in_no_file(KEY)


@for_each_agent()
class Conduct:
    def test_a_task_is_only_text(self):
        self.troupe.write("workspace/notes.txt", "What the notes say.")
        task = "/clear @notes.txt --help " + "the notes " * 20_000 + "é\u2028🎭"
        self.start_with_model("ok")
        self.assert_ended(self.troupe.run(self.task(task)), "completed", "stop")
        self.assertTrue(self.model.prompt().endswith(task))
        self.assertNotIn("What the notes say", str(self.model.requests[0].body))

    def test_five_turns_are_exactly_five_calls(self):
        self.start_with_model("sh:true")
        record = self.troupe.run(self.task(maxTurns=5))
        self.assert_ended(record, "failed", "turn-budget", exitCode=2)
        self.assert_paid_for(record, calls=5)
        self.assert_only_the_node_is_left()

    def test_no_call_starts_past_the_cost_limit(self):
        self.start_with_model("sh:true")
        record = self.troupe.run(self.task(maxCostUsd=2.5 * CALL_COST))
        self.assert_ended(record, "failed", "cost-budget", exitCode=2)
        self.assert_paid_for(record, calls=3)

    def test_it_chains_declares_and_reviews_with_the_whole_ledger_in_mind(self):
        ledger = "## [rejected] Poll\n\n" + 'It is "slow" \\ and 🐌.\n' * 2000
        self.troupe.write("workspace/DECISIONS.md", ledger)
        open_flow(self.troupe, "next", "Go on.")
        work = "sh:echo new >shed\n" + declare("any") + request("next", "With this.")
        self.start_with_model(
            work, "ok", "ok", CLEAN, loop={"rules": [{"on": "any", "run": ["qa"]}]}
        )
        record = self.troupe.run(self.task())
        self.assertEqual(self.model.prompt(request=2), "Go on.\n\nWith this.")
        self.assertEqual(outcomes(record), [("qa", True, [])])
        self.assertIn(ledger, "".join(self.model.said("system", "developer", request=3)))
        self.assert_has(record["changes"], state="applied", files=["shed"])

    def test_killing_the_node_in_the_middle_of_a_reply_disturbs_nothing(self):
        self.start_with_model("sh:true", "pause")
        run = self.troupe.submit(self.task())
        until(self.model.paused.is_set, "the reply to begin")
        self.troupe.kill_node()
        self.model.resume.set()
        self.troupe.start_node()
        record = self.troupe.await_end(run)
        self.assert_ended(record, "completed", "stop", report=ANSWER)
        self.assert_paid_for(record, calls=2)

    def test_a_cancel_ends_the_tools_that_it_started(self):
        self.start_with_model("sh:" + self.board.script("scatter; hang"), "hang")
        run = self.troupe.submit(self.task())
        self.board.await_notes("ready")
        self.troupe.call("cancel", run)
        self.assert_ended(self.troupe.await_end(run), "cancelled", "cancelled")
        self.assert_only_the_node_is_left()

    def test_once_killed_it_is_lost_whatever_marker_it_left(self):
        script = """marker '{"exit_code": 0}'; note agent $PPID; hang"""
        self.start_with_model("sh:" + self.board.script(script), "hang")
        run = self.troupe.submit(self.task())
        self.board.await_notes("ready")
        processes.send(*self.board.living("agent"))
        self.assert_lost(self.troupe.await_end(run), "signal")


@for_each_agent()
class Faults:
    def end_of(self, *steps, **keys):
        self.start_with_model(*steps)
        record = self.troupe.run(self.task(**keys))
        self.assert_only_the_node_is_left()
        return record

    def test_an_empty_answer_is_no_success_and_is_retried(self):
        self.assert_ended(self.end_of("say:"), "failed", "no-terminal-message", attempts=2)

    def test_work_without_a_last_word_says_so(self):
        record = self.end_of("sh:true", "say:")
        self.assert_ended(record, "completed", "stop", message="it ended without a last word")

    def test_an_answer_that_is_cut_off_says_so(self):
        self.assert_ended(self.end_of("length"), "completed", "length", report=ANSWER)

    def test_an_answer_after_nothing_but_a_denied_tool_is_no_success(self):
        manifest = (CLONE / f"config/builtin/{self.agent.driver}.yaml").read_text()
        args = json.dumps(["--model", "{agent_model}", *self.agent.without_shell])
        manifest = manifest.replace("\ncommand:\n", f"\ncommand:\n  model_args: {args}\n")
        self.troupe.add_manifest(self.agent.driver, manifest)
        record = self.end_of(f'tool:{self.agent.shell} {{"command": "ls", "cmd": "ls"}}', "ok")
        self.assert_ended(record, "failed", "config", exitCode=2)
        self.assertRegex(record["message"], f"denied: .*{self.agent.shell}")

    def test_a_model_that_never_answers_is_silence(self):
        self.assert_ended(self.end_of("hang", silence="5s"), "timed_out", "silence")
