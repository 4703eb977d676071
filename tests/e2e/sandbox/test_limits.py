"""No job takes the machine down. Each hog here is bounded by itself, and the machine is a model."""

import json
import os
import re
import shlex
import signal
import time
from pathlib import Path

from harness import doctor, namespaces, processes
from harness.case import ECHO, AsUser, Sandboxed, TroupeTest, attempt_file
from harness.execs import ExecSteps
from harness.family import FamilyTest, open_flow, request
from harness.folder_jobs import FolderJobs
from harness.forges.scripted_jobs import ScriptedJobs
from harness.images import InImage
from harness.paths import FIXTURES
from harness.waiting import until

MIB = 1 << 20
HOG = (FIXTURES / "hog.py").read_text()
CAPS = {"memory": "100MiB", "disk": "20MiB", "processes": 40}

# This script doubles seven times, to 255 processes.
FORKS = "f() { if [ $1 -gt 0 ]; then f $(($1 - 1)) & f $(($1 - 1)) & fi; exec sleep 90; }; f 7"

# This is long enough for the keeper to measure a job more than once.
LINGER = "sleep 1.5"


def write(file, mebibytes):
    """The image has few programs, so the shell does this alone."""
    return f"printf '%{mebibytes * MIB}s' '' >{file}"


class Hogs:
    def prepare(self):
        super().prepare()
        (self.board.folder / "hog.py").write_text(HOG)

    def hog(self, way, amount, then="hang"):
        return f'python3 "$board/hog.py" {way} {amount} {shlex.quote(self.board.script(then))}'

    def submit(self, script, **keys):
        """A retry would follow at once, and show as a second attempt."""
        return self.troupe.submit(self.job(script, attempts=2, retryDelay="0s", **keys))

    def assert_stopped(self, run, reason, message):
        record = self.troupe.await_end(run)
        self.assert_ended(record, "failed", reason)
        self.assertRegex(record["message"], message)
        return record

    def use_a_small_disk(self):
        super().use_a_small_disk(megabytes=100, inodes=4000)


class Capped(Hogs):
    """Tests what holds for a shell job in any sandbox, and in none."""

    def setUp(self):
        super().setUp()
        self.troupe.start_node(defaults={"limits": CAPS})

    def test_too_many_processes(self):
        record = self.assert_stopped(self.submit(FORKS), "process-limit", "allows 40$")
        self.assertIn(int(re.search(r"had (\d+)", record["message"])[1]), range(41, 256))
        processes.await_end(record["attempts"][0]["keeperPid"])

    def test_as_many_processes_as_allowed(self):
        script = f"{LINGER} & {LINGER} & wait"
        self.troupe.await_completion(self.submit(script, limits={"processes": 3}))
        run = self.submit("sleep 90 & sleep 90 & wait", limits={"processes": 2})
        self.assert_stopped(run, "process-limit", "had 3 ")

    def test_too_much_memory_in_a_shell(self):
        script = f"held=$(printf '%{30 * MIB}s' x); await never"
        run = self.submit(script, limits={"memory": "20MB"})
        self.assert_stopped(run, "memory-limit", r"used [\d.]+ MiB of memory.* allows 19.1 MiB")

    def test_too_much_disk_is_freed(self):
        for file in ["big", '"$PF_AGENT_RUN_DIR/big"']:
            record = self.assert_stopped(
                self.submit(f"{write(file, 30)}; hang"), "disk-limit", "of disk.* allows 20 MiB"
            )
            self.assertEqual(list(attempt_file(record, "").rglob("big")), [])


