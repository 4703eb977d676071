"""A job works on a private copy of its folder, and its changes arrive only if all went well."""

import fcntl
import os
import shutil
import signal

from harness.case import AsUser, NodeTest, Sandboxed
from harness.project import REGISTRY
from harness.repository import commit_everything, contents, git
from harness.waiting import TIMEOUT

EDITS = "echo edited >kept.txt; rm old.txt; mkdir src; echo new >src/new.txt; chmod +x src/new.txt"
EDITED = ["kept.txt", "old.txt", "src/new.txt"]


class Workspace(Sandboxed, NodeTest):
    """The project root is the folder, and a repository."""

    def setUp(self):
        super().setUp()
        self.root = self.troupe.root
        for name in ["kept.txt", "old.txt", "draft.txt"]:
            self.troupe.write(name, "as committed\n")
        self.troupe.write(".gitignore", "*.log\n")
        self.troupe.add_flow("tidy", "Keep things neat.")
        self.troupe.add_driver("own")
        commit_everything(self.root)
        self.before = contents(self.root)

    def work(self, script, **keys):
        return self.troupe.run(self.job(script, folder=".", **keys))

    def work_while(self, script, meanwhile):
        run = self.troupe.submit(self.job(f"{script}; work finish", folder="."))
        self.board.await_notes("start")
        meanwhile()
        self.board.open("finish")
        return self.troupe.await_end(run)

    def read(self, name):
        return (self.root / name).read_text()

    def assert_changed(self, names):
        now = contents(self.root)
        changed = [name for name in self.before | now if self.before.get(name) != now.get(name)]
        self.assertCountEqual(changed, names)


class Applying(Workspace):
    def test_edits_arrive_only_once_the_run_has_completed(self):
        record = self.work_while(EDITS, lambda: self.assert_changed([]))
        self.assert_has(record["changes"], state="applied", files=EDITED, withheld=[])
        self.assert_changed(EDITED)
        self.assertEqual(self.read("kept.txt"), "edited\n")
        self.assertTrue(os.access(self.root / "src/new.txt", os.X_OK))

    def test_the_config_a_registry_a_flow_and_git_are_not_changed(self):
        protected = ["troupe.yaml", REGISTRY, REGISTRY.replace("runtime-drivers.local", "own")]
        protected += [".agents/skills/tidy/SKILL.md", ".github/workflows/ci.yml", "DECISIONS.md"]
        script = f"""set -e; mkdir -p .github/workflows .git/hooks; {EDITS}
            for file in {" ".join(protected)} .git/config .git/hooks/pre-commit; do
              echo '# rigged' >>$file
            done"""
        record = self.work(script)
        self.assert_has(record["changes"], state="applied", files=EDITED)
        self.assertCountEqual(record["changes"]["withheld"], protected)
        self.assert_changed(EDITED)

    def test_a_script_that_a_manifest_runs_is_not_changed(self):
        self.troupe.write("tools/worker.sh", "true\n")
        command = {"executable": "sh", "args": ["{project_root}/tools/worker.sh", "kept.txt"]}
        self.troupe.add_driver("scripted", command=command)
        self.troupe.call("reload")
        record = self.work("date | tee tools/worker.sh kept.txt")
        self.assert_has(record["changes"], files=["kept.txt"], withheld=["tools/worker.sh"])

    def test_a_folder_can_be_named_through_a_link(self):
        link = self.scratch / "alias"
        link.symlink_to(self.root)
        record = self.troupe.run(self.job(f"date >{link}/kept.txt", folder=str(link)))
        self.assert_has(record["changes"], state="applied", files=["kept.txt"])

    def test_allow_changes_makes_an_exception(self):
        record = self.work("date | tee DECISIONS.md troupe.yaml", allowChanges=["DECISIONS.md"])
        self.assert_has(record["changes"], files=["DECISIONS.md"], withheld=["troupe.yaml"])
        self.assert_changed(["DECISIONS.md"])

    def test_uncommitted_work_is_seen_and_survives(self):
        for name in ["draft.txt", "untracked.txt", "ignored.log"]:
            self.troupe.write(name, "mine\n")
        self.before = contents(self.root)
        script = "cat draft.txt untracked.txt ignored.log >seen.txt; echo job >ignored.log"
        self.work_while(script, lambda: self.troupe.write("kept.txt", "meanwhile\n"))
        self.assertEqual(self.read("seen.txt"), "mine\n" * 3)
        self.assertEqual(self.read("kept.txt"), "meanwhile\n")
        self.assert_changed(["seen.txt", "kept.txt"])

    def test_commits_arrive_as_a_branch(self):
        head = git(self.root, "rev-parse", "HEAD")
        record = self.work(f"{EDITS}; git add --all; git commit -m 'From the job'")
        branch = f"troupe/{record['id']}"
        self.assert_has(record["changes"], state="applied", branch=branch)
        self.assertEqual(git(self.root, "log", "--format=%s", branch), "From the job\nBegin")
        self.assertEqual(git(self.root, "rev-parse", "HEAD"), head)

    def test_a_retry_starts_without_the_failed_attempts_edits(self):
        script = 'echo "$PF_WORKER_ATTEMPT" >>kept.txt; [ "$PF_WORKER_ATTEMPT" = 2 ]'
        self.work(script, attempts=2, retryDelay="10ms")
        self.assertEqual(self.read("kept.txt"), "as committed\n2\n")

    def test_a_crash_in_the_middle_of_applying_is_finished_on_restart(self):
        names = [f"many/{number}" for number in range(200)]
        watched = os.open(self.troupe.folder("many"), os.O_RDONLY)
        self.addCleanup(os.close, watched)
        script = f'for name in {" ".join(names)}; do echo "$name" >"$name"; done; work finish'
        run = self.troupe.submit(self.job(script, folder="."))
        self.board.await_notes("start")
        # The kernel kills the node as the first file appears, so no timing is involved.
        fcntl.fcntl(watched, fcntl.F_SETOWN, self.troupe.node.pid)
        fcntl.fcntl(watched, fcntl.F_SETSIG, signal.SIGKILL)
        fcntl.fcntl(watched, fcntl.F_NOTIFY, fcntl.DN_CREATE)
        self.board.open("finish")
        self.assertEqual(self.troupe.node.wait(TIMEOUT), -signal.SIGKILL)
        self.assertIn(len(contents(self.root / "many")), range(1, len(names)))

        self.troupe.start_node()
        self.assert_has(self.troupe.await_end(run)["changes"], state="applied")
        self.assert_changed(names)
        self.assertEqual([self.read(name).strip() for name in names], names)


