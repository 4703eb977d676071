"""What the forges that are written from documentation share: a repository, and its pushes."""

from abc import abstractmethod
from dataclasses import dataclass

from harness.forges.base import OWNER, STRANGER, Forge
from harness.forges.git import BareRepository


@dataclass
class OtherRepository:
    """A repository that Troupe only reads, as a submodule."""

    id: int
    git: BareRepository
    public: bool
    readers: tuple  # The people who are members of it.
    granted: bool  # Whether Troupe's token was made for it too.

    @property
    def is_visible(self):
        return self.public or self.granted


class SimulatedForge(Forge):
    _git = None
    public = False

    def __init__(self, folder):
        super().__init__(folder)
        self.others = {}  # The keys are full names.

    @property
    def git(self):
        return self._git

    def create_repository(self, files):
        self._git = BareRepository.create(self.folder / f"{self.kind}.git", files)

    def add_repository(self, name, files, public=False, readers=(OWNER,), granted=True):
        number = 100 + len(self.others)
        git = BareRepository.create(self.folder / f"other-{number}.git", files)
        self.others[name] = OtherRepository(number, git, public, readers, granted)
        return git

    def _serve_other(self, name, request, has_token):
        assert name in self.others, "not a repository's URL"
        assert "receive-pack" not in request.path + request.query_text, "a push to a submodule"
        return self.others[name].git.serve(request, has_token and self.others[name].is_visible)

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
