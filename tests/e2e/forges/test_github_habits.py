"""Where GitHub refuses, lags or moves things, and what `doctor` can tell of that beforehand."""

import json

from harness.forges.case import LABEL
from harness.forges.github import GitHub
from harness.forges.github_app import GitHubApp
from harness.forges.github_description import FOLDER, mismatches
from harness.forges.pulls import ON_COMMENT, ON_LABEL, SIGN, Pulls
from harness.forges.server import Request, Response
from harness.model import ModelTest
from harness.repository import git

WORKFLOW = ".github/workflows/tests.yml"


def pattern(kind, operator, text, **more):
    return {
        "type": f"{kind}_pattern",
        "parameters": {"operator": operator, "pattern": text, **more},
    }


class InFlight(Pulls):
    """Something changes on the forge while a job is at work."""

    def run_around(self, change, script=SIGN):
        """Returns the run's record, and what `change` returns for the issue."""
        wait = 'note ready; until [ -e "$board/go" ]; do sleep 0.05; done'
        self.start(self.scripted(ON_LABEL, f"{wait}\n{script}"), files={WORKFLOW: "old"})
        issue = self.forge.open_issue("A shed", labels=[LABEL])
        self.board.await_notes("ready")
        self.await_comment(issue, "")
        result = change(issue)
        (self.board.folder / "go").touch()
        return self.await_runs()[0], result

    def test_a_renamed_repository_gets_the_work(self):
        record, _ = self.run_around(lambda _: self.forge.rename_repository("gadgets"))
        self.assert_has(record["changes"], state="published")
        (comment,) = self.status_comments(self.forge.issues()[0].subject)
        self.assertRegex(comment, r"(?s)\*\*Done.*acme/gadgets/pull/2")

    def test_a_transferred_issue_keeps_its_one_comment(self):
        other = self.forge.create_sibling("gadgets")
        other.open_issue("Another")
        record, moved = self.run_around(lambda issue: self.forge.transfer(issue, other))
        self.assert_has(record["changes"], state="published")
        (comment,) = other.comments(moved)
        self.assertIn("**Done.**", comment.body)


class InFlightWithAToken(InFlight, ModelTest):
    forge_class = GitHub

    def publish_behind(self, files):
        """Returns the published branch's files, and the number of its last commit's parents."""
        self.forge.may_push_workflows = False
        record, _ = self.run_around(lambda _: self.forge.push("main", {WORKFLOW: "new", **files}))
        self.assert_has(record["changes"], state="published")
        self.assertIn("workflows on the base branch had changed", record["changes"]["message"])
        (pull,) = self.forge.pulls()
        published = self.forge.git.files(pull.branch)
        self.assertEqual((published[WORKFLOW], published["ledger"]), ("new", record["id"]))
        return published, len(git(self.forge.git.folder, "rev-parse", f"{pull.branch}^@").split())

    def test_a_branch_with_outdated_workflows_is_merged_with_its_base(self):
        files, parents = self.publish_behind({"gate": "a"})
        self.assertEqual((files["gate"], parents), ("a", 2))

    def test_it_takes_only_the_workflows_if_a_merge_would_conflict(self):
        files, parents = self.publish_behind({"gate": "a", "ledger": "theirs"})
        self.assertEqual(("gate" in files, parents), (False, 1))


class InFlightAsAnApp(InFlight, ModelTest):
    forge_class = GitHubApp

    def test_a_new_token_is_waited_for_and_not_replaced(self):
        self.forge.token_lag = 2
        self.start(self.scripted(ON_COMMENT, SIGN))
        self.ask()
        self.assert_has(self.await_runs()[0]["changes"], state="published")
        self.assertEqual(len(self.forge.tokens), 1)

    def test_a_token_can_be_made_after_a_rename(self):
        self.forge.token_life = 900  # Troupe replaces such a token at once.
        record, _ = self.run_around(lambda _: self.forge.rename_repository("gadgets"))
        self.assert_has(record["changes"], state="published")


class Rehearsals(Pulls, ModelTest):
    forge_class = GitHub

    def setUp(self):
        super().setUp()
        self.forge.create_repository({"README": "A garden\n"})
        on = ON_COMMENT | {"repos": [self.forge.repository]}
        self.triggers = [self.rule(on, driver="test-echo-worker", flow="fix")]
        self.troupe.configure(triggers=self.triggers)

    def findings(self, status=0):
        """Returns the forge's failures and notes, one to a line."""
        checks = json.loads(self.troupe.call("doctor", "--json", status=status).stdout)["checks"]
        own = [it for it in checks if it["check"] == "github" and it["status"] != "ok"]
        return "\n".join(f"{it['status']}: {it['message']}" for it in own)


