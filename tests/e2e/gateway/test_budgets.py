"""Tests limits on what a run, and the whole deployment, may spend."""

import json
from datetime import datetime

from harness.case import AsUser, Sandboxed
from harness.model import CALL_COST, ModelTest
from harness.paths import FIXTURES
from harness.pi import PiTest
from harness.waiting import until
from harness.zones import DAY, write_zone

FOR_EVER = "while :; do call_model || sleep 0.1; done"


class RunLimits(Sandboxed, ModelTest):
    def setUp(self):
        super().setUp()
        self.start_with_model("ok")

    def test_each_limit_stops_the_first_call_past_it(self):
        limits = {
            "turn-budget": {"maxTurns": 3},
            "token-budget": {"maxTokens": 2500},
            "cost-budget": {"maxCostUsd": 2.5 * CALL_COST},
        }
        for reason, limit in limits.items():
            with self.subTest(reason):
                self.model.requests.clear()
                record = self.troupe.run(self.caller(FOR_EVER, attempts=2, **limit))
                self.assert_ended(record, "failed", reason, exitCode=2)
                self.assert_paid_for(record, calls=3)

    def test_the_cap_holds_across_retries_and_restarts(self):
        script = 'call_model; call_model; work "try-$PF_WORKER_ATTEMPT" 1'
        run = self.troupe.submit(self.caller(script, attempts=9, maxCostUsd=4.5 * CALL_COST))
        for attempt in (1, 2):
            self.board.await_notes("start", attempt)
            self.troupe.kill_node()
            self.board.open(f"try-{attempt}")
            self.troupe.start_node()
        record = self.troupe.await_end(run)
        self.assert_ended(record, "failed", "cost-budget", attempts=3)
        self.assert_paid_for(record, calls=5)

    def test_a_retry_by_hand_starts_afresh(self):
        run = self.troupe.run(self.caller(FOR_EVER, maxTurns=2))["id"]
        self.troupe.call("retry", run)
        self.assert_paid_for(self.troupe.await_end(run), calls=4)

    def test_only_the_runs_own_model_can_be_called(self):
        record = self.troupe.run(self.caller("call_model dearer"))
        self.assert_has(record, state="failed")
        self.assertEqual(self.model.requests, [])


class RunLimitsAsUser(AsUser, RunLimits):
    pass


class RunLimitsWithoutASandbox(RunLimits):
    sandboxed = False


