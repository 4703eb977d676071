"""What the parts of the simulated GitHub share."""

import re
from dataclasses import dataclass, field
from datetime import UTC, datetime

from harness.forges.base import Subject
from harness.forges.server import Response

API = "/api/v3"
SITE = "github.example.org"  # The forge calls itself so, as if behind a proxy.
NO_COMMIT = "0" * 40


def stamp(seconds):
    return f"{datetime.fromtimestamp(int(seconds), UTC):%FT%TZ}"


def error(status, message, headers=None, **details):
    return Response(status, {"message": message, "status": str(status), **details}, headers or {})


def invalid(message):
    errors = [{"code": "custom", "message": message}]
    return Response(422, {"message": "Validation Failed", "errors": errors})


NOT_FOUND = error(404, "Not Found")


def checked_text(text):
    assert text.strip() and len(text) <= 65_536, f"a text of {len(text)} characters"
    prose = re.sub(r"(`+).+?\1", "", text, flags=re.DOTALL)
    assert not re.search(r"(?<!\w)@\w", prose), "someone would be mentioned"
    return text


@dataclass
class Item:
    """An issue, or a pull request if it has a branch. The two share their numbers."""

    number: int
    title: str
    body: str
    author: dict
    created: str
    updated: str
    labels: list = field(default_factory=list)
    comments: list = field(default_factory=list)
    threads: list = field(default_factory=list)
    remarks: list = field(default_factory=list)  # Each is its thread, and its own fields.
    assignees: list = field(default_factory=list)
    timeline: list = field(default_factory=list)  # Each is the time of its deed, and its fields.
    edits: list = field(default_factory=list)  # Each is a time, and who changed the body then.
    touched: float = 0  # This is `updated` with its fraction of a second.
    reviews: list = field(default_factory=list)
    merged_at: str = None
    state: str = "open"
    branch: str = None
    base: str = "main"
    fork: bool = False
    draft: bool = False
    commit: str = None

    @property
    def subject(self):
        return Subject("pull_request" if self.branch else "issue", self.number)

    @property
    def is_open(self):
        return self.state == "open"

    @property
    def fate(self):
        return "merged" if self.merged_at else self.state

    @property
    def head_ref(self):
        return f"refs/pull/{self.number}/head"

    def label_like(self, name):
        """GitHub ignores the case of a label's name."""
        return next((it for it in self.labels if it.lower() == name.lower()), None)
