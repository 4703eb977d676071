"""Tests the control API on node.sock."""

from concurrent.futures import ThreadPoolExecutor
from contextlib import closing

from harness.api import Connection
from harness.case import ECHO, NodeTest, seconds_between


class Api(NodeTest):
    def assert_error(self, answer, status, mention=""):
        self.assertEqual(answer[0], status, answer)
        self.assertLessEqual({"code", "message"}, answer[1]["error"].keys())
        self.assertIn(mention, answer[1]["error"]["message"])

    def test_a_record_has_every_field(self):
        run = self.troupe.run(ECHO)["id"]
        status, record = self.troupe.ask("GET", f"/v1/runs/{run}")
        self.assertEqual(status, 200)
        self.assert_has(record, id=run, trigger=None, kind="local", driver="test-echo-worker")
        self.assert_has(record, flow=None, command=None, parent=None, depth=0, loop=None)
        self.assert_has(record, children=[], refusals=[], node=self.troupe.status()["node"])
        self.assert_has(record["usage"], costUsd=None)
        self.assert_has(record["attempts"][0], number=1, state="completed", exitCode=0, signal=None)
        self.assertGreaterEqual(seconds_between(record["createdAt"], record["startedAt"]), 0)
        self.assertGreaterEqual(seconds_between(record["startedAt"], record["endedAt"]), 0)

    def test_a_batch_is_stored_and_listed_newest_first_over_one_connection(self):
        self.troupe.call("pause")
        with closing(Connection(self.troupe.state)) as connection:
            status, batch = connection.ask("POST", "/v1/runs", [ECHO] * 3)
            first_socket = connection.sock
            _, listed = connection.ask("GET", "/v1/runs?state=queued&limit=2")
            _, census = connection.ask("GET", "/v1/status")
            self.assertIs(connection.sock, first_socket or "a socket that was kept alive")
        self.assertEqual(status, 201)
        self.assertEqual([record["id"] for record in listed], [batch[2]["id"], batch[1]["id"]])
        self.assert_has(census["runs"], queued=3)

    def test_one_key_is_one_run_among_rivals_and_after_a_restart(self):
        def submit(_=None):
            return self.troupe.ask("POST", "/v1/runs", self.job("note start", key="k"))[1]["id"]

        with ThreadPoolExecutor(8) as pool:
            (run,) = set(pool.map(submit, range(8)))
        self.troupe.await_end(run)
        self.troupe.kill_node()
        self.troupe.start_node()
        self.assertEqual(submit(), run)
        self.troupe.await_idle()
        self.assertEqual(self.board.runs("start"), [run])

    def test_a_bad_request_stores_nothing(self):
        bodies = [
            (b'{"task": ', ""),
            (b"[" * 100_000, ""),
            ({**ECHO, "timout": "1s"}, "timeout"),
            ({**ECHO, "attempts": "many"}, "attempts"),
            ({"driver": "pi", "command": "/review"}, "command"),
            ([ECHO, {**ECHO, "timeout": "soon"}], "timeout"),
        ]
        for body, mention in bodies:
            with self.subTest(repr(body)[:80]):
                self.assert_error(self.troupe.ask("POST", "/v1/runs", body), 400, mention)
        self.assertEqual(self.troupe.runs(), [])

    def test_what_does_not_exist_is_404(self):
        self.assert_error(self.troupe.ask("GET", "/v1/runs/absent"), 404, "absent")
        self.assert_error(self.troupe.ask("GET", "/v1/nothing"), 404)

    def test_a_client_that_stalls_holds_nobody_up(self):
        with closing(Connection(self.troupe.state)) as stalled:
            stalled.send(b"POST /v1/runs HTTP/1.1\r\nContent-Length: 100\r\n\r\n{")
            self.assert_has(self.troupe.run(ECHO), state="completed")
            self.troupe.stop_node()
