"""Tests the console's input line: `!`, `!!`, tasks and the queue."""
# ruff: noqa: RUF001

import re

from harness import processes
from harness.case import TroupeTest, attempt_file
from harness.family import open_flow, request
from harness.terminal import AtTheConsole


class InputTest(AtTheConsole, TroupeTest):
    """A task is a shell script, and any line can do what a job on the board can."""

    def setUp(self):
        super().setUp()
        self.troupe.defaults |= {"driver": "generic-shell", "executable": "/bin/sh"}
        self.troupe.configure()
        self.on_board = f". {self.troupe.write('on-board', self.board.script(''))};"


class WithoutANode(InputTest):
    def test_a_local_command_shows_both_streams_and_its_exit_code(self):
        terminal = self.console(size=(80, 24))
        terminal.see("NODE DOWN")
        terminal.enter("!basename $PWD; echo $((6 * 7)) >&2; exit 3")
        terminal.see(r"^ +project\n +42\n +✗ exit code 3$")
        terminal.enter("!!true")
        terminal.see(r"!!true\n +✗ no node is running")
        self.assertIsNone(self.troupe.status())

    def test_the_prompt_says_where_a_line_will_run(self):
        terminal = self.console()
        terminal.see("^ task › ")
        terminal.type("!")
        terminal.see("^ local › !$")
        terminal.type("!")
        terminal.see("^ remote .* › !!$")
        terminal.press("C-u", "/")
        terminal.see("^ command › /$")

    def test_esc_stops_a_local_command_with_its_children(self):
        terminal = self.console()
        terminal.enter(
            f"!{self.on_board} trap '' TERM; echo $((6 * 7)); (hang) & note child $!; wait"
        )
        terminal.see(r"^ +42\n.*running…")
        self.board.await_notes("child")
        terminal.press("Escape")
        terminal.see(r"^ +42\n +✗ cancelled")
        processes.await_end(*map(int, self.board.values("child")))

    def test_a_command_gets_no_keys_and_endless_output_is_bounded(self):
        terminal = self.console()
        terminal.enter("!cat; cat /dev/tty; seq 3000000")
        terminal.see(r"^ +3000000\n task ›")
        terminal.press("PageUp", "Home")
        terminal.see(r"^ +\[the start is left out\]\n +299\d+$")

    def test_a_task_starts_a_node_on_demand(self):
        terminal = self.console()
        terminal.start_task(f'{self.on_board} report "in $(basename "$PWD")"')
        terminal.see(r"^ +in project\n +✓ run \w+ completed")
        terminal.see("on demand")

    def test_the_keyboard_begins_in_the_view_and_a_task_starts_only_after_a_yes(self):
        terminal = self.console(in_view=True)
        terminal.type("q\r")
        self.assertEqual(terminal.await_exit(), 0)
        self.troupe.defaults |= {"model": "openai/gpt-5", "maxCostUsd": 2.5, "maxTurns": 40}
        self.troupe.env["OPENAI_API_KEY"] = "never-used-key"
        self.troupe.configure()
        terminal = self.console(size=(80, 24), folder=self.troupe.folder("part"))
        terminal.enter("q")
        terminal.see(r"folder +\S+/project/part\n +model +openai/gpt-5.*\n +cap +\$2.50, 40 turns")
        terminal.press("Enter")
        terminal.see_no("Start this task")
        terminal.see("^ task › q$")
        self.assertEqual(self.troupe.runs(), [])

    def test_a_task_for_the_manual_driver_says_what_to_do(self):
        self.troupe.defaults = {}
        self.troupe.configure()
        terminal = self.console()
        terminal.start_task("Water the plants.")
        terminal.see(r"✗ run \w+ is manual_required")
        terminal.see("troupe collect")

    def test_editing_completion_and_history_that_outlives_the_console(self):
        self.troupe.state.mkdir()
        self.troupe.write("a name; echo oops.txt", "inside\n")
        terminal = self.console()
        terminal.type("!at a\t")
        terminal.see(re.escape(r"!at a\ name\;\ echo\ oops.txt"))
        terminal.press("Home", "Right", "c", "End", "Enter")
        terminal.see("^ +inside$")
        terminal.type(" !echo private\r/qu\t")
        terminal.see("› /quit")
        terminal.see(r"^ +private$")
        terminal.press("Enter")
        self.assertEqual(terminal.await_exit(), 0)
        terminal = self.console()
        terminal.press("Up", "Up", "Enter")
        terminal.see("^ +inside$")

    def test_a_paste_waits_for_enter_and_keeps_its_lines(self):
        terminal = self.console()
        terminal.paste("!echo one$((0 + 1))\n\techo two$((1 + 1))\n")
        terminal.see(r"^ local › !echo one.*↵ +echo two.*↵")
        self.assertNotIn("one1", terminal.screen())
        terminal.press("Enter")
        terminal.see(r"^ +one1\n +two2$")
        terminal.paste("x" * 100_001)
        terminal.see("a line holds at most 100000 characters")


