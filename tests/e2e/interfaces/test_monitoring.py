"""Tests metrics, logs, and what the console reads."""

import json
import os
import subprocess
import time
from contextlib import closing
from pathlib import Path

from harness.api import Connection
from harness.case import ECHO, NodeTest, TroupeTest
from harness.family import Families, declare
from harness.listener import LISTEN, fetch, metrics
from harness.model import CALL_COST, ModelTest
from harness.model_replies import OUTPUT_TOKENS
from harness.waiting import until

LAST_SUCCESS = 'troupe_cron_last_success_timestamp_seconds{trigger="yearly"}'


def yearly(test, script):
    test.troupe.add_flow("script", "# The task is a shell script.")
    run = test.job(script, kind="local", folder=".", flow="script")
    return {"on": {"type": "cron", "id": "yearly", "pattern": "@yearly"}, "run": run}


class Metrics(Families, ModelTest):
    def have_every_kind_of_run(self):
        self.start_with_model(
            "ok",
            listen=LISTEN,
            budgets={"daily": {"usd": 5, "starts": 50}},
            defaults={"maxCostUsd": 1},
            loop={"continueOnError": False},
            triggers=[yearly(self, "true")],
        )
        self.as_role("pass", 'verdict "it leaks"')
        for keys in [
            self.caller("call_model"),
            self.job("exit 2"),
            self.job("hang", timeout="100ms", attempts=1),
            self.job("kill -9 $$"),
            self.job("", executable="/nonexistent"),
            self.root(declare("major-change")),
            {"trigger": "yearly"},
        ]:
            self.troupe.run(keys)
        self.troupe.await_event(self.troupe.submit({"task": "by hand"}), "manual-required")
        self.troupe.call("actors", "kill", "janitor")
        self.troupe.call("pause")
        self.troupe.call("cancel", self.troupe.submit(ECHO))
        self.troupe.submit(ECHO)
        until(lambda: metrics()['troupe_actor_restarts_total{actor="janitor"}'], "the restart")

    def test_they_agree_with_the_records(self):
        self.have_every_kind_of_run()
        seen, runs, status = metrics(), self.troupe.runs(), self.troupe.status()
        for state, count in status["runs"].items():
            self.assertEqual(seen[f'troupe_runs{{state="{state}"}}'], count)
        ends = [(run["state"], run["reason"]) for run in runs if run["endedAt"]]
        self.assertEqual(len({state for state, _ in ends}), 6)
        for state, reason in ends:
            series = f'troupe_runs_ended_total{{state="{state}",reason="{reason}"}}'
            self.assertEqual(seen[series], ends.count((state, reason)))
        attempts = sum(len(run["attempts"]) for run in runs)
        expected = {
            "troupe_queue_wait_seconds_count": attempts,
            'troupe_queue_wait_seconds_bucket{le="3600"}': attempts,
            'troupe_spending_usd_total{model="local/m1"}': CALL_COST,
            'troupe_tokens_total{model="local/m1",type="output"}': OUTPUT_TOKENS,
            'troupe_loop_outcomes_total{outcome="blocked"}': 1,
            'troupe_actor_restarts_total{actor="store"}': 0,
            "troupe_today_usd": CALL_COST,
            "troupe_today_budget_usd": 5,
            "troupe_today_starts": status["today"]["starts"],
            "troupe_paused": 1,
        }
        for series, value in expected.items():
            self.assertAlmostEqual(seen[series], value, msg=series)
        with closing(Connection(self.troupe.state)) as connection:
            connection.request("GET", "/v1/metrics")
            self.assertEqual(connection.getresponse().read().decode(), fetch("/metrics").text)

    def assert_promtool_accepts(self):
        promtool = Path(os.environ.get("TROUPE_TEST_PROMETHEUS") or "/nonexistent", "promtool")
        if not promtool.exists():
            self.skipTest("promtool is not installed; scripts/test does that")
        text = fetch("/metrics").text.encode()
        result = subprocess.run([promtool, "check", "metrics"], input=text, capture_output=True)
        self.assertEqual((result.returncode, result.stderr), (0, b""))

    def test_promtool_accepts_them(self):
        self.have_every_kind_of_run()
        self.assert_promtool_accepts()

    def test_a_model_s_name_stays_text_and_there_are_only_so_many(self):
        self.start_with_model("ok", listen=LISTEN)
        self.troupe.run(self.caller(r"""call_model 'a\"b\\c'""", model='local/a"b\\c'))
        self.assertIn(r'troupe_tokens_total{model="local/a\"b\\c",type="output"}', metrics())
        for number in range(99):
            self.troupe.query(
                f"INSERT INTO totals VALUES ('troupe_tokens_total', {number}, 'x', 1)"
            )
        self.troupe.run(self.caller("call_model"))
        self.assertIn('troupe_tokens_total{model="other",type="output"}', metrics())
        self.assert_promtool_accepts()

    def test_a_rule_s_last_success_survives_retention_and_a_restart(self):
        rule = yearly(self, 'test -e "$board/good.gate" || exit 2')
        self.troupe.start_node(listen=LISTEN, triggers=[rule])
        self.troupe.run({"trigger": "yearly"})
        self.assertEqual(metrics()[LAST_SUCCESS], 0)
        self.board.open("good")
        before = time.time()
        self.troupe.run({"trigger": "yearly"})
        success = metrics()[LAST_SUCCESS]
        self.assertTrue(before - 1 < success < time.time() + 1, success)
        self.troupe.kill_node()
        self.troupe.start_node(listen=LISTEN, triggers=[rule], retention="1ms")
        until(lambda: self.troupe.runs() == [], "the runs to be pruned")
        self.assertEqual(metrics()[LAST_SUCCESS], success)

    def test_today_counts_what_was_spent_and_not_what_is_reserved(self):
        self.start_with_model("ok", budgets={"daily": {"starts": 9}})
        self.troupe.run(self.caller("call_model"))
        self.troupe.await_start(self.troupe.submit(self.caller("hang", maxCostUsd=2)))
        today = self.troupe.status()["today"]
        self.assertAlmostEqual(today["usd"], CALL_COST)
        self.assert_has(today, starts=0, budget={"usd": None, "starts": 9})


