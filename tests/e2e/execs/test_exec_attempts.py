"""Tests an exec against a running attempt: in its workspace, under its rules, and never after
it."""

import signal
import socket
from pathlib import Path

from harness import processes
from harness.case import AsUser, NodeTest, Sandboxed, TroupeTest
from harness.execs import ExecSteps
from harness.tracing import traced
from harness.waiting import until


def at(run, attempt=1):
    return ["--run", run, "--attempt", attempt]


class Generations(ExecSteps, NodeTest):
    def start_failing_once(self):
        script = 'if [ "$PF_WORKER_ATTEMPT" = 1 ]; then note first; await fail; exit 1; fi; hang'
        run = self.troupe.submit(self.job(script, attempts=2, retryDelay="1ms"))
        self.board.await_notes("first")
        return run

    def test_only_the_running_attempt_takes_an_exec(self):
        run = self.start_failing_once()
        report = "echo $PF_WORKER_ATTEMPT"
        self.assert_has(self.exec(report, "--id", "a", *at(run[:8])), stdout="1\n")
        self.assert_exec_refused("generation-conflict", "note ran", *at(run, 2))
        self.board.open("fail")
        self.board.await_notes("ready")
        self.assert_exec_refused("stale-generation", "note ran", *at(run))
        self.assert_has(self.exec(report, *at(run, 2)), stdout="2\n")
        self.assert_has(self.exec(report, "--id", "a", *at(run)), stdout="1\n", replayed=True)
        self.troupe.call("cancel", run)
        self.assertIn(
            "exec.asked", [one["event"] for one in self.troupe.await_end(run)["timeline"]]
        )
        self.assert_exec_refused("not-running", "note ran", *at(run, 2))
        self.assert_ran(0)

    def test_an_approval_that_comes_after_its_attempt_runs_nothing(self):
        run = self.start_failing_once()
        caller = self.start_exec("note ran", "--no-approve", "--id", "a", *at(run))
        self.await_status("a", "waiting")
        self.board.open("fail")
        self.board.await_notes("ready")
        self.troupe.call("approve", "a")
        result = self.result(caller, 1)
        self.assert_has(result, state="cancelled")
        self.assertIn("not-running", result["message"])
        self.assert_ran(0)

    def test_it_works_in_the_live_workspace_from_the_first_moment(self):
        folder = self.troupe.folder("work")
        script = "echo theirs > a; until [ -e b ]; do sleep 0.05; done"
        run = self.troupe.submit(self.job(script, folder=str(folder), env={"COLOUR": "red"}))
        self.troupe.await_event(run, "claimed")
        result = self.exec(
            "until [ -s a ]; do sleep 0.05; done; cat a; pwd; echo $COLOUR", *at(run)
        )
        self.assert_has(result, stdout=f"theirs\n{folder}\nred\n")
        self.troupe.finish(self.start_exec("echo ours > c; mv c b", *at(run)), status=None)
        self.assert_ended(self.troupe.await_end(run), "completed", "exit")
        self.assertEqual((folder / "b").read_text(), "ours\n")

    def test_it_ends_with_the_attempt_even_with_no_node(self):
        run = self.troupe.submit(self.job("work finish"))
        self.board.await_notes("start")
        caller = self.start_exec("scatter; hang", "--id", "a", *at(run))
        self.board.await_notes("ready")
        keeper = self.keeper("a")
        self.troupe.kill_node()
        self.board.open("finish")
        processes.await_end(keeper)
        self.assert_no_descendant_lives()
        self.troupe.start_node()
        result = self.result(caller, 1)
        self.assert_has(result, state="cancelled")
        self.assertIn("not-running", result["message"])
        self.assert_has(self.troupe.await_end(run), state="completed")

    def test_however_it_ends_the_attempt_goes_on_and_nothing_stays_behind(self):
        run = self.troupe.submit(self.job("work finish"))
        self.board.await_notes("start")
        callers = [self.start_exec("scatter; hang", "--id", name, *at(run)) for name in "ab"]
        self.board.await_notes("ready", 2)
        processes.send(self.keeper("a"))
        callers[1].send_signal(signal.SIGINT)
        self.assert_has(self.result(callers[0], 1), state="unknown_exit")
        self.assert_has(self.result(callers[1], 1), state="cancelled")
        late = self.exec("scatter; sleep 600", "--timeout", "1s", *at(run), status=1)
        self.assert_has(late, state="timed_out")
        self.assert_has(self.exec("scatter; kill -9 $$", *at(run), status=137), signal=9)
        self.assert_no_descendant_lives()
        self.board.open("finish")
        self.assert_ended(self.troupe.await_end(run), "completed", "exit")

    def test_a_command_that_ignores_sigterm_is_killed(self):
        run, _ = self.start_hanging()
        caller = self.start_exec("trap '' TERM; scatter; hang", *at(run))
        self.board.await_notes("ready", 2)
        caller.send_signal(signal.SIGINT)
        self.assert_has(self.result(caller, 1), state="cancelled")
        self.assert_no_descendant_lives()
        self.assert_has(self.troupe.show(run), state="running")


