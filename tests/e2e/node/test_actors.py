"""Tests the supervision tree, and that killing any one actor loses no run."""

import json
import signal
import sqlite3
from contextlib import closing

from harness.case import ECHO, NodeTest, TroupeTest
from harness.waiting import until

PARENTS = {
    "node-supervisor": None,
    "store": "node-supervisor",
    "dispatcher": "node-supervisor",
    "worker-supervisor": "node-supervisor",
    "trigger-supervisor": "node-supervisor",
    "cron-trigger": "trigger-supervisor",
    "label-trigger": "trigger-supervisor",
    "comment-trigger": "trigger-supervisor",
    "pull-request-trigger": "trigger-supervisor",
    "issue-trigger": "trigger-supervisor",
    "ci-trigger": "trigger-supervisor",
    "conflict-trigger": "trigger-supervisor",
    "webhook-trigger": "trigger-supervisor",
    "forge-supervisor": "node-supervisor",
    "outbox-chainer": "node-supervisor",
    "loop-executor": "node-supervisor",
    "publisher": "node-supervisor",
    "exec-broker": "node-supervisor",
    "notifier": "node-supervisor",
    "janitor": "node-supervisor",
    "inspector": "node-supervisor",
}


class Tree(NodeTest):
    def test_every_actor_answers_with_its_status(self):
        run, _ = self.start_hanging()
        actors = {actor["name"]: actor for actor in self.troupe.json("actors")}
        session = f"worker-{run}-1"
        parents = {name: actor["parent"] for name, actor in actors.items()}
        self.assertEqual(parents, {**PARENTS, session: "worker-supervisor"})
        self.assert_has(actors[session], kind="worker-session")
        self.assert_has(actors["cron-trigger"], kind="cron-trigger")
        self.assert_has(actors["node-supervisor"], kind="supervisor")
        self.assertGreater(actors["store"]["handled"], 0)
        text = self.troupe.call("actors").stdout
        for name, actor in actors.items():
            self.assertLessEqual({"mailbox", "uptimeSeconds", "detail"}, actor.keys())
            self.assertNotEqual(actor["state"], "unresponsive")
            self.assertEqual(actor["restarts"], 0)
            self.assertIn(name, text)

    def test_killing_an_unknown_actor_is_refused(self):
        self.assertIn("nobody", self.troupe.call("actors", "kill", "nobody", status=2).stderr)

    def test_one_that_does_not_answer_is_unresponsive_and_the_rest_still_print(self):
        def states():
            pause = self.troupe.spawn("pause")  # Its write waits for the lock.
            seen = {actor["name"]: actor["state"] for actor in self.troupe.json("actors")}
            self.addCleanup(self.troupe.finish, pause, None)
            return seen if seen["store"] == "unresponsive" else None

        with closing(sqlite3.connect(self.troupe.state / "troupe.db")) as database:
            database.execute("BEGIN IMMEDIATE")
            seen = until(states, "the store to be stuck")
        self.assertEqual(seen, dict.fromkeys(PARENTS, "running") | {"store": "unresponsive"})


class Trace(NodeTest):
    def follow(self, *args):
        self.output = self.scratch / "trace"
        with self.output.open("w") as output:
            process = self.troupe.spawn("actors", "trace", *args, output=output)
        self.await_line("tracing")
        return process

    def await_line(self, words):
        until(lambda: words in self.output.read_text(), f"'{words}' in the trace")

    def test_it_shows_types_and_ids_and_no_text_across_a_restart(self):
        self.follow("store", "--json")
        before = self.troupe.run(ECHO | {"task": "private words"})["id"]
        self.troupe.call("actors", "kill", "store")
        after = self.troupe.run(ECHO)["id"]
        self.troupe.ask("GET", "/v1/runs/private")
        self.troupe.call("pause")
        self.await_line("SetPaused")
        text = self.output.read_text()
        entries = [json.loads(line) for line in text.split("\n")[1:-1]]
        ends = [entry for entry in entries if entry["type"] == "FinishAttempt"]
        self.assertEqual([entry["run"] for entry in ends], [before, after])
        self.assertTrue(all(entry["id"] and entry["at"] for entry in ends))
        self.assertNotRegex(text, "private|GetStatus")

    def test_a_session_in_text(self):
        run, _ = self.start_hanging()
        self.follow(f"worker-{run}-1")
        self.troupe.call("cancel", run)
        self.await_line(f"StopWorker  run={run}")
        self.await_line("Reply(Done)  id=")

    def test_it_is_bounded_and_says_what_was_dropped(self):
        path = "/v1/actors/store/trace?after=0"
        process = self.follow("store")
        process.send_signal(signal.SIGSTOP)
        while not (page := self.troupe.ask("GET", path)[1])["dropped"]:
            for _ in range(100):
                self.troupe.ask("POST", "/v1/resume")
        self.assertEqual(len(page["entries"]), 1024)
        self.assertEqual(page["next"], 1024 + page["dropped"])
        for _ in range(100):  # The command may have seen the first few.
            self.troupe.ask("POST", "/v1/resume")
        process.send_signal(signal.SIGCONT)
        self.await_line("entries were dropped")

    def test_wrong_requests_are_refused(self):
        self.assertIn("nobody", self.troupe.call("actors", "trace", "nobody", status=2).stderr)
        self.assertEqual(self.troupe.ask("GET", "/v1/actors/store/trace?after=x")[0], 400)


class KillOne(TroupeTest):
    def restarts(self, name):
        result = self.troupe.call("actors", "--json", status=None)
        actors = json.loads(result.stdout) if result.returncode == 0 else []
        return sum(actor["restarts"] for actor in actors if actor["name"] == name)

    def kill_under_load(self, name):
        """Two jobs hold their slots throughout, while short ones stream through the other two."""
        self.troupe.start_node()
        held = [self.troupe.submit(self.job("work finish")) for _ in range(2)]
        self.board.await_notes("start", 2)
        short = self.job("await go; note start; sleep 0.1; note end")
        runs = held + [self.troupe.submit(short) for _ in range(12)]
        name = name.format(run=held[0])
        self.board.open("go")
        self.troupe.call("actors", "kill", name)
        until(lambda: self.restarts(name) == 1, f"{name} to be restarted")
        self.board.open("finish")
        self.troupe.await_idle()
        runs.append(self.troupe.submit(short))

        for record in self.troupe.await_idle():
            self.assert_ended(record, "completed", "exit")
        self.assertCountEqual(self.board.runs("start"), runs)
        self.assertLessEqual(self.board.most_at_once(), 4)
        self.assertIsNone(self.troupe.node.poll())

    def test_node_supervisor(self):
        self.kill_under_load("node-supervisor")

    def test_store(self):
        self.kill_under_load("store")

    def test_dispatcher(self):
        self.kill_under_load("dispatcher")

    def test_worker_supervisor(self):
        self.kill_under_load("worker-supervisor")

    def test_worker_session(self):
        self.kill_under_load("worker-{run}-1")

    def test_trigger_supervisor(self):
        self.kill_under_load("trigger-supervisor")

    def test_cron_trigger(self):
        self.kill_under_load("cron-trigger")

    def test_publisher(self):
        self.kill_under_load("publisher")

    def test_janitor(self):
        self.kill_under_load("janitor")

    def test_inspector(self):
        self.kill_under_load("inspector")