class DoctorOnRules(Rehearsals):
    def test_each_rule_that_refuses_the_push_is_named(self):
        self.forge.add_ruleset(
            "troupe/",
            {"type": "update"},
            {"type": "required_signatures"},
            pattern("branch_name", "regex", "^(feat|fix)/"),
            pattern("commit_author_email", "ends_with", "@acme.example"),
            pattern("committer_email", "contains", "noreply", negate=True),
            pattern("commit_message", "starts_with", "JIRA-"),
        )
        self.assertRegex(
            self.findings(status=1),
            r"failed: .*further pushes to troupe/issue-1.*\n"
            r"failed: .*unsigned commits.*signingKey.*\n"
            r"failed: .*another name.*\n"
            r"failed: .*commits by 1003.*@acme.example.*`author`\n"
            r"failed: .*not contains `noreply`.*\n"
            r"note: .*messages.*JIRA-",
        )

    def test_a_rule_that_is_met_or_may_be_bypassed_is_no_failure(self):
        self.forge.add_ruleset("main", {"type": "update"})
        self.forge.add_ruleset(
            "", {"type": "deletion"}, pattern("branch_name", "regex", "^troupe/")
        )
        self.forge.add_ruleset("", {"type": "creation"}, bypass="always")
        self.assertNotIn("ruleset", self.findings())
        self.forge.add_ruleset("", {"type": "required_signatures"}, bypass=None)
        self.forge.add_ruleset("", pattern("branch_name", "regex", "(?i)^TROUPE"))
        self.assertRegex(self.findings(), "note: .*unsigned.*\nnote: .*another name")

    def test_a_webhook_whose_last_delivery_failed_is_noted(self):
        self.forge.roles["troupe"] = "admin"
        self.assertNotIn("webhook of", self.findings())
        self.forge.open_issue("Nobody listens")
        self.assertRegex(self.findings(), "note: the last delivery of the webhook of acme/widgets")


class DoctorOnAnAppsWebhook(Rehearsals):
    forge_class = GitHubApp

    def test_a_failed_delivery_is_noted(self):
        self.forge.open_issue("Nobody listens")
        self.assertRegex(self.findings(), "note: the last delivery of the App's webhook failed")


class DoctorOnTokens(Rehearsals):
    def test_each_missing_permission_is_named_and_nothing_changes(self):
        self.forge.scopes, refs = None, self.forge.git.refs()
        self.forge.permissions["statuses"] = "read"
        self.assertRegex(self.findings(), "note: .*also needs Commit statuses")
        self.forge.permissions |= dict.fromkeys(["contents", "issues", "pull_requests"], "read")
        self.assertIn("may not write Contents, Issues, Pull requests;", self.findings(status=1))
        self.assertEqual((self.forge.items, self.forge.git.refs()), ({}, refs))

    def test_a_collaborators_fine_grained_token_fails(self):
        self.forge.scopes, self.forge.is_mere_collaborator = None, True
        for self.forge.public in (False, True):
            self.assertRegex(
                self.findings(status=1), "failed: .*collaborator needs a classic token"
            )

    def test_any_server_with_a_known_version_works_and_no_token_is_blamed_after_that(self):
        self.forge.api_versions = ("2026-03-10",)
        self.assertNotIn("version", self.findings())
        self.forge.api = ""
        self.troupe.settings["forges"]["github"] = self.forge.settings()
        self.troupe.configure(triggers=self.triggers)
        self.assertNotIn("version", self.findings())
        self.forge.api_versions = ("2030-01-01",)
        findings = self.findings(status=1)
        self.assertRegex(findings, "failed: .*410.*upgrade Troupe")
        self.assertNotIn("token", findings)


class TheDescription(Pulls, ModelTest):
    forge_class = GitHub

    def test_it_objects_to_what_github_does_not_have(self):
        if not FOLDER:
            self.skipTest("GitHub's API description is not installed; scripts/test does that")

        def faults(method, path, query="", body=b"", reply=None, status=200):
            request = Request(method, path, query, {"Content-Type": "application/json"}, body)
            return " ".join(mismatches(path, request, Response(status, reply or b"")))

        issues = "/repos/a/b/issues"
        self.assertEqual(faults("GET", issues, "state=all", reply=[{"number": 1}]), "")
        self.assertIn("is not described", faults("GET", "/repos/a/b/tickets"))
        self.assertIn("parameter limit", faults("GET", issues, "limit=1"))
        self.assertIn("parameter state", faults("GET", issues, "state=any"))
        self.assertIn("'title' is a required", faults("POST", issues, body=b"{}", status=201))
        self.assertIn("status 202", faults("GET", issues, status=202))
        self.assertIn("'iid'", faults("GET", issues, reply=[{"iid": 1}]))
        self.assertIn("integer", faults("GET", issues, reply=[{"number": "1"}]))