class Logs(TroupeTest):
    def lines(self):
        return [json.loads(line) for line in self.troupe.node_log.read_text().splitlines()]

    def test_every_line_is_an_object_with_its_run(self):
        self.troupe.start_node(logFormat="json")
        run = self.troupe.submit(self.job("work finish 2"))
        self.troupe.await_start(run)
        self.troupe.call("actors", "kill", f"worker-{run}-1")
        self.troupe.await_event(run, "adopted")
        self.board.open("finish")
        timeline = self.troupe.await_end(run)["timeline"]
        self.troupe.configure(one=1, two=2)
        self.troupe.call("reload", status=2)
        self.troupe.stop_node()

        events = [line for line in self.lines() if "event" in line]
        for line, entry in zip(events, timeline, strict=True):
            self.assert_has(line, run=run, **{key: value for key, value in entry.items() if value})
        warning, error = [line for line in self.lines() if line["level"] != "info"]
        self.assert_has(warning, level="warning", run=run)
        self.assertRegex(error["message"], "(?s)one.*\n.*two")

    def test_so_is_the_reason_why_a_node_does_not_start(self):
        for config, options in [({"logFormat": "json"}, []), ({}, ["--log-format", "json"])]:
            self.troupe.configure(one=1, two=2, **config)
            line = json.loads(self.troupe.call("node", *options, status=2).stderr)
            self.assertRegex(line["message"], "(?s)one.*two")

    def test_in_text_an_error_is_one_line_and_a_reload_can_switch_to_json(self):
        self.troupe.start_node()
        self.troupe.configure(one=1, two=2)
        self.troupe.call("reload", status=2)
        self.troupe.configure(logFormat="json")
        self.troupe.call("reload")
        *_, error, reloaded = self.troupe.node_log.read_text().splitlines()
        self.assertRegex(error, r"^\d{4}-\S+ error .*one.*two")
        self.assert_has(json.loads(reloaded), message="reloaded the config")


class ForTheConsole(NodeTest):
    def get(self, path):
        status, answer = self.troupe.ask("GET", path)
        self.assertEqual(status, 200, answer)
        return answer

    def test_triggers_come_with_their_last_run(self):
        self.troupe.configure(triggers=[yearly(self, "exit 2")])
        self.troupe.call("reload")
        (rule,) = self.troupe.json("triggers")
        self.assertEqual(self.get("/v1/triggers"), [rule | {"work": "script", "lastRun": None}])
        *_, record = (self.troupe.run({"trigger": "yearly"}) for _ in range(2))
        last = {key: record[key] for key in ["id", "state", "reason", "createdAt"]}
        self.assertEqual(self.get("/v1/triggers")[0]["lastRun"], last)

    def test_nodes(self):
        self.start_hanging()
        node = {"state": "running", "running": 1, "slots": 4, "lease": None}
        (listed,) = self.get("/v1/nodes")
        self.assert_has(listed, name=self.troupe.status()["node"], **node)

    def test_runs_come_in_pages(self):
        running, _ = self.start_hanging()
        ended = self.troupe.run(ECHO)["id"]
        self.troupe.call("pause")
        queued = [self.troupe.submit(ECHO) for _ in range(3)][::-1]

        def ids(query):
            return [record["id"] for record in self.get(f"/v1/runs?{query}")]

        self.assertEqual(ids("state=open"), [*queued, running])
        self.assertEqual(ids(f"state=open&limit=2&before={queued[0]}"), queued[1:])
        self.assertEqual(ids(f"state=open&before={ended}"), [running])
        self.assertEqual(ids(f"limit=2&before={queued[1]}"), [queued[2], ended])
        self.assertEqual(self.troupe.ask("GET", "/v1/runs?before=none")[0], 404)
