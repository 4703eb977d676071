"""GET /v1/runs/ID/transcript puts an attempt's output into steps."""

from harness.agents import for_each_agent, tool
from harness.case import NodeTest
from harness.scripted_model import ANSWER
from harness.waiting import until

SECRET = 'a "quoted" secret of some length'


def transcript(troupe, run, query=""):
    status, page = troupe.ask("GET", f"/v1/runs/{run}/transcript?{query}")
    assert status == 200, page
    return page


def texts(page):
    return [step["text"] for step in page["steps"]]


@for_each_agent()
class Steps:
    def writing(self, name):
        """Returns the step in which the agent writes a file with its own tool."""
        return {
            "pi": tool("write", path=name, content="x"),
            "claude-code": tool("Write", file_path=str(self.workspace / name), content="x"),
            "codex": "sh:apply_patch <<'E'\n*** Begin Patch\n"
            f"*** Add File: {name}\n+x\n*** End Patch\nE",
        }[self.agent.driver]

    def test_each_call_has_its_result_and_no_secret(self):
        self.troupe.env["GIVEN"] = SECRET
        # grep puts colour codes into the secret, so the log's own mask does not know it.
        search = 'echo "it\'s $WORD" | grep --color=always quoted'
        self.start_with_model(f"sh:{search}", "sh:false", self.writing("new.c"), "ok")
        run = self.troupe.run(self.task(env={"WORD": {"env": "GIVEN"}}))["id"]
        steps = transcript(self.troupe, run)["steps"]
        kinds = [step["kind"] for step in steps]
        self.assertEqual(kinds, ["ran", "result", "ran", "error", "ran", "result", "said"], steps)
        calls = [step["call"] for step in steps]
        self.assertEqual(calls[0:6:2], calls[1:6:2])
        self.assertEqual(len(set(calls)), 4)
        self.assertEqual([step["text"] for step in steps[:2]], [search, "it's [secret]"])
        self.assertRegex(steps[4]["text"], r"^(write|Write|add) .*new\.c$")
        self.assertEqual(steps[6], {"kind": "said", "text": ANSWER, "call": None})


class Following(NodeTest):
    def test_a_client_follows_a_job_to_its_last_unfinished_line(self):
        script = "echo oops >&2; seq 2500; printf 'un\\377'; note ready; await end; printf finished"
        run = self.troupe.submit(self.job(script))
        until(lambda: texts(transcript(self.troupe, run, "tail=true"))[-1:] == ["2500"], "output")
        first = transcript(self.troupe, run)
        self.assert_has(first, attempt=1, more=True, skipped=False, errors="oops\n")
        second = transcript(self.troupe, run, f"attempt=1&offset={first['next']}")
        self.assertEqual(texts(first) + texts(second), [str(n) for n in range(1, 2501)])
        self.assertFalse(second["more"])
        self.board.open("end")
        self.troupe.await_end(run)
        last = transcript(self.troupe, run, f"offset={second['next']}")
        self.assertEqual(texts(last), ["un\ufffdfinished"])

    def test_a_run_that_has_not_started_has_no_steps_and_a_bad_query_is_named(self):
        self.troupe.call("pause")
        run = self.troupe.submit(self.job("true"))
        self.assert_has(transcript(self.troupe, run), attempt=0, steps=[], next=0, more=False)
        for query, status in {
            "attempt=2": 404,
            "attempt=x": 400,
            "offset=-1": 400,
            "tail=x": 400,
        }.items():
            answer = self.troupe.ask("GET", f"/v1/runs/{run}/transcript?{query}")
            self.assertEqual(answer[0], status)
            self.assertIn(query.partition("=")[0], answer[1]["error"]["message"])
