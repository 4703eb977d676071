"""Tests what only Azure DevOps does with votes, work items, builds and tags."""

from harness.forges.azure import Azure
from harness.forges.azure_work_items import CLOSED, STORY
from harness.forges.base import OWNER, STRANGER
from harness.forges.case import LABEL, PHRASE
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
)
from harness.model import ModelTest
from harness.waiting import until

PNG = b"\x89PNG\r\n\x1a\n" + bytes(range(256))


class OnAzure(Pulls, ModelTest):
    forge_class = Azure

    def fired(self):
        return [it["trigger"] for it in self.decided() if it["decision"] == "fired"]

    def on_action(self, name, **keys):
        return self.scripted({"type": "pull_request", "id": name, "action": [name], **keys}, "true")

    def test_each_update_fires_the_rule_for_its_own_action(self):
        self.start(
            self.on_action("synchronize"),
            self.on_action("reopened"),
            self.on_action("review_submitted", reviewState=["changes_requested"]),
        )
        self.troupe.call("pause")
        pull = self.forge.open_pull("feature", {"fence": "a"}, title="I approved this")
        self.forge.push("feature", {"fence": "b"})
        self.forge.vote(pull)
        self.forge.vote(pull, by=STRANGER, vote=-5)
        self.assertEqual(self.fired(), ["synchronize"])
        self.assertIn("author-not-allowed", self.outcomes())
        self.forge.vote(pull, vote=-5)
        self.forge.close_pull(pull)
        self.forge.reopen_pull(pull)
        self.assertEqual(self.fired(), ["synchronize", "review_submitted", "reopened"])

    def test_remarks_wait_for_more_and_a_later_one_fires_again_on_its_moved_line(self):
        self.start(self.scripted(ON_COMMENT, "true"))
        pull = self.forge.open_pull("feature", {"fence": SHED})
        self.forge.server.clock_offset = -24
        self.forge.remark(pull, "fence", 3, f"{PHRASE} sand this")
        self.forge.remark(pull, "fence", 4, "And this")
        (request,) = self.event_of(self.assert_quiet(1)[0])["requests"]
        self.assertEqual([it["line"] for it in request["comments"]], [3, 4])
        self.forge.push("feature", {"fence": "a sign\n" + SHED})
        self.forge.review_lines(pull, f"{PHRASE} once more", [("fence", 9, "Paint this")])
        event = self.event_of(self.assert_quiet(2)[1])
        self.assertEqual([it["line"] for it in event["threads"]], [4, 5, 9])
        said = [it["body"] for it in event["requests"][0]["comments"]]
        self.assertEqual(said, [f"{PHRASE} once more", "Paint this"])

    def test_a_review_spans_whole_lines_in_each_file_and_sets_labels(self):
        remarks = [remark("a", 1, "Too loud.", suggestion="hush"), remark("b/c", 2, "Why?")]
        script = action("review", summary="Two things.", comments=remarks)
        script += action("labels", add=["kind:new"], remove=["kind:old/a"])
        script += action("labels", add=["kind:a; admin"])
        script += 'cp /job/forge/images/* "$board"'
        self.start(self.scripted(ON_COMMENT, script, actions={"labels": ["kind:*", "kind:*/*"]}))
        pull = self.forge.open_pull("feature", {"a": "é 🎭\r\n", "b/c": "one\ntwo"})
        self.forge.label(pull, "kind:old/a")
        self.forge.attach(pull, PNG)
        self.ask(pull)
        (refusal,) = self.await_runs()[0]["refusals"]
        self.assertIn("semicolon", str(refusal))
        self.assertEqual([it.path for it in self.own_remarks(pull)], ["a", "b/c"])
        self.assertEqual(self.forge.items[pull].labels, ["kind:new"])
        self.assertEqual((self.board.folder / "1.png").read_bytes(), PNG)

    def test_one_revision_can_open_tag_and_assign(self):
        on = {"type": "issue", "id": "given", "action": ["assigned"]}
        self.start(
            self.scripted(ON_LABEL, "true"),
            self.scripted(on | {"assignees": [f"{OWNER}@example.org"]}, "true"),
        )
        self.troupe.call("pause")
        to_owner = {"System.AssignedTo": self.forge.users[OWNER]}
        self.forge.open_issue("A shed", labels=[LABEL], fields=to_owner)
        self.assertEqual(self.fired(), ["labelled", "given"])
        self.forge.save(self.forge.open_issue("A fence"), to_owner | {"System.State": "Active"})
        self.assertEqual(self.fired()[2:], ["given"])

    def test_only_a_state_of_a_closed_category_stops_a_run(self):
        self.start(self.scripted(ON_LABEL, "hang"), self.scripted(ON_COMMENT, "true"))
        story = self.forge.open_issue("A shed", labels=[LABEL])
        (run,) = self.board.await_notes("ready")
        self.forge.save(story, {"System.State": "Active"})
        self.assertNotIn("stopped", self.outcomes())
        self.assert_has(self.troupe.show(run), state="running")
        self.forge.save(story, {"System.State": "Removed"})
        self.assert_ended(self.await_runs()[0], "cancelled", "cancelled")
        shipped = {"System.WorkItemType": "Ticket", "System.State": "Shipped"}
        self.ask(self.forge.open_issue("A fence", fields=shipped))
        self.assert_ended(self.await_runs(2)[1], "completed", "exit")

    def test_a_request_to_stop_needs_no_comment_rule(self):
        self.start(self.scripted(ON_LABEL, "hang"))
        issue = self.forge.open_issue("A shed", labels=[LABEL])
        self.board.await_notes("ready")
        self.forge.comment(issue, f"{PHRASE} stop")
        self.assert_ended(self.await_runs()[0], "cancelled", "cancelled")

    def test_a_request_to_stop_is_no_part_of_the_review_before_it(self):
        self.start(self.scripted(ON_COMMENT, "hang"))
        pull = self.forge.open_pull("feature", {"fence": SHED})
        self.forge.review_lines(pull, f"{PHRASE} stop", [("fence", 1, f"{PHRASE} burn it")])
        self.assert_ended(self.await_runs()[0], "cancelled", "cancelled")

    def test_a_tag_that_a_person_sets_in_between_is_kept(self):
        script = action("labels", add=["new"], remove=["old"])
        self.start(self.scripted(ON_COMMENT, script, actions={"labels": ["new", "old"]}))
        issue = self.forge.open_issue("A shed", labels=["old"])
        answer = self.forge.answer

        def answer_after_a_person(request):
            if b"System.Tags" in request.body and "urgent" not in self.forge.items[issue].tags:
                self.forge.label(issue, "urgent")
            return answer(request)

        self.forge.answer = answer_after_a_person
        self.ask(issue)
        self.assertEqual(self.await_runs()[0]["refusals"], [])
        self.assertEqual(self.forge.issues()[0].labels, {"new", "urgent"})

    def test_a_new_work_item_has_an_enabled_type_and_other_projects_stay_unread(self):
        self.start(self.scripted(ON_COMMENT, action("issue", title="Later"), actions={"issues": 1}))
        self.forge.disabled_types.add(STORY)
        elsewhere = {"System.TeamProject": "Payroll", "System.State": CLOSED}
        self.forge.open_issue("Salaries", fields=elsewhere)
        self.ask(self.forge.open_pull("feature", {"fence": "a"}, body="Fixes #1"))
        (record,) = self.await_runs()
        self.assertEqual(record["refusals"], [])
        made = self.forge.items[self.forge.issues()[1].subject]
        self.assertEqual(made.fields["System.WorkItemType"], "Ticket")
        self.assertNotIn("Salaries", str(self.event_of(record)))

    def test_only_a_ci_rule_needs_the_scope_for_builds(self):
        self.forge.scopes.remove("build")
        self.start(
            self.scripted(ON_PUSH, action("review", summary="Fine."), status="troupe/review"),
            self.scripted(ON_CI | {"of": "default-branch"}, SIGN),
        )
        pull = self.forge.open_pull("feature", {"fence": "a"})
        self.await_runs()
        last = self.forge.items[pull].statuses[-1]
        self.assert_has(last, state="succeeded", context={"genre": "troupe", "name": "review"})
        self.forge.set_status(self.head("main"), "coverage", "pending")
        self.forge.set_status(self.head("main"), "licences", "failed")
        self.forge.report_ci(self.head("main"), "tests", "failure")
        until(lambda: "Build (Read)" in str(self.troupe.json("deliveries")[0]["message"]), "advice")
        self.forge.scopes.add("build")
        failed = [it["name"] for it in self.event_of(self.await_runs(2)[1])["failedChecks"]]
        self.assertEqual(failed, ["tests / Linux", "continuous-integration/licences"])
