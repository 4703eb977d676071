"""The simulated GitLab's issues and merge requests."""

import secrets
from contextlib import contextmanager
from dataclasses import replace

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

    unknown_branch_calls = 0  # This many new merge requests are refused, as if just after a push.

    # What people do

    def open_issue(self, title, body="", labels=(), by=OWNER, confidential=False):
        fields = {"labels": list(labels), "author": by, "confidential": confidential}
        with self.lock:
            item = self._add("issue", title, body, **fields)
            self._record_labels(item, [], by)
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

    def edit_text(self, subject, body, by=OWNER):
        self.update(subject, by, body=body)

    def mark_ready(self, subject):
        self.retitle(subject, self.items[subject].title.removeprefix("Draft: "))

    def update(self, subject, by=OWNER, **fields):
        """Changes several of an Item's fields at once, as quick actions can."""
        item = self.items[subject]
        before = self._watched(item)
        changes = {
            key: {"previous": before[key], "current": value}
            for key, value in self._watched(replace(item, **fields)).items()
            if value != before[key]
        }
        if changes:
            with self._changing(item):
                vars(item).update(fields)
                self._record_changes(item, changes, by)
            self._announce(item, "update", by, changes)

    def approve(self, subject, by=OWNER):
        """Only the note touches the merge request, and the webhook does not wait for that."""
        item = self.items[subject]
        before = replace(item)
        self._add_note(item, "approved this merge request", by, system=True)
        self._announce(before, "approved", by)

    def request_changes(self, subject, by=OWNER):
        item, user = self.items[subject], self.users[by].json()
        self._add_note(item, "requested changes", by, system=True)
        states = [[user | {"state": state}] for state in ("unreviewed", "requested_changes")]
        self._announce(item, "update", by, {"reviewers": states})

    def reopen(self, subject):
        with self._changing(item := self.items[subject]):
            item.state = "opened"
            self._record_state(item, "reopened", OWNER)
        self._announce(item, "reopen", OWNER)

    def move_issue(self, subject, sibling):
        """GitLab makes a copy in the other project, and closes the original."""
        item = self.items[subject]
        copy = sibling._add("issue", item.title, item.body, labels=item.labels, author=item.author)
        place = f"{sibling.repository}#{copy.subject.number}"
        self._add_note(item, f"moved to {place}", OWNER, system=True)
        self._end(item, "closed")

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
            now = self._now()
            self.items[subject] = item = Item(subject, title, body, now, now, **fields)
            item.is_listed_late = self.strikes("late list")
            return item

    @contextmanager
    def _changing(self, item):
        """No list shows the item until the change and its records are whole."""
        with self.lock:
            item.updated_at, item.is_listed_late = self._now(), self.strikes("late list")
            yield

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
        item.versions.append(version | {"id": next(self._ids), "created_at": self._now()})
        item.commit, item.is_version_late = commit, by == TROUPE

    def _move(self, item, commit, by):
        before = item.commit
        if item.fork:
            self._record_push(item.branch, commit, by, fork=True)
        with self._changing(item):
            self._set_head(item, commit, by)
            self._note_push(item, before, by)
        self._announce(item, "update", by, oldrev=before)

    def _end(self, item, fate):
        with self._changing(item):
            item.state = fate
            self._record_state(item, fate, OWNER)
        self._follow_branches(OWNER)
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
        fields |= {"created_at": item.created_at, "project_id": self.repository_id}
        fields["user_notes_count"] = sum(not note["system"] for note in item.notes)
        sign = "!" if item.branch else "#"
        fields["references"] = {"full": f"{self.repository}{sign}{item.subject.number}"}
        return fields | ({"sha": item.commit} if item.branch else {})

    def _list_items(self, request, kind):
        query = request.query
        with self.lock:
            found = [
                it
                for it in self.items.values()
                if it.subject.kind == kind
                and query.get("state", "all") in ("all", it.state)
                and query.get("source_branch", it.branch) == it.branch
                and not (it.confidential and query.get("confidential") == "false")
                and ("updated_after" not in query or self._shows_update(it, query["updated_after"]))
            ]
            if query.get("order_by") == "updated_at":
                found.sort(key=lambda it: it.updated_at)
            listed = [self._api_fields(it) for it in found]
        return paged(request, listed, orders=("created_at", "updated_at"))

    @staticmethod
    def _shows_update(item, since):
        is_late, item.is_listed_late = item.is_listed_late, False
        return not is_late and item.updated_at >= since

    def _answer_item(self, request, item, path):
        match request.method, *path:
            case ("GET",):
                return Response(200, self._api_fields(item))
            case ("PUT",):
                return self._edit(item, request.json())
            case "GET", "resource_label_events" | "resource_state_events":
                return self._list_history(request, item, path[0])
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
        if self.unknown_branch_calls > 0 or self.strikes("unknown branch"):
            self.unknown_branch_calls -= 1
            return Response(400, {"message": {"source_branch": ["does not exist"]}})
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
