"""Tests the commands and the console on a remote node."""

import re
import socket
import ssl

from harness.case import ECHO, RUN_ECHO, Sandboxed
from harness.listener import PORT
from harness.model import CALL_COST, ModelTest
from harness.package_site import make_certificate
from harness.relay import Relay
from harness.remote import URL, WEB, remote_user
from harness.repository import commit_everything
from harness.terminal import AtTheConsole


class Remote(AtTheConsole, Sandboxed, ModelTest):
    def setUp(self):
        super().setUp()
        self.garden = self.troupe.folder("garden")
        self.troupe.write("garden/a.txt", "one\n")
        self.troupe.add_flow("dig", "Dig.", under="garden/.agents/skills")
        commit_everything(self.garden)
        script = "echo digging; call_model; echo two >>a.txt; note dug; await finish; report done"
        run = {"kind": "local", "folder": "garden", "flow": "dig", "model": "local/m1"}
        run |= {"task": "Go.", "executable": str(self.board.program("agent.sh", script))}
        rule = {"on": {"type": "cron", "id": "dig", "pattern": "0 0 1 7 *"}, "run": run}
        self.troupe.defaults |= {"driver": "generic-shell", "executable": "/bin/sh"}
        self.troupe.settings |= WEB
        self.start_with_model("ok", triggers=[rule])

    def test_an_operator_acts_and_a_viewer_reads_what_the_owner_reads(self):
        viewer, operator = (remote_user(self.troupe, role) for role in ("viewer", "operator"))
        self.assertEqual(viewer.call("runs").stderr, f"no runs at {URL}\n")
        running = operator.spawn("run", "--trigger", "dig")
        (run,) = self.board.await_notes("dug")
        following = viewer.spawn("transcript", "-f", run)
        self.assertIn("+two\n", viewer.call("diff", run).stdout)
        self.assertIn("needs the role operator", viewer.call("cancel", run, status=2).stderr)
        self.assertIn("admin", operator.call(*RUN_ECHO, self.garden, status=2).stderr)
        self.troupe.kill_node()
        self.troupe.start_node()
        self.board.open("finish")
        result = operator.finish(running)
        self.assertEqual(result.stdout, "done\n")
        cost = re.escape(f"${CALL_COST:.3f}")
        self.assertRegex(result.stderr, rf"(?s)\| digging\n.*Took \S+, and cost {cost} for 1 turn")
        self.assertEqual(viewer.finish(following, None).stdout.count("digging"), 1)
        about_run = [[name, run[:6]] for name in ("show", "logs", "transcript", "diff", "wait")]
        for words in (["runs", "--since", "1h"], ["costs"], ["triggers"], ["nodes"], *about_run):
            with self.subTest(words):
                self.assertEqual(viewer.call(*words).stdout, self.troupe.call(*words).stdout)
        self.assertEqual(viewer.json("runs"), self.troupe.json("runs"))
        self.assertEqual(viewer.json("runs", "--trigger", "other"), [])
        self.assertIn(f"${CALL_COST:.3f}\n", viewer.call("costs").stdout)
        self.assertEqual(
            *(who.call("show", "..", status=2).stderr for who in (viewer, self.troupe))
        )
        self.assertIn("must not be empty", viewer.call("transcript", "", status=2).stderr)
        operator.call("undo", run)
        self.assertEqual((self.garden / "a.txt").read_text(), "one\n")
        self.assertRegex(viewer.call("show", run).stdout, r"submitted, by .*operator")

    def test_no_command_falls_back_on_the_local_project(self):
        admin = remote_user(self.troupe, "admin")
        local = "node, init, doctor, validate, prune, migrate, certs dir a, graph, mcp, next dig"
        local += ", loop matches x, runtime-driver list, explain --forge github --event push f"
        for line in local.split(", "):
            with self.subTest(line):
                refusal = admin.call(*line.split(), status=2).stderr
                self.assertIn("works only on the node's machine", refusal)
        for words in (RUN_ECHO, [*RUN_ECHO, "."], ["setup"]):
            self.assertIn("absolute path on the node's", admin.call(*words, status=2).stderr)
        self.assertIn("use one of the two", admin.call("runs", "-c", "x", status=2).stderr)
        self.assert_has(admin.json(*RUN_ECHO, self.garden), folder=str(self.garden))
        self.assertNotIn("TROUPE_TOKEN", admin.call("exec", "--", "env").stdout)
        admin.call("pause")
        self.assertTrue(self.troupe.status()["paused"])
        self.assertEqual([file.name for file in admin.root.iterdir()], ["troupe.yaml"])
        self.assertFalse(admin.state.exists())

    def test_a_wrong_url_or_token_is_explained_and_the_token_is_never_shown(self):
        user = remote_user(self.troupe, "viewer")
        good = dict(user.env)
        token = good["TROUPE_TOKEN"]
        self.troupe.call("token", "revoke", "viewer")
        for variables, status, cause in [
            ({}, 2, "refused TROUPE_TOKEN"),
            ({"TROUPE_URL": ""}, 2, "but TROUPE_URL is not"),
            ({"TROUPE_TOKEN": ""}, 2, "but TROUPE_TOKEN is not"),
            ({"TROUPE_TOKEN": f"{token}\nX: y"}, 2, "must be one word"),
            ({"TROUPE_URL": token}, 2, "is no URL"),
            ({"TROUPE_URL": "http://troupe.invalid"}, 2, "must use https"),
            ({"TROUPE_URL": URL.replace("//", f"//me:{token}@")}, 2, "must have no user"),
            ({"TROUPE_URL": URL.replace("http", "https")}, 1, "cannot reach https://"),
        ]:
            with self.subTest(cause):
                user.env = good | variables
                refusal = user.call("runs", status=status).stderr
                self.assertIn(cause, refusal)
                self.assertNotIn(token, refusal)
                user.call("completion", "bash")

    def test_https_leads_through_a_proxy_only_with_a_trusted_certificate(self):
        certificate = make_certificate(self.scratch / "proxy.pem", "localhost")
        tls = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
        tls.load_cert_chain(certificate, certificate.with_suffix(".key"))
        listener = socket.create_server(("127.0.0.1", 0))
        listener = tls.wrap_socket(listener, server_side=True, do_handshake_on_connect=False)
        url = f"https://localhost:{Relay(listener, ('127.0.0.1', PORT)).port}"
        self.troupe.stop_node()
        self.troupe.start_node(web={"url": url})
        user = remote_user(self.troupe, "viewer")
        user.env["TROUPE_URL"] = f"{url}/"
        self.assertIn("certificate", user.call("runs", status=1).stderr)
        user.env["SSL_CERT_FILE"] = str(certificate)
        self.assertEqual(user.call("runs").stderr, f"no runs at {url}\n")
        user.env["TROUPE_URL"] = f"{url}/elsewhere"
        self.assertIn("must be the `web.url`", user.call("runs", status=1).stderr)

    def test_the_console_shows_and_steers_it(self):
        admin = remote_user(self.troupe, "admin")
        terminal = self.console(project=admin)
        terminal.enter("/fire dig", '!echo "[$TROUPE_TOKEN]"')
        terminal.see(r"^ +\[\]$")
        (run,) = self.board.await_notes("dug")
        terminal.enter(f"/diff {run}")
        terminal.see(r"1 file so far(.*\n)+ \+two$")
        terminal.enter(f"/logs {run}")
        terminal.see("^ digging$")
        self.board.open("finish")
        terminal.enter("/output", "echo $((6 * 7))")
        terminal.see(f"folder +{self.troupe.root}\n(.*\n)+ Start this task at {URL}")
        terminal.type("y")
        terminal.see(r"^ +42\n +✓ run \w+ completed")
        self.assertFalse(admin.state.exists())
        watching = self.console(project=remote_user(self.troupe, "viewer"))
        watching.enter("/pause", f"/show {self.troupe.run(ECHO)['id']}")
        watching.see("Timeline")
        watching.see("✗ this needs the role admin")
        watching.enter("Dig a pond.")
        watching.see("a task needs the role admin")
        self.assertFalse(self.troupe.status()["paused"])
