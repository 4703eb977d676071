"""A run's `mcp` and `args`, with the real agents and servers on the official SDK."""

import json
import os
import subprocess
from pathlib import Path

from harness import users
from harness.agents import CLAUDE_CODE, CODEX, PI, AgentTest, for_each_agent, tool
from harness.case import AsUser, Sandboxed, attempt_file
from harness.dispatch import open_workspace
from harness.doctor import findings
from harness.family import declare
from harness.paths import FIXTURES
from harness.waiting import until

SERVER = (FIXTURES / "mcp_server.cjs").read_text()
HEADER_SECRET = "dummy-secret-of-the-remote-server"
ENV_SECRET = "dummy-secret-of-the-command-server"


class WithServers:
    """Starts a remote server, and puts a command server where the job can see it."""

    def setUp(self):
        super().setUp()
        with users.original_rights():
            sdk = Path(os.environ.get("TROUPE_TEST_MCP", ""))
            if not (sdk / "node_modules").exists():
                self.skipTest("the MCP SDK is not installed; scripts/test does that")
            node = (sdk / "bin/node").resolve()
        self.show_folder(node.parents[1], at=self.scratch / "node")
        tools = self.troupe.folder("tools")
        self.show_folder(sdk / "node_modules", at=tools / "node_modules")
        self.script = self.troupe.write(tools / "server.cjs", SERVER)
        self.troupe.defaults.setdefault("mounts", []).extend(map(str, tools.iterdir()))
        self.troupe.env |= {"HEADER_SECRET": f"Bearer {HEADER_SECRET}", "ENV_SECRET": ENV_SECRET}
        self.log = self.troupe.write(self.scratch / "requests", "")
        self.token = self.troupe.write(self.scratch / "requests.token", f"Bearer {HEADER_SECRET}")
        command = [self.scratch / "node/bin/node", self.script, "http", self.log]
        env = {"OPENSSL_CONF": os.devnull}  # Node's own may lie in another user's home.
        server = self.enterContext(subprocess.Popen(command, env=env, stdout=subprocess.PIPE))
        self.addCleanup(server.kill)
        self.url = f"http://127.0.0.1:{int(server.stdout.readline())}"

    def command_server(self, *args, **keys):
        return {"command": "node", "args": [str(self.script), "stdio", *args], **keys}

    def shell_server(self, script, **keys):
        return {"command": "sh", "args": ["-c", self.board.script(script)], **keys}

    def remote_server(self, path="/events", secret=None, **keys):
        headers = {"Authorization": secret or {"env": "HEADER_SECRET"}, "X-Team": "blue"}
        return {"url": self.url + path, "headers": headers, **keys}

    def requests(self):
        return [json.loads(line) for line in self.log.read_text().splitlines()]

    def describe(self, server):
        """Returns the step in which the model calls that server's tool."""
        return tool(f"mcp__{server}{'.' if self.agent == CODEX else '__'}describe")

    def seen_by_model(self, request=-1):
        return json.dumps(self.model.requests[request].body)

    def assert_free_refusal(self, server, *words):
        record = self.troupe.run(self.task(mcp={"good": self.command_server(), "bad": server}))
        self.assert_refused(record, "mcp-failed")
        for expected in ('the MCP server "bad"', *words):
            self.assertIn(expected, record["message"])
        self.assertEqual(self.model.requests, [])
        return record


