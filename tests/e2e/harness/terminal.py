"""Provides a real terminal for `troupe console`: one pane of a tmux server that the test has to
itself."""

import re
import shlex
import shutil
import subprocess
import tempfile
from pathlib import Path

from harness.waiting import TIMEOUT, until

# The shell around the console notes its pid, and the terminal's modes before and after.
SHELL = """stty -g >{notes}/before; echo "the shell's screen"
sh -c 'echo $$ >"$0"; exec "$@"' {notes}/pid {command}
status=$?; stty -g >{notes}/after; echo "exit status $status"; exec sleep 600"""


class Terminal:
    def __init__(self, project, *options, size=(120, 40), folder=None, program=None, **env):
        """Runs the console with these options, or else `program`."""
        self._notes = Path(tempfile.mkdtemp(dir=project.home.parent))
        self._env = project.env | {"SHELL": "/bin/sh"}
        config = [] if "TROUPE_URL" in project.env else ["-c", project.root / "troupe.yaml"]
        variables = [f"{name}={value}" for name, value in env.items()]
        start_of_line = [program] if program else [project.program, *config, "console"]
        command = ["env", *variables, *map(str, start_of_line), *options]
        script = SHELL.format(notes=self._notes, command=shlex.join(command))
        start = ["new-session", "-d", "-x", size[0], "-y", size[1], "sh", "-c", script]
        record = ["pipe-pane", f"cat >{self._notes}/bytes"]
        self.tmux(*start, ";", *record, cwd=folder or project.root)

    def tmux(self, *args, **keys):
        command = ["tmux", "-u", "-f", "/dev/null", "-S", self._notes / "tmux", *args]
        options = {"env": self._env, "timeout": TIMEOUT, "check": True, "stdout": subprocess.PIPE}
        return subprocess.run(list(map(str, command)), **options, **keys).stdout.decode()

    # Input

    def press(self, *keys):
        self.tmux("send-keys", *keys)

    def type(self, text):
        self.tmux("send-keys", "-H", *(f"{byte:x}" for byte in text.encode()))

    def enter(self, *lines):
        self.type("".join(f"{line}\r" for line in lines))

    def start_task(self, line):
        self.enter(line)
        self.see(r"Start this task\? \[y/N\]")
        self.type("y")
        self.see_no("Start this task")

    def paste(self, text):
        self.tmux("load-buffer", "-", input=text.encode())
        self.tmux("paste-buffer", "-p")

    def resize(self, columns, rows):
        self.tmux("resize-window", "-x", columns, "-y", rows)

    # Output

    def screen(self, *options):
        return self.tmux("capture-pane", "-p", *options)

    def fact(self, name):
        """Returns one of tmux's formats, such as `cursor_x`."""
        return self.tmux("display-message", "-p", f"#{{{name}}}").strip()

    def received(self):
        """Returns every byte that the terminal has been sent."""
        return (self._notes / "bytes").read_bytes()

    def _await(self, condition, what):
        try:
            return until(lambda: condition(self.screen()), what)
        except AssertionError as error:
            raise AssertionError(f"{error}, on this screen:\n{self.screen()}") from None

    def see(self, pattern):
        """Returns the match of a regular expression, in which ^ and $ are the ends of a row."""
        return self._await(lambda screen: re.search(pattern, screen, re.M), repr(pattern))

    def see_no(self, pattern):
        self._await(lambda screen: not re.search(pattern, screen, re.M), f"the end of {pattern!r}")

    # The process

    def pid(self):
        return int((self._notes / "pid").read_text())

    def await_exit(self):
        return int(self.see(r"^exit status (\d+)$")[1])

    def modes_are_restored(self):
        return (self._notes / "before").read_text() == (self._notes / "after").read_text()


class AtTheConsole:
    """Mix this into a test."""

    def console(self, *options, project=None, in_view=False, **keys):
        """Hands the keyboard to the input line, unless it is to stay `in_view`."""
        if not shutil.which("tmux"):
            self.skipTest("tmux is not installed; scripts/test does that")
        terminal = Terminal(project or self.troupe, *options, **keys)
        terminal.see("F1 Actors")
        if not in_view:
            terminal.press("Tab")
            terminal.see_no("Tab input")
        return terminal
