"""What only GitHub does with reviews, CI, permissions and attachments."""

from harness.forges.base import STRANGER
from harness.forges.case import LABEL, PHRASE
from harness.forges.github import GitHub
from harness.forges.github_app import GitHubApp
from harness.forges.pulls import (
    ON_CI,
    ON_COMMENT,
    ON_LABEL,
    ON_PUSH,
    SHED,
    SIGN,
    Pulls,
    action,
    remark,
    reply_to_each,
)
from harness.model import ModelTest

ON_REVIEW = {"type": "pull_request", "id": "reviewed", "action": ["review_submitted"]}
ON_ANY_CI = ON_CI | {"of": "pull-requests"}
REVIEW = action("review", summary="One fault.", comments=[remark("fence", 2, "It is loose.")])


class WithAToken(Pulls, ModelTest):
    forge_class = GitHub

    def test_a_review_is_the_same_run_if_its_remarks_come_first(self):
        self.forge.announces_remarks_first = True
        self.start(
            self.scripted(ON_REVIEW | {"reviewState": ["changes_requested"]}, "true"),
            self.scripted(ON_COMMENT, "true"),
        )
        pull = self.forge.open_pull("feature", {"fence": SHED})
        remarks = [("fence", 1, f"{PHRASE} sand it"), ("fence", 2, "And this.")]
        self.forge.review_lines(pull, "Too rough.", remarks, state="changes_requested")
        (record,) = self.assert_quiet(1)
        self.assertEqual(record["trigger"], "reviewed")
        (request,) = self.event_of(record)["requests"]
        said = ["Too rough.", f"{PHRASE} sand it", "And this."]
        self.assertEqual([it["body"] for it in request["comments"]], said)

    def test_a_reply_in_a_thread_starts_a_run_and_can_stop_it(self):
        self.start(self.scripted(ON_COMMENT, "hang"))
        pull = self.forge.open_pull("feature", {"fence": SHED})
        self.forge.review_lines(pull, "", [("fence", 3, "Why oak?")], by=STRANGER)
        for count, remarks_first in enumerate((False, True), 1):
            self.forge.announces_remarks_first = remarks_first
            self.forge.reply_in_thread(pull, f"{PHRASE} explain")
            self.board.await_notes("ready", count)
            self.forge.reply_in_thread(pull, f"{PHRASE} stop")
            record = self.assert_quiet(count)[-1]
            self.assert_ended(record, "cancelled", "cancelled")
            self.assert_has(self.event_of(record)["comment"], line=3, body=f"{PHRASE} explain")

    def test_threads_are_resolved_on_any_page_and_own_replies_fire_nothing(self):
        self.forge.page_size = 2
        script = "sed -i 's/^plank 1$/oak 1/' fence\n" + reply_to_each("Done.", True)
        self.start(self.scripted(ON_REVIEW, script))
        pull = self.forge.open_pull("feature", {"fence": SHED})
        self.forge.review_lines(pull, "", [("fence", line, "Oak?") for line in (1, 2, 3)])
        self.assertEqual(self.assert_quiet(1)[0]["refusals"], [])
        self.assertEqual([it.resolved for it in self.forge.remarks(pull)], [True] * 6)
        self.forge.review(pull, "approved", "Good.")
        threads = self.event_of(self.await_runs(2)[1])["threads"]
        seen = [(it["line"], it["resolved"], len(it["comments"])) for it in threads]
        self.assertEqual(seen, [(1, True, 2), (2, True, 2), (3, True, 2)])

    def test_remarks_that_github_cannot_place_go_into_the_summary_once(self):
        self.forge.hidden_diffs = ["fence"]
        self.start(self.scripted(ON_PUSH, REVIEW, publish="comment"))
        pull = self.forge.open_pull("feature", {"fence": SHED})
        self.assertEqual(self.await_runs()[0]["refusals"], [])
        self.forge.push("feature", {"gate": "a"})
        self.await_runs(2)
        first, second = self.forge.summaries(pull)
        self.assertRegex(first, r"(?s)One fault.*`fence`, line 2.*It is loose")
        self.assertNotIn("It is loose", second)
        self.assertEqual(self.forge.remarks(pull), [])

    def test_a_label_that_is_taken_off_a_pull_request_stops_its_run(self):
        self.start(self.scripted(ON_PUSH | {"action": ["labeled"], "any": [LABEL]}, "hang"))
        pull = self.forge.open_pull("feature", {"fence": "a"})
        self.forge.label(pull, LABEL)
        self.board.await_notes("ready")
        self.forge.unlabel(pull, LABEL)
        self.assert_ended(self.assert_quiet(1)[0], "cancelled", "cancelled")

    def test_an_issue_that_is_opened_with_labels_fires_each_rule_once(self):
        self.start(
            self.scripted(ON_LABEL, "true"),
            self.scripted({"type": "issue", "id": "new", "action": ["opened"]}, "true"),
        )
        self.forge.open_issue("A shed", labels=["bug", LABEL, "urgent"])
        fired = [it["trigger"] for it in self.decided() if it["run"] and not it["reason"]]
        self.assertEqual(sorted(fired), ["labelled", "new"])

    def test_a_fine_grained_token_reads_actions_and_statuses_but_no_check_runs(self):
        self.forge.scopes = None
        self.start(self.scripted(ON_ANY_CI, "true"))
        self.forge.open_pull("feature", {"fence": "a"})
        commit = self.head("feature")
        self.forge.report_status(commit, "jenkins", "pending")
        self.forge.report_ci(commit, "tests", "failure", "The gate sticks.\n")
        self.forge.report_check_run(commit, "coverage", "failure", "It fell.")
        self.assert_quiet(0)
        self.forge.report_status(commit, "jenkins", "error", "No disk")
        failed = self.event_of(self.await_runs()[0])["failedChecks"]
        self.assertEqual(
            [(it["name"], it["log"]) for it in failed],
            [("tests / build", "The gate sticks.\n"), ("jenkins", "")],
        )

    def test_a_public_repositorys_image_is_fetched_without_the_token(self):
        self.forge.public = True
        self.start(self.scripted(ON_COMMENT, 'cp /job/forge/images/* "$board"'))
        issue = self.forge.open_issue("A shed")
        self.forge.attach(issue, b"GIF89a shed")
        self.ask(issue)
        self.await_runs()
        self.assertEqual((self.board.folder / "1.gif").read_bytes(), b"GIF89a shed")


