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
    repository_id = 7
    repository_kind = None  # One of `skipped_kinds`, or None.

    def __init__(self, folder):
        super().__init__(folder)
        self.others = {}  # The keys are full names.
        self.items = {}  # This repository's issues and pull requests.
        self.siblings = [self]  # The forge as seen from each repository that Troupe works on.

    @property
    def git(self):
        return self._git

    def create_repository(self, files):
        self._git = BareRepository.create(self.folder / f"{self.kind}.git", files)

    def create_sibling(self, name, files=None, kind=None):
        assert kind is None or kind in self.skipped_kinds, kind
        sibling = self._seen_from(name)
        sibling.repository_id, sibling.repository_kind = 200 + len(self.siblings), kind
        sibling.items = {}
        files = None if kind == "empty" else files or {"README": f"{name}\n"}
        sibling._git = BareRepository.create(self.folder / f"{sibling.repository_id}.git", files)
        self.siblings.append(sibling)
        return sibling

    def _sibling(self, name):
        """Finds a repository by its full name in any case, as all forges do."""
        return next((it for it in self.siblings if it.repository.lower() == name.lower()), None)

    def _owned_by(self, owner):
        """Lists the repositories that were created anywhere below the owner."""
        prefix = f"{owner.lower()}/"
        return [it for it in self.siblings if it.git and it.repository.lower().startswith(prefix)]

    def _serve_git(self, request, has_token, pusher):
        response = self.git.serve(request, has_token)
        if request.path.endswith("/git-receive-pack"):
            self._follow_branches(pusher)
        return response

    def merge_pull(self, subject, delete_branch=False):
        pull = self._open_pull(subject)
        self.git.merge(pull.commit, pull.base)
        self._end(pull, "merged")
        if delete_branch:
            self.git.delete_branch(pull.branch)

    def close_pull(self, subject):
        self._end(self._open_pull(subject), "closed")

    def _open_pull(self, subject):
        [pull] = [it for it in self._pulls() if it.subject == subject and it.is_open]
        return pull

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
    def _end(self, pull, fate):
        """Records that the owner merged or closed the pull request, and sends the webhook."""

    @abstractmethod
    def _move(self, pull, commit, by):
        """Makes the commit the pull request's head, and sends the webhook."""