class CappedWithPython(Capped):
    def test_threads_count_as_processes(self):
        self.assert_stopped(self.submit(self.hog("threads", 100)), "process-limit", "allows 40")

    def test_memory_in_any_form(self):
        for way in ["private", "in_children", "memory_file"]:
            with self.subTest(way):
                self.assert_stopped(self.submit(self.hog(way, 160)), "memory-limit", "100 MiB")

    def test_memory_that_only_looks_large(self):
        for way, amount in [("shared_with_children", 60), ("spawning", 60), ("untouched", 500)]:
            with self.subTest(way):
                run = self.submit(self.hog(way, amount, f"{LINGER}; note survived; hang"))
                until(lambda: run in self.board.runs("survived"), "the job to go on")  # noqa: B023
                self.troupe.call("cancel", run)
                self.assert_ended(self.troupe.await_end(run), "cancelled", "cancelled")

    def test_disk_in_any_form(self):
        for script in [self.hog("deleted_file", 30), "fallocate -l 30M big"]:
            with self.subTest(script):
                self.assert_stopped(self.submit(script), "disk-limit", "allows 20 MiB")

    def test_holes_and_further_names_take_no_disk(self):
        script = f"truncate -s 1G holes; {write('a', 12)}; ln a b; ln a c; {LINGER}"
        self.troupe.await_completion(self.submit(script))

    def test_caps_hold_while_the_node_is_down(self):
        run = self.submit(f"await go; {self.hog('private', 160)}")
        keeper = self.troupe.await_start(run)["keeperPid"]
        self.troupe.kill_node()
        self.board.open("go")
        processes.await_end(keeper)
        self.troupe.start_node()
        self.assert_stopped(run, "memory-limit", "allows 100 MiB")


class CappedInASandbox:
    def test_files_in_dev_shm_are_memory(self):
        run = self.submit(f"{write('/dev/shm/big', 40)}; hang", limits={"memory": "30MiB"})
        self.assert_stopped(run, "memory-limit", "allows 30 MiB")

    def test_a_hog_in_tmp_or_home_leaves_its_edits(self):
        folder = self.troupe.folder("garden")
        (folder / "old").write_bytes(bytes(30 * MIB))  # The job's copy of it does not count.
        for file in ["/tmp/big", '"$HOME/big"']:
            script = f"echo new >new; {LINGER}; note survived; {write(file, 30)}; hang"
            run = self.submit(script, folder=str(folder))
            record = self.assert_stopped(run, "disk-limit", "allows 20 MiB")
            self.assertIn(run, self.board.runs("survived"))
            self.assert_has(record["changes"], state="kept", files=["new"])
            self.assertEqual(list(attempt_file(record, "").rglob("big")), [])


class WithoutASandbox(CappedWithPython, TroupeTest):
    def test_files_in_the_users_folder_count_and_stay(self):
        folder = self.troupe.folder("garden")
        run = self.submit(f"{write('big', 30)}; hang", folder=str(folder))
        self.assert_stopped(run, "disk-limit", "allows 20 MiB")
        self.assertTrue((folder / "big").exists())

    def test_an_unclear_size_is_refused(self):
        for size, advice in [("4G", "write 4GiB .* or 4GB"), (4096, "with a unit"), ("1KB", "1MB")]:
            status, answer = self.troupe.ask("POST", "/v1/runs", ECHO | {"limits": {"disk": size}})
            self.assertEqual(status, 400)
            self.assertRegex(json.dumps(answer), f"limits.disk .*{advice}")


class InTheSandbox(CappedWithPython, CappedInASandbox, ExecSteps, Sandboxed, TroupeTest):
    def test_an_exec_has_the_caps_of_its_attempt(self):
        self.troupe.stop_node()
        self.troupe.start_node(exec={"policy": "allow"})
        run = self.submit("work done", limits={"memory": "100MiB"})
        self.board.await_notes("start")
        result = self.exec(self.hog("private", 160), "--run", run, "--attempt", 1, status=None)
        self.assertRegex(json.dumps(result), "cancelled.*`limits.memory` allows 100 MiB")
        self.board.open("done")
        self.troupe.await_completion(run)


class InTheSandboxAsUser(AsUser, InTheSandbox):
    def test_the_kernel_backs_the_count_of_processes(self):
        script = "note limit $(awk '/Max processes/ {print $4}' /proc/self/limits)"
        self.troupe.await_completion(self.submit(script))
        self.assertEqual(self.board.values("limit"), ["1064"])


