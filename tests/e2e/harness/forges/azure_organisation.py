"""An organisation on Azure DevOps: its people, work items and pull requests, and its webhooks."""

import base64
import html
import itertools
import json
import re
import uuid
from dataclasses import dataclass, field
from datetime import UTC, datetime, timedelta

from harness.forges.base import OWNER, STRANGER, Comment, Delivery, Pull, Subject
from harness.forges.simulated import SimulatedForge

TROUPE = "troupe"
ORGANISATION, PROJECT, REPOSITORY = "acme", "Web Shop", "widgets"
PROJECT_ID = "5b0c1d7e-0000-4000-8000-000000000001"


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
    def subject(self):
        return Subject("pull_request", self.number)

    @property
    def fate(self):
        return {"active": "open", "completed": "merged", "abandoned": "closed"}[self.status]

    @property
    def head_ref(self):
        return f"refs/pull/{self.number}/source" if self.fork else f"refs/heads/{self.branch}"


def as_html(text):
    """As the editor of a work item's comments writes what is typed."""
    return "".join(f"<div>{html.escape(line) or '<br>'}</div>" for line in text.split("\n"))


class Organisation(SimulatedForge):
    """`Azure` adds the calls that Troupe makes."""

    def __init__(self, folder):
        super().__init__(folder)
        self.root = f"{self.server.url}/{ORGANISATION}"
        self.ahead = timedelta()  # Its clock, of the machine's.
        self.users = {}
        self._ids = itertools.count(1001)
        self.add_user(OWNER, "Web Shop Team")
        self.add_user(STRANGER, "Readers")
        self.add_user(TROUPE, "Contributors")

    @property
    def name(self):
        """The repository's name within its project."""
        return self.repository.partition("/")[2]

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
        return [
            Pull(p.number, p.title, p.body, p.branch, p.base, p.draft, p.fate)
            for p in self._pulls()
        ]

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

    def _end(self, pull, fate):
        pull.status = {"merged": "completed", "closed": "abandoned"}[fate]
        self._add_thread(pull, f"Owner updated the status to {pull.status}", OWNER, "system")
        self._send("git.pullrequest.updated", self._pull_json(pull))

    def _repository_json(self):
        return {"name": self.name, "project": {"id": PROJECT_ID, "name": PROJECT}}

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
        url = f"{self.root}/_apis/git/repositories/{self.name}/pullRequests/{pull.number}"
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
