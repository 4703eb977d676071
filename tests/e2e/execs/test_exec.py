"""Tests an exec on the node's host: one request, one execution, one result."""

import base64
import signal
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from harness import processes
from harness.case import ECHO, NodeTest, TroupeTest
from harness.execs import ExecSteps
from harness.memory import MemoryWatch
from harness.waiting import until

MIB = 1 << 20


class Once(ExecSteps, NodeTest):
    GATED = "note ran; await go; echo out; echo err >&2; exit 3"

    def assert_gated_result(self, result, replayed):
        expected = {"state": "completed", "exitCode": 3, "stdout": "out\n", "stderr": "err\n"}
        self.assert_has(result, id="a.1", truncated=False, replayed=replayed, **expected)
        self.assert_ran(1)

    def test_it_survives_a_node_killed_during_the_command_and_after_it(self):
        caller = self.start_exec(self.GATED, "--id", "a.1")
        self.board.await_notes("ran")
        self.troupe.kill_node()
        self.troupe.start_node()
        retry = self.start_exec(self.GATED, "--id", "a.1")
        self.board.open("go")
        self.assert_gated_result(self.result(caller, 3), replayed=False)
        self.assert_gated_result(self.result(retry, 3), replayed=True)
        self.troupe.kill_node()
        self.troupe.start_node()
        self.assert_gated_result(self.exec(self.GATED, "--id", "a.1", status=3), replayed=True)

    def test_a_command_that_ends_with_no_node_keeps_its_result(self):
        caller = self.start_exec(self.GATED, "--id", "a.1")
        keeper = self.keeper("a.1")
        self.troupe.kill_node()
        self.board.open("go")
        processes.await_end(keeper)
        self.troupe.start_node()
        self.assert_gated_result(self.result(caller, 3), replayed=False)

    def test_killing_its_actors_loses_nothing(self):
        caller = self.start_exec(self.GATED, "--id", "a.1")
        for actor in ["exec-broker", "store", "exec-broker"]:
            self.troupe.call("actors", "kill", actor)
            self.board.await_notes("ran")
        self.board.open("go")
        self.assert_gated_result(self.result(caller, 3), replayed=False)
        actors = {actor["name"]: actor for actor in self.troupe.json("actors")}
        self.assert_has(actors["exec-broker"], kind="exec-broker", restarts=2)

    def test_twenty_callers_cause_one_execution(self):
        callers = [self.start_exec(self.GATED, "--id", "a.1") for _ in range(20)]
        self.board.await_notes("ran")
        self.board.open("go")
        results = [self.result(caller, 3) for caller in callers]
        results.sort(key=lambda result: result["replayed"])
        for number, result in enumerate(results):
            self.assert_gated_result(result, replayed=number > 0)

    def test_a_changed_request_conflicts(self):
        run, _ = self.start_hanging()
        self.exec("note ran", "--id", "a")
        self.assert_exec_refused("request-conflict", "note ran; true", "--id", "a")
        for change in [["--timeout", "61s"], ["--run", run, "--attempt", 1]]:
            self.assert_exec_refused("request-conflict", "note ran", "--id", "a", *change)
        status, answer = self.troupe.ask("POST", "/v1/execs", {"id": "a", "argv": ["true"]})
        self.assertEqual((status, answer["error"]["code"]), (409, "request-conflict"))
        node = self.troupe.status()["node"]
        same = self.exec("note ran", "--id", "a", "--timeout", "1m", "--node", node)
        self.assert_has(same, replayed=True)
        self.assert_ran(1)

    def test_a_retry_does_not_extend_the_deadline(self):
        script = "note ran; echo so far; sleep 600"
        request = {"id": "a", "argv": ["sh", "-c", self.board.script(script)], "timeout": "3s"}
        caller = self.start_exec(script, "--id", "a", "--timeout", "3s")
        self.board.await_notes("ran")
        deadlines = set()

        def has_ended():
            receipt = self.troupe.ask("POST", "/v1/execs", request)[1]
            deadlines.add(receipt["deadline"])
            return receipt["endedAt"]

        until(has_ended, "the exec to time out while it is retried")
        self.assertEqual(len(deadlines), 1)
        late = self.exec(script, "--id", "a", "--timeout", "3s", status=1)
        for result in [self.result(caller, 1), late]:
            self.assert_has(result, state="timed_out", exitCode=None, stdout="so far\n")
        self.assert_ran(1)


