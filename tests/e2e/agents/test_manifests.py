"""Tests driver manifests and the registry: what validates, and what is then started."""

from harness.case import TroupeTest, attempt_file
from harness.paths import FIXTURES

BUILT_IN = {"manual", "generic-shell", "test-echo-worker", "test-shell-agent"}
BUILT_IN |= {"pi", "claude-code", "codex"}
FULL = (FIXTURES / "full-manifest.yaml").read_text()


class Registry(TroupeTest):
    def listed(self, *options):
        return {d["id"]: d for d in self.troupe.json("runtime-driver", "list", *options)}

    def test_the_built_ins_validate_and_describe_themselves(self):
        self.assertEqual(self.listed().keys(), BUILT_IN)
        for driver in BUILT_IN:
            self.troupe.call("runtime-driver", "validate", "--driver", driver)
            described = self.troupe.json("runtime-driver", "describe", "--driver", driver)
            self.assert_has(described, id=driver)

    def test_a_local_manifest_replaces_a_built_in_for_listing_and_launching(self):
        manifest = self.troupe.add_driver("test-echo-worker")
        self.assertIn(str(manifest), self.listed()["test-echo-worker"].values())
        elsewhere = self.listed("--project-root", self.troupe.folder("elsewhere"))
        self.assertNotIn(str(manifest), elsewhere["test-echo-worker"].values())
        task = self.board.script("report replaced")
        result = self.troupe.call("run", "--driver", "test-echo-worker", "--task", task)
        self.assertEqual(result.stdout.strip(), "replaced")

    def test_a_disabled_or_unknown_driver_starts_nothing(self):
        self.troupe.register("test-echo-worker", status="disabled")
        self.assert_has(self.listed()["test-echo-worker"], status="disabled")
        for driver, cause in [("test-echo-worker", "disabled"), ("absent", "absent")]:
            result = self.troupe.call("run", "--driver", driver, "--task", "anything", status=2)
            self.assertIn(cause, result.stderr)


class Validation(TroupeTest):
    def setUp(self):
        super().setUp()
        self.manifest = self.troupe.add_manifest("full", FULL)

    def validate(self, text, status):
        self.manifest.write_bytes(text.encode())
        result = self.troupe.call("runtime-driver", "validate", "--driver", "full", status=status)
        return result.stdout + result.stderr

    def test_the_whole_format_validates_however_it_was_saved(self):
        for text in [FULL, "\ufeff" + FULL.replace("\n", "\r\n")]:
            self.assertIn("full", self.validate(text, status=0))

    def test_a_fault_is_refused_with_file_line_and_cause(self):
        faults = [
            ("timeout_seconds", "timeout_secs", "timeout_seconds"),
            ("{processforge_root}", "{forge_root}", "forge_root"),
            ("variables: {}", "variables: {PF_RUN_ID: mine}", "PF_RUN_ID"),
            ("allow_shell: false", "allow_shell: true", "allow_shell"),
        ]
        for good, bad, cause in faults:
            with self.subTest(bad):
                line = FULL[: FULL.index(good)].count("\n") + 1
                said = self.validate(FULL.replace(good, bad), status=2)
                self.assertRegex(said, rf"full\.yaml:{line}\b.*{cause}")


class Launch(TroupeTest):
    def launch(self, keys, **manifest):
        self.troupe.add_driver("mine", **manifest)
        self.troupe.start_node()
        record = self.troupe.run({"task": "anything", **keys, "driver": "mine"})
        self.assert_has(record, state="completed")
        return record

    def arguments(self, keys, args, **command):
        printer = {"executable": "printf", "args": ["%s\\n", *args], **command}
        record = self.launch(keys, command=printer)
        return record, attempt_file(record, "stdout.log").read_text().splitlines()

    def test_placeholders_are_filled_once_and_an_argument_stays_one(self):
        folder = self.troupe.folder("two words {run_id} $HOME")
        args = ["{project_root}", "{driver_id} {attempt} {task_id}", "{exit_path}", ""]
        record, seen = self.arguments({"folder": str(folder)}, args)
        marker = attempt_file(record, "job/exit.json")
        self.assertEqual(seen, [str(folder), f"mine 1 {record['id']}", str(marker), ""])

    def test_model_args_follow_only_with_a_model(self):
        self.assertEqual(self.arguments({}, ["x"], model_args=["-m", "{agent_model}"])[1], ["x"])
        record = self.troupe.run({"driver": "mine", "task": "anything", "model": "openai/m1"})
        self.assertEqual(attempt_file(record, "stdout.log").read_text(), "x\n-m\nm1\n")

    def test_empty_model_args_turn_them_off(self):
        self.assertEqual(self.arguments({"model": "m1"}, ["x"], model_args=[])[1], ["x"])

    def test_the_prompt_can_come_on_standard_input_and_logs_keep_to_their_folder(self):
        io = {"stdin": "prompt", "stdout": "some/where/{run_id}/said.txt"}
        record = self.launch({"task": "Hello."}, command={"executable": "cat"}, io=io)
        self.assertEqual(attempt_file(record, "said.txt").read_text(), "Hello.")
        self.assertIn("Hello.", self.troupe.call("logs", record["id"]).stdout)

    def test_the_working_directory_and_variables_are_the_manifests(self):
        record = self.launch(
            self.job('report "$PWD|$MINE|${LANG:-}"'),
            working_directory="{agent_run_dir}",
            environment={"inherit": False, "variables": {"MINE": "attempt {attempt}"}},
        )
        self.assertEqual(record["report"], f"{attempt_file(record, 'job')}|attempt 1|")

    def test_output_past_the_cap_keeps_its_start_and_end(self):
        cap = 64 * 1024
        record = self.launch(self.job("seq 500000"), limits={"max_output_bytes": cap})
        log = attempt_file(record, "stdout.log").read_text()
        self.assertLessEqual(len(log), cap)
        self.assertRegex(log, r"(?s)^1\n2\n.*left out.*\n499999\n500000\n$")