@for_each_agent()
class Tools(WithServers):
    def test_the_model_calls_a_command_server_and_remote_ones(self):
        words = ["${HOME}", "~/x", "!true", 'a "b"']
        env = {"MODE": "${PATH}", "TOKEN": {"env": "ENV_SECRET"}}
        servers = {
            "local": self.command_server(*words, env=env),
            "events": self.remote_server(),
            "plain": self.remote_server("/json"),
        }
        self.start_with_model(*map(self.describe, servers), "ok", defaults={"mcp": servers})
        shared = self.troupe.defaults.get("env", {}) | {"SHARED": "yes"}
        record = self.troupe.run(self.task(env=shared))
        self.assert_ended(record, "completed", "stop", message=None)
        self.assert_paid_for(record, calls=4)
        self.assertEqual(self.seen_by_model(0).count("Describes the server."), 3)
        seen = self.seen_by_model().replace("\\", "")
        facts = f"args={','.join(words)} cwd={self.workspace} mode=${{PATH}} shared=yes"
        self.assertIn(f"{facts} token={ENV_SECRET}", seen)
        self.assertIn("served at /events for Bearer [secret]", seen)
        self.assertIn("served at /json for Bearer [secret]", seen)
        sent = {(r["headers"]["authorization"], r["headers"]["x-team"]) for r in self.requests()}
        self.assertEqual(sent, {(f"Bearer {HEADER_SECRET}", "blue")})
        self.assertIn("token=[secret]", attempt_file(record, "stdout.log").read_text())
        self.assert_in_no_file(ENV_SECRET)

    def test_a_header_stays_outside_the_job_and_a_variable_stays_out_of_its_changes(self):
        file = self.troupe.write(self.workspace / "remote.txt", f"Bearer {HEADER_SECRET}")
        local = self.command_server(env={"TOKEN": {"env": "ENV_SECRET"}})
        servers = {"local": local, "remote": self.remote_server(secret={"file": str(file)})}
        script = """cat /proc/[0-9]*/environ /proc/[0-9]*/cmdline remote.txt >"$board/seen"
            grep -Rah -D skip "" "$HOME" /job/ >"$board/files"
            echo fine >kept
            grep -ao 'TOKEN=[a-z-]*' "$board/seen" >leaked"""
        self.start_with_model("sh:" + self.board.script(script), "ok")
        record = self.troupe.run(self.task(mcp=servers))
        self.assert_ended(record, "completed", "stop")
        seen, files = ((self.board.folder / name).read_bytes() for name in ("seen", "files"))
        self.assertIn(ENV_SECRET.encode(), seen)
        self.assertIn(b"/mcp/remote", files)
        self.assertNotIn(ENV_SECRET.encode(), files)
        self.assertNotIn(HEADER_SECRET.encode(), seen + files)
        self.assertNotIn(self.url.encode() + b"/", seen + files)
        self.assert_has(record["changes"], files=["kept"], hidden=["remote.txt"])
        self.assertIn("leaked", json.dumps(record["changes"]["withheld"]))

    def test_a_server_that_exits_is_a_free_refusal(self):
        self.start_with_model("ok")
        server = self.shell_server("echo no licence >&2; exit 3")
        self.assert_free_refusal(server, "exited with code 3: no licence")

    def test_the_first_call_waits_for_a_slow_server(self):
        """Left to itself, an agent waits at most 10 seconds. The first start is Troupe's own."""
        script = f"""[ -e "$board/tried" ] && sleep 12
            touch "$board/tried"
            exec node {self.script} stdio slowly"""
        self.start_with_model(self.describe("slow"), "ok")
        record = self.troupe.run(self.task(mcp={"slow": self.shell_server(script)}))
        self.assert_ended(record, "completed", "stop")
        self.assertIn("args=slowly", self.seen_by_model())

    def test_a_server_that_fails_only_for_the_agent_is_a_free_refusal_too(self):
        script = f"""[ -e "$board/tried" ] && exit 4
            touch "$board/tried"
            exec node {self.script} stdio"""
        self.start_with_model("ok")
        record = self.troupe.run(self.task(mcp={"flaky": self.shell_server(script)}))
        self.assert_refused(record, "mcp-failed")
        self.assertIn('the MCP server "flaky"', record["message"])
        self.assertEqual(self.model.requests, [])


@for_each_agent()
class Arguments:
    def test_they_reach_the_agent(self):
        self.start_with_model("ok")
        for args in ([], self.agent.without_shell):
            self.assert_ended(self.troupe.run(self.task(args=args)), "completed", "stop")
        offered = [json.dumps(request.body["tools"]) for request in self.model.requests]
        self.assertEqual([f'"name": "{self.agent.shell}"' in o for o in offered], [True, False])

    def test_those_that_would_break_the_protocol_are_refused(self):
        own = {PI: "--mode=text", CLAUDE_CODE: "--output-format=text", CODEX: "-sread-only"}
        self.start_with_model("ok")
        for arg in (own[self.agent], "--model", "--", "Do something else."):
            record = self.troupe.run(self.task(args=[arg]))
            self.assert_refused(record, "config")
            self.assertIn(f'"{arg}"', record["message"])
        self.assertEqual(self.model.requests, [])


class ArgumentsInTheLoop(Sandboxed, AgentTest):
    agent = PI

    def test_only_a_pass_with_the_same_driver_gets_them(self):
        reviewer = self.board.program("reviewer", """note got "$*"; report '{"blockers":[]}'""")
        prompts = {"review": {"driver": "generic-shell", "executable": str(reviewer), "passes": 1}}
        loop = {"rules": [{"on": "any", "run": ["qa", "review"]}], "prompts": prompts}
        self.start_with_model("sh:echo new >shed", "ok", 'say:{"blockers": []}', loop=loop)
        args = ["--append-system-prompt", "Mind the gap."]
        record = self.troupe.run(self.task(args=args, loop=["any"]))
        self.assert_has(record["loop"], state="passed")
        self.assertIn("Mind the gap.", "".join(self.model.said("system", "developer", request=2)))
        self.assertEqual(["Mind" in args for args in self.board.values("got")], [False])


