"""Runs shell jobs in the sandbox, in a repository that a user works in too."""

from harness.case import Sandboxed, TroupeTest
from harness.repository import commit_everything, git


def numbered(**replaced):
    """Returns twenty lines. `line3="mine"` replaces the third."""
    return "".join(replaced.get(f"line{n}", f"line {n}") + "\n" for n in range(1, 21))


class FolderJobs(Sandboxed, TroupeTest):
    def setUp(self):
        super().setUp()
        self.folder = self.troupe.folder("garden")

    def start(self, files=None, **config):
        """Commits a.txt and these files, and starts the node."""
        self.write({"a.txt": numbered(), **(files or {})})
        commit_everything(self.folder)
        self.troupe.start_node(**config)

    def write(self, files):
        for name, text in files.items():
            self.troupe.write(self.folder / name, text)

    def read(self, name):
        return (self.folder / name).read_bytes().decode()

    def git(self, *args):
        return git(self.folder, *args)

    def job_branches(self):
        return self.git("branch", "--list", "--format=%(refname:short)", "troupe/*").split()

    def seen(self, name="seen"):
        """Reads a file that a job wrote on the board."""
        return (self.board.folder / name).read_bytes().decode()

    def begin(self, script, **keys):
        keys = {"folder": str(self.folder), "attempts": 1, **keys}
        self.run_id = self.troupe.submit(self.job(f"set -e\n{script}", **keys))
        return self.run_id

    def reach(self, gate):
        """Waits until the job has come to `note GATE`."""
        self.board.await_notes(gate)

    def finish(self):
        """Returns the record's changes. No command of the script may have failed."""
        return self.troupe.await_completion(self.run_id)["changes"]

    def work(self, script, **keys):
        self.begin(script, **keys)
        return self.finish()

    def diff(self):
        return self.troupe.call("diff", self.run_id).stdout
