"""GitHub Enterprise Server, as its documentation describes webhooks and the API."""

import itertools
import json
from dataclasses import replace
from urllib.parse import urlencode

from harness.forges.base import OWNER, STRANGER, Comment, Issue, Pull
from harness.forges.github_calls import Calls
from harness.forges.github_ci import Ci
from harness.forges.github_files import Files
from harness.forges.github_history import History
from harness.forges.github_limits import RateLimit
from harness.forges.github_records import API, NO_COMMIT, SITE, Item, stamp
from harness.forges.github_reviews import Reviews
from harness.forges.github_settings import Settings
from harness.forges.server import Server
from harness.forges.signed import SigningForge, signed
from harness.forges.simulated import SimulatedForge
from harness.waiting import until


class GitHub(Calls, Reviews, Ci, Files, History, Settings, SigningForge, SimulatedForge):
    kind, repository = "github", "acme/widgets"
    opened, pushed = "opened", "synchronize"
    page_size = 100
    bot = "troupe"
    api = API  # With "" the forge is like github.com, whose API has a host of its own.
    checks_description = True
    api_versions = ("2022-11-28",)
    troubles = frozenset({"commit_refs", "workflow timeout", "too quickly"})

    def __init__(self, folder):
        super().__init__(folder)
        self.scopes = ["repo"]  # None for a fine-grained token.
        self.permissions = dict.fromkeys(["contents", "issues", "pull_requests"], "write")
        self.permissions |= {"actions": "read", "statuses": "write"}  # Only without scopes.
        self.sends_forms = False
        self.has_drafts = True
        self.users, self.roles = {}, {}
        self.is_mere_collaborator = False  # The account is no member of the organisation.
        self.rate = RateLimit()
        self._ids = itertools.count(1001)
        self._remark_ids = itertools.count(2**31)  # They have outgrown GraphQL's Int.
        self._assets, self._stored, self._diffs, self._tried_merges = {}, {}, {}, set()
        self.storage = Server(self._answer_storage, self.complaints)
        self._start_records()
        self.add_user(OWNER, "admin")
        self.add_user(STRANGER, "triage")  # Who may label, but not write.
        self.add_user(self.bot, "write")

    def _start_records(self):
        """Each repository has these for itself."""
        self._runs, self._check_runs, self._statuses, self._activity = [], [], {}, []
        self.rulesets, self._fork_activity, self._former_names, self._transferred = [], [], [], {}

    def close(self):
        self.storage.close()
        super().close()

    def settings(self):
        return super().settings() | {"url": self.server.url + self.api}

    def add_user(self, login, role):
        kind = "Bot" if login.endswith("[bot]") else "User"
        self.users[login] = {"id": next(self._ids), "login": login, "type": kind}
        self.roles[login] = role

    # What people do

    def create_repository(self, files):
        super().create_repository(files)
        self._heads = self.git.branches()

    def create_sibling(self, name, files=None, kind=None):
        sibling = super().create_sibling(name, files, kind)
        sibling._start_records()
        sibling._heads = sibling.git.branches()
        return sibling

    def define_labels(self, *names):
        """GitHub creates a label when it is first used."""

    def assign(self, subject, login=OWNER):
        item = self._touch(subject)
        item.assignees.append(self.users[login])
        self._note(item, "assigned", OWNER, assignee=self.users[login])
        self._announce(item, "assigned", OWNER, assignee=self.users[login])

    def close_issue(self, subject):
        self._end(self.items[subject.number], "closed")

    def open_issue(self, title, body="", labels=(), by=OWNER):
        item = self._add(title, body, by, labels=list(labels))
        self._note_labels(item, "labeled", labels, by)
        opened = replace(item)  # Troupe may comment between the deliveries.
        self._announce(opened, "opened", by)
        self._announce_labels(opened, "labeled", labels, by)
        return item.subject

    def label(self, subject, label, by=OWNER):
        self.label_at_once(subject, [label], by)

    def label_at_once(self, subject, labels, by=OWNER):
        item = self._touch(subject)
        item.labels += labels
        self._note_labels(item, "labeled", labels, by)
        self._announce_labels(item, "labeled", labels, by)

    def unlabel(self, subject, label, by=OWNER):
        """A person needs a second for this. Within one, GitHub's webhooks cannot tell a label that
        is put back from the first."""
        last = self.items[subject.number].updated
        until(lambda: by == self.bot or self._now() > last, "the next second")
        item = self._touch(subject)
        item.labels.remove(label)
        self._note_labels(item, "unlabeled", [label], by)
        self._announce_labels(item, "unlabeled", [label], by)

    def comment(self, subject, text, by=OWNER):
        item = self._touch(subject)
        comment = self._write(item, text, by)
        self._send("issue_comment", "created", by, issue=self._as_issue(item), comment=comment)
        return str(comment["id"])

    def edit_comment(self, subject, comment, text):
        self._edit(int(comment), text, OWNER)

    def fill_thread(self, subject, texts):
        for text in texts:
            self._write(self._touch(subject), text, OWNER)

    def open_pull(self, branch, files, title="A change", body="", fork=False, draft=False):
        by = STRANGER if fork else OWNER
        ref = f"refs/forks/{next(self._ids)}" if fork else f"refs/heads/{branch}"
        commit = self.git.commit(ref, files)
        self._announce_pushes(by)
        if fork:
            self._fork_activity.append(self._as_activity(branch, None, commit, by))
        item = self._add(title, body, by, branch=branch, fork=fork, draft=draft)
        self._move(item, commit, by)
        return item.subject

    def open_draft(self, branch, files):
        return self.open_pull(branch, files, draft=True)

    def mark_ready(self, subject):
        self._end_draft(self._touch(subject), OWNER)

    def _end_draft(self, item, by):
        item.draft = False
        self._note(item, "ready_for_review", by)
        self._announce(item, "ready_for_review", by)

    def merge_pull(self, subject, delete_branch=False):
        super().merge_pull(subject, delete_branch)
        self._announce_pushes(OWNER)

    # What people see

    def comments(self, subject):
        return [
            Comment(str(it["id"]), it["body"], it["user"]["login"] == self.bot)
            for it in self.items[subject.number].comments
        ]

    def issues(self):
        return [
            Issue(it.number, it.title, it.body, frozenset(it.labels), it.is_open)
            for it in list(self.items.values())
            if not it.branch
        ]

    def pulls(self):
        return [
            Pull(p.number, p.title, p.body, p.branch, p.base, p.draft, p.fate)
            for p in self._pulls()
        ]

    # Its records

    def _now(self):
        return stamp(self.now())

    def _next_number(self):
        return len(self.items) + len(self._transferred) + 1

    def _add(self, title, body, by, **more):
        with self.lock:
            number, now = self._next_number(), self._now()
            item = Item(number, title, body, self.users[by], now, now, touched=self.now(), **more)
            self.items[number] = item
            return item

    def _touch(self, subject):
        item = self.items[subject.number]
        item.touched = self.now()
        item.updated = stamp(item.touched)
        return item

    def _pulls(self):
        return [item for item in list(self.items.values()) if item.commit]

    def _write(self, item, text, by):
        comment = {"id": next(self._ids), "body": text, "user": self.users[by]}
        comment["created_at"] = item.updated
        item.comments.append(comment)
        self._note(item, "commented", by, **comment)
        return comment

    def _edit(self, number, text, by):
        for item in list(self.items.values()):
            for it in item.comments:
                if it["id"] == number:
                    for copy in [
                        it,
                        *(entry for _, entry in item.timeline if entry["id"] == number),
                    ]:
                        copy["body"] = text
                    self._send(
                        "issue_comment", "edited", by, issue=self._as_issue(item), comment=it
                    )
                    return it
        return None

    def _follow_branches(self, by):
        self._announce_pushes(by)
        super()._follow_branches(by)

    def _move(self, item, commit, by):
        self.git.set_ref(item.head_ref, commit)
        if item.fork and item.commit:
            self._fork_activity.append(self._as_activity(item.branch, item.commit, commit, by))
        action, item.commit = "synchronize" if item.commit else "opened", commit
        self._announce(self._touch(item.subject), action, by)

    def _end(self, item, fate):
        item.state, item.merged_at = "closed", self._now() if fate == "merged" else None
        self._touch(item.subject)
        for event in ("merged", "closed") if fate == "merged" else ("closed",):
            self._note(item, event, OWNER)
        self._announce(item, "closed", OWNER)

    def _as_repository(self):
        kind = self.repository_kind
        return self._describe(self.repository_id, self.repository, self.public) | {
            "fork": kind == "fork",
            "mirror_url": "https://example.org/source.git" if kind == "mirror" else None,
            "archived": kind == "archived",
            "disabled": False,
            "default_branch": "main",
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
            "assignees": item.assignees,
            "html_url": f"{page}/{item.number}",
            "created_at": item.created,
            "updated_at": item.updated,
        }

    def _as_issue(self, item):
        home = f"{self.server.url}{self.api}/repos/{self.repository}"
        fields = self._fields(item) | {"repository_url": home, "comments": len(item.comments)}
        pull = {"html_url": fields["html_url"], "merged_at": item.merged_at}
        return fields | ({"pull_request": pull, "draft": item.draft} if item.branch else {})

    def _as_pull(self, item):
        source = self._as_fork() if item.fork else self._as_repository()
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

    def _announce_pushes(self, by):
        """Each branch that has moved gets a delivery, and an entry in the repository's activity."""
        with self.lock:
            before, self._heads = self._heads, self.git.branches()
            pushes = [
                self._as_activity(name, before.get(name), self._heads.get(name), by)
                for name in before | self._heads
                if before.get(name) != self._heads.get(name)
            ]
            self._activity += pushes
        repository = self._as_repository() | {"pushed_at": int(self.now())}
        for push in pushes:
            parts = {"ref": push["ref"], "after": push["after"], "repository": repository}
            self._send("push", None, by, deleted=push["after"] == NO_COMMIT, **parts)

    def _note_labels(self, item, event, names, by):
        for name in names:
            self._note(item, event, by, label={"name": name})

    def _announce_labels(self, item, action, names, by):
        """Each label has a delivery of its own, with the set that all of them left."""
        for name in names:
            self._announce(item, action, by, label={"name": name})

    def _send(self, event, action, by, **parts):
        common = {"repository": self._as_repository(), "sender": self.users[by]}
        common |= {"action": action} if action else {}
        body, form = json.dumps(common | parts), "application/json"
        if self.sends_forms:
            body, form = urlencode({"payload": body}), "application/x-www-form-urlencoded"
        self.deliver(signed(event, body.encode(), self.secret, form))
