"""The simulated GitLab's notes, and the diffs that they can stand on."""

import hashlib
import re

from harness.forges.base import OWNER, Comment, Remark
from harness.forges.gitlab_records import NOT_FOUND, TROUPE, checked_text, paged
from harness.forges.server import Response
from harness.waiting import until

MAX_NOTE = 1_000_000
REVIEW_GAP = 5.1  # Troupe takes a person's notes for one review if they are closer than this.
COMMITS = ("base", "start", "head")


def lines_in(diff):
    """Maps each shown line of the new file to the old file's count there, and whether it is new."""
    lines, old, new = {}, 0, 0
    for text in diff.splitlines():
        if header := re.match(r"@@ -(\d+)\S* \+(\d+)", text):
            old, new = map(int, header.groups())
        elif text.startswith("-"):
            old += 1
        elif text.startswith(("+", " ")):
            lines[new] = old, text.startswith("+")
            old, new = old + text.startswith(" "), new + 1
    return lines


def refusal(words):
    return Response(400, {"message": f"400 Bad request - Note {{{words}}}"})


class Discussions:
    """This is a part of GitLab."""

    takes_numbered_ranges = True  # Older versions turn a range's numbers into texts, and refuse it.

    # What people do

    def comment(self, subject, text, by=OWNER, internal=False):
        return str(self._post(self.items[subject], text, by, internal=internal)["id"])

    def edit_comment(self, subject, comment, text):
        note = self._note(self.items[subject], comment)
        note["body"] = text
        self._announce_note(self.items[subject], note, "update")

    def fill_thread(self, subject, texts):
        for text in texts:
            self._add_note(self.items[subject], text, OWNER)

    def review_lines(self, subject, summary, remarks, by=OWNER, at_once=False):
        """GitLab publishes the drafts one by one, and the summary as a last, ordinary note."""
        item = self.items[subject]
        own = [it for it in item.notes if it["author"]["username"] == by and not it["system"]]
        if own and not at_once:
            last = own[-1]["created_at"]
            until(lambda: self._now(self.now() - REVIEW_GAP) > last, "a pause before the review")
        version = item.versions[-1]
        commits = {f"{it}_sha": version[f"{it}_commit_sha"] for it in COMMITS}
        files = {it["new_path"]: it for it in self._diffs(commits["base_sha"], item.commit)}
        when, notes = {"created_at": self._now()}, []
        for path, line, text in remarks:
            old, is_new = lines_in(files[path]["diff"])[line]
            position = commits | {"position_type": "text", "line_range": None}
            position |= {"old_path": files[path]["old_path"], "new_path": path}
            position |= {"old_line": None if is_new else old, "new_line": line}
            notes.append(self._add_note(item, text, by, **self._thread_fields(position), **when))
        notes += [self._add_note(item, summary, by, **when)] if summary else []
        for note in notes:
            self._announce_note(item, note, "create")

    def reply_to_last_remark(self, subject, text, by=OWNER):
        item = self.items[subject]
        self._reply(item, [note for note in item.notes if "position" in note][-1], text, by)

    # What people see

    def comments(self, subject):
        return [
            Comment(str(note["id"]), note["body"], note["author"]["username"] == TROUPE)
            for note in self.items[subject].notes
            if not note["system"] and "position" not in note
        ]

    def remarks(self, subject):
        return [
            Remark(
                note["position"]["new_path"],
                note["position"]["new_line"],
                note["body"],
                note["author"]["username"] == TROUPE,
                note["resolved"],
            )
            for note in self.items[subject].notes
            if "position" in note
        ]

    def positions(self, subject):
        return [note["position"] for note in self.items[subject].notes if "position" in note]

    def summaries(self, subject):
        marks = ("<!-- troupe:action:", "<!-- troupe:findings:")
        return [it.body for it in self.comments(subject) if it.body.startswith(marks)]

    # Its records

    def _add_note(self, item, text, by, internal=False, **fields):
        number = next(self._ids)
        note = {"id": number, "type": None, "body": text, "author": self.users[by].json()}
        note |= {"created_at": self._now(), "system": False, "resolvable": False}
        note |= {"internal": internal, "confidential": internal}
        note["discussion"] = hashlib.sha1(str(number).encode()).hexdigest()
        item.notes.append(note := note | fields)
        self._touch(item)
        return note

    def _thread_fields(self, position):
        fields = {"type": "DiscussionNote", "resolvable": True, "resolved": False}
        return fields | ({"type": "DiffNote", "position": position} if position else {})

    def _post(self, item, text, by, **fields):
        note = self._add_note(item, text, by, **fields)
        self._announce_note(item, note, "create")
        return note

    def _reply(self, item, first, text, by):
        fields = self._thread_fields(first.get("position"))
        fields |= {"discussion": first["discussion"], "resolved": first["resolved"]}
        return self._post(item, text, by, **fields)

    def _note(self, item, number):
        return next((note for note in item.notes if note["id"] == int(number)), None)

    def _diffs(self, base, head):
        diffs = []
        for entry in self._git_says("diff", "-M", "--name-status", base, head).splitlines():
            _, *paths = entry.split("\t")
            text = self._git_says("diff", "-M", base, head, "--", *paths)
            hunks = "" if paths[-1] in self.large_files else "".join(text.partition("\n@@")[1:])
            diffs.append({"old_path": paths[0], "new_path": paths[-1], "diff": hunks[1:] + "\n"})
        return diffs

    # What Troupe meets

    def _answer_notes(self, request, item, path):
        discussions = {}
        for note in list(item.notes):
            shown = {key: value for key, value in note.items() if key != "discussion"}
            discussions.setdefault(note["discussion"], []).append(shown)
        text = request.body and "body" in request.json() and request.json()["body"]
        text = text and checked_text(text, MAX_NOTE)
        match request.method, *path:
            case "GET", "notes":
                notes = [note for notes in discussions.values() for note in notes]
                return paged(request, sorted(notes, key=lambda note: note["id"]))
            case "POST", "notes":
                return Response(201, self._post(item, text, TROUPE))
            case "PUT", "notes", number:
                if not self._note(item, number):
                    return NOT_FOUND
                self.edit_comment(item.subject, number, text)
                return Response(200, self._note(item, number))
            case "GET", "discussions":
                assert "sort" not in request.query, "this list cannot be sorted"
                listed = [{"id": key, "notes": notes} for key, notes in discussions.items()]
                return paged(request, listed, sort="asc")
            case "POST", "discussions":
                return self._start_discussion(item, text, request.json().get("position"))
            case _, "discussions", key, *rest:
                notes = [note for note in item.notes if note["discussion"] == key]
                return self._answer_discussion(request, item, notes, rest, text)
        raise AssertionError("no such call")

    def _answer_discussion(self, request, item, notes, path, text):
        if not notes:
            return NOT_FOUND
        match request.method, *path:
            case "POST", "notes":
                return Response(201, self._reply(item, notes[0], text, TROUPE))
            case ("PUT",):
                assert notes[0]["resolvable"], "only a thread can be resolved"
                for note in notes:
                    note["resolved"] = request.json()["resolved"]
                return Response(200, {"id": notes[0]["discussion"], "notes": notes})
        raise AssertionError("no such call")

    def _start_discussion(self, item, text, position):
        if position and (refused := self._check_position(item, position)):
            return refused
        note = self._post(item, text, TROUPE, **self._thread_fields(position))
        return Response(201, {"id": note["discussion"], "notes": [note]})

    def _check_position(self, item, position):
        """Returns a refusal that is no fault of Troupe's. Any other fault is a complaint."""
        assert position["position_type"] == "text" and not item.is_version_late
        assert all(position[f"{it}_sha"] for it in COMMITS), "the position is incomplete"
        path = position["new_path"]
        if path in self.large_files:
            return refusal(':line_code=>["can\'t be blank", "must be a valid line code"]')
        if "line_range" in position and not self.takes_numbered_ranges:
            return refusal(':position=>["must be a valid json schema"]')
        diffs = self._diffs(position["base_sha"], position["head_sha"])
        (file,) = [it for it in diffs if it["new_path"] == path]
        assert position["old_path"] == file["old_path"], "the file had another name"
        lines = lines_in(file["diff"])
        for end in [position, *position.get("line_range", {}).values()]:
            old, is_new = lines[end["new_line"]]
            assert end.get("old_line") == (None if is_new else old), end
            if end is not position:
                code = f"{hashlib.sha1(path.encode()).hexdigest()}_{old}_{end['new_line']}"
                assert (end["line_code"], end["type"]) == (code, "new" if is_new else "old"), end
        return None
