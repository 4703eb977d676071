"""Tests when rules fire."""

import json
import time
from datetime import datetime
from itertools import pairwise

from harness import processes
from harness.case import TroupeTest, attempt_file
from harness.waiting import until

EVERY_SECOND = "* * * * * *"


class CronTest(TroupeTest):
    def rule(self, pattern, script="true", **on):
        self.troupe.add_flow("script", "# The task is a shell script.")
        return {
            "on": {"type": "cron", "id": "tick", "pattern": pattern, **on},
            "run": self.job(script, kind="local", folder=".", flow="script"),
        }


class ComingTimes(CronTest):
    def assert_next(self, pattern, start, *expected):
        self.troupe.configure(triggers=[self.rule(pattern, timezone="America/New_York")])
        times = self.troupe.json("next", "tick", "--from", start, "-n", len(expected))
        self.assertEqual(*([*map(datetime.fromisoformat, side)] for side in (times, expected)))

    def test_a_skipped_time_fires_once_at_the_jump(self):
        expected = ["2027-03-13T02:30-05:00", "2027-03-14T03:00-04:00", "2027-03-15T02:30-04:00"]
        self.assert_next("30 2 * * *", "2027-03-13T00:00:00-05:00", *expected)

    def test_a_repeated_time_fires_once_the_first_time(self):
        expected = ["2027-11-06T01:30-04:00", "2027-11-07T01:30-04:00", "2027-11-08T01:30-05:00"]
        self.assert_next("30 1 * * *", "2027-11-06T00:00:00-04:00", *expected)

    def test_a_wildcard_hour_follows_the_clock(self):
        expected = ["2027-11-07T01:30-04:00", "2027-11-07T01:30-05:00", "2027-11-07T02:30-05:00"]
        self.assert_next("30 * * * *", "2027-11-07T01:00:00-04:00", *expected)

    def test_an_unknown_rule_is_refused(self):
        self.assertIn("absent", self.troupe.call("next", "absent", status=2).stderr)


class Firing(CronTest):
    def ticks(self):
        """Returns the instants that completed runs were scheduled for, oldest first."""
        records = reversed(self.troupe.runs("--state", "completed"))
        events = [json.loads(attempt_file(r, "event.json").read_text()) for r in records]
        return [datetime.fromisoformat(event["scheduledFor"]).timestamp() for event in events]

    def await_another_tick(self):
        now = time.time()
        until(lambda: any(tick > now for tick in self.ticks()), "another tick")

    def test_a_run_knows_its_rule(self):
        self.troupe.start_node(triggers=[self.rule(EVERY_SECOND)])
        self.await_another_tick()
        record = self.troupe.runs()[-1]
        self.assert_has(record, trigger="tick", kind="local", flow="script")
        event = json.loads(attempt_file(record, "event.json").read_text())
        self.assert_has(event, source="cron", trigger={"id": "tick", "pattern": EVERY_SECOND})

    def test_no_tick_is_doubled_by_a_reload_a_crash_or_a_restart(self):
        self.troupe.start_node(triggers=[self.rule(EVERY_SECOND)])
        self.await_another_tick()
        for command in ["reload", "actors kill cron-trigger", "actors kill trigger-supervisor"]:
            self.troupe.call(*command.split())
            self.await_another_tick()
        self.troupe.kill_node()
        self.troupe.start_node()
        self.await_another_tick()
        for earlier, later in pairwise(self.ticks()):
            self.assertLess(earlier, later)

    def test_a_tick_that_would_overlap_is_skipped_and_recorded(self):
        self.troupe.start_node(triggers=[self.rule(EVERY_SECOND, "work finish")])
        (run,) = self.board.await_notes("start")
        self.troupe.await_event(run, "tick-skipped")
        self.assertEqual(len(self.troupe.runs()), 1)
        self.board.open("finish")
        self.board.await_notes("start", 2)

    def runs_after_missing_three_ticks(self, **on):
        """Beside the rule under test is a witness, whose run shows that the node has caught up."""
        first = int(time.time()) + 8
        seconds = ",".join(str((first + offset) % 60) for offset in range(3))
        witness = self.rule(EVERY_SECOND, "note witness", id="witness")
        self.troupe.start_node(triggers=[self.rule(f"{seconds} * * * * *", **on), witness])
        self.board.await_notes("witness")
        self.troupe.stop_node()
        until(lambda: time.time() > first + 5, "the ticks to pass")
        before = self.troupe.runs()
        self.troupe.start_node()
        self.await_another_tick()
        known = {record["id"] for record in before}
        return [r for r in self.troupe.runs() if r["trigger"] == "tick" and r["id"] not in known]

    def test_one_run_catches_up_after_downtime(self):
        self.assertEqual(len(self.runs_after_missing_three_ticks()), 1)

    def test_catch_up_can_be_turned_off(self):
        self.assertEqual(self.runs_after_missing_three_ticks(catchUp=False), [])

    def test_a_reload_brings_a_rule_in(self):
        self.troupe.start_node()
        self.troupe.configure(triggers=[self.rule(EVERY_SECOND, "note fired")])
        self.troupe.call("reload")
        run = self.board.await_notes("fired")[0]
        self.assert_has(self.troupe.show(run), trigger="tick")

    def test_a_rule_can_be_run_by_hand_and_an_on_demand_node_fires_no_other(self):
        self.troupe.configure(triggers=[self.rule(EVERY_SECOND, "sleep 2")])
        record = self.troupe.json("run", "--trigger", "tick")
        self.assert_has(record, state="completed", trigger="tick", flow="script")
        processes.await_end(*processes.descendants())
        self.assertEqual(len(self.troupe.runs()), 1)
        self.assertNotIn("tick-skipped", self.troupe.events(record["id"]))
