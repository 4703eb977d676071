"""Reads folders and commits as plain values. Each line of a file is a token that is written only
once, so a token shows where a line came from and where it went."""

import os
import re
import stat
import subprocess
from dataclasses import dataclass

from harness.repository import git

# The letter says who wrote the line: a commit, the other branch, the user before the run, the
# user meanwhile, or the job.
TOKEN = re.compile(r"\b[cbumj]\d+x\b")


@dataclass(frozen=True)
class File:
    kind: str  # It is plain, program or link.
    text: str


def read_folder(folder):
    """Returns each File outside .git, by its path."""
    files = {}
    for path, status in walk(folder):
        if stat.S_ISLNK(status.st_mode):
            files[path] = File("link", str((folder / path).readlink()))
        elif stat.S_ISREG(status.st_mode):
            kind = "program" if status.st_mode & stat.S_IXUSR else "plain"
            files[path] = File(kind, (folder / path).read_text())
    return files


def walk(folder, prefix=""):
    for entry in sorted(os.scandir(folder), key=lambda entry: entry.name):
        if entry.name != ".git":
            yield prefix + entry.name, entry.stat(follow_symlinks=False)
            if entry.is_dir(follow_symlinks=False):
                yield from walk(entry.path, f"{prefix}{entry.name}/")


def read_details(folder):
    """Returns what `undo` restores besides contents: folders, modes, owners and files' times."""
    return {
        path: (s.st_mode, s.st_uid, s.st_gid, s.st_mtime_ns if stat.S_ISREG(s.st_mode) else None)
        for path, s in walk(folder)
    }


def read_tree(repository, revision):
    """Returns each File of a commit or tree, by its path."""
    rows = [row.split(None, 3) for row in git(repository, "ls-tree", "-r", revision).splitlines()]
    output = subprocess.check_output(
        ["git", "-C", repository, "cat-file", "--batch=\t"],
        input="".join(f"{row[2]}\n" for row in rows),
        env={"PATH": "/usr/bin:/bin"},
        text=True,
    )
    kinds = {"100644": "plain", "100755": "program", "120000": "link"}
    texts = [text[:-1] for text in output.split("\t\n")[1:]]  # No file holds a tab.
    return {row[3]: File(kinds[row[0]], text) for row, text in zip(rows, texts, strict=True)}


def tokens(*files):
    """Returns the tokens in these files, any of which may be None."""
    return {t for file in files if file and file.kind != "link" for t in TOKEN.findall(file.text)}


def all_tokens(tree):
    return tokens(*tree.values())


def written_by(letters, found):
    return {token for token in found if token[0] in letters}


def differing(one, other):
    return {path for path in one | other if one.get(path) != other.get(path)}


def is_ignored(path, tree):
    """Knows the two kinds of rule that scripts write: `NAME/` and `*.SUFFIX`."""
    rules = tree[".gitignore"].text.split() if ".gitignore" in tree else []
    *folders, name = path.split("/")
    return any(f"{folder}/" in rules for folder in folders) or any(
        part.endswith(rule[1:]) for rule in rules if rule[0] == "*" for part in [*folders, name]
    )


def is_within(path, other):
    return f"{path}/".startswith(other.rstrip("/") + "/")


def are_nested(path, other):
    return is_within(path.rstrip("/"), other) or is_within(other.rstrip("/"), path)


def require(condition, complaint):
    if not condition:
        raise AssertionError(complaint)