class Starting(WithServers, AsUser, AgentTest):
    agent = PI

    def test_each_way_in_which_a_command_fails(self):
        self.start_with_model("ok")
        outside = self.troupe.write("elsewhere/server.cjs", SERVER)
        rejection = json.dumps({"id": 1, "error": {"code": -32603, "message": "no database"}})
        self.assert_free_refusal({"command": "no-such-server"}, 'no "no-such-server" on its PATH')
        self.assert_free_refusal({"command": "/no/server"}, "/no/server: No such file")
        self.assert_free_refusal({"command": "node", "args": [str(outside)]}, "add it to `mounts`")
        self.assert_free_refusal(self.shell_server("kill -9 $$"), "killed by signal 9")
        self.assert_free_refusal(self.shell_server(f"echo '{rejection}'; cat"), "no database")
        hanging = self.shell_server("echo Loading; scatter; hang", startTimeout="3s")
        self.assert_free_refusal(hanging, "within its `startTimeout` of 3s: Loading")
        self.assert_no_descendant_lives()
        telling = self.shell_server('echo "bad $TOKEN" >&2', env={"TOKEN": {"env": "ENV_SECRET"}})
        self.assert_free_refusal(telling, "exited with code 0: bad [secret]")
        self.assert_in_no_file(ENV_SECRET)

    def test_each_way_in_which_a_remote_server_fails(self):
        self.start_with_model("ok")
        self.assert_free_refusal({"url": "http://127.0.0.1:1/mcp"}, "cannot be reached")
        self.assert_free_refusal(self.remote_server("/moved"), "redirect (307)")
        self.assertEqual([request["url"] for request in self.requests()], ["/moved"])
        self.assert_free_refusal(self.remote_server("/page"), "<html>Welcome</html>")
        self.assert_free_refusal(self.remote_server("/silent", startTimeout="1s"), "of 1s")
        self.token.write_text("Bearer another")
        self.assert_free_refusal(self.remote_server(), "answered 401", "token Bearer [secret]")
        self.assert_in_no_file(HEADER_SECRET)

    def test_a_missing_secret_is_named(self):
        self.start_with_model("ok")
        absent = {"env": "ABSENT"}
        for server in (self.remote_server(secret=absent), self.command_server(env={"A": absent})):
            record = self.troupe.run(self.task(mcp={"tracker": server}))
            self.assert_refused(record, "secret-missing")
            self.assertRegex(record["message"], "tracker.*ABSENT")

    def test_a_refusal_counts_no_start(self):
        folder = open_workspace(self.troupe)
        server = self.shell_server(f'[ -e "$board/mended.gate" ] && exec node {self.script} stdio')
        defaults = {"driver": "pi", "model": "local/m1", "mcp": {"tracker": server}}
        limits = {"budgets": {"daily": {"starts": 1}}, "dispatch": {"roots": ["roots"]}}
        self.start_with_model("ok", defaults=defaults, **limits)

        def dispatch():
            return self.troupe.json("dispatch", folder, "--flow", "tidy", "--task", "Go.")["id"]

        self.assert_refused(self.troupe.await_end(dispatch()), "mcp-failed")
        self.board.open("mended")
        self.assert_ended(self.troupe.await_end(dispatch()), "completed", "stop")
        self.assert_has(self.troupe.await_event(dispatch(), "held"), reason="over-budget")

    def test_a_cancel_is_no_failure_of_the_server(self):
        self.start_with_model("ok")
        run = self.troupe.submit(self.task(mcp={"slow": self.shell_server("hang")}))
        self.board.await_notes("ready")
        self.troupe.call("cancel", run)
        self.assert_ended(self.troupe.await_end(run), "cancelled", "cancelled")
        self.assertEqual(self.model.requests, [])

    def test_no_server_starts_for_a_skipped_run_or_a_plain_worker(self):
        self.start_with_model("ok", defaults={"mcp": {"noisy": self.shell_server("note start")}})
        self.assert_ended(self.troupe.run(self.task(when="exit 1")), "skipped", "nothing-to-do")
        self.assert_ended(self.troupe.run(self.job("true")), "completed", "exit")
        self.assertEqual(self.board.runs("start"), [])
        self.assert_refused(self.troupe.run(self.task(when="true")), "mcp-failed")


