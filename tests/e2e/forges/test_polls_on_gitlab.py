"""Tests what a poll must know of GitLab's own ways."""

from harness.forges.base import STRANGER
from harness.forges.case import LABEL, PHRASE
from harness.forges.gitlab import DEVELOPER, GitLab
from harness.forges.polls import Polls
from harness.forges.pulls import ON_COMMENT, ON_LABEL, ON_PUSH, Pulls
from harness.forges.server import Response
from harness.model import ModelTest
from harness.waiting import until

ON_REVIEW = {"type": "pull_request", "id": "reviewed", "action": ["review_submitted"]}


class GitLabPolls(Polls, Pulls):
    forge_class = GitLab

    def start_idle(self, *events):
        self.start(*(self.scripted(on, "true", publish="none") for on in events))


class AloneOnGitLab(GitLabPolls, ModelTest):
    def test_a_comment_that_leaves_the_time_before_the_watch_fires(self):
        self.forge.create_repository({"shed": "a\n"})
        issue = self.forge.open_issue("A shed")
        self.forge.age(issue, 10)
        self.start_with_model("ok", triggers=[self.scripted(ON_COMMENT, "true")])
        before = self.forge.items[issue].updated_at
        self.ask(issue)
        self.assertEqual(self.forge.items[issue].updated_at, before)
        self.await_outcome("fired")

    def test_nothing_confidential_is_found_and_no_comment_passes_for_gitlabs_note(self):
        self.start_idle(ON_LABEL, ON_COMMENT, ON_REVIEW)
        self.forge.open_issue("A hole", labels=[LABEL], confidential=True)
        pull = self.forge.open_pull("feature", {"fence": "a"})
        self.forge.comment(pull, f"{PHRASE} between us", internal=True)
        self.forge.comment(pull, "approved this merge request")
        self.assertEqual(self.outcomes(), ["no-matching-trigger"] * 2)

    def test_a_service_account_is_a_bot(self):
        self.forge.add_user("service", DEVELOPER, bot=True)
        self.start_idle(ON_LABEL)
        self.forge.label(self.forge.open_issue("A shed"), LABEL, by="service")
        self.await_outcome("bot")

    def test_a_strangers_new_title_or_ticked_box_voids_a_label(self):
        self.start_idle(ON_LABEL)
        issues = [self.forge.open_issue("A shed", "- [ ] Paint", by=STRANGER) for _ in range(2)]

        def deeds():
            for issue in issues:
                self.forge.label(issue, LABEL)
            self.forge.update(issues[0], STRANGER, title="A fire")
            self.forge.edit_text(issues[1], "- [x] Paint\n\nThen burn it.", by=STRANGER)
            tick = "marked the checklist item **Paint** as completed"
            self.forge.items[issues[1]].notes[-1]["body"] = tick

        self.unheard(deeds)
        self.await_outcome("changed-since", 2)
        self.assert_quiet(0)

    def test_gitlabs_own_words_fire_and_a_push_without_a_note_has_its_pusher(self):
        self.start_idle(ON_PUSH | {"action": ["open", "update", "reopen", "approved"]})
        pull = self.forge.open_pull("feature", {"fence": "a"})
        self.await_runs(1)

        def push_without_a_note():
            self.forge.push("feature", {"fence": "b"})
            self.forge.items[pull].notes.clear()

        self.unheard(push_without_a_note)
        self.await_runs(2)
        self.forge.close_pull(pull)
        self.forge.reopen(pull)
        self.await_runs(3)
        self.forge.age(pull, 61)
        self.forge.approve(pull)
        self.assert_quiet(4)

    def test_a_project_without_issues_is_polled_for_its_merge_requests(self):
        self.forge.switched_off = ["issues"]
        self.start_idle(ON_PUSH)
        self.forge.open_pull("feature", {"fence": "a"})
        self.assert_quiet(1)

    def test_a_project_goes_by_its_present_name(self):
        self.forge_settings["repos"] = [self.forge.repository.upper()]
        self.forge.rename("Gadgets")
        self.start_idle(ON_LABEL)
        self.forge.open_issue("A shed", labels=[LABEL])
        self.assert_quiet(1)
        (fired,) = [it for it in self.decided() if it["decision"] == "fired"]
        self.assertIn("acme/tools/Gadgets", fired["subject"])


class BothWaysOnGitLab(GitLabPolls, ModelTest):
    """The merge request was last updated over a minute ago, and the webhook tells that time."""

    has_webhooks = True

    def setUp(self):
        super().setUp()
        self.start_idle(ON_REVIEW)
        self.pull = self.forge.open_pull("feature", {"fence": "a"})
        self.decided()

    def review_twice(self):
        for count, review in enumerate([self.forge.request_changes, self.forge.approve], 1):
            self.forge.age(self.pull, 7200)
            review(self.pull)
            self.await_runs(count)

    def fired_by_poll(self):
        fired = [it for it in self.decided() if it["decision"] == "fired"]
        return [it["event"].startswith("poll:") for it in fired]

    def test_a_poll_repeats_no_approval(self):
        answer, requests = self.forge.answer, self.forge.server.requests
        self.forge.answer = lambda request: (
            Response(200, []) if "updated_after" in request.query else answer(request)
        )
        self.review_twice()
        requests.clear()
        self.forge.answer = answer
        until(lambda: any(it.path.endswith("/versions") for it in requests), "a poll to read it")
        self.assert_quiet(2)
        self.assertEqual(self.fired_by_poll(), [False, False])

    def test_a_late_webhook_repeats_no_approval(self):
        self.forge.loses_webhook = lambda: True
        self.review_twice()
        self.forge.loses_webhook = lambda: False
        for delivery in self.forge.deliveries[-2:]:
            self.assertEqual(self.forge.deliver(delivery), 202)
        self.assert_quiet(2)
        self.assertEqual(self.fired_by_poll(), [True, True])
