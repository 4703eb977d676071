"""What polls cost on GitHub, and what they do where GitHub tells little or tells it late."""

from harness.forges.base import STRANGER
from harness.forges.case import LABEL, PHRASE
from harness.forges.github import GitHub
from harness.forges.polls import Polls
from harness.forges.pulls import ON_COMMENT, ON_LABEL, SHED, SIGN, Pulls
from harness.forges.storm import Storm
from harness.model import ModelTest
from harness.waiting import until


class GitHubsPolls(Polls, Pulls, ModelTest):
    forge_class = GitHub

    def start_idle(self, *events):
        self.start(*(self.scripted(on, "true", publish="none") for on in events))

    def test_a_quiet_repository_costs_one_free_request(self):
        self.start_idle(ON_LABEL)
        self.await_polls()
        seen, charged = len(self.forge.server.requests), self.forge.rate.charged.total()
        self.await_polls(3)
        (call,) = {(it.path, it.query_text) for it in self.forge.server.requests[seen:]}
        self.assertEqual(call[0], "/api/v3/repos/acme/widgets/issues")
        self.assertEqual(self.forge.rate.charged.total(), charged)

    def test_polls_stop_at_a_quarter_of_the_limit_and_a_run_still_publishes(self):
        self.forge.rate.limit = 120
        wait = 'note ready; until [ -e "$board/go" ]; do sleep 0.05; done'
        self.start(self.scripted(ON_LABEL, f"{wait}\n{SIGN}"))
        issue = self.forge.open_issue("A shed", labels=[LABEL])
        self.board.await_notes("ready")
        self.await_comment(issue, "")
        for _ in range(120):
            self.forge.open_issue("Noise")
        until(lambda: "share of the rate limit" in self.poller(), "polls to pause")
        (self.board.folder / "go").touch()
        self.assert_has(self.await_runs()[0]["changes"], state="published")
        self.await_comment(issue, "**Done.**")
        paths = [it.path for it in self.forge.server.requests]
        self.assertIn(len({it for it in paths if it.endswith("/timeline")}), range(10, 31))
        self.assertLess(self.forge.rate.charged["core"], 70)

    def test_a_lone_reply_in_a_thread_fires(self):
        self.start_idle(ON_COMMENT)
        pull = self.forge.open_pull("feature", {"fence": SHED})
        self.forge.review_lines(pull, "", [("fence", 3, "Why oak?")], by=STRANGER)
        self.forge.reply_in_thread(pull, f"{PHRASE} explain")
        (record,) = self.assert_quiet(1)
        self.assert_has(self.event_of(record)["comment"], line=3, body=f"{PHRASE} explain")

    def test_labels_that_the_timeline_shows_late_fire_once(self):
        self.start_idle(ON_LABEL)
        self.forge.storm = Storm()
        self.forge.storm.strikes = lambda *_: False  # Only the lag is left.
        self.forge.open_issue("A shed", labels=[LABEL])
        self.await_runs()
        self.await_polls(3)
        self.assert_quiet(1)
        self.assertEqual(self.outcomes().count("fired"), 1)

    def test_a_push_to_a_hidden_fork_voids_only_the_requests_before_it(self):
        self.forge.is_fork_hidden = True
        self.start_idle(ON_COMMENT)
        pull = self.forge.open_pull("theirs", {"fence": "a"}, fork=True)

        def deeds():
            self.forge.comment(pull, PHRASE)
            self.forge.push("theirs", {"fence": "b"}, fork=True)

        self.unheard(deeds)
        self.await_outcome("changed-since")
        self.next_second()
        self.forge.comment(pull, PHRASE)
        self.assert_quiet(1)

    def test_a_strangers_new_title_or_unlisted_edit_voids_a_request(self):
        self.start_idle(ON_LABEL)
        for count, edit in enumerate((self.forge.retitle, self.forge.edit_text), 1):
            self.forge.has_graphql = edit == self.forge.retitle
            issue = self.forge.open_issue("A shed", by=STRANGER)
            self.troupe.stop_node()
            self.forge.label(issue, LABEL)
            self.next_second()
            self.next_second()
            edit(issue, "Burn it.", by=STRANGER)
            self.troupe.start_node()
            self.await_outcome("changed-since", count)
        self.assert_quiet(0)
