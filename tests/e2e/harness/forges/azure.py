"""Azure DevOps Services, as its documentation describes service hooks and REST API 7.1."""

import base64
import html
import itertools
import json
import re
import time
import uuid
from dataclasses import dataclass, field
from datetime import UTC, datetime, timedelta
from types import MappingProxyType
from urllib.parse import quote, unquote

from harness.forges.base import OWNER, STRANGER, Comment, Delivery, Pull, Subject
from harness.forges.server import Response
from harness.forges.simulated import SimulatedForge

TROUPE = "troupe"
ORGANISATION, PROJECT, REPOSITORY = "acme", "Web Shop", "widgets"
PROJECT_ID = "5b0c1d7e-0000-4000-8000-000000000001"
SCOPE = "scp.project"
GROUPS = {  # Each with those that it is in.
    "Project Valid Users": [],
    "Readers": ["Project Valid Users"],
    "Contributors": ["Project Valid Users"],
    "Project Administrators": ["Project Valid Users"],
    "Web Shop Team": ["Contributors"],
}
VERSIONS = {"graph": "7.1-preview.1", "comments": "7.1-preview.4"}
MENTION = re.compile(r"@<[0-9a-f-]{36}>|data-vss-mention", re.IGNORECASE)
NOT_FOUND = Response(404, {"message": "TF401232: It does not exist.", "errorCode": 0})


@dataclass
class User:
    name: str
    groups: list
    descriptor: str
    display_name: str
    id: str = field(default_factory=lambda: str(uuid.uuid4()))

    def json(self):
        names = {"displayName": self.display_name, "uniqueName": f"{self.name}@example.org"}
        return {"id": self.id, "descriptor": self.descriptor, **names}

    def __str__(self):
        return f"{self.display_name} <{self.name}@example.org>"


@dataclass
class WorkItem:
    number: int
    title: str
    body: str
    tags: list
    changers: list = field(default_factory=list)  # One for each revision.
    comments: list = field(default_factory=list)


@dataclass
class PullRequest:
    number: int
    title: str
    body: str
    branch: str
    author: User
    created: str
    base: str = "main"
    fork: bool = False
    draft: bool = False
    status: str = "active"
    labels: list = field(default_factory=list)
    iterations: list = field(default_factory=list)
    threads: list = field(default_factory=list)

    @property
    def commit(self):
        return self.iterations[-1]["sourceRefCommit"]["commitId"]

    @property
    def is_open(self):
        return self.status == "active"

    @property
    def head_ref(self):
        return f"refs/pull/{self.number}/source" if self.fork else f"refs/heads/{self.branch}"


def group_descriptor(name):
    return "vssgp." + name.replace(" ", "")


def listing(items, headers=None):
    return Response(200, {"count": len(items), "value": items}, headers or {})


def as_html(text):
    """As the editor of a work item's comments writes what is typed."""
    return "".join(f"<div>{html.escape(line) or '<br>'}</div>" for line in text.split("\n"))


def checked_text(text, limit):
    assert text and len(text) <= limit, f"a text of {len(text)} characters"
    assert not MENTION.search(text), "someone would be mentioned"
    return text


