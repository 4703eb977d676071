"""Tests the public port: when it is open, and what it puts up with."""

import os
import select
import socket
import sqlite3
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from pathlib import Path

from harness import namespaces
from harness.case import ECHO, TroupeTest
from harness.listener import LISTEN, PORT, fetch, is_dropped
from harness.waiting import TIMEOUT, until

FORGES = {"github": {"token": {"env": "T"}, "secret": {"env": "S"}}}


class ListenerTest(TroupeTest):
    def setUp(self):
        namespaces.keep_only_loopback()
        super().setUp()

    def connect(self, sending=b""):
        client = socket.create_connection(("127.0.0.1", PORT), TIMEOUT)
        self.addCleanup(client.close)
        client.sendall(sending)
        return client


class Opening(ListenerTest):
    def test_only_listen_or_a_forge_opens_it(self):
        self.troupe.start_node()
        self.assertRaises(ConnectionRefusedError, self.connect)
        self.troupe.stop_node()
        self.troupe.start_node(forges=FORGES)
        self.assertEqual(fetch("/healthz").status, 200)

    def test_an_on_demand_node_does_not(self):
        self.troupe.configure(listen=LISTEN)
        self.troupe.call("run", "--detach", *self.board.options("hang"))
        self.board.await_notes("ready")
        self.assert_has(self.troupe.status(), onDemand=True)
        self.assertRaises(ConnectionRefusedError, self.connect)

    def test_ipv6(self):
        if not Path("/proc/net/if_inet6").exists():
            self.skipTest("this machine has no IPv6")
        self.troupe.start_node(listen=f"[::1]:{PORT}")
        self.assertEqual(fetch("/healthz", host="::1").status, 200)
        self.assertRaises(ConnectionRefusedError, self.connect)

    def test_a_port_in_use_stops_the_node_with_the_cause(self):
        self.troupe.configure(listen=LISTEN)
        with socket.create_server(("127.0.0.1", PORT)):
            said = self.troupe.call("node", status=2).stderr
        self.assertRegex(said, f"{LISTEN}: Address already in use.*`listen`")

    def test_a_killed_node_leaves_the_port_to_the_next(self):
        self.troupe.start_node(listen=LISTEN)
        self.connect(b"GET /healthz HTTP/1.1\r\n\r\n").recv(1)
        self.troupe.submit(self.job("hang"))
        self.board.await_notes("ready")
        for entry in Path(f"/proc/{self.troupe.node.pid}/fd").iterdir():
            if entry.is_socket():
                flags = (entry.parent.parent / "fdinfo" / entry.name).read_text().split()[3]
                self.assertTrue(int(flags, 8) & os.O_CLOEXEC)
        self.troupe.kill_node()
        self.troupe.start_node()
        self.assertEqual(fetch("/healthz").status, 200)

    def test_a_reload_cannot_move_it(self):
        self.troupe.start_node(listen=LISTEN)
        self.troupe.configure(listen=f"127.0.0.1:{PORT + 1}")
        self.assertRegex(self.troupe.call("reload", status=2).stderr, "`listen`.*restart")
        self.assertEqual(fetch("/healthz").status, 200)


class SecretCommand(ListenerTest):
    def test_others_are_answered_while_it_runs(self):
        began, go = self.scratch / "began", self.scratch / "go"
        script = f"touch {began}; until [ -e {go} ]; do sleep 0.05; done; echo s"
        forge = {"token": {"env": "T"}, "secret": {"command": ["sh", "-c", script]}}
        go.touch()  # A node that starts tries each secret.
        self.troupe.start_node(forges={"gitlab": forge})
        go.unlink()
        began.unlink()
        headers = {"X-Gitlab-Token": "s", "X-Gitlab-Event": "Issue Hook", "Webhook-Id": "1"}

        def deliver():
            return fetch("/webhooks/gitlab", "POST", "{}", headers=headers).status

        def waits_for_the_command():
            """The command's last result is used for some seconds."""
            delivery = pool.submit(deliver)
            until(lambda: delivery.done() or began.exists(), "the delivery to be taken up")
            return delivery if began.exists() else None

        with ThreadPoolExecutor(1) as pool:
            delivery = until(waits_for_the_command, "the command to run again")
            self.assertEqual(fetch("/metrics").status, 200)
            self.assertFalse(delivery.done())
            go.touch()
            self.assertEqual(delivery.result(), 202)


class Serving(ListenerTest):
    def setUp(self):
        super().setUp()
        self.troupe.start_node(listen=LISTEN)

    def test_it_has_no_control_api(self):
        for method, path in [("GET", "/v1/status"), ("GET", "/v1/metrics"), ("POST", "/v1/pause")]:
            self.assertEqual(fetch(path, method).status, 404)
        self.assert_has(self.troupe.status(), paused=False)

    def test_the_head_decides(self):
        for start, status in [("POST /none", 404), ("POST /metrics", 405), ("GET /healthz", 413)]:
            client = self.connect(f"{start} HTTP/1.1\r\nContent-Length: 10\r\n\r\n".encode())
            self.assertIn(f"HTTP/1.1 {status} ".encode(), client.recv(4096))
        self.assertIn(b"HTTP/1.1 400 ", self.connect(b"\x16\x03\x01 hello\r\n\r\n").recv(4096))
        refusal = fetch("/healthz", "POST", bytes(30 << 20))
        self.assertEqual((refusal.status, refusal.getheader("Allow")), (405, "GET"))
        self.assertEqual(fetch("/healthz", "HEAD").status, 200)

    def test_idle_and_slow_clients_are_dropped(self):
        idle, slow = self.connect(), self.connect(b"GET /healthz HTTP/1.1\r\nSlow: ")
        until(lambda: is_dropped(slow), "a client that never ends its head to be dropped")
        self.assertEqual(idle.recv(1), b"")

    def test_idle_clients_are_bounded_and_shut_nobody_out(self):
        crowd = [self.connect() for _ in range(600)]
        self.assertEqual(fetch("/healthz").status, 200)
        self.assertGreaterEqual(len(select.select(crowd, [], [], 0)[0]), 600 - 256)

    def test_health_follows_the_store(self):
        self.assertEqual(fetch("/healthz").text, "ok\n")
        with closing(sqlite3.connect(self.troupe.state / "troupe.db")) as database:
            database.execute("BEGIN IMMEDIATE")
            # The health check writes at most once a second.
            answer = until(lambda: (it := fetch("/healthz")).status == 503 and it, "the failure")
            self.assertNotIn(str(self.troupe.state), answer.text)
        until(lambda: fetch("/healthz").status == 200, "the node to be healthy again")

    def test_a_full_disk_is_unhealthy_until_there_is_room(self):
        self.troupe.stop_node()
        disk = namespaces.SmallDisk(self.scratch / "disk")
        self.addCleanup(disk.unmount)
        self.troupe.state = disk.folder / "state"
        self.troupe.start_node(listen=LISTEN)
        disk.fill()
        self.assertEqual(self.troupe.ask("POST", "/v1/runs", ECHO)[0], 507)
        self.assertEqual(fetch("/healthz").status, 503)
        disk.make_room()
        disk.fill(leaving=1 << 20)  # The store could still write.
        answer = fetch("/healthz")
        self.assertEqual(answer.status, 503)
        self.assertIn("nearly full: 1 MiB is free", answer.text)
        disk.make_room()
        until(lambda: fetch("/healthz").status == 200, "the node to be healthy again")
