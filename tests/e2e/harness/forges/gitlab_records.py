"""What the parts of the simulated GitLab share: its records, its checks and its pages."""

import re
from dataclasses import dataclass, field
from urllib.parse import urlencode

from harness.forges.base import OWNER, Subject
from harness.forges.server import Response

TROUPE = "troupe"
FORK_ID = 8
REPORTER, DEVELOPER, MAINTAINER = 20, 30, 40
PAGE_SIZE = 100
NOT_FOUND = Response(404, {"message": "404 Not found"})


@dataclass
class User:
    id: int
    username: str
    bot: bool = False
    membership: dict = None
    inherited: bool = False  # From the group above.

    def json(self):
        return {"id": self.id, "username": self.username, "name": self.username.title()}


@dataclass
class Item:
    """An issue, or a merge request if it has a branch."""

    subject: Subject
    title: str
    body: str
    created_at: str
    updated_at: str
    author: str = OWNER
    labels: list = field(default_factory=list)
    assignees: list = field(default_factory=list)
    notes: list = field(default_factory=list)
    label_events: list = field(default_factory=list)
    state_events: list = field(default_factory=list)
    confidential: bool = False
    state: str = "opened"
    branch: str = None
    base: str = "main"
    fork: bool = False
    commit: str = None
    versions: list = field(default_factory=list)
    is_version_late: bool = False  # The next list of versions lacks the newest.
    is_listed_late: bool = False  # The next list of updates lacks the item.

    @property
    def is_open(self):
        return self.state == "opened"

    @property
    def is_draft(self):
        return bool(re.match(r"(?i)\s*(draft:|\[draft\]|\(draft\))", self.title))

    @property
    def fate(self):
        return "open" if self.is_open else self.state

    @property
    def head_ref(self):
        return f"refs/merge-requests/{self.subject.number}/head"

    @property
    def merge_ref(self):
        return f"refs/merge-requests/{self.subject.number}/merge"


def not_found(what):
    return Response(404, {"message": f"404 {what} Not Found"})


def checked_text(text, limit):
    """Returns a note or a description as GitLab stores it."""
    assert text.strip() and len(text) <= limit, f"a text of {len(text)} characters"
    text = text.replace("\r", "").rstrip()
    prose = re.sub(r"(?ms)^(`{3,})[^`\n]*$.*?^ {0,3}\1`*$", "", text)
    action = re.search(r"(?m)^/\w+", prose)
    assert not action, f"the quick action {action[0]} would run"
    return text


def paged(request, oldest_first, sort="desc", orders=("created_at", "id")):
    """Returns one page. `sort` is the direction that this list has by default."""
    query = request.query
    assert query.get("order_by", orders[0]) in orders
    items = oldest_first[:: {"asc": 1, "desc": -1}[query.get("sort", sort)]]
    page, size = int(query.get("page", 1)), min(int(query.get("per_page", 20)), PAGE_SIZE)
    headers = {"X-Page": page, "X-Per-Page": size, "X-Next-Page": ""}
    if page * size < len(items):
        following = urlencode(query | {"page": page + 1})
        url = f"http://{request.headers['Host']}{request.path}?{following}"
        headers |= {"X-Next-Page": page + 1, "Link": f'<{url}>; rel="next"'}
    return Response(200, items[(page - 1) * size : page * size], headers)
