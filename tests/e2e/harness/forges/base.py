"""What a test can do on any forge. People act directly, so they can while Troupe finds it down."""

import copy
import http.client
import threading
import time
from abc import ABC, abstractmethod
from contextlib import closing
from dataclasses import dataclass
from types import MappingProxyType
from urllib.parse import urlsplit

from harness.forges.server import Response, Server
from harness.waiting import TIMEOUT

OWNER, STRANGER = "owner", "stranger"  # The one may write to the repository, the other only read.
TOKEN, SECRET = "dummy-token-of-a-test-forge", "dummy-secret-of-a-test-forge"


@dataclass(frozen=True)
class Subject:
    kind: str  # issue or pull_request
    number: int


@dataclass(frozen=True)
class Comment:
    id: str
    body: str
    by_troupe: bool


@dataclass(frozen=True)
class Pull:
    number: int
    title: str
    body: str
    branch: str
    base: str
    draft: bool
    fate: str  # open, merged or closed

    @property
    def subject(self):
        return Subject("pull_request", self.number)


@dataclass(frozen=True)
class Remark:
    path: str
    line: int
    body: str
    by_troupe: bool
    resolved: bool = False


@dataclass(frozen=True)
class Issue:
    number: int
    title: str
    body: str
    labels: frozenset
    is_open: bool

    @property
    def subject(self):
        return Subject("issue", self.number)


@dataclass(frozen=True)
class Delivery:
    id: str
    headers: dict
    body: bytes


