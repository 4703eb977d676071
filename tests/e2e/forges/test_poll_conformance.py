"""What a node must find on every forge without a webhook, and must not fire twice with one."""

import random

from harness.forges.azure import Azure
from harness.forges.base import STRANGER
from harness.forges.case import LABEL, PHRASE
from harness.forges.gitea import Gitea
from harness.forges.github import GitHub
from harness.forges.gitlab import GitLab
from harness.forges.polls import Polls
from harness.forges.pulls import ON_CI, ON_COMMENT, ON_LABEL, ON_PUSH, SIGN, Pulls
from harness.forges.storm import Storm
from harness.model import ModelTest
from harness.waiting import until

ON_ISSUE = {"type": "issue", "id": "issue", "action": ["opened", "assigned"]}
EVERY_ACTION = ["opened", "synchronize", "ready_for_review", "review_submitted"]


class EveryEvent(Polls, Pulls):
    def start_idle(self, *events):
        self.start(*(self.scripted(on, "true", publish="none") for on in events))

    def triggers(self, count):
        return [record["trigger"] for record in self.assert_quiet(count)]

    def cause_every_event(self, after_each):
        """Each deed is one run, whichever way the node hears of it."""
        on_pull = ON_PUSH | {"action": EVERY_ACTION}
        self.start_idle(ON_LABEL, ON_COMMENT, ON_ISSUE, on_pull, ON_CI | {"of": "pull-requests"})
        forge, runs = self.forge, []

        def fires(rule, deed):
            result = after_each(deed)
            runs.append(rule)
            self.await_runs(len(runs))
            return result

        issue = fires("issue", lambda: forge.open_issue("A shed"))
        fires("labelled", lambda: forge.label(issue, LABEL))
        fires("issue", lambda: forge.assign(issue))
        fires("asked", lambda: forge.comment(issue, PHRASE))
        pull = fires("review", lambda: forge.open_draft("feature", {"fence": "a\nb\n"}))
        fires("review", lambda: forge.mark_ready(pull))
        head = fires("review", lambda: forge.push("feature", {"gate": "a"}))
        fires("red", lambda: forge.report_ci(head, "tests", "failure"))
        fires("asked", lambda: forge.comment(pull, PHRASE))
        remarks = [("fence", 1, f"{PHRASE} sand it"), ("fence", 2, "And this.")]
        fires("asked", lambda: forge.review_lines(pull, "", remarks))
        self.assertEqual(self.triggers(len(runs)), runs)


class Alone(EveryEvent):
    def test_each_kind_of_event_fires_once(self):
        self.cause_every_event(lambda deed: deed())
        self.assertEqual({it["event"].partition(":")[0] for it in self.decided()}, {"poll"})

    def test_who_acted_is_checked_and_explained(self):
        self.start_idle(ON_COMMENT)
        self.forge.comment(self.forge.open_issue("A shed"), PHRASE, by=STRANGER)
        self.await_outcome("author-not-allowed")
        (refused,) = [it for it in self.decided() if it["event"] == "poll:comment"]
        self.assertIn("may not write", self.troupe.call("explain", refused["id"]).stdout)
        self.assert_quiet(0)

    def test_history_starts_nothing(self):
        self.forge.create_repository({"shed": "a\n"})
        issue = self.ask(self.forge.open_issue("Old", labels=[LABEL]))
        self.forge.open_pull("feature", {"fence": "a"})
        self.forge.report_ci(self.head("feature"), "tests", "failure")
        self.next_second()
        events = ON_LABEL, ON_COMMENT, ON_ISSUE, ON_PUSH, ON_CI | {"of": "pull-requests"}
        self.start_with_model("ok", triggers=[self.scripted(on, "true") for on in events])
        self.forge.comment(issue, "Is this still wanted?")
        self.assert_quiet(0)
        self.assertEqual(set(self.outcomes()), {"no-matching-trigger"})

    def test_what_was_undone_meanwhile_starts_nothing(self):
        self.start_idle(ON_LABEL, ON_COMMENT)
        first, second, third = (self.forge.open_issue(title) for title in "abc")

        def deeds():
            for issue in (first, third):
                self.forge.label(issue, LABEL)
                self.forge.unlabel(issue, LABEL)
            self.forge.label(third, LABEL)
            self.forge.comment(second, PHRASE)
            self.next_second()
            self.forge.close_issue(second)

        self.unheard(deeds)
        (record,) = self.assert_quiet(1)
        self.assertEqual(self.event_of(record)["issue"]["number"], third.number)
        self.assertEqual(self.outcomes().count("undone"), 3)

    def test_a_strangers_change_after_the_request_starts_nothing(self):
        self.start_idle(ON_LABEL, ON_COMMENT)
        edited, kept = (self.forge.open_issue(title, "Paint it.", by=STRANGER) for title in "ab")
        own = self.forge.open_issue("c", "Paint it.")
        pull = self.forge.open_pull("theirs", {"fence": "a"}, fork=True)

        def deeds():
            self.forge.edit_text(kept, "Paint it red.", by=STRANGER)
            self.next_second()
            for issue in (edited, kept, own):
                self.forge.label(issue, LABEL)
            self.forge.comment(pull, PHRASE)
            self.next_second()
            self.next_second()
            self.forge.edit_text(edited, "Burn it.", by=STRANGER)
            self.forge.edit_text(own, "Paint it blue.")
            self.forge.push("theirs", {"fence": "b"}, fork=True)

        self.unheard(deeds)
        self.await_outcome("changed-since", 2)
        fired = {self.event_of(record)["issue"]["number"] for record in self.assert_quiet(2)}
        self.assertEqual(fired, {kept.number, own.number})

    def test_doctor_finds_a_rule_that_refuses_the_push(self):
        self.start(self.scripted(ON_LABEL, SIGN))
        self.assertRegex(self.troupe.call("doctor").stdout, "the token can fetch.*push.*poll")
        self.forge.protect_branches("troupe/")
        self.assertIn("troupe/issue-1", self.troupe.call("doctor", status=1).stdout)


