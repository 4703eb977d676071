"""This build takes over the state folder and the running workers of the last release."""

import json
import os
from pathlib import Path

from harness import processes, released_state, users
from harness.case import AsUser, Sandboxed, TroupeTest
from harness.folder_jobs import FolderJobs, numbered
from harness.forges.git import BareRepository
from harness.forges.gitea import BOT
from harness.forges.scripted_jobs import ScriptedJobs
from harness.paths import RELEASED
from harness.postgres import OnPostgres
from harness.released_state import PLACE, AtFixedPlace
from harness.repository import contents, git
from harness.waiting import until

BEFORE = {
    ".gitignore": "*.log\n",
    "edited.txt": "committed edited.txt\nmine\n",
    "old.txt": "committed old.txt\n",
    "docs/old.txt": "committed docs/old.txt\n",
}
EDITED = BEFORE["edited.txt"] + "job\n"
AFTER = {".gitignore": "*.log\n", "edited.txt": EDITED, "link": EDITED}
AFTER |= {"docs/new.txt": "job\n", "src/tool": "job\n"}


class Restored(AtFixedPlace):
    def setUp(self):
        super().setUp()
        with users.original_rights():
            packed = released_state.archive(self.is_ordinary).read_bytes()
        released_state.unpack(packed)
        self.runs = json.loads((PLACE / "runs.json").read_text())


class OldState(Restored, Sandboxed, TroupeTest):
    def assert_folder(self, name, files, branches):
        folder = self.troupe.root / name
        found = {n: text.decode() for n, (text, _) in contents(folder).items() if ".git/" not in n}
        self.assertEqual(found, files)
        listed = git(folder, "for-each-ref", "--format=%(refname:short) %(subject)", "refs/heads")
        self.assertEqual(listed.splitlines(), ["main Begin", *branches])

    def assert_usable(self, name, *states):
        run = self.runs[name]
        changes = self.troupe.await_end(run)["changes"]
        self.assertIn(changes["state"], states, changes)
        self.assert_has(changes, withheld=["DECISIONS.md"], conflicts=[])
        is_applied = changes["state"] == "applied"
        for _ in range(3):
            if is_applied:
                self.assert_folder(name, AFTER, [f"troupe/{run} Add a tool"])
                self.assertTrue(os.access(self.troupe.root / name / "src/tool", os.X_OK))
                self.assertTrue((self.troupe.root / name / "link").is_symlink())
            else:
                self.assert_folder(name, BEFORE, [])
            difference = self.troupe.call("diff", run).stdout
            self.assertRegex(difference, r"(?s)-committed docs/old.*\n mine\n\+job\n.*# Withheld")
            self.troupe.call("undo" if is_applied else "apply", run)
            is_applied = not is_applied

    def test_diff_apply_and_undo_work_for_every_run(self):
        self.troupe.start_node()
        # A run whose end is first seen after a reboot is kept, and this may be the same boot.
        either = ["kept", "applied"]
        expected = {"applied": ["applied"], "kept": ["kept"], "overlay": either, "copy": either}
        for name, states in expected.items():
            with self.subTest(name):
                self.assert_usable(name, *states)
        self.assertTrue(all(run["title"] for run in self.troupe.runs()))


class OldForgeState(Restored, ScriptedJobs):
    def test_a_kept_run_is_shown_and_published(self):
        self.forge.import_repository(BareRepository(PLACE / "forge.git"))
        self.start_node()
        self.forge.fill_thread(self.forge.open_issue("A shed"), ["Please build it."])
        status = self.forge.api("POST", "issues/1/comments", {"body": "Kept."}, by=BOT)
        self.assertEqual(status["id"], 2, "the state knows its comment by this id")
        run = self.runs["forge"]
        self.assert_has(self.troupe.show(run)["changes"], state="kept", files=["pond", "shed"])
        self.assertRegex(self.troupe.call("diff", run).stdout, r"(?s)\+fish\n.* walls\n\+roof\n")
        self.troupe.call("apply", run)
        (pull,) = self.forge.pulls()
        self.assert_has(self.forge.git.files(pull.branch), shed="walls\nroof", pond="fish")
        self.assertIn("Add a roof", self.on_forge("log", "--format=%s", pull.branch))
        self.assertEqual(self.changed_files(self.publish("echo x >gate")), ["gate"])


class Upgrade:
    """Mix this in, and the first node is the last release's."""

    long = True

    def setUp(self):
        super().setUp()
        if not RELEASED:
            self.skipTest("the last release is not built; scripts/test --all does that")
        self.show_folder(Path(RELEASED), at=self.scratch / "released")
        self.current = self.troupe.program
        self.troupe.program = self.scratch / "released/bin/troupe"

    def upgrade_during(self, run):
        """Returns the run's changes. Its job must wait for the gate `upgraded`."""
        self.board.await_notes("start")
        keeper = self.troupe.await_start(run)["keeperPid"]
        self.troupe.kill_node()
        self.troupe.program = self.current
        self.troupe.start_node()
        self.troupe.await_event(run, "adopted")
        self.assertTrue(processes.alive(keeper))
        self.board.open("upgraded")
        self.assert_ended(self.troupe.await_end(run), "completed", "exit")
        self.assertEqual(self.board.runs("start"), [run])
        return self.troupe.show(run)["changes"]