class AsAnApp(Pulls, ModelTest):
    forge_class = GitHubApp

    def test_the_report_of_another_apps_check_is_its_log(self):
        self.start(self.scripted(ON_ANY_CI, "true"))
        self.forge.open_pull("feature", {"fence": "a"})
        self.forge.report_check_run(self.head("feature"), "coverage", "failure", "It fell.")
        (failed,) = self.event_of(self.assert_quiet(1)[0])["failedChecks"]
        self.assertEqual((failed["name"], failed["log"].strip()), ("coverage", "It fell."))

    def test_without_the_permissions_for_ci_all_else_works(self):
        for permission in ("actions", "checks", "statuses"):
            del self.forge.permissions[permission]
        self.start(
            self.scripted(ON_ANY_CI, "true"),
            self.scripted(ON_COMMENT, f"{SIGN}\n{REVIEW}", status="review"),
        )
        pull = self.forge.open_pull("feature", {"fence": SHED})
        self.forge.report_ci(self.head("feature"), "tests", "failure")
        self.assert_has(self.decided()[-1], reason="lookup-failed")
        self.assertIn("Actions and Commit statuses", self.decided()[-1]["message"])
        self.ask(pull)
        self.assert_has(self.await_runs()[0]["changes"], state="published")
        self.assertEqual([it.line for it in self.own_remarks(pull)], [2])
        self.await_comment(pull, "The commit status could not be set")
