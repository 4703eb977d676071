"""Writes a random script step by step. Each step is run at once, so the next can fit its result."""

import random
import subprocess
from itertools import count

from harness.waiting import TIMEOUT
from properties.trees import all_tokens, read_folder

# With these names and times, a commit has the same id wherever the script runs.
PRELUDE = """umask 022
export GIT_AUTHOR_NAME=A GIT_AUTHOR_EMAIL=a@example.org GIT_AUTHOR_DATE='1700000000 +0000'
export GIT_COMMITTER_NAME=A GIT_COMMITTER_EMAIL=a@example.org GIT_COMMITTER_DATE='1700000000 +0000'
export GIT_EDITOR=true
resolve() {
  for file in $(git diff --name-only --diff-filter=U); do
    if [ -f "$file" ] && [ ! -L "$file" ]; then sed -i '/^[<=>]\\{7\\}/d' "$file"; fi
  done
  git add --all
}
"""
RULES = ["lib/", "out/", "*.log", "*.tmp"]


def run_shell(folder, script):
    options = {"env": {"PATH": "/usr/bin:/bin"}, "timeout": TIMEOUT, "capture_output": True}
    return subprocess.run(["sh", "-c", PRELUDE + script], cwd=folder, check=False, **options)


class Writer:
    """Each operation is a method that returns a line of shell, or None if it does not fit."""

    def __init__(self, seed, letter, folder):
        self.random = random.Random(f"{seed} {letter}")
        self.letter, self.folder = letter, folder
        self.lines, self.statuses = [], []
        self.files = read_folder(folder)
        self._numbers = count(1)

    def run(self, line):
        self.lines.append(line)
        self.statuses.append(run_shell(self.folder, line).returncode)
        self.files = read_folder(self.folder)

    def take_steps(self, number, weights):
        goal = len(self.lines) + number
        while len(self.lines) < goal:
            (name,) = self.random.choices(list(weights), list(weights.values()))
            if line := getattr(self, name)():
                self.take_step(name, line)

    def take_step(self, name, line):
        self.run(line)

    def token(self):
        return f"{self.letter}{next(self._numbers)}x"

    def pick(self, choices):
        return self.random.choice(sorted(choices)) if choices else None

    def paths(self):
        """Leaves out the ignore rules and the flow, which is protected."""
        return [name for name in self.files if not name.startswith(".")]

    def some_file(self):
        """Prefers a few files, so that the job and the user often meet."""
        names = [name for name in self.paths() if self.files[name].kind != "link"]
        favourites = [name for name in names if name.endswith(("a.txt", "b.txt"))]
        return self.pick(names + 3 * favourites)

    def folders(self):
        parts = [name.split("/") for name in self.paths()]
        return {"/".join(path[:depth]) for path in parts for depth in range(1, len(path))}

    def new_name(self):
        return f"{self.letter}-{next(self._numbers)}"

    def new_path(self):
        """Returns a free path, and the command that makes its folder."""
        fresh = [name for name in ("lib", "out", self.new_name()) if name not in self.files]
        folder = self.pick([".", ".", ".", *self.folders(), *fresh])
        suffix = self.pick([".txt"] * 5 + [".log", ".tmp"])
        return f"{folder}/{self.new_name()}{suffix}".removeprefix("./"), f"mkdir -p {folder}"

    def edit(self):
        if not (name := self.some_file()):
            return None
        length = self.files[name].text.count("\n")
        line, token = self.random.randint(1, max(length, 1)), self.token()
        edits = [f"echo {token} >>{name}"]
        if length > 1:
            edits += [f"sed -i '{line}{e}' {name}" for e in (f"c{token}", f"i{token}", "d")]
        return self.pick(edits)

    def create(self):
        path, make_folder = self.new_path()
        return f"{make_folder}; printf '%s\\n' {self.token()} {self.token()} >{path}"

    def delete(self):
        name = self.pick(self.paths())
        return name and f"rm {name}"

    def delete_folder(self):
        folder = self.pick(self.folders())
        return folder and f"rm -r {folder}"

    def move(self, command="mv"):
        name, (path, make_folder) = self.some_file(), self.new_path()
        return name and f"{make_folder}; {command} {name} {path}"

    def move_folder(self, command="mv"):
        target = self.pick({"lib", "out", self.new_name()} - self.folders() - set(self.files))
        folder = self.pick(self.folders())
        return folder and not (self.folder / target).exists() and f"{command} {folder} {target}"

    def change_mode(self):
        name = self.some_file()
        return name and f"chmod {'-x' if self.files[name].kind == 'program' else '+x'} {name}"


