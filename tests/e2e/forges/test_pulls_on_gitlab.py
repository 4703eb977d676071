"""Tests what GitLab does in a way of its own with reviews, pipelines, labels and uploads."""

from harness.forges.case import LABEL, PHRASE
from harness.forges.gitlab import GitLab
from harness.forges.pulls import ON_CI, ON_COMMENT, ON_PUSH, SHED, Pulls, action, remark
from harness.model import ModelTest
from harness.repository import git
from harness.waiting import until

ROTTEN = SHED.replace("plank 20\n", "rotten 20\nrotten too\n")
ON_ANY_CI = ON_CI | {"of": "pull-requests"}


class PullsOnGitLab(Pulls, ModelTest):
    forge_class = GitLab

    def review_with(self, *remarks):
        script = action("review", summary="Some faults.", comments=remarks)
        self.start(self.scripted(ON_COMMENT, script, publish="comment"))

    def requested(self, record):
        (request,) = self.event_of(record)["requests"]
        return [comment["body"] for comment in request["comments"]]

    def test_a_review_and_its_summary_are_one_run_and_a_later_reply_is_another(self):
        self.start(self.scripted(ON_COMMENT, "true"))
        pull = self.forge.open_pull("feature", {"shed": ROTTEN})
        texts = [f"{PHRASE} see below", f"{PHRASE} mend this", "And this."]
        self.forge.review_lines(pull, texts[0], [("shed", 20, texts[1]), ("shed", 22, texts[2])])
        self.decided()
        self.assertEqual(self.requested(self.await_runs(1)[0]), texts)
        self.forge.reply_to_last_remark(pull, f"{PHRASE} once more")
        self.assertEqual(self.requested(self.assert_quiet(2)[1]), [f"{PHRASE} once more"])

    def test_a_run_waits_for_the_rest_of_a_review(self):
        self.start(self.scripted(ON_COMMENT, "true"))
        pull = self.forge.open_pull("feature", {"shed": ROTTEN})
        texts = [f"{PHRASE} mend this", f"{PHRASE} and this"]
        answer = self.forge.answer

        def publish_the_rest_after_the_first_look(request):
            response = answer(request)
            if request.path.endswith("/discussions"):
                self.forge.answer = answer
                self.forge.review_lines(pull, "", [("shed", 21, texts[1])], at_once=True)
            return response

        self.forge.answer = publish_the_rest_after_the_first_look
        self.forge.review_lines(pull, "", [("shed", 20, texts[0])])
        self.assertEqual(self.requested(self.assert_quiet(1)[0]), texts)

    def test_a_range_in_a_renamed_file_keeps_its_suggestion_and_runs_no_quick_action(self):
        code = "/close\n// ``\r`\n/merge"
        self.review_with(
            remark("barn", 22, "/approve", startLine=21, suggestion=code),
            remark("barn", 20, "Is it?", startLine=19),
        )
        pull = self.forge.open_pull("feature", {"barn": ROTTEN})
        folder, clone = self.forge.git.folder, self.scratch / "work"
        git(self.scratch, "clone", "--quiet", "--branch", "feature", folder, clone)
        git(clone, "rm", "--quiet", "shed")
        git(clone, "commit", "--quiet", "--message", "Rename")
        git(clone, "push", "--quiet")
        self.forge.push("feature", {"door": "oak\n"})
        self.ask(pull)
        self.assertEqual(self.await_runs()[0]["refusals"], [])
        places = [
            (it["old_path"], it.get("old_line"), it["line_range"]["start"]["new_line"])
            for it in self.forge.positions(pull)
        ]
        self.assertEqual(places, [("shed", 21, 21), ("shed", None, 19)])
        fence = "```suggestion:-1+0\n/close\n// ``\n`\n/merge\n```"
        self.assertIn(fence, self.own_remarks(pull)[0].body)

    def test_remarks_wait_for_the_diff_of_a_push(self):
        self.review_with(remark("shed", 20, "Rotten."))
        pull = self.forge.open_pull("feature", {"shed": ROTTEN})
        self.forge.items[pull].is_version_late = True
        self.ask(pull)
        (record,) = self.await_runs()
        self.troupe.await_event(record["id"], "publication-delayed")
        self.assertEqual([it.line for it in self.own_remarks(pull)], [20])

    def test_a_remark_that_gitlab_will_not_place_is_still_posted(self):
        self.review_with(remark("shed", 21, "Both.", startLine=20), remark("list", 1, "Too long."))
        self.forge.takes_numbered_ranges = False
        self.forge.large_files.add("list")
        pull = self.ask(self.forge.open_pull("feature", {"shed": ROTTEN, "list": SHED}))
        self.assertEqual(self.await_runs()[0]["refusals"], [])
        self.assertEqual([(it.path, it.line) for it in self.own_remarks(pull)], [("shed", 21)])
        self.await_comment(pull, "Too long.\n\n(In `list`, line 1.)")

    def test_merged_results_count_for_the_branch_and_the_status_joins_them(self):
        review = action("review", comments=[remark("shed", 20, "Rotten.", blocking=True)])
        self.start(
            self.scripted(ON_PUSH, f"await go; {review}", publish="comment", status="review"),
            self.scripted(ON_ANY_CI, "true"),
        )
        self.forge.tests_merged_results = True
        self.forge.open_pull("feature", {"shed": ROTTEN})
        head = self.head("feature")
        until(lambda: self.forge.statuses(head) == {"review": "pending"}, "a pending status")
        self.forge.report_ci(head, "flaky", "failure", allow_failure=True)
        self.board.open("go")
        self.assert_quiet(1)
        own, merged = self.forge.pipelines
        self.assertEqual((own.status, merged.status), ("failed", "failed"))
        self.assertEqual(self.forge.statuses(merged.sha)["review"], "failure")

        self.forge.report_ci(head, "tests", "failure", "The door sticks.\n")
        event = self.event_of(self.await_runs(2)[1])
        self.assertEqual(event["pull_request"]["head"]["sha"], head)
        failed = [(it["name"], it["log"]) for it in event["failedChecks"]]
        self.assertEqual(failed, [("tests", "$ make\nThe door sticks.\n")])

    def test_a_forks_status_makes_no_pipeline_for_a_branch_of_the_project(self):
        self.start(self.scripted(ON_COMMENT, action("review", summary="Fine."), status="review"))
        self.ask(self.forge.open_pull("main", {"shed": ROTTEN}, fork=True))
        self.await_runs()
        pipelines = [(it.ref, it.status) for it in self.forge.pipelines]
        self.assertEqual(pipelines, [("refs/merge-requests/1/head", "success")])

    def test_a_new_label_is_created_and_one_with_a_comma_is_refused(self):
        script = action("labels", add=["kind:bug,admin"]) + action("labels", add=["kind:new"])
        self.start(self.scripted(ON_COMMENT, script, actions={"labels": ["kind:*"]}))
        self.ask()
        (refusal,) = self.await_runs()[0]["refusals"]
        self.assertIn("no comma", refusal["message"])
        self.assertEqual(self.forge.known_labels, {"kind:new"})
        self.assertEqual(self.forge.issues()[0].labels, {"kind:new"})

    def test_an_assignment_that_comes_with_a_label_fires(self):
        self.start(self.scripted({"type": "issue", "id": "given", "action": ["assigned"]}, "true"))
        self.forge.update(self.forge.open_issue("A shed"), labels=[LABEL], assignees=["owner"])
        self.assert_has(self.assert_quiet(1)[0], trigger="given")

    def test_a_public_projects_upload_is_fetched_without_the_token(self):
        self.forge.public = True
        self.start(self.scripted(ON_COMMENT, "true"))
        issue = self.forge.open_issue("A shed")
        self.forge.attach(issue, b"GIF89a")
        self.ask(issue)
        self.assertEqual(len(self.event_of(self.await_runs()[0])["files"]["images"]), 1)
        (download,) = [it for it in self.forge.server.requests if "/uploads/" in it.path]
        self.assertNotIn("PRIVATE-TOKEN", download.headers)
