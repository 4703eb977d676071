"""Tests what can come between a run and its merge request on GitLab."""

import json

from harness.forges.case import LABEL
from harness.forges.gitlab import DEVELOPER, GitLab
from harness.forges.pulls import FILES, ON_LABEL, SIGN, Pulls
from harness.model import ModelTest


class PublishingOnGitLab(Pulls, ModelTest):
    forge_class = GitLab

    def start_a_run(self):
        self.start(self.scripted(ON_LABEL, f"await go; {SIGN}"))
        issue = self.forge.open_issue("A shed", labels=[LABEL])
        self.board.await_notes("labelled")
        return issue

    def assert_published(self):
        self.board.open("go")
        (record,) = self.await_runs()
        self.assertEqual((record["changes"]["state"], len(self.forge.pulls())), ("published", 1))

    def test_a_branch_that_gitlab_does_not_know_yet_gets_its_merge_request(self):
        self.forge.unknown_branch_calls = 1
        self.start_a_run()
        self.assert_published()
        self.assertEqual(self.forge.unknown_branch_calls, 0)

    def test_a_run_follows_its_renamed_project_although_another_has_taken_the_path(self):
        issue = self.start_a_run()
        self.forge.rename("gadgets")
        usurper = self.forge.create_sibling("widgets")
        self.assert_published()
        self.await_comment(issue, "**Done.**")
        self.assertEqual(list(usurper.git.branches()), ["main"])

    def test_a_rule_that_names_the_old_path_publishes(self):
        weekly = {"type": "cron", "id": "weekly", "pattern": "0 0 1 1 *"}
        self.start(self.scripted(weekly, SIGN, repository=self.forge.repository, task="Sign."))
        self.forge.rename("gadgets")
        self.troupe.call("run", "--trigger", "weekly")
        self.assert_published()

    def test_moving_the_issue_stops_its_run(self):
        issue = self.start_a_run()
        self.forge.move_issue(issue, self.forge.create_sibling("other"))
        self.assertIn("the issue was closed", self.await_comment(issue, "**Stopped:**"))

    def test_a_protected_branch_refuses_the_push(self):
        issue = self.start_a_run()
        self.forge.protect_branches("troupe/")
        self.board.open("go")
        self.await_comment(issue, "protected branches")
        self.assertEqual(list(self.forge.git.branches()), ["main"])


class ObstaclesOnGitLab(Pulls, ModelTest):
    forge_class = GitLab

    def setUp(self):
        super().setUp()
        self.forge.create_repository(FILES)
        self.configure()

    def configure(self, **keys):
        self.troupe.settings["forges"]["gitlab"] |= keys
        on = ON_LABEL | {"repos": [self.forge.repository]}
        self.troupe.configure(triggers=[self.scripted(on, SIGN)])

    def assert_finds(self, failed=(), note=()):
        """Each pattern stands for one finding, and there is no other."""
        report = self.troupe.call("doctor", "--json", status=int(bool(failed)))
        own = [it for it in json.loads(report.stdout)["checks"] if it["check"] == "gitlab"]
        for status, patterns in {"failed": failed, "note": note}.items():
            messages = [it["message"] for it in own if it["status"] == status]
            self.assertEqual(len(messages), len(patterns), messages)
            for message, pattern in zip(messages, patterns, strict=True):
                self.assertRegex(message, pattern)
        self.assertEqual(
            {it.method for it in self.forge.server.requests if not it.is_for_git}, {"GET"}
        )

    def test_what_only_a_maintainer_may_read_is_no_failure(self):
        self.assert_finds(note=["push rules .* only a Maintainer", "webhooks .* only a Maintainer"])
        self.forge.has_push_rules = False
        self.assert_finds(note=["webhooks .* only a Maintainer"])

    def test_the_most_permissive_protection_counts(self):
        self.forge.promote_troupe()
        self.forge.protect_branches("release/")
        self.assert_finds()
        self.forge.protect_branches("", user_id=1)
        self.assert_finds(failed=[r"protected branch \* .* push troupe/issue-1"])
        self.forge.protect_branches("tr", group_id=1)
        self.assert_finds(note=["unless it is in one of the allowed groups"])
        self.forge.protect_branches("troupe/", access_level=DEVELOPER)
        self.assert_finds()

    def test_push_rules_for_branches_and_commits(self):
        self.forge.promote_troupe()
        self.forge.push_rules = {
            "branch_name_regex": r"^(feature|fix)\/",
            "commit_message_regex": r"SHED-\d+",
            "commit_message_negative_regex": "(?i)^FIX",
            "reject_unsigned_commits": True,
            "reject_non_dco_commits": True,
        }
        notes = ["must match SHED", "must not match"]
        self.assert_finds(["the branch troupe/issue-1", "`signingKey`", "`signoff`"], notes)
        self.forge.push_rules = {"branch_name_regex": "^troupe/", "reject_non_dco_commits": True}
        self.configure(signoff=True)
        self.assert_finds()
        self.forge.push_rules = {"branch_name_regex": "(unreadable"}
        self.assert_finds(note=["may refuse the branch"])

    def test_push_rules_for_authors(self):
        self.forge.promote_troupe()
        checks = ["member_check", "commit_committer_check", "commit_committer_name_check"]
        self.forge.push_rules = dict.fromkeys(checks, True)
        self.assert_finds()
        self.configure(author={"name": "Troupe", "email": "second@example.org"})
        self.assert_finds()
        self.configure(author={"name": "Ann", "email": "new@example.org"})
        self.assert_finds(failed=["new@example.org.* verified", "Ann.* name of the token's user"])
        self.forge.push_rules = {"member_check": True, "author_email_regex": r"@acme\.org$"}
        self.assert_finds(["the address new@example.org"], ["address of a GitLab user"])

    def test_a_webhook_that_is_off_for_a_while_or_for_good(self):
        self.forge.switch_webhook_off()
        self.assert_finds(failed=["webhook .* is switched off until 20"])
        self.forge.switch_webhook_off("disabled")
        self.assert_finds(failed=["webhook .* is switched off, because"])

    def test_a_project_that_takes_no_merge_request(self):
        self.forge.repository_kind = "archived"
        self.assertIn("is archived", self.troupe.call("doctor", status=1).stdout)
        self.forge.repository_kind, self.forge.switched_off = None, ["merge_requests"]
        self.assertIn("merge requests switched off", self.troupe.call("doctor", status=1).stdout)
