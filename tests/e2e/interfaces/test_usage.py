"""Tests the version, the man page and completion in real shells."""

import re
import subprocess

from harness.case import TroupeTest
from harness.paths import BUILD, CLONE
from harness.terminal import Terminal

SHARE = BUILD / "share"


class Manual(TroupeTest):
    def render(self):
        command = ["man", "--warnings=w", "--local-file", SHARE / "man/man1/troupe.1"]
        env = self.troupe.env | {"MANWIDTH": "80"}
        return subprocess.run(command, env=env, capture_output=True, text=True, check=True)

    def commands(self, *words):
        """Yields each command that --help leads to, with its help."""
        text = self.troupe.call(*words, "--help").stdout
        inner = re.findall(r"(?m)^  (\S+)", text.partition("Subcommands:")[2])
        if not re.search(r"(?m)^Usage: .* SUBCOMMAND$", text):
            yield " ".join(words), text
        for word in inner:
            yield from self.commands(*words, word)

    def test_the_version_is_the_projects(self):
        version = re.search(r"troupe VERSION (\S+)", (CLONE / "CMakeLists.txt").read_text())[1]
        self.assertEqual(self.troupe.call("--version").stdout, f"troupe {version}\n")
        self.assertIn(f"Troupe {version}", self.render().stdout)

    def test_the_man_page_has_every_command_with_its_options_and_draws_no_warning(self):
        rendered = self.render()
        self.assertEqual(rendered.stderr, "")
        section = rendered.stdout.split("\nCOMMANDS\n")[1].split("\nEXIT STATUS\n")[0]
        entries = re.split(r"(?m)^ {7}troupe ", section)[1:]
        commands = list(self.commands())
        self.assertIn("actors kill", dict(commands))
        for (command, text), entry in zip(commands, entries, strict=True):
            with self.subTest(command):
                self.assertRegex(entry, rf"^{command}\s")
                options = set(re.findall(r"(?m)^  (?:-\w,)?(--[\w-]+)", text))
                shown = set(re.findall(r"(?m)^ {14}(?:-\w, )?(--[\w-]+)", entry))
                self.assertEqual(options - {"--help", "--config", "--json"} - shown, set())

    def test_an_unknown_shell_is_refused_with_the_known_ones(self):
        self.assertIn("bash,fish,zsh", self.troupe.call("completion", "csh", status=2).stderr)


class Completes:
    """Checks what Tab makes of a line, in an interactive shell."""

    LINES = (
        ("cos", "costs"),
        ("compl", "completion"),
        ("runtime-driver desc", "runtime-driver describe"),
        ("-c run --json actors ki", "-c run --json actors kill"),
        ("run --det", "run --detach"),
        ("node --on", "node --on"),
        ("costs --by tr", "costs --by trigger"),
        ("costs --by=tr", "costs --by=trigger"),
        ("runs --state unk", "runs --state unknown_exit"),
        ("completion z", "completion zsh"),
        ("run --task-file note", "run --task-file notes of a day.md"),
        ("run --task-file=note", "run --task-file=notes of a day.md"),
        ("run --task note", "run --task note"),
        ("run --task 'a b' --model p:m --detach wo", "run --task a b --model p:m --detach work/"),
        ("loop run big wo", "loop run big work/"),
        ("exec -- ls --js", "exec -- ls --js"),
    )

    def assert_completes(self, setup, lines):
        self.troupe.write("notes of a day.md", "")
        self.troupe.write("words.txt", "")
        self.troupe.folder("work")
        path = f"{self.troupe.program.parent}:{self.troupe.env['PATH']}"
        shell = Terminal(self.troupe, *self.options, program=self.shell, PATH=path)
        shell.enter(f"{setup}; echo is ready")
        shell.see("^is ready$")
        for number, (typed, completed) in enumerate(lines):
            with self.subTest(typed):
                # Ctrl-A goes to the start of the line, so that it is printed and not run.
                shell.enter(f"troupe {typed}\t\x01echo line {number}: ")
                self.assertEqual(shell.see(rf"^line {number}: troupe (.*)$")[1], completed)

    def test_the_built_script_completes_commands_options_values_and_paths(self):
        self.assert_completes(self.load_built, self.LINES)

    def test_the_printed_script_can_be_sourced(self):
        self.assert_completes(self.load_printed, self.LINES[:1])


class Bash(Completes, TroupeTest):
    shell, options = "bash", ("--norc",)
    load_built = f"source {SHARE}/bash-completion/completions/troupe"
    load_printed = "source <(troupe completion bash)"


class Zsh(Completes, TroupeTest):
    shell, options = "zsh", ("--no-rcs", "--emacs")
    start = "unsetopt auto_remove_slash; autoload compinit; compinit -u -D"
    load_built = f"fpath+={SHARE}/zsh/vendor-completions; {start}"
    load_printed = f"{start}; source <(troupe completion zsh)"


class Fish(Completes, TroupeTest):
    shell, options = "fish", ("--no-config",)
    load_built = f"set fish_complete_path {SHARE}/fish/vendor_completions.d"
    load_printed = "troupe completion fish | source"
