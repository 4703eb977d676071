"""What every forge must do alike with reviews, CI, conflicts, labels and issues."""

import json
from dataclasses import replace

from harness.forges.azure import Azure
from harness.forges.base import STRANGER
from harness.forges.case import LABEL, PHRASE
from harness.forges.gitea import Gitea
from harness.forges.github import GitHub
from harness.forges.github_app import GitHubApp
from harness.forges.gitlab import GitLab
from harness.forges.polls import Polls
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
from harness.forges.storm import Storm
from harness.model import ModelTest
from harness.waiting import until

PNG = b"\x89PNG\r\n\x1a\n" + bytes(range(256))
ROTTEN = SHED.replace("plank 20\n", "rotten 20\n")
FAULTS = [
    remark("shed", 20, "This plank is rotten.", blocking=True, suggestion="// plank 20"),
    remark("shed", 22, "These two could be oak.", startLine=21),
    remark("shed", 2, "The door is here."),
]
REVIEW = f"""if grep -q rotten shed; then
        line=$(grep -n rotten shed | cut -d: -f1)
        {action("review", summary="One fault.", comments=FAULTS)}
        sed -i "s/: 20,/: $line,/" "$TROUPE_OUTBOX/action-1.json"
    else {action("review", summary="It stands.")} fi
    /job/forge/check-action"""


