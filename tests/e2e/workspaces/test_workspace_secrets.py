"""A job sees no file that holds a secret, and cannot change one."""

from harness.case import AsUser
from harness.folder_jobs import FolderJobs
from harness.forges.scripted_jobs import ScriptedJobs

KEY = "dummy-key-of-a-provider"
PRIVATE_KEY = "-----BEGIN OPENSSH PRIVATE KEY-----\ndummy\n-----END OPENSSH PRIVATE KEY-----\n"
LOOK = """find . -name .git -prune -o ! -type d -printf '%P\\n' >"$board/seen"
cp /job/workspace.md "$board/notes" || true
"""


class HiddenFiles(FolderJobs):
    def start_with(self, untracked, committed=None):
        self.troupe.env["PROVIDER_KEY"] = KEY
        provider = {"api": "openai-chat", "url": "http://127.0.0.1:1/v1"}
        provider |= {"key": {"env": "PROVIDER_KEY"}, "models": {"m1": {"input": 1, "output": 1}}}
        files = {".gitignore": ".env\n.venv/\n", **(committed or {})}
        self.start(files, providers={"local": provider})
        self.write(untracked)

    def assert_hides(self, hidden, shown, **keys):
        changes = self.work(LOOK, **keys)
        self.assertCountEqual(self.seen().split(), [".gitignore", "a.txt", *shown])
        self.assert_has(changes, state="none", withheld=[], hidden=sorted(hidden))
        for name in hidden:
            self.assertIn(name, self.seen("notes"))
            self.assertTrue((self.folder / name).exists())
        self.assertNotIn(KEY, self.seen("notes"))

    def test_a_file_with_one_of_the_nodes_secrets_is_hidden_whatever_reveal_says(self):
        untracked = {".env": f"KEY={KEY}\n", "notes/todo.txt": f"Rotate {KEY} soon.\n"}
        self.start_with(untracked, committed={"settings.py": "key = None\n"})
        self.write({"settings.py": f"key = '{KEY}'\n"})
        hidden = [*untracked, "settings.py"]
        self.assert_hides(hidden, [])
        self.assert_hides(hidden, [], reveal=hidden)

    def test_a_staged_secret_cannot_be_read_through_git(self):
        self.start_with({"staged.txt": f"{KEY}\n"})
        self.git("add", "staged.txt")
        self.work('(git diff --cached; git diff HEAD; git show :staged.txt) >"$board/seen" || true')
        self.assertNotIn(KEY, self.seen())

    def test_untracked_credential_files_are_hidden_by_name(self):
        hidden = dict.fromkeys([".env", ".env.local", "web/.npmrc", ".netrc"], "password=dummy\n")
        hidden["deploy/id_ed25519"] = PRIVATE_KEY
        shown = dict.fromkeys([".env.example", ".venv/certifi/cacert.pem", "env.txt"], "public\n")
        self.start_with(hidden | shown, committed={".npmrc": "fund=false\n"})
        self.assert_hides(hidden, [*shown, ".npmrc"])

    def test_reveal_shows_a_credential_file_to_that_run_only(self):
        self.start_with(dict.fromkeys([".env", ".env.test", ".netrc"], "password=dummy\n"))
        self.assert_hides([".netrc"], [".env", ".env.test"], reveal=[".env*"])
        self.assert_hides([".env", ".env.test", ".netrc"], [])

    def test_a_hidden_file_is_never_overwritten_or_deleted(self):
        hidden = {".env.local": "password=dummy\n", "key.txt": KEY, "web/.npmrc": "token=dummy\n"}
        self.start_with(hidden, committed={"web/index.html": "A page\n"})
        changes = self.work("echo job | tee .env.local key.txt b.txt; rm -r web")
        self.assertEqual({name: self.read(name) for name in hidden}, hidden)
        self.assert_has(changes, state="applied", files=["b.txt", "web/index.html"])
        self.assert_has(changes, withheld=[".env.local", "key.txt"])
        self.assertNotIn(KEY, self.diff())
        self.troupe.call("undo", self.run_id)
        self.assertEqual({name: self.read(name) for name in hidden}, hidden)

    def test_a_file_in_the_place_of_a_folder_does_not_remove_a_hidden_file(self):
        self.start_with({"web/.npmrc": "token=dummy\n"}, committed={"web/index.html": "A page\n"})
        changes = self.work("rm -r web; echo job >web")
        self.assertEqual(self.read("web/.npmrc"), "token=dummy\n")
        self.assertIn("web", str(changes["withheld"] + changes["conflicts"]))

    def test_committing_everything_does_not_delete_a_hidden_file(self):
        self.start_with({}, committed={"settings.py": "key = None\n"})
        self.write({"settings.py": f"key = '{KEY}'\n"})
        branch = self.work("echo job >b.txt; git add --all; git commit -m All")["branch"]
        self.assertEqual(self.git("diff", "--name-only", "main", branch), "b.txt")
        self.assertIn(KEY, self.read("settings.py"))


class HiddenOnAForge(ScriptedJobs):
    def test_a_committed_secret_is_hidden_and_stays_in_the_branch(self):
        self.start({"deploy.sh": f"token={self.forge.token}\n", ".npmrc": "fund=false\n"})
        branch = self.publish(f"{LOOK}echo walls >shed; git add --all; git commit -m Build")
        self.assertNotIn("deploy.sh", self.seen())
        self.assertIn(".npmrc", self.seen())
        self.assertIn("deploy.sh", self.seen("notes"))
        self.assert_has(self.record["changes"], hidden=["deploy.sh"])
        self.assertEqual(self.changed_files(branch), ["shed"])


class HiddenFilesAsUser(AsUser, HiddenFiles):
    pass


class HiddenOnAForgeAsUser(AsUser, HiddenOnAForge):
    pass