class WithACalendar:
    """It is noon, until a test lets the day end."""

    def start_at_noon(self, **config):
        self.troupe.env["TZDIR"] = str(self.scratch / "zones")
        write_zone(self.scratch / "zones/Test", DAY // 2)
        self.start_with_model("ok", timezone="Test", **config)

    def await_held(self):
        record = until(lambda: self.troupe.runs("--state", "held"), "a run to be held")[-1]
        self.assert_has(record, reason="over-budget", attempts=[])
        return record["id"]

    def assert_starts_tomorrow(self, run):
        """A new node takes over just before midnight, and must know what the day has cost."""
        self.troupe.kill_node()
        midnight = write_zone(self.scratch / "zones/Test", seconds_to_midnight=3)
        self.troupe.start_node()
        record = self.troupe.await_end(run)
        self.assert_has(record, state="completed")
        self.assertGreaterEqual(datetime.fromisoformat(record["startedAt"]).timestamp(), midnight)


class Dollars(Sandboxed, WithACalendar, ModelTest):
    def test_a_run_over_the_daily_budget_waits_and_starts_in_the_next_window(self):
        self.start_at_noon(budgets={"daily": {"usd": 2.5 * CALL_COST}})
        keys = self.caller("call_model; call_model", maxCostUsd=2 * CALL_COST)
        self.assert_paid_for(self.troupe.run(keys), calls=2)
        run = self.troupe.submit(keys)
        self.assertEqual(self.await_held(), run)
        self.assert_starts_tomorrow(run)

    def test_a_held_run_says_until_when_and_follows_its_cause(self):
        def hold_under(**budgets):
            self.troupe.configure(**config, budgets=budgets)
            self.troupe.call("reload")
            word = next(iter(budgets), "no longer held")
            until(lambda: word in self.troupe.show(run)["timeline"][-1]["message"], word)
            return self.troupe.show(run)

        self.start_with_model("ok", concurrency=1, budgets={"daily": {"usd": 1.5}})
        config = json.loads((self.troupe.root / "troupe.yaml").read_text()) | {"timezone": "UTC"}
        del config["budgets"]
        self.assert_has(self.troupe.status()["today"], budget={"usd": 1.5, "starts": None})
        self.troupe.submit(self.caller("work finish", maxCostUsd=1))
        self.board.await_notes("start")
        self.troupe.configure(**config | {"concurrency": 2}, budgets={"daily": {"usd": 1.5}})
        self.troupe.call("reload")
        run = self.troupe.submit(self.caller(":", maxCostUsd=1))
        self.await_held()
        record = hold_under(monthly={"usd": 1.5})
        self.assertRegex(record["heldUntil"], r"-01T00:00:00.000Z$")
        until_then = f"until {record['heldUntil'][:10]} 00:00 UTC"
        self.assertIn(until_then, self.troupe.call("show", run).stdout)
        self.assertIn("over-budget until 2", self.troupe.call("runs").stdout)
        self.assert_has(hold_under(), state="queued", reason=None, heldUntil=None)

    def test_a_run_reserves_its_cap_and_gives_back_what_it_did_not_spend(self):
        self.start_at_noon(budgets={"monthly": {"usd": 1.5}}, defaults={"maxCostUsd": 1})
        self.troupe.submit(self.caller("call_model; work finish"))
        self.board.await_notes("start")
        second = self.troupe.submit(self.caller("call_model"))
        self.assertEqual(self.await_held(), second)
        self.board.open("finish")
        self.assert_has(self.troupe.await_end(second), state="completed")

    def test_a_run_that_could_not_be_held_to_the_budget_is_not_accepted(self):
        self.start_at_noon(budgets={"weekly": {"usd": 1}})
        for keys in [{}, {"maxCostUsd": 2}, {"maxCostUsd": 1, "model": "local/unpriced"}]:
            with self.subTest(keys):
                status, answer = self.troupe.ask("POST", "/v1/runs", self.caller(":", **keys))
                self.assertEqual(status, 400)
                self.assertIn("maxCostUsd", answer["error"]["message"])

    def test_costs_adds_up_what_was_spent(self):
        self.start_at_noon()
        self.troupe.add_flow("tidy", "")
        self.troupe.run(self.caller("call_model"))
        self.troupe.run(self.caller("call_model; call_model; exit 1", folder=".", flow="tidy"))
        self.troupe.stop_node()
        (day,) = self.troupe.json("costs")
        self.assert_has(day, runs=2, turns=3, inputTokens=2400, outputTokens=150)
        self.assertAlmostEqual(day["costUsd"], 3 * CALL_COST)
        for by, value, turns in [("model", "local/m1", 3), ("flow", "tidy", 2)]:
            rows = self.troupe.json("costs", "--by", by)
            self.assertEqual({row[by]: row["turns"] for row in rows}[value], turns)
        self.assertIn(day["day"], self.troupe.call("costs", "--days", 1).stdout)


class DollarsAsUser(AsUser, Dollars):
    pass


class Starts(Sandboxed, WithACalendar, PiTest):
    def test_a_rules_agent_runs_are_counted_and_a_persons_are_not(self):
        command = self.pi(command="record x", extensions=[str(FIXTURES / "commands.js")])
        rule = {"on": {"type": "cron", "id": "eager", "pattern": "* * * * * *"}, "run": command}
        self.start_at_noon(budgets={"daily": {"starts": 1}}, triggers=[rule])
        run = self.await_held()
        self.assert_has(self.troupe.run(command), state="completed")
        self.assertEqual((self.workspace / "recorded").read_text(), "xx")
        self.assert_has(self.troupe.status()["today"], starts=1)
        self.assert_starts_tomorrow(run)
