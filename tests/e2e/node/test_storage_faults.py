"""A full disk or an unwritable state folder gives a clear error, acknowledges nothing and breaks
nothing."""

import shutil

from harness import processes
from harness.case import ECHO, RUN_ECHO, TroupeTest
from harness.namespaces import SmallDisk
from harness.waiting import until


class StorageFaults(TroupeTest):
    def setUp(self):
        super().setUp()
        self.use_a_small_disk()
        self.troupe.start_node()
        self.earlier = self.troupe.run(ECHO)

    def assert_fails(self, command, cause):
        result = self.troupe.call(*command, status=None)
        self.assertIn(result.returncode, (1, 2))
        self.assertEqual(result.stdout, "")
        self.assertRegex(result.stderr, f"(?i){cause}")

    def assert_whole(self, *runs):
        """The store has these runs and the earlier one, has no other, and takes new ones."""
        stored = [record["id"] for record in self.troupe.await_idle()]
        self.assertCountEqual(stored, [self.earlier["id"], *runs])
        self.assertEqual(self.troupe.show(self.earlier["id"]), self.earlier)
        self.assert_has(self.troupe.run(ECHO), state="completed")
        self.assertEqual(self.troupe.query("PRAGMA integrity_check"), [("ok",)])

    def test_a_full_disk_acknowledges_nothing_and_the_node_carries_on(self):
        self.disk.fill()
        status, answer = self.troupe.ask("POST", "/v1/runs", ECHO)
        self.assertIn(status, (503, 507), answer)
        self.assertRegex(answer["error"]["message"], "(?i)full|no space")
        self.assert_fails(RUN_ECHO, "full|no space")
        self.disk.make_room()
        self.assert_whole()

    def test_a_run_that_ends_on_a_full_disk_keeps_its_exit_code(self):
        run = self.troupe.submit(self.job("work finish 7"))
        keeper = self.troupe.await_start(run)["keeperPid"]
        self.disk.fill()
        self.board.open("finish")
        processes.await_end(keeper)
        self.assert_fails(RUN_ECHO, "full|no space")
        self.assert_ended(self.troupe.await_end(run), "failed", "exit", exitCode=7)
        self.disk.make_room()
        self.assert_whole(run)

    def test_runs_can_be_cancelled_on_a_full_disk(self):
        running = self.troupe.submit(self.job("hang"))
        self.troupe.await_start(running)
        self.disk.fill()
        self.troupe.call("pause")
        self.troupe.call("cancel", running)
        self.assert_ended(self.troupe.await_end(running), "cancelled", "cancelled")
        self.disk.make_room()
        self.troupe.call("resume")
        self.assert_whole(running)

    def test_a_run_is_held_on_a_disk_without_inodes(self):
        self.disk.use_up_inodes()  # The database can still grow, so the run is accepted.
        run = self.troupe.submit(self.job("note start"))
        self.assert_has(self.troupe.await_event(run, "held"), state="held", reason="low-disk")
        self.disk.make_room()
        self.assert_ended(self.troupe.await_end(run), "completed", "exit")
        self.assert_whole(run)

    def test_a_run_whose_folder_cannot_be_made_waits_for_room(self):
        self.troupe.stop_node()
        attempts = self.troupe.state / "attempts"
        aside = attempts.rename(self.disk.folder / "aside")
        full = SmallDisk(attempts)  # The state's own disk has room, so the run is admitted.
        self.addCleanup(full.unmount)
        shutil.copytree(aside, attempts, ignore=lambda *_: ["control"], dirs_exist_ok=True)
        full.use_up_inodes()
        self.troupe.start_node()
        run = self.troupe.submit(self.job("note start"))
        until(lambda: "No space" in self.troupe.node_log.read_text(), "the node to say why")
        full.make_room()
        self.assert_ended(self.troupe.await_end(run), "completed", "exit")
        self.assert_whole(run)

    def test_a_node_killed_on_a_full_disk_loses_nothing(self):
        self.troupe.call("pause")
        run = self.troupe.submit(self.job("note start"))
        self.disk.fill()
        self.assert_fails(RUN_ECHO, "full|no space")
        self.troupe.kill_node()
        self.disk.make_room()
        self.troupe.start_node()
        self.troupe.call("resume")
        self.assert_whole(run)
        self.assertEqual(self.board.runs("start"), [run])

    def test_an_unwritable_state_folder_is_named(self):
        self.troupe.stop_node()
        self.disk.set_read_only(True)
        for command in [["node"], RUN_ECHO]:
            self.assert_fails(command, f"{self.troupe.state}.*read-?only")
        self.disk.set_read_only(False)
        self.troupe.start_node()
        self.assert_whole()
