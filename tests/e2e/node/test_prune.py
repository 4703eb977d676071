"""Tests `troupe prune`: what it shows, what it frees, and what it leaves alone."""

import fcntl
import os

from harness.case import ECHO, TroupeTest, attempt_file
from harness.folder_jobs import FolderJobs
from harness.forges.scripted_jobs import ScriptedJobs
from harness.waiting import until

MIB = 1 << 20


def prune(troupe, *options):
    return {row["kind"]: row for row in troupe.json("prune", *options)["kinds"]}


def stored(troupe):
    return {record["id"] for record in troupe.runs()}


class Prune(FolderJobs):
    def test_a_dry_run_shows_what_the_real_one_frees(self):
        self.start({"large": "x" * MIB})
        self.work("echo x >new")
        planned = prune(self.troupe, "--dry-run")
        self.assert_has(planned["ended-runs"], count=1, freedBytes=0)
        self.assertGreater(planned["copies"]["freedBytes"], MIB)
        table = self.troupe.call("prune", "--dry-run").stdout
        self.assertRegex(table, r"copies +1 +(1(\.\d)? MiB) +\1 .*(\n.*)+Would free")
        self.assertEqual(prune(self.troupe)["copies"], planned["copies"])
        self.assertEqual(list((self.troupe.state / "copies").iterdir()), [])
        self.troupe.call("undo", self.run_id)
        self.assert_has(self.work("test -s large; echo x >other"), state="applied")

    def test_runs_go_by_age_and_work_that_is_nowhere_else_only_when_asked(self):
        self.start()
        applied = self.troupe.await_end(self.begin("echo x >new"))
        kept = self.troupe.await_end(self.begin("echo x >other; exit 1"))["id"]
        homeless = self.troupe.run(self.job("echo x >result"))["id"]
        running = self.begin("note start; await finish; echo x >late")
        self.reach("start")
        self.assert_has(prune(self.troupe, "--older-than", "1h")["ended-runs"], freedCount=0)
        self.troupe.call("prune", "--older-than", "0s", "--dry-run")
        self.assertEqual(len(stored(self.troupe)), 4)
        kinds = prune(self.troupe, "--older-than", "0s")
        self.assert_has(kinds["ended-runs"], count=1, freedCount=1)
        self.assert_has(kinds["kept-work"], count=2, freedCount=0)
        self.assert_has(kinds["open-runs"], count=1, freedCount=0)
        self.assertFalse(attempt_file(applied, "").exists())
        asked = {"runs": [kept, running], "endedBefore": "2200-01-01T00:00:00Z"}
        self.assertEqual(self.troupe.ask("POST", "/v1/prune", asked), (200, {"deleted": []}))
        self.assertEqual(stored(self.troupe), {kept, homeless, running})
        self.troupe.call("prune", "--older-than", "0s", "--include-kept")
        self.assertEqual(stored(self.troupe), {running})
        self.board.open("finish")
        self.assert_has(self.finish(), state="applied", files=["late"])

    def test_an_unused_state_is_empty_and_wrong_options_are_refused(self):
        self.assert_has(self.troupe.json("prune", "--older-than", "1d"), bytes=0, freedBytes=0)
        self.assertFalse(self.troupe.state.exists())
        self.assertIn("7d", self.troupe.call("prune", "--older-than", "7", status=2).stderr)
        self.assertIn("--older-than", self.troupe.call("prune", "--include-kept", status=2).stderr)
        self.troupe.start_node()
        self.assertEqual(self.troupe.ask("POST", "/v1/prune", {"runs": [1]})[0], 400)


class Unpublished(ScriptedJobs):
    def test_kept_changes_can_be_published_without_the_mirror(self):
        self.start()
        run = self.troupe.await_end(self.begin("echo x >shed; exit 3"))["id"]
        (mirror,) = (self.troupe.state / "mirrors").glob("*/*/*.git")
        in_use = os.open(mirror, os.O_RDONLY)
        fcntl.flock(in_use, fcntl.LOCK_EX)
        self.assert_has(prune(self.troupe)["mirrors"], count=1, freedCount=0)
        os.close(in_use)
        self.assert_has(prune(self.troupe, "--older-than", "0s")["mirrors"], freedCount=1)
        self.assertFalse(mirror.exists())
        self.troupe.call("apply", run)
        until(lambda: self.troupe.show(run)["changes"]["state"] == "published", "a pull request")
        self.assertEqual(self.forge.git.files("troupe/issue-1")["shed"], "x")


class FullDisk(TroupeTest):
    def setUp(self):
        super().setUp()
        self.use_a_small_disk()
        self.troupe.start_node()
        self.record = self.troupe.run(self.job(f"head -c {4 * MIB} /dev/zero"))

    def test_files_are_freed_with_no_node(self):
        self.troupe.stop_node()
        self.troupe.write(attempt_file(self.record, "tmp/left"), "x" * MIB)
        self.disk.fill()
        self.assert_has(prune(self.troupe)["temporary"], freedBytes=MIB)
        self.assertFalse(attempt_file(self.record, "tmp").exists())

    def assert_runs_are_freed(self):
        self.disk.fill()
        self.assert_has(prune(self.troupe, "--older-than", "0s")["ended-runs"], freedCount=1)
        self.assertEqual(stored(self.troupe), set())

    def test_runs_are_freed_with_no_node(self):
        self.troupe.stop_node()
        self.assert_runs_are_freed()

    def test_runs_are_freed_beside_a_node(self):
        self.assert_runs_are_freed()
        self.disk.make_room()
        self.assert_has(self.troupe.run(ECHO), state="completed")