class Forge(ABC):
    """A forge, seen from one repository whose default branch is `main`. Each act returns once
    Troupe has answered its webhooks. What Troupe itself does there causes webhooks too."""

    kind: str  # As the config names it.
    repository: str  # As `on.repos` matches it.
    opened: str  # The actions of a `pull_request` rule, in this forge's words.
    pushed: str
    issue_keys = MappingProxyType({})  # What `run` needs besides, in a rule for issues.
    id_headers: tuple  # Those that can name a delivery, in lower case.
    page_size: int  # The most comments that one call lists.
    skipped_kinds = ("fork", "mirror", "archived", "empty")  # A glob leaves these out.
    can_resolve = True  # Troupe can mark a thread as resolved.
    has_ci_logs = True
    troubles = frozenset()  # In a storm, publishing a few runs meets each of these.
    tells_edits = True  # A poll can learn who has changed an item's text.
    stranger_login = STRANGER  # As `bots` would name that person.

    def __init__(self, folder):
        self.folder = folder
        self.token, self.secret = TOKEN, SECRET
        self.webhook_url = None  # The test sets it.
        self.storm = None  # With a Storm, the forge lags and has its passing refusals.
        self.loses_webhook = lambda: False
        self.deliveries = []  # All that were sent, with those that nobody took.
        self.complaints = []  # What Troupe sent against the documentation. It must stay empty.
        self.refusals = 0  # Of requests that came while it was down or limited the rate.
        self.lock = threading.RLock()
        self._down = False
        self._next_limit = self._limited_until = 0
        self.server = Server(self._receive, self.complaints)

    def close(self):
        self.server.close()

    def settings(self):
        """Its block in `forges`."""
        keys = {"token": {"env": "FORGE_TOKEN"}, "secret": {"env": "HOOK_SECRET"}}
        return {"url": self.server.url, **keys}

    def now(self):
        """The forge's own time, in seconds since 1970."""
        return time.time() + self.server.clock_offset

    def strikes(self, trouble, chance=0.4):
        return self.storm is not None and self.storm.strikes(trouble, chance)

    def environment(self):
        return {"FORGE_TOKEN": self.token, "HOOK_SECRET": self.secret}

    @property
    def owner(self):
        """The repository's organisation, user, group or project."""
        return self.repository.rpartition("/")[0]

    def _seen_from(self, name):
        """Returns a copy for another repository, which shares the server and the people."""
        sibling = copy.copy(self)
        sibling.repository, sibling.deliver = f"{self.owner}/{name}", self.deliver
        return sibling

    # What people do

    @abstractmethod
    def create_sibling(self, name, files=None, kind=None):
        """Creates another repository of the same owner, and returns the Forge as seen from there.
        `kind` is one of `skipped_kinds`, or None for an ordinary repository."""

    @abstractmethod
    def create_repository(self, files):
        """`files` maps paths to texts, here and below."""

    @abstractmethod
    def open_issue(self, title, body="", labels=(), by=OWNER):
        """Returns its Subject. A stranger's labels are those of an issue template."""

    @abstractmethod
    def label(self, subject, label, by=OWNER): ...

    @abstractmethod
    def unlabel(self, subject, label, by=OWNER): ...

    @abstractmethod
    def comment(self, subject, text, by=OWNER):
        """Returns its id."""

    @abstractmethod
    def edit_comment(self, subject, comment, text):
        """As the owner."""

    @abstractmethod
    def edit_text(self, subject, body, by=OWNER):
        """Replaces the text of an issue or a pull request. Its webhook may be left out."""

    @abstractmethod
    def fill_thread(self, subject, texts):
        """Adds the owner's comments. Their webhooks may be left out."""

    @abstractmethod
    def open_pull(self, branch, files, title="A change", body="", fork=False):
        """Returns its Subject. The owner opens it, or from a fork the stranger."""

    @abstractmethod
    def open_draft(self, branch, files):
        """The owner opens a pull request as a draft. Returns its Subject."""

    @abstractmethod
    def mark_ready(self, subject):
        """The owner makes the draft an ordinary pull request."""

    @abstractmethod
    def review_lines(self, subject, summary, remarks, by=OWNER):
        """Submits one review. Each remark is a path, a line of the new file, and a text."""

    @abstractmethod
    def report_ci(self, commit, name, state, log=""):
        """CI says that this check is `pending`, or has ended as `success` or `failure`."""

    @abstractmethod
    def define_labels(self, *names):
        """Makes the repository know them, where a forge needs that."""

    @abstractmethod
    def assign(self, subject):
        """The owner assigns the issue to the owner."""

    @abstractmethod
    def close_issue(self, subject): ...

    @abstractmethod
    def attach(self, subject, content):
        """The owner attaches these bytes as shot.png, and shows that in a new comment."""

    @abstractmethod
    def push(self, branch, files, fork=False):
        """Adds a commit as the same person, and returns its id."""

    @abstractmethod
    def merge_pull(self, subject, delete_branch=False):
        """The owner merges it with a merge commit, so the base branch moves."""

    @abstractmethod
    def close_pull(self, subject):
        """The owner closes it unmerged. Its branch stays."""

    @abstractmethod
    def protect_branches(self, prefix):
        """Adds a rule under which the forge refuses Troupe's pushes to branches that begin so."""

    @abstractmethod
    def switch_webhook_off(self):
        """The forge stops sending to the node, as it does after failures or on request."""

    # What people see

    @abstractmethod
    def comments(self, subject):
        """Each Comment, oldest first. Not the forge's own notes, and no remark on a line."""

    @abstractmethod
    def remarks(self, subject):
        """Each Remark on a line, oldest first. A reply has its thread's path, line and state."""

    @abstractmethod
    def summaries(self, subject):
        """The text of each of Troupe's reviews, wherever this forge puts that, oldest first."""

    @abstractmethod
    def statuses(self, commit):
        """Maps each name to `pending`, `success` or `failure`, which also stands for an error."""

    @abstractmethod
    def issues(self):
        """Each Issue, oldest first."""

    @abstractmethod
    def pulls(self):
        """Each Pull, oldest first."""

    @property
    @abstractmethod
    def git(self):
        """The repository, as a BareRepository: its branches and their files."""

    # Webhooks

    @abstractmethod
    def under_new_id(self, delivery):
        """The same event, as another Delivery."""

    @abstractmethod
    def with_secret(self, delivery, secret):
        """The Delivery as one who had that secret would send it. With None it has no proof."""

    def deliver(self, delivery):
        """Returns the status, or None if nobody answers."""
        self.deliveries.append(delivery)
        if not self.webhook_url or self.loses_webhook():
            return None
        url = urlsplit(self.webhook_url)
        try:
            with closing(http.client.HTTPConnection(url.netloc, timeout=TIMEOUT)) as connection:
                connection.request("POST", url.path, delivery.body, delivery.headers)
                return connection.getresponse().status
        except (OSError, http.client.HTTPException):
            return None

    # What Troupe meets

    @abstractmethod
    def answer(self, request):
        """The Response to one of Troupe's Requests, git's included."""

    @abstractmethod
    def rate_limit_response(self, seconds): ...

    def writes(self, request):
        """Tells whether this call of Troupe's changes what people see."""
        return request.method != "GET" and not request.is_for_git

    def answer_in_the_weather(self, request):
        """A forge's own passing refusals are in its `answer`. Any forge can fail in these ways."""
        if self.writes(request) and self.strikes("no answer", 0.1):
            self.answer(request)
            return Response(502)
        return self.outage_response() if self.strikes("outage", 0.01) else self.answer(request)

    @staticmethod
    def outage_response():
        return Response(503, b"<html>Back soon</html>", {"Content-Type": "text/html"})

    def go_down(self):
        self._down = True

    def come_back(self):
        self._down = False

    def limit_rate(self, seconds):
        """The next call to the API is told to wait. Any other within that time is a complaint."""
        self._next_limit = seconds

    def _receive(self, request):
        with self.lock:
            if self._down:
                self.refusals += 1
                return self.outage_response()
            if not request.is_for_git:
                assert time.monotonic() >= self._limited_until, "it was told to wait"
                if seconds := self._next_limit:
                    self._next_limit, self._limited_until = 0, time.monotonic() + seconds
                    self.refusals += 1
                    return self.rate_limit_response(seconds)
        return self.answer_in_the_weather(request)
