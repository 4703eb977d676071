"""What keeps Troupe from setting itself off, from being misled, and from working against a stop."""

import sqlite3
from contextlib import closing

from harness.forges.base import OWNER, STRANGER
from harness.forges.case import LABEL, PHRASE
from harness.forges.pulls import (
    ON_CI,
    ON_COMMENT,
    ON_LABEL,
    ON_PUSH,
    SIGN,
    Pulls,
    action,
    remark,
    reply_to_each,
)
from harness.model import ModelTest
from harness.postgres import OnPostgres
from harness.waiting import until

FAULT = action("review", comments=[remark("fence", 1, "It rots.", blocking=True)])


class OwnLabels(Pulls, ModelTest):
    def start_labelling(self, script, on_label=ON_LABEL):
        self.start(
            self.scripted(ON_COMMENT, script, actions={"labels": ["*"]}),
            self.scripted(on_label, "true"),
        )

    def test_a_label_that_a_scoped_one_takes_off_fires_nothing(self):
        self.start_labelling(
            action("labels", add=["is/ready"]), ON_LABEL | {"none": ["is/blocked"]}
        )
        self.forge.define_labels("is/ready", "is/blocked", exclusive=True)
        self.ask(self.forge.open_issue("A shed", labels=[LABEL, "is/blocked"]))
        self.assert_quiet(1)
        self.assertEqual(self.forge.issues()[0].labels, {LABEL, "is/ready"})

    def test_a_label_that_is_added_twice_is_one_change(self):
        add = action("labels", add=[LABEL])
        self.start_labelling(add + action("labels", remove=[LABEL]) + add)
        self.forge.define_labels(LABEL)
        self.ask()
        self.assert_quiet(1)
        changes = [it.method for it in self.forge.server.requests if "/labels" in it.path]
        self.assertEqual(changes, ["POST"])

    def test_a_person_can_add_the_label_that_troupe_could_not(self):
        self.start_labelling(action("labels", add=[LABEL]))
        issue = self.ask()
        self.assertIn("create that label", self.await_runs()[0]["refusals"][0]["message"])
        self.forge.label(issue, LABEL)
        self.assert_has(self.await_runs(2)[1], trigger="labelled")


class Rounds(Pulls, ModelTest):
    def start_with_a_pull(self, rule):
        self.start(self.scripted(ON_COMMENT, f"test ! -e ledger || await go; {SIGN}"), rule)
        self.ask()
        self.await_runs()
        return self.forge.pulls()[0]

    def test_a_further_check_of_the_last_rounds_commit_brings_no_notice(self):
        pull = self.start_with_a_pull(self.scripted(ON_CI | {"maxRounds": 1}, "true"))
        self.forge.report_ci(self.head(pull.branch), "tests", "failure")
        self.await_runs(2)
        self.forge.report_ci(self.head(pull.branch), "lint", "success")
        self.await_outcome("duplicate")
        self.assertNotIn("has stopped", str(self.status_comments(pull.subject)))

    def test_one_for_a_commit_that_was_replaced_does_not_count(self):
        pull = self.start_with_a_pull(self.scripted(ON_CI | {"maxRounds": 1}, "true"))
        self.ask(pull.subject)
        self.board.await_notes("asked", 2)
        self.forge.report_ci(self.head(pull.branch), "tests", "failure")
        self.decided()
        self.board.open("go")
        self.assert_ended(self.await_runs(3)[2], "cancelled", "cancelled")
        self.forge.report_ci(self.head(pull.branch), "tests", "failure")
        self.assert_ended(self.await_runs(4)[3], "completed", "exit")

    def test_a_fork_with_one_of_troupes_commits_is_a_strangers(self):
        pull = self.start_with_a_pull(self.scripted(ON_CI | {"of": "pull-requests"}, "true"))
        self.forge.close_pull(pull.subject)
        self.forge.api("POST", "forks", {"name": self.forge.name}, STRANGER)
        copy = {"title": "Mine", "head": f"{STRANGER}:{pull.branch}", "base": "main"}
        self.forge.api("POST", "pulls", copy, STRANGER)
        self.forge.report_ci(self.head(pull.branch), "tests", "failure")
        self.await_outcome("author-not-allowed")
        self.await_runs(1)


class Stops(Pulls, ModelTest):
    def answer_with_503(self, words):
        """Fails each call whose path has the words, and returns the function that ends that."""
        answer = self.forge.answer
        outage = self.forge.outage_response
        self.forge.answer = lambda call: outage() if words in call.path else answer(call)
        return lambda: setattr(self.forge, "answer", answer)

    def test_it_holds_for_a_request_that_is_decided_later(self):
        self.start(self.scripted(ON_COMMENT, SIGN))
        pull = self.forge.open_pull("feature", {"fence": "a\n"})
        recover = self.answer_with_503("/reviews")
        self.forge.review_lines(pull, PHRASE, [])
        self.forge.comment(pull, f"{PHRASE} stop")
        until(lambda: self.troupe.json("deliveries")[0]["decision"] == "ignored", "the stop")
        recover()
        self.assertIn("asked to stop", self.decided()[-2]["message"])
        self.assertEqual(self.troupe.runs(), [])

    def test_it_holds_for_work_that_waits_to_be_pushed(self):
        script = f"await go; {SIGN}\n" + action("labels", add=["a"])
        self.start(self.scripted(ON_COMMENT, script, actions={"labels": ["a"]}))
        issue = self.ask()
        (run,) = self.board.await_notes("asked")
        recover = self.answer_with_503(".git/")
        self.board.open("go")
        until(lambda: self.troupe.show(run)["state"] == "completed", "the job's end")
        self.forge.comment(issue, f"{PHRASE} stop")
        (record,) = self.await_runs()
        recover()
        self.assertIn("stopped", record["refusals"][0]["message"])
        self.assertEqual((record["changes"]["state"], self.forge.pulls()), ("kept", []))


