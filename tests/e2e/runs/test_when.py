"""`when` is a shell command that decides, for free, whether a run has work to do."""

from harness import processes
from harness.agents import for_each_agent
from harness.case import AsUser, NodeTest, Sandboxed, attempt_file
from harness.family import FamilyTest, declare, open_flow, request
from harness.folder_jobs import FolderJobs
from harness.model import ModelTest
from harness.waiting import until


class When(NodeTest):
    def checked(self, when, script="note worker", **keys):
        return self.job(script, when=self.board.script(when), retryDelay="0s", **keys)

    def assert_stopped(self, record, state, reason, **expected):
        self.assert_ended(record, state, reason, **expected)
        self.assertEqual(self.board.runs("worker"), [])

    def test_exit_1_skips_the_run_without_a_retry_and_is_a_success(self):
        run = self.troupe.submit(self.checked("note check; exit 1", attempts=3))
        self.troupe.call("wait", run, status=0)
        self.assert_stopped(self.troupe.show(run), "skipped", "nothing-to-do")
        self.assertEqual(self.board.runs("check"), [run])
        self.assertEqual([record["id"] for record in self.troupe.runs("--state", "skipped")], [run])

    def test_after_exit_0_the_job_reads_the_output_with_secrets_masked(self):
        secret = self.troupe.write("secret", "dummy-secret-value")
        env = {"WORD": "plain", "TOKEN": {"file": str(secret)}}
        script = 'note output "$(cat "$TROUPE_WHEN_OUTPUT")"'
        record = self.troupe.run(
            self.checked('echo "$WORD $TOKEN"; echo aside >&2', script, env=env)
        )
        self.assert_ended(record, "completed", "exit")
        self.assertEqual(self.board.values("output"), ["plain [secret]"])
        self.assertEqual(attempt_file(record, "stderr.log").read_text(), "aside\n")

    def test_a_retry_gets_the_output_and_cannot_be_skipped(self):
        when = 'note check; echo weeds; test ! -e "$board/fixed"'
        script = 'note output "$(cat "$TROUPE_WHEN_OUTPUT")"; touch "$board/fixed"; exit 1'
        record = self.troupe.run(self.checked(when, script, attempts=2))
        self.assert_ended(record, "failed", "exit", attempts=2)
        self.assertEqual(self.board.values("output"), ["weeds", "weeds"])
        self.assertEqual(self.board.runs("check"), [record["id"]])

    def test_long_output_is_cut_and_says_so(self):
        record = self.troupe.run(self.checked("printf %03000000d 0"))
        output = attempt_file(record, "job/when-output.txt").read_text()
        self.assertEqual(output[: 1 << 20], "0" * (1 << 20))
        self.assertRegex(output[1 << 20 :], r"^\n\[Troupe cut this output .*\]\n$")

    def test_another_exit_fails_with_the_end_of_its_errors(self):
        record = self.troupe.run(self.checked("seq 5000 >&2; echo no luck >&2; exit 3", attempts=2))
        self.assert_stopped(record, "failed", "when-failed", exitCode=3, attempts=2)
        self.assertRegex(record["message"], r"(?s)exited with code 3: .*5000\nno luck$")

    def test_a_signal_fails_too(self):
        record = self.troupe.run(self.checked("kill -9 $$", attempts=1))
        self.assert_stopped(record, "failed", "when-failed", signal=9)

    def test_a_workers_own_exit_1_is_no_skip_whatever_its_marker_says(self):
        script = """marker '{"status": "skipped"}'; exit 1"""
        record = self.troupe.run(self.checked("true", script, attempts=1))
        self.assert_ended(record, "failed", "exit", exitCode=1)

    def test_the_timeout_holds_whatever_the_command_then_exits_with(self):
        for code in (0, 1):
            when = f"trap 'exit {code}' TERM; sleep 600 & wait"
            record = self.troupe.run(self.checked(when, "hang", timeout="2s"))
            self.assert_ended(record, "timed_out", "timeout")

    def test_what_it_leaves_running_is_killed_before_the_worker_starts(self):
        script = """for pid in $(sed -n 's/.* descendant //p' "$board/log"); do
            try alive kill -0 "$pid"
        done"""
        self.assert_ended(self.troupe.run(self.checked("scatter", script)), "completed", "exit")
        self.assertEqual(self.board.values("failed"), ["alive"] * 3)

    def test_it_runs_once_and_decides_without_a_node(self):
        runs = [self.troupe.submit(self.checked(f"work go {code}")) for code in (0, 1)]
        keepers = [self.troupe.await_start(run)["keeperPid"] for run in runs]
        self.troupe.kill_node()
        self.board.open("go")
        processes.await_end(*keepers)
        self.troupe.start_node()
        self.assert_ended(self.troupe.await_end(runs[0]), "completed", "exit")
        self.assert_ended(self.troupe.await_end(runs[1]), "skipped", "nothing-to-do")
        self.assertCountEqual(self.board.runs("start"), runs)
        self.assertEqual(self.board.runs("worker"), runs[:1])