class Ends(ExecSteps, NodeTest):
    def test_a_killed_keeper_is_unknown_exit_and_nothing_runs_again(self):
        script = "note ran; scatter; hang"
        caller = self.start_exec(script, "--id", "a")
        self.board.await_notes("ready")
        processes.send(self.keeper("a"))
        self.assert_has(self.result(caller, 1), state="unknown_exit", exitCode=None)
        self.assert_no_descendant_lives()
        self.assert_has(self.exec(script, "--id", "a", status=1), state="unknown_exit")
        self.assert_ran(1)

    def test_ctrl_c_cancels(self):
        caller = self.start_exec("scatter; hang")
        self.board.await_notes("ready")
        caller.send_signal(signal.SIGINT)
        self.assert_has(self.result(caller, 1), state="cancelled")
        self.assert_no_descendant_lives()

    def test_one_that_the_machine_restarted_under_is_not_started_again(self):
        self.troupe.ask("POST", "/v1/execs", {"id": "a", "argv": ["touch", "ran"]})
        self.troupe.stop_node()
        self.troupe.query("UPDATE execs SET state = 'running', boot_id = 'an earlier boot'")
        self.troupe.start_node()
        self.await_status("a", "unknown_exit")
        self.assertFalse((self.troupe.root / "ran").exists())

    def test_a_signal_and_a_missing_program_are_reported_as_a_shell_would(self):
        self.assert_has(self.exec("kill -9 $$", status=137), state="completed", signal=9)
        self.assert_has(self.exec("exit 137", status=137), state="completed", signal=None)
        missing = self.raw("--", "no-such-program")
        self.assertEqual(missing.returncode, 127)
        self.assertIn(b"no-such-program", missing.stderr)

    def test_one_whose_deadline_passed_with_no_node_is_not_started(self):
        self.troupe.ask("POST", "/v1/execs", {"id": "a", "argv": ["touch", "ran"]})
        self.troupe.stop_node()
        boot = Path("/proc/sys/kernel/random/boot_id").read_text().strip()
        self.troupe.query(f"UPDATE execs SET state = 'running', boot_id = '{boot}', deadline = 1")
        self.troupe.start_node()
        self.await_status("a", "timed_out")
        self.assertFalse((self.troupe.root / "ran").exists())

    def test_a_long_exec_blocks_nothing_else(self):
        slow = [self.start_exec("note ran; await go") for _ in range(8)]
        self.board.await_notes("ran", 8)
        self.assert_has(self.exec("echo quick"), stdout="quick\n")
        self.assert_has(self.troupe.run(ECHO), state="completed")
        self.assertNotIn("unresponsive", self.troupe.call("actors").stdout)
        self.board.open("go")
        self.assertEqual({self.result(caller)["state"] for caller in slow}, {"completed"})


class Output(ExecSteps, NodeTest):
    def test_exactly_16_mib_is_whole_and_a_byte_more_is_not(self):
        full = 16 * MIB
        for out, err in [(full, full), (full + 1, 1), (1, full + 1)]:
            result = self.exec(f"yes 1234567 | head -c {out}; yes abc | head -c {err} >&2")
            self.assertEqual(result["truncated"], max(out, err) > full)
            self.assertTrue(result["stdout"] == ("1234567\n" * 2 * MIB)[:out])
            self.assertTrue(result["stderr"] == ("abc\n" * 4 * MIB)[:err])

    def test_binary_output_comes_back_unchanged(self):
        data = bytes(range(256)) * 1000 + b"\xe2\x82"
        (self.troupe.root / "data").write_bytes(data)
        script = r"cat data; printf 'é\0\r\033[0m' >&2; exit 7"
        plain = self.raw("--", "sh", "-c", script)
        text = "é\0\r\033[0m"
        self.assertEqual((plain.returncode, plain.stdout, plain.stderr), (7, data, text.encode()))
        result = self.exec(script, status=7)
        self.assertEqual(base64.b64decode(result["stdoutBase64"]), data)
        self.assert_has(result, stdout="<absent>", stderr=text, stderrBase64="<absent>")

    def test_the_node_answers_while_it_makes_huge_answers(self):
        self.exec(f"head -c {16 * MIB} /dev/urandom", "--id", "huge")
        with ThreadPoolExecutor(4) as pool:
            path = "/v1/execs/huge/result"
            answers = [pool.submit(self.troupe.ask, "GET", path) for _ in range(4)]
            self.assert_has(self.troupe.run(ECHO), state="completed")
        self.assertEqual(len({answer.result()[1]["stdoutBase64"] for answer in answers}), 1)


