"""PostgreSQL restarts, and connections to it break at the worst moment."""

import random
import signal
import socket
import threading
from concurrent.futures import ThreadPoolExecutor

from harness.cluster import HUB, ClusterTest
from harness.forges.signed import signed
from harness.listener import fetch
from harness.relay import Relay
from harness.waiting import TIMEOUT, until

COMMIT = b"COMMIT\0"


class Database(ClusterTest):
    def connect_through(self, meddle, hosts):
        relay = Relay(socket.create_server((HUB, 0)), (HUB, self.postgres.port), meddle)
        for host in hosts:
            host.env["DATABASE"] = self.postgres.url(port=relay.port)

    def under_load(self, trouble):
        """Every acknowledged job, and no other, must have run once when the trouble is over."""
        enough, acknowledged = threading.Event(), []

        def submit(host):
            while not enough.is_set():
                keys = self.job("note start", key=f"{host.name}-{len(acknowledged)}")
                run = until(
                    lambda keys=keys: host.ask("POST", "/v1/runs", keys)[1].get("id"), "an answer"
                )
                acknowledged.append(run)
                until(lambda run=run: run in self.board.runs("start"), "the job to start")

        with ThreadPoolExecutor() as pool:
            loads = [pool.submit(submit, host) for host in self.hosts]
            try:
                trouble()
            finally:
                enough.set()
            for load in loads:
                load.result()
        records = self.a.await_idle()
        self.assertCountEqual([record["id"] for record in records], acknowledged)
        self.assertCountEqual(self.board.runs("start"), acknowledged)
        for record in records:
            self.assert_ended(record, "completed", "exit")

    def await_more_jobs(self):
        self.board.await_notes("start", len(self.board.runs("start")) + 20)

    def test_restarts_under_load_lose_nothing_and_double_nothing(self):
        def restart_often():
            for _ in range(4):
                self.await_more_jobs()
                self.postgres.crash()
                self.postgres.start()
            self.await_more_jobs()

        self.start()
        self.under_load(restart_often)

    def test_neither_do_connections_that_break_during_a_commit(self):
        dice, breaking, broken = random.Random(1), threading.Event(), []

        def lose_answers(data):
            if breaking.is_set() and data.endswith(COMMIT) and dice.random() < 0.1:
                broken.append(data)
                return "deafen"
            return None

        def break_many():
            breaking.set()
            for count in range(10, 61, 10):
                until(lambda count=count: len(broken) >= count, "commits to lose their answer")
            breaking.clear()

        self.connect_through(lose_answers, self.hosts)
        self.start()
        self.under_load(break_many)

    def test_a_node_that_goes_silent_in_its_turn_does_not_stop_the_others(self):
        armed, swallowed = threading.Event(), threading.Event()

        def fall_silent(data):
            if b"a-key-to-stall-on" in data and not swallowed.is_set():
                armed.set()
            if armed.is_set() and data.endswith(COMMIT):
                armed.clear()
                swallowed.set()
                return "swallow"
            return None

        self.b.settings["cluster"]["lease"] = "9s"
        self.connect_through(fall_silent, [self.b])
        self.start()
        with ThreadPoolExecutor() as pool:
            pool.submit(self.b.ask, "POST", "/v1/runs", self.job("true", key="a-key-to-stall-on"))
            until(swallowed.is_set, "the commit to be held up")
            self.assert_ended(self.a.run(self.job("true", node="cedar")), "completed", "exit")

    def test_an_outage_longer_than_the_lease_loses_no_node(self):
        self.a.settings["listen"] = f"{self.a.address}:8740"
        self.a.settings["forges"] = {
            "github": {
                "url": "http://127.0.0.1:9",
                "token": {"env": "LOCAL_KEY"},
                "secret": {"env": "LOCAL_KEY"},
            }
        }
        for host in self.hosts:
            host.settings["cluster"]["lease"] = "8s"
        self.start()
        runs = [self.a.submit(self.job("work go", node=host.name)) for host in self.hosts]
        self.board.await_notes("start", 3)
        self.postgres.crash()
        self.board.open("go")
        self.board.await_notes("end", 3)
        delivery = signed("ping", b"{}", self.a.env["LOCAL_KEY"])
        answer = fetch("/webhooks/github", "POST", delivery.body, self.a.address, delivery.headers)
        self.assertEqual(answer.status, 503)
        self.assertEqual(fetch("/healthz", host=self.a.address).status, 503)
        self.assertIn("cannot reach PostgreSQL", self.a.call("runs", status=1).stderr)

        for host in self.hosts:
            host.node.send_signal(signal.SIGSTOP)
        self.postgres.start()
        until(lambda: {node["state"] for node in self.members().values()} == {"lost"}, "no lease")
        self.a.node.send_signal(signal.SIGCONT)
        until(lambda: self.members()["ash"]["state"] == "running", "one node to be back")
        self.assertEqual(self.postgres.query("SELECT SUM(lost) FROM nodes"), "0")
        for host in self.hosts:
            host.node.send_signal(signal.SIGCONT)
        for run in runs:
            self.assert_ended(self.a.await_end(run), "completed", "exit")
            self.assertNotIn("corrected", self.a.events(run))

    def test_a_node_does_not_migrate_the_store_under_others_that_hold_a_lease(self):
        self.start()
        self.a.stop_node()
        self.postgres.query("UPDATE node_state SET schema_version = schema_version - 1")
        self.a.spawn_node()
        self.assertNotEqual(self.a.node.wait(TIMEOUT), 0)
        self.assertIn("runs an older Troupe on it; stop every node", self.a.node_log.read_text())

    def test_a_url_that_cannot_be_read_is_refused_without_its_password(self):
        self.a.configure()
        for password in ("top%secret", "secret/top", "top@secret"):
            self.a.env["DATABASE"] = f"postgresql://troupe:{password}@{HUB}/postgres"
            said = self.a.call("node", status=2).stderr
            self.assertIn("postgresql://USER:PASSWORD@HOST/DATABASE", said)
            self.assertNotIn("secret", said)
