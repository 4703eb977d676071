"""GitHub's reviews, their remarks on lines, and the part of GraphQL that knows about threads."""

import difflib
import re
from dataclasses import dataclass

from harness.forges.base import OWNER, Remark
from harness.forges.github_history import EDITS_QUERY
from harness.forges.github_records import NOT_FOUND, checked_text, invalid
from harness.forges.server import Response
from harness.repository import git

STATES = {"COMMENT": "commented", "APPROVE": "approved", "REQUEST_CHANGES": "changes_requested"}
REMARK_KEYS = {"path", "body", "line", "side", "start_line", "start_side"}
# The driver's two documents, which agree with GitHub's published schema.
THREADS_QUERY = """
    query($owner: String!, $name: String!, $number: Int!, $before: String) {
      repository(owner: $owner, name: $name) { pullRequest(number: $number) {
        reviewThreads(last: 100, before: $before) {
          pageInfo { hasPreviousPage startCursor }
          nodes { id isResolved comments(first: 1) { nodes { fullDatabaseId } } } } } } }"""
RESOLVE_MUTATION = """
    mutation($thread: ID!) {
      resolveReviewThread(input: {threadId: $thread}) { thread { isResolved } } }"""
PULL_ID_QUERY = """
    query($owner: String!, $name: String!, $number: Int!) {
      repository(owner: $owner, name: $name) { pullRequest(number: $number) { id } } }"""
READY_MUTATION = """
    mutation($pull: ID!) {
      markPullRequestReadyForReview(input: {pullRequestId: $pull}) { pullRequest { isDraft } } }"""


@dataclass
class Thread:
    node: str
    path: str
    line: int
    start_line: int
    commit: str
    hunk: str
    first: int = None  # The id of its first remark.
    resolved: bool = False


def unprocessable(message):
    return Response(422, {"message": "Unprocessable Entity", "errors": [message]})


def graphql_error(kind, message):
    return Response(200, {"data": None, "errors": [{"type": kind, "message": message}]})


