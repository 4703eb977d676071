"""What people do with pull requests on Azure DevOps, and the webhooks of that."""

import base64
import re
import subprocess
from dataclasses import dataclass, field
from datetime import datetime

from harness.forges.azure_organisation import PROJECT_ID, TROUPE, Organisation, User, numbered
from harness.forges.base import OWNER, STRANGER, Comment, Pull, Remark, Subject
from harness.repository import git

SERVICE = {"id": "00000002-0000-8888-8000-000000000000", "descriptor": "s2s.tfs"}
VOTES = {10: "approved", 0: "reset their vote on", -5: "is waiting for the author of"}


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
    closed: str | None = None
    merge: dict = field(default_factory=dict)  # A push to the target does not renew this.
    labels: list = field(default_factory=list)
    iterations: list = field(default_factory=list)
    threads: list = field(default_factory=list)
    statuses: list = field(default_factory=list)
    work_items: list = field(default_factory=list)  # The numbers of those that are linked.

    @property
    def commit(self):
        return self.commit_of(len(self.iterations))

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

    def commit_of(self, iteration):
        return self.iterations[iteration - 1]["sourceRefCommit"]["commitId"]


def mark_of(text):
    """Returns what follows `troupe:` in the mark that Troupe hides in a text's first line."""
    found = re.match(r"\[//\]: # \(troupe:(.*?)\)", text)
    return base64.b64decode(found[1]).decode() if found else ""


