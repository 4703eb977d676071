"""Nodes call each other over mutual TLS."""

import socket
import ssl
from contextlib import suppress

from harness.cluster import PEER_PORT, ClusterTest
from harness.terminal import AtTheConsole
from harness.waiting import TIMEOUT, until


class Peers(AtTheConsole, ClusterTest):
    def test_the_console_shows_the_nodes_and_runs_a_command_on_the_chosen_one(self):
        self.c.settings["timezone"] = "Asia/Tokyo"
        self.start()
        terminal = self.console()
        terminal.enter("/nodes")
        terminal.see(r"ash +running +0/4 .*\n.*birch +running .*\n.*cedar +running .*\ds +differ")
        terminal.press("Tab", "Down", "Enter")
        terminal.see(r"birch .*!! runs here")
        terminal.press("Tab")
        terminal.enter("!!ip -brief address show eth0")
        terminal.see(f"{self.b.address}/24")

    def test_another_nodes_actors_and_steps_show_here(self):
        self.start()
        run = self.a.submit(self.job("echo digging; work finish", node="birch"))
        self.board.await_notes("start")
        self.assertEqual(self.a.call("transcript", run).stdout, "digging\n")
        terminal = self.console(size=(120, 60))
        terminal.see(f"worker-{run}-1@birch")
        terminal.enter("/trace store@birch")
        terminal.see(r"under node-supervisor(.*\n)+ \d\d:\d\d:\d\d\.\d+ +\w+")
        terminal.enter("/kill cron-trigger@cedar", f"/logs {run}")
        terminal.see("^ digging$")
        terminal.see("killed cron-trigger@cedar")
        for host, count in ((self.c, 1), (self.a, 0)):
            until(lambda h=host, n=count: sum(a["restarts"] for a in h.json("actors")) == n, "it")
        self.c.kill_node()
        terminal.enter("/actors")
        terminal.see("node-supervisor@cedar .*unresponsive")
        terminal.see("store@birch")

    def test_logs_actors_and_exec_work_on_another_node(self):
        self.start()
        script = r"head -c 3000000 /dev/zero | tr '\0' x; echo oops >&2; touch here; work go"
        run = self.a.submit(self.job(script, node="birch"))
        self.board.await_notes("start")
        following = self.a.spawn("logs", "-f", run)
        names = [actor["name"] for actor in self.a.json("actors", "--node", "birch")]
        self.assertLessEqual({f"worker-{run}-1", "cluster-peer"}, set(names))
        self.assertNotIn(f"worker-{run}-1", self.a.call("actors").stdout)

        where = ["--", "sh", "-c", "ip -brief address show eth0; exit 3"]
        self.assertIn(
            self.b.address,
            self.a.call("exec", "--id", "x", "--node", "birch", *where, status=3).stdout,
        )
        again = self.c.call("exec", "--json", "--id", "x", "--node", "birch", *where, status=3)
        self.assertIn('"replayed": true', again.stdout)
        self.assertIn("request-conflict", self.a.call("exec", "--id", "x", *where, status=2).stderr)
        self.assertEqual(
            self.c.call("exec", "--run", run, "--attempt", 1, "--", "ls").stdout, "here\n"
        )

        self.a.call("actors", "kill", "cluster-peer", "--node", "birch", status=None)
        self.board.open("go")
        logs = self.a.finish(following)
        self.assertEqual((logs.stdout, logs.stderr), ("x" * 3_000_000, "oops\n"))
        self.assertEqual(self.a.run(self.job("report Done", node="cedar"))["report"], "Done")

    def test_a_node_goes_by_its_own_policy_and_is_reached_again_after_a_restart(self):
        self.start()
        self.assertEqual(self.a.call("exec", "--node", "birch", "--", "echo", "hi").stdout, "hi\n")
        self.b.stop_node()
        self.b.start_node(exec={"policy": "deny"})
        self.assertIn(
            "denied", self.a.call("exec", "--node", "birch", "--", "true", status=2).stderr
        )
        self.assertIn("a user on ash", self.c.call("execs").stdout)
        self.assertIn("no node is called", self.a.call("actors", "--node", "elm", status=2).stderr)

    def connected_to(self, host, certs=None, name=None):
        context = ssl.SSLContext(ssl.PROTOCOL_TLS_CLIENT)
        context.check_hostname, context.verify_mode = False, ssl.CERT_NONE
        if certs:
            context.load_cert_chain(certs / f"{name}.pem", certs / f"{name}.key")
        return context.wrap_socket(socket.create_connection((host.address, PEER_PORT), TIMEOUT))

    def heard_from(self, host, certs=None, name=None):
        """Returns what a client with this certificate hears. A node speaks first to one that it
        trusts."""
        with suppress(ssl.SSLError, ConnectionError), self.connected_to(host, certs, name) as peer:
            return peer.recv(4096)
        return b""

    def test_a_peer_without_a_certificate_or_with_another_authoritys_gets_nothing(self):
        others = self.scratch / "others"
        self.c.call("certs", others, "cedar")
        self.c.settings["cluster"]["tls"] = {
            key: file.replace("/certs/", "/others/")
            for key, file in self.c.settings["cluster"]["tls"].items()
        }
        self.start()
        self.a.call("actors", "--node", "birch")
        self.assertNotEqual(self.heard_from(self.b, self.scratch / "certs", "ash"), b"")
        self.assertEqual(self.heard_from(self.b), b"")
        self.assertEqual(self.heard_from(self.b, others, "cedar"), b"")
        for caller, callee in [(self.c, "birch"), (self.b, "cedar")]:
            self.assertIn("one authority", caller.call("actors", "--node", callee, status=1).stderr)
        self.assertIn("cluster-peer", self.a.call("actors", "--node", "birch").stdout)

    def test_without_certificates_the_port_stays_closed(self):
        del self.b.settings["cluster"]["tls"]
        self.start()
        with self.assertRaises(ConnectionRefusedError):
            socket.create_connection((self.b.address, PEER_PORT))
        self.assertIn("stays closed", self.b.node_log.read_text())
        self.assertIn("has no port", self.a.call("actors", "--node", "birch", status=2).stderr)
        self.assert_ended(self.a.run(self.job("true", node="birch")), "completed", "exit")

    def test_certs_adds_nodes_and_replaces_nothing(self):
        certs = self.scratch / "certs"
        before = {file: file.read_bytes() for file in certs.iterdir()}
        self.assertIn("already", self.a.call("certs", certs, "elm", "ash", status=2).stderr)
        self.a.call("certs", certs, "../elm", status=2)
        self.assertEqual(len(self.a.json("certs", certs, "elm")["files"]), 2)
        self.assertEqual({file: file.read_bytes() for file in before}, before)
        self.assertEqual({file.stat().st_mode & 0o777 for file in certs.glob("*.key")}, {0o600})

        self.b.settings["cluster"]["tls"]["cert"] = str(certs / "elm.pem")
        self.b.configure()
        self.assertIn("is not the key of", self.b.call("node", status=2).stderr)
        self.b.settings["cluster"]["tls"]["key"] = str(certs / "elm.key")
        self.start()
        certs.rename(self.scratch / "gone")
        until(lambda: self.heard_from(self.b, self.scratch / "gone", "ash"), "an answer")

    def test_a_removed_node_is_shut_out_and_nothing_waits_for_it(self):
        self.start()
        certs = self.scratch / "certs"
        running = self.a.submit(self.job("work finish", node="birch"))
        self.a.await_start(running)
        self.assertIn("troupe drain", self.a.call("nodes", "remove", "birch", status=2).stderr)
        self.assertIn("itself", self.a.call("nodes", "remove", "ash", status=2).stderr)
        self.a.call("drain", "--node", "birch", "--detach")
        pinned = self.a.submit(self.job("true", node="birch"))
        with self.connected_to(self.c, certs, "birch") as earlier:
            self.assertNotEqual(earlier.recv(4096), b"")
            ended = self.a.json("nodes", "remove", "birch")["ended"]
            with suppress(ssl.SSLError, ConnectionError):
                while earlier.recv(4096):  # This would time out if the connection stayed open.
                    pass
        self.assertCountEqual(ended, [running, pinned])
        self.assert_has(self.a.show(running), state="unknown_exit", reason="node-lost")
        self.assert_has(self.a.show(pinned), state="cancelled", reason="node-lost")
        self.assertEqual(list(self.members()), ["ash", "cedar"])
        self.assertEqual(self.heard_from(self.c, certs, "birch"), b"")
        self.assertNotEqual(self.heard_from(self.c, certs, "ash"), b"")
        self.assertEqual(self.b.node.wait(TIMEOUT), 1)
        self.a.call("retry", pinned)
        self.assert_has(self.a.await_end(pinned), state="cancelled", reason="node-lost")

        self.c.stop_node()
        self.c.start_node()
        self.assertEqual(self.heard_from(self.c, certs, "birch"), b"")
        self.board.open("finish")
        self.b.state = self.scratch / "empty"
        self.b.configure()
        self.assertIn("a new certificate", self.b.call("node", status=2).stderr)
        for file in certs.glob("birch.*"):
            file.unlink()
        self.a.call("certs", certs, "birch")
        self.b.start_node()
        self.assert_has(self.a.run(self.job("true", node="birch")), state="completed")
        self.assertIn("cluster-peer", self.c.call("actors", "--node", "birch").stdout)
