"""Tests `troupe mcp`, with the official clients and line by line."""

import json
import os
import subprocess
from pathlib import Path

from harness import namespaces
from harness.case import ECHO, TroupeTest
from harness.dispatch import open_workspace
from harness.lines import Dialogue
from harness.paths import FIXTURES
from harness.waiting import TIMEOUT

VERSION = "io.modelcontextprotocol/protocolVersion"


def request(method, **params):
    return {"jsonrpc": "2.0", "id": 7, "method": method, "params": params}


class McpTest(TroupeTest):
    def setUp(self):
        super().setUp()
        self.order = {"folder": str(open_workspace(self.troupe)), "flow": "tidy", "task": "Go."}
        self.troupe.defaults["driver"] = ECHO["driver"]
        self.troupe.configure(dispatch={"roots": ["roots"]})


class OfficialClients(McpTest):
    def setUp(self):
        self.prefix = Path(os.environ.get("TROUPE_TEST_MCP", ""))
        if not (self.prefix / "bin/node").exists():
            self.skipTest("the MCP clients are not installed; scripts/test does that")
        namespaces.keep_only_loopback()
        super().setUp()

    def check_client(self, revision):
        calls = [
            {"name": "dispatch_run", "arguments": self.order},
            {"name": "dispatch_run", "arguments": self.order | {"command": "record"}},
            {"name": "list_runs"},
            {"name": "run_command", "arguments": {}},
        ]
        client = [self.prefix / "bin/node", FIXTURES / "mcp_client.cjs"]
        output = subprocess.check_output(
            [*client, revision, self.troupe.program, json.dumps(calls)],
            cwd=self.troupe.root,
            env=self.troupe.env | {"NODE_PATH": str(self.prefix / "node_modules")},
            timeout=TIMEOUT,
        )
        seen = json.loads(output)
        self.assertEqual((seen["server"]["name"], seen["faults"]), ("troupe", []))
        read_only = {tool["name"]: tool["annotations"]["readOnlyHint"] for tool in seen["tools"]}
        self.assertEqual(read_only, {"dispatch_run": False, "list_runs": True, "show_run": True})
        schema = seen["tools"][0]["inputSchema"]
        self.assertEqual(list(schema["properties"]), ["folder", "flow", "task"])
        accepted, refused, listed, unknown = seen["results"]
        run = accepted["structuredContent"]["id"]
        self.assertEqual(json.loads(accepted["content"][0]["text"])["id"], run)
        self.assertTrue(refused["isError"])
        self.assertIn("never a command", refused["content"][0]["text"])
        self.assertEqual([entry["id"] for entry in listed["structuredContent"]["runs"]], [run])
        self.assertEqual(unknown, {"code": -32602})
        self.assert_has(self.troupe.await_end(run), state="completed", source="dispatch")

    def test_one_that_opens_with_a_handshake(self):
        self.check_client("2025-11-25")

    def test_a_stateless_one(self):
        self.check_client("2026-07-28")


class Protocol(McpTest):
    def setUp(self):
        super().setUp()
        self.mcp = Dialogue(self.troupe, "mcp")

    def tearDown(self):
        self.assertEqual(self.mcp.end(), [])
        super().tearDown()

    def call(self, name, **arguments):
        return self.mcp.ask(request("tools/call", name=name, arguments=arguments))["result"]

    def test_a_version_is_agreed_on(self):
        for wanted, agreed in {"2024-11-05": "2024-11-05", "2099-01-01": "2025-11-25"}.items():
            reply = self.mcp.ask(request("initialize", protocolVersion=wanted, capabilities={}))
            self.assert_has(reply["result"], protocolVersion=agreed, capabilities={"tools": {}})
        error = self.mcp.ask(request("tools/list", _meta={VERSION: "2099-01-01"}))["error"]
        self.assertEqual((error["code"], error["data"]["supported"][0]), (-32022, "2026-07-28"))

    def test_a_bad_line_gets_its_error_and_the_server_goes_on(self):
        for line, code in [
            (b"{torn\n", -32700),
            (b'"\xff"\n', -32700),
            (b"[" * 100_000 + b"\n", -32700),
            (request("ping", padding="x" * (1 << 20)), -32700),
            (7, -32600),
            ([], -32600),
            (request("ping") | {"id": None}, -32600),
            (request("ping") | {"jsonrpc": "1.0"}, -32600),
            (request("prompts/list"), -32601),
            (request("tools/call", name="list_runs", arguments=[]), -32602),
            (request("tools/list", _meta={VERSION: "2026-07-28"}), -32602),
        ]:
            self.assertEqual(self.mcp.ask(line)["error"]["code"], code, str(line)[:80])
        pong = {"jsonrpc": "2.0", "id": "é\x9b", "result": {}}
        self.assertEqual(self.mcp.ask([request("ping") | {"id": pong["id"]}]), [pong])

    def test_a_notification_is_not_answered_and_starts_nothing(self):
        self.mcp.send({"jsonrpc": "2.0", "method": "notifications/initialized"})
        without_id = request("tools/call", name="dispatch_run", arguments=self.order)
        del without_id["id"]
        self.mcp.send(without_id)
        self.assertEqual(self.call("list_runs")["structuredContent"], {"runs": []})

    def test_a_refusal_is_a_result_that_the_model_can_read(self):
        for name, arguments, said in [
            ("dispatch_run", self.order | {"driver": "manual"}, 'no argument "driver"'),
            ("dispatch_run", self.order | {"command": None}, "never a command"),
            ("dispatch_run", self.order | {"flow": "/tidy"}, "never a command"),
            ("dispatch_run", self.order | {"flow": "closed"}, "ai-trigger: allow"),
            ("dispatch_run", self.order | {"folder": ".."}, "dispatch.roots"),
            ("dispatch_run", self.order | {"task": 1}, "task must be a string"),
            ("show_run", {}, "needs the argument id"),
            ("show_run", {"id": "missing"}, "missing"),
            ("list_runs", {"state": "done"}, "is no state"),
            ("list_runs", {"limit": 201}, "from 1 to 200"),
        ]:
            result = self.call(name, **arguments)
            self.assertTrue(result["isError"], result)
            self.assertIn(said, result["content"][0]["text"])
        self.assertEqual(self.troupe.runs(), [])

    def test_runs_are_shown_with_the_node_down(self):
        self.troupe.start_node()
        failed = self.troupe.run(self.job("exit 2"))["id"]
        wordy = self.troupe.run(self.job('yes | head -c 900000 >"$TROUPE_REPORT_PATH"'))["id"]
        self.troupe.stop_node()
        for arguments, run in [({"limit": 1}, wordy), ({"state": "failed"}, failed)]:
            runs = self.call("list_runs", **arguments)["structuredContent"]["runs"]
            self.assertEqual([entry["id"] for entry in runs], [run])
        shown = self.call("show_run", id=wordy[:6])["structuredContent"]
        self.assertEqual(shown["report"], "y\n" * 32_768 + "\n[cut at 64 KiB]")
        self.assertIsNone(self.troupe.status())
