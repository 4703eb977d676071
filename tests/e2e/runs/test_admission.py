"""Tests what may start: slots, folders, the pause, and the checks that cost nothing."""

from harness.case import ECHO, NodeTest, TroupeTest


class Queue(NodeTest):
    def test_one_run_at_a_time_in_a_folder_however_it_is_reached(self):
        inner = self.troupe.folder("repo/inner")
        link = self.troupe.root / "link"
        link.symlink_to("repo")
        folders = [inner.parent, inner, link, inner.parent]
        runs = [self.troupe.submit(self.job("work finish", folder=str(f))) for f in folders]
        self.board.await_notes("start")

        # A later run gets past them, in a folder whose name only begins the same.
        neighbour = self.troupe.run({**ECHO, "folder": str(self.troupe.folder("repository"))})
        self.assert_has(neighbour, state="completed")
        self.assert_has(self.troupe.status()["runs"], running=1)
        self.board.open("finish")
        self.troupe.await_idle()
        self.assertEqual(self.board.runs("start"), runs)
        self.assertEqual(self.board.most_at_once(), 1)

    def test_a_run_without_a_folder_gets_an_empty_one(self):
        for _ in range(2):
            record = self.troupe.run(self.job('report "[$(ls -A)]"; touch litter'))
            self.assert_has(record, state="completed", report="[]")

    def test_a_pause_lets_running_work_end_and_survives_a_restart(self):
        running = self.troupe.submit(self.job("work finish"))
        self.board.await_notes("start")
        self.troupe.call("pause")
        waiting = self.troupe.submit(ECHO)
        self.troupe.kill_node()
        self.troupe.start_node()
        self.board.open("finish")
        self.assert_has(self.troupe.await_end(running), state="completed")
        self.assert_has(self.troupe.status(), paused=True)
        self.assert_has(self.troupe.show(waiting), attempts=[])
        self.troupe.call("resume")
        self.assert_has(self.troupe.await_end(waiting), state="completed")
        self.assert_has(self.troupe.status(), paused=False)


class FreeChecks(TroupeTest):
    def test_a_run_that_cannot_work_is_refused_with_the_name_of_the_check(self):
        self.troupe.start_node()
        cases = [
            ("executable-missing", {"executable": str(self.scratch / "absent")}),
            ("flow-not-found", {"flow": "absent"}),
            ("secret-missing", {"env": {"TOKEN": {"env": "UNSET"}}}),
            ("feature-unavailable", {"node": "gpu"}),
            ("sandbox-unavailable", {"image": "worker:1"}),
        ]
        for reason, keys in cases:
            with self.subTest(keys):
                self.assert_refused(self.troupe.run(self.job("note start", **keys)), reason)
        self.assertEqual(self.board.runs("start"), [])

    def test_only_a_driver_with_the_capability_takes_a_command(self):
        self.troupe.start_node()
        record = self.troupe.run({"driver": "test-echo-worker", "command": "review"})
        self.assert_refused(record, "driver-commands-unsupported")

    def test_a_folder_that_has_gone_by_the_start_refuses_the_run(self):
        self.troupe.start_node()
        self.troupe.call("pause")
        folder = self.troupe.folder("fleeting")
        run = self.troupe.submit({**ECHO, "folder": str(folder)})
        folder.rmdir()
        self.troupe.call("resume")
        self.assert_refused(self.troupe.await_end(run), "folder-not-found")