class WhenInTheSandbox(AsUser, When):
    pass


class WhenAndTheConfig(NodeTest):
    def test_a_manual_driver_is_refused(self):
        status, answer = self.troupe.ask("POST", "/v1/runs", {"driver": "manual", "when": "true"})
        self.assertEqual(status, 400)
        self.assertIn("is manual", str(answer))
        self.troupe.configure(defaults={"when": "true"})
        self.troupe.call("reload")
        self.assert_refused(self.troupe.run({"driver": "manual", "task": "x"}), "config")

    def test_the_defaults_apply_until_a_run_takes_them_back(self):
        self.troupe.configure(defaults={"when": "exit 1"})
        self.troupe.call("reload")
        record = self.troupe.json("run", *self.board.options("note worker"), status=0)
        self.assert_has(record, state="skipped")
        self.assert_has(self.troupe.run(self.job("true", when="")), state="completed")


class WhenInAFolder(FolderJobs):
    def test_it_sees_the_workspace_and_a_skipped_run_changes_nothing(self):
        self.start()
        when = f"echo litter >new.txt; {request('fix')} ! test -e a.txt"
        record = self.troupe.await_end(self.begin("note worker", when=when))
        self.assert_ended(record, "skipped", "nothing-to-do", children=[], refusals=[])
        self.assert_has(record["changes"], state="none")
        self.assertEqual(self.git("status", "--porcelain").strip(), "")
        self.assertFalse(attempt_file(record, "layer").exists())
        self.assertEqual(self.work("! test -e new.txt; touch b.txt")["files"], ["b.txt"])


class WhenInAFamily(Sandboxed, FamilyTest):
    def test_only_the_root_runs_it(self):
        open_flow(self.troupe, "next", ":")
        self.troupe.start_node()
        script = request("next") + declare("ui-flow")
        run = self.troupe.submit(self.root(script, when=self.board.script("note check")))
        until(lambda: (self.troupe.show(run).get("loop") or {}).get("state") == "passed", "reviews")
        self.assertEqual(self.started(), ["root", "child", "qa", "ux"])
        self.assertEqual(self.board.runs("check"), [run])


class WhenAndTheModel(Sandboxed, ModelTest):
    def test_only_the_worker_can_call_the_model(self):
        self.start_with_model("ok")
        when = self.board.script("try check call_model")
        record = self.troupe.run(self.caller("try worker call_model", when=when))
        self.assertEqual(self.board.values("failed"), ["check"])
        self.assertEqual(self.board.values("worked"), ["worker"])
        self.assert_paid_for(record, 1)


@for_each_agent()
class WhenBeforeAnAgent:
    def test_a_skip_calls_no_model_and_otherwise_the_agent_is_told_where_the_output_is(self):
        self.start_with_model('sh:cat "$TROUPE_WHEN_OUTPUT"', "ok")
        self.assert_ended(self.troupe.run(self.task(when="exit 1")), "skipped", "nothing-to-do")
        self.assertEqual(self.model.requests, [])

        record = self.troupe.run(self.task(when="echo found $((6 * 7)) things"))
        self.assert_ended(record, "completed", "stop")
        first, second = (str(call.body) for call in self.model.requests)
        self.assertIn(str(attempt_file(record, "job/when-output.txt")), first)
        self.assertNotIn("found 42 things", first)
        self.assertIn("found 42 things", second)