class Job(Writer):
    """Also keeps the few facts about its steps that the rules turn on."""

    OVERWRITING = frozenset(
        ["stash", "pop", "discard", "reset", "clean", "branch", "switch", "merge", "rebase"]
    )
    FILE_STEPS = (
        *[("edit", 14), ("create", 5), ("delete", 2), ("delete_folder", 1), ("move", 2)],
        *[("move_folder", 1), ("change_mode", 1), ("link", 1), ("replace", 1), ("ignore", 2)],
    )
    GIT_STEPS = (("add", 2), ("force_add", 1), ("commit", 5), ("git_move", 2))

    def __init__(self, seed, folder, start, other):
        """`start` is the branch that it begins on, and `other` has a commit more."""
        super().__init__(seed, "j", folder)
        self.branches, self.other = [start], other
        self.ran_overwriting_git = False
        self.removed_by_hand = set()  # The tokens that its own edits and deletions removed.
        self.forced = set()  # The paths that it gave to `git add --force`.

    def write(self):
        weights = dict(self.FILE_STEPS)
        style = self.random.random()
        if style > 0.15:
            weights |= dict(self.GIT_STEPS)
        if style > 0.35:
            weights |= dict.fromkeys(sorted(self.OVERWRITING), 2)
        if style > 0.7:  # It begins as many agents do, by putting the user's work aside.
            self.take_steps(1, {"stash": 1, "discard": 1, "reset": 1})
            self.take_steps(2, {"edit": 1})
        self.take_steps(self.random.randint(1, 10), weights)

    def take_step(self, name, line):
        before = all_tokens(self.files)
        self.run(line)
        if name in self.OVERWRITING:
            self.ran_overwriting_git = True
        else:
            self.removed_by_hand |= before - all_tokens(self.files)

    def has_stash(self):
        return (self.folder / ".git/refs/stash").exists()

    def link(self):
        path, make_folder = self.new_path()
        return f"{make_folder}; ln -s {self.pick([self.new_name(), '/nowhere', 'a.txt'])} {path}"

    def replace(self):
        """Puts a link in the place of a folder, or a folder or link in the place of a file."""
        name, new = self.some_file(), self.new_name()
        choices = [f"mv {f} {new}; ln -s {new} {f}" for f in self.folders() if "/" not in f]
        if name:
            choices += [f"rm {name}; mkdir {name}; echo {self.token()} >{name}/{new}"]
            choices += [f"rm {name}; ln -s {new} {name}"]
        return self.pick(choices)

    def ignore(self):
        rules = " ".join(f"'{rule}'" for rule in self.random.sample(RULES, 2))
        return f"printf '%s\\n' {rules} >.gitignore"

    def add(self):
        return f"git add {self.pick(['--all', '--update', self.some_file() or '.'])}"

    def force_add(self):
        path = f"{self.new_name()}.log"
        self.forced.add(path)
        return f"echo {self.token()} >{path}; git add --force {path}"

    def commit(self):
        before = self.pick(["git add --all; ", "git add --update; ", ""])
        return f"{before}git commit -m 'Commit {self.new_name()}'"

    def git_move(self):
        return self.random.choice([self.move, self.move_folder])("git mv")

    def stash(self):
        return not self.has_stash() and self.pick(["git stash", "git stash --include-untracked"])

    def pop(self):
        return self.has_stash() and "git stash pop || { resolve; git reset; }"

    def discard(self):
        command = self.pick(["checkout --", "checkout HEAD --", "restore", "restore -SW"])
        return f"git {command} {self.pick(['.', self.some_file() or '.'])}"

    def reset(self):
        mode = self.pick(["--hard", "--hard", "--mixed", "--soft"])
        undo_commit = f"git log -1 --format=%s | grep ^Commit && git reset {mode} HEAD~1"
        return self.pick([f"git reset {mode}", undo_commit])

    def clean(self):
        return self.pick(["git clean -fd", "git clean -fdx"])

    def branch(self):
        self.branches.append(self.new_name())
        line = f"git checkout -b {self.branches[-1]}"
        if self.random.random() < 0.5:
            return line
        self.take_step("branch", line)
        for step in ("edit", "commit"):
            self.take_step(step, getattr(self, step)() or "true")
        return f"git checkout {self.pick(self.branches)}"

    def switch(self):
        local = [] if self.other.startswith("origin/") else [self.other]
        return f"git {self.pick(['checkout', 'switch'])} {self.pick(self.branches + local)}"

    def merge(self):
        ending = self.pick(["git merge --abort", "{ resolve; git commit --no-edit; }"])
        options = self.pick(["--no-edit", "--no-edit --no-ff"])
        target = self.pick([*self.branches, self.other, self.other])
        return f"git merge {options} {target} || {{ test -e .git/MERGE_HEAD && {ending}; }}"

    def rebase(self):
        target = self.pick([*self.branches, self.other, self.other])
        return f"git rebase {target} || git rebase --abort"


