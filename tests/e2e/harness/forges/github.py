"""GitHub Enterprise Server, as its documentation describes webhooks and REST API 2022-11-28."""

import base64
import itertools
import json
import math
import re
import time
from dataclasses import dataclass, field, replace
from datetime import datetime, timedelta
from urllib.parse import unquote, urlencode

from harness.forges.base import OWNER, STRANGER, Comment, Pull, Subject
from harness.forges.server import Response
from harness.forges.signed import SigningForge, signed
from harness.forges.simulated import SimulatedForge

API = "/api/v3"
SITE = "github.example.org"  # The forge calls itself so, as if behind a proxy.
BASE_ROLES = {"maintain": "write", "triage": "read"}


def error(status, message, headers=None, **details):
    return Response(status, {"message": message, "status": str(status), **details}, headers or {})


def invalid(message):
    return error(422, "Validation Failed", errors=[{"code": "custom", "message": message}])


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
    line_comments: list = field(default_factory=list)
    events: list = field(default_factory=list)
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


class GitHub(SigningForge, SimulatedForge):
    kind, repository = "github", "acme/widgets"
    opened, pushed = "opened", "synchronize"
    page_size = 100
    bot = "troupe"

    def __init__(self, folder):
        super().__init__(folder)
        self.scopes = ["repo"]  # None for a fine-grained token.
        self.sends_forms = False
        self.has_drafts = True
        self.users, self.roles = {}, {}
        self._ids, self._ticks = itertools.count(1001), itertools.count()
        self.add_user(OWNER, "admin")
        self.add_user(STRANGER, "triage")  # Who may label, but not write.
        self.add_user(self.bot, "write")

    def settings(self):
        return super().settings() | {"url": self.server.url + API}

    def add_user(self, login, role):
        kind = "Bot" if login.endswith("[bot]") else "User"
        self.users[login] = {"id": next(self._ids), "login": login, "type": kind}
        self.roles[login] = role

    # What people do

    def open_issue(self, title, body="", labels=(), by=OWNER):
        # A copy, or a comment between the two deliveries would date the second a minute later.
        item = replace(self._add(title, body, by, labels=list(labels)))
        self._announce(item, "opened", by)
        self._announce_labels(item, "labeled", labels, by)
        return item.subject

    def label(self, subject, label, by=OWNER):
        self.label_at_once(subject, [label], by)

    def label_at_once(self, subject, labels, by=OWNER):
        item = self._touch(subject)
        item.labels += labels
        self._announce_labels(item, "labeled", labels, by)

    def unlabel(self, subject, label, by=OWNER):
        item = self._touch(subject)
        item.labels.remove(label)
        self._announce_labels(item, "unlabeled", [label], by)

    def comment(self, subject, text, by=OWNER):
        item = self._touch(subject)
        comment = self._write(item.comments, text, by)
        self._send("issue_comment", "created", by, issue=self._as_issue(item), comment=comment)
        return str(comment["id"])

    def comment_on_a_line(self, subject, text):
        item = self._touch(subject)
        parts = {"comment": self._write(item.line_comments, text, OWNER)}
        parts["pull_request"] = self._as_pull(item)
        self._send("pull_request_review_comment", "created", OWNER, **parts)

    def review(self, subject, state, text, by=OWNER):
        item = self._touch(subject)
        review = {"id": next(self._ids), "state": state, "body": text, "user": self.users[by]}
        review["submitted_at"] = item.updated
        item.reviews.append(review | {"state": state.upper()})  # Only webhooks use lower case.
        parts = {"review": review, "pull_request": self._as_pull(item)}
        self._send("pull_request_review", "submitted", by, **parts)

    def edit_comment(self, subject, comment, text):
        self._edit(int(comment), text, OWNER)

    def fill_thread(self, subject, texts):
        for text in texts:
            self._write(self.items[subject.number].comments, text, OWNER)

    def open_pull(self, branch, files, title="A change", body="", fork=False):
        by = STRANGER if fork else OWNER
        item = self._add(title, body, by, branch=branch, fork=fork)
        commit = self.git.commit(item.head_ref if fork else f"refs/heads/{branch}", files)
        self._move(item, commit, by)
        return item.subject

    # What people see

    def comments(self, subject):
        return [
            Comment(str(it["id"]), it["body"], it["user"]["login"] == self.bot)
            for it in self.items[subject.number].comments
        ]

    def pulls(self):
        return [
            Pull(p.number, p.title, p.body, p.branch, p.base, p.draft, p.fate)
            for p in self._pulls()
        ]

    # Its records

    def _now(self):
        """A minute later each time, since what happens within seconds counts as one act."""
        return f"{datetime(2026, 1, 1) + timedelta(minutes=next(self._ticks)):%FT%TZ}"

    def _add(self, title, body, by, **more):
        with self.lock:
            number, now = len(self.items) + 1, self._now()
            self.items[number] = Item(number, title, body, self.users[by], now, now, **more)
            return self.items[number]

    def _touch(self, subject):
        self.items[subject.number].updated = self._now()
        return self.items[subject.number]

    def _pulls(self):
        return [item for item in list(self.items.values()) if item.commit]

    def _write(self, comments, text, by):
        comment = {"id": next(self._ids), "body": text, "user": self.users[by]}
        comments.append(comment | {"created_at": self._now()})
        return comments[-1]

    def _edit(self, number, text, by):
        for item in list(self.items.values()):
            for it in item.comments:
                if it["id"] == number:
                    it["body"] = text
                    self._send(
                        "issue_comment", "edited", by, issue=self._as_issue(item), comment=it
                    )
                    return it
        return None

    def _move(self, item, commit, by):
        action, item.commit = "synchronize" if item.commit else "opened", commit
        self.git.set_ref(item.head_ref, commit)
        self._announce(self._touch(item.subject), action, by)

    def _end(self, item, fate):
        item.state, item.merged_at = "closed", self._now() if fate == "merged" else None
        self._announce(self._touch(item.subject), "closed", OWNER)

    def _as_repository(self):
        kind = self.repository_kind
        return self._describe(self.repository_id, self.repository, self.public) | {
            "fork": kind == "fork",
            "mirror_url": "https://example.org/source.git" if kind == "mirror" else None,
            "archived": kind == "archived",
            "disabled": False,
            # The size is in whole KiB, so it is 0 for some repositories that are not empty.
            "size": 0 if kind == "empty" or self.repository_id % 2 else 12,
        }

    def _describe(self, number, name, public):
        return {
            "id": number,
            "full_name": name,
            "private": not public,
            "visibility": "public" if public else "private",
            "clone_url": f"https://{SITE}/{name}.git",
            "ssh_url": f"git@{SITE}:{name}.git",
        }

    def _profile(self, login):
        return self.users[login] | {"name": None, "html_url": f"https://{SITE}/{login}"}

    def _fields(self, item):
        page = f"{self.server.url}/{self.repository}/{'pull' if item.branch else 'issues'}"
        return {
            "number": item.number,
            "title": item.title,
            "body": item.body or None,
            "user": item.author,
            "state": item.state,
            "labels": [{"name": name} for name in item.labels],
            "html_url": f"{page}/{item.number}",
            "created_at": item.created,
            "updated_at": item.updated,
        }

    def _as_issue(self, item):
        fields = self._fields(item)
        return fields | ({"pull_request": {"html_url": fields["html_url"]}} if item.branch else {})

    def _as_pull(self, item):
        source = {"full_name": f"{STRANGER}/widgets"} if item.fork else self._as_repository()
        return self._fields(item) | {
            "head": {"ref": item.branch, "sha": item.commit, "repo": source},
            "base": {"ref": item.base, "repo": self._as_repository()},
            "draft": item.draft,
            "merged_at": item.merged_at,
        }

    # Webhooks

    def _announce(self, item, action, by, **more):
        if item.branch:
            self._send("pull_request", action, by, pull_request=self._as_pull(item), **more)
        else:
            self._send("issues", action, by, issue=self._as_issue(item), **more)

    def _announce_labels(self, item, action, names, by):
        """Each label has a delivery of its own, with the set that all of them left."""
        event = {"event": action, "actor": self.users[by], "created_at": item.updated}
        item.events += [event | {"label": {"name": name}} for name in names]
        for name in names:
            self._announce(item, action, by, label={"name": name})

    def _send(self, event, action, by, **parts):
        common = {"action": action, "repository": self._as_repository(), "sender": self.users[by]}
        body, form = json.dumps(common | parts), "application/json"
        if self.sends_forms:
            body, form = urlencode({"payload": body}), "application/x-www-form-urlencoded"
        self.deliver(signed(event, body.encode(), self.secret, form))

    # What Troupe meets

    def rate_limit_response(self, seconds):
        """The primary limit, which has no Retry-After."""
        reset = math.ceil(time.time() + seconds)
        headers = {"X-RateLimit-Remaining": 0, "X-RateLimit-Reset": reset}
        return error(403, "API rate limit exceeded for user ID 1003.", headers)

    def accepts(self, token):
        return token == self.token

    def answer(self, request):
        if request.is_for_git:
            return self._answer_git(request)
        assert request.path.startswith(f"{API}/"), "not a path of the API"
        assert request.headers["User-Agent"], "GitHub refuses a call without a User-Agent"
        assert request.headers["X-GitHub-Api-Version"] == "2022-11-28"
        token = request.headers.get("Authorization", "").removeprefix("Bearer ")
        path = [unquote(part) for part in request.path.removeprefix(f"{API}/").split("/")]
        return self.answer_call(request, token, path)

    def answer_call(self, request, token, path):
        if not self.accepts(token):
            return error(401, "Bad credentials")
        visible = self.roles[self.bot] and (self.scopes is None or "repo" in self.scopes)
        is_owner = len(path) > 1 and path[1].lower() == self.owner.lower()
        match request.method, *path:
            case "GET", "user", "repos":
                return self._paged(request, [self._with_rights()] if visible else [])
            case "GET", "user":
                return Response(200, self._profile(self.bot))
            case "GET", "users", _ if is_owner:
                return Response(200, {"id": 1, "login": self.owner, "type": "Organization"})
            case "GET", "orgs", owner, "repos" if is_owner:
                return self._paged(request, self._listed(owner) if visible else [])
            case "GET", "users", login:
                return Response(200, self._profile(login)) if login in self.users else NOT_FOUND
            case "GET", "repos", owner, name, *rest if f"{owner}/{name}" in self.others:
                return self._answer_other(token, f"{owner}/{name}", rest)
            case _, "repos", owner, name, *rest:
                found = self._sibling(f"{owner}/{name}")
                known = visible and found and self.reaches(token, found.repository)
                return found._answer_repository(request, rest) if known else NOT_FOUND
        raise AssertionError("no such call")

    def _listed(self, owner):
        return [it._with_rights() for it in self._owned_by(owner)]

    def reaches(self, token, name):
        """Whether a valid token was made for the repository."""
        return name not in self.others or self.others[name].granted

    def _answer_other(self, token, name, path):
        other = self.others[name]
        if not (other.public or self.reaches(token, name)):
            return NOT_FOUND
        match path:
            case []:
                return Response(200, self._describe(other.id, name, other.public))
            case "collaborators", login, "permission":
                return Response(200, {"permission": "read" if login in other.readers else "none"})
        raise AssertionError("no such call")

    def _answer_git(self, request):
        pair = base64.b64decode(request.headers.get("Authorization", "").removeprefix("Basic "))
        user, _, password = pair.decode().partition(":")
        has_token = user == "x-access-token" and self.accepts(password)
        name = request.path[1:].partition(".git/")[0]
        if not (found := self._sibling(name)):
            allowed = has_token and (self.others[name].public or self.reaches(password, name))
            return self._serve_other(name, request, allowed)
        allowed = has_token and self.reaches(password, found.repository)
        return found._serve_git(request, allowed, self.bot)

    def _base_role(self, login):
        return BASE_ROLES.get(self.roles[login], self.roles[login] or "none")

    def _with_rights(self):
        rights = {"pull": True, "push": self._base_role(self.bot) in ("write", "admin")}
        return self._as_repository() | {"permissions": rights}

    def _answer_repository(self, request, path):
        match request.method, *path:
            case ("GET",):
                scopes = {} if self.scopes is None else {"X-OAuth-Scopes": ", ".join(self.scopes)}
                return Response(200, self._with_rights(), scopes)
            case "GET", "collaborators", login, "permission":
                if login not in self.users:
                    return error(404, f"{login} is not a user")
                role = {"permission": self._base_role(login), "role_name": self.roles[login]}
                return Response(200, role | {"user": self.users[login]})
            case "GET", "branches":
                return self._paged(request, [{"name": name} for name in self.git.branches()])
            case "GET", "pulls":
                return self._search_pulls(request)
            case "POST", "pulls":
                return self._create_pull(request.json())
            case "PATCH", "issues", "comments", number:
                comment = self._edit(int(number), checked_text(request.json()["body"]), self.bot)
                return Response(200, comment) if comment else NOT_FOUND
            case _, "issues" | "pulls" as kind, number, *rest:
                item = self.items.get(int(number))
                known = item and (item.branch or kind == "issues")
                return self._answer_item(request, item, [kind, *rest]) if known else NOT_FOUND
        raise AssertionError("no such call")

    def _answer_item(self, request, item, path):
        match request.method, *path:
            case "GET", "pulls":
                return Response(200, self._as_pull(item) | {"merged": item.fate == "merged"})
            case "GET", "pulls", "reviews":
                return self._paged(request, item.reviews)
            case "GET", "pulls", "comments":
                return self._paged(request, item.line_comments)
            case "GET", "issues", "events":
                return self._paged(request, item.events)
            case "GET", "issues", "comments":
                return self._paged(request, item.comments)
            case "POST", "issues", "comments":
                number = self.comment(item.subject, checked_text(request.json()["body"]), self.bot)
                return Response(201, next(it for it in item.comments if it["id"] == int(number)))
        raise AssertionError("no such call")

    def _search_pulls(self, request):
        owner, colon, branch = request.query["head"].partition(":")
        assert colon, "without its owner, `head` filters nothing"
        return self._paged(
            request,
            [
                self._as_pull(it)
                for it in self._pulls()[::-1]
                if (it.branch, it.fork) == (branch, owner == STRANGER)
                and request.query.get("state", "open") in ("all", it.state)
            ],
        )

    def _create_pull(self, order):
        assert {"title", "head", "base"} <= set(order) <= {"title", "head", "base", "body", "draft"}
        assert 0 < len(order["title"]) <= 256, "the title's length"
        branch, base, branches = order["head"], order["base"], self.git.branches()
        assert branch != base and {branch, base} <= set(branches), "no such branches"
        taken = [(it.branch, it.base) for it in self._pulls() if it.state == "open" and not it.fork]
        if (branch, base) in taken:
            return invalid(f"A pull request already exists for acme:{branch}.")
        draft = order.get("draft", False)
        if draft and not self.has_drafts:
            return invalid("Draft pull requests are not supported in this repository.")
        body = checked_text(order["body"])
        item = self._add(order["title"], body, self.bot, branch=branch, base=base, draft=draft)
        self._move(item, branches[branch], self.bot)
        return Response(201, self._as_pull(item))

    def _paged(self, request, items):
        """As on GitHub, the links name the repository by its id."""
        query = request.query
        page, size = int(query.get("page", 1)), min(int(query.get("per_page", 30)), self.page_size)
        last = math.ceil(len(items) / size)
        pages = {"prev": page - 1} if page > 1 else {}
        pages |= {"next": page + 1, "last": last} if page < last else {}
        path = request.path.replace(
            f"/repos/{self.repository}", f"/repositories/{self.repository_id}"
        )
        links = ", ".join(
            f'<{self.server.url}{path}?{urlencode(query | {"page": number})}>; rel="{relation}"'
            for relation, number in pages.items()
        )
        return Response(200, items[(page - 1) * size :][:size], {"Link": links} if links else {})
