"""A node's SQLite store moves into PostgreSQL."""

import json

from harness.family import Families, declare
from harness.model import CALL_COST, ModelTest
from harness.postgres import Postgres


class Migration(Families, ModelTest):
    def setUp(self):
        super().setUp()
        self.postgres = Postgres()
        self.addCleanup(self.postgres.close)
        self.troupe.env["DATABASE"] = self.postgres.url()
        self.troupe.settings |= {
            "concurrency": 1,
            "budgets": {"daily": {"usd": 1 + 2.5 * CALL_COST}},
        }
        self.start_with_model("ok")

    def join(self, **keys):
        self.troupe.settings["cluster"] = {"database": {"env": "DATABASE"}, **keys}
        self.troupe.configure()

    def history(self):
        runs = self.troupe.runs()
        return runs, [self.troupe.show(run["id"]) for run in runs[-8:]], self.troupe.json("costs")

    def test_history_budgets_and_queued_runs_arrive_whole(self):
        self.troupe.run(self.root(declare("ui-flow")))
        self.troupe.run(self.caller("call_model; call_model; report 'It costs'", maxCostUsd=1))
        self.troupe.run(self.job("exit 3", key="a key with 'quotes', \\ and \U0010e000"))
        self.troupe.call("exec", "--id", "once", "--", "echo", "first")
        running = self.troupe.submit(self.caller("work go", maxCostUsd=1))
        self.troupe.await_start(running)
        queued = [self.troupe.submit(self.job("note queued")) for _ in range(60)]
        self.assertIn(
            "stop the node",
            self.troupe.call("migrate", "--to", self.postgres.url(), status=2).stderr,
        )
        self.troupe.call("pause")
        self.troupe.stop_node()
        before = self.history()

        self.assertEqual(self.troupe.json("migrate", "--to", self.postgres.url())["runs"], 66)
        self.assertIn("cluster.database", self.troupe.call("node", status=2).stderr)
        self.join()
        self.assertEqual(self.history(), before)
        self.assertIn("in use already", self.troupe.call("migrate", status=2).stderr)

        self.join(name="ash")
        self.troupe.start_node()
        self.assertEqual([node["name"] for node in self.troupe.json("nodes")], ["ash"])
        self.troupe.await_event(running, "adopted")
        self.assert_has(self.troupe.status(), paused=True)
        self.assert_has(self.troupe.json("execs")[0], id="once", status="completed")
        again = self.troupe.call("exec", "--json", "--id", "once", "--", "echo", "first")
        self.assert_has(json.loads(again.stdout), replayed=True, stdout="first\n")
        self.troupe.call("resume")
        self.board.open("go")
        self.assertCountEqual(self.board.await_notes("queued", 60), queued)
        self.assert_ended(self.troupe.await_end(running), "completed", "exit")
        self.troupe.run(self.caller("call_model", maxCostUsd=1))
        self.troupe.await_event(self.troupe.submit(self.caller("true", maxCostUsd=1)), "held")

    def test_a_node_does_not_join_a_cluster_and_leave_its_runs_behind(self):
        run = self.troupe.run(self.job("true"))["id"]
        self.troupe.stop_node()
        self.join()
        self.assertIn("troupe migrate", self.troupe.call("node", status=2).stderr)
        self.troupe.call("migrate")
        self.troupe.start_node()
        self.assert_ended(self.troupe.show(run), "completed", "exit")

    def test_nor_one_that_cannot_read_its_runs(self):
        self.troupe.stop_node()
        self.join()
        (self.troupe.state / "troupe.db").write_text("no database" * 100)
        self.assertIn("troupe.db", self.troupe.call("node", status=1).stderr)
