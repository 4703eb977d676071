"""Real pi, installed under the user's home, works in the sandbox and through the gateway."""

from harness.case import AsUser, Sandboxed
from harness.model import KEY
from harness.pi import PiTest
from harness.repository import commit_everything, git
from harness.scripted_model import ANSWER
from harness.waiting import until


class Work(Sandboxed, PiTest):
    def test_pi_edits_builds_and_commits(self):
        source = self.troupe.write("workspace/main.c", "int main(void) { return 1; }\n")
        self.troupe.write("workspace/.gitignore", "/program\n")
        commit_everything(self.workspace)
        self.start_with_model(
            "sh:sed -i s/1/0/ main.c",
            "sh:gcc main.c -o program && ./program && git commit -am 'Succeed'",
            "ok",
        )
        record = self.troupe.run(self.task())
        self.assert_ended(record, "completed", "stop")
        self.assert_paid_for(record, calls=3)
        self.assert_has(record["changes"], state="applied", files=["main.c"])
        self.assertIn("return 0", source.read_text())
        branch = record["changes"]["branch"]
        self.assertEqual(git(self.workspace, "log", "--format=%s", branch), "Succeed\nBegin")

    def test_pis_tools_find_neither_the_key_nor_the_home_that_pi_is_installed_in(self):
        login = self.troupe.write(self.troupe.home / ".pi/agent/auth.json", KEY)
        beside = self.troupe.write(self.troupe.home / ".local/share/keyring", KEY)
        files = f'/proc/[0-9]*/environ "$PI_CODING_AGENT_DIR"/*.json {login} {beside}'
        self.start_with_model("sh:" + self.board.script(f'cat {files} >"$board/seen"'), "ok")
        self.assert_ended(self.troupe.run(self.task()), "completed", "stop")
        seen = (self.board.folder / "seen").read_text()
        self.assertIn("baseUrl", seen)
        self.assertNotIn(KEY, seen)
        self.assertEqual(self.model.requests[0].headers["Authorization"], f"Bearer {KEY}")

    def test_five_turns_are_exactly_five_calls(self):
        self.start_with_model("sh:true")
        record = self.troupe.run(self.task(maxTurns=5))
        self.assert_ended(record, "failed", "turn-budget", exitCode=2)
        self.assert_paid_for(record, calls=5)

    def test_killing_the_node_in_the_middle_of_a_reply_disturbs_nothing(self):
        self.start_with_model("sh:true", "pause")
        run = self.troupe.submit(self.task())
        until(self.model.paused.is_set, "the reply to begin")
        self.troupe.kill_node()
        self.model.resume.set()
        self.troupe.start_node()
        record = self.troupe.await_end(run)
        self.assert_ended(record, "completed", "stop")
        self.assertEqual(record["report"].rstrip("\n"), ANSWER)
        self.assert_paid_for(record, calls=2)


class ProviderFaults(Sandboxed, PiTest):
    def end_of(self, *steps, **keys):
        self.start_with_model(*steps)
        return self.troupe.run(self.task(**keys))

    def test_a_401_is_final(self):
        self.assert_ended(self.end_of("401"), "failed", "provider-auth", exitCode=2)
        self.assertEqual(len(self.model.requests), 1)

    def test_a_429_is_waited_out_and_is_no_turn(self):
        record = self.end_of("429", "ok", maxTurns=1)
        self.assert_ended(record, "completed", "stop")
        self.assert_has(record["usage"], turns=1)

    def test_a_429_that_lasts_ends_at_the_timeout(self):
        self.assert_ended(self.end_of("429", timeout="10s"), "timed_out", "rate-limited")

    def test_an_exhausted_quota_is_final(self):
        self.assert_ended(self.end_of("quota"), "failed", "provider-quota", exitCode=2)

    def test_a_500_fails_the_attempt(self):
        self.assert_ended(self.end_of("500", attempts=1), "failed", "provider-error", exitCode=1)

    def test_a_cut_stream_is_no_success_and_is_charged_at_an_estimate(self):
        record = self.end_of("cut", attempts=1)
        self.assert_ended(record, "failed", "provider-error", exitCode=1)
        self.assert_has(record["usage"], estimated=True)
        self.assertGreater(record["usage"]["costUsd"], 0)

    def test_a_model_that_never_answers_is_silence(self):
        self.assert_ended(self.end_of("hang", silence="5s"), "timed_out", "silence")


class WorkAsUser(AsUser, Work):
    pass


class ProviderFaultsAsUser(AsUser, ProviderFaults):
    pass
