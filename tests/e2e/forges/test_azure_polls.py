"""Tests what only Azure DevOps needs of a poll."""

from harness.forges.azure import Azure
from harness.forges.base import STRANGER
from harness.forges.case import LABEL, PHRASE
from harness.forges.polls import Polls
from harness.forges.pulls import FILES, ON_COMMENT, ON_LABEL, ON_PUSH, Pulls
from harness.model import ModelTest

DAY = 24 * 3600


class PollsOnAzure(Polls, Pulls, ModelTest):
    forge_class = Azure

    def idle(self, on):
        return self.scripted(on, "true", publish="none")

    def reads_of(self, pull):
        path = f"/pullRequests/{pull.number}/threads"
        return sum(it.path.endswith(path) for it in self.forge.server.requests)

    def test_a_quiet_pull_request_rests_until_anything_could_move_the_cursor(self):
        self.forge.create_repository(FILES)
        self.forge.server.clock_offset = -3 * DAY
        quiet = self.forge.open_pull("old", {"fence": "a"})
        self.forge.server.clock_offset = 0
        self.start_with_model("ok", triggers=[self.idle(ON_COMMENT)])
        self.await_polls(3)
        self.assertEqual(self.reads_of(quiet), 1)
        self.ask(quiet)
        self.forge.open_pull("new", {"gate": "a"})
        self.assert_has(self.assert_quiet(1)[0], trigger="asked")

    def test_votes_and_reactivations_fire_and_a_closed_pull_request_is_heard(self):
        actions = {"action": ["review_submitted", "reopened"]}
        self.start(self.idle(ON_PUSH | actions), self.idle(ON_COMMENT))
        pull = self.forge.open_pull("feature", {"fence": "a"})
        self.forge.vote(pull, by=STRANGER)
        self.forge.vote(pull, vote=-5)
        self.await_runs(1)
        self.await_outcome("author-not-allowed")
        self.forge.close_pull(pull)
        self.next_second()
        self.ask(pull)
        self.await_runs(2)
        self.forge.reopen_pull(pull)
        triggers = [record["trigger"] for record in self.assert_quiet(3)]
        self.assertEqual(triggers, ["review", "asked", "review"])

    def test_a_tag_is_found_past_the_first_page_of_a_history(self):
        self.start(self.idle(ON_LABEL))

        def deeds():
            issue = self.forge.open_issue("A shed")
            for number in range(self.forge.page_size):
                self.forge.save(issue, {"Microsoft.VSTS.Common.StackRank": str(number)})
            self.forge.label(issue, LABEL)

        self.unheard(deeds)
        self.assert_quiet(1)


class BothWaysOnAzure(Polls, Pulls, ModelTest):
    forge_class = Azure
    has_webhooks = True

    def test_each_deed_is_one_run_whatever_case_the_config_has(self):
        self.forge_settings["repos"] = [self.forge.repository.upper()]
        given = {"type": "issue", "id": "given", "action": ["assigned"]}
        voted = ON_PUSH | {"action": ["review_submitted"]}
        rules = (ON_LABEL, ON_COMMENT, given, voted)
        self.start(*(self.scripted(on, "true", publish="none") for on in rules))
        self.troupe.call("pause")
        to_owner = {"System.AssignedTo": self.forge.users["owner"]}
        self.forge.open_issue("A shed", labels=[LABEL], fields=to_owner)
        pull = self.forge.open_pull("feature", {"fence": "a\n"})
        self.forge.vote(pull)
        self.forge.review_lines(pull, PHRASE, [("fence", 1, f"{PHRASE} sand it")])
        self.await_outcome("fired", 4)
        fired = [it for it in self.decided() if it["decision"] == "fired"]
        triggers = sorted(it["trigger"] for it in fired)
        self.assertEqual(triggers, ["asked", "given", "labelled", "review"])
