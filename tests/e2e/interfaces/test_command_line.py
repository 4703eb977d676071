"""Tests what a person types, and what they see."""

import json
import re
import shutil
import signal

from harness.case import ECHO, NodeTest, TroupeTest, attempt_file
from harness.terminal import Terminal
from harness.waiting import until


class Usage(TroupeTest):
    def test_a_wrong_call_exits_2_and_says_so_on_standard_error(self):
        calls = [
            "frobnicate",
            "show",
            "show absent",
            "wait absent",
            "runs --state sleepy",
            "run --driver test-echo-worker --flow tidy --command review",
            "run absent --driver test-echo-worker --task anything",
            "run --trigger absent",
        ]
        for call in calls:
            with self.subTest(call):
                result = self.troupe.call(*call.split(), status=2)
                self.assertEqual(result.stdout, "")
                self.assertNotEqual(result.stderr, "")

    def test_a_mistyped_command_gets_the_nearest(self):
        self.assertIn('did you mean "status"?', self.troupe.call("stauts", status=2).stderr)
        self.assertIn('did you mean "--help"?', self.troupe.call("help", status=2).stderr)

    def test_an_exec_without_its_dashes_is_told_of_them(self):
        for words in (["ls"], ["ls", "-l"]):
            self.assertIn("after --", self.troupe.call("exec", *words, status=2).stderr)


class Run(NodeTest):
    def test_it_works_in_the_current_folder_and_prints_only_the_report(self):
        result = self.troupe.call("run", *self.board.options('echo noise; report "$PWD"'))
        self.assertEqual(result.stdout.strip(), str(self.troupe.root))

    def test_the_exit_status_tells_how_it_ended(self):
        for script, more, status in [("exit 2", [], 1), ("true", ["--flow", "absent"], 2)]:
            record = self.troupe.json("run", *self.board.options(script), *more, status=status)
            self.assert_has(self.troupe.json("wait", record["id"], status=status), id=record["id"])

    def test_a_task_file_becomes_the_prompt_exactly(self):
        task = self.troupe.write("task.md", "  -é {run_id}\n" * 20_000)
        record = self.troupe.json("run", "--driver", "test-echo-worker", "--task-file", task)
        self.assertEqual(attempt_file(record, "prompt.md").read_bytes(), task.read_bytes())

    def test_a_key_makes_it_safe_to_repeat(self):
        command = ["run", *self.board.options("note start"), "--key", "once"]
        first, second = self.troupe.json(*command), self.troupe.json(*command)
        self.assertEqual(self.board.runs("start"), [first["id"]])
        self.assert_has(second, id=first["id"], key="once")

    def test_ctrl_c_cancels(self):
        command = self.troupe.spawn("run", *self.board.options("scatter; hang"))
        (run,) = self.board.await_notes("ready")
        command.send_signal(signal.SIGINT)
        self.troupe.finish(command, status=1)
        self.assert_has(self.troupe.show(run), state="cancelled")
        self.assert_no_descendant_lives()

    def test_it_waits_through_a_restart_of_the_node(self):
        command = self.troupe.spawn("run", *self.board.options("report done; work finish"))
        self.board.await_notes("start")
        self.troupe.kill_node()
        self.troupe.start_node()
        self.board.open("finish")
        self.assertEqual(self.troupe.finish(command).stdout.strip(), "done")


class History(NodeTest):
    def test_it_can_be_read_with_the_node_down(self):
        good = self.troupe.run(ECHO)["id"]
        bad = self.troupe.run(self.job("echo 'no luck'; exit 1"))["id"]
        self.troupe.kill_node()
        for options, expected in [
            ([], [bad, good]),
            (["--limit", 1], [bad]),
            (["--state", "completed"], [good]),
        ]:
            self.assertEqual([r["id"] for r in self.troupe.json("runs", *options)], expected)
        self.assert_has(self.troupe.show(good[:6]), id=good)
        events = ["submitted", "claimed", "started", "attempt-ended", "ended"]
        self.assertEqual(self.troupe.events(bad), events)
        self.assertIn("failed", self.troupe.call("show", bad).stdout)
        self.assertIn("no luck", self.troupe.call("logs", bad).stdout)
        self.troupe.call("wait", good)
        self.assertIsNone(self.troupe.status())

    def test_runs_are_filtered_and_fit_the_terminal(self):
        folder = str(self.troupe.folder("garden"))
        run = self.troupe.run(ECHO | {"task": "整理花园的笔记" * 9, "folder": folder})["id"]
        self.troupe.run(ECHO)
        whole = self.troupe.call("runs", "--search", "GARDEN 花园", "--since", "1h").stdout
        self.assertRegex(whole, rf"\AID .*\n{run} +completed .*{folder} +整理.*\n\Z")
        for option in (["--since", "2999-01-01"], ["--repo", "acme/api"], ["--trigger", "x"]):
            result = self.troupe.call("runs", *option)
            self.assertEqual(result.stdout, "")
            self.assertIn("no matching runs", result.stderr)
        self.assertIn("such as 12h", self.troupe.call("runs", "--since", "soon", status=2).stderr)
        if shutil.which("tmux"):
            terminal = Terminal(self.troupe, "runs", program=self.troupe.program, size=(60, 10))
            terminal.see(rf"^{run[:8]} +completed .*garden +整理\S*…\nexit status 0")

    def test_an_ambiguous_prefix_is_refused(self):
        self.troupe.call("pause")
        # There are more runs than letters.
        initials = [self.troupe.submit(ECHO)[0] for _ in range(40)]
        self.troupe.call("cancel", max(initials, key=initials.count), status=2)
        self.assert_has(self.troupe.status()["runs"], cancelled=0)

    def test_logs_can_be_followed_to_the_end(self):
        run = self.troupe.submit(self.job("echo first; await finish; echo last"))
        seen = self.scratch / "seen"
        with seen.open("w") as output:
            command = self.troupe.spawn("logs", run, "-f", output=output)
        until(lambda: "first" in seen.read_text(), "the first line")
        self.board.open("finish")
        self.troupe.finish(command)
        self.assertEqual(re.findall("first|last", seen.read_text()), ["first", "last"])

    def test_escape_sequences_never_reach_the_terminal(self):
        tricks = "\x1b]0;title\x07\x1b[2J\x9b31m\u202e\u2066"
        marker = json.dumps({"status": tricks})
        script = f"""report 'before{tricks}after'; marker '{marker}'"""
        record = self.troupe.run(self.job(script))
        self.assertNotIn("title", record["message"])
        shown = self.troupe.call("show", record["id"]).stdout
        self.assertRegex(shown, "before.*after")
        self.assertNotRegex(shown + self.troupe.call("runs").stdout, "[\x07\x1b\x9b\u202e\u2066]")
        self.assertIn(r"\u202e\u2066after", shown)

    def test_run_says_why_a_plain_job_failed(self):
        script = "seq 5000 >&2; echo 'no such spade' >&2; exit "
        errors = self.troupe.call("run", *self.board.options(script + "2"), status=1).stderr
        self.assertRegex(errors, r"(?s)standard error ends with:\n\d+\n.*\n5000\nno such spade\n")
        self.assertNotIn("\n4000\n", errors)
        self.assertNotIn("spade", self.troupe.call("run", *self.board.options(script + "0")).stderr)

    def test_a_report_that_is_not_utf_8_still_shows(self):
        record = self.troupe.run(self.job(r"""printf 'good \377 text' >"$TROUPE_REPORT_PATH" """))
        self.assertRegex(record["report"], "good .* text")
