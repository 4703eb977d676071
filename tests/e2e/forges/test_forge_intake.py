"""Deliveries are decided side by side, and those of one issue in order."""

import threading

from harness.forges.case import PHRASE, Forges
from harness.forges.github import GitHub
from harness.model import ModelTest
from harness.waiting import TIMEOUT, until


class Intake(Forges, ModelTest):
    forge_class = GitHub

    def test_a_slow_lookup_holds_up_only_the_later_events_of_its_issue(self):
        self.start_with_script("true")
        self.troupe.call("pause")
        slow, other = self.forge.open_issue("Slow"), self.forge.open_issue("Other")
        self.decided()
        answer, stalled, released = self.forge.answer, threading.Event(), threading.Event()

        def stall_once(request):
            if request.path.endswith("/permission") and not stalled.is_set():
                stalled.set()
                released.wait(5 * TIMEOUT)
            return answer(request)

        self.forge.answer = stall_once
        self.addCleanup(released.set)
        self.forge.comment(slow, PHRASE)
        self.assertTrue(stalled.wait(TIMEOUT))
        self.forge.close_issue(slow)
        self.forge.comment(other, PHRASE)
        until(self.troupe.runs, "the other issue's run")
        pending = [it["event"] for it in self.troupe.json("deliveries", "--decision", "pending")]
        self.assertEqual(pending[-2:], ["issues", "issue_comment"])
        released.set()
        self.decided()
        states = {run["issue"]: run["state"] for run in self.troupe.runs()}
        self.assertEqual(states, {slow.number: "cancelled", other.number: "queued"})