class InAnImage(Capped, CappedInASandbox, InImage, TroupeTest):
    pass


class InAnImageAsUser(AsUser, InAnImage):
    pass


class InAFamily(Sandboxed, FamilyTest):
    def test_a_child_that_fills_its_workspace_does_not_cost_the_root_its_changes(self):
        open_flow(self.troupe, "next", f"{write('big', 30)}; hang")
        self.troupe.start_node()
        run = self.troupe.submit(self.root("echo new >new\n" + request("next"), limits=CAPS))
        records = self.troupe.await_idle()
        self.assertCountEqual([record["reason"] for record in records], ["exit", "disk-limit"])
        self.assert_has(self.troupe.await_end(run)["changes"], files=["new"])
        self.assertEqual(list(self.scratch.rglob("big")), [])


class OnASmallDisk(Hogs, FolderJobs):
    def setUp(self):
        super().setUp()
        self.use_a_small_disk()
        self.folder = self.disk.folder / "garden"
        self.folder.mkdir()
        self.start(concurrency=4)

    def assert_takes_new_work(self):
        self.assert_has(self.work("echo more >more.txt"), state="applied", files=["more.txt"])

    def test_an_innocent_job_is_applied_beside_three_hogs(self):
        self.begin(f"echo new >new.txt; {write('/tmp/mine', 15)}; work done")
        self.board.await_notes("start")
        memory = self.submit(self.hog("private", 300), limits={"memory": "100MiB"})
        forks = self.submit(FORKS, limits={"processes": 40})
        disk = self.submit(f"{write('/tmp/big', 200)}; hang")
        self.assert_stopped(memory, "memory-limit", "allows 100 MiB")
        self.assert_stopped(forks, "process-limit", "allows 40")
        self.assert_stopped(disk, "disk-limit", r"about to run out.*: [\d.]+ MiB")
        self.board.open("done")
        self.assert_has(self.finish(), state="applied")
        self.assertEqual(self.read("new.txt"), "new\n")
        self.assert_takes_new_work()

    def test_a_job_that_dies_of_the_disk_it_filled_is_not_retried(self):
        for file in ["/tmp/big", "big"]:
            run = self.submit(write(file, 200), folder=str(self.folder))
            record = self.assert_stopped(run, "disk-limit", "about to run out")
            self.assert_has(record["changes"], state="none")
            self.assertGreater(self.disk.free(), 80 * MIB)
        self.assert_takes_new_work()

    def test_a_job_that_takes_the_last_inodes_is_ended(self):
        run = self.submit(self.hog("files", 5000))
        self.assert_stopped(run, "disk-limit", "about to run out")
        self.assert_takes_new_work()

    def test_the_disk_is_freed_while_the_node_is_down(self):
        run = self.submit(f"await go; {write('/tmp/big', 200)}; hang")
        keeper = self.troupe.await_start(run)["keeperPid"]
        self.troupe.kill_node()
        self.board.open("go")
        processes.await_end(keeper)
        self.assertGreater(self.disk.free(), 80 * MIB)
        self.troupe.start_node()
        self.assert_stopped(run, "disk-limit", "about to run out")

    def test_a_shortage_that_no_job_caused_holds_new_runs(self):
        small = self.submit(f"{write('/tmp/mine', 1)}; note ready; await go; {LINGER}")
        self.board.await_notes("ready")
        self.disk.fill(leaving=4500 * 1024)
        self.board.open("go")
        waiting = self.submit("true")
        held = self.troupe.await_event(waiting, "held")
        self.assert_has(held, state="held", reason="low-disk")
        self.assertIn("`troupe prune`", held["message"])
        findings = doctor.findings(self.troupe, 1)
        self.assertRegex(findings, "failed disk .*nearly full")
        self.assertIn("troupe prune --older-than", findings)
        self.troupe.await_completion(small)
        self.assert_has(self.troupe.show(waiting), state="held")
        self.disk.make_room()
        self.troupe.await_completion(waiting)

    def test_output_that_fits_once_but_not_twice_is_kept(self):
        before = self.read("a.txt")
        script = f"echo edit >>a.txt; for n in $(seq 60); do {write('out$n', 1)}; done"
        changes = self.work(script)
        self.assert_has(changes, state="kept")
        self.assertRegex(changes["message"], "Nothing was applied: the changes need")
        self.assertEqual((self.read("a.txt"), self.git("status", "--porcelain")), (before, ""))
        self.assert_takes_new_work()

    def test_a_large_file_whose_original_does_not_fit_again_is_kept(self):
        large = self.folder / "large"
        large.write_bytes(b"x" * (12 * MIB))
        self.begin("note ready; await go; echo more >>large")
        self.reach("ready")
        self.disk.fill(leaving=11 * MIB)
        self.board.open("go")
        changes = self.finish()
        self.assert_has(changes, state="kept", files=["large"])
        self.assertRegex(changes["message"], "Nothing was applied: .* no room")
        self.disk.make_room()
        self.assertEqual(large.stat().st_size, 12 * MIB)
        self.troupe.call("apply", self.run_id)
        self.assertEqual(large.stat().st_size, 12 * MIB + 5)

    def test_a_folder_whose_copy_does_not_fit_is_refused(self):
        (self.folder / "large").write_bytes(b"x" * (60 * MIB))
        self.assert_refused(self.troupe.await_end(self.begin("true")), "low-disk")
        self.assertGreater(self.disk.free(), 30 * MIB)