class Flood(ExecSteps, NodeTest):
    parts = 3  # Each part is 100 MiB, and has a timeout of its own.

    def test_memory_stays_flat(self):
        part = f"yes 1234567 | head -c {100 * MIB}; note printed"
        script = f"await begin; for _ in $(seq {self.parts}); do {part}; done; await end"
        caller = self.start_exec(script, "--id", "a", "--timeout", "1h")
        node, keeper = MemoryWatch(self.troupe.node.pid), MemoryWatch(self.keeper("a"))
        self.board.open("begin")
        for count in range(self.parts):
            self.board.await_notes("printed", count + 1)
        node.assert_below(8 * MIB)
        keeper.assert_below(8 * MIB)
        self.board.open("end")
        result = self.result(caller)
        self.assertEqual((len(result["stdout"]), result["truncated"]), (16 * MIB, True))
        node.assert_below(128 * MIB)
        stored = sum(file.stat().st_size for file in self.troupe.state.glob("execs/*/*"))
        self.assertLess(stored, 17 * MIB)


class TenGigabytes(Flood):
    long = True
    parts = 100


class Approval(ExecSteps, TroupeTest):
    def submit(self, name, *argv):
        status, receipt = self.troupe.ask("POST", "/v1/execs", {"id": name, "argv": argv})
        self.assertEqual(status, 202, receipt)
        return receipt

    def resolve(self, name, decision):
        body = {"decision": decision}
        status, receipt = self.troupe.ask("POST", f"/v1/execs/{name}/resolve", body)
        self.assertEqual(status, 200, receipt)
        return receipt

    def event(self, name, query=""):
        return self.troupe.ask("GET", f"/v1/execs/{name}/result{query}")[1]

    def test_the_lists_decide_before_the_policy(self):
        rules = {"policy": "deny", "allow": ["echo", ["true"]], "deny": ["echo  secret"]}
        self.troupe.start_node(exec=rules)
        self.assert_has(self.submit("a", "echo", "hi"), decision="allow", decidedBy="exec.allow")
        self.assert_has(self.event("a"), event="exec.finished", id="a", stdout="hi\n")
        self.assert_has(self.submit("b", "echo", "secret"), status="denied", decidedBy="exec.deny")
        self.assert_has(self.resolve("b", "allow-once"), status="denied", alreadyResolved=True)
        denial = self.troupe.call("exec", "--", "touch", "ran", status=2)
        self.assertIn("denied by exec.policy", denial.stderr)
        self.assertFalse((self.troupe.root / "ran").exists())

    def test_a_policy_that_allows_needs_nobody(self):
        self.troupe.start_node(exec={"policy": "allow"})
        self.assert_has(self.exec("echo hi", "--no-approve", "--id", "a"), stdout="hi\n")
        self.assert_has(self.receipt("a"), decision="allow", decidedBy="exec.policy")

    def test_a_client_resolves_it_once(self):
        self.troupe.start_node()
        self.assert_has(self.submit("a", "echo", "hi"), id="a", status="waiting", decision=None)
        self.assert_has(self.event("a", "?waitMs=0"), event=None)
        self.assert_has(self.resolve("a", "allow-once"), alreadyResolved=False)
        self.assert_has(self.resolve("a", "deny"), decision="allow-once", alreadyResolved=True)
        self.assert_has(self.event("a"), event="exec.finished", state="completed", stdout="hi\n")

    def test_a_person_approves_it_after_a_restart_and_the_journal_names_both(self):
        self.troupe.start_node()
        caller = self.start_exec("note ran", "--no-approve", "--id", "a.1")
        self.await_status("a.1", "waiting")
        self.troupe.kill_node()
        self.troupe.start_node()
        self.assertEqual([one["id"] for one in self.troupe.json("execs", "--waiting")], ["a.1"])
        self.assertIn("note ran", self.troupe.call("execs").stdout)
        self.assert_ran(0)
        approver = self.troupe.spawn("approve", "a.1")
        self.troupe.finish(approver)
        self.assertIn("troupe approve a.1", self.troupe.finish(caller).stderr)
        self.assertIn("settled before", self.troupe.call("deny", "a.1").stdout)
        self.assert_ran(1)
        journal = dict(self.troupe.query("SELECT kind, message FROM journal"))
        self.assertIn(f"pid {caller.pid})", journal["exec.asked"])
        self.assertRegex(journal["exec.decided"], rf"allow-once by .*pid {approver.pid}\)")
        self.assertEqual(self.troupe.json("execs", "--waiting"), [])

    def test_one_that_waits_can_be_denied_or_cancelled(self):
        self.troupe.start_node()
        callers = [self.start_exec("note ran", "--no-approve", "--id", name) for name in "ab"]
        for name in "ab":
            self.await_status(name, "waiting")
        self.troupe.call("deny", "a")
        callers[1].send_signal(signal.SIGINT)
        self.assert_has(self.result(callers[0], 2), state="denied")
        self.assert_has(self.result(callers[1], 1), state="cancelled")
        self.assert_has(self.troupe.json("approve", "b"), status="cancelled")
        self.assertIn("troupe execs", self.troupe.call("approve", "c", status=2).stderr)
        self.assert_ran(0)

    def test_prefixes_that_would_mislead_are_config_errors(self):
        for entry, advice in [("-rf", "[[rm, -rf]]"), ([], "policy"), ("rm *", "no pattern")]:
            self.troupe.configure(exec={"deny": [entry]})
            self.assertIn(advice, self.troupe.call("validate", status=2).stderr)


