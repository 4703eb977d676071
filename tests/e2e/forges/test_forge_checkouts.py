"""A forge job's workspace is like a clone: branches, attributes, LFS and submodules."""

from harness.case import AsUser
from harness.forges.base import OWNER, STRANGER
from harness.forges.full_gitea import lfs_id, lfs_pointer
from harness.forges.scripted_jobs import ScriptedJobs
from harness.forges.server import Response, Server
from harness.repository import git

LFS = {".gitattributes": "*.csv filter=lfs diff=lfs merge=lfs -text\n"}
ROWS = "plant,count\nrose,3\n"
COPY_NOTES = 'cp /job/workspace.md "$board/notes" || : >"$board/notes"\n'


class Checkouts(ScriptedJobs):
    def start_decoy(self):
        """Returns a server of the test's own, which Troupe has no reason to call."""
        decoy = Server(lambda _: Response(404), self.forge.complaints)
        self.addCleanup(decoy.close)
        return decoy


class LikeAClone(Checkouts):
    def test_all_branches_are_there_and_fetch_works(self):
        self.start()
        self.forge.push("release/1", {"version": "1\n"})
        self.forge.push("spike", {"pond": "fish\n"})
        branch = self.publish("""git fetch origin; git merge --no-edit origin/release/1
            git for-each-ref --format='%(refname:lstrip=3)' refs/remotes/origin >"$board/seen"
            git cherry-pick origin/spike""")
        self.assertEqual(set(self.seen().split()) - {"HEAD"}, {"main", "release/1", "spike"})
        self.assertEqual(self.changed_files(branch), ["pond", "version"])

    def test_line_ends_and_encodings_follow_the_attributes(self):
        attributes = "*.bat text eol=crlf\n*.ini text working-tree-encoding=UTF-16LE\n"
        files = dict.fromkeys(["a.bat", "a.ini", "same.bat", "same.ini"], "one\n")
        self.start({".gitattributes": attributes, **files})
        branch = self.publish(r"""test -z "$(git status --porcelain)"; cp a.bat a.ini "$board"
            printf 'two\r\n' | tee new.bat >>a.bat; printf 't\0w\0o\0\n\0' >>a.ini""")
        self.assertEqual(self.seen("a.bat"), "one\r\n")
        self.assertEqual(self.seen("a.ini").encode(), "one\n".encode("utf-16-le"))
        self.assertEqual(self.changed_files(branch), ["a.bat", "a.ini", "new.bat"])
        self.assert_has(self.forge.git.files(branch), **{"a.bat": "one\ntwo", "a.ini": "one\ntwo"})
        sizes = [self.on_forge("cat-file", "-s", f"{branch}:{n}") for n in ("a.bat", "new.bat")]
        self.assertEqual(sizes, ["8", "4"])  # There is no carriage return in them.


class LargeFiles(Checkouts):
    def start_with_rows(self, **more):
        self.start(LFS | {"plants.csv": lfs_pointer(ROWS), **more})
        self.forge.upload_to_lfs(ROWS)

    def assert_in_lfs(self, revision, name, text):
        self.assertEqual(self.forge.git.files(revision)[name] + "\n", lfs_pointer(text))
        self.assertEqual(self.forge.download_from_lfs(lfs_id(text)), text)

    def test_contents_come_in_and_pointers_go_out(self):
        self.start_with_rows()
        with self.subTest("uncommitted"):
            branch = self.publish('cp plants.csv "$board/seen"; echo oak,1 | tee -a *.csv >new.csv')
            self.assertEqual(self.seen(), ROWS)
            self.assert_in_lfs(branch, "plants.csv", ROWS + "oak,1\n")
            self.assert_in_lfs(branch, "new.csv", "oak,1\n")
        with self.subTest("committed"):
            branch = self.publish("""test -z "$(git status --porcelain)"
                for row in ash,2 elm,4; do echo $row >>plants.csv; git commit -am $row; done""")
            self.assert_in_lfs(f"{branch}~1", "plants.csv", ROWS + "ash,2\n")
            self.assert_in_lfs(branch, "plants.csv", ROWS + "ash,2\nelm,4\n")
        with self.subTest("untouched"):
            branch = self.publish("touch plants.csv; echo x >shed; git add -A; git commit -m Shed")
            self.assertEqual(self.changed_files(branch), ["shed"])

    def test_an_object_that_cannot_be_fetched_is_named(self):
        self.start_with_rows(**{"lost.csv": lfs_pointer("Never uploaded\n")})
        branch = self.publish(f'{COPY_NOTES}cp plants.csv "$board/seen"; echo walls >shed')
        self.assertEqual((self.seen(), self.changed_files(branch)), (ROWS, ["shed"]))
        for text in (self.seen("notes"), self.last_comment()):
            self.assertIn("lost.csv", text)
            self.assertNotIn("plants.csv", text)

    def test_neither_a_pull_request_nor_a_job_chooses_the_server(self):
        self.start_with_rows()
        decoy = self.start_decoy()
        config = f"[lfs]\nurl = {decoy.url}/lfs\npushurl = {decoy.url}/lfs\n"
        pull = self.forge.open_pull("feature", {".lfsconfig": config})
        script = f"""cp plants.csv "$board/seen"; echo oak,1 >>plants.csv
            git config lfs.url {decoy.url}/own; git config -f .lfsconfig lfs.url {decoy.url}/own"""
        branch = self.publish(script, pull)
        self.assertEqual(decoy.requests, [])
        self.assertEqual(self.seen(), ROWS)
        self.assert_in_lfs(branch, "plants.csv", ROWS + "oak,1\n")