class Azure(SimulatedForge):
    kind = "azure"
    repository = f"{PROJECT}/{REPOSITORY}"
    opened, pushed = "created", "updated"
    issue_keys = MappingProxyType({"repository": REPOSITORY})
    id_headers = ()
    page_size = 200

    def __init__(self, folder):
        super().__init__(folder)
        self.root = f"{self.server.url}/{ORGANISATION}"
        self.scopes = {"git", "wit", "graph", "projects"}
        self.ahead = timedelta()  # Its clock, of the machine's.
        self.users, self.items = {}, {}
        self._ids = itertools.count(1001)
        self.add_user(OWNER, "Web Shop Team")
        self.add_user(STRANGER, "Readers")
        self.add_user(TROUPE, "Contributors")

    def settings(self):
        return super().settings() | {"url": self.root}

    def add_user(self, name, *groups, kind="aad", display_name=None):
        self.users[name] = User(name, list(groups), f"{kind}.{name}", display_name or name.title())

    # What people do

    def open_issue(self, title, body="", labels=(), by=OWNER):
        subject = self._next_subject("issue")
        item = self.items[subject] = WorkItem(subject.number, title, body, list(labels))
        self._send("workitem.created", self._revise(item, by))
        return subject

    def label(self, subject, label, by=OWNER):
        item = self.items[subject]
        if subject.kind == "issue":
            self._retag(item, [*item.tags, label], by)
        else:
            item.labels.append(label)  # This causes no webhook.

    def unlabel(self, subject, label, by=OWNER):
        item = self.items[subject]
        if subject.kind == "issue":
            self._retag(item, [tag for tag in item.tags if tag != label], by)
        else:
            item.labels.remove(label)

    def comment(self, subject, text, by=OWNER):
        if subject.kind == "issue":
            return self.comment_in(subject, as_html(text), "html", by)
        pull = self.items[subject]
        thread = self._add_thread(pull, text, by)
        self._announce_thread(pull, thread)
        return f"{thread['id']}.1"

    def comment_in(self, subject, text, form, by=OWNER):
        """On a work item, in `html` or `markdown`."""
        comment = self._add_comment(self.items[subject], text, form, by)
        self._announce_comment(self.items[subject], comment, by)
        return str(comment["id"])

    def edit_comment(self, subject, comment, text):
        item = self.items[subject]
        if subject.kind == "issue":
            self._edit_comment(item, self._numbered(item.comments, comment), as_html(text), OWNER)
        else:
            self._edit_thread(item, self._numbered(item.threads, comment.split(".")[0]), text)

    def fill_thread(self, subject, texts):
        for text in texts:
            if subject.kind == "issue":
                self._add_comment(self.items[subject], as_html(text), "html", OWNER)
            else:
                self._add_thread(self.items[subject], text, OWNER)

    def open_pull(self, branch, files, title="A change", body="", fork=False):
        subject, pull = self._add_pull(title, body, branch, STRANGER if fork else OWNER, fork=fork)
        self._move(pull, self.git.commit(pull.head_ref, files), pull.author.name)
        return subject

    def vote(self, subject, by=OWNER):
        pull = self.items[subject]
        self._add_thread(pull, f"{self.users[by].display_name} voted 10", by, "system")
        self._send("git.pullrequest.updated", self._pull_json(pull))

    # What people see

    def comments(self, subject):
        troupe = self.users[TROUPE].id
        if subject.kind == "issue":
            return [
                Comment(str(it["id"]), it["text"], it["createdBy"]["id"] == troupe)
                for it in self.items[subject].comments
            ]
        return [
            Comment(f"{thread['id']}.{it['id']}", it["content"], it["author"]["id"] == troupe)
            for thread in self.items[subject].threads
            for it in thread["comments"]
            if it["commentType"] == "text"
        ]

    def pulls(self):
        return [Pull(p.number, p.title, p.body, p.branch, p.base, p.draft) for p in self._pulls()]

    # Work items

    def _now(self):
        return f"{datetime.now(UTC) + self.ahead:%FT%T.%f}".rstrip("0").rstrip(".") + "Z"

    def _next_subject(self, kind):
        return Subject(kind, 1 + sum(subject.kind == kind for subject in list(self.items)))

    def _numbered(self, records, number):
        return next((record for record in records if record["id"] == int(number)), None)

    def _revise(self, item, by):
        """The new revision as webhooks have it, with its people as mere names."""
        item.changers.append(self.users[by])
        fields = {
            "System.TeamProject": PROJECT,
            "System.Title": item.title,
            "System.CreatedBy": str(item.changers[0]),
            "System.ChangedBy": str(item.changers[-1]),
            "System.ChangedDate": self._now(),
        }
        optional = {"System.Description": item.body, "System.Tags": "; ".join(item.tags)}
        fields |= {name: value for name, value in optional.items() if value}
        return {"id": item.number, "rev": len(item.changers), "fields": fields}

    def _announce_update(self, item, revision, changes):
        update = {"id": revision["rev"], "workItemId": item.number, "rev": revision["rev"]}
        update |= {"revisedBy": item.changers[revision["rev"] - 1].json(), "fields": changes}
        self._send("workitem.updated", update | {"revision": revision})

    def _retag(self, item, tags, by):
        change = {"oldValue": "; ".join(item.tags), "newValue": "; ".join(tags)}
        item.tags = tags
        change = {name: value for name, value in change.items() if value}
        self._announce_update(item, self._revise(item, by), {"System.Tags": change})

    def _add_comment(self, item, text, form, by):
        comment = {"id": next(self._ids), "version": 1, "text": self._sanitised(text)}
        comment |= {"format": form, "createdBy": self.users[by].json(), "createdDate": self._now()}
        item.comments.append(comment)
        return comment

    def _edit_comment(self, item, comment, text, by):
        comment |= {"text": self._sanitised(text), "version": comment["version"] + 1}
        self._announce_comment(item, comment, by)

    def _sanitised(self, text):
        return re.sub(r"<!--.*?-->", "", text, flags=re.DOTALL)

    def _announce_comment(self, item, comment, by):
        revision = self._revise(item, by)
        revision["fields"]["System.History"] = comment["text"]
        revision["commentVersionRef"] = {"commentId": comment["id"], "version": comment["version"]}
        self._announce_update(item, revision, {"System.History": {"newValue": comment["text"]}})
        self._send("workitem.commented", revision)

    # Pull requests

    def _pulls(self):
        items = list(self.items.values())
        return [item for item in items if isinstance(item, PullRequest) and item.iterations]

    def _add_pull(self, title, body, branch, by, **more):
        with self.lock:
            subject = self._next_subject("pull_request")
            author, now = self.users[by], self._now()
            self.items[subject] = PullRequest(
                subject.number, title, body, branch, author, now, **more
            )
            return subject, self.items[subject]

    def _move(self, pull, commit, by):
        iteration = {"id": len(pull.iterations) + 1, "author": self.users[by].json()}
        iteration |= {"createdDate": self._now(), "sourceRefCommit": {"commitId": commit}}
        pull.iterations.append(iteration | {"reason": "push"})
        event = "created" if iteration["id"] == 1 else "updated"
        self._send(f"git.pullrequest.{event}", self._pull_json(pull))

    def _repository_json(self):
        return {"name": REPOSITORY, "project": {"id": PROJECT_ID, "name": PROJECT}}

    def _pull_json(self, pull):
        return {
            "repository": self._repository_json(),
            "pullRequestId": pull.number,
            "status": pull.status,
            "createdBy": pull.author.json(),
            "creationDate": pull.created,
            "title": pull.title,
            "description": pull.body,
            "sourceRefName": pull.head_ref,
            "targetRefName": f"refs/heads/{pull.base}",
            "isDraft": pull.draft,
            "lastMergeSourceCommit": {"commitId": pull.commit},
        }

    def _api_pull_json(self, pull):
        fork = {"forkSource": {"name": f"refs/heads/{pull.branch}"}} if pull.fork else {}
        return self._pull_json(pull) | fork

    def _add_thread(self, pull, text, by, kind="text", status="active"):
        now = self._now()
        comment = {"id": 1, "author": self.users[by].json(), "content": text, "commentType": kind}
        comment |= {"publishedDate": now, "lastContentUpdatedDate": now}
        thread = {"id": next(self._ids), "status": status, "comments": [comment]}
        pull.threads.append(thread)
        return thread

    def _edit_thread(self, pull, thread, text):
        thread["comments"][0] |= {"content": text, "lastContentUpdatedDate": self._now()}
        self._announce_thread(pull, thread)

    def _announce_thread(self, pull, thread):
        url = f"{self.root}/_apis/git/repositories/{REPOSITORY}/pullRequests/{pull.number}"
        links = {"_links": {"threads": {"href": f"{url}/threads/{thread['id']}"}}}
        resource = {"comment": thread["comments"][0] | links, "pullRequest": self._pull_json(pull)}
        self._send("ms.vss-code.git-pullrequest-comment-event", resource)

    # Webhooks

    def _send(self, event, resource):
        base = {"baseUrl": f"{self.root}/"}
        payload = {"eventType": event, "publisherId": "tfs", "createdDate": self._now()}
        payload["resourceContainers"] = {"collection": base, "project": base | {"id": PROJECT_ID}}
        self.deliver(self._sealed(payload | {"resource": resource}))

    def _sealed(self, payload):
        key = str(uuid.uuid4())
        body = json.dumps(payload | {"id": key}).encode()
        return self.with_secret(Delivery(key, {}, body), self.secret)

    def under_new_id(self, delivery):
        return self._sealed(json.loads(delivery.body))

    def with_secret(self, delivery, secret):
        headers = {"Content-Type": "application/json; charset=utf-8"}
        if secret:
            pair = secret if ":" in secret else f"hooks:{secret}"
            headers["Authorization"] = "Basic " + base64.b64encode(pair.encode()).decode()
        return Delivery(delivery.id, headers, delivery.body)

    # What Troupe meets

    def rate_limit_response(self, seconds):
        headers = {"Retry-After": seconds, "X-RateLimit-Remaining": 0}
        headers["X-RateLimit-Reset"] = int(time.time()) + 300
        return Response(429, {"message": "TF400733: The request has been canceled."}, headers)

    def answer(self, request):
        pair = base64.b64decode(request.headers.get("Authorization", "").removeprefix("Basic "))
        has_token = pair.decode().partition(":")[2] == self.token
        if request.is_for_git:
            url = quote(f"/{ORGANISATION}/{PROJECT}/_git/{REPOSITORY}/")
            assert request.path.startswith(url), "not the repository's URL"
            response = self.git.serve(request, has_token)
            if request.path.endswith("/git-receive-pack"):
                self._follow_branches(TROUPE)
            return response
        if not has_token:
            return Response(203, b"<html>Sign In</html>", {"Content-Type": "text/html"})
        place, _, call = request.path.partition("/_apis/")
        organisation, *project = map(unquote, place.split("/")[1:])
        area, *path = (unquote(part).lower() for part in call.split("/"))
        on_comments = area == "wit" and "comments" in path
        version = VERSIONS.get("comments" if on_comments else area, "7.1")
        assert request.query["api-version"] == version, f"the version must be {version}"
        if area not in self.scopes:
            return Response(401)
        if organisation != ORGANISATION or project not in ([], [PROJECT], [PROJECT_ID]):
            return NOT_FOUND
        assert bool(project) == (area == "wit") or area == "git", "the project is out of place"
        return getattr(self, f"_answer_{area}")(request, path)

    def _answer_projects(self, _, path):
        return Response(200, {"id": PROJECT_ID}) if path == [PROJECT.lower()] else NOT_FOUND

    def _answer_graph(self, request, path):
        match request.method, *path:
            case "GET", "descriptors", key:
                known = {user.id: user.descriptor for user in self.users.values()}
                descriptor = (known | {PROJECT_ID: SCOPE}).get(key)
                return Response(200, {"value": descriptor}) if descriptor else NOT_FOUND
            case "GET", "groups":
                assert request.query["scopeDescriptor"] == SCOPE
                start = int(request.query.get("continuationToken", 0))
                groups = [
                    {"displayName": name, "descriptor": group_descriptor(name), "origin": "vsts"}
                    for name in GROUPS
                ]
                more = {"X-MS-ContinuationToken": start + 2} if start + 2 < len(groups) else {}
                return listing(groups[start : start + 2], more)
            case "GET", "memberships", member:
                assert request.query.get("direction", "up") == "up"
                above = {group_descriptor(name).lower(): up for name, up in GROUPS.items()}
                above |= {user.descriptor: user.groups for user in self.users.values()}
                groups = above.get(member, [])
                return listing([{"containerDescriptor": group_descriptor(it)} for it in groups])
        raise AssertionError("no such call")

    def _answer_wit(self, request, path):
        if path == ["fields", "system.tags"]:
            return Response(200, {"name": "Tags", "referenceName": "System.Tags"})
        assert path[0] == "workitems", "no such call"
        subject = Subject("issue", int(path[1]))
        if not (item := self.items.get(subject)):
            return NOT_FOUND
        match request.method, *path[2:]:
            case "GET", "revisions", number:
                changer = item.changers[int(number) - 1].json()
                return Response(200, {"id": item.number, "fields": {"System.ChangedBy": changer}})
            case "GET", "comments":
                return self._comment_page(item, request.query)
            case "POST", "comments":
                number = self.comment_in(subject, self._markdown(request), "markdown", TROUPE)
                return Response(200, self._numbered(item.comments, number))
            case "PATCH", "comments", number:
                if not (comment := self._numbered(item.comments, number)):
                    return NOT_FOUND
                self._edit_comment(item, comment, self._markdown(request), TROUPE)
                return Response(200, comment)
        raise AssertionError("no such call")

    def _markdown(self, request):
        assert request.query.get("format") == "markdown", "it would be taken for HTML"
        return checked_text(request.json()["text"], 150_000)

    def _comment_page(self, item, query):
        start, size = int(query.get("continuationToken", 0)), int(query.get("$top", self.page_size))
        assert size <= self.page_size, "$top is out of range"
        comments = item.comments[:: {"asc": 1, "desc": -1}[query.get("order", "desc")]]
        page = {"totalCount": len(comments), "comments": comments[start : start + size]}
        more = {"continuationToken": str(start + size)} if start + size < len(comments) else {}
        return Response(200, page | more)

    def _answer_git(self, request, path):
        match request.method, *path:
            case "GET", "repositories":
                return listing([self._repository_json()])
            case _, "repositories", name, *_ if name != REPOSITORY:
                return NOT_FOUND
            case "GET", "repositories", _:
                return Response(200, self._repository_json())
            case "GET", "repositories", _, "pullrequests":
                return self._search_pulls(request.query)
            case "POST", "repositories", _, "pullrequests":
                return self._create_pull(request.json())
            case _, "repositories", _, "pullrequests", number, *rest:
                pull = self.items.get(Subject("pull_request", int(number)))
                return self._answer_pull(request, pull, rest) if pull else NOT_FOUND
        raise AssertionError("no such call")

    def _search_pulls(self, query):
        status, ref = (
            query.get("searchCriteria.status", "active"),
            query["searchCriteria.sourceRefName"],
        )
        found = [it for it in self._pulls()[::-1] if f"refs/heads/{it.branch}" == ref]
        found = [self._api_pull_json(it) for it in found if status in ("all", it.status)]
        return listing(found[int(query.get("$skip", 0)) :][: int(query.get("$top", 101))])

    def _create_pull(self, order):
        refs = self.git.refs()
        source, target = order["sourceRefName"], order["targetRefName"]
        assert source != target and {source, target} <= set(refs), "no such branches"
        branch, base = source.removeprefix("refs/heads/"), target.removeprefix("refs/heads/")
        if any(
            (it.head_ref, it.base, it.status) == (source, base, "active") for it in self._pulls()
        ):
            return Response(409, {"message": "TF401179: An active pull request already exists."})
        title, body = checked_text(order["title"], 400), checked_text(order["description"], 4000)
        _, pull = self._add_pull(title, body, branch, TROUPE, base=base, draft=order["isDraft"])
        self._move(pull, refs[source], TROUPE)
        return Response(201, self._api_pull_json(pull))

    def _answer_pull(self, request, pull, path):
        match request.method, *path:
            case ("GET",):
                return Response(200, self._api_pull_json(pull))
            case "GET", "iterations":
                return listing(pull.iterations)
            case "GET", "labels":
                return listing([{"name": name, "active": True} for name in pull.labels])
            case "GET", "threads":
                return listing(pull.threads)
            case "POST", "threads":
                order = request.json()
                [comment] = order["comments"]
                assert order["status"] not in ("active", "pending"), "it would block completion"
                text = checked_text(comment["content"], 150_000)
                thread = self._add_thread(
                    pull, text, TROUPE, comment["commentType"], order["status"]
                )
                self._announce_thread(pull, thread)
                return Response(200, thread)
            case "PATCH", "threads", number, "comments", "1":
                if not (thread := self._numbered(pull.threads, number)):
                    return NOT_FOUND
                self._edit_thread(pull, thread, checked_text(request.json()["content"], 150_000))
                return Response(200, thread["comments"][0])
        raise AssertionError("no such call")
