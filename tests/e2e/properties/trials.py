"""Runs one seed's script, once directly and once through Troupe, and compares the results."""

import os
import select
import shutil
from dataclasses import replace

from harness.project import has_settled
from harness.repository import git
from harness.waiting import TIMEOUT, until
from properties.folder_rules import FolderRules, names
from properties.scripts import PRELUDE, Job, User, run_shell
from properties.trees import (
    TOKEN,
    all_tokens,
    differing,
    is_ignored,
    read_details,
    read_folder,
    read_tree,
    require,
    tokens,
    written_by,
)


def refs(repository):
    listed = git(repository, "for-each-ref", "--format=%(refname) %(objectname)")
    return dict(line.split() for line in listed.splitlines())


class Trial:
    def __init__(self, test, seed):
        self.test, self.troupe, self.seed = test, test.troupe, seed
        self.place = test.scratch / f"trial-{seed}"
        self.direct = self.place / "direct"
        self.statuses = test.board.folder / "statuses"
        self.writers = {}  # Each Writer, by the heading of its script.
        self.changes = None

    def describe(self):
        scripts = [f"# {name}\n" + "\n".join(w.lines) for name, w in self.writers.items()]
        return "\n".join([*scripts, f"# The record's changes\n{self.changes}"])

    def job_lines(self):
        """Each step notes its exit status."""
        self.statuses.write_text("")
        return [f'{{ {line}; }} >/dev/null; echo $? >>"{self.statuses}"' for line in self.job.lines]

    def check_statuses(self):
        got = list(map(int, self.statuses.read_text().split()))
        for line, wanted, status in zip(self.job.lines, self.job.statuses, got, strict=True):
            require(status == wanted, f"`{line}` exits with {status} in the job, not {wanted}")

    def check_diff(self, wanted):
        if wanted:
            shown = set(TOKEN.findall(self.troupe.call("diff", self.run_id).stdout))
            require(wanted <= shown, f"LOSS: {sorted(wanted - shown)} are not even in the diff")


class Meeting:
    """Lets a job wait for the user. It uses two pipes, since polling would take too long."""

    LINE = 'echo >"$board/from-job"; read -r _ <"$board/to-job"  # The user works here.'

    def __init__(self, board):
        self._pipes = []
        for name in ("from-job", "to-job"):
            (board.folder / name).unlink(missing_ok=True)
            os.mkfifo(board.folder / name)
            self._pipes.append(os.open(board.folder / name, os.O_RDWR))

    def await_job(self):
        require(select.select(self._pipes[:1], [], [], TIMEOUT)[0], "the job did not get there")
        os.read(self._pipes[0], 1)

    def release_job(self):
        os.write(self._pipes[1], b"\n")

    def close(self):
        for pipe in self._pipes:
            os.close(pipe)


