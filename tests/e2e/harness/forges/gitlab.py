"""GitLab, as its documentation describes webhooks and version 4 of the REST API."""

import base64
import hashlib
import hmac
import itertools
import json
import re
import time
import uuid
from dataclasses import dataclass, field, replace
from datetime import UTC, datetime, timedelta
from urllib.parse import unquote, urlencode

from harness.forges.base import OWNER, STRANGER, Comment, Delivery, Pull, Subject
from harness.forges.server import Response
from harness.forges.simulated import SimulatedForge

TROUPE = "troupe"
SITE = "gitlab.example.org"  # The forge calls itself so, as if behind a proxy.
FORK_ID = 8
REPORTER, DEVELOPER, MAINTAINER = 20, 30, 40
KINDS = {"issues": "issue", "merge_requests": "pull_request"}
HOOKS = {"issue": "Issue Hook", "merge_request": "Merge Request Hook", "note": "Note Hook"}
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
    labels: list = field(default_factory=list)
    notes: list = field(default_factory=list)
    confidential: bool = False
    state: str = "opened"
    branch: str = None
    base: str = "main"
    fork: bool = False
    commit: str = None

    @property
    def is_open(self):
        return self.state == "opened"

    @property
    def fate(self):
        return "open" if self.is_open else self.state

    @property
    def head_ref(self):
        return f"refs/merge-requests/{self.subject.number}/head"


def not_found(what):
    return Response(404, {"message": f"404 {what} Not Found"})


def label_list(titles):
    return [
        {"id": 100 + n, "title": title, "type": "ProjectLabel"} for n, title in enumerate(titles)
    ]


def checked_text(text, limit):
    assert text.strip() and len(text) <= limit, f"a text of {len(text)} characters"
    action = re.search(r"^/\w+", text.replace("\r", ""), re.MULTILINE)
    assert not action, f"the quick action {action[0]} would run"
    return text


