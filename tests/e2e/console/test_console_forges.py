"""Tests what the console shows of a forge: deliveries, and the runs that they start."""
# ruff: noqa: RUF001

import re

from harness.case import Sandboxed
from harness.forges.base import STRANGER
from harness.forges.case import LABEL, PHRASE, Forges
from harness.forges.gitlab import GitLab
from harness.forges.signed import signed
from harness.listener import LISTEN, metrics
from harness.model import ModelTest
from harness.terminal import AtTheConsole


class Deliveries(AtTheConsole, Forges, Sandboxed, ModelTest):
    forge_class = GitLab

    def setUp(self):
        super().setUp()
        self.troupe.settings["forges"]["github"] = self.forge.settings()
        self.start_with_script("echo mended >NOTES")
        self.terminal = self.console(size=(80, 24))

    def test_each_says_why_it_did_not_fire_and_enter_explains_rule_by_rule(self):
        terminal = self.terminal
        terminal.enter("/triggers")
        issue = self.forge.open_issue("It leaks", labels=["bug"])
        self.forge.comment(issue, PHRASE, by=STRANGER)
        terminal.see(
            r"pulled .*\n\n.* DECISION .*\n.*widgets#1 +. ignored +stranger may not write.*\n"
            r".*widgets#1 +. ignored +labelled: it has none"
        )
        terminal.press("Tab", "End", "Enter")
        terminal.see(f"delivery {self.forge.deliveries[0].id}")
        terminal.see(
            rf"labelled +it has none of the labels {LABEL}\n"
            r" . asked +this is an event of the type label"
        )
        for outcome in ("no-matching-trigger", "author-not-allowed"):
            series = f'troupe_deliveries_total{{forge="gitlab",outcome="{outcome}"}}'
            self.assertEqual(metrics()[series], 1)
        about = ["--repo", self.forge.repository, "--since", "1h"]
        self.assertEqual(len(self.troupe.json("deliveries", *about, "--decision", "ignored")), 2)
        for option in (["--decision", "fired"], ["--repo", "a/b"], ["--trigger", "labelled"]):
            self.assertEqual(self.troupe.json("deliveries", *option), [])
        _, (newest,) = self.troupe.ask("GET", "/v1/deliveries?limit=1")
        self.assert_has(newest, id=self.forge.deliveries[1].id, decision="ignored")

    def test_one_that_waits_for_its_forge_leads_on_to_a_run_and_its_pull_request(self):
        terminal = self.terminal
        self.forge.go_down()
        self.forge.open_issue("It leaks", labels=[LABEL])
        terminal.enter("/triggers gitlab")
        terminal.see(r"○ pending +\S")
        self.forge.come_back()
        run = terminal.see(r"✓ fired +labelled, run (\w+)")[1]
        terminal.press("Tab", "End", "Enter")
        terminal.see("✓ labelled +it matches")
        terminal.type("o")
        terminal.see(f"about +issue {self.forge.repository}#1 on gitlab")
        number = terminal.see(r"published +http\S+/merge_requests/(\d+)")[1]
        (pull,) = self.forge.pulls()
        self.assertEqual(int(number), pull.number)
        terminal.see(f"branch +{re.escape(pull.branch)}")
        terminal.enter("/runs widgets#1")
        terminal.see(f"›{run} +✓ completed +fix #1 .*PR #{number}")
        listed = self.troupe.call("runs", "--repo", self.forge.repository).stdout
        self.assertRegex(listed, f"{self.forge.repository}#1 +#{number} +fix: It leaks")

    def test_a_payload_that_cannot_be_read_stands_out(self):
        self.forge.webhook_url = f"http://{LISTEN}/webhooks/github"
        self.assertEqual(self.forge.deliver(signed("issues", b"{}", self.forge.secret)), 202)
        self.terminal.enter("/triggers invalid")
        self.terminal.see("›.*✗ ignored")
        self.terminal.press("Enter")
        self.terminal.see(r"reason +invalid-payload: (.*\n)+ Rules +none was tried")