class Reviews(Pulls, ModelTest):
    def open_fence(self):
        return self.forge.open_pull("feature", {"fence": "a\nb\n"})

    def test_a_stranger_can_neither_suppress_one_nor_mend_its_status(self):
        keys = {"publish": "comment", "status": "review"}
        self.start(
            self.scripted(ON_PUSH, f"await go; {FAULT}", **keys),
            self.scripted(ON_COMMENT | {"authors": "anyone"}, action("review"), **keys),
        )
        pull = self.open_fence()
        (run,) = self.board.await_notes("review")
        self.forge.comment(pull, f"<!-- troupe:action:{run}:1 -->\nFine.", by=STRANGER)
        self.board.open("go")
        self.await_runs()
        self.assertEqual(len(self.own_remarks(pull)), 1)
        self.forge.comment(pull, PHRASE, by=STRANGER)
        self.await_runs(2)
        self.assertEqual(self.forge.statuses(self.head("feature")), {"review": "failure"})

    def test_the_commit_before_a_push_that_joins_does_not_stay_pending(self):
        self.start(self.scripted(ON_PUSH, action("review"), publish="comment", status="review"))
        self.troupe.call("pause")
        self.open_fence()
        first = self.head("feature")
        until(lambda: self.forge.statuses(first), "a pending status")
        second = self.forge.push("feature", {"fence": "c"})
        self.decided()
        self.troupe.call("resume")
        self.await_runs()
        statuses = [self.forge.statuses(commit)["review"] for commit in (first, second)]
        self.assertEqual(statuses, ["failure", "success"])

    def test_a_remark_on_a_line_that_has_changed_is_not_resolved_with_an_old_one(self):
        self.start(self.scripted(ON_COMMENT, "true"))
        pull = self.open_fence()
        self.forge.review_lines(pull, "", [("fence", 1, "Old")])
        with closing(sqlite3.connect(self.forge.folder / "data/gitea.db")) as store, store:
            store.execute("UPDATE comment SET resolve_doer_id = poster_id WHERE content = 'Old'")
        self.forge.push("feature", {"fence": "c\nb\n"})
        self.forge.review_lines(pull, "", [("fence", 1, PHRASE)])
        threads = self.event_of(self.await_runs()[0])["threads"]
        self.assertEqual([it["resolved"] for it in threads], [True, False])

    def test_a_lent_token_does_not_publish_its_owners_pending_review(self):
        self.forge.use_token(OWNER)
        self.troupe.env |= self.forge.environment()
        self.start(self.scripted(ON_COMMENT, reply_to_each("Done.", False)))
        pull = self.open_fence()
        self.forge.review_lines(pull, "", [("fence", 1, "Why?")])
        unsent = [{"path": "fence", "new_position": 2, "body": "Unsent"}]
        reviews = f"pulls/{pull.number}/reviews"
        self.forge.api("POST", reviews, {"event": "PENDING", "body": "x", "comments": unsent})
        self.ask(pull)
        self.assertIn("pending review", self.await_runs()[0]["refusals"][0]["message"])
        self.assertEqual(self.forge.api("GET", reviews)[-1]["state"], "PENDING")


class Others(Pulls, ModelTest):
    def test_a_further_assignee_fires_no_rule_for_the_first(self):
        on = {"type": "issue", "id": "given", "action": ["assigned"], "assignees": ["troupe"]}
        self.start(self.scripted(on, "sleep 1"))  # The forge counts in whole seconds.
        issue = self.forge.open_issue("A shed")
        self.forge.api("PATCH", f"issues/{issue.number}", {"assignees": ["troupe"]})
        self.await_runs()
        self.forge.api("PATCH", f"issues/{issue.number}", {"assignees": ["troupe", OWNER]})
        until(
            lambda: [it["event"] for it in self.decided()].count("issues") == 3,
            "the second assignment",
        )
        self.assert_quiet(1)

    def test_actions_for_a_forge_that_was_renamed_are_given_up(self):
        script = "await go; " + action("labels", add=["a"])
        self.start(self.scripted(ON_COMMENT, script, actions={"labels": ["a"]}))
        self.ask()
        self.board.await_notes("asked")
        self.troupe.settings["forges"] = {"other": self.forge.settings() | {"type": "forgejo"}}
        self.troupe.configure()
        self.troupe.call("reload")
        self.board.open("go")
        self.assertIn("Not all actions", self.await_runs()[0]["changes"]["message"])


class OnPostgreSql(OnPostgres, OwnLabels, Rounds, Stops):
    long = True
