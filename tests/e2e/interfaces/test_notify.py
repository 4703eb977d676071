"""Tests notifications, as a Slack-compatible webhook receives them."""

import json
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

from harness.case import ECHO, Sandboxed
from harness.family import Families, declare
from harness.model import CALL_COST, ModelTest
from harness.waiting import TIMEOUT, until

TOKEN = "thewebhookssecret"


class Webhook(BaseHTTPRequestHandler):
    def do_POST(self):
        server = self.server
        body = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        assert (self.path, self.headers["Content-Type"]) == (f"/{TOKEN}", "application/json")
        server.posts.append(body["text"])
        server.gate.wait(TIMEOUT)
        status, text = server.answers.pop(0) if server.answers else (200, "ok")
        self.send_response(status)
        self.send_header("Retry-After", "3600" if status == 429 else "0")
        self.end_headers()
        self.wfile.write(text.encode())

    def log_message(self, *_):
        pass


class NotifyTest(Families, ModelTest):
    def setUp(self):
        super().setUp()
        self.hook = ThreadingHTTPServer(("127.0.0.1", 0), Webhook)
        self.hook.posts, self.hook.answers, self.hook.gate = [], [], threading.Event()
        self.hook.gate.set()
        self.hook.handle_error = lambda *_: None  # A node that was killed takes no answer.
        threading.Thread(target=self.hook.serve_forever, daemon=True).start()
        url = f"\ufeffhttp://127.0.0.1:{self.hook.server_port}/{TOKEN} \r\n"
        self.url_file = self.troupe.write("workspace/hook.url", url)
        self.notify = self.troupe.settings["notify"] = {"url": {"file": str(self.url_file)}}
        self.troupe.configure()

    def outcome(self, run, event):
        timeline = self.troupe.await_event(run, event)["timeline"]
        return [entry["message"] for entry in timeline if entry["event"] == event]


class Sending(NotifyTest):
    def test_only_a_final_failure_is_sent_with_what_it_cost(self):
        self.start_with_model("ok")
        self.troupe.run(ECHO)
        once = 'test -e "$board/tried" || { touch "$board/tried"; exit 1; }'
        retried = self.troupe.run(self.job(once, attempts=2, retryDelay="1ms"))
        self.assert_ended(retried, "completed", "exit", attempts=2)
        run = self.troupe.submit(self.caller("call_model; exit 1", attempts=2))
        self.troupe.await_event(run, "notified")
        (text,) = self.hook.posts
        self.assertRegex(text, rf"(?s){run} ended as failed \(exit\).*\${2 * CALL_COST:.4f}")
        self.assert_in_no_file(TOKEN)

    def test_a_question_is_sent_with_the_way_to_answer_it(self):
        self.troupe.start_node()
        question = json.dumps({"type": "question", "text": "Oak or pine?"})
        run = self.troupe.submit(self.job(f"echo '{question}' >$TROUPE_OUTBOX/action-1.json"))
        self.troupe.await_event(run, "notified")
        (text,) = self.hook.posts
        self.assertRegex(text, rf"(?s)has a question.*Oak or pine\?.*troupe continue {run} --task")

    def test_a_blocked_family_is_sent_and_its_words_stay_words(self):
        self.notify["on"] = ["blocked"]
        self.troupe.start_node(loop={"continueOnError": False})
        words = "<!channel> @here <@U1> [x](https://a.example/b) www.a.example & leaks"
        self.as_role("pass", f"verdict '{words}'")
        self.troupe.run(self.job("exit 2"))
        run = self.troupe.submit(self.root("touch file\n" + declare("major-change")))
        self.troupe.await_event(run, "notified")
        (text,) = self.hook.posts
        self.assertRegex(text, f"(?s){run} is blocked.*&lt;!channel&gt;.*&amp; leaks")
        self.assertNotRegex(text, r"<|@|://|\]\(|a\.example")

    def test_a_passing_error_is_tried_again_and_a_permanent_one_is_not(self):
        self.hook.answers += [(500, "rollup_error"), (200, "ok"), (404, "no_service"), (403, TOKEN)]
        self.troupe.start_node()
        run = self.troupe.submit(self.job("exit 2"))
        self.troupe.await_event(run, "notified")
        self.assertIn("500 rollup_error", *self.outcome(run, "notify-delayed"))
        for said in ["404 no_service", "403;"]:
            run = self.troupe.submit(self.job("exit 2"))
            self.assertIn(said, *self.outcome(run, "notify-failed"))
        self.assertEqual(len(self.hook.posts), 4)
        self.assert_in_no_file(TOKEN)

    def test_a_url_that_is_mended_later_loses_nothing(self):
        url = self.url_file.read_bytes()
        self.url_file.write_text(f"127.0.0.1:{self.hook.server_port}/{TOKEN}")
        self.troupe.start_node()
        run = self.troupe.submit(self.job("exit 2"))
        self.assertIn("notify.url", *self.outcome(run, "notify-delayed"))
        self.url_file.write_bytes(url)
        self.troupe.await_event(run, "notified")
        self.assert_in_no_file(TOKEN)

    def test_a_webhook_that_hangs_holds_nothing_up_and_no_end_of_the_node_loses_it(self):
        self.hook.gate.clear()
        self.troupe.start_node()
        run = self.troupe.submit(self.job("exit 2"))
        for tries, end in enumerate([self.troupe.kill_node, self.troupe.stop_node], 1):
            until(lambda count=tries: len(self.hook.posts) == count, "the post")
            self.assert_has(self.troupe.run(ECHO), state="completed")
            end()
            self.troupe.start_node()
        self.hook.gate.set()
        self.troupe.await_event(run, "notified")

    def test_an_on_demand_node_sends_what_is_due_and_waits_for_nothing_far_off(self):
        self.hook.answers += [(500, ""), (200, "ok"), (429, "")]
        for last in ["notified", "notify-delayed"]:
            run = self.troupe.json("run", *self.board.options("exit 2"), status=1)["id"]
            until(lambda: not (self.troupe.state / "node.sock").exists(), "the node to end")
            self.assertIn(last, self.troupe.events(run))
        self.assertEqual(len(self.hook.posts), 3)


class InTheSandbox(Sandboxed, NotifyTest):
    def test_a_job_cannot_read_the_url(self):
        self.troupe.write("workspace/decoy", "http")
        self.troupe.start_node()
        self.troupe.run(self.root("try url grep -q http hook.url; try decoy grep -q http decoy"))
        self.assertEqual(self.board.values("worked"), ["decoy"])
