"""What the console shows of a forge: deliveries, and the runs that they start."""
# ruff: noqa: RUF001

import re

from harness import namespaces
from harness.case import TroupeTest
from harness.forges.base import STRANGER
from harness.forges.gitlab import GitLab
from harness.forges.signed import signed
from harness.listener import LISTEN, metrics
from harness.terminal import AtTheConsole


class Deliveries(AtTheConsole, TroupeTest):
    def setUp(self):
        namespaces.keep_only_loopback()
        super().setUp()
        self.forge = GitLab(self.scratch / "forge")
        self.addCleanup(self.forge.close)
        flow = "---\nname: fix\ndescription: x\n---\necho mended >NOTES; exit\n"
        self.forge.create_repository({".agents/skills/fix/SKILL.md": flow})
        run = {"kind": "gitlab", "driver": "generic-shell", "executable": "/bin/sh", "flow": "fix"}
        self.troupe.env |= self.forge.environment()
        self.troupe.start_node(
            forges=dict.fromkeys(["gitlab", "github"], self.forge.settings()),
            triggers=[
                {"on": {"type": "comment", "id": "asked", "phrase": "/fix"}, "run": run},
                {"on": {"type": "label", "id": "labelled", "any": ["agent"]}, "run": run},
            ],
        )
        self.forge.webhook_url = f"http://{LISTEN}/webhooks/gitlab"
        self.terminal = self.console(size=(80, 24))

    def test_each_says_why_it_did_not_fire_and_enter_explains_rule_by_rule(self):
        terminal = self.terminal
        terminal.enter("/triggers")
        issue = self.forge.open_issue("It leaks", labels=["bug"])
        self.forge.comment(issue, "/fix", by=STRANGER)
        terminal.see(
            r"labelled .*\n\n DELIVERY .*\n.*widgets#1 +. ignored +stranger may not write.*\n"
            r".*widgets#1 +. ignored +no rule matches"
        )
        terminal.press("Tab", "End", "Enter")
        terminal.see(f"delivery {self.forge.deliveries[0].id}")
        terminal.see(r"asked +this is a label event\n . labelled +it has none of the labels agent")
        for outcome in ("no-matching-trigger", "author-not-allowed"):
            series = f'troupe_deliveries_total{{forge="gitlab",outcome="{outcome}"}}'
            self.assertEqual(metrics()[series], 1)
        _, (newest,) = self.troupe.ask("GET", "/v1/deliveries?limit=1")
        self.assert_has(newest, id=self.forge.deliveries[1].id, decision="ignored")

    def test_one_that_waits_for_its_forge_leads_on_to_a_run_and_its_pull_request(self):
        terminal = self.terminal
        self.forge.go_down()
        self.forge.open_issue("It leaks", labels=["agent"])
        terminal.enter("/triggers widgets")
        terminal.see("Nothing matches")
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

    def test_a_payload_that_cannot_be_read_stands_out(self):
        self.forge.webhook_url = f"http://{LISTEN}/webhooks/github"
        self.assertEqual(self.forge.deliver(signed("issues", b"{}", self.forge.secret)), 202)
        self.terminal.enter("/triggers invalid")
        self.terminal.see("›.*✗ ignored")
        self.terminal.press("Enter")
        self.terminal.see(r"reason +invalid-payload: (.*\n)+ Rules +none was tried")
