"""Defines the job of the load, and the files that a series of such jobs has to leave."""

EDITED, ADDED, MOVED = range(12), range(8), range(4)


def _words(numbers):
    return " ".join(map(str, numbers))


# A job signs each file with its run's id: it edits some, replaces a folder, and renames others. It
# also logs a digest of the files that it found, and of those that it left.
START = f"""digest() {{ grep -rs '' edited added-* moved | sort | cksum; }}
note start "$PF_WORKER_ATTEMPT"
note found "$(digest)"
rm -rf added-*
mkdir -p edited moved "added-$PF_TASK_ID/inner"
for n in {_words(EDITED)}; do echo "$PF_TASK_ID" >>"edited/$n"; done
for n in {_words(ADDED)}; do echo "$PF_TASK_ID" >"added-$PF_TASK_ID/inner/$n"; done
for file in moved/*; do [ ! -e "$file" ] || mv "$file" "${{file%.*}}.$PF_TASK_ID"; done
report "$PF_TASK_ID"
note left "$(digest)"
"""
COMMIT = "git add --all && git -c user.name=Job -c user.email=job@example.org commit -qm Sign\n"


def script(more="", code=0):
    return f'{START}{more}note end "$PF_WORKER_ATTEMPT {code}"\nexit {code}'


def files_after(runs):
    """Returns each file's text, once the changes of these runs have arrived in this order."""
    signatures = ["user", *runs]
    last = signatures[-1]
    return (
        {f"edited/{n}": "".join(f"{it}\n" for it in signatures) for n in EDITED}
        | {f"added-{last}/inner/{n}": f"{last}\n" for n in ADDED}
        | {f"moved/{n}.{last}": f"This is file {n}.\n" for n in MOVED}
    )


def files_in(folder):
    """An empty folder is listed too, since no job leaves one."""
    entries = [entry for top in folder.iterdir() if top.name != ".git" for entry in _tree(top)]
    return {
        str(entry.relative_to(folder)): entry.read_text() if entry.is_file() else None
        for entry in entries
        if entry.is_file() or not any(entry.iterdir())
    }


def _tree(top):
    return [top, *top.rglob("*")]


def difference(found, due):
    """Returns an empty text if there is none."""
    paths = sorted(
        path for path in found.keys() | due.keys() if found.get(path, 0) != due.get(path, 0)
    )
    if not paths:
        return ""
    first = paths[0]
    return f"{len(paths)} files differ: {first} has {found.get(first)!r}, not {due.get(first)!r}"


def authors(family):
    """Returns the ids of a family's runs, in the order of their work."""
    return [run["id"] for run in sorted(family, key=lambda run: run["role"] != "root")]


def is_due(family):
    """Whether a family's changes have to arrive. A reboot before the verdict holds them back."""
    return all(
        run["state"] == "completed" and "may have torn" not in (run["message"] or "")
        for run in family
    )
