"""Tests a family's hold on its folder and its budget, and that no crash loses or doubles its
runs."""

import os
import random
import time

from harness.case import Sandboxed
from harness.family import Families, FamilyTest, declare, open_flow, request
from harness.model import CALL_COST, ModelTest
from harness.waiting import until

TWO_CHILDREN = request("next") + request("next", number=2)
FAMILY = ["root", "child", "child", "qa", "ux"]


class Order(Sandboxed, FamilyTest):
    def setUp(self):
        super().setUp()
        open_flow(self.troupe, "next", "true")

    def test_with_one_slot_a_family_neither_deadlocks_nor_is_interleaved(self):
        self.troupe.start_node(concurrency=1)
        family = self.root("await queued\n" + TWO_CHILDREN + declare("ui-flow"))
        inside = self.root("true", folder=str(self.troupe.folder("workspace/inside")))
        for keys in (family, inside, family, self.root("true")):
            self.troupe.submit(keys)
        self.board.open("queued")
        self.troupe.await_idle()
        self.assertEqual(self.started(), [*FAMILY, "root", *FAMILY, "root"])

    def test_with_many_slots_its_runs_still_go_one_at_a_time(self):
        self.troupe.start_node(concurrency=8)
        for _ in range(2):
            self.troupe.submit(self.root(TWO_CHILDREN + declare("ui-flow")))
        self.troupe.await_idle()
        self.assertEqual(self.started(), FAMILY * 2)
        self.assertEqual(self.board.most_at_once(), 1)

    def test_a_node_that_a_command_started_sees_the_family_through(self):
        run = self.troupe.json(*self.root_options(TWO_CHILDREN + declare("ui-flow")), "--detach")
        self.assert_has(self.troupe.await_end(run["id"])["loop"], state="passed")
        self.assertEqual(self.started(), FAMILY)

    def test_a_run_is_told_which_family_holds_its_folder(self):
        self.as_role("pass", "hang")
        self.troupe.start_node()
        ahead = self.troupe.submit(self.root(declare("ui-flow")))
        self.board.await_notes("ready")
        behind = self.troupe.submit(
            self.root("true", folder=str(self.troupe.folder("workspace/in")))
        )
        self.assertIn(f"family of run {ahead}", self.troupe.call("show", behind).stdout)
        self.assertIn("loop running", self.troupe.call("runs").stdout)

    def test_a_tick_does_not_overlap_the_family_of_its_rule(self):
        self.as_role("pass", "await skipped; verdict")
        on = {"type": "cron", "id": "often", "pattern": "* * * * * *"}
        open_flow(self.troupe, "work", declare("ui-flow"))
        self.troupe.start_node(triggers=[{"on": on, "run": self.root("true", flow="work")}])
        root = self.board.await_notes("start", 2)[0]
        skipped = self.troupe.events(root).count("tick-skipped")
        until(lambda: self.troupe.events(root).count("tick-skipped") > skipped, "a skipped tick")
        self.assertEqual(len(self.troupe.runs()), 2)

    def test_a_family_is_pruned_whole_and_only_once_it_has_ended(self):
        self.as_role("pass", "await pruned; verdict")
        self.troupe.start_node(retention="1s")
        run = self.troupe.submit(self.root(TWO_CHILDREN + declare("ui-flow")))
        self.board.await_notes("start", 4)
        later = self.troupe.submit(self.job("true"))
        until(lambda: later not in [record["id"] for record in self.troupe.runs()], "a sweep")
        self.assertEqual(len(self.troupe.show(run)["members"]), 3)
        self.board.open("pruned")
        until(lambda: not any((self.troupe.state / "attempts").iterdir()), "the folders to go")
        self.assertEqual(self.troupe.runs(), [])


class Spending(Sandboxed, Families, ModelTest):
    def test_no_call_starts_once_the_family_has_reached_the_roots_cap(self):
        open_flow(self.troupe, "next", "call_model")
        self.as_role("pass", "call_model && verdict")
        self.start_with_model("ok", loop={"continueOnError": False})
        script = "call_model\n" + TWO_CHILDREN + declare("major-change")
        record = self.troupe.run(
            self.root(script, model="local/m1", maxCostUsd=4 * CALL_COST, maxTurns=1)
        )
        ends = [(member["role"], member["reason"]) for member in record["members"]]
        self.assertEqual(
            ends, [("child", "exit")] * 2 + [("pass", "exit"), ("pass", "cost-budget")]
        )
        self.assertEqual(len(self.model.requests), 4)
        self.assertAlmostEqual(record["familyUsage"]["costUsd"], 4 * CALL_COST)
        self.assert_has(record["loop"], state="blocked")

    def test_the_reservation_lasts_until_the_family_has_ended(self):
        self.as_role("pass", "await held; verdict")
        self.start_with_model("ok", budgets={"daily": {"usd": 1}})
        capped = {"model": "local/m1", "maxCostUsd": 0.6}
        self.troupe.submit(self.root(declare("ui-flow"), **capped))
        self.board.await_notes("start", 2)
        other = self.troupe.submit(self.job("true", **capped))
        self.troupe.await_event(other, "held")
        self.board.open("held")
        self.assert_has(self.troupe.await_end(other), state="completed")


class Kills(Sandboxed, FamilyTest):
    """Families keep coming, in three folders, for as long as the killing goes on."""

    kills = 60
    story = ("root", "child", "child", "qa", "repair", "qa", "ux")

    def test_each_child_and_each_pass_runs_exactly_once(self):
        seed = os.environ.get("TROUPE_TEST_SEED", "1")
        moments = random.Random(seed)
        open_flow(self.troupe, "next", "echo child >>$PF_RUN_ID", under="skills")
        self.as_role("pass", "if grep -q repair $PF_RUN_ID; then verdict; else verdict unfixed; fi")
        self.as_role("repair", "echo repair >>$PF_RUN_ID")
        self.troupe.configure(loop={"continueOnError": False, "repairs": 1})
        script = "echo root >$PF_RUN_ID\n" + TWO_CHILDREN + declare("ui-flow")
        folders = {}
        for _ in range(self.kills):
            self.troupe.start_node()
            while len(folders) - self.started().count("ux") < 3:
                folder = self.troupe.folder(f"folder-{len(folders) % 3}")
                keys = self.root(script, folder=str(folder), skillsDir="skills")
                folders[self.troupe.submit(keys)] = folder
            self.disturb(moments)
            self.troupe.kill_node()
        self.troupe.start_node()
        with self.subTest(seed=seed):
            self.check(folders)

    def disturb(self, moments):
        if moments.random() < 0.3:
            name = moments.choice(["outbox-chainer", "loop-executor", "store", "publisher"])
            self.troupe.call("actors", "kill", name)
        time.sleep(moments.uniform(0, 0.2))

    def check(self, folders):
        records = self.troupe.await_idle()
        self.assertGreater(len(folders), 3)
        self.assertCountEqual(self.board.runs("start"), [record["id"] for record in records])
        roots = {record["id"]: record["root"] for record in records}
        starts = list(zip(self.board.runs("start"), self.started(), strict=True))
        for root, folder in folders.items():
            self.assertEqual(tuple(part for run, part in starts if roots[run] == root), self.story)
            self.assertEqual(
                (folder / root).read_text().split(), ["root", "child", "child", "repair"]
            )


class ManyKills(Kills):
    long = True
    kills = 500
