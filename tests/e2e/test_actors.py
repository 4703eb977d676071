"""The supervision tree, and that killing any one actor loses no run."""

import json

from harness.case import NodeTest, TroupeTest
from harness.waiting import until

PARENTS = {
    "node-supervisor": None,
    "store": "node-supervisor",
    "dispatcher": "node-supervisor",
    "worker-supervisor": "node-supervisor",
    "trigger-supervisor": "node-supervisor",
    "cron-trigger": "trigger-supervisor",
    "outbox-chainer": "node-supervisor",
    "loop-executor": "node-supervisor",
    "publisher": "node-supervisor",
    "exec-broker": "node-supervisor",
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
