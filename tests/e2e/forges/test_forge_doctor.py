"""`troupe doctor` tries each forge's token and rights."""

import json
import subprocess

from harness.forges.azure import Azure
from harness.forges.case import PHRASE, Forges
from harness.forges.github import GitHub
from harness.forges.github_app import GitHubApp, new_key
from harness.forges.gitlab import REPORTER, GitLab
from harness.model import ModelTest


class Checkup(Forges, ModelTest):
    def setUp(self):
        super().setUp()
        self.forge.create_repository({"README": "A garden\n"})
        self.troupe.configure()

    def name_in_a_rule(self, *repos):
        on = {"type": "comment", "phrase": PHRASE, "repos": repos}
        self.troupe.configure(triggers=[self.rule(on, driver="test-echo-worker", flow="fix")])

    def assert_says(self, status, pattern):
        report = self.troupe.call("doctor", "--json", status=int(status == "failed"))
        own = [it for it in json.loads(report.stdout)["checks"] if it["check"] == self.forge.kind]
        self.assertRegex("\n".join(it["message"] for it in own if it["status"] == status), pattern)
        self.assertNotIn(self.troupe.env.get("FORGE_TOKEN", "PRIVATE KEY"), report.stdout)

    def assert_tells_the_usual_faults(self, wrong_token, unseen):
        """Leaves a rule that names the repository."""
        self.name_in_a_rule(self.forge.repository + "-gone", "a/*")
        self.assert_says("failed", unseen)
        self.name_in_a_rule(self.forge.repository)
        self.forge.go_down()
        self.assert_says("failed", "503")
        self.forge.come_back()
        credential = next(name for name in self.forge.environment() if name != "HOOK_SECRET")
        self.troupe.env[credential] = "a-wrong-credential"
        self.assert_says("failed", wrong_token)
        for name in self.forge.environment():
            del self.troupe.env[name]
        self.assert_says("failed", f"HOOK_SECRET is not set.*\n.*{credential} is not set")
        self.troupe.env |= self.forge.environment()


class DoctorOnGitea(Checkup):
    def test_the_bot_needs_admin_and_two_scopes(self):
        self.assert_says("ok", "may write to owner/garden, and ask who else may")
        self.assert_tells_the_usual_faults(
            "401.*check url and token", "cannot see owner/garden-gone"
        )
        self.forge.grant("troupe", "write")
        self.assert_says("failed", "no administrator of owner/garden.*role admin")
        self.forge.grant("troupe", "admin")
        self.forge.use_token("reading")
        self.troupe.env |= self.forge.environment()
        self.assert_says("failed", "write:issue and write:repository")

    def test_commits_are_from_the_tokens_account_unless_an_author_is_set(self):
        self.assert_says("ok", "commits will be from troupe <troupe@example.org>$")
        block = self.troupe.settings["forges"][self.forge.kind]
        block |= {"author": {"name": "Ann Lee", "email": "ann@example.org"}, "signoff": True}
        self.troupe.configure()
        self.assert_says("ok", "commits will be from Ann Lee <ann@example.org>, and signed off")

    def test_a_signing_key_must_be_private_and_without_a_passphrase(self):
        def use(name):
            block = self.troupe.settings["forges"][self.forge.kind]
            block["signingKey"] = {"file": str(self.scratch / name)}
            self.troupe.configure()

        for name, passphrase in [("open", ""), ("locked", "a passphrase")]:
            command = ["ssh-keygen", "-q", "-t", "ed25519", "-N", passphrase, "-C", name]
            subprocess.run([*command, "-f", self.scratch / name], check=True)
        use("open")
        self.assert_says("ok", r"signed with the key ssh-ed25519 \S+ open")
        for name, cause in [
            ("locked", "it has a passphrase"),
            ("open.pub", "it is no SSH private key"),
            ("gone", ".*gone"),
        ]:
            use(name)
            self.assert_says("failed", f"signingKey cannot be used: {cause}")

    def test_a_forge_rules_skills_folder_has_to_exist(self):
        on = {"type": "comment", "phrase": PHRASE}
        rule = self.rule(on, driver="test-echo-worker", flow="fix", skillsDir="flows")
        self.troupe.configure(triggers=[rule])
        self.assertIn("flows, does not exist", self.troupe.call("doctor", status=1).stdout)
        (self.troupe.root / "flows").mkdir()
        self.assertIn("flows, so it is looked for", self.troupe.call("doctor").stdout)


class DoctorOnGitHub(Checkup):
    forge_class = GitHub

    def test_a_token_needs_write_access(self):
        self.assert_says("ok", "the token may write to acme/widgets")
        self.assert_says("ok", r"from troupe <1003\+troupe@users.noreply.github.example.org>")
        self.assert_tells_the_usual_faults("Bad credentials", "cannot see acme/widgets-gone")
        self.forge.scopes = None
        self.assert_says("ok", "may write contents, issues and pull requests in acme/widgets\n")
        del self.forge.permissions["actions"]
        self.assert_says("note", "for `ci` rules and `status`, it also needs Actions$")
        self.forge.roles["troupe"] = "triage"
        self.assert_says("failed", "may not write to acme/widgets")


class DoctorOnAnApp(Checkup):
    forge_class = GitHubApp

    def test_it_must_be_installed_with_three_permissions(self):
        self.assert_says("ok", "may write contents, issues and pull requests on acme")
        self.assert_says(
            "ok", r"from troupe\[bot\] <1003\+troupe\[bot\]@users.noreply.github.example"
        )
        self.assert_tells_the_usual_faults(
            r"whole \.pem file", "not installed on acme/widgets-gone"
        )
        self.forge.permissions["statuses"] = "read"
        del self.forge.permissions["checks"]
        self.assert_says("ok", "also let it read checks, write commit statuses")
        self.forge.permissions["contents"] = "read"
        self.assert_says("failed", "may not write contents;")
        self.forge.installed = False
        self.assert_says("failed", "installed nowhere")
        self.troupe.env["APP_KEY"] = new_key()
        self.assert_says("failed", "401.*app.id, app.key and the clock")


class DoctorOnGitLab(Checkup):
    forge_class = GitLab

    def test_a_token_needs_the_scope_and_the_role(self):
        self.assert_says("ok", "troupe may write to acme/tools/widgets")
        self.assert_says("ok", "from Troupe <1003-troupe@users.noreply.gitlab.example.org>")
        self.assert_tells_the_usual_faults("does not work.*401", "cannot see .*widgets-gone")
        self.forge.scopes = ["read_api"]
        self.forge.add_user("troupe", REPORTER)
        self.assert_says("failed", "lacks the scope api.*\n.*make it a Developer")


class DoctorOnAzure(Checkup):
    forge_class = Azure

    def test_a_token_needs_each_scope(self):
        self.assert_says("ok", "can read the code, work items and groups of Web Shop/widgets")
        self.assert_says("ok", "from Troupe <troupe@example.org>")
        self.assert_tells_the_usual_faults("token is wrong", "cannot read the code of .*-gone")
        for area, scope in [
            ("projects", r"Project and Team \(Read\)"),
            ("graph", r"Graph \(Read\)"),
            ("wit", r"Work Items \(Read & write\)"),
        ]:
            self.forge.scopes.remove(area)
            self.assert_says("failed", scope)
            self.forge.scopes.add(area)
