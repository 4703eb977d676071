"""Tests what each forge does in a way of its own."""

import time

from harness.case import Sandboxed
from harness.forges.azure import Azure
from harness.forges.base import STRANGER
from harness.forges.case import FLOW, LABEL, PHRASE, Forges, flow_file
from harness.forges.github import GitHub
from harness.forges.github_app import GitHubApp
from harness.forges.gitlab import DEVELOPER, REPORTER, GitLab
from harness.model import ModelTest
from harness.waiting import until

IDLE = {"driver": "generic-shell", "executable": "/bin/true", "flow": "fix", "publish": "none"}


class Dialect(Forges, Sandboxed, ModelTest):
    def start_paused(self, *events):
        """Starts with a rule for each `on`, or else with the usual ones."""
        self.forge.create_repository({FLOW: flow_file("Fix it.")})
        rules = [self.rule(on, **IDLE) for on in events] or self.rules(**IDLE)
        self.start_with_model("ok", triggers=rules)
        self.troupe.call("pause")

    def outcomes(self):
        return [delivery["reason"] or delivery["decision"] for delivery in self.decided()]

    def assert_last(self, outcome):
        self.assertEqual(self.outcomes()[-1], outcome, self.decided()[-1])

    def assert_comments_fare(self, outcomes):
        issue = self.forge.open_issue("A shed")
        for person, outcome in outcomes.items():
            self.forge.comment(issue, PHRASE, by=person)
            self.assert_last(outcome)


class GiteasOwn(Dialect):
    def test_labels_that_are_all_replaced_fire(self):
        self.start_paused()
        self.forge.replace_labels(self.forge.open_issue("A shed"), [LABEL, "urgent"])
        self.assertEqual(self.outcomes().count("fired"), 1, self.decided())

    def test_labels_that_are_cleared_start_nothing(self):
        self.start_paused()
        issue = self.forge.open_issue("From a template", labels=[LABEL], by=STRANGER)
        self.forge.clear_labels(issue)
        self.assert_last("no-matching-trigger")
        self.assertNotIn("fired", self.outcomes())

    def test_a_pull_requests_label_fires_once(self):
        self.start_paused({"type": "pull_request", "action": ["label_updated"], "any": [LABEL]})
        pull = self.forge.open_pull("feature", {"shed": "walls"})
        self.forge.label(pull, LABEL)
        self.assert_last("fired")
        self.forge.label(pull, "urgent")
        self.assert_last("no-matching-trigger")

    def test_a_delivery_waits_until_the_bot_is_an_administrator(self):
        self.start_paused()
        self.forge.grant("troupe", "write")
        self.forge.comment(self.forge.open_issue("A shed"), PHRASE)
        until(lambda: "role admin" in str(self.troupe.json("deliveries")[0]), "the lookup to fail")
        self.forge.grant("troupe", "admin")
        self.assert_last("fired")


class GitHubsOwn(Dialect):
    forge_class = GitHub

    def test_who_may_trigger(self):
        self.forge.add_user("maintainer", "maintain")
        self.forge.add_user("outsider", None)
        self.forge.add_user("renovate[bot]", "write")
        self.forge.add_user("ghost", "write")
        self.start_paused()
        outcomes = dict.fromkeys([STRANGER, "outsider"], "author-not-allowed")
        outcomes |= {"maintainer": "fired", "renovate[bot]": "bot", "ghost": "author-unknown"}
        self.assert_comments_fare(outcomes)

    def test_a_form_is_as_good_as_json(self):
        self.forge.sends_forms = True
        self.start_with_script("true")
        said = f"{PHRASE} 1+1=2 & 100% é\n🎭"
        self.forge.comment(self.forge.open_issue("A shed"), said)
        self.assertEqual(self.event_of(self.await_runs()[0])["comment"]["body"], said)

    def test_labels_that_are_added_together_fire_once(self):
        self.start_paused(
            {"type": "label", "any": ["bug", "chore"]},
            {"type": "pull_request", "action": ["labeled"], "all": ["bug", "chore"]},
        )
        subjects = [self.forge.open_issue("A shed"), self.forge.open_pull("a", {"a": "a"})]
        for count, subject in enumerate(subjects, 1):
            self.forge.label_at_once(subject, ["bug", "urgent", "chore"])
            self.forge.label(subject, "later")
            self.assertEqual(self.outcomes().count("fired"), count, self.decided())

    def test_reviews_and_comments_on_lines(self):
        reviewed = {"type": "pull_request", "action": ["review_submitted"]}
        asked = {"type": "comment", "phrase": PHRASE}
        self.start_paused(reviewed | {"reviewState": ["changes_requested"]}, asked)
        pull = self.forge.open_pull("feature", {"shed": "walls"})
        self.forge.review(pull, "approved", "Fine")
        self.assert_last("no-matching-trigger")
        self.forge.review(pull, "changes_requested", "No roof")
        self.forge.comment_on_a_line(pull, f"{PHRASE} here")
        self.forge.server.clock_offset += 1  # GitHub's times cannot order one second's comments.
        self.forge.comment(pull, "Thanks")
        self.decided()
        self.troupe.call("resume")
        event = self.event_of(self.await_runs()[0])
        self.assert_has(event["review"], state="changes_requested", body="No roof")
        self.assertEqual(
            [later["comment"]["body"] for later in event["joined"]], [f"{PHRASE} here"]
        )
        self.assertEqual([entry["body"] for entry in event["thread"]], [f"{PHRASE} here", "Thanks"])

    def test_a_repository_without_drafts_gets_a_marked_title(self):
        self.forge.has_drafts = False
        script = "echo half >shed; call_model; call_model"
        self.start_with_script(script, run={"model": "local/m1", "maxTurns": 1})
        self.forge.open_issue("A shed", labels=[LABEL])
        self.await_runs()
        self.assertEqual([pull.title for pull in self.forge.pulls()], ["[Draft] A shed"])


