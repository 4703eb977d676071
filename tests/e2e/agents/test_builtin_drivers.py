"""Tests the four drivers that need no agent."""

import json

from harness.case import ECHO, NodeTest, TroupeTest, attempt_file


class Manual(TroupeTest):
    def submit(self):
        record = self.troupe.json("run", "--task", "Water the plants.")
        self.assert_has(record, driver="manual", state="manual_required")
        return record

    def test_it_is_the_default_and_says_what_to_do_next(self):
        result = self.troupe.call("run", "--task", "Water the plants.")
        (record,) = self.troupe.runs()
        self.assertIn("troupe collect", result.stdout + result.stderr)
        self.assertEqual(attempt_file(record, "prompt.md").read_text(), "Water the plants.")
        self.assertIn(record["id"], attempt_file(record, "capsule.yaml").read_text())

    def test_it_takes_no_slot_and_holds_no_folder(self):
        self.troupe.start_node(concurrency=1)
        run = self.submit()["id"]
        self.troupe.kill_node()
        self.troupe.start_node()
        other = self.troupe.run({**ECHO, "folder": str(self.troupe.root)})
        self.assert_has(other, state="completed")
        self.assert_has(self.troupe.show(run), state="manual_required")

    def test_collect_needs_a_marker_or_a_status(self):
        record = self.submit()
        attempt_file(record, "job/report.md").write_text("Watered.")
        self.assertNotEqual(self.troupe.call("collect", record["id"], status=None).returncode, 0)
        self.assert_has(self.troupe.show(record["id"]), state="manual_required")
        attempt_file(record, "job/exit.json").write_text('{"schema_version": 1, "exit_code": 0}')
        self.troupe.call("collect", record["id"])
        self.assert_ended(self.troupe.show(record["id"]), "completed", "marker", report="Watered.")

    def test_wait_goes_on_until_it_is_collected(self):
        self.troupe.start_node()
        run = self.submit()["id"]
        waiting = self.troupe.spawn("wait", run, "--json")
        self.assertIn(run, waiting.stderr.readline())
        self.troupe.call("collect", run, "--status", "completed")
        self.assert_has(json.loads(self.troupe.finish(waiting).stdout), state="completed")

    def test_collect_takes_a_status(self):
        run = self.submit()["id"]
        self.troupe.call("collect", run, "--status", "failed")
        self.assert_ended(self.troupe.show(run), "failed", "collected")
        self.troupe.call("collect", run, "--status", "completed", status=2)

    def test_it_can_be_cancelled(self):
        run = self.submit()["id"]
        self.troupe.call("cancel", run)
        self.assert_has(self.troupe.await_end(run), state="cancelled")


class Workers(NodeTest):
    def test_the_echo_worker_leaves_a_report(self):
        record = self.troupe.run(ECHO)
        self.assert_ended(record, "completed", "exit")
        self.assertIn("test-echo-worker", record["report"])

    def test_the_shell_agent_uses_the_whole_contract(self):
        record = self.troupe.run({"driver": "test-shell-agent", "task": "success"})
        self.assert_has(record, state="completed")
        for name in ["stdout.log", "stderr.log", "job/report.md"]:
            self.assertIn("test-shell-agent", attempt_file(record, name).read_text())
        for name in ["event.json", "process.json", "job/heartbeat.json", "job/exit.json"]:
            self.assertTrue(json.loads(attempt_file(record, name).read_text()), name)
        self.assertTrue(attempt_file(record, "job/outbox").is_dir())

    def test_the_shell_agent_can_fail_and_still_report(self):
        record = self.troupe.run({"driver": "test-shell-agent", "task": "fail"})
        self.assert_ended(record, "failed", "exit", exitCode=7)
        self.assertTrue(record["report"])

    def test_generic_shell_passes_the_prompt_the_capsule_and_the_model(self):
        record = self.troupe.run(self.job('report "$0|$1|$2|$3"', model="m1"))
        files = [str(attempt_file(record, name)) for name in ("prompt.md", "capsule.yaml")]
        self.assertEqual(record["report"].split("|"), [*files, "--model", "m1"])

    def test_generic_shell_needs_an_executable_and_uses_no_shell(self):
        for keys in [{}, {"executable": "true; true"}]:
            record = self.troupe.run({"driver": "generic-shell", "task": "anything", **keys})
            self.assert_refused(record, "executable-missing")
