"""Three nodes share one queue, one schedule and one budget."""

from collections import Counter

from harness.case import Sandboxed
from harness.cluster import ClusterTest
from harness.family import Families, declare, open_flow, request
from harness.waiting import until


class Sharing(ClusterTest):
    def test_1000_jobs_are_spread_over_all_nodes_and_each_starts_once(self):
        self.start()
        status, records = self.a.ask("POST", "/v1/runs", [self.job("note start; await go")] * 1000)
        self.assertEqual(status, 201)
        self.board.await_notes("start", 12)
        self.assertEqual([node["running"] for node in self.members().values()], [4, 4, 4])
        self.board.open("go")
        for count in range(100, 1001, 100):
            until(lambda count=count: self.a.status()["runs"]["completed"] >= count, "more jobs")
        self.assertCountEqual(self.board.runs("start"), [record["id"] for record in records])
        shares = Counter(run["node"] for run in self.c.runs())
        self.assertEqual(shares.keys(), {"ash", "birch", "cedar"})
        self.assertNotIn("ERROR", self.postgres.log.read_text())

    def test_a_cron_tick_fires_once_also_beside_a_node_that_lacks_the_rule(self):
        for host in self.hosts:
            host.add_flow("tick", self.board.script("note tick"))
        work = self.job("", flow="tick", task="true", skillsDir=str(self.a.root / ".agents/skills"))
        self.start(
            triggers=[{"on": {"type": "cron", "id": "t", "pattern": "* * * * * *"}, "run": work}]
        )
        self.board.await_notes("tick", 4)
        self.assertFalse(any(node["rulesDiffer"] for node in self.members().values()))

        self.c.configure()
        self.c.call("reload")
        until(lambda: self.members()["cedar"]["rulesDiffer"], "the difference to be flagged")
        self.assertFalse(self.members()["ash"]["rulesDiffer"])
        self.assertIn("rules differ", self.a.call("nodes").stdout)
        self.assertIn("rules of cedar differ", self.a.call("doctor", status=1).stdout)
        ticks = self.board.await_notes("tick", len(self.board.runs("tick")) + 4)
        instants = {run["id"]: run["scheduledFor"] for run in self.a.runs()}
        self.assertEqual(len({instants[run] for run in ticks}), len(ticks))

    def test_messages_and_continuations_go_to_the_node_that_has_the_files(self):
        self.start()
        script = 'note start; await go; echo x >>log; note lines $(wc -l <log); grep -q roses "$1"'
        agent = self.board.program("agent.sh", f"{script} && exit 2; true")
        run = self.a.submit(self.job("", executable=str(agent), node="birch"))
        self.board.await_notes("start")
        self.c.call("say", run, "Spare the roses.")
        self.board.open("go")
        self.assert_ended(self.a.await_end(run), "failed", "exit", attempts=2)
        answers = [host.json("continue", run, "--detach") for host in self.hosts]
        (later,) = {answer["id"] for answer in answers}
        self.assert_has(self.a.await_end(later), node="birch", continues=run)
        self.assertEqual(self.board.values("lines"), ["1", "2", "3"])

    def test_no_run_is_admitted_past_the_daily_budget(self):
        self.start(budgets={"daily": {"usd": 5}})
        self.a.call("pause")
        for host in self.hosts * 7:
            host.submit(self.caller("work go", maxCostUsd=1))
        self.assertEqual({node["state"] for node in self.members().values()}, {"paused"})
        self.assertEqual(self.board.runs("start"), [])
        self.b.call("resume")
        until(lambda: self.a.status()["runs"]["queued"] == 0, "each run to start or be held")
        self.assert_has(self.c.status()["runs"], running=5, held=16)
        self.board.open("go")
        self.assertEqual({run["state"] for run in self.a.await_idle()}, {"completed"})
        self.assertEqual(self.board.most_at_once(), 5)

    def test_a_run_goes_to_the_node_or_label_that_it_names(self):
        self.c.settings["cluster"]["labels"] = ["gpu"]
        self.start()
        waiting = self.a.submit(self.job("true", node="tpu"))
        self.assertIn("waits for a node", self.a.call("show", waiting).stdout)
        for wanted, node in [("birch", "birch"), ("gpu", "cedar")] * 3:
            self.assert_has(self.a.run(self.job("true", node=wanted)), state="completed", node=node)
        self.b.settings["cluster"]["labels"] = ["tpu"]
        self.b.configure()
        self.b.call("reload")
        self.assert_has(self.a.await_end(waiting), state="completed", node="birch")

    def test_a_run_is_cancelled_from_another_node(self):
        self.start()
        run = self.a.submit(self.job("hang", node="birch"))
        self.board.await_notes("ready")
        self.c.call("cancel", run)
        self.assert_ended(self.a.await_end(run), "cancelled", "cancelled")

    def test_a_drained_node_finishes_its_work_and_takes_no_more(self):
        self.start()
        run = self.a.submit(self.job("work go", node="birch"))
        self.board.await_notes("start")
        draining = self.a.spawn("drain", "--node", "birch")
        until(lambda: self.members()["birch"]["state"] == "draining", "the drain to begin")
        pinned = self.a.submit(self.job("true", node="birch"))
        self.assertNotIn("birch", {self.b.run(self.job("true"))["node"] for _ in range(6)})
        self.board.open("go")
        self.assertEqual(self.a.finish(draining).stdout, "birch is drained\n")
        self.assert_ended(self.a.show(run), "completed", "exit")
        self.assert_has(self.a.show(pinned), state="queued")
        self.b.call("drain", "--undo")
        self.assert_has(self.a.await_end(pinned), state="completed", node="birch")

    def test_a_second_node_of_one_name_is_refused(self):
        self.a.start_node(concurrency=1)
        self.b.settings["cluster"]["name"] = "ash"
        self.b.configure()
        self.assertIn(
            "another node of the cluster is called ash", self.b.call("node", status=2).stderr
        )
        self.assertIn("troupe node", self.b.call("run", "--task", "x", status=1).stderr)


class Folders(Families, Sandboxed, ClusterTest):
    def test_a_family_stays_with_the_folder_that_it_was_submitted_with(self):
        open_flow(self.a, "next", "echo child >>notes")
        self.start()
        script = "echo root >notes\n" + request("next") + declare("ui-flow")
        for host in self.hosts:
            (self.workspace / "notes").write_text("before\n")
            record = self.a.await_end(host.submit(self.root(script)))
            self.assertEqual({run["node"] for run in (record, *record["members"])}, {host.name})
            self.assertEqual(len(record["members"]), 3)
            self.assertEqual((self.workspace / "notes").read_text(), "root\nchild\n")
        there, here = (host.call("diff", record["id"]).stdout for host in (self.c, self.a))
        self.assertIn("-before\n+root\n+child\n", here)
        self.assertEqual(here, there)

    def test_a_rules_folder_is_worked_on_by_a_node_that_has_it(self):
        absent = self.scratch / "absent"
        work = self.root("true", folder=str(absent), flow="tidy")
        self.start(
            triggers=[{"on": {"type": "cron", "id": "t", "pattern": "@yearly"}, "run": work}]
        )
        run = self.a.json("run", "--trigger", "t", "--detach")["id"]
        for host in self.hosts:  # Each has looked at the queue since.
            self.a.run(self.job("true", node=host.name))
        self.assert_has(self.a.show(run), state="queued")
        self.a.add_flow("tidy", "true", under=self.scratch / "made/.agents/skills")
        (self.scratch / "made").rename(absent)
        self.assert_ended(self.a.await_end(run), "completed", "exit")
