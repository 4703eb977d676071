"""What GitHub tells about the past: timelines, pushes, edits, and where things have moved."""

from dataclasses import replace

from harness.forges.base import OWNER, STRANGER
from harness.forges.github_records import NOT_FOUND, error

FORK = f"{STRANGER}/widgets"
LIST_LAG, TIMELINE_LAG = 0.7, 1.7  # In a storm, a deed shows this many seconds late.
EDITS_QUERY = """
    query($owner: String!, $name: String!, $number: Int!) {
      repository(owner: $owner, name: $name) { issueOrPullRequest(number: $number) {
        ... on Comment {
          lastEditedAt editor { ...who }
          userContentEdits(first: 100) { nodes { editedAt editor { ...who } } } } } } }
    fragment who on Actor {
      __typename login ... on User { databaseId } ... on Bot { databaseId } }"""


def as_actor(user):
    login = user["login"].removesuffix("[bot]")
    return {"__typename": user["type"], "login": login, "databaseId": user["id"]}


class History:
    """A part of the class GitHub."""

    is_fork_hidden = False  # Troupe's token cannot read the stranger's fork.

    # What people do

    def edit_text(self, subject, body, by=OWNER):
        item = self.items[subject.number]
        item.body = body
        item.edits.append((self._now(), self.users[by]))
        self._announce(self._touch(subject), "edited", by)

    def retitle(self, subject, title, by=OWNER):
        item = self._touch(subject)
        self._note(item, "renamed", by, rename={"from": item.title, "to": title})
        item.title = title

    def rename_repository(self, name):
        self._former_names.append(self.repository)
        self.repository = f"{self.owner}/{name}"

    def transfer(self, subject, sibling):
        """Returns the issue's Subject in that repository, where its comments have new ids."""
        with self.lock:
            item = self.items.pop(subject.number)
            comments = [it | {"id": next(self._ids)} for it in item.comments]
            moved = replace(item, number=sibling._next_number(), comments=comments)
            sibling.items[moved.number] = moved
            self._transferred[subject.number] = sibling, moved.number
        return moved.subject

    # Its records

    def _note(self, item, event, by, **fields):
        entry = {"id": next(self._ids), "event": event, "actor": self.users[by]}
        item.timeline.append((self.now(), entry | {"created_at": item.updated} | fields))

    def _as_activity(self, branch, before, after, by):
        kind = "push" if before and after else "branch_creation" if after else "branch_deletion"
        return {
            "id": next(self._ids),
            "ref": f"refs/heads/{branch}",
            "after": after or "0" * 40,
            "activity_type": kind,
            "actor": self.users[by],
            "timestamp": self._now(),
        }

    def _as_fork(self):
        return {"full_name": FORK, "pushed_at": self._fork_activity[-1]["timestamp"]}

    # What Troupe meets

    def _shows(self, deed_time, lag):
        return not self.storm or deed_time <= self.now() - lag

    def _updated_since(self, items, since):
        return [it for it in items if it.updated > since and self._shows(it.touched, LIST_LAG)]

    def _answer_timeline(self, request, item):
        shown = [entry for at, entry in list(item.timeline) if self._shows(at, TIMELINE_LAG)]
        return self._paged(request, shown)

    def _answer_activity(self, request, activity):
        return self._paged(
            request, [it for it in activity if it["ref"] == request.query["ref"]][::-1]
        )

    def _answer_fork(self, request):
        is_hidden = self.is_fork_hidden
        return NOT_FOUND if is_hidden else self._answer_activity(request, self._fork_activity)

    @staticmethod
    def _edits_of(item):
        """The list has the newest first, and ends with the first text."""
        versions = [(item.created, item.author), *item.edits] if item.edits else []
        nodes = [{"editedAt": at, "editor": as_actor(user)} for at, user in reversed(versions)]
        last = nodes[0] if nodes else {}
        return {
            "lastEditedAt": last.get("editedAt"),
            "editor": last.get("editor"),
            "userContentEdits": {"nodes": nodes},
        }

    def _redirect(self, request, path):
        """Leads to a path in this repository, which is named by its id."""
        address = "/".join(
            [f"{self.server.url}{self.api}/repositories/{self.repository_id}", *path]
        )
        address += f"?{request.query_text}" if request.query_text else ""
        if request.method == "GET":
            return error(301, "Moved Permanently", {"Location": address})
        return error(307, "Moved Permanently", {"Location": address})
