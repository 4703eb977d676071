"""Workers outlive the node, and the next node finds out what became of them."""

import uuid

from harness import namespaces, processes
from harness.case import NodeTest
from harness.postgres import OnPostgres


class Restart(NodeTest):
    def test_4_running_and_20_queued_all_complete_exactly_once(self):
        runs = [self.troupe.submit(self.job("work finish")) for _ in range(24)]
        running = self.board.await_notes("start", 4)
        self.assert_has(self.troupe.status()["runs"], running=4, queued=20)
        self.troupe.kill_node()
        self.troupe.start_node()
        for run in running:
            self.troupe.await_event(run, "adopted")
        self.assertCountEqual(self.board.runs("start"), running)
        self.board.open("finish")

        records = self.troupe.await_idle()
        self.assertCountEqual([record["id"] for record in records], runs)
        for record in records:
            self.assert_ended(record, "completed", "exit")
        self.assertCountEqual(self.board.runs("start"), runs)
        self.assertEqual(self.board.most_at_once(), 4)

    def test_jobs_that_ended_meanwhile_have_their_real_exit_codes(self):
        codes = {self.troupe.submit(self.job(f"work finish {c}")): c for c in (0, 2, 9, 137)}
        keepers = [self.troupe.await_start(run)["keeperPid"] for run in codes]
        self.troupe.kill_node()
        self.board.open("finish")
        processes.await_end(*keepers)
        self.troupe.start_node()
        for run, code in codes.items():
            state = "failed" if code else "completed"
            self.assert_ended(self.troupe.await_end(run), state, "exit", exitCode=code)

    def test_sigterm_stops_the_node_and_leaves_its_workers(self):
        run, attempt = self.start_hanging()
        self.troupe.stop_node()
        self.troupe.start_node()
        record = self.troupe.await_event(run, "adopted")
        self.assert_has(record["attempts"][-1], number=1, state="running", pid=attempt["pid"])
        self.assertTrue(processes.alive(attempt["pid"]))

    def test_the_deadline_holds_without_a_node(self):
        run, attempt = self.start_hanging("scatter", timeout="4s")
        self.troupe.kill_node()
        processes.await_end(attempt["keeperPid"])
        self.assert_no_descendant_lives()
        self.troupe.start_node()
        self.assert_ended(self.troupe.await_end(run), "timed_out", "timeout")

    def lose_everything(self):
        run, attempt = self.start_hanging("report 'All done!'")
        self.troupe.kill_node()
        processes.send(attempt["keeperPid"])
        processes.await_end(attempt["keeperPid"], attempt["pid"])
        return run

    def test_a_worker_that_vanished_meanwhile_is_lost_and_not_started_again(self):
        run = self.lose_everything()
        self.troupe.start_node()
        self.assert_lost(self.troupe.await_end(run), "keeper-lost")
        self.assertEqual(self.board.runs("ready"), [run])

    def test_a_reboot_is_named_as_the_cause(self):
        run = self.lose_everything()
        boot_id = self.troupe.write("boot_id", f"{uuid.uuid4()}\n")
        namespaces.bind_read_only(boot_id, "/proc/sys/kernel/random/boot_id")
        self.troupe.start_node()
        self.assert_lost(self.troupe.await_end(run), "reboot")


class RestartOnPostgres(OnPostgres, Restart):
    pass