class WithANode(InputTest):
    def setUp(self):
        super().setUp()
        self.troupe.env["PF_TASK_ID"] = "typed"
        self.troupe.start_node()
        self.node = re.escape(self.troupe.status()["node"])
        self.terminal = self.console()
        self.terminal.see(" active ")

    def send(self, *lines):
        for line in lines:
            (self.terminal.enter if line.startswith("!") else self.terminal.start_task)(line)

    def begin(self, sign, script="work finish"):
        self.send(f"{sign}{self.on_board} {script}")
        return self.board.await_notes("start")[0]

    def test_the_output_of_a_remote_command_replaces_its_running_line(self):
        self.begin("!!", "echo $((6 * 7)); echo oops >&2; work finish 4")
        self.terminal.see(f"running on {self.node}…")
        self.board.open("finish")
        self.terminal.see(r"^ +42\n +oops\n +✗ exit code 4$")
        self.assertNotIn("running on", self.terminal.screen())

    def test_a_denial_shows(self):
        self.troupe.configure(exec={"policy": "deny"})
        self.terminal.enter("/reload")
        self.terminal.see("reloaded")
        self.terminal.enter(f"!!{self.on_board} note ran")
        self.terminal.see("✗ denied")
        self.assertEqual(self.board.runs("ran"), [])

    def test_three_lines_typed_during_a_slow_remote_command_run_afterwards_in_order(self):
        self.begin("!!", "note start; await finish; note did slow")
        signs = {"first": "!", "second": "!!", "third": ""}
        self.send(*(f"{sign}{self.on_board} note did {n}" for n, sign in signs.items()))
        self.terminal.see("queued 1 › .*first\n queued 2 › .*second\n queued 3 › .*third")
        self.terminal.enter("/runs")
        self.terminal.see("No runs yet")
        self.assertEqual(self.board.values("did"), [])
        self.board.open("finish")
        self.board.await_notes("did", 4)
        self.assertEqual(self.board.values("did"), ["slow", *signs])

    def test_a_shell_command_does_not_wait_for_a_slow_task(self):
        run = self.begin("", "report 'the answer'; work finish")
        self.send("true", "!echo local$((1 + 1))", "!!echo remote$((1 + 2))")
        self.terminal.see("^ +local2$")
        self.terminal.see("^ +remote3$")
        self.terminal.see(rf"run {run[:8]} running.*\n queued 1 › true")
        self.board.open("finish")
        self.terminal.see(rf"^ +the answer\n +✓ run {run} completed\n task › true\n +✓ run")

    def test_a_task_that_waits_for_its_folder_says_who_has_it(self):
        open_flow(self.troupe, "slow", f"{self.on_board} work finish; exit", under=".agents/skills")
        holder = self.troupe.submit(self.job(request("slow"), folder=str(self.troupe.root)))
        self.board.await_notes("start")
        self.send("true")
        run = self.terminal.see(rf"run (\w+) queued: its folder is held by run {holder[:8]}")[1]
        self.terminal.enter(f"/show {run}")
        self.terminal.see(f"waits for run {holder}")
        self.board.open("finish")
        self.terminal.see(rf"✓ run {run}\w+ completed")

    def test_up_takes_back_the_last_line_and_esc_cancels_but_keeps_the_queue(self):
        run = self.begin("")
        self.send("echo kept", "echo draft")
        self.terminal.press("Up", "C-w")
        self.send("edited")
        self.terminal.see("queued 1 › echo kept\n queued 2 › echo edited\n task ›")
        self.terminal.press("Escape")
        self.terminal.see(f"✗ run {run} cancelled")
        self.terminal.see(r"^ +kept\n.*\n task › echo edited\n +edited$")
        tasks = [attempt_file(run, "prompt.md").read_text().strip() for run in self.troupe.runs()]
        self.assertEqual(tasks[:-1], ["echo edited", "echo kept"])

    def test_esc_cancels_a_remote_command(self):
        self.begin("!!", "note start; hang")
        self.board.await_notes("ready")
        self.terminal.press("Escape")
        self.terminal.see("✗ cancelled")
        processes.await_end(*map(int, self.board.values("ready")))

    def test_a_key_that_begins_with_escape_cancels_nothing(self):
        run = self.begin("")
        self.terminal.press("M-x", "C-Up", "F12", "S-F7")
        self.terminal.type("\x1b[99;7~ok")
        self.terminal.see("^ task › ok$")
        self.board.open("finish")
        self.terminal.see(f"✓ run {run} completed")

    def test_a_task_is_answered_across_a_restart_of_the_node(self):
        run = self.begin("", "report 'the answer'; work finish")
        self.troupe.kill_node()
        self.terminal.see("waiting for the node to return")
        self.board.open("finish")
        self.troupe.start_node()
        self.terminal.see(rf"^ +the answer\n +✓ run {run} completed")
        self.assertEqual(self.board.runs("start"), [run])

    def test_leaving_stops_a_command_and_names_what_is_left(self):
        run = self.begin("")
        self.send("echo later", f"!{self.on_board} hang")
        self.board.await_notes("ready")
        self.terminal.enter("/quit")
        self.assertEqual(self.terminal.await_exit(), 0)
        self.terminal.see(f"run {run} goes on.*\nnot run: echo later")
        processes.await_end(*map(int, self.board.values("ready")))
        self.board.open("finish")
        self.assert_ended(self.troupe.await_end(run), "completed", "exit")