class OnASmallDiskAsUser(AsUser, OnASmallDisk):
    pass


EDITS = "echo edit >>a.txt; mkdir -p build src; echo new >src/new.txt"


class SharingADisk(Hogs, FolderJobs):
    """The disk's floor is 5 MiB. The folders are on another disk."""

    def setUp(self):
        super().setUp()
        self.use_a_small_disk()
        self.start({".gitignore": "build/\n"}, concurrency=4)

    def folder_of(self, name, files, size=MIB):
        folder = self.troupe.folder(name)
        for number in range(files):
            (folder / str(number)).write_bytes(b"x" * size)
        return str(folder)

    def cache(self, path, mebibytes, age):
        """A copy on a tmpfs is never used again, so one that the test makes is as good."""
        folder = self.troupe.folder(self.troupe.state / path)
        (folder / "data").write_bytes(bytes(mebibytes * MIB))
        os.utime(folder, (time.time() - age,) * 2)
        return folder

    def assert_edits(self, record, state, deleted=()):
        self.assert_has(record["changes"], state=state, files=["a.txt", "src/new.txt"])
        log = attempt_file(record, "stderr.log").read_text()
        self.assertEqual(re.findall(r"troupe: deleted \S*/view/(\S+)", log), list(deleted))

    def test_a_copy_that_does_not_fit_ends_no_other_job(self):
        innocent = self.begin(f"{EDITS}; {write('build/out', 8)}; note ready; await go")
        self.reach("ready")
        for folder in [self.folder_of("many", 3000, 36000), self.folder_of("one", 1, 90 * MIB)]:
            self.assert_refused(self.troupe.await_end(self.begin(":", folder=folder)), "low-disk")
        self.board.open("go")
        self.assert_edits(self.troupe.await_completion(innocent), "applied")

    def test_nothing_else_goes_if_deleting_tmp_is_enough(self):
        run = self.begin(f"{EDITS}; {write('build/out', 15)}; {write('/tmp/big', 81)}; hang")
        self.assert_edits(self.assert_stopped(run, "disk-limit", "/tmp and HOME"), "kept")

    def test_a_job_loses_only_its_largest_file_when_something_else_fills_the_disk(self):
        run = self.begin(f"{EDITS}; {write('src/out', 4)}; note ready; hang")
        self.reach("ready")
        self.disk.fill(leaving=4500 * 1024)
        record = self.assert_stopped(run, "disk-limit", "stderr log")
        self.assert_edits(record, "kept", deleted=["src/out"])

    def test_a_new_folder_of_small_files_goes_as_a_whole(self):
        files = "for n in $(seq 300); do printf '%100000s' '' >build/$n; done"
        run = self.begin(f"{EDITS}; {files}; hang", limits={"disk": "20MiB"})
        record = self.assert_stopped(run, "disk-limit", "allows 20 MiB")
        self.assert_edits(record, "kept", deleted=["build"])

    def test_a_file_that_was_there_before_does_not_read_as_deleted(self):
        self.write({"old": "old\n"})
        script = f"rm old; {write('old', 12)}; {EDITS}; {write('out', 10)}; hang"
        run = self.begin(script, limits={"disk": "20MiB"})
        self.assert_has(self.assert_stopped(run, "disk-limit", "20 MiB")["changes"], state="none")
        script = f"rm old; {write('old', 9)}; {write('out', 13)}; hang"
        run = self.begin(script, limits={"disk": "20MiB"})
        self.assert_has(self.assert_stopped(run, "disk-limit", "20 MiB")["changes"], files=["old"])
        self.troupe.call("apply", run)
        self.assertEqual((self.folder / "old").stat().st_size, 9 * MIB)

    def test_a_cancelled_run_tells_of_a_deletion_and_only_of_that(self):
        for file, deleted in [("/tmp/out", []), ("build/out", ["build/out"])]:
            on_stop = shlex.quote(f"{write(file, 30)}; exit")
            script = f"{EDITS}; trap {on_stop} TERM; note ready; while :; do sleep 1 || :; done"
            run = self.begin(script, limits={"disk": "20MiB"})
            until(lambda: run in self.board.runs("ready"), "the job to be ready")  # noqa: B023
            self.troupe.call("cancel", run)
            record = self.troupe.await_end(run)
            self.assert_ended(record, "cancelled", "cancelled")
            self.assertEqual("were deleted" in (record.get("message") or ""), bool(deleted))
            self.assert_edits(record, "kept", deleted)

    def end_unseen(self, script):
        """The keeper is stopped meanwhile, so it finds only what the job has left."""
        run = self.begin(f"{EDITS}; note ready; await go; {script}")
        self.reach("ready")
        keeper = self.troupe.await_start(run)["keeperPid"]
        processes.send(keeper, signal.SIGSTOP)
        try:
            self.board.open("go")
            children = Path(f"/proc/{keeper}/task/{keeper}/children").read_text().split()
            processes.await_end(*map(int, children))
        finally:
            processes.send(keeper, signal.SIGCONT)
        return run

    def test_a_job_that_completed_just_under_the_floor_is_applied(self):
        self.disk.fill(leaving=11 * MIB)
        run = self.end_unseen(write("build/out", 7))
        self.assert_edits(self.troupe.await_completion(run), "applied")

    def test_a_job_that_completed_with_a_full_tmp_is_applied(self):
        run = self.end_unseen(f"{write('/tmp/big', 110)} || :")
        self.assert_edits(self.troupe.await_completion(run), "applied")

    def test_a_job_that_completed_with_a_full_workspace_fails(self):
        run = self.end_unseen(f"{write('big', 110)} || :")
        self.assert_edits(self.assert_stopped(run, "disk-limit", "run out"), "kept", ["big"])

    def test_caches_make_way_for_a_waiting_run_in_their_order(self):
        paths = ["copies/old", "copies/new", "spares/one", "mirrors/gitea/one.git"]
        ages = [20, 10, 30, 40]
        caches = [self.cache(path, 2, age) for path, age in zip(paths, ages, strict=True)]
        for count, free in [(1, 9), (3, 7)]:
            self.disk.make_room()
            self.disk.fill(leaving=free * MIB)
            self.troupe.await_completion(self.submit("true"))
            self.assertEqual([cache for cache in caches if cache.exists()], caches[count:])

    def test_caches_make_way_for_a_copy(self):
        old, new = self.cache("copies/old", 40, 20), self.cache("copies/new", 40, 10)
        self.work(":", folder=self.folder_of("large", 1, 30 * MIB))
        self.assertEqual((old.exists(), new.exists()), (False, True))

    def test_caches_make_way_for_a_job_while_the_node_is_down(self):
        cache = self.cache("copies/old", 80, 10)
        run = self.begin(f"{EDITS}; await go; {write('build/out', 15)}; await end")
        self.troupe.await_start(run)
        self.troupe.kill_node()
        self.board.open("go")
        until(lambda: not cache.exists(), "the cache to be removed")
        self.troupe.start_node()
        self.board.open("end")
        self.assert_edits(self.troupe.await_completion(run), "applied")