class Conformance(Pulls):
    def test_an_issue_goes_from_its_label_to_a_merge(self):
        describe = action("pull-request", title="Paint the shed", body="It is red now.")
        self.start(
            self.scripted(ON_LABEL, f"sed -i 's/^plank 1$/red 1/' shed; {describe}"),
            self.scripted(ON_CI, SIGN),
            self.scripted(ON_COMMENT, "sed -i s/red/green/ shed\n" + reply_to_each("Green.", True)),
            self.scripted(
                {"type": "conflict", "id": "clash"},
                "git merge origin/main || git checkout --ours shed; git add shed",
            ),
        )
        self.forge.open_issue("A shed", "It needs paint.", labels=[LABEL])
        self.await_runs()
        (pull,) = self.forge.pulls()
        self.assertEqual(pull.title, "Paint the shed")
        self.assertIn("It is red now.", pull.body)

        first = self.head(pull.branch)
        self.forge.report_ci(first, "lint", "pending")
        self.forge.report_ci(first, "tests", "failure", "The door sticks.\n")
        self.assert_quiet(1)
        self.forge.report_ci(first, "lint", "success")
        event = self.event_of(self.await_runs(2)[1])
        (failed,) = event["failedChecks"]
        self.assertIn("tests", failed["name"])
        self.assertIn(
            "The door sticks.", failed["log" if self.forge.has_ci_logs else "description"]
        )
        self.assert_has(event["issue"], number=1, body="It needs paint.")
        self.assertEqual(event["requests"], [])

        self.forge.review_lines(pull.subject, "", [("shed", 1, f"{PHRASE} make it green")])
        event = self.event_of(self.await_runs(3)[2])
        self.assert_has(event["comment"], path="shed", line=1, resolved=False)
        self.assertIn("+red 1", event["comment"]["hunk"])
        self.assertEqual(event["requests"][0]["comments"], [event["comment"]])
        _, answer = self.forge.remarks(pull.subject)
        self.assert_has(
            vars(answer), path="shed", line=1, by_troupe=True, resolved=self.forge.can_resolve
        )
        self.assertIn("Green.", answer.body)

        main = self.forge.push("main", {"shed": SHED.replace("plank 1\n", "blue 1\n")})
        records = self.await_runs(4)
        self.assertEqual(self.event_of(records[3])["conflicts"], ["shed"])
        self.assertEqual([record["refusals"] for record in records], [[]] * 4)
        self.assert_quiet(4)
        self.assertNotEqual(self.head(pull.branch), main)
        self.forge.merge_pull(pull.subject)
        self.assertTrue(self.forge.git.files("main")["shed"].startswith("green 1"))
        self.assertEqual(len(self.forge.pulls()), 1)

    def test_a_review_stands_on_its_lines_sets_a_status_and_repeats_nothing(self):
        self.start(
            self.scripted(ON_PUSH, f"await go; {REVIEW}", publish="comment", status="review"),
            self.scripted(ON_CI | {"of": "pull-requests"}, SIGN),
            self.scripted(
                {"type": "pull_request", "id": "reviewed", "action": ["review_submitted"]}, SIGN
            ),
        )
        pull = self.forge.open_pull("feature", {"shed": ROTTEN})
        first = self.head("feature")
        until(lambda: self.forge.statuses(first) == {"review": "pending"}, "a pending status")
        self.board.open("go")
        self.assertEqual(self.await_runs()[0]["refusals"], [])
        self.assertEqual(self.forge.statuses(first), {"review": "failure"})
        rotten, oak = self.own_remarks(pull)
        self.assertEqual([(it.path, it.line) for it in (rotten, oak)], [("shed", 20), ("shed", 22)])
        self.assertRegex(rotten.body, r"(?s)is rotten.*```suggestion\S*\n// plank 20\n```")
        (summary,) = self.forge.summaries(pull)
        self.assertRegex(summary, r"(?s)One fault.*line 2:.*The door is here")

        second = self.forge.push("feature", {"shed": "a sign\n" + ROTTEN})
        self.await_runs(2)
        self.assertEqual(self.forge.statuses(second), {"review": "failure"})
        self.assertNotIn("The door", self.forge.summaries(pull)[1])
        third = self.forge.push("feature", {"shed": "a sign\n" + SHED})
        self.assert_quiet(3)
        self.assertEqual(self.forge.statuses(third), {"review": "success"})
        self.assertEqual((len(self.own_remarks(pull)), len(self.forge.summaries(pull))), (2, 3))

    def test_a_review_with_many_remarks_is_one_run_that_sees_them_all(self):
        self.start(
            self.scripted(ON_COMMENT, 'cp /job/forge/pull-request.diff "$board"'),
            self.scripted(
                {"type": "pull_request", "id": "reviewed", "action": ["review_submitted"]}, "true"
            ),
        )
        pull = self.forge.open_pull("feature", {"fence": SHED})
        remarks = [("fence", line, f"{PHRASE} sand {line}") for line in range(1, 31)]
        self.forge.review_lines(pull, "", remarks)
        (record,) = self.assert_quiet(1)
        threads = self.event_of(record)["threads"]
        seen = [(it["path"], it["line"], it["comments"][0]["body"]) for it in threads]
        self.assertEqual(sorted(seen), remarks)
        self.assertIn("+plank 40", (self.board.folder / "pull-request.diff").read_text())

    def test_ci_that_never_passes_costs_two_runs_until_a_person_asks(self):
        self.start(self.scripted(ON_COMMENT, SIGN), self.scripted(ON_CI, SIGN))
        self.ask()
        self.await_runs()
        (pull,) = self.forge.pulls()
        for count in (2, 3, 3):
            for name in ("tests", "lint"):
                self.forge.report_ci(self.head(pull.branch), name, "failure")
            self.await_runs(count)
        self.await_outcome("max-rounds")
        self.decided()
        notices = [text for text in self.status_comments(pull.subject) if "has stopped" in text]
        self.assertEqual((len(notices), len(self.board.runs("red"))), (1, 2))
        self.forge.comment(pull.subject, PHRASE, by=STRANGER)
        self.forge.report_ci(self.head(pull.branch), "docs", "failure")
        self.assert_quiet(3)
        self.ask(pull.subject)
        self.await_runs(4)
        self.forge.report_ci(self.head(pull.branch), "tests", "failure")
        self.await_runs(5)

    def test_ci_of_other_pull_requests_counts_only_if_a_writer_has_pushed(self):
        self.start(
            self.scripted(ON_CI, "true"),
            self.scripted({"type": "ci", "id": "any", "of": "pull-requests"}, "true"),
        )
        self.forge.open_pull("theirs", {"fence": "a"}, fork=True)
        self.forge.report_ci(
            self.forge.push("theirs", {"fence": "b"}, fork=True), "tests", "failure"
        )
        until(lambda: {"author-not-allowed", "author-unknown"} & set(self.outcomes()), "a refusal")
        self.forge.open_pull("ours", {"fence": "c"})
        self.forge.report_ci(self.head("ours"), "tests", "failure")
        self.assert_has(self.assert_quiet(1)[0], trigger="any")

    def test_a_red_default_branch_gets_one_pull_request_at_a_time(self):
        self.start(self.scripted(ON_CI | {"of": "default-branch"}, SIGN))
        self.forge.report_ci(self.head("main"), "tests", "failure")
        (record,) = self.await_runs()
        self.assertIn("tests", self.event_of(record)["failedChecks"][0]["name"])
        self.assertEqual([pull.branch for pull in self.forge.pulls()], ["troupe/red"])
        self.forge.report_ci(self.forge.push("main", {"fence": "a"}), "tests", "failure")
        self.await_outcome("rule-skipped")
        self.await_runs(1)

    def test_a_strangers_issue_is_labelled_and_that_fires_no_rule(self):
        script = (
            SIGN
            + "\n"
            + action("labels", add=["kind:bug", LABEL])
            + action("labels", add=["admin"])
        )
        script += action("issue", title="Spam") + "report 'It is a bug.'"
        on = {"type": "issue", "id": "triage", "action": ["opened"], "authors": "anyone"}
        labels = {"labels": ["kind:*", LABEL]}
        self.start(
            self.scripted(on, script, publish="comment", actions=labels),
            self.scripted(ON_LABEL, "true"),
        )
        self.forge.define_labels("kind:bug", "admin", LABEL)
        issue = self.forge.open_issue("It leaks", by=STRANGER)
        (record,) = self.assert_quiet(1)
        self.assertEqual([it["reason"] for it in record["refusals"]], ["action-not-allowed"] * 2)
        self.assertEqual([it.labels for it in self.forge.issues()], [{"kind:bug", LABEL}])
        self.assertIn("It is a bug.", self.status_comments(issue)[0])
        self.assertEqual((self.event_of(record)["requests"], self.forge.pulls()), ([], []))
        self.forge.unlabel(issue, LABEL)
        self.forge.label(issue, LABEL)
        self.assert_has(self.await_runs(2)[1], trigger="labelled")

    def test_a_rule_keeps_one_report_up_to_date(self):
        script = action("issue", title="Report", labels=["report"], body="RUN")
        script += """sed -i "s/RUN/$PF_TASK_ID/" "$TROUPE_OUTBOX/action-1.json"
            cp /job/forge/issues.json /job/forge/pull-requests.json "$board" """
        run = {
            "repository": self.forge.repository,
            "task": "Report.",
            "context": ["issues", "pullRequests"],
        }
        weekly = {"type": "cron", "id": "weekly", "pattern": "0 0 1 1 *"}
        self.start(
            self.scripted(weekly, script, actions={"issues": 1, "labels": ["report"]}, **run),
            self.scripted(
                {"type": "issue", "id": "new", "action": ["opened"], "phrase": "Report"}, "true"
            ),
            self.scripted({"type": "label", "id": "reported", "any": ["report"]}, "true"),
        )
        self.forge.define_labels("report")
        self.forge.close_issue(self.forge.open_issue("Old"))
        self.forge.open_pull("feature", {"fence": "a"})
        runs = [self.troupe.json("run", "--trigger", "weekly")[0]["id"] for _ in range(2)]
        _, issue = self.forge.issues()
        self.assert_has(vars(issue), title="Report", labels={"report"}, is_open=True)
        self.assertIn(runs[1], issue.body)
        self.assertNotIn(runs[0], issue.body)
        for name, items in {
            "issues": [("Report", "open"), ("Old", "closed")],
            "pull-requests": [("A change", "open")],
        }.items():
            listed = json.loads((self.board.folder / f"{name}.json").read_text())
            self.assertEqual([(it["title"], it["state"]) for it in listed], items)
        self.assert_quiet(2)

    def test_the_thread_stops_a_run(self):
        self.start(self.scripted(ON_LABEL, f"{SIGN}; hang"), self.scripted(ON_COMMENT, "true"))
        stops = {
            "asked for that": lambda issue: self.forge.comment(issue, f"{PHRASE} stop"),
            "the label was taken off": lambda issue: self.forge.unlabel(issue, LABEL),
            "the issue was closed": self.forge.close_issue,
        }
        for count, (words, stop) in enumerate(stops.items(), 1):
            issue = self.forge.open_issue("A shed", labels=[LABEL])
            run = self.board.await_notes("ready", count)[-1]
            self.forge.comment(issue, f"{PHRASE} stop", by=STRANGER)
            self.await_outcome("author-not-allowed", count)
            self.assert_has(self.troupe.show(run), state="running")
            stop(issue)
            self.assert_has(self.await_runs(count)[-1], state="cancelled", reason="cancelled")
            self.assertRegex(self.await_comment(issue, "**Stopped:**"), words)
        self.assertEqual((self.forge.pulls(), self.board.runs("asked")), ([], []))

    def test_the_subject_is_looked_at_again_before_the_start_and_before_the_push(self):
        self.start(self.scripted(ON_COMMENT, f"await go; {SIGN}"))
        self.troupe.call("pause")
        issue = self.ask()
        self.decided()
        pull = self.ask(self.forge.open_pull("feature", {"fence": "a"}))
        self.decided()
        self.forge.webhook_url = None
        self.forge.close_issue(issue)
        self.troupe.call("resume")
        self.board.await_notes("asked")
        merged = self.head("feature")
        self.forge.merge_pull(pull)
        self.board.open("go")
        first, second = self.await_runs(2)
        self.assert_has(
            first, state="cancelled", reason="cancelled", message="the issue was closed"
        )
        self.assertEqual((self.board.runs("asked"), self.head("feature")), ([second["id"]], merged))
        self.assert_has(
            vars(self.forge.pulls()[1]), base="main", branch=second["changes"]["branch"]
        )

    def test_drafts_assignments_and_named_bots(self):
        actions = {"action": ["opened", "ready_for_review"], "drafts": False}
        self.start(
            self.scripted(ON_PUSH | actions, "true"),
            self.scripted({"type": "issue", "id": "given", "action": ["assigned"]}, "true"),
            self.scripted(ON_COMMENT | {"bots": [self.forge.stranger_login]}, "true"),
        )
        draft = self.forge.open_draft("feature", {"fence": "a"})
        issue = self.forge.open_issue("A shed")
        self.assert_quiet(0)
        self.forge.mark_ready(draft)
        self.await_runs(1)
        self.forge.assign(issue)
        self.await_runs(2)
        for count in (3, 4, 4):
            self.forge.comment(draft, PHRASE, by=STRANGER)
            records = self.await_runs(count)
        self.await_outcome("max-rounds")
        self.assertEqual([it["trigger"] for it in records], ["review", "given", "asked", "asked"])

    def test_an_attached_image_is_a_file(self):
        self.start(self.scripted(ON_COMMENT, 'cp /job/forge/images/* "$board"'))
        issue = self.forge.open_issue("A shed", "![far](https://elsewhere.test/assets/a/b.png)")
        self.forge.attach(issue, PNG)
        self.ask(issue)
        (image,) = self.event_of(self.await_runs()[0])["files"]["images"]
        self.assertEqual(image["path"], "/job/forge/images/1.png")
        self.assertEqual((self.board.folder / "1.png").read_bytes(), PNG)

    def interrupt_each_write(self, interrupt):
        """Each of Troupe's calls that writes takes effect once before its answer is lost."""
        script = f"{SIGN}\n" + action("review", summary="Two faults.", comments=FAULTS[:2])
        script += reply_to_each("Done.", True) + action("issue", title="Later", labels=["a"])
        self.start(
            self.scripted(
                ON_COMMENT, script, status="review", actions={"labels": ["a"], "issues": 1}
            ),
            self.scripted({"type": "label", "id": "labelled", "any": ["a"]}, "true"),
        )
        self.forge.define_labels("a")
        pull = self.forge.open_pull("feature", {"shed": ROTTEN})
        self.forge.review_lines(pull, "", [("shed", 19, "Why?")])
        answer, seen = self.forge.answer, set()

        def answer_or_interrupt(request):
            response, call = answer(request), (request.method, request.path, request.body)
            if self.forge.writes(request) and call not in seen:
                seen.add(call)
                interrupt()
                return replace(response, status=502, body=b"")
            return response

        self.forge.answer = answer_or_interrupt
        self.ask(pull)
        return pull

    def assert_each_done_once(self, pull):
        self.assertEqual(self.assert_quiet(1)[0]["refusals"], [])
        self.assertEqual([it.line for it in self.own_remarks(pull)], [20, 22, 19])
        self.assertEqual(len(self.forge.summaries(pull)), 1)
        self.assertEqual([(it.title, it.labels) for it in self.forge.issues()], [("Later", {"a"})])
        self.assertEqual(len([it for it in self.status_comments(pull) if "**Done.**" in it]), 1)

    def test_no_lost_answer_doubles_an_action(self):
        self.assert_each_done_once(self.interrupt_each_write(lambda: None))