class FolderTrial(Trial):
    def run(self):
        """Returns a word for how it ended."""
        self.folder = self.place / "folder"
        self.write_scripts()
        self.run_through_troupe()
        rules = FolderRules(
            self.job, self.test.committed, self.start, self.job.files, self.tracked, self.user.files
        )
        outcome = self.changes["state"]
        if self.changes["conflicts"]:
            require(outcome == "kept", f"there are conflicts, but the changes are {outcome}")
            rules.check_conflict(self.changes, read_folder(self.folder))
            self.check_diff(rules.missing_work(self.user.files))
            if rules.may_conflict - rules.changed_by_both or rules.dropped or rules.unclear:
                return outcome
            self.put_users_files_back()
            rules = replace(rules, users=self.start)
            self.ask_for("apply")
            require(not self.changes["conflicts"], "it cannot be applied to the folder as it was")
        self.check_arrival(rules)
        self.check_statuses()
        return outcome

    def write_scripts(self):
        shutil.copytree(self.test.template, self.folder, symlinks=True)
        run_shell(self.folder, "git update-index --refresh; mkdir lib; echo u900x >lib/own.txt")
        earlier = self.writers["The user, before the run"] = User(self.seed, "u", self.folder)
        earlier.prepare()
        self.start, self.start_details = earlier.files, read_details(self.folder)
        shutil.copytree(self.folder, self.direct, symlinks=True)
        run_shell(self.direct, "git update-index --refresh")
        self.tracked = set(git(self.direct, "ls-files").splitlines()) | set(self.test.committed)
        self.job = self.writers["The job"] = Job(self.seed, self.direct, "main", "other")
        self.job.write()
        self.tracked |= set(git(self.direct, "ls-files").splitlines())

    def run_through_troupe(self):
        lines = self.job_lines()
        first, second = sorted(self.job.random.choices(range(len(lines) + 1), k=2))
        lines = [*lines[:first], Meeting.LINE, *lines[first:second], Meeting.LINE, *lines[second:]]
        heading = f"The user, after {first} and after {second} steps of the job"
        self.user = self.writers[heading] = User(self.seed, "m", self.folder)
        meeting = Meeting(self.test.board)
        try:
            script = PRELUDE + "\n".join(lines)
            keys = self.test.job(script, folder=str(self.folder), attempts=1, timeout="2m")
            self.run_id = self.troupe.submit(keys)
            work = self.user.work_meanwhile()
            for _ in range(2):
                meeting.await_job()
                next(work)
                self.remember_folder()
                meeting.release_job()
            self.changes = self.troupe.await_completion(self.run_id)["changes"]
        finally:
            meeting.close()

    def git_state(self):
        return [(self.folder / ".git" / name).read_bytes() for name in ("HEAD", "index", "config")]

    def remember_folder(self):
        self.before = (read_folder(self.folder), read_details(self.folder), self.git_state())

    def put_users_files_back(self):
        for path in differing(self.start, self.user.files):
            (self.folder / path).unlink(missing_ok=True)
            if file := self.start.get(path):
                (self.folder / path).parent.mkdir(parents=True, exist_ok=True)
                if file.kind == "link":
                    (self.folder / path).symlink_to(file.text)
                else:
                    (self.folder / path).write_text(file.text)
                    (self.folder / path).chmod(0o755 if file.kind == "program" else 0o644)
        self.remember_folder()

    def ask_for(self, action):
        status, answer = self.troupe.ask("POST", f"/v1/runs/{self.run_id}/{action}")
        require(status == 202, f"{action} is refused: {answer}")

        def settled():
            record = self.troupe.ask("GET", f"/v1/runs/{self.run_id}")[1]
            return has_settled(record) and record

        self.changes = until(settled, f"the {action}")["changes"]

    def check_arrival(self, rules):
        result = read_folder(self.folder)
        rules.check_arrival(self.changes, result)
        self.check_diff(rules.missing_work(result))
        require(self.git_state() == self.before[2], "the user's HEAD, index or config changed")
        self.check_commits()
        if self.changes["state"] == "applied":
            self.ask_for("undo")
        self.check_undone()

    def check_undone(self):
        files, details, _ = self.before
        wrong = differing(files, read_folder(self.folder))
        require(not wrong, f"undo did not restore the contents of {wrong}")
        now = read_details(self.folder)
        for path in differing(details, now):
            # A file that the user rewrote as it was may get the time that it had before the run.
            was_put_back = path in files and files[path] == self.start.get(path)
            is_as_at_start = was_put_back and now[path] == self.start_details[path]
            require(is_as_at_start, f"undo left {path} as {now.get(path)}, not {details.get(path)}")
        require(not git(self.folder, "for-each-ref", "refs/heads/troupe"), "undo left a branch")

    def check_commits(self):
        made = {r: c for r, c in refs(self.direct).items() if c not in self.test.commits}
        if "refs/stash" in made:
            holds = git(self.direct, "stash", "show", "--patch", "--include-untracked")
            if not written_by("j", TOKEN.findall(holds)):
                del made["refs/stash"]
        if made:
            arrived = git(self.folder, "rev-list", f"--branches=troupe/{self.run_id}*").split()
            lost = [ref for ref, commit in made.items() if commit not in arrived]
            require(not lost, f"LOSS of the commits of {lost}")