class GenerationsInSandbox(Sandboxed, Generations):
    pass


class GenerationsAsUser(AsUser, Generations):
    pass


class Rules(Sandboxed, ExecSteps, TroupeTest):
    VIEW = """
        id; echo "$HOME"; ls / /proc/self/fd; cat /proc/self/mountinfo
        grep -E '^(Cap|NoNewPrivs|Seccomp|SigIgn|SigBlk)' /proc/self/status
        for kind in cgroup ipc mnt net pid user uts; do readlink /proc/self/ns/$kind; done
    """

    def start_job(self, script="", **keys):
        self.troupe.start_node()
        run = self.troupe.submit(self.job(f"{script}\nhang", **keys))
        self.board.await_notes("ready")
        return run

    def test_it_has_the_view_and_the_rights_of_the_job(self):
        (self.board.folder / "view.sh").write_text(self.VIEW)
        run = self.start_job('sh "$board/view.sh" > /tmp/view', folder=str(self.troupe.folder("w")))
        ours = self.exec('sh "$board/view.sh"', *at(run))["stdout"]
        self.assertEqual(ours, self.exec("cat /tmp/view", *at(run))["stdout"])
        self.assertRegex(ours, r"CapEff:\s+0+\n")
        self.exec(f"touch new && ! test -e {self.troupe.state}/troupe.db", *at(run))
        self.assertFalse((self.troupe.root / "w/new").exists())

    def test_one_that_cannot_start_since_the_sandbox_is_ending_is_cancelled(self):
        def named(name):
            return [pid for pid in processes.descendants() if processes.name_of(pid) == name]

        run = self.start_job("note ready; work finish")
        (first_process,) = named("troupe-runner")
        # The kernel refuses in this way for only an instant, so strace does it here.
        with traced(
            self.troupe, "-P", "/bin/sh", "--inject=execve:error=ENOMEM:signal=STOP"
        ) as log:
            caller = self.start_exec(":", *at(run))
            until(lambda: "stopped by SIGSTOP" in log.read_text(), "the start to fail")
        (enter,) = named("troupe-enter")
        runner, child = processes.descendants(enter)
        processes.send(enter, signal.SIGSTOP)
        processes.send(child, signal.SIGCONT)
        processes.await_end(runner)
        self.board.open("finish")
        until(lambda: not Path(f"/proc/{first_process}/ns/mnt").exists(), "the sandbox's end")
        processes.send(enter, signal.SIGCONT)
        result = self.result(caller, status=None)
        self.assert_has(result, state="cancelled")
        self.assertIn("not-running", result["message"])

    def reaches_the_host(self, run):
        with socket.create_server(("127.0.0.1", 0)) as server:
            script = f"bash -c ': > /dev/tcp/127.0.0.1/{server.getsockname()[1]}'"
            return self.exec(script, *at(run), status=None)["exitCode"] == 0

    def test_it_has_no_network(self):
        self.assertFalse(self.reaches_the_host(self.start_job()))

    def test_it_has_the_network_that_the_job_was_given(self):
        self.assertTrue(self.reaches_the_host(self.start_job(network="open")))

    def test_no_secret_reaches_it_or_its_stored_output(self):
        self.troupe.env |= {"ANTHROPIC_API_KEY": "sk-of-the-node", "GRANT": "sk-of-the-job"}
        run = self.start_job('echo "$TOKEN" > /tmp/token', env={"TOKEN": {"env": "GRANT"}})
        seen = self.exec("env; cat /tmp/token; test -s /tmp/token", *at(run))["stdout"]
        self.assertNotIn("sk-of", seen)
        self.assertNotIn("TOKEN", seen)


class RulesAsUser(AsUser, Rules):
    pass