class User(Writer):
    BEFORE = (("edit", 8), ("create", 3), ("delete", 1), ("stage", 1))
    MEANWHILE = (("edit", 4), ("create", 3), ("delete", 1), ("move", 1), ("change_mode", 1))

    def stage(self):
        return f"git add {self.some_file() or '.'}"

    def prepare(self):
        self.take_steps(self.random.randint(0, 2), {"edit": 1})
        self.take_steps(self.random.randint(0, 3), dict(self.BEFORE))

    def work_meanwhile(self):
        """Does the first part, yields while the job goes on, and does the second."""
        away, back = self.random.choice(
            [
                *[(None, None)] * 6,
                ("git stash", "git stash pop"),
                ("git stash --include-untracked", "git stash pop"),
                ("git stash; git checkout other", "git checkout main; git stash pop"),
                ("git commit --all -m Mine", None),
                ("git stash", None),
            ]
        )
        if away:
            self.run(away)
        elif self.random.random() < 0.3:
            self.take_steps(1, dict(self.MEANWHILE))
        yield
        if back:
            self.run(back)
        self.take_steps(self.random.choice([0, 0, 0, 1, 2]), dict(self.MEANWHILE))
        yield


def make_template(folder, more_files=None):
    """Makes the repository that scripts start from. Its branch `other` is a commit ahead."""
    numbers = count(1)
    lengths = {"a.txt": 24, "src/b.txt": 16, "src/c.txt": 3, "src/deep/d.txt": 3, "docs/e.txt": 8}
    files = {n: "".join(f"c{next(numbers)}x\n" for _ in range(k)) for n, k in lengths.items()}
    for name, text in {**files, ".gitignore": "lib/\n*.log\n", **(more_files or {})}.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text(text)
    made = run_shell(
        folder,
        """set -e; git init --template= --initial-branch main; chmod +x src/c.txt; ln -s a.txt link
        git config maintenance.auto false; git add --all; git commit -m Begin
        git checkout -b other; sed -i 12cb1x a.txt; echo b2x >>docs/e.txt; echo b3x >src/f.txt
        git add --all; git commit -m Other; git checkout main; git repack -ad""",
    )
    assert made.returncode == 0, made
