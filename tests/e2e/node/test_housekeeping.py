"""Tests what a node removes from its state by itself, what it does not, and what it syncs."""

import os
import re
import time
from pathlib import Path

from harness import namespaces, processes
from harness.case import ECHO, RUN_ECHO, AsUser, TroupeTest, attempt_file
from harness.execs import ExecSteps
from harness.folder_jobs import FolderJobs
from harness.forges.full_gitea import lfs_id, lfs_pointer
from harness.forges.scripted_jobs import ScriptedJobs
from harness.tracing import traced
from harness.waiting import until

DAY = 24 * 3600

# Go's module cache is read-only in the same way.
LITTER = """mkdir -p "$HOME/go/mod" /tmp/build; echo x >"$HOME/go/mod/a"; echo x >/tmp/build/b
    ln -s "$board" /tmp/link; chmod -R a-w "$HOME"; chmod 0 /tmp/build"""


def leftovers(record):
    return [name for name in ("job/home", "tmp") if os.path.lexists(attempt_file(record, name))]


def set_age(path, days):
    then = time.time() - days * DAY
    os.utime(path, (then, then))


def synced(calls):
    """Returns the paths that were synced, none of them as a whole file system."""
    text = calls.read_text()
    assert "syncfs(" not in text, text
    return set(re.findall(r"fsync\(\d+<(.*?)>", text))


class HomeAndTmp(AsUser, TroupeTest):
    def start_littering(self):
        self.troupe.start_node()
        run = self.troupe.submit(self.job(f"{LITTER}\nreport done; work finish", attempts=1))
        self.board.await_notes("start")
        return run, self.troupe.await_start(run)["keeperPid"]

    def await_removal(self, run):
        record = self.troupe.await_end(run)
        until(lambda: not leftovers(record), "HOME and /tmp to go")
        self.assert_has(self.troupe.show(run), report="done")
        self.assertTrue(self.board.entries())

    def test_they_outlive_a_restart_and_go_when_the_job_ends(self):
        run, _ = self.start_littering()
        self.troupe.kill_node()
        marker = self.troupe.folder(self.troupe.state / "copies/old.pruned")
        self.troupe.start_node()
        until(lambda: not marker.exists(), "a sweep")
        self.troupe.call("prune")
        self.assertEqual(leftovers(self.troupe.show(run)), ["job/home", "tmp"])
        self.board.open("finish")
        self.await_removal(run)

    def test_they_go_when_the_keeper_is_lost(self):
        run, keeper = self.start_littering()
        processes.send(keeper)
        self.await_removal(run)

    def test_the_next_node_removes_what_a_crash_has_left(self):
        run, keeper = self.start_littering()
        processes.send(keeper)
        self.await_removal(run)
        self.troupe.kill_node()
        self.troupe.write(attempt_file(self.troupe.show(run), "job/home/.cache/a"), "x")
        self.troupe.start_node()
        self.await_removal(run)

    def test_a_home_that_is_a_link_is_not_followed(self):
        script = 'rm -r "$HOME"; ln -s "$board" "$HOME"; note linked; report done'
        self.await_removal(self.troupe.json("run", *self.board.options(script))["id"])


class Caches(FolderJobs):
    def test_a_copy_goes_after_a_week_without_use(self):
        self.start()
        self.work(":")
        (used,) = (self.troupe.state / "copies").iterdir()
        self.troupe.stop_node()
        unused = self.troupe.folder(used.with_name("unused"))
        set_age(unused, 8)
        set_age(used, 6)
        self.troupe.start_node()
        until(lambda: list(used.parent.iterdir()) == [used], "only the unused copy to go")

    def test_a_verdict_syncs_both_sides_of_each_change_and_no_file_system(self):
        self.start({f"many/{number}": "old" for number in range(150)})
        with traced(self.troupe, "-e", "trace=fsync,syncfs") as calls:
            self.work('for file in many/*; do echo new >"$file"; done')
        contents = attempt_file(self.troupe.show(self.run_id), "layer/contents")
        sides = {str(file) for file in contents.iterdir()}
        self.assertEqual(len(sides), 300)
        self.assertLessEqual(sides | {str(contents)}, synced(calls))


