"""Tests what a job is given: its prompt, its environment and its secrets."""

from harness.case import TroupeTest, attempt_file


class Flows(TroupeTest):
    def test_the_prompt_is_the_flows_body_a_blank_line_and_the_task(self):
        self.troupe.configure(defaults={"driver": "test-echo-worker", "skillsDir": "shelf"})
        for index, place in enumerate([".pi/skills", ".agents/skills", ".claude/skills", "shelf"]):
            with self.subTest(place):
                self.troupe.add_flow(f"flow-{index}", f"From {place}.", under=place)
                record = self.troupe.json("run", "--flow", f"flow-{index}", "--task", "Do it.")
                prompt = attempt_file(record, "prompt.md").read_text()
                self.assertEqual(prompt, f"From {place}.\n\nDo it.")


class Environment(TroupeTest):
    def environment_of(self, keys):
        self.troupe.start_node()
        record = self.troupe.run(keys)
        lines = attempt_file(record, "stdout.log").read_text().splitlines()
        return record, dict(line.split("=", 1) for line in lines if "=" in line)

    def test_the_reserved_variables_are_always_set(self):
        folder = str(self.troupe.folder("workspace"))
        keys = {"driver": "test-shell-agent", "task": "env-dump", "folder": folder, "model": "m1"}
        record, seen = self.environment_of(keys)
        ids = ["PF_RUN_ID", "PF_TASK_ID", "PF_WORKER_RUN_ID", "PF_WORKER_TASK_ID"]
        files = {
            "PF_AGENT_RUN_DIR": "job",
            "PF_AGENT_EXIT_PATH": "job/exit.json",
            "TROUPE_EVENT_PATH": "event.json",
            "TROUPE_OUTBOX": "job/outbox",
            "TROUPE_REPORT_PATH": "job/report.md",
        }
        self.assert_has(seen, **dict.fromkeys(ids, record["id"]))
        self.assert_has(seen, **{k: str(attempt_file(record, name)) for k, name in files.items()})
        self.assert_has(seen, PF_AGENT_MODEL="m1", PF_PROJECT_ROOT=folder, PF_WORKER_ATTEMPT="1")
        self.assert_has(seen, PF_RUNTIME_DRIVER_ID="test-shell-agent")
        self.assertNotIn("PI_COMMAND", seen)

    def test_only_harmless_variables_are_inherited(self):
        self.troupe.env |= {"TZ": "Asia/Tokyo", "PRIVATE_TOKEN": "dummy"}
        _, seen = self.environment_of(self.job("env", env={"GREETING": "a b"}))
        self.assert_has(seen, TZ="Asia/Tokyo", LANG="C.UTF-8", PATH=self.troupe.env["PATH"])
        self.assert_has(seen, GREETING="a b")
        self.assertNotIn("PRIVATE_TOKEN", seen)

    def test_a_job_inherits_no_descriptor(self):
        self.troupe.start_node()
        record = self.troupe.run(self.job("exec ls /proc/self/fd"))
        seen = attempt_file(record, "stdout.log").read_text().split()
        self.assertEqual(seen, ["0", "1", "2", "3"])  # The last is the listing's own.


class Secrets(TroupeTest):
    def test_a_job_gets_them_and_no_file_of_troupes_does(self):
        first, second = "dummy-from-a-variable", "dummy-from-a-file"
        self.troupe.env["SOURCE"] = first
        file = self.troupe.write("secret.txt", f"{second}\n")
        script = """note got "$FIRST $SECOND"
            echo "out $FIRST"; echo "err $SECOND" >&2; report "said $FIRST"
            printf %.8s "$FIRST"; sleep 0.2; echo "${FIRST#????????}" """
        secrets = {"FIRST": {"env": "SOURCE"}, "SECOND": {"file": str(file)}}
        self.troupe.start_node()
        record = self.troupe.run(self.job(script, env=secrets))
        self.troupe.stop_node()

        self.assertEqual(self.board.values("got"), [f"{first} {second}"])
        self.assertRegex(attempt_file(record, "stdout.log").read_text(), "^out ")
        self.assertRegex(record["report"], "^said ")
        self.assert_in_no_file(first)
        self.assert_in_no_file(second)
