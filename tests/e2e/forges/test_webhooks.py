"""The receiver puts up with whatever is posted to it."""

import contextlib
import json
import os
import re
import socket
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from pathlib import Path

from harness.forges.case import Forges
from harness.forges.github import GitHub
from harness.forges.github_records import NOT_FOUND
from harness.forges.server import Response
from harness.forges.signed import signed
from harness.listener import PORT, fetch, is_dropped
from harness.memory import MemoryWatch
from harness.model import ModelTest
from harness.waiting import TIMEOUT, until

MIB = 1 << 20
EXAMPLES = "node_modules/@octokit/webhooks-examples"
ON_A_LINE = "pull_request_review_comment"
ACTIONS = ["opened", "synchronize", "reopened", "labeled", "review_submitted"]


class Receiver(Forges, ModelTest):
    forge_class = GitHub

    def setUp(self):
        super().setUp()
        events = [
            {"type": "label", "any": ["bug"]},
            *({"type": "comment", "phrase": word} for word in ("right", "maybe")),
            {"type": "pull_request", "action": ACTIONS},
        ]
        run = {"driver": "test-echo-worker", "flow": "fix", "publish": "none"}
        self.troupe.start_node(triggers=[self.rule(on, **run) for on in events])
        self.troupe.call("pause")

    def post(self, body, event="issues"):
        return self.forge.deliver(signed(event, body, self.forge.secret))

    def assert_unharmed(self):
        self.assertEqual([it["name"] for it in self.troupe.json("actors") if it["restarts"]], [])
        self.assertEqual(fetch("/healthz").status, 200)


class GitHubsExamples(Receiver):
    def examples(self):
        folder = Path(os.environ.get("TROUPE_TEST_WEBHOOKS") or "/nowhere", EXAMPLES)
        if not folder.exists():
            self.skipTest("GitHub's example payloads are not installed; scripts/test does that")
        # The examples of github.com and of each Enterprise version repeat one another.
        return dict.fromkeys(
            (event["name"], json.dumps(payload).encode())
            for file in sorted(folder.glob("*/index.json"))
            for event in json.loads(file.read_bytes())
            for payload in event["examples"]
        )

    def test_each_is_fired_or_ignored_with_a_reason(self):
        admin = Response(200, {"permission": "admin"})
        examples = self.examples()
        remarks = [json.loads(body)["comment"] for event, body in examples if event == ON_A_LINE]
        answers = {
            r"/permission$": admin,
            r"/issues/\d+/comments$": Response(200, []),
            r"/pulls/\d+/comments$": Response(200, remarks),
        }
        self.forge.answer = lambda call: next(
            (answer for path, answer in answers.items() if re.search(path, call.path)), NOT_FOUND
        )
        self.assertGreater(len(examples), 300)
        self.assertEqual({self.post(body, event) for event, body in examples}, {202})
        decided = self.decided()
        self.assertEqual([it["event"] for it in decided], [event for event, _ in examples])
        usual = {None, "duplicate", "no-matching-trigger", "unhandled-event"}
        self.assertEqual([it for it in decided if it["reason"] not in usual], [])
        self.assertTrue(all(it["run"] or it["message"] for it in decided))
        fired = {it["event"] for it in decided if it["run"]}
        self.assertEqual(fired, {"issues", "issue_comment", "pull_request", "pull_request_review"})
        # Each new remark among the examples belongs to one of the reviews, which has fired.
        on_lines = [
            delivery["reason"]
            for delivery, (event, body) in zip(decided, examples, strict=True)
            if event == ON_A_LINE and json.loads(body)["action"] == "created"
        ]
        self.assertEqual(set(on_lines), {"duplicate"})
        self.assert_unharmed()


class BadInput(Receiver):
    def connect(self, head):
        client = socket.create_connection(("127.0.0.1", PORT), TIMEOUT)
        self.addCleanup(client.close)
        client.sendall(f"POST /webhooks/github HTTP/1.1\r\n{head}\r\n\r\n".encode())
        return client

    def test_what_is_not_a_delivery_is_told_so_and_not_stored(self):
        self.assertEqual(fetch("/webhooks/github").status, 405)
        for kind in ("gitea", "gitlab", "other", "github/more"):
            self.assertEqual(fetch(f"/webhooks/{kind}", "POST", b"{}").status, 404)
        self.assertIn('use "forgejo"', self.troupe.node_log.read_text())
        real = signed("ping", b"{}", self.forge.secret)
        self.assertEqual(self.forge.deliver(replace(real, body=b"{ }")), 401)
        for name, value, status in [
            ("X-Hub-Signature-256", "sha256=", 401),
            ("X-GitHub-Event", "", 400),
            ("X-GitHub-Delivery", "x" * 201, 400),
        ]:
            changed = replace(real, headers=real.headers | {name: value})
            self.assertEqual(self.forge.deliver(changed), status, name)
        self.assertEqual(self.decided(), [])

    def test_a_huge_body_is_refused_unread(self):
        memory = MemoryWatch(self.troupe.node.pid)
        client = self.connect(f"Content-Length: {25 * MIB + 1}")
        self.assertIn(b"HTTP/1.1 413 ", client.recv(4096))
        client = self.connect("Transfer-Encoding: chunked")
        with contextlib.suppress(ConnectionError):
            for _ in range(300):
                client.sendall(b"%x\r\n%s\r\n" % (MIB, bytes(MIB)))
        self.assertIn(b"HTTP/1.1 413 ", client.recv(4096))
        memory.assert_below(100 * MIB)
        self.assertEqual(self.decided(), [])

    def test_many_large_forgeries_at_once_take_bounded_memory(self):
        memory = MemoryWatch(self.troupe.node.pid)
        forged = signed("issues", bytes(25 * MIB), "a guess")
        with ThreadPoolExecutor(24) as pool:
            statuses = set(pool.map(self.forge.deliver, [forged] * 24))
        self.assertLessEqual(statuses, {401, 503, None})
        memory.assert_below(350 * MIB)
        self.assertEqual(self.forge.deliver(forged), 401)
        self.assertEqual(self.decided(), [])
        self.assert_unharmed()

    def test_signed_json_that_is_deep_or_wide_is_never_built(self):
        memory = MemoryWatch(self.troupe.node.pid)
        for body in (b"[" * 25 * MIB, b'{"a":' * 5 * MIB, b"[" + b"{}," * 8 * MIB + b"{}]"):
            self.assertEqual(self.post(body), 202)
            self.assert_has(self.decided()[-1], reason="invalid-payload")
        memory.assert_below(350 * MIB)
        self.assert_unharmed()

    def test_slow_clients_are_dropped_and_keep_no_delivery_out(self):
        memory = MemoryWatch(self.troupe.node.pid)
        crowd = [self.connect(f"Content-Length: {25 * MIB}") for _ in range(100)]
        self.assertEqual(self.post(b"{}", "ping"), 202)
        dripping = self.connect(f"Content-Length: {25 * MIB}")
        until(lambda: is_dropped(dripping), "a client that sends a byte at a time to be dropped")
        self.assertEqual({client.recv(1) for client in crowd}, {b""})
        memory.assert_below(100 * MIB)
        self.assertEqual([it["event"] for it in self.decided()], ["ping"])