class SharingADiskAsUser(AsUser, SharingADisk):
    pass


class ACheckoutOnASmallDisk(Hogs, ScriptedJobs):
    def test_a_work_tree_that_does_not_fit_ends_no_other_job(self):
        self.assert_refused_alone({str(number): "x" * MIB for number in range(40)})

    def test_a_mirror_that_does_not_fit_ends_no_other_job(self):
        self.assert_refused_alone({str(number): os.urandom(MIB).hex() for number in range(20)})

    def assert_refused_alone(self, files):
        self.use_a_small_disk()
        self.start(files)
        self.disk.fill(leaving=24 * MIB)
        innocent = self.submit(f"{write('mine', 8)}; note ready; await go; test -s mine")
        self.board.await_notes("ready")
        self.assert_has(self.troupe.await_end(self.begin(":")), state="refused", reason="low-disk")
        self.assertGreater(self.disk.free(), 10 * MIB)
        self.board.open("go")
        self.troupe.await_completion(innocent)


class WithLittleMemory(Hogs, TroupeTest):
    """The machine's floor is 51 MiB."""

    def setUp(self):
        super().setUp()
        self.memory = namespaces.SmallMemory(self.scratch / "meminfo")
        self.troupe.start_node(concurrency=4)

    def test_the_limit_of_a_container_counts(self):
        group = self.scratch / "cgroup"
        for folder, limit, usage in [
            (group, "memory.max", "memory.current"),
            (group / "memory", "memory.limit_in_bytes", "memory.usage_in_bytes"),
        ]:
            self.troupe.write(folder / limit, str(500 * MIB))
            self.troupe.write(folder / usage, str(490 * MIB))
        self.troupe.stop_node()
        namespaces.bind_read_only(group, "/sys/fs/cgroup")
        self.troupe.start_node()
        waiting = self.submit("true")
        self.assertIn("10 MiB is free", self.troupe.await_event(waiting, "held")["message"])
        self.troupe.write(group / "memory.stat", f"inactive_file {200 * MIB}\n")
        self.troupe.write(group / "memory/memory.stat", f"total_inactive_file {200 * MIB}\n")
        self.troupe.await_completion(waiting)

    def test_only_the_largest_job_is_ended(self):
        smaller = self.submit(self.hog("private", 60, "work go"))
        larger = self.submit(self.hog("private", 120))
        self.board.await_notes("start")
        self.board.await_notes("ready")
        self.memory.set_free(20)
        until(lambda: not self.board.living("ready"), "the larger job to be killed")
        self.memory.set_free(140)
        self.assert_stopped(larger, "memory-limit", r"about to run out.*: 1[23]\d(\.\d)? MiB")
        self.board.open("go")
        self.troupe.await_completion(smaller)

    def test_a_shortage_that_no_job_caused_holds_new_runs(self):
        small = self.submit(f"note ready; await go; {LINGER}")
        self.board.await_notes("ready")
        self.memory.set_free(20)
        self.board.open("go")
        waiting = self.submit("true")
        self.assert_has(self.troupe.await_event(waiting, "held"), state="held", reason="low-memory")
        self.troupe.await_completion(small)
        self.assert_has(self.troupe.show(waiting), state="held")
        self.memory.set_free(500)
        self.troupe.await_completion(waiting)
