"""One Gitea and one node for several jobs in turn, each with a script of its own."""

from harness.forges.base import OWNER
from harness.forges.case import FLOW, PHRASE, flow_file
from harness.forges.full_gitea import FullGitea
from harness.forges.jobs import ForgeJobs
from harness.repository import git
from harness.waiting import until

FILES = {"README": "A garden\n", FLOW: flow_file("Fix it.")}
ON_COMMENT = {"type": "comment", "phrase": PHRASE}


class ScriptedJobs(ForgeJobs):
    forge_class = FullGitea

    def start(self, files=None, **run):
        self.forge.create_repository(FILES | (files or {}))
        self.start_node(**run)

    def start_node(self, **run):
        """Only a comment starts a run."""
        agent = self.board.program("agent.sh", 'set -e; . "$board/next.sh"')
        keys = {"driver": "generic-shell", "executable": str(agent), "flow": "fix", "attempts": 1}
        self.start_with_model("ok", triggers=[self.rule(ON_COMMENT, **keys | run)])

    def newest_run(self):
        return next((run["id"] for run in self.troupe.ask("GET", "/v1/runs?limit=1")[1]), None)

    def begin(self, script, subject=None, by=OWNER):
        """Returns the run. Its subject, by default a new issue, becomes `self.subject`."""
        (self.board.folder / "next.sh").write_text(script + "\n")
        earlier = self.newest_run()
        self.subject = subject or self.forge.open_issue("A shed")
        self.forge.comment(self.subject, PHRASE, by)
        return until(lambda: (run := self.newest_run()) != earlier and run, "a run")

    def work(self, script, subject=None, by=OWNER):
        """Returns the record's changes. No command of the script may fail."""
        self.record = self.troupe.await_completion(self.begin(script, subject, by))
        return self.record["changes"]

    def publish(self, script, subject=None):
        """Returns the branch."""
        changes = self.work(script, subject)
        self.assert_has(changes, state="published")
        return changes["branch"]

    def seen(self, name="seen"):
        """Reads a file that a job wrote on the board."""
        return (self.board.folder / name).read_bytes().decode()

    def on_forge(self, *args):
        return git(self.forge.git.folder, *args)

    def changed_files(self, branch):
        """Lists the files that a pull request from the branch into main shows."""
        names = self.on_forge("diff", "--no-renames", "--name-only", f"main...{branch}")
        return names.splitlines()

    def pull_of(self, branch):
        return next(pull for pull in self.forge.pulls() if pull.branch == branch)

    def last_comment(self):
        return self.status_comments(self.subject)[-1]
