"""Real pi runs the slash commands of a real extension."""

from harness.case import attempt_file
from harness.paths import FIXTURES
from harness.pi import PiTest
from harness.scripted_model import ANSWER

EXTENSION = FIXTURES / "commands.js"


class PiCommands(PiTest):
    def run_command(self, command, **keys):
        return self.troupe.run(
            self.pi(**{"command": command, "extensions": [str(EXTENSION)], **keys})
        )

    def recorded(self):
        return (self.workspace / "recorded").read_bytes().decode()

    def test_a_command_completes_with_no_model_and_no_key(self):
        self.troupe.start_node()
        record = self.run_command("record hello")
        self.assert_ended(record, "completed", "command-completed", exitCode=0)
        self.assertEqual(self.recorded(), "hello")

    def test_a_command_is_neither_steered_nor_continued(self):
        self.troupe.start_node()
        self.troupe.call("pause")
        run = self.troupe.submit(self.pi(command="record hello", extensions=[str(EXTENSION)]))
        self.assertIn("a command", self.troupe.call("say", run, "/record x", status=2).stderr)
        self.troupe.call("resume")
        self.troupe.await_end(run)
        self.assertIn("a command", self.troupe.call("continue", run, status=2).stderr)
        self.assertEqual(self.recorded(), "hello")

    def test_no_message_and_no_answer_runs_a_command(self):
        self.start_with_model("pause", "ok")
        run = self.troupe.submit(self.pi(task="Go.", model="local/m1", extensions=[str(EXTENSION)]))
        self.assertTrue(self.model.paused.wait(60))
        self.troupe.call("say", run, "/record message")
        self.model.resume.set()
        self.troupe.await_end(run)
        self.troupe.call("continue", run, "--task", "/record answer")
        self.assertEqual(
            [self.model.prompt(at).split()[-1] for at in (1, 2)], ["message", "answer"]
        )
        self.assertFalse((self.workspace / "recorded").exists())

    def test_arguments_arrive_byte_for_byte(self):
        arguments = (
            """ two  spaces "a" 'b' \\n $HOME `id` {run_id} @notes /x --y é e\u0301\u2028🎭"""
        )
        self.troupe.start_node()
        record = self.run_command(f"record {arguments}")
        self.assert_ended(record, "completed", "command-completed")
        self.assertEqual(self.recorded(), arguments)
        prompt = attempt_file(record, "prompt.md")
        self.assertEqual(prompt.read_bytes(), f"/record {arguments}".encode())

    def test_an_unregistered_command_is_refused_with_no_model_call(self):
        self.troupe.write("workspace/.pi/prompts/review.md", "Review everything.")
        self.start_with_model("ok")
        record = self.run_command("review now", model="local/m1")
        self.assert_ended(record, "refused", "command-unregistered", exitCode=2)
        self.assertEqual(self.model.requests, [])

    def test_a_prompt_template_that_pi_has_loaded_is_no_command(self):
        template = self.troupe.write("review.md", "Review everything.")
        rpc = ["--offline", "--mode", "rpc", "--no-session", "--no-extensions"]
        self.troupe.add_driver(
            "pi",
            command={"executable": "pi", "args": [*rpc, "--prompt-template", str(template)]},
            agent={"protocol": "pi"},
            capabilities=["commands"],
        )
        self.start_with_model("ok")
        record = self.run_command("review now", model="local/m1")
        self.assert_ended(record, "refused", "command-unregistered", exitCode=2)
        self.assertEqual(self.model.requests, [])
        listed = attempt_file(record, "stdout.log").read_text()
        self.assertRegex(listed, r'"name":"review"[^{]*"source":"prompt"')

    def test_a_handler_that_throws_is_retried(self):
        self.troupe.start_node()
        record = self.run_command("explode")
        self.assert_ended(record, "failed", "command-error", exitCode=1, attempts=2)
        self.assertIn("the fuse was lit", record["message"])
        self.assertEqual(self.recorded(), "boom\nboom\n")

    def test_a_handler_that_calls_the_model_ends_as_any_agent_run(self):
        self.start_with_model("ok")
        record = self.run_command("ask What now?", model="local/m1")
        self.assert_ended(record, "completed", "stop")
        self.assertEqual(self.model.said("user"), ["What now?"])
        self.assertEqual(record["report"].rstrip("\n"), ANSWER)

    def test_its_message_is_awaited_behind_a_slow_input_hook(self):
        self.start_with_model("ok")
        self.assert_ended(self.run_command("ask slowly", model="local/m1"), "completed", "stop")

    def test_a_question_to_the_user_is_declined(self):
        self.troupe.start_node()
        self.assert_ended(self.run_command("confirm"), "completed", "command-completed")
        self.assertEqual(self.recorded(), "false")

    def test_the_command_line_finds_an_extension_in_the_workspace(self):
        self.troupe.write("workspace/.pi/extensions/commands.js", EXTENSION.read_text())
        record = self.troupe.json("run", "workspace", "--driver", "pi", "--command", "record it")
        self.assert_ended(record, "completed", "command-completed", command="record it")
        self.assertEqual(self.recorded(), "it")

    def test_packages_false_withholds_the_extensions(self):
        self.troupe.start_node()
        self.assert_refused(self.run_command("record it", packages=False), "command-unregistered")