class ForgeTrial(Trial):
    def run(self):
        git(self.test.scratch, "clone", "--quiet", "--template=", self.test.template, self.direct)
        self.job = self.writers["The job"] = Job(self.seed, self.direct, "work", "origin/other")
        self.job.run("git checkout -B work")
        self.job.write()
        self.changes = self.test.work("set +e\n" + PRELUDE + "\n".join(self.job_lines()))
        self.run_id = self.test.record["id"]
        self.check_statuses()

        git(self.direct, "add", "--all")
        wanted = read_tree(self.direct, git(self.direct, "write-tree"))
        made = {
            ref: commit
            for ref, commit in refs(self.direct).items()
            if ref.startswith("refs/heads/") and commit not in self.test.commits
        }
        self.published = [b for b in [self.changes["branch"]] if b]
        self.published += self.changes.get("otherBranches", [])
        self.check_files(wanted, made)
        self.check_commits(made)
        if self.published:  # Each later job would otherwise have more branches to fetch.
            self.forget_branches()
        return self.changes["state"]

    def may_be_withheld(self, wanted):
        """Returns both sides of each move to an ignored path."""
        start, files = self.test.committed, self.job.files
        ignored = {path for path in files if path not in wanted and is_ignored(path, files)}
        rules = FolderRules(self.job, start, start, files, set(wanted), start)
        return rules.with_partners(ignored), ignored

    def check_files(self, wanted, made):
        start, branch = self.test.committed, self.changes["branch"]
        got = read_tree(self.test.forge.git.folder, branch) if branch else start
        open_paths, ignored = self.may_be_withheld(wanted)
        for path in self.changes["withheld"]:
            require(any(names([path], p) for p in open_paths), f"{path} is withheld for no reason")
        withheld = {p for p in open_paths if names(self.changes["withheld"], p)}
        self.check_diff(written_by("j", tokens(*(wanted.get(path) for path in withheld))))
        if made and git(self.direct, "rev-parse", "HEAD") not in made.values():
            # The branch that the job left may be the one that gets the uncommitted work.
            rest = tokens(*(file for path, file in wanted.items() if path not in withheld))
            lost = written_by("j", rest) - all_tokens(got)
            require(not lost, f"LOSS of {sorted(lost)}")
            return
        head = read_tree(self.direct, "HEAD")
        for path in differing(wanted, got):
            if path in withheld:
                allowed = got.get(path) in (start.get(path), head.get(path))
            else:  # A file that was moved to an ignored path may follow its other half.
                is_moved = path in ignored and len(open_paths) > len(ignored)
                allowed = is_moved and got.get(path) == self.job.files[path]
            require(allowed, f"LOSS: {path} is {got.get(path)}, not {wanted.get(path)}")
        kept = all_tokens(start) & all_tokens(head) & all_tokens(self.job.files)
        halved = kept - all_tokens(got)
        require(not halved, f"LOSS: {sorted(halved)} were moved by half")

    def check_commits(self, made):
        """Commits get a new author, so they are known by their trees, parents and messages."""
        if not made or self.changes["withheld"]:
            return
        require(self.published, f"LOSS of the commits of {list(made)}")

        def history(repository, tips):
            log = git(repository, "log", "--format=%T\t%P\t%s", *tips, "--")
            rows = (line.split("\t") for line in log.splitlines())
            return {(tree, len(parents.split()), subject) for tree, parents, subject in rows}

        lost = history(self.direct, made) - history(self.test.forge.git.folder, self.published)
        require(not lost, f"LOSS of the commits {lost}")

    def forget_branches(self):
        for branch in self.published:
            self.test.on_forge("update-ref", "-d", f"refs/heads/{branch}")
