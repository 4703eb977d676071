"""The simulated GitLab's issues and merge requests."""

import secrets

from harness.forges.base import OWNER, STRANGER, Issue, Pull, Subject
from harness.forges.gitlab_hooks import label_list
from harness.forges.gitlab_records import FORK_ID, TROUPE, Item, checked_text, paged
from harness.forges.server import Response

MAX_DESCRIPTION = 1_048_576


def checked_title(title):
    assert 0 < len(title) <= 255, "the title's length"
    return title


def label_names(text):
    return [name.strip() for name in text.split(",") if name.strip()]


class Items:
    """This is a part of GitLab."""

    # What people do

    def open_issue(self, title, body="", labels=(), by=OWNER, confidential=False):
        fields = {"labels": list(labels), "author": by, "confidential": confidential}
        item = self._add("issue", title, body, **fields)
        self._announce(item, "open", by)
        return item.subject

    def define_labels(self, *names):
        self.known_labels.update(names)

    def label(self, subject, label, by=OWNER):
        self.update(subject, by, labels=[*self.items[subject].labels, label])

    def unlabel(self, subject, label, by=OWNER):
        self.update(subject, by, labels=[it for it in self.items[subject].labels if it != label])

    def assign(self, subject):
        self.update(subject, assignees=[OWNER])

    def retitle(self, subject, title):
        self.update(subject, title=title)

    def mark_ready(self, subject):
        self.retitle(subject, self.items[subject].title.removeprefix("Draft: "))

    def update(self, subject, by=OWNER, **fields):
        """Changes several of an Item's fields at once, as quick actions can."""
        item = self.items[subject]
        before = self._watched(item)
        vars(item).update(fields)
        changes = {
            key: {"previous": before[key], "current": value}
            for key, value in self._watched(item).items()
            if value != before[key]
        }
        if changes:
            self._announce(item, "update", by, changes)

    def approve(self, subject, by=OWNER):
        self._announce(self.items[subject], "approved", by)

    def close_issue(self, subject):
        self._end(self.items[subject], "closed")

    def attach(self, subject, content):
        secret = secrets.token_hex(16)
        self.uploads[secret, "shot.png"] = content
        self.comment(subject, f"![shot](/uploads/{secret}/shot.png){{width=40 height=30}}")

    def open_pull(self, branch, files, title="A change", body="", fork=False):
        by = STRANGER if fork else OWNER
        item = self._add("pull_request", title, body, branch=branch, fork=fork, author=by)
        commit = self.git.commit(item.head_ref if fork else f"refs/heads/{branch}", files)
        self._record_push(branch, commit, by, fork)
        self._set_head(item, commit, by)
        self._announce(item, "open", by)
        return item.subject

    def open_draft(self, branch, files):
        return self.open_pull(branch, files, title="Draft: A change")

    # What people see

    def issues(self):
        return [
            Issue(it.subject.number, it.title, it.body, frozenset(it.labels), it.is_open)
            for it in list(self.items.values())
            if not it.branch
        ]

    def pulls(self):
        return [
            Pull(it.subject.number, it.title, it.body, it.branch, it.base, it.is_draft, it.fate)
            for it in self._pulls()
        ]

    # Its records

    def _add(self, kind, title, body, **fields):
        with self.lock:
            subject = Subject(kind, 1 + sum(subject.kind == kind for subject in self.items))
            self.items[subject] = Item(subject, title, body, self._now(), **fields)
            return self.items[subject]

    def _pulls(self):
        return [item for item in list(self.items.values()) if item.branch and item.commit]

    def _watched(self, item):
        """Returns what a webhook's `changes` can tell of."""
        fields = {"title": item.title, "description": item.body, "labels": label_list(item.labels)}
        fields["assignees"] = [self.users[name].json() for name in item.assignees]
        return fields | ({"draft": item.is_draft} if item.branch else {})

    def _set_head(self, item, commit, by):
        """GitLab makes the diff in the background, so a caller of the API can be there first."""
        self.git.set_ref(item.head_ref, commit)
        start = self.git.branches()[item.base]
        base = self._git_says("merge-base", start, commit)
        version = {"base_commit_sha": base, "start_commit_sha": start, "head_commit_sha": commit}
        item.versions.append(version)
        item.commit, item.is_version_late = commit, by == TROUPE

    def _move(self, item, commit, by):
        before = item.commit
        if item.fork:
            self._record_push(item.branch, commit, by, fork=True)
        self._set_head(item, commit, by)
        self._add_note(item, "added 1 commit", by, system=True)
        self._announce(item, "update", by, oldrev=before)

    def _end(self, item, fate):
        item.state = fate
        self._follow_branches(OWNER)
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
            "draft": item.is_draft,
            "merge_status": "can_be_merged",  # GitLab's check lags behind each push.
        }

    def _page_of(self, item):
        kind = "merge_requests" if item.branch else "issues"
        return f"{self.server.url}/{self.repository}/-/{kind}/{item.subject.number}"

    # What Troupe meets

    def _api_fields(self, item):
        fields = self._fields(item) | {"labels": item.labels, "web_url": self._page_of(item)}
        fields |= {"author": self.users[item.author].json(), "updated_at": item.updated_at}
        return fields | ({"sha": item.commit} if item.branch else {})

    def _list_items(self, request, kind):
        query = request.query
        found = [
            it
            for it in list(self.items.values())
            if it.subject.kind == kind
            and query.get("state", "all") in ("all", it.state)
            and query.get("source_branch", it.branch) == it.branch
            and not (it.confidential and query.get("confidential") == "false")
        ]
        if query.get("order_by") == "updated_at":
            found.sort(key=lambda it: it.updated_at)
        listed = [self._api_fields(it) for it in found]
        return paged(request, listed, orders=("created_at", "updated_at"))

    def _answer_item(self, request, item, path):
        match request.method, *path:
            case ("GET",):
                return Response(200, self._api_fields(item))
            case ("PUT",):
                return self._edit(item, request.json())
            case "GET", "versions":
                versions = item.versions[:-1] if item.is_version_late else item.versions
                item.is_version_late = False
                return paged(request, versions)
        raise AssertionError("no such call")

    def _edit(self, item, order):
        assert order and set(order) <= {"title", "description", "add_labels", "remove_labels"}
        added = label_names(order.get("add_labels", ""))
        removed = label_names(order.get("remove_labels", ""))
        self.define_labels(*added)
        fields = {"labels": [it for it in dict.fromkeys(item.labels + added) if it not in removed]}
        if "title" in order:
            fields["title"] = checked_title(order["title"])
        if "description" in order:
            fields["body"] = checked_text(order["description"], MAX_DESCRIPTION)
        self.update(item.subject, TROUPE, **fields)
        return Response(200, self._api_fields(item))

    def _create_issue(self, order):
        assert set(order) == {"title", "description"}, order
        body = checked_text(order["description"], MAX_DESCRIPTION)
        subject = self.open_issue(checked_title(order["title"]), body, by=TROUPE)
        return Response(201, self._api_fields(self.items[subject]))

    def _create_request(self, order):
        assert set(order) == {"source_branch", "target_branch", "title", "description"}, order
        branch, base, branches = order["source_branch"], order["target_branch"], self.git.branches()
        assert branch != base and {branch, base} <= set(branches), "no such branches"
        own = [it for it in self._pulls() if it.is_open and not it.fork]
        if (branch, base) in [(it.branch, it.base) for it in own]:
            clash = "Another open merge request already exists for this source branch"
            return Response(409, {"message": [clash]})
        title = checked_title(order["title"])
        body = checked_text(order["description"], MAX_DESCRIPTION)
        item = self._add("pull_request", title, body, branch=branch, base=base, author=TROUPE)
        self._set_head(item, branches[branch], TROUPE)
        self._announce(item, "open", TROUPE)
        return Response(201, self._api_fields(item))
