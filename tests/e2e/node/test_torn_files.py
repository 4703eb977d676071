"""Cuts the power at chosen moments, and looks at what a job or git wrote without a sync."""

import os
from contextlib import closing
from pathlib import Path

from harness import processes
from harness.case import attempt_file
from harness.family import open_flow, request
from harness.forges.github import GitHub
from harness.repository import commit_everything, git
from harness.waiting import until
from node.test_power_loss import PowerTest
from power import work
from power.machine import new_machine


class ChosenCuts(PowerTest):
    def setUp(self):
        super().setUp()
        self.machine = self.enterContext(new_machine(self.troupe, disks=2))
        open_flow(self.troupe, "next", self.board.script("hang"), under="skills")

    def boot(self):
        self.troupe.configure()
        self.machine.boot()
        until(self.troupe.status, "the node to answer")

    def cut(self):
        self.machine.cut()
        self.machine.remount()

    def use_a_forge(self):
        forge = self.enterContext(closing(GitHub(self.scratch / "forge")))
        forge.create_repository({"README": "A garden\n"})
        self.troupe.env |= forge.environment()
        self.troupe.settings["forges"] = {"github": forge.settings()}
        return forge.repository

    def parent(self, script, **keys):
        job = self.job(f"{script}\n{request('next')}", skillsDir="skills", **keys)
        return self.troupe.submit(job)

    def test_a_completed_run_keeps_its_report_outbox_and_scratch_workspace(self):
        self.boot()
        run = self.parent("echo roses >bed; report Planted")
        self.board.await_notes("ready")
        record = self.troupe.show(run)
        self.cut()
        self.assertEqual(attempt_file(record, "job/report.md").read_text(), "Planted")
        self.assertIn("next", attempt_file(record, "job/outbox/request-1.json").read_text())
        self.assertEqual(attempt_file(record, "workspace/bed").read_text(), "roses\n")

    def test_so_does_one_that_wrote_in_its_checkout(self):
        self.troupe.settings["sandbox"] = "none"
        repository = self.use_a_forge()
        self.boot()
        self.parent('echo roses >bed; note in "$PWD"', repository=repository)
        self.board.await_notes("ready")
        self.cut()
        self.assertEqual(Path(self.board.values("in")[0], "bed").read_text(), "roses\n")

    def test_no_child_follows_a_run_whose_end_no_node_saw_before_the_cut(self):
        self.boot()
        # The job syncs its request itself, as the kernel might have.
        run = self.parent(f'await end\n{request("next", number=2)}sync "$TROUPE_OUTBOX"/*')
        keeper = self.troupe.await_start(run)["keeperPid"]
        self.machine.kill_node()
        self.board.open("end")
        processes.await_end(keeper)
        self.cut()
        self.boot()
        record = self.troupe.await_event(run, "outbox-read")
        self.assert_has(record, state="completed")
        self.assertIn("may have torn its files", record["message"])
        self.assertEqual([it["id"] for it in self.troupe.runs()], [run])

    def test_a_mirror_is_still_usable(self):
        repository = self.use_a_forge()

        def read_it():
            run = self.troupe.submit(self.job("cat README", repository=repository))
            self.assert_has(self.troupe.await_event(run, "attempt-ended"), state="completed")

        self.boot()
        read_it()  # A node's first sandbox tries out an overlay, whose unmount syncs the disk.
        read_it()
        self.cut()
        self.boot()
        read_it()

    def tracked_folder(self):
        folder = self.troupe.write(self.machine.folders / "garden/README", "A garden\n").parent
        commit_everything(folder)
        self.machine.sync()
        return folder

    def test_a_branch_stays_made_and_stays_undone(self):
        folder = self.tracked_folder()
        self.boot()
        run = self.troupe.submit(self.job(f"touch bed\n{work.COMMIT}", folder=str(folder)))
        self.troupe.await_completion(run)
        self.cut()
        self.assertEqual(git(folder, "log", "-1", "--format=%s", f"troupe/{run}"), "Sign")
        self.boot()
        self.troupe.call("undo", run)
        self.cut()
        self.assertEqual(git(folder, "branch", "--list", "troupe/*"), "")

    def test_the_locks_of_a_git_that_was_cut_off_are_removed(self):
        folder = self.tracked_folder()
        self.boot()
        run = self.troupe.submit(self.job(f"touch bed\n{work.COMMIT}", folder=str(folder)))
        self.troupe.await_completion(run)

        def leave_lock(name, made_at):
            os.utime(self.troupe.write(folder / f".git/{name}.lock", ""), (made_at, made_at))

        leave_lock(f"refs/heads/troupe/{run}", made_at=1000)
        leave_lock("packed-refs", made_at=1000.1)
        self.troupe.call("undo", run)
        self.assertEqual(git(folder, "branch", "--list", "troupe/*"), "")
        leave_lock(f"refs/heads/troupe/{run}", made_at=1000)
        leave_lock("packed-refs", made_at=2000)  # This one is somebody else's.
        self.troupe.call("apply", run)
        self.assert_has(self.troupe.show(run)["changes"], branch=f"troupe/{run}")
        self.assertEqual([it.name for it in folder.rglob("*.lock")], ["packed-refs.lock"])
