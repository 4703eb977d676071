"""Tests what the console does to a terminal, and what it keeps from one."""
# ruff: noqa: RUF001

import re
import signal

from harness import processes
from harness.case import ECHO, NodeTest, TroupeTest
from harness.terminal import AtTheConsole, Terminal
from harness.waiting import until

# These codes set a title and the clipboard, reset, erase in 8 bits and reverse the direction.
HOSTILE = "\x1b]2;pwned\x07\x1b]52;c;cHduZWQ=\x07\x1bc\x9b2J\u202e"
WRITTEN_OUT = re.escape(r"\x1b]2;pwned\x07")
COLOUR = r"\x1b\[([0-9;]*;)?(3[0-8]|4[0-8]|9[0-7])[;m]"


class Manners(AtTheConsole, TroupeTest):
    def assert_restored(self, terminal, status):
        self.assertEqual(terminal.await_exit(), status)
        self.assertTrue(terminal.modes_are_restored())
        self.assertEqual(terminal.screen().split("\n")[0], "the shell's screen")
        modes = [terminal.fact(name) for name in ("alternate_on", "keypad_flag", "cursor_flag")]
        self.assertEqual(modes, ["0", "0", "1"])
        until(lambda: b"\x1b[?2004l" in terminal.received(), "the end of bracketed paste")

    def test_the_terminal_is_restored_on_exit(self):
        for keys in ("/quit\r", "\x03", "\x04", "\tq"):
            terminal = self.console()
            terminal.type(keys)
            self.assert_restored(terminal, 0)

    def test_and_on_sigterm(self):
        terminal = self.console()
        terminal.press("Tab")
        terminal.see("Tab input")
        processes.send(terminal.pid(), signal.SIGTERM)
        self.assert_restored(terminal, 128 + signal.SIGTERM)

    def test_it_ends_with_its_terminal(self):
        terminal = self.console()
        pid = terminal.pid()
        terminal.tmux("kill-server")
        processes.await_end(pid)

    def test_without_a_terminal_it_says_so(self):
        result = self.troupe.call("console", status=2)
        self.assertIn("needs a terminal", result.stderr)
        self.assertEqual(result.stdout, "")

    def test_so_it_does_with_one_that_it_cannot_draw_on(self):
        self.console()
        for name in ("dumb", "no-such-terminal"):
            terminal = Terminal(self.troupe, TERM=name)
            self.assertEqual(terminal.await_exit(), 2)
            terminal.see(f'cannot draw on the terminal "{name}"')


class Drawing(AtTheConsole, NodeTest):
    def test_escape_sequences_do_nothing(self):
        self.troupe.folder(f"folder{HOSTILE}")
        folder = self.troupe.folder("work\x9b2J\u202e")  # The node refuses one with an ESC.
        script = f"# {HOSTILE}\necho 'out{HOSTILE}'; echo 'err{HOSTILE}' >&2\n"
        script += f"echo 'report{HOSTILE}' >$TROUPE_REPORT_PATH; exit 2"
        run = self.troupe.run(self.job("", task=script, folder=str(folder)))["id"]
        terminal = self.console(size=(200, 70))
        terminal.enter("/runs")
        terminal.see(f"# {WRITTEN_OUT}")
        terminal.enter(f"/show {run}")
        for place in ("task +# ", "^ out", "^ err", "^ report"):
            terminal.see(place + WRITTEN_OUT)
        terminal.see(r"folder .*/work\\x9b2J\\u202e")
        terminal.enter("/output", "!ls -d folder*", "!!printf 'remote\\033]2;pwned\\007\\377'")
        terminal.see(f"^ +folder{WRITTEN_OUT}")
        terminal.see(f"^ +remote{WRITTEN_OUT}\ufffd")
        terminal.enter("/quit")
        until(lambda: b"exit status" in terminal.received(), "all that was sent")
        for sequence in ("\x1b]", "\x1bc", "\x07", "\x9b", "\u202e"):
            self.assertNotIn(sequence.encode(), terminal.received())
        self.assertNotEqual(terminal.fact("pane_title"), "pwned")

    def test_wide_characters_keep_columns_and_the_cursor_in_place(self):
        for task in ("整理花园的笔记" * 9, "plain"):
            self.troupe.run(ECHO | {"task": task})
        terminal = self.console(size=(80, 24), LANG="C")
        terminal.enter("/runs")
        plain, wide = (terminal.see(rf"^(.*{work}.*?\d+s)\b")[1] for work in ("plain", "整理"))
        self.assertEqual(len(wide) + len(re.findall("[一-龥]", wide)), len(plain))
        terminal.type("日本語")
        terminal.press("Left")
        until(lambda: terminal.fact("cursor_x") == str(len(" task › ") + 4), "the cursor")
        terminal.press("BSpace")
        terminal.see("^ task › 日語$")

    def test_no_color(self):
        coloured, plain = self.console(), self.console(NO_COLOR="1")
        for terminal in (coloured, plain):
            terminal.press("Down")
            terminal.see("›├─ store")
        self.assertRegex(coloured.screen("-e"), COLOUR)
        self.assertNotRegex(plain.screen("-e"), COLOUR)

    def test_it_follows_a_resize_and_keeps_the_line(self):
        terminal = self.console(size=(80, 24))
        terminal.type("half a thought")
        for columns, rows in ((150, 50), (1, 1), (30, 8), (80, 24)):
            terminal.resize(columns, rows)
            if rows >= 24:
                terminal.see(rf"\A(.*\n){{{rows - 3}}}─{{{columns}}}\n task › half a thought$")
            elif rows > 1:
                terminal.see("The console needs")

    def test_help_fits_the_smallest_screen(self):
        terminal = self.console(size=(80, 24))
        terminal.type("?")
        terminal.see(r"!!CMD +run it on the node")
        terminal.see(r"\? +this help")
        terminal.press("End")
        terminal.see(r"/quit +Leave the console")
        terminal.press("Escape")
        terminal.see("MAILBOX")


class Crowd(AtTheConsole, TroupeTest):
    long = True

    def test_it_answers_keys_with_200_running_and_100_000_stored_runs(self):
        self.troupe.start_node(concurrency=200)
        _, running = self.troupe.ask("POST", "/v1/runs", [self.job("hang")] * 200)
        self.board.await_notes("ready", 200)
        for _ in range(20):
            self.assertEqual(self.troupe.ask("POST", "/v1/runs", [ECHO] * 5000)[0], 201)
        terminal = self.console()
        terminal.see("200 running  100,000 queued")
        terminal.see("sessions: 200")
        terminal.press("Tab", "End")
        terminal.see(r"› +└─ worker-\w+-1")
        terminal.press("F2")
        terminal.see(r"›\w+ +● running")
        terminal.press(*["PageDown"] * 30)
        terminal.see(r"›\w+ +○ queued")
        terminal.resize(80, 24)
        self.troupe.kill_node()
        terminal.see("NODE DOWN")
        self.troupe.start_node()
        oldest = running[0]["id"]
        terminal.enter(f"/runs {oldest}", "!echo $((6 * 7))")
        terminal.see("^ +42$")
        terminal.see(rf"›{oldest[:8]} +● running")
        terminal.enter(f"/cancel {oldest}")
        terminal.see(rf"›{oldest[:8]} +. cancelled")