WORK = """echo walls >shed; git add shed; git commit -m 'Build a shed'
note start; await upgraded; echo job >>a.txt; rm old.txt"""


class OldWorkerInAFolder(Upgrade, FolderJobs):
    def test_it_is_adopted_and_its_changes_arrive(self):
        self.start({"old.txt": "old\n"})
        self.write({"a.txt": numbered(line1="mine")})
        changes = self.upgrade_during(self.begin(WORK))
        self.assert_has(changes, state="applied", files=["a.txt", "old.txt", "shed"])
        self.assertEqual(self.read("a.txt"), numbered(line1="mine") + "job\n")
        self.assertEqual(self.git("show", f"{changes['branch']}:shed"), "walls")
        self.troupe.call("undo", self.run_id)
        self.assertEqual(self.git("status", "--porcelain"), " M a.txt")
        self.assertEqual(self.read("a.txt"), numbered(line1="mine"))

    def test_a_run_that_failed_is_continued(self):
        self.start()
        build = "touch shed; git add shed; git commit -m Shed; exit 2"
        script = f"test -e shed && touch roof || {{ {build}; }}"
        agent = self.board.program("agent.sh", script)
        first = self.troupe.run(self.job("", executable=str(agent), folder=str(self.folder)))
        self.troupe.stop_node()
        self.troupe.program = self.current
        self.troupe.start_node()
        changes = self.troupe.json("continue", first["id"])["changes"]
        self.assert_has(changes, state="applied", files=["roof", "shed"])
        self.assertEqual(self.git("log", "-1", "--format=%s", changes["branch"]), "Shed")


class OldWorkerOnGitea(Upgrade, ScriptedJobs):
    def test_it_is_adopted_and_its_changes_are_published(self):
        self.start({"a.txt": "one\n", "old.txt": "old\n"})
        changes = self.upgrade_during(self.begin(WORK))
        self.assert_has(changes, state="published", branch="troupe/issue-1")
        self.assertEqual(self.changed_files("troupe/issue-1"), ["a.txt", "old.txt", "shed"])
        self.assertIn("Build a shed", self.on_forge("log", "--format=%s", "troupe/issue-1"))
        branch = self.publish("echo again >>a.txt", self.subject)
        self.assertEqual(self.forge.git.files(branch)["a.txt"], "one\njob\nagain")

    def test_a_run_that_failed_is_continued(self):
        self.start({"a.txt": "one\n"})
        run = self.begin("test -e shed && touch roof || { touch shed; exit 2; }")
        self.troupe.await_end(run)
        self.troupe.stop_node()
        self.troupe.program = self.current
        self.troupe.start_node()
        changes = self.troupe.json("continue", run)["changes"]
        self.assertEqual(self.changed_files(changes["branch"]), ["roof", "shed"])


class OldQueue(Upgrade, ScriptedJobs):
    def test_queued_runs_unpublished_changes_and_pull_requests_carry_over(self):
        self.start({"a.txt": "one\n"})
        self.publish("echo first >first")
        published = self.record["id"]
        waiting = self.begin("note waiting; await down; echo job >>a.txt")
        self.board.await_notes("waiting")
        self.troupe.call("pause")
        queued = [self.begin("echo later >later"), self.troupe.submit(self.job("report done"))]
        self.forge.go_down()
        self.board.open("down")
        self.troupe.await_event(waiting, "publication-delayed")
        before = {run["id"]: run for run in self.troupe.runs()}
        self.troupe.stop_node()

        self.troupe.program = self.current
        self.troupe.start_node()
        after = {run["id"]: run for run in self.troupe.runs()}
        self.assertEqual(after.keys(), before.keys())
        for run, record in before.items():
            kept = ("state", "reason", "source", "trigger", "createdAt", "kind")
            self.assert_has(after[run], **{key: record[key] for key in kept})
        self.forge.come_back()
        self.troupe.call("resume")
        for run in (waiting, *queued):
            self.assert_ended(self.troupe.await_end(run), "completed", "exit")
        pulls = self.forge.pulls()
        files = [self.changed_files(pull.branch) for pull in pulls]
        self.assertCountEqual(files, [["first"], ["a.txt"], ["later"]])
        self.forge.merge_pull(pulls[0].subject)
        until(lambda: self.troupe.show(published)["changes"]["fate"] == "merged", "the fate")


class OldQueueOnPostgres(OnPostgres, OldQueue):
    pass


class OldStateAsUser(AsUser, OldState):
    pass


class OldForgeStateAsUser(AsUser, OldForgeState):
    pass


class OldWorkerInAFolderAsUser(AsUser, OldWorkerInAFolder):
    pass


class OldWorkerOnGiteaAsUser(AsUser, OldWorkerOnGitea):
    pass