class PullRequests(Organisation):
    def __init__(self, folder):
        super().__init__(folder)
        self._announced = {}  # Each repository's branches, as of its last webhook for a push.

    # What people do

    def open_pull(self, branch, files, title="A change", body="", fork=False, draft=False):
        by = STRANGER if fork else OWNER
        subject, pull = self._add_pull(title, body, branch, by, fork=fork, draft=draft)
        self._move(pull, self.git.commit(pull.head_ref, files), by)
        return subject

    def open_draft(self, branch, files):
        return self.open_pull(branch, files, draft=True)

    def mark_ready(self, subject):
        self._end_draft(self.items[subject], OWNER)

    def _end_draft(self, pull, by):
        pull.draft = False
        self._note(pull, "IsDraftUpdate", "IsDraftUpdatedBy", by, IsDraftNowSet="0")
        self._announce_pull(pull, by, "published the")

    def vote(self, subject, by=OWNER, vote=10):
        pull = self.items[subject]
        self._note(pull, "VoteUpdate", "VotedBy", by, VoteResult=str(vote))
        self._announce_pull(pull, by, VOTES[vote])

    def add_reviewer(self, subject, by=OWNER):
        pull = self.items[subject]
        self._note(pull, "ReviewersUpdate", "ReviewersUpdatedBy", by)
        self._announce_pull(pull, by, "changed the reviewer list for")

    def reopen_pull(self, subject):
        self._set_status(self.items[subject], "active", "reactivated")

    def merge_pull(self, subject, delete_branch=False):
        super().merge_pull(subject, delete_branch)
        self._announce_push(OWNER)

    def remark(self, subject, path, line, text, by=OWNER):
        """Publishes one remark on a line, at once."""
        pull = self.items[subject]
        self._announce_thread(pull, self._add_remark(pull, path, line, text, by))

    def review_lines(self, subject, summary, remarks, by=OWNER):
        """The person writes a comment every few seconds, and the webhooks lag behind them all."""
        pull, threads = self.items[subject], []
        self.server.clock_offset += 120
        for path, line, text in remarks:
            threads.append(self._add_remark(pull, path, line, text, by))
            self.server.clock_offset += 5
        threads += [self._add_thread(pull, summary, by)] if summary else []
        self.server.clock_offset += 120
        for thread in threads:
            self._announce_thread(pull, thread)

    # What people see

    def pulls(self):
        return [
            Pull(p.number, p.title, p.body, p.branch, p.base, p.draft, p.fate)
            for p in self._pulls()
        ]

    def remarks(self, subject):
        placed = [
            (datetime.fromisoformat(comment["publishedDate"]), thread, context, comment)
            for thread in self.items[subject].threads
            if (context := thread["threadContext"])
            for comment in thread["comments"]
        ]
        return [
            Remark(
                context["filePath"].removeprefix("/"),
                context["rightFileEnd"]["line"],
                comment["content"],
                self._is_troupes(comment),
                thread["status"] not in ("active", "pending"),
            )
            for _, thread, context, comment in sorted(placed, key=lambda it: it[0])
        ]

    def summaries(self, subject):
        own = [it.body for it in self._pull_comments(self.items[subject]) if it.by_troupe]
        return [text for text in own if mark_of(text).startswith(("action:", "findings:"))]

    def _is_troupes(self, comment):
        return comment["author"]["id"] == self.users[TROUPE].id

    def _pull_comments(self, pull):
        return [
            Comment(f"{thread['id']}.{it['id']}", it["content"], self._is_troupes(it))
            for thread in pull.threads
            for it in thread["comments"]
            if it["commentType"] == "text" and not thread["threadContext"]
        ]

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

    def _follow_branches(self, by):
        self._announce_push(by)
        super()._follow_branches(by)

    def _move(self, pull, commit, by):
        self._try_merge(pull, commit)
        iteration = {"id": len(pull.iterations) + 1, "author": self.users[by].json()}
        iteration |= {"createdDate": self._now(), "sourceRefCommit": {"commitId": commit}}
        pull.iterations.append(iteration | {"reason": "push"})
        if iteration["id"] == 1:
            self._send("git.pullrequest.created", self._pull_json(pull))
        else:
            self._announce_pull(pull, by, "updated the source branch of")

    def _try_merge(self, pull, commit):
        target, status = self.git.branches()[pull.base], "succeeded"
        try:
            git(self.git.folder, "merge-tree", "--write-tree", target, commit)
        except subprocess.CalledProcessError:
            status = "conflicts"
        pull.merge = {"mergeStatus": status, "lastMergeTargetCommit": {"commitId": target}}

    def _end(self, pull, fate):
        status = {"merged": "completed", "closed": "abandoned"}[fate]
        self._set_status(pull, status, status)

    def _set_status(self, pull, status, verb):
        pull.closed = None if status == "active" else self._now()
        pull.status = status
        self._note(pull, "StatusUpdate", "StatusUpdatedBy", OWNER, Status=status.title())
        self._announce_pull(pull, OWNER, verb)

    def _pull_json(self, pull):
        return pull.merge | {
            "repository": self._repository_json(),
            "pullRequestId": pull.number,
            "status": pull.status,
            "createdBy": pull.author.json(),
            "creationDate": pull.created,
            "closedDate": pull.closed,
            "title": pull.title,
            "description": pull.body,
            "sourceRefName": pull.head_ref,
            "targetRefName": f"refs/heads/{pull.base}",
            "isDraft": pull.draft,
            "lastMergeSourceCommit": {"commitId": pull.commit},
        }

    def _announce_pull(self, pull, by, verb):
        message = f"{self.users[by].display_name} {verb} pull request {pull.number} ({pull.title})"
        self._send("git.pullrequest.updated", self._pull_json(pull), message)

    def _announce_push(self, by):
        before, now = self._announced.get(self.repository, {}), self.git.branches()
        self._announced[self.repository] = now
        updates = [
            {"name": f"refs/heads/{name}", "newObjectId": commit}
            for name, commit in now.items()
            if before.get(name) != commit
        ]
        push = {"repository": self._repository_json(), "pushedBy": self.users[by].json()}
        if updates:
            self._send("git.push", push | {"refUpdates": updates})

    # Threads

    def _new_comment(self, number, text, author, kind="text"):
        now = self._now()
        comment = {"id": number, "author": author, "content": text, "commentType": kind}
        return comment | {"publishedDate": now, "lastContentUpdatedDate": now}

    def _add_thread(self, pull, text, by, **members):
        comment = self._new_comment(1, text, self.users[by].json())
        thread = {"id": next(self._ids), "publishedDate": comment["publishedDate"]}
        thread |= {"status": "active", "threadContext": None, "comments": [comment]} | members
        pull.threads.append(thread)
        return thread

    def _add_remark(self, pull, path, line, text, by):
        context = {"filePath": f"/{path}", "rightFileStart": {"line": line, "offset": 1}}
        context["rightFileEnd"] = {"line": line, "offset": 2}
        seen = {"iterationContext": {"secondComparingIteration": len(pull.iterations)}}
        return self._add_thread(
            pull, text, by, threadContext=context, pullRequestThreadContext=seen
        )

    def _note(self, pull, kind, role, by, **facts):
        """The service notes what a person has done, in a thread that causes no webhook."""
        facts |= {"ThreadType": kind, f"{role}Identity": "1"}
        self._add_thread(
            pull,
            kind,
            by,
            status=None,
            comments=[self._new_comment(1, kind, SERVICE, "system")],
            properties={f"CodeReview{name}": {"$value": it} for name, it in facts.items()},
            identities={"1": self.users[by].json()},
        )

    def _attach_to_pull(self, pull, content):
        self.attachments["shot.png"] = content
        place = f"{self.root}/{PROJECT_ID}/_apis/git/repositories/{self.repository_guid}"
        text = f"![shot]({place}/pullRequests/{pull.number}/attachments/shot.png)"
        self._announce_thread(pull, self._add_thread(pull, text, OWNER))

    def _edit_thread(self, pull, number, text):
        thread = numbered(pull.threads, number)
        thread["comments"][0] |= {"content": text, "lastContentUpdatedDate": self._now()}
        self._announce_thread(pull, thread)

    def _announce_thread(self, pull, thread, index=0):
        url = f"{self.root}/_apis/git/repositories/{self.name}/pullRequests/{pull.number}"
        links = {"_links": {"threads": {"href": f"{url}/threads/{thread['id']}"}}}
        comment = thread["comments"][index] | links
        resource = {"comment": comment, "pullRequest": self._pull_json(pull)}
        self._send("ms.vss-code.git-pullrequest-comment-event", resource)
