"""A repository whose git server stalls holds up nothing but its own work."""

import fcntl
import os
import threading
from contextlib import contextmanager, suppress
from pathlib import Path

from harness import processes
from harness.forges.base import OWNER
from harness.forges.gitea import BOT, EVENTS
from harness.forges.jobs import WORK, ForgeJobs
from harness.forges.server import Response
from harness.waiting import TIMEOUT, until

GARDEN, ORCHARD = f"{OWNER}/garden", f"{OWNER}/orchard"


class Lanes(ForgeJobs):
    def stall(self, is_stalled):
        """Such requests for the garden get no answer until `self.recovered` is set."""
        answer = self.forge.answer
        self.stalled, self.recovered = threading.Event(), threading.Event()
        self.addCleanup(self.recovered.set)

        def hold(request):
            if GARDEN in request.path and is_stalled(request):
                self.stalled.set()
                if not self.recovered.wait(5 * TIMEOUT):
                    return Response(504)
            try:
                return answer(request)
            except ConnectionError:  # The test has ended, and Gitea with it.
                return Response(502)

        self.forge.answer = hold

    @contextmanager
    def in_the_orchard(self):
        """Makes a second repository like the garden, and lets the forge act on that one."""
        (hook,) = self.forge.api("GET", "hooks")
        hook["config"]["secret"] = self.forge.secret
        self.forge.api("PATCH", f"/repos/{GARDEN}", {"template": True})
        copy = {"owner": OWNER, "name": "orchard", "private": True, "git_content": True}
        self.forge.api("POST", "generate", copy)
        self.forge.repository = ORCHARD
        self.forge.grant(BOT, "admin")
        self.forge.api("POST", "hooks", hook | {"events": EVENTS})
        yield
        self.forge.repository = GARDEN

    def ask_for_runs(self, count):
        """Returns the ids of that many new runs, each on an issue of its own."""
        for _ in range(count):
            self.ask()
        return [delivery["run"] for delivery in self.decided() if delivery.get("run")][-count:]

    def states(self, runs):
        return [self.troupe.show(run)["state"] for run in runs]

    def gits(self):
        """Returns the pids of the git processes that the node has started."""
        found = []
        for pid in processes.descendants(self.troupe.node.pid):
            with suppress(OSError):
                if Path(f"/proc/{pid}/comm").read_text().startswith("git"):
                    found.append(pid)
        return found

    def node_has_open(self, path):
        descriptors = Path(f"/proc/{self.troupe.node.pid}/fd").iterdir()
        with suppress(FileNotFoundError):
            return any(descriptor.readlink() == path for descriptor in descriptors)
        return False

    def assert_cancelled_unstarted(self, run):
        self.troupe.call("cancel", run)
        self.assert_ended(self.troupe.await_end(run), "cancelled", "cancelled")
        self.assertNotIn(run, self.board.runs("start"))

    def assert_published(self, run):
        record = self.troupe.await_end(run)
        self.assert_ended(record, "completed", "exit")
        self.assert_has(record["changes"], state="published")

    def test_a_stalled_fetch_holds_up_only_its_repository_and_can_be_cancelled(self):
        self.stall(lambda request: request.is_for_git)
        self.start_with_script(WORK, concurrency=2)
        self.board.open("done")
        first, *waiting = self.ask_for_runs(4)
        until(self.stalled.is_set, "the fetch")

        self.assert_ended(self.troupe.run(self.job(":")), "completed", "exit")
        with self.in_the_orchard():
            self.assert_published(*self.ask_for_runs(1))
        self.assertEqual(self.states([first, *waiting]), ["running", *3 * ["queued"]])

        gits = self.gits()
        self.assertTrue(gits)
        self.assert_cancelled_unstarted(first)
        processes.await_end(*gits)
        self.recovered.set()
        for run in waiting:
            self.assert_published(run)

    def test_runs_on_one_repository_work_side_by_side(self):
        self.start_with_script(WORK, concurrency=3)
        self.troupe.call("pause")
        runs = self.ask_for_runs(4)
        self.troupe.call("resume")
        self.assertEqual(self.board.await_notes("start", 3), runs[:3])
        self.assertEqual(self.states(runs), [*3 * ["running"], "queued"])
        self.board.open("done")
        for run in runs:
            self.assert_published(run)

    def test_a_run_is_cancelled_while_the_api_stalls(self):
        self.stall(lambda request: request.method == "GET" and "/pulls" in request.path)
        self.start_with_script(WORK)
        (run,) = self.ask_for_runs(1)
        until(self.stalled.is_set, "the search for the issue's pull request")
        self.assert_cancelled_unstarted(run)

    def test_a_delivery_outlives_a_trigger_actor_that_is_killed_while_the_forge_stalls(self):
        self.stall(lambda request: request.path.endswith("/permission"))
        self.start_with_script(WORK)
        self.board.open("done")
        self.ask()
        until(self.stalled.is_set, "the check of the author")
        self.troupe.call("actors", "kill", "label-trigger")
        self.troupe.call("actors", "kill", "comment-trigger")
        self.recovered.set()
        (run,) = [delivery["run"] for delivery in self.decided() if delivery.get("run")]
        self.assert_published(run)

    def test_a_run_is_cancelled_while_another_process_holds_the_mirror(self):
        self.start_with_script(WORK)
        self.board.open("done")
        self.assert_published(*self.ask_for_runs(1))
        (mirror,) = self.troupe.state.glob("mirrors/**/garden.git")
        lock = os.open(mirror, os.O_RDONLY)
        self.addCleanup(os.close, lock)
        fcntl.flock(lock, fcntl.LOCK_EX)
        (run,) = self.ask_for_runs(1)
        until(lambda: self.node_has_open(mirror), "the node to wait for the mirror")
        self.assert_cancelled_unstarted(run)

    def test_a_run_is_cancelled_while_it_waits_in_the_lane(self):
        """A manual run needs no slot, so it is claimed although the lane is busy."""
        self.stall(lambda request: request.is_for_git)
        self.start_with_script(WORK, run={"driver": "manual"})
        first, second = self.ask_for_runs(2)
        until(self.stalled.is_set, "the fetch")
        self.troupe.await_event(second, "claimed")
        self.assert_cancelled_unstarted(second)
        self.assertEqual(self.states([first]), ["running"])

    def test_a_stalled_push_holds_up_no_other_repositorys_comments_or_changes(self):
        self.stall(lambda request: request.path.endswith("/git-receive-pack"))
        self.start_with_script(WORK)
        self.board.open("done")
        (run,) = self.ask_for_runs(1)
        until(self.stalled.is_set, "the push")
        with self.in_the_orchard():
            issue = self.ask()
            self.await_comment(issue, "**Done.**")
            self.assertEqual(len(self.forge.pulls()), 1)
        self.assert_has(self.troupe.show(run)["changes"], state="pending")
        self.recovered.set()
        self.assert_published(run)
        self.assertEqual(len(self.forge.pulls()), 1)