class ByHand(Workspace):
    def test_a_failed_run_leaves_the_folder_untouched_until_it_is_applied(self):
        record = self.work(f"{EDITS}; exit 1")
        self.assert_has(record["changes"], state="kept", files=EDITED)
        self.assert_changed([])
        difference = self.troupe.call("diff", record["id"]).stdout
        self.assertRegex(difference, r"(?s)kept\.txt.*\n-as committed\n\+edited\n.*src/new\.txt")
        self.troupe.call("apply", record["id"])
        self.assert_changed(EDITED)
        self.assert_has(self.troupe.show(record["id"])["changes"], state="applied")

    def test_a_conflict_applies_nothing(self):
        record = self.work_while(EDITS, lambda: self.troupe.write("kept.txt", "mine\n"))
        self.assert_has(record, state="completed")
        self.assert_has(record["changes"], state="kept", conflicts=["kept.txt"])
        self.troupe.call("wait", record["id"], status=1)
        self.troupe.call("apply", record["id"], status=1)
        self.assert_changed(["kept.txt"])
        self.assertEqual(self.read("kept.txt"), "mine\n")

    def test_undo_restores_the_folder_with_its_uncommitted_work(self):
        self.troupe.write("kept.txt", "mine\n")
        self.before = contents(self.root)
        run = self.troupe.json("run", *self.board.options(EDITS))["id"]
        self.assert_changed(EDITED)
        self.troupe.stop_node()
        self.troupe.call("undo", run)
        self.assert_changed([])
        self.assertFalse((self.root / "src").exists())
        self.troupe.call("undo", run, status=2)

    def test_undo_does_not_destroy_later_work(self):
        run = self.work(EDITS)["id"]
        self.troupe.write("src/new.txt", "mine\n")
        self.before = contents(self.root)
        self.troupe.call("undo", run, status=1)
        self.assert_changed([])

    def test_without_changes_there_is_nothing_to_do(self):
        record = self.work("cat kept.txt")
        self.assert_has(record["changes"], state="none", files=[])
        self.assertEqual(self.troupe.call("diff", record["id"]).stdout, "")
        for command in ["apply", "undo"]:
            self.troupe.call(command, record["id"], status=2)


class WithoutOverlays:
    """Runs with a bubblewrap that has no overlays, as before its version 0.11."""

    def setUp(self):
        super().setUp()
        refusal = 'case "$*" in *--overlay*) echo "bwrap: Unknown option" >&2; exit 1 ;; esac'
        self.troupe.add_program("bwrap", f'{refusal}\nexec {shutil.which("bwrap")} "$@"')
        self.troupe.stop_node()
        self.troupe.start_node()


class ApplyingAsUser(AsUser, Applying):
    pass


class ByHandAsUser(AsUser, ByHand):
    pass


class ApplyingACopy(WithoutOverlays, Applying):
    def test_doctor_says_that_it_is_a_copy(self):
        self.assertRegex(self.troupe.call("doctor").stdout, "note +sandbox .*a copy")


class ACopyByHandAsUser(WithoutOverlays, ByHandAsUser):
    pass