class Use(WithServers, Sandboxed, AgentTest):
    agent = PI

    def test_a_program_outside_the_sandbox_is_shown(self):
        script = f"#!/bin/sh\nexec node {self.script} stdio shown\n"
        self.troupe.write("servers/mine", script).chmod(0o755)
        self.start_with_model(self.describe("mine"), "ok")
        record = self.troupe.run(self.task(mcp={"mine": {"command": "servers/mine"}}))
        self.assert_ended(record, "completed", "stop")
        self.assertIn("args=shown", self.seen_by_model())

    def test_the_gateway_forwards_only_to_the_configured_url(self):
        script = """url=$(grep -o 'http://[^"]*/mcp/remote' "$PI_CODING_AGENT_DIR/mcp.json")
            status() { note status "$(curl -s --path-as-is -o /dev/null -w '%{http_code}' "$@")"; }
            key="Authorization: Bearer $TROUPE_MCP_KEY"
            status -d {} "$url"
            status -H "$key" "$url/../moved"
            status -H "$key" "$url?x=1"
            status -H "$key" -X PUT "$url"
            status -H "$key" -H 'Host: elsewhere' -H 'Cookie: a' -H 'X-Team: red' -d {} "$url"
        """
        self.start_with_model("sh:" + self.board.script(script), "ok")
        record = self.troupe.run(self.task(mcp={"remote": self.remote_server()}))
        self.assert_ended(record, "completed", "stop")
        self.assertEqual(self.board.values("status"), ["401", "404", "404", "405", "406"])
        seen = {
            (r["url"], *map(r["headers"].get, ("host", "cookie", "x-team")))
            for r in self.requests()
        }
        self.assertEqual(seen, {("/events", self.url.removeprefix("http://"), None, "blue")})
        until(lambda: "DELETE" in [r["method"] for r in self.requests()], "a session to be closed")

    def test_a_token_from_a_command_is_renewed(self):
        server = self.remote_server(secret={"command": ["cat", str(self.token)]})
        steps = ("sh:" + self.board.script("note ready; await go"), self.describe("remote"), "ok")
        self.start_with_model(*steps, defaults={"mcp": {"remote": server}})
        run = self.troupe.submit(self.task())
        self.board.await_notes("ready")
        self.token.write_text("Bearer dummy-token-after-the-renewal")
        self.board.open("go")
        self.assert_ended(self.troupe.await_end(run), "completed", "stop")
        self.assertIn("served at /events for Bearer [secret]", self.seen_by_model())

    def test_a_pass_and_a_repair_inherit_the_servers(self):
        call = self.describe("remote")
        blocked, clean = (f"say:{json.dumps({'blockers': b})}" for b in (["Mend it."], []))
        work = "sh:echo new >shed\n" + declare("any")
        loop = {"rules": [{"on": "any", "run": ["qa"]}], "repairs": 1}
        self.start_with_model(work, "ok", call, blocked, call, "ok", clean, loop=loop)
        record = self.troupe.run(self.task(mcp={"remote": self.remote_server()}))
        self.assert_has(record["loop"], state="passed")
        for request in (3, 5):
            self.assertIn("served at /events", self.seen_by_model(request))

    def test_doctor_finds_what_is_missing(self):
        servers = {
            "absent": {"command": "no-such-server"},
            "local": self.command_server(),
            "remote": self.remote_server(secret={"env": "ABSENT"}),
        }
        self.start_with_model("ok", defaults={"driver": "pi", "mcp": servers, "args": ["-p"]})
        said = findings(self.troupe, status=1)
        self.assertIn("failed mcp absent starts no-such-server, which is neither", said)
        self.assertIn("ok mcp local starts node", said)
        self.assertIn("failed mcp remote lacks authorization: ABSENT is not set", said)
        self.assertIn('failed args `args` has "-p"', said)


class ClaudeCode(WithServers, Sandboxed, AgentTest):
    agent = CLAUDE_CODE

    def test_args_can_add_to_the_standing_instructions(self):
        self.start_with_model("ok")
        record = self.troupe.run(self.task(args=["--append-system-prompt", "Mind the gap."]))
        self.assert_ended(record, "completed", "stop")
        for words in ("Mind the gap.", "You are running unattended"):
            self.assertIn(words, "".join(self.model.said("system")))

    def test_a_name_that_it_keeps_for_itself_is_a_free_refusal(self):
        self.start_with_model("ok")
        record = self.troupe.run(self.task(mcp={"workspace": self.remote_server()}))
        self.assert_refused(record, "mcp-failed")
        self.assertIn("try another name", record["message"])

    def test_the_tools_work_where_a_project_forbids_bypassing_permissions(self):
        settings = {"permissions": {"disableBypassPermissionsMode": "disable"}}
        self.troupe.write("workspace/.claude/settings.json", settings)
        self.start_with_model(self.describe("my-server"), "ok")
        record = self.troupe.run(self.task(mcp={"my-server": self.remote_server()}))
        self.assert_ended(record, "completed", "stop", message=None)
        self.assertIn("served at /events", self.seen_by_model())


class WithoutASandbox(WithServers, AgentTest):
    agent = PI

    def test_both_kinds_of_server_work(self):
        servers = {"local": self.command_server("here"), "remote": self.remote_server()}
        self.start_with_model(*map(self.describe, servers), "ok")
        self.assert_ended(self.troupe.run(self.task(mcp=servers)), "completed", "stop")
        self.assertIn("args=here", self.seen_by_model())
        self.assertIn("served at /events", self.seen_by_model())
