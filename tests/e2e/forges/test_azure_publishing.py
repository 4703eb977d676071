"""Tests what can stand between a run and its pull request on Azure DevOps."""

from dataclasses import replace

from harness.forges.azure import Azure
from harness.forges.azure_organisation import listing
from harness.forges.case import LABEL
from harness.forges.pulls import ON_COMMENT, ON_LABEL, SIGN, Pulls
from harness.model import ModelTest


class PublishingOnAzure(Pulls, ModelTest):
    forge_class = Azure

    def run_through(self, deed):
        """Does the deed to a labelled work item while its job runs. Returns the item."""
        self.start(self.scripted(ON_LABEL, f"await go; {SIGN}"))
        issue = self.forge.open_issue("A shed", labels=[LABEL])
        self.board.await_notes("labelled")
        self.await_comment(issue, "")
        deed(issue)
        self.board.open("go")
        self.assert_has(self.await_runs()[0]["changes"], state="published")
        return issue

    def linked(self):
        (pull,) = self.forge.pulls()
        return self.forge.items[pull.subject].work_items

    def test_a_pull_request_links_its_work_item(self):
        issue = self.run_through(lambda _: None)
        self.assertEqual(self.linked(), [issue.number])

    def test_a_deleted_work_item_is_not_linked(self):
        self.run_through(self.forge.items.pop)
        self.assertEqual(self.linked(), [])

    def test_the_status_comment_follows_a_moved_work_item(self):
        issue = self.run_through(lambda it: self.forge.move_issue(it, "Garden"))
        (comment,) = self.status_comments(issue)
        self.assertIn("**Done.**", comment)

    def test_a_run_follows_a_renamed_repository(self):
        self.start(self.scripted(ON_COMMENT, f"await go; {SIGN}"))
        pull = self.ask(self.forge.open_pull("feature", {"fence": "a"}))
        self.board.await_notes("asked")
        self.forge.rename_repository("gadgets")
        self.board.open("go")
        (record,) = self.await_runs()
        self.assertEqual(self.forge.git.files("feature")["ledger"], record["id"])
        (comment,) = self.status_comments(pull)
        self.assertIn("**Done.**", comment)

    def test_a_pull_request_that_the_search_shows_late_is_not_lost(self):
        answer, refusals = self.forge.answer, []

        def answer_late(request):
            response = answer(request)
            if not request.path.endswith("/pullrequests") or refusals:
                return response
            if response.status == 409:
                refusals.append(response)
                return response
            return replace(response, status=502) if request.method == "POST" else listing([])

        self.forge.answer = answer_late
        self.run_through(lambda _: None)
        self.assertEqual((len(refusals), len(self.forge.pulls())), (1, 1))


class ObstaclesOnAzure(Pulls, ModelTest):
    forge_class = Azure

    def setUp(self):
        super().setUp()
        self.start(self.scripted(ON_LABEL | {"repos": [self.forge.repository]}, SIGN))

    def assert_refused(self, words):
        self.assertRegex(self.troupe.call("doctor", status=1).stdout, words)
        self.forge.open_issue("A shed", labels=[LABEL])
        self.assertNotEqual(self.await_runs()[0]["changes"]["state"], "published")
        self.assertEqual(list(self.forge.git.branches()), ["main"])

    def test_only_a_required_policy_on_troupes_branches_refuses_the_push(self):
        self.forge.protect_branches("release/")
        self.forge.protect_branches("troupe/", required=False)
        self.troupe.call("doctor")
        self.forge.protect_branches("troupe/")
        self.assert_refused("refuses pushes to troupe/issue-1.*Minimum number of reviewers")

    def test_a_policy_may_refuse_the_author(self):
        self.forge.admit_authors("*@EXAMPLE.org", "*@example.org")
        self.assertNotIn("author email", self.troupe.call("doctor").stdout)
        self.forge.admit_authors("*@example.org", "!troupe@*")
        self.assertIn("may refuse commits from troupe@", self.troupe.call("doctor").stdout)
        self.forge.admit_authors("*@acme.test")
        self.assert_refused("refuses commits from troupe@example.org")

    def test_a_service_hook_on_probation_fails_unless_the_token_cannot_see_it(self):
        self.forge.hook_states["workitem.updated"] = "onProbation"
        report = self.troupe.call("doctor", status=1).stdout
        self.assertRegex(report, "hook for workitem.updated .* is switched off .onProbation")
        self.forge.scopes.remove("hooks")
        self.troupe.call("doctor")

    def test_a_token_that_only_reads_fails(self):
        for area, words in (("wit", "work items .*Work Items"), ("git", "pull requests .*Code")):
            self.forge.read_only = {area}
            report = self.troupe.call("doctor", status=1).stdout
            self.assertRegex(report, rf"cannot change the {words} \(Read & write\)")
        self.assertEqual(self.forge.items, {})