class Mirrors(ScriptedJobs):
    def restart(self):
        self.troupe.stop_node()
        self.troupe.start_node()

    def test_old_lfs_objects_and_an_unused_mirror_go_and_the_next_run_fetches_again(self):
        rules = "*.csv filter=lfs diff=lfs merge=lfs -text\n"
        self.start({".gitattributes": rules, "plants.csv": lfs_pointer("rose\n")})
        self.forge.upload_to_lfs("rose\n")
        self.work("grep rose plants.csv")
        (mirror,) = (self.troupe.state / "mirrors").glob("*/*/*.git")
        (used,) = mirror.rglob(lfs_id("rose\n"))
        unused = self.troupe.write(used.with_name("0" * 64), "weed\n")
        for path in (mirror, used, unused):
            set_age(path, 31)
        self.work("grep rose plants.csv")
        self.restart()
        until(lambda: not unused.exists(), "the unused object to go")
        self.assertTrue(used.exists())
        set_age(mirror, 31)
        self.restart()
        until(lambda: not any(mirror.parent.iterdir()), "the mirror to go")
        self.work("grep rose plants.csv")

    def test_a_checkout_syncs_the_files_that_it_wrote_and_no_others(self):
        def synced_by_a_run():
            with traced(self.troupe, "-e", "trace=fsync,syncfs") as calls:
                self.work(":")
            until(lambda: any(self.troupe.state.glob("spares/*")), "the work tree to be spare")
            return {path.partition("/work/")[2] for path in synced(calls)}

        self.start({"beds/rose": "1\n", "beds/oak": "1\n"})
        self.assertLessEqual({"beds", "beds/rose", "beds/oak", ".git/index"}, synced_by_a_run())
        self.forge.push("main", {"beds/rose": "2\n"})
        self.assertEqual(synced_by_a_run() & {"beds/rose", "beds/oak"}, {"beds/rose"})


class JumpingClock(ExecSteps, FolderJobs):
    def setUp(self):
        super().setUp()
        library = next(Path("/usr/lib").glob("*/faketime/libfaketimeMT.so.1"), None)
        if not library:
            self.skipTest("libfaketime is missing")
        # libfaketime leaves files in shared memory, which are not to outlast the test.
        namespaces.SmallDisk(Path("/dev/shm"))
        self.shift_clock(0)
        self.troupe.env |= {
            "LD_PRELOAD": str(library),
            "FAKETIME_TIMESTAMP_FILE": str(self.scratch / "shift"),
            "FAKETIME_NO_CACHE": "1",
            "FAKETIME_DONT_FAKE_MONOTONIC": "1",
            "FAKETIME_FORCE_MONOTONIC_FIX": "0",
            "NO_FAKE_STAT": "1",
            "ASAN_OPTIONS": "verify_asan_link_order=0",
        }
        self.start()
        self.kept = self.troupe.await_end(self.begin("echo x >new; exit 1"))["id"]
        self.expired = self.troupe.run(ECHO)["id"]
        self.exec(":", "--id", "early")
        self.troupe.query(
            "INSERT INTO spending SELECT created_at - 1000, id, NULL, NULL, NULL, NULL, "
            "1, 0, 0, 0, 0, 2.5, 0, id, NULL FROM runs LIMIT 1"
        )

    def shift_clock(self, days):
        self.troupe.write(self.scratch / "next-shift", f"+{days}d\n").rename(self.scratch / "shift")

    def expire_a_run(self):
        """Its end shows that a sweep has taken place."""
        earlier = f"ended_at - {31 * DAY * 1000}"
        self.troupe.query(f"UPDATE runs SET ended_at = {earlier} WHERE id = '{self.expired}'")

    def assert_only_the_expired_run_goes(self):
        until(lambda: len(self.troupe.runs()) < 2, "a sweep")
        self.assertEqual([record["id"] for record in self.troupe.runs()], [self.kept])
        self.assertIn("+x", self.troupe.call("diff", self.kept).stdout)
        self.exec(":")
        self.assert_has(self.receipt("early"), status="completed")
        self.assertEqual(self.troupe.query("SELECT cost_usd FROM spending"), [(2.5,)])
        self.assertTrue(any((self.troupe.state / "copies").iterdir()))

    def start_ahead(self):
        self.expire_a_run()
        self.shift_clock(401)
        self.troupe.start_node()
        until(lambda: "clock has jumped" in self.troupe.node_log.read_text(), "a warning")

    def test_at_start_up(self):
        self.troupe.stop_node()
        self.start_ahead()
        self.assert_only_the_expired_run_goes()

    def test_at_the_first_start_after_an_upgrade(self):
        self.troupe.stop_node()
        (self.troupe.state / "clock").unlink()
        self.start_ahead()
        self.assert_only_the_expired_run_goes()

    def test_while_the_node_runs(self):
        self.shift_clock(401)
        self.expire_a_run()
        self.troupe.call("reload")
        self.assert_only_the_expired_run_goes()

    def test_on_demand_nodes_still_prune_by_the_time_that_really_passes(self):
        self.troupe.stop_node()
        self.shift_clock(401)
        self.troupe.configure(retention="2s")

        def is_pruned():
            self.troupe.call(*RUN_ECHO)
            until(lambda: not self.troupe.status(), "the node to end")
            return self.kept not in [record["id"] for record in self.troupe.runs()]

        until(is_pruned, "the run to be pruned")

    def test_prune_believes_it_only_when_told_to(self):
        self.shift_clock(401)
        self.assertIn("--trust-clock", self.troupe.call("prune", "--older-than", "7d").stderr)
        self.assertEqual(len(self.troupe.runs()), 2)
        self.troupe.call("prune", "--older-than", "7d", "--trust-clock")
        self.assertEqual([record["id"] for record in self.troupe.runs()], [self.kept])