class Requests(ExecSteps, TroupeTest):
    def test_arguments_arrive_as_they_were_given(self):
        words = ["", "[a,b]", "[ -f x ]", "{}", "%%", "--", "--json", "-h", "$HOME;", "a\r\nb", "é"]
        words += ["x" * 32768] + ["x"] * 242
        printed = self.raw("--", "printf", r"%s\0", *words)
        self.assertEqual(printed.stdout.decode().split("\0")[:-1], words, printed.stderr)

    def test_it_runs_in_the_project_root_without_secrets_or_input(self):
        self.troupe.env |= {"ANTHROPIC_API_KEY": "sk-hidden", "UNHEARD_OF": "sk-hidden"}
        self.troupe.start_node()
        lines = self.exec("cat; pwd; env")["stdout"].splitlines()
        self.assertEqual(lines[0], str(self.troupe.root))
        self.assertIn(f"HOME={self.troupe.home}", lines)
        self.assertNotIn("sk-hidden", "".join(lines))

    def test_bad_requests_are_refused_and_leave_no_receipt(self):
        self.troupe.start_node()
        for change, cause in [
            ({"argv": []}, "1 to 256"),
            ({"argv": ["x"] * 257}, "1 to 256"),
            ({"argv": ["x", "x" * 32769]}, "32 KiB"),
            ({"argv": ["x", "a\0b"]}, "NUL"),
            ({"argv": ["-a"]}, "program"),
            ({"argv": "ls -l"}, "list"),
            ({"id": "../a"}, "id must be"),
            ({"timeout": "0s"}, "timeout must be"),
            ({"node": "elsewhere"}, "the only node"),
            ({"run": "abc"}, "attempt is missing"),
            ({"args": []}, "argv"),
        ]:
            status, answer = self.troupe.ask("POST", "/v1/execs", {"argv": ["true"]} | change)
            self.assertEqual(status, 400, answer)
            self.assertIn(cause, answer["error"]["message"])
        self.assertIn(b"UTF-8", self.raw("--", "echo", b"\xff").stderr)
        self.assertIn(b"after --", self.raw("ls", "--", "x").stderr)
        self.assertEqual(self.troupe.json("execs"), [])

    def test_nothing_interactive_is_offered(self):
        self.troupe.start_node()
        self.assert_has(self.troupe.ask("GET", "/v1/capabilities")[1], capabilities=["exec"])
        for flag in ["-i", "-t", "-it"]:
            self.assert_exec_refused("unsupported-capability", "note ran", flag)
        _, answer = self.troupe.ask("POST", "/v1/execs", {"argv": ["sh"], "tty": True})
        self.assert_has(answer["error"], code="unsupported-capability")
        self.assert_ran(0)


class Housekeeping(ExecSteps, TroupeTest):
    def test_a_node_on_demand_stays_for_an_exec_whose_caller_has_gone(self):
        # It goes on for longer than an idle node waits.
        caller = self.start_exec("note ran; await gone; sleep 2")
        self.board.await_notes("ran")
        node = self.troupe.status()["pid"]
        caller.kill()
        self.troupe.finish(caller, status=None)
        self.board.open("gone")
        processes.await_end(node)
        self.assertEqual(self.troupe.query("SELECT state FROM execs"), [("completed",)])

    def test_a_caller_replaces_a_node_on_demand_that_was_killed(self):
        caller = self.start_exec("note ran; await go")
        self.board.await_notes("ran")
        processes.send(self.troupe.status()["pid"])
        self.board.open("go")
        self.assert_has(self.result(caller), state="completed")
        self.assert_ran(1)

    def test_old_receipts_and_their_folders_are_removed(self):
        self.troupe.start_node(retention="3s")
        self.exec("echo hi")
        until(lambda: not self.troupe.query("SELECT * FROM execs"), "the receipt to go")
        self.assertEqual(list((self.troupe.state / "execs").iterdir()), [])
