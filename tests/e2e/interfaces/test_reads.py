"""The control API reads on connections of its own, so a read never waits for the writer."""

import sqlite3
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, contextmanager

from harness.case import ECHO, NodeTest
from harness.postgres import OnPostgres
from harness.waiting import until

LISTS = ["/v1/runs", "/v1/status", "/v1/nodes", "/v1/triggers", "/v1/deliveries", "/v1/execs"]


class Reads(NodeTest):
    @contextmanager
    def write_lock(self):
        with closing(sqlite3.connect(self.troupe.state / "troupe.db")) as database:
            database.execute("BEGIN IMMEDIATE")
            yield

    def store_is_stuck(self):
        actors = self.troupe.ask("GET", "/v1/actors")[1]
        return any(it["name"] == "store" and it["state"] == "unresponsive" for it in actors)

    def test_they_are_answered_while_a_write_waits_for_the_lock(self):
        run = self.troupe.run(ECHO)["id"]
        paths = [*LISTS, f"/v1/runs/{run}"]

        def overtake_a_write():
            """The write gives up after some seconds, so a slow machine may need another try."""
            write = pool.submit(self.troupe.ask, "POST", "/v1/pause")
            until(lambda: write.done() or self.store_is_stuck(), "the write to reach the store")
            answers = {path: self.troupe.ask("GET", path) for path in paths}
            return None if write.done() else answers

        with ThreadPoolExecutor(1) as pool, self.write_lock():
            answers = until(overtake_a_write, "all reads to be answered before a write")
        self.assertEqual({status for status, _ in answers.values()}, {200}, answers)
        self.assert_has(answers["/v1/status"][1], paused=False)
        self.assert_has(answers[f"/v1/runs/{run}"][1], state="completed")

    def test_each_sees_the_write_that_was_acknowledged_before_it(self):
        self.troupe.call("pause")

        def submit_and_read(_):
            run = self.troupe.submit(ECHO)
            queued = self.troupe.ask("GET", f"/v1/runs/{run}")[1].get("state")
            self.troupe.ask("POST", f"/v1/runs/{run}/cancel")
            return queued, self.troupe.ask("GET", f"/v1/runs/{run}")[1].get("state")

        with ThreadPoolExecutor(6) as pool:
            self.assertEqual(set(pool.map(submit_and_read, range(30))), {("queued", "cancelled")})


class ReadsOnPostgres(OnPostgres, Reads):
    def write_lock(self):
        return self.postgres.holding("SELECT pg_advisory_lock('node_state'::regclass::bigint)")

    def test_they_fail_without_the_database_and_work_again_once_it_is_back(self):
        run = self.troupe.run(ECHO)["id"]
        self.assertEqual(self.troupe.ask("GET", f"/v1/runs/{run}")[0], 200)
        self.postgres.crash()
        self.assertEqual(self.troupe.ask("GET", f"/v1/runs/{run}")[0], 503)
        self.postgres.start()
        for _ in range(5):
            self.assertEqual(self.troupe.ask("GET", f"/v1/runs/{run}")[0], 200)