class OnGitea(Conformance, ModelTest):
    forge_class = Gitea

    def test_no_kill_doubles_an_action(self):
        kills, restarts = [], []
        pull = self.interrupt_each_write(lambda: kills.append(self.troupe.kill_node()))

        def is_done():
            is_written = any("**Done.**" in it for it in self.status_comments(pull))
            if len(restarts) < len(kills):
                restarts.append(self.troupe.start_node())
                return is_written
            return False

        until(is_done, "the last comment")
        self.assertGreaterEqual(len(kills), 6)
        self.assert_each_done_once(pull)


class OnGitHub(Conformance, ModelTest):
    forge_class = GitHub


class OnGitHubAsAnApp(Conformance, ModelTest):
    forge_class = GitHubApp
    long = True


class OnGitLab(Conformance, ModelTest):
    forge_class = GitLab


class OnAzure(Conformance, ModelTest):
    forge_class = Azure


class Polled(Polls, Conformance):
    """No webhook is sent, and the node has no listener."""


class PolledOnGitea(Polled, ModelTest):
    forge_class = Gitea


class PolledOnGitHub(Polled, ModelTest):
    forge_class = GitHub
    long = True


class PolledOnGitLab(Polled, ModelTest):
    forge_class = GitLab
    long = True


class PolledOnAzure(Polled, ModelTest):
    forge_class = Azure
    long = True


class InAStorm(Conformance):
    long = True

    def setUp(self):
        super().setUp()
        self.forge.storm = Storm()


class GitHubInAStorm(InAStorm, ModelTest):
    forge_class = GitHubApp


class GitLabInAStorm(InAStorm, ModelTest):
    forge_class = GitLab


class AzureInAStorm(InAStorm, ModelTest):
    forge_class = Azure
