"""What the forges that are written from documentation share: a repository, and its pushes."""

from abc import abstractmethod

from harness.forges.base import OWNER, STRANGER, Forge
from harness.forges.git import BareRepository


class SimulatedForge(Forge):
    _git = None

    @property
    def git(self):
        return self._git

    def create_repository(self, files):
        self._git = BareRepository.create(self.folder / f"{self.kind}.git", files)

    def push(self, branch, files, fork=False):
        if not fork:
            commit = self.git.commit(f"refs/heads/{branch}", files)
            self._follow_branches(OWNER)
            return commit
        pull = next(it for it in self._pulls() if it.fork and it.branch == branch)
        self._move(pull, self.git.commit(pull.head_ref, files), STRANGER)
        return pull.commit

    def _follow_branches(self, by):
        branches = self.git.branches()
        for pull in self._pulls():
            if pull.is_open and not pull.fork and branches[pull.branch] != pull.commit:
                self._move(pull, branches[pull.branch], by)

    @abstractmethod
    def _pulls(self):
        """Its own records, each with `branch`, `fork`, `is_open`, `commit` and `head_ref`."""

    @abstractmethod
    def _move(self, pull, commit, by):
        """Makes the commit the pull request's head, and sends the webhook."""