class Reviews:
    """A part of the class GitHub."""

    has_graphql = True  # A proxy may not pass it on.
    hidden_diffs = ()  # The files whose diff is too large for GitHub to show.
    announces_remarks_first = False  # GitHub keeps no order among a review's deliveries.

    # What people do

    def review(self, subject, state, text, by=OWNER):
        self._submit(self.items[subject.number], state, text, [], by)

    def review_lines(self, subject, summary, remarks, by=OWNER, state="commented"):
        item = self.items[subject.number]
        placed = [(self._start_thread(item, item.commit, *it[:2]), it[2]) for it in remarks]
        assert all(thread for thread, _ in placed), "a line is outside the diff"
        self._submit(item, state, summary, placed, by)

    def comment_on_a_line(self, subject, text):
        """Makes a single remark on the first line of the first file."""
        item = self.items[subject.number]
        changed = git(self.git.folder, "diff", "--name-only", f"{item.base}...{item.commit}")
        self.review_lines(subject, "", [(changed.splitlines()[0], 1, text)])

    def reply_in_thread(self, subject, text, by=OWNER):
        """Answers the first thread."""
        item = self.items[subject.number]
        self._submit(item, "commented", "", [(item.threads[0], text)], by)

    # What people see

    def remarks(self, subject):
        return [
            Remark(at.path, at.line, it["body"], it["user"]["login"] == self.bot, at.resolved)
            for at, it in self.items[subject.number].remarks
        ]

    def summaries(self, subject):
        own = [it for it in self.items[subject.number].reviews if it["user"]["login"] == self.bot]
        return [review["body"] for review in own if review["body"]]

    # Its records

    def _hunks(self, item, commit, path):
        """Maps each line that the diff shows of the new file to its hunk, up to that line."""
        if (item.base, commit, path) not in self._diffs:
            diff = git(self.git.folder, "diff", f"{item.base}...{commit}", "--", path)
            hunks = self._diffs[item.base, commit, path] = {}
            for hunk in re.split(r"(?m)^(?=@@ )", diff)[1:]:
                number, rows = int(re.search(r"\+(\d+)", hunk)[1]), hunk.splitlines()
                for count, row in enumerate(rows, 1):
                    if row.startswith((" ", "+")):
                        hunks[number], number = "\n".join(rows[:count]), number + 1
        return {} if path in self.hidden_diffs else self._diffs[item.base, commit, path]

    def _start_thread(self, item, commit, path, line, start_line=None):
        """Returns None unless the lines are in one hunk of the diff."""
        hunks = self._hunks(item, commit, path)
        start = hunks.get(start_line or line)
        if line not in hunks or not start or not hunks[line].startswith(start):
            return None
        return Thread(f"PRRT_{next(self._ids)}", path, line, start_line, commit, hunks[line])

    def _submit(self, item, state, text, placed, by):
        """A review has one delivery, and each of its remarks another."""
        self._touch(item.subject)
        review = {"id": next(self._ids), "body": text, "user": self.users[by]}
        review |= {"state": state.upper(), "submitted_at": item.updated}
        made = []
        for thread, body in placed:
            remark = {"id": next(self._remark_ids), "pull_request_review_id": review["id"]}
            remark |= {"body": body, "user": self.users[by], "created_at": item.updated}
            if thread.first:
                remark["in_reply_to_id"] = thread.first
            else:
                thread.first = remark["id"]
                item.threads.append(thread)
            made.append((thread, remark))
        item.reviews.append(review)
        item.remarks += made

        sent = review | {"state": state, "body": text or None}  # Only webhooks use lower case.
        events = [("pull_request_review", "submitted", {"review": sent})]
        events += [
            ("pull_request_review_comment", "created", {"comment": self._as_remark(item, *it)})
            for it in made
        ]
        for event, action, parts in events[::-1] if self.announces_remarks_first else events:
            self._send(event, action, by, pull_request=self._as_pull(item), **parts)
        return review

    def _present_line(self, item, thread, line):
        """Follows a line through later pushes. It is None once it has been changed."""
        if line is None or thread.commit == item.commit:
            return line
        then, now = (
            git(self.git.folder, "show", f"{commit}:{thread.path}").splitlines()
            for commit in (thread.commit, item.commit)
        )
        blocks = difflib.SequenceMatcher(None, then, now).get_matching_blocks()
        return next((line - old + new for old, new, size in blocks if 0 < line - old <= size), None)

    def _as_remark(self, item, thread, remark):
        line = self._present_line(item, thread, thread.line)
        present = {"line": line} if line else {}  # The API description allows no null here.
        return (
            remark
            | present
            | {
                "path": thread.path,
                "diff_hunk": thread.hunk,
                "subject_type": "line",
                "side": "RIGHT",
                "start_side": thread.start_line and "RIGHT",
                "start_line": line and self._present_line(item, thread, thread.start_line),
                "original_line": thread.line,
                "original_start_line": thread.start_line,
            }
        )

    # What Troupe meets

    def _answer_reviews(self, request, item, path):
        match request.method, *path:
            case "GET", "reviews":
                return self._paged(request, item.reviews)
            case "GET", "reviews", number:
                found = [it for it in item.reviews if it["id"] == int(number)]
                return Response(200, found[0]) if found else NOT_FOUND
            case "POST", "reviews":
                return self._create_review(item, request.json())
            case "GET", "comments":
                return self._paged(request, [self._as_remark(item, *it) for it in item.remarks])
            case "POST", "comments":
                return self._create_reply(item, request.json())
        raise AssertionError("no such call")

    def _create_review(self, item, order):
        assert {"event", "body"} <= set(order) <= {"event", "body", "commit_id", "comments"}, order
        if order["event"] != "COMMENT" and item.author["login"] == self.bot:
            return unprocessable("Can not approve your own pull request")
        commit = order.get("commit_id", item.commit)
        if commit not in git(self.git.folder, "rev-list", item.commit).split():
            return unprocessable("The commitOID is not part of the pull request")
        placed = []
        for it in order.get("comments", []):
            assert set(it) <= REMARK_KEYS and it["side"] == "RIGHT", it
            start = it.get("start_line")
            assert start is None or (start < it["line"] and it["start_side"] == "RIGHT"), it
            if not (thread := self._start_thread(item, commit, it["path"], it["line"], start)):
                return unprocessable("Line could not be resolved")
            placed.append((thread, checked_text(it["body"])))
        summary = checked_text(order["body"])
        return Response(200, self._submit(item, STATES[order["event"]], summary, placed, self.bot))

    def _create_reply(self, item, order):
        found = [it for it in item.threads if it.first == order["in_reply_to"]]
        if not found:
            return invalid("in_reply_to is invalid")
        self._submit(item, "commented", "", [(found[0], checked_text(order["body"]))], self.bot)
        return Response(201, self._as_remark(item, *item.remarks[-1]))

    def _answer_graphql(self, token, order):
        if not self.has_graphql:
            return NOT_FOUND
        words, given = order["query"].split(), order["variables"]
        reached = [it for it in self.siblings if self.reaches(token, it.repository)]
        if words == RESOLVE_MUTATION.split():
            threads = (it for forge in reached for pull in forge._pulls() for it in pull.threads)
            if not (thread := next((it for it in threads if it.node == given["thread"]), None)):
                return graphql_error("NOT_FOUND", "Could not resolve to a node")
            thread.resolved = True
            return Response(
                200, {"data": {"resolveReviewThread": {"thread": {"isResolved": True}}}}
            )
        if words == READY_MUTATION.split():
            repository, number = given["pull"].removeprefix("PR_").split("#")
            forge = self._sibling(repository)
            forge._end_draft(forge.items[int(number)], self.bot)
            ready = {"markPullRequestReadyForReview": {"pullRequest": {"isDraft": False}}}
            return Response(200, {"data": ready})
        queries = (THREADS_QUERY, EDITS_QUERY, PULL_ID_QUERY)
        assert words in [query.split() for query in queries], "no such query"
        forge = self._sibling(f"{given['owner']}/{given['name']}")
        if forge not in reached or given["number"] not in forge.items:
            return graphql_error("NOT_FOUND", "Could not resolve to a PullRequest")
        if words == PULL_ID_QUERY.split():
            pull = {"id": f"PR_{forge.repository}#{given['number']}"}
            return Response(200, {"data": {"repository": {"pullRequest": pull}}})
        if words == EDITS_QUERY.split():
            edits = self._edits_of(forge.items[given["number"]])
            return Response(200, {"data": {"repository": {"issueOrPullRequest": edits}}})
        threads = forge.items[given["number"]].threads
        end = int(given.get("before", len(threads)))
        start = max(end - self.page_size, 0)
        nodes = [
            {
                "id": it.node,
                "isResolved": it.resolved,
                "comments": {"nodes": [{"fullDatabaseId": str(it.first)}]},
            }
            for it in threads[start:end]
        ]
        info = {"hasPreviousPage": start > 0, "startCursor": str(start) if nodes else None}
        pull = {"reviewThreads": {"pageInfo": info, "nodes": nodes}}
        return Response(200, {"data": {"repository": {"pullRequest": pull}}})
