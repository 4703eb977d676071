"""Judges what a run did to a folder. It knows the folder before the run, the result of running the
script directly and what the user did meanwhile, and it follows tokens. It merges nothing."""

from dataclasses import dataclass
from difflib import SequenceMatcher
from functools import cached_property

from properties.scripts import Job
from properties.trees import (
    TOKEN,
    all_tokens,
    are_nested,
    differing,
    is_ignored,
    is_within,
    require,
    tokens,
    written_by,
)


def text_of(file):
    return file and file.text


def hunks(old, new):
    """Returns the range of old lines and the new lines of each change."""
    before, after = old.text.splitlines(), new.text.splitlines()
    operations = SequenceMatcher(None, before, after, autojunk=False).get_opcodes()
    return {(a, b, tuple(after[c:d])) for kind, a, b, c, d in operations if kind != "equal"}


def names(listed, path):
    """Whether a list in the record names the path, or a folder above it."""
    return any(is_within(path, entry) for entry in listed)


@dataclass
class FolderRules:
    job: Job
    committed: dict  # The files of HEAD when the run began.
    start: dict  # The folder when the run began.
    direct: dict  # The folder after the script was run in it directly.
    tracked: set  # The paths in the index, before or after that.
    users: dict  # The folder as the user had it when the job ended.

    # These say what the rules leave open.

    @cached_property
    def changed(self):
        return differing(self.start, self.direct)

    @cached_property
    def ignored(self):
        """Returns the job's changes that a folder does not get."""
        trees = (self.start, self.direct)
        return {p for p in self.changed - self.tracked if all(is_ignored(p, t) for t in trees)}

    @cached_property
    def once_ignored(self):
        """Returns the user's ignored files that the job changed, and that its own rules do not
        ignore."""
        existing = (self.changed & set(self.start)) - self.tracked - self.ignored
        return {path for path in existing if is_ignored(path, self.start)}

    def is_dropped(self, path):
        """Whether the job's version lacks uncommitted work, which git may have taken away."""
        committed, start, direct = (t.get(path) for t in (self.committed, self.start, self.direct))
        if text_of(start) == text_of(committed):
            return False
        if committed and text_of(direct) == text_of(committed):
            return True
        lacking = tokens(start) - tokens(committed) - tokens(direct)
        returned = (tokens(committed) - tokens(start)) & tokens(direct)
        return self.job.ran_overwriting_git and bool(
            lacking or returned or (start is None) != (direct is None)
        )

    @cached_property
    def dropped(self):
        return set(filter(self.is_dropped, self.changed))

    def is_mergeable(self, path):
        """Whether an unchanged line lies between each of the user's changes and the job's."""
        committed, start, direct = (t.get(path) for t in (self.committed, self.start, self.direct))
        if not all(file and file.kind != "link" for file in (committed, start, direct)):
            return False
        users, jobs = hunks(committed, start), hunks(committed, direct)
        return not any(a <= d and c <= b for a, b, _ in users for c, d, _ in jobs - users)

    def is_taken_back(self, path):
        return text_of(self.direct.get(path)) == text_of(self.committed.get(path))

    def is_move(self, source, target):
        old, new = self.start.get(source), self.direct.get(target)
        if source == target or not old or not new:
            return False
        return old == new or bool(set(old.text.splitlines()) & set(new.text.splitlines()))

    def with_partners(self, paths):
        """Adds the other side of each move, and what stands in the place of a path's folder."""
        found = set(paths)
        while more := {
            other
            for path in found
            for other in self.changed - found
            if self.is_move(path, other) or self.is_move(other, path) or are_nested(path, other)
        }:
            found |= more
        return found

    @cached_property
    def moved_ignored(self):
        """Returns the ignored paths that are one side of a move, and may go with the other."""
        return self.ignored & self.with_partners(self.changed - self.ignored)

    @cached_property
    def may_be_withheld(self):
        whole = {p for p in self.dropped if self.is_taken_back(p) or not self.is_mergeable(p)}
        return self.with_partners(whole | self.ignored | self.once_ignored)

    @cached_property
    def changed_by_both(self):
        by_user = differing(self.start, self.users)
        gone = {p.rpartition("/")[0] for p in by_user if p not in self.users} - {""}
        gone = {folder for folder in gone if not any(is_within(p, folder) for p in self.users)}
        paths = self.changed - self.ignored | self.moved_ignored
        return {p for p in paths if any(are_nested(p, other) for other in by_user | gone)}

    @cached_property
    def unclear(self):
        """Returns the paths at which nothing tells the job's own edit from what git did."""
        unclear = {p for p in self.dropped if not self.is_mergeable(p)}
        unclear -= {p for p in unclear if self.is_taken_back(p)}
        # After such a command, an edit of uncommitted work may stand on the committed file instead.
        if self.job.ran_overwriting_git:
            uncommitted = differing(self.committed, self.start) & self.changed
            unclear |= {path for path in uncommitted if not self.is_mergeable(path)}
        return unclear

    @cached_property
    def may_conflict(self):
        staying = self.may_be_withheld & set(self.users)
        arriving = (self.changed - self.ignored) & set(self.direct)
        in_the_way = {p for p in staying for new in arriving if p != new and are_nested(p, new)}
        return self.with_partners(self.unclear | in_the_way) | self.changed_by_both

    # The checks

    def check_conflict(self, changes, result):
        require(result == self.users, f"a conflict changed {differing(result, self.users)}")
        for path in changes["conflicts"]:
            allowed = any(are_nested(path, other) for other in self.may_conflict)
            require(allowed, f"{path} is a conflict for no reason")

    def check_arrival(self, changes, result):
        self.check_users_lines(result)
        for path in changes["withheld"]:
            allowed = any(is_within(other, path) for other in self.may_be_withheld)
            require(allowed, f"{path} is withheld for no reason")
        for path in sorted(self.start | self.direct | self.users | result):
            self.check_path(path, result.get(path), names(changes["withheld"], path))
        unlisted = differing(self.users, result) - set(changes["files"])
        require(not unlisted, f"the record does not list {unlisted}")

    def check_users_lines(self, result):
        had, has = all_tokens(self.users), all_tokens(result)
        lost = (written_by("u", had) - self.job.removed_by_hand | written_by("m", had)) - has
        require(not lost, f"LOSS of the user's lines {sorted(lost)}")
        # A file that is back in its place was copied, and an ignored copy does not arrive.
        in_place = tokens(*(self.start[path] for path in self.start.keys() & self.direct.keys()))
        only_ignored = all_tokens(self.direct) - tokens(
            *(file for path, file in self.direct.items() if path not in self.ignored)
        )
        kept = all_tokens(self.start) & all_tokens(self.direct) - (in_place & only_ignored)
        halved = (had & kept) - has
        require(not halved, f"LOSS of {sorted(halved)}, which both the user and the job kept")

    def check_path(self, path, got, is_withheld):
        start, direct, users = (t.get(path) for t in (self.start, self.direct, self.users))
        if path not in self.changed or is_withheld:
            allowed = [users]
        elif path in self.ignored:
            may_arrive = path in self.moved_ignored or path in self.job.forced
            allowed = [users, direct] if may_arrive else [users]
        elif path in self.once_ignored and direct is None and got == users:
            return None  # To leave the user's file is no loss.
        elif users != start:
            require(users == direct or path in self.dropped, f"{path} should be a conflict")
            require(not written_by("j", tokens(direct) - tokens(got)), f"LOSS of work in {path}")
            allowed = [users]
        elif path in self.dropped:
            return self.check_merged(path, got)
        else:
            allowed = [direct]
        loss = "LOSS: " if written_by("j", tokens(direct) - tokens(got)) else ""
        return require(got in allowed, f"{loss}{path} is {got}, and should be one of {allowed}")

    def check_merged(self, path, got):
        """The file must have the job's changes and the user's, each once and in their order."""
        versions = [t.get(path) for t in (self.committed, self.start, self.direct)]
        committed, start, direct = map(tokens, versions)
        wanted = (direct - (committed - start)) | (start - committed)
        optional = self.job.removed_by_hand | all_tokens(self.direct) - direct
        require(not wanted - optional - tokens(got), f"LOSS: {path} is {got}, and lacks lines")
        # The job's own resolution of a conflict may bring back a line that the user had replaced.
        is_resolution = got == versions[2] and not self.is_mergeable(path) and start - committed
        returned = tokens(got) - wanted
        require(is_resolution or not returned, f"{path} is {got}, with lines that were removed")
        if self.is_mergeable(path):
            require(got and got.kind == versions[2].kind, f"{path} has lost the job's mode")
            lines = TOKEN.findall(got.text)
            for version in versions[1:]:
                own = TOKEN.findall(version.text)
                if len(own) == len(set(own)):  # Resolving a merge can double a line.
                    in_order = [t for t in lines if t in own] == [t for t in own if t in lines]
                    require(in_order, f"{path} is {got}, with lines doubled or out of order")

    def missing_work(self, result):
        """Returns the job's lines that count, but are not in the folder."""
        made = tokens(*(self.direct.get(path) for path in self.changed - self.ignored))
        return written_by("j", made) - all_tokens(result)
