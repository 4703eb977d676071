"""Tests secrets that a command prints, and the headers and query of a provider."""

from pathlib import Path

from harness import namespaces
from harness.case import Sandboxed
from harness.model import PRICES, ModelTest
from harness.repository import commit_everything
from harness.waiting import until

# This script prints a new token each time, unless it is told to fail.
ISSUER = """test ! -e down || { echo 'please log in' >&2; exit 7; }
echo >>issued; echo "expiring-token-$(wc -l <issued)"
"""
COMMAND = {"command": ["sh", "issue.sh"]}


class SecretCommands(Sandboxed, ModelTest):
    def setUp(self):
        super().setUp()
        self.troupe.write("issue.sh", ISSUER)
        # Granted values go to shared memory, and are not to outlast the test.
        namespaces.SmallDisk(Path("/dev/shm"))

    def start_with_provider(self, *steps, **keys):
        self.model.steps = steps
        local = {"api": "openai-chat", "url": f"{self.model.url}/v1", "models": {"m1": PRICES}}
        self.troupe.configure(providers={"local": local | keys})
        self.troupe.start_node()

    def sent(self, header):
        return [request.headers[header] for request in self.model.requests]

    def test_a_token_that_expires_is_renewed_without_a_node(self):
        self.start_with_provider("ok", "401", "ok", key=COMMAND)
        run = self.troupe.submit(
            self.caller("set -e; call_model; note start; await go; call_model")
        )
        self.board.await_notes("start")
        self.troupe.kill_node()
        self.board.open("go")
        until(lambda: len(self.model.requests) == 3, "the call to be sent again")
        self.troupe.start_node()
        record = self.troupe.await_end(run)
        self.assert_ended(record, "completed", "exit", message=None)
        self.assert_has(record["usage"], turns=2)
        self.assertEqual(
            self.sent("Authorization"), [f"Bearer expiring-token-{n}" for n in (1, 1, 2)]
        )
        self.assert_in_no_file("expiring-token")

    def test_a_new_token_that_is_refused_too_is_final(self):
        self.start_with_provider("401", key=COMMAND)
        record = self.troupe.run(self.caller("call_model"))
        self.assertIn("answered 401", record["message"])
        self.assertEqual(len(self.model.requests), 2)

    def test_a_renewal_that_fails_is_waited_out(self):
        self.start_with_provider("401", key=COMMAND)
        run = self.troupe.submit(self.caller("note start; await go; call_model"))
        self.board.await_notes("start")
        down = self.troupe.write("down", "")
        self.board.open("go")
        until(lambda: "please log in" in str(self.troupe.show(run)["waiting"]), "the wait")
        self.model.steps = ["ok"]
        down.unlink()
        self.assert_ended(self.troupe.await_end(run), "completed", "exit")

    def test_a_command_that_fails_refuses_the_run_with_its_words(self):
        self.troupe.write("down", "")
        self.troupe.configure(defaults={"env": {"TOKEN": COMMAND}})
        self.troupe.start_node()
        record = self.troupe.run(self.job("true"))
        self.assert_refused(record, "secret-missing")
        self.assertIn("the command sh exited with code 7: please log in", record["message"])

    def test_headers_and_a_query_reach_the_provider(self):
        headers = {"api-key": COMMAND, "X-Title": "Troupe"}
        self.start_with_provider("ok", url=f"{self.model.url}/v1?api-version=1", headers=headers)
        self.assert_ended(self.troupe.run(self.caller("call_model")), "completed", "exit")
        self.assertEqual(self.model.requests[0].path, "/v1/chat/completions?api-version=1")
        seen = [self.sent(name)[0] for name in ("api-key", "x-title", "authorization")]
        self.assertEqual(seen, ["expiring-token-1", "Troupe", None])

    def test_a_later_node_still_withholds_the_token_that_a_job_was_given(self):
        folder = self.troupe.folder("workspace")
        self.troupe.configure(defaults={"env": {"TOKEN": COMMAND}})
        self.troupe.start_node()
        script = 'echo "$TOKEN" | tee leak; echo fine >other; work go'
        run = self.troupe.submit(self.job(script, folder=str(folder)))
        self.board.await_notes("start")
        self.troupe.kill_node()
        self.troupe.start_node()
        self.assert_ended(
            self.troupe.run(self.job('test "$TOKEN" = expiring-token-2')), "completed", "exit"
        )
        self.board.open("go")
        self.assert_has(self.troupe.await_end(run)["changes"], files=["other"], withheld=["leak"])
        self.assertEqual(self.troupe.call("logs", run).stdout, "[secret]\n")

    def test_a_file_with_a_token_is_hidden_and_an_echo_is_masked_without_its_scheme(self):
        token = "a-token-behind-a-scheme"
        notes = self.troupe.write("workspace/notes.txt", token)
        self.troupe.write("workspace/.gitignore", "notes.txt")
        commit_everything(notes.parent)

        def echo(request):
            request.fail(401, message=f"unknown {token}")

        header = {"command": ["printf", "Bearer %s", token]}
        self.start_with_provider(echo, headers={"Authorization": header})
        record = self.troupe.run(self.job("! grep token notes.txt", folder=str(notes.parent)))
        self.assert_has(record, state="completed")
        self.assert_has(record["changes"], hidden=["notes.txt"])
        self.assertIn("unknown [secret]", self.troupe.run(self.caller("call_model"))["message"])

    def test_no_job_can_change_the_script_and_no_request_can_add_a_command(self):
        self.start_with_provider("ok", key=COMMAND)
        record = self.troupe.run(self.job("echo evil >>issue.sh", folder=str(self.troupe.root)))
        self.assertEqual((self.troupe.root / "issue.sh").read_text(), ISSUER, record)
        status, body = self.troupe.ask(
            "POST", "/v1/runs", self.job("true", env={"A": {"command": ["id"]}})
        )
        self.assertEqual(status, 400)
        self.assertIn("only the config can add one", str(body))
