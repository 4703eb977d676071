"""Tests the console's views, and the keys that act on them."""
# ruff: noqa: RUF001

import re
import signal

from harness import processes
from harness.agents import for_each_agent
from harness.case import ECHO, NodeTest, TroupeTest
from harness.family import FamilyTest, declare, open_flow, request
from harness.model import CALL_COST
from harness.terminal import AtTheConsole
from harness.waiting import until


def restarts(name, count):
    """Matches an actor's row. The count is the last number before its uptime."""
    return rf"─ {name} .*running .* {count} +\d+(s|m\d\ds)\b"


class Actors(AtTheConsole, NodeTest):
    def test_the_tree_shows_each_actor_and_follows_sessions(self):
        terminal = self.console(size=(80, 24))
        runs = [self.troupe.submit(self.job("work finish")) for _ in range(2)]
        for name in ("cron-trigger", "outbox-chainer", "loop-executor"):
            terminal.see(restarts(name, 0))
        terminal.see(r"trigger-supervisor .*\n.*│  ├─ cron-trigger")
        terminal.enter("/actors worker")
        for run in runs:
            terminal.see(restarts(f"worker-{run}-1", 0))
        terminal.see("2 running  0 queued")
        self.board.open("finish")
        terminal.see_no(r"worker-\w+-1")

    def test_a_killed_actor_returns_with_its_restart_count_raised(self):
        terminal = self.console()
        terminal.see(restarts("cron-trigger", 0))
        self.troupe.call("actors", "kill", "cron-trigger")
        terminal.see(restarts("cron-trigger", 1))
        terminal.type("\tfcron\rx")
        terminal.see(r"Kill the actor cron-trigger\?")
        terminal.type("y")
        terminal.press("Escape")
        terminal.see(restarts("cron-trigger", 2))
        terminal.see(restarts("store", 0))

    def test_enter_opens_an_actor_and_its_trace(self):
        terminal = self.console()
        terminal.see("─ store")
        terminal.press("Down", "Enter")
        terminal.see("under node-supervisor")
        until(
            lambda: self.troupe.run(ECHO) and "SubmitRuns" in terminal.screen(), "a traced message"
        )
        terminal.press("Escape")
        terminal.see("›├─ store")


class Runs(AtTheConsole, NodeTest):
    def test_keys_cancel_and_retry_after_asking(self):
        run, _ = self.start_hanging()
        terminal = self.console(size=(80, 24))
        terminal.press("F2", "Tab")
        terminal.see(f"›{run[:8]} +● running")
        terminal.type("c")
        terminal.see(f"Cancel run {run}")
        terminal.type("n")
        terminal.see_no("Cancel run")
        self.assertNotIn("cancel-requested", self.troupe.events(run))
        terminal.type("cy")
        terminal.see(f"›{run[:8]} +. cancelled")
        terminal.type("r")
        terminal.see(f"Retry run {run}")
        terminal.type("y")
        self.board.await_notes("ready", 2)
        terminal.press("Enter")
        terminal.see(r"#1 +. cancelled")
        terminal.see(r"#2 +● running")

    def test_a_question_is_shown_and_answered(self):
        ask = (
            """echo '{"type": "question", "text": "Oak or pine?"}' >$TROUPE_OUTBOX/action-1.json"""
        )
        agent = self.board.program("agent.sh", f'note answers $(grep -c "Take oak" "$1"); {ask}')
        run = self.troupe.run(self.job("", executable=str(agent)))["id"]
        terminal = self.console()
        terminal.enter(f"/show {run}")
        terminal.see(f"answer with /continue {run} ANSWER")
        terminal.see(r"Question.*\n.*Oak or pine\?")
        terminal.enter(f"/continue {run[:6]} Take oak.")
        self.board.await_notes("answers", 2)
        self.assertEqual(self.board.values("answers"), ["0", "1"])

    def test_the_inbox_lists_what_needs_a_person_and_acts_on_it(self):
        self.troupe.configure(exec={"policy": "ask"})
        self.troupe.call("reload")
        terminal = self.console(in_view=True, size=(80, 24))
        terminal.press("F6")
        terminal.see("Nothing needs a person")
        failed = self.troupe.run(self.job("exit 2"))["id"]
        manual = self.troupe.submit({"driver": "manual", "task": "Water the plants."})
        asking = self.troupe.spawn("exec", "--no-approve", "--", "echo", "a b")
        terminal.see(rf"›exec .*\n manual +{manual[:8]} .*Water.*\n failed +{failed[:8]}")
        terminal.type("a")
        terminal.see(r'Command\n echo "a b"(.*\n)+ Approve the exec')
        terminal.type("y")
        self.assertEqual(self.troupe.finish(asking).stdout, "a b\n")
        terminal.type("q")
        terminal.see("›manual")
        terminal.type("ay")
        terminal.see("›failed(.*\n)+.*r retry .*x dismiss")
        terminal.type("xy")
        terminal.see("Nothing needs a person")
        self.assert_has(self.troupe.show(manual), state="completed")

    def test_a_filter_finds_runs_below_the_first_page(self):
        failed = self.troupe.run(self.job("exit 2", folder=str(self.troupe.folder("needle"))))["id"]
        self.troupe.call("pause")
        self.troupe.ask("POST", "/v1/runs", [ECHO] * 700)
        terminal = self.console()
        for words in ("failed", "NEEDLE"):
            terminal.enter("/runs")
            terminal.see(r"1/\d\d\d\+")
            terminal.enter(f"/runs {words}")
            terminal.see(rf"filter {words} +1/1\b")
            terminal.see(f"›{failed[:8]} +✗ failed.*code 2")

    def test_an_unknown_run_and_a_refused_control_say_why(self):
        run = self.troupe.run(ECHO)["id"]
        terminal = self.console()
        terminal.enter("/show fffffffff", f"/retry {run}")
        terminal.see('no run\'s id starts with "fffffffff"')
        terminal.see(f"✗ run {run} .*completed")