class AnAppsOwn(Dialect):
    forge_class = GitHubApp

    def test_a_token_is_kept_until_it_is_revoked(self):
        self.start_paused()
        for _ in range(2):
            self.assert_comments_fare({"owner": "fired"})
        self.assertEqual(len(self.forge.tokens), 1)
        self.forge.tokens.clear()
        self.assert_comments_fare({"owner": "fired"})
        self.assertEqual(len(self.forge.tokens), 1)

    def test_a_token_is_replaced_a_quarter_of_an_hour_before_it_expires(self):
        self.forge.token_life = 900 + 2
        self.start_paused()
        self.assert_comments_fare({"owner": "fired"})
        ((old, expiry),) = self.forge.tokens.items()
        until(lambda: time.time() > expiry - 900, "the token to grow old")
        self.forge.tokens[old] = 0  # The forge now complains if this token is used.
        self.assert_comments_fare({"owner": "fired"})
        self.assertEqual(len(self.forge.tokens), 2)


class GitLabsOwn(Dialect):
    forge_class = GitLab

    def test_who_may_trigger(self):
        self.forge.add_user("developer", DEVELOPER)
        self.forge.add_user("reporter", REPORTER)
        self.forge.add_user("expired", DEVELOPER, expires_at="2020-01-01")
        self.forge.add_user("blocked", DEVELOPER, state="blocked")
        self.forge.add_user("service", DEVELOPER, bot=True)
        self.start_paused()
        outcomes = dict.fromkeys(["reporter", "expired", "blocked"], "author-not-allowed")
        self.assert_comments_fare(outcomes | {"developer": "fired", "service": "bot"})

    def test_a_signature_holds_for_five_minutes(self):
        self.forge.use_signing_token()
        self.troupe.env |= self.forge.environment()
        self.start_paused()
        self.assert_comments_fare({"owner": "fired"})
        delivery, secret = self.forge.deliveries[-1], self.forge.secret
        self.assertEqual(self.forge.deliver(self.forge.with_secret(delivery, secret, age=310)), 401)
        self.assertEqual(self.forge.deliver(self.forge.with_secret(delivery, "a guess")), 401)

    def test_what_is_confidential_starts_nothing_and_reaches_no_job(self):
        self.start_with_script("true", run={"publish": "none"})
        self.forge.open_issue("A hole", labels=[LABEL], confidential=True)
        issue = self.forge.open_issue("A shed")
        self.forge.comment(issue, f"{PHRASE} between us", internal=True)
        self.assertEqual(set(self.outcomes()), {"unhandled-event"})
        self.forge.comment(issue, PHRASE)
        thread = self.event_of(self.await_runs()[0])["thread"]
        self.assertEqual([entry["body"] for entry in thread], [PHRASE])

    def test_a_label_and_an_approval_fire_but_not_a_new_title(self):
        self.start_paused(
            {"type": "pull_request", "action": ["update", "approved"], "any": [LABEL]}
        )
        pull = self.forge.open_pull("feature", {"shed": "walls"})
        self.forge.label(pull, LABEL)
        self.forge.retitle(pull, "Walls")
        self.forge.approve(pull)
        self.assertEqual(self.outcomes()[1:], ["fired", "unhandled-event", "fired"])


class AzuresOwn(Dialect):
    forge_class = Azure

    def test_who_may_trigger(self):
        self.forge.add_user("admin", "Project Administrators")
        self.forge.add_user("namesake", "Readers", display_name="Owner <owner@example.org>")
        self.forge.add_user("pipeline", "Contributors", kind="svc")
        self.start_paused()
        outcomes = {"admin": "fired", "namesake": "author-not-allowed", "pipeline": "bot"}
        self.assert_comments_fare(outcomes)

    def test_labels_are_looked_up_and_no_other_update_is_a_push(self):
        self.start_paused({"type": "pull_request", "action": ["updated"], "any": [LABEL]})
        pull = self.forge.open_pull("feature", {"shed": "walls"})
        self.forge.label(pull, LABEL)
        self.forge.add_reviewer(pull)
        self.assert_last("author-unknown")
        self.forge.push("feature", {"shed": "bricks"})
        self.assert_last("fired")
        self.forge.add_reviewer(pull, by=STRANGER)
        self.assert_last("duplicate")
        self.forge.vote(pull)
        self.assert_last("no-matching-trigger")
        self.forge.server.clock_offset = 11 * 60
        self.forge.add_reviewer(pull, by=STRANGER)
        self.assert_last("author-unknown")

    def test_a_job_goes_without_a_thread_that_is_too_large(self):
        self.start_with_script("true", run={"publish": "comment"})
        self.troupe.call("pause")
        pull = self.forge.open_pull("feature", {"shed": "walls"})
        self.forge.fill_thread(pull, ["Me too"] * 15_000)
        self.troupe.call("resume")
        (record,) = self.await_runs()
        self.assertEqual(record["state"], "completed")
        event = self.event_of(record)
        self.assertEqual(event["thread"], [])
        self.assertIn("is too large", event["threadError"])
        self.await_comment(pull, "**Done.**")

    def test_a_quotation_in_html_is_still_a_quotation(self):
        self.start_paused()
        issue = self.forge.open_issue("A shed")
        self.forge.comment_in(issue, f"<blockquote>{PHRASE}</blockquote><div>No.</div>", "html")
        self.assert_last("no-matching-trigger")