class Submodules(Checkouts):
    def setUp(self):
        super().setUp()
        self.start()
        self.modules = {}  # This maps each submodule's path to its URL and commit.

    def add_module(self, name, by=OWNER, url=None, **access):
        commit = self.forge.add_repository(name, {"file": f"inside-{name}\n"}, by, **access)
        self.modules[name] = (url or f"{self.forge.server.url}/{by}/{name}.git", commit)

    def push_modules(self, branch):
        """Pushes a commit on top of main that names all of `self.modules`."""
        work = self.scratch / f"work-{branch}"
        git(self.scratch, "clone", "--quiet", self.forge.git.folder, work)
        for name, (url, commit) in self.modules.items():
            git(work, "config", "--file", ".gitmodules", f"submodule.{name}.path", name)
            git(work, "config", "--file", ".gitmodules", f"submodule.{name}.url", url)
            git(work, "update-index", "--add", "--cacheinfo", f"160000,{commit},{name}")
        git(work, "add", ".gitmodules")
        git(work, "commit", "--message", "Name the submodules")
        self.forge.push_from(work, f"HEAD:refs/heads/{branch}")

    def assert_fetches(self, fetched, missing, subject=None, by=OWNER):
        look = """cat */file >"$board/seen" || true; test -z "$(git status --porcelain)"
            echo "$PF_TASK_ID" >shed"""
        changes = self.work(COPY_NOTES + look, subject, by)
        self.assertCountEqual(self.seen().split(), [f"inside-{name}" for name in fetched])
        self.assert_has(changes, state="published", files=["shed"], withheld=[])
        changed = self.on_forge("show", "--format=", "--name-only", changes["branch"])
        self.assertEqual(changed, "shed")
        for name in missing:
            self.assertIn(name, self.seen("notes"))
            self.assertIn(name, self.last_comment())

    def test_a_private_one_needs_a_private_repository_and_a_person_who_can_read_it(self):
        self.add_module("seeds", by=STRANGER, private=False)
        self.add_module("tools", url="../tools.git")
        self.add_module("lent", by=STRANGER, readers=[OWNER])
        self.add_module("vault", by=STRANGER)
        self.push_modules("main")
        with self.subTest("the owner asks"):
            self.assert_fetches(["seeds", "tools", "lent"], missing=["vault"])
        with self.subTest("another person asks"):
            self.forge.grant(STRANGER, "write")
            self.assert_fetches(["seeds", "lent", "vault"], missing=["tools"], by=STRANGER)
        with self.subTest("the repository is public"):
            self.forge.api("PATCH", f"/repos/{self.forge.repository}", {"private": False})
            self.assert_fetches(["seeds"], missing=["tools", "lent", "vault"])

    def test_addresses_come_only_from_the_default_branch_and_the_same_forge(self):
        decoy = self.start_decoy()
        self.add_module("tools")
        self.add_module("foreign", url=f"{decoy.url}/{OWNER}/foreign.git")
        self.push_modules("main")
        with self.subTest("another server"):
            self.assert_fetches(["tools"], missing=["foreign"])
        with self.subTest("a pull request"):
            self.add_module("diary")
            self.modules["tools"] = (f"{decoy.url}/{OWNER}/tools.git", self.modules["tools"][1])
            self.push_modules("feature")
            pull = self.forge.open_pull("feature", {"pond": "fish\n"})
            self.assert_fetches(["tools"], missing=["diary"], subject=pull)
        self.assertEqual(decoy.requests, [])
        self.assertEqual([r.path for r in self.forge.server.requests if "diary" in r.path], [])


class LikeACloneAsUser(AsUser, LikeAClone):
    pass


class LargeFilesAsUser(AsUser, LargeFiles):
    pass


class SubmodulesAsUser(AsUser, Submodules):
    pass
