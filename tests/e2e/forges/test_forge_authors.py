"""Published commits belong to an account, and can be signed off and signed."""

from harness.case import AsUser
from harness.forges.base import OWNER
from harness.forges.gitea import BOT
from harness.forges.scripted_jobs import ScriptedJobs

# This job makes one commit, and leaves Troupe to make another.
WORK = "echo walls >shed; git add shed; git commit -m 'Build a shed'; echo tiles >roof"
AUTHOR = {"name": "The Gardener", "email": f"{OWNER}@example.org"}


class Authors(ScriptedJobs):
    def configure(self, **keys):
        self.troupe.settings["forges"][self.forge.kind] |= keys

    def commits(self, branch):
        """Returns Gitea's view of each commit that main lacks."""
        ids = self.on_forge("rev-list", f"main..{branch}").split()
        self.assertTrue(ids)
        return [self.forge.api("GET", f"git/commits/{commit}") for commit in ids]

    def assert_belongs_to(self, commit, account):
        logins = [(commit[role] or {}).get("login") for role in ("author", "committer")]
        self.assertEqual(logins, [account, account], commit["commit"])

    def test_commits_belong_to_the_tokens_account(self):
        self.start()
        for commit in self.commits(self.publish(WORK)):
            self.assert_belongs_to(commit, BOT)
            self.assertNotIn("Signed-off-by", commit["commit"]["message"])

    def test_author_and_signoff(self):
        self.configure(author=AUTHOR, signoff=True)
        self.start()
        signoff = f"Signed-off-by: {AUTHOR['name']} <{AUTHOR['email']}>"
        friend = "Co-Authored-By: A Friend <friend@example.org>"
        earlier = [
            f"date >{n}; git add .; git commit -m Add -m '{t}'"
            for n, t in {"one": friend, "two": signoff}.items()
        ]
        branch = self.publish("\n".join([*earlier, WORK]))
        for commit in self.commits(branch):
            self.assert_belongs_to(commit, OWNER)
            self.assert_has(commit["commit"]["author"], **AUTHOR)
        trailers = self.on_forge("log", "--reverse", "--format=%(trailers)", f"main..{branch}")
        self.assertEqual(trailers.split("\n\n"), [f"{friend}\n{signoff}", *[signoff] * 3])

    def require_signatures(self, pattern):
        rule = {"rule_name": pattern, "enable_push": True, "require_signed_commits": True}
        self.forge.api("POST", "branch_protections", rule)

    def test_without_a_key_a_rule_that_requires_signatures_keeps_the_changes(self):
        self.start()
        self.require_signatures("troupe/*")
        self.assert_has(self.work(WORK), state="kept")
        self.assertEqual(list(self.forge.git.branches()), ["main"])

    def test_a_signing_key_passes_that_rule_and_no_job_sees_it(self):
        key = self.board.folder / "signing-key"  # The job has this folder as a mount.
        self.forge.add_signing_key(BOT, key)
        self.configure(signingKey={"file": str(key)})
        self.start()
        self.require_signatures("troupe/*")
        search = """(env; git config --list; cat "$board/signing-key"
            find . "$HOME" /tmp /job -type f ! -name seen -exec cat {} +) >"$board/seen" || true"""
        branch = self.publish(f"{search}\n{WORK}")
        secret = key.read_text().splitlines()[3]
        seen = (self.board.folder / "seen").read_bytes()
        self.assertIn(b"A garden", seen)
        self.assertFalse(secret.encode() in seen, "the job saw the key")
        self.assert_in_no_file(secret)

        self.publish(
            "git switch -c side; echo fish >pond; git add pond; git commit -m Dig; git checkout -\n"
            "git merge --no-ff --no-edit side",
            self.subject,
        )
        commits = self.commits(branch)
        self.assertEqual([len(commit["parents"]) for commit in commits], [2, 1, 1, 1])
        for commit in commits:
            self.assert_has(commit["commit"]["verification"], verified=True)
            self.assert_belongs_to(commit, BOT)


class AuthorsAsUser(AsUser, Authors):
    pass