class BothWays(EveryEvent):
    has_webhooks = True
    events = 20

    def test_a_poll_repeats_no_webhook(self):
        self.cause_every_event(lambda deed: deed())

    def test_a_late_webhook_repeats_no_poll(self):
        def unheard(deed):
            self.forge.loses_webhook = lambda: True
            return deed()

        self.cause_every_event(unheard)
        runs = len(self.troupe.runs())
        self.forge.loses_webhook = lambda: False
        for delivery in list(self.forge.deliveries):
            self.assertEqual(self.forge.deliver(delivery), 202)
        self.assert_quiet(runs)
        self.assertGreaterEqual(self.outcomes().count("duplicate"), runs)

    def test_half_of_the_webhooks_are_lost(self):
        self.start_idle(ON_LABEL, ON_COMMENT)
        chance = random.Random(Storm().seed)
        self.forge.loses_webhook = lambda: chance.random() < 0.5
        count = self.events
        for number in range(count):
            issue = self.forge.open_issue("A shed", labels=[LABEL] if number % 3 == 0 else [])
            if number % 3 == 1:
                self.forge.label(issue, LABEL)
            elif number % 3 == 2:
                self.forge.comment(issue, PHRASE)
        until(lambda: self.outcomes().count("fired") >= count, "every event to fire")
        fired = [it for it in self.decided() if it["decision"] == "fired"]
        self.assertEqual((len({it["subject"] for it in fired}), len(fired)), (count, count))
        self.assertEqual({it["event"].startswith("poll:") for it in fired}, {True, False})


class AfterADowntime(EveryEvent):
    has_webhooks = True

    def setUp(self):
        super().setUp()
        del self.forge_settings["repos"], self.forge_settings["poll"]

    def test_what_happened_while_the_node_was_down_fires(self):
        self.start_idle(ON_LABEL, ON_COMMENT)
        issues = [self.forge.open_issue("A shed") for _ in range(4)]
        self.ask()
        self.await_runs(1)

        def deeds():
            for issue in issues[:3]:
                self.forge.label(issue, LABEL)
            self.forge.comment(issues[3], PHRASE)

        self.unheard(deeds)
        self.await_runs(5)
        self.unheard(lambda: self.forge.comment(issues[0], PHRASE))
        self.assertEqual(sorted(self.triggers(6)), ["asked"] * 3 + ["labelled"] * 3)

    def test_doctor_finds_a_webhook_that_is_switched_off(self):
        self.start(self.scripted(ON_LABEL | {"repos": [self.forge.repository]}, SIGN))
        self.troupe.call("doctor")
        self.forge.switch_webhook_off()
        self.assertRegex(self.troupe.call("doctor", status=1).stdout, "hook.* is switched off")


class InAStorm(Polls, Pulls):
    has_webhooks = True
    runs = 4

    def test_every_finished_run_is_published_once(self):
        self.start(self.scripted(ON_LABEL, SIGN))
        self.forge.storm = Storm()
        issues = [self.forge.open_issue("A shed", labels=[LABEL]) for _ in range(self.runs)]
        until(lambda: len(self.forge.pulls()) >= self.runs // 2, "half of the pull requests")
        records = self.await_runs(self.runs)
        self.assertEqual({record["changes"]["state"] for record in records}, {"published"})
        self.assertEqual(sorted(self.board.runs("labelled")), sorted(it["id"] for it in records))
        ledgers = [self.forge.git.files(pull.branch)["ledger"] for pull in self.forge.pulls()]
        self.assertEqual(sorted(ledgers), sorted(record["id"] for record in records))
        for issue in issues:
            (comment,) = self.status_comments(issue)
            self.assertIn("**Done.**", comment)
        self.assertLessEqual(self.forge.troubles, set(+self.forge.storm.struck))


class Clocks(EveryEvent):
    """Only a simulated forge's clock can be set."""

    def assert_none_is_lost(self, seconds):
        self.forge.server.clock_offset = seconds
        self.forge.create_repository({"shed": "a\n"})
        self.forge.open_issue("Old", labels=[LABEL])
        self.next_second()
        self.start_with_model("ok", triggers=[self.scripted(ON_LABEL, "true", publish="none")])
        for count in (1, 2):
            self.forge.open_issue("A shed", labels=[LABEL])
            self.await_outcome("fired", count)
        self.assertEqual(self.outcomes().count("fired"), 2)

    def test_a_clock_that_is_five_minutes_ahead_loses_nothing(self):
        self.assert_none_is_lost(300)

    def test_a_clock_that_is_five_minutes_behind_loses_nothing(self):
        self.assert_none_is_lost(-300)


def for_forge(forge_class, *suites):
    """Defines a test case such as GiteaAlone for each suite."""
    for suite in suites:
        name = forge_class.__name__ + suite.__name__
        keys = {"forge_class": forge_class, "__module__": __name__}
        globals()[name] = type(name, (suite, ModelTest), keys)


for_forge(Gitea, Alone, BothWays, AfterADowntime, InAStorm)
for simulated in (GitHub, GitLab, Azure):
    for_forge(simulated, Alone, BothWays, AfterADowntime, InAStorm, Clocks)


class TwoHundredEvents(BothWays, ModelTest):
    events = 200
    long = True