class GitLab(SimulatedForge):
    kind = "gitlab"
    repository = "acme/tools/widgets"
    opened, pushed = "open", "update"
    id_headers = ("webhook-id", "idempotency-key", "x-gitlab-event-uuid")
    page_size = 100

    def __init__(self, folder):
        super().__init__(folder)
        self.signs = False  # With a signing token, rather than a secret token.
        self.scopes = ["api"]
        self.users = {}
        self._ids, self._ticks = itertools.count(1001), itertools.count()
        self.add_user(OWNER, MAINTAINER, inherited=True)
        self.add_user(STRANGER)
        self.add_user(TROUPE, DEVELOPER)

    def add_user(self, name, level=None, bot=False, inherited=False, **membership):
        usual = {"access_level": level, "state": "active", "expires_at": None}
        membership = usual | membership if level else None
        self.users[name] = User(next(self._ids), name, bot, membership, inherited)

    def use_signing_token(self):
        self.signs = True
        self.secret = "whsec_" + base64.b64encode(b"a dummy key of thirty-two bytes.").decode()

    # What people do

    def open_issue(self, title, body="", labels=(), by=OWNER, confidential=False):
        item = self._add("issue", title, body, labels=list(labels), confidential=confidential)
        self._announce(item, "open", by)
        return item.subject

    def label(self, subject, label, by=OWNER):
        self._relabel(subject, [*self.items[subject].labels, label], by)

    def unlabel(self, subject, label, by=OWNER):
        self._relabel(subject, [name for name in self.items[subject].labels if name != label], by)

    def retitle(self, subject, title):
        item = self.items[subject]
        changes = {"title": {"previous": item.title, "current": title}}
        item.title = title
        self._announce(item, "update", OWNER, changes)

    def approve(self, subject, by=OWNER):
        self._announce(self.items[subject], "approved", by)

    def comment(self, subject, text, by=OWNER, internal=False):
        note = self._add_note(self.items[subject], text, by, internal=internal)
        self._announce_note(self.items[subject], note, "create")
        return str(note["id"])

    def edit_comment(self, subject, comment, text):
        note = self._note(self.items[subject], comment)
        note["body"] = text
        self._announce_note(self.items[subject], note, "update")

    def fill_thread(self, subject, texts):
        for text in texts:
            self._add_note(self.items[subject], text, OWNER)

    def open_pull(self, branch, files, title="A change", body="", fork=False):
        item = self._add("pull_request", title, body, branch=branch, fork=fork)
        item.commit = self.git.commit(item.head_ref if fork else f"refs/heads/{branch}", files)
        self.git.set_ref(item.head_ref, item.commit)
        self._announce(item, "open", STRANGER if fork else OWNER)
        return item.subject

    # What people see

    def comments(self, subject):
        return [
            Comment(str(note["id"]), note["body"], note["author"]["username"] == TROUPE)
            for note in self.items[subject].notes
            if not note["system"]
        ]

    def pulls(self):
        return [
            Pull(
                it.subject.number,
                it.title,
                it.body,
                it.branch,
                it.base,
                self._is_draft(it),
                it.fate,
            )
            for it in self._pulls()
        ]

    # Its records

    def _now(self):
        """A second later each time, since webhooks know no finer time."""
        return datetime(2026, 1, 1, tzinfo=UTC) + timedelta(seconds=next(self._ticks))

    def _add(self, kind, title, body, **fields):
        with self.lock:
            subject = Subject(kind, 1 + sum(subject.kind == kind for subject in self.items))
            self.items[subject] = Item(subject, title, body, **fields)
            return self.items[subject]

    def _pulls(self):
        return [item for item in list(self.items.values()) if item.branch]

    def _is_draft(self, item):
        return bool(re.match(r"(?i)\s*(draft:|\[draft\]|\(draft\))", item.title))

    def _add_note(self, item, text, by, system=False, internal=False):
        note = {"id": next(self._ids), "body": text, "author": self.users[by].json()}
        note |= {"created_at": f"{self._now():%FT%T.000Z}", "system": system}
        item.notes.append(note | {"internal": internal, "confidential": internal})
        return item.notes[-1]

    def _note(self, item, number):
        return next((note for note in item.notes if note["id"] == int(number)), None)

    def _relabel(self, subject, labels, by):
        item = self.items[subject]
        changes = {"labels": {"previous": label_list(item.labels), "current": label_list(labels)}}
        item.labels = labels
        self._announce(item, "update", by, changes)

    def _move(self, item, commit, by):
        before, item.commit = item.commit, commit
        self.git.set_ref(item.head_ref, commit)
        self._add_note(item, "added 1 commit", by, system=True)
        self._announce(item, "update", by, oldrev=before)

    def _end(self, item, fate):
        item.state = fate
        self._add_note(item, fate, OWNER, system=True)
        self._announce(item, {"merged": "merge", "closed": "close"}[fate], OWNER)

    def _fields(self, item):
        """What webhooks and the API have in common."""
        fields = {"iid": item.subject.number, "title": item.title, "description": item.body}
        fields |= {"id": 500 + item.subject.number, "state": item.state}
        if not item.branch:
            return fields | {"confidential": item.confidential}
        return fields | {
            "source_branch": item.branch,
            "target_branch": item.base,
            "source_project_id": FORK_ID if item.fork else self.repository_id,
            "target_project_id": self.repository_id,
            "draft": self._is_draft(item),
        }

    def _page_of(self, item):
        kind = "merge_requests" if item.branch else "issues"
        return f"{self.server.url}/{self.repository}/-/{kind}/{item.subject.number}"

    # Webhooks

    def _hook_fields(self, item):
        fields = self._fields(item) | {
            "labels": label_list(item.labels),
            "url": self._page_of(item),
        }
        fields["updated_at"] = f"{self._now():%F %T} UTC"
        return fields | ({"last_commit": {"id": item.commit}} if item.branch else {})

    def _announce(self, item, action, by, changes=None, **more):
        self._send(
            "merge_request" if item.branch else "issue",
            self.users[by].json(),
            item.confidential,
            object_attributes=self._hook_fields(item) | {"action": action} | more,
            labels=label_list(item.labels),
            changes=changes or {},
        )

    def _announce_note(self, item, note, action):
        attributes = {key: note[key] for key in ("id", "created_at", "system", "internal")}
        attributes |= {"note": note["body"], "author_id": note["author"]["id"], "action": action}
        attributes["noteable_type"] = "MergeRequest" if item.branch else "Issue"
        target = {"merge_request" if item.branch else "issue": self._hook_fields(item)}
        hidden = item.confidential or note["internal"]
        self._send("note", note["author"], hidden, object_attributes=attributes, **target)

    def _send(self, kind, user, confidential, **parts):
        payload = {
            "object_kind": kind,
            "event_type": f"confidential_{kind}" if confidential else kind,
            "user": user,
            "project": {"id": self.repository_id, "path_with_namespace": self.repository},
        }
        body = json.dumps(payload | parts).encode()
        self.deliver(self.under_new_id(Delivery("", {"X-Gitlab-Event": HOOKS[kind]}, body)))

    def with_secret(self, delivery, secret, age=0):
        key, body = delivery.id, delivery.body
        headers = {
            "Content-Type": "application/json",
            "X-Gitlab-Event": delivery.headers["X-Gitlab-Event"],
            "X-Gitlab-Event-UUID": str(uuid.uuid4()),
            "Idempotency-Key": key,
        }
        if secret and self.signs:
            sent = str(int(time.time()) - age)
            raw = base64.b64decode(secret[6:]) if secret.startswith("whsec_") else secret.encode()
            digest = hmac.digest(raw, f"{key}.{sent}.".encode() + body, hashlib.sha256)
            signature = "v1," + base64.b64encode(digest).decode()
            headers |= {
                "webhook-id": key,
                "webhook-timestamp": sent,
                "webhook-signature": signature,
            }
        elif secret:
            headers["X-Gitlab-Token"] = secret
        return Delivery(key, headers, body)

    def under_new_id(self, delivery):
        return self.with_secret(replace(delivery, id=str(uuid.uuid4())), self.secret)

    # What Troupe meets

    def rate_limit_response(self, seconds):
        headers = {"Content-Type": "text/plain", "Retry-After": seconds, "RateLimit-Remaining": 0}
        reset = {"RateLimit-Reset": int(time.time()) + seconds}
        return Response(429, b"Retry later\n", headers | reset)

    def answer(self, request):
        if request.is_for_git:
            return self._answer_git(request)
        if request.headers.get("PRIVATE-TOKEN") != self.token:
            return Response(401, {"message": "401 Unauthorized"})
        if request.method != "GET" and "api" not in self.scopes:
            return Response(403, {"error": "insufficient_scope"})
        assert request.path.startswith("/api/v4/"), "not a path of the API"
        match request.method, *request.path.split("/")[3:]:
            case "GET", "user":
                user = self.users[TROUPE]
                private = f"{user.id}-{TROUPE}@users.noreply.{SITE}"
                addresses = {"email": f"{TROUPE}@example.org", "commit_email": private}
                return Response(200, user.json() | addresses)
            case "GET", "users", number:
                user = self._user(number)
                return Response(200, user.json() | {"bot": user.bot}) if user else NOT_FOUND
            case "GET", "personal_access_tokens", "self":
                return Response(200, {"active": True, "scopes": self.scopes})
            case "GET", "projects":
                assert request.query["membership"] == "true", "it would list strangers' projects"
                project = {"id": self.repository_id, "path_with_namespace": self.repository}
                return self._paged(request, [project] if self.users[TROUPE].membership else [])
            case "GET", "groups", group, "projects":
                return self._list_group(request, unquote(group))
            case "GET", "users", name, "projects":
                known = name in self.users
                return self._paged(request, []) if known else not_found("User")
            case method, "projects", project, *path:
                by_id = [it for it in self.siblings if str(it.repository_id) == project]
                found = by_id[0] if by_id else self._sibling(unquote(project))
                if found and self.users[TROUPE].membership:
                    return found._answer_project(request, method, path)
                for name, other in self.others.items():
                    if unquote(project) in (str(other.id), name) and other.is_visible:
                        return self._answer_other(name, other, method, path)
                return not_found("Project")
        raise AssertionError("no such call")

    def _list_group(self, request, group):
        assert request.query.get("with_shared") == "false", "it would list others' projects"
        if not (below := self._owned_by(group)):
            return not_found("Group")
        if request.query.get("include_subgroups") != "true":
            below = [it for it in below if it.owner.lower() == group.lower()]
        return self._paged(request, [it._as_project() for it in below])

    def _as_project(self):
        kind = self.repository_kind
        origin = {"forked_from_project": {"id": FORK_ID}} if kind == "fork" else {}
        flags = {"mirror": kind == "mirror", "archived": kind == "archived"}
        flags |= {"empty_repo": kind == "empty", "marked_for_deletion_on": None}
        return self._describe(self.repository_id, self.repository, self.public) | flags | origin

    def _describe(self, number, name, public):
        return {
            "id": number,
            "path_with_namespace": name,
            "visibility": "public" if public else "private",
            "repository_access_level": "enabled",
            "http_url_to_repo": f"https://{SITE}/{name}.git",
            "ssh_url_to_repo": f"git@{SITE}:{name}.git",
        }

    def _answer_other(self, name, other, method, path):
        match method, *path:
            case ("GET",):
                return Response(200, self._describe(other.id, name, other.public))
            case "GET", "members", "all", number:
                user = self._user(number)
                if user and user.username in other.readers:
                    return Response(200, user.json() | {"access_level": REPORTER})
                return NOT_FOUND
        raise AssertionError("no such call")

    def _answer_git(self, request):
        pair = base64.b64decode(request.headers.get("Authorization", "").removeprefix("Basic "))
        user, _, password = pair.decode().partition(":")
        has_token = bool(user) and password == self.token
        name = request.path[1:].partition(".git/")[0]
        if not (found := self._sibling(name)):
            return self._serve_other(name, request, has_token)
        return found._serve_git(request, has_token, TROUPE)

    def _user(self, number):
        return next((user for user in self.users.values() if user.id == int(number)), None)

    def _answer_project(self, request, method, path):
        match method, *path:
            case ("GET",):
                return Response(200, self._as_project())
            case "GET", "members", *scope, number:
                user = self._user(number)
                listed = user and user.membership and (scope == ["all"] or not user.inherited)
                return Response(200, user.json() | user.membership) if listed else NOT_FOUND
            case "GET", "merge_requests":
                query = request.query
                found = [it for it in self._pulls() if it.branch == query["source_branch"]]
                found = [it for it in found if query.get("state", "all") in ("all", it.state)]
                return self._paged(request, [self._api_fields(item) for item in found])
            case "POST", "merge_requests":
                return self._create_request(request.json())
            case _, kind, number, *rest:
                item = self.items.get(Subject(KINDS[kind], int(number)))
                return self._answer_item(request, item, rest) if item else NOT_FOUND
        raise AssertionError("no such call")

    def _answer_item(self, request, item, path):
        match request.method, *path:
            case ("GET",):
                return Response(200, self._api_fields(item))
            case "GET", "notes":
                return self._paged(request, item.notes)
            case "POST", "notes":
                text = checked_text(request.json()["body"], 1_000_000)
                return Response(201, self._note(item, self.comment(item.subject, text, TROUPE)))
            case "PUT", "notes", number:
                if not self._note(item, number):
                    return NOT_FOUND
                text = checked_text(request.json()["body"], 1_000_000)
                self.edit_comment(item.subject, number, text)
                return Response(200, self._note(item, number))
        raise AssertionError("no such call")

    def _api_fields(self, item):
        fields = self._fields(item) | {"labels": item.labels, "web_url": self._page_of(item)}
        return fields | ({"sha": item.commit} if item.branch else {})

    def _create_request(self, order):
        assert set(order) == {"source_branch", "target_branch", "title", "description"}, order
        assert 0 < len(order["title"]) <= 255, "the title's length"
        branch, base, branches = order["source_branch"], order["target_branch"], self.git.branches()
        assert branch != base and {branch, base} <= set(branches), "no such branches"
        own = [it for it in self._pulls() if it.state == "opened" and not it.fork]
        if (branch, base) in [(it.branch, it.base) for it in own]:
            clash = "Another open merge request already exists for this source branch"
            return Response(409, {"message": [clash]})
        body = checked_text(order["description"], 1_048_576)
        item = self._add(
            "pull_request", order["title"], body, branch=branch, base=base, commit=branches[branch]
        )
        self.git.set_ref(item.head_ref, item.commit)
        self._announce(item, "open", TROUPE)
        return Response(201, self._api_fields(item))

    def _paged(self, request, oldest_first):
        query = request.query
        assert query.get("order_by", "created_at") in ("created_at", "id")
        items = oldest_first[:: {"asc": 1, "desc": -1}[query.get("sort", "desc")]]
        page, size = int(query.get("page", 1)), min(int(query.get("per_page", 20)), self.page_size)
        headers = {"X-Page": page, "X-Per-Page": size, "X-Next-Page": ""}
        if page * size < len(items):
            url = f"{self.server.url}{request.path}?{urlencode(query | {'page': page + 1})}"
            headers |= {"X-Next-Page": page + 1, "Link": f'<{url}>; rel="next"'}
        return Response(200, items[(page - 1) * size : page * size], headers)