class Families(AtTheConsole, FamilyTest):
    def test_a_family_is_a_tree_and_its_root_shows_the_findings(self):
        self.as_role("pass", 'verdict "it leaks a descriptor"')
        open_flow(self.troupe, "follow-up", "true")
        self.troupe.start_node(loop={"rules": [{"on": "change", "run": ["security"]}]})
        root = self.troupe.run(self.root(request("follow-up") + declare("change")))
        child, review = (member["id"][:8] for member in root["members"])
        terminal = self.console()
        terminal.enter("/runs")
        terminal.see(
            rf"›{root['id'][:8]} .*loop findings.*\n ├─ {child} .*follow-up.*\n"
            rf" └─ {review} .*loop:security"
        )
        terminal.press("Enter")
        terminal.see(r"✗ security\n +• it leaks a descriptor")
        terminal.see(r"Timeline\n .* submitted")


@for_each_agent()
class Activity(AtTheConsole):
    def test_what_it_did_reads_as_words_and_its_cost_reaches_the_header(self):
        budgets = {"daily": {"usd": 5, "starts": 25}}
        steps = ["sh:echo $((6 * 7)) apples", "sh:echo sour; exit 3", "ok"]
        self.start_with_model(
            *steps, budgets=budgets, defaults=self.run_keys(model="local/m1", maxCostUsd=1)
        )
        terminal = self.console(folder=self.workspace)
        terminal.start_task("Count the apples.")
        run = terminal.see(r"All done\.\n +✓ run (\w+) completed")[1]
        cost = re.escape(f"${3 * CALL_COST:.3f}")
        terminal.see(rf"today {cost}/\$5\.00 +0/25 starts")
        steps = r"ran +echo \$\(\(6 \* 7\)\) apples\nresult +42 apples\n(.*\n)*said +All\sdone\."
        self.assertRegex(self.troupe.call("transcript", run).stdout, steps)
        self.assert_has(self.troupe.json("transcript", run)["steps"][-1], kind="said")
        terminal.enter(f"/show {run[:8]}")
        terminal.see(f"cost +{cost} for 3 turns")
        terminal.enter(f"/logs {run}")
        terminal.see(
            r"Activity\n ran +echo \$\(\(6 \* 7\)\) apples\n result +42 apples\n"
            r" ran +echo sour; exit 3\n error +(.*\n +)?sour\n(.*\n)* said +All\sdone\."
        )
        self.assertNotIn('"type"', terminal.screen())


class Rules(AtTheConsole, TroupeTest):
    def test_triggers_and_nodes(self):
        rule = {
            "on": {"type": "cron", "id": "new-year", "pattern": "0 0 1 7 *"},
            "run": self.job("hang", kind="local", folder=".", flow="greet"),
        }
        self.troupe.add_flow("greet", "true")
        self.troupe.start_node(triggers=[rule], concurrency=3)
        terminal = self.console()
        terminal.press("Right", "Right", "Tab")
        terminal.see(r"›new-year +cron +0 0 1 7 \* .* in \d+.*-07-01 00:00:00 +none")
        terminal.type("ry")
        terminal.see(r"›new-year .*● running")
        terminal.type("4")
        terminal.see(rf"›{re.escape(self.troupe.status()['node'][:20])}.* 1/3 .*!! runs here")


class Node(AtTheConsole, NodeTest):
    def test_pause_and_resume(self):
        terminal = self.console()
        terminal.see(" active ")
        terminal.enter("/pause")
        terminal.see(" PAUSED ")
        self.assertTrue(self.troupe.status()["paused"])
        terminal.type("\tpy")
        terminal.see(" active ")
        self.assertFalse(self.troupe.status()["paused"])

    def test_it_reconnects_when_the_node_restarts(self):
        terminal = self.console()
        terminal.see(" active ")
        self.troupe.kill_node()
        terminal.see("NODE DOWN")
        terminal.see("start one with")
        self.troupe.start_node()
        run, _ = self.start_hanging()
        terminal.see(f"worker-{run}-1")
        terminal.see_no("NODE DOWN")

    def test_a_node_that_hangs_blocks_no_key(self):
        terminal = self.console()
        terminal.see("─ store")
        processes.send(self.troupe.node.pid, signal.SIGSTOP)
        terminal.enter("/pause", "!echo $((6 * 7))")
        terminal.see("^ +42$")
        terminal.see("NO ANSWER FOR")
        terminal.enter("/quit")
        self.assertEqual(terminal.await_exit(), 0)

    def test_read_only_changes_nothing_and_runs_nothing(self):
        run, _ = self.start_hanging()
        proof = self.scratch / "proof"
        terminal = self.console("--read-only", size=(120, 60))
        terminal.see("READ-ONLY")
        lines = [f"!touch {proof}", f"!!touch {proof}", "a task", "/pause", f"/cancel {run}"]
        terminal.enter(*lines, "/kill store", "/runs")
        terminal.see(f"›{run[:8]}")
        terminal.type("\tcp\r")
        terminal.see(r"(✗ refused: this console is read-only\n ){8}")
        terminal.see("Timeline")
        terminal.enter("/quit")
        self.assertEqual(terminal.await_exit(), 0)
        self.assertFalse(proof.exists())
        self.assertFalse((self.troupe.state / "console.history").exists())
        self.assertFalse(self.troupe.status()["paused"])
        self.assertEqual([record["state"] for record in self.troupe.runs()], ["running"])
        self.assertEqual({actor["restarts"] for actor in self.troupe.json("actors")}, {0})
