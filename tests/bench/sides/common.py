import contextlib
import functools
import os
import re
import subprocess
import tempfile
from pathlib import Path

from harness import processes

SLOTS = 4
SECRET = "a secret of the benchmark"


@functools.cache
def _all_scratch():
    """The folder is removed only at exit, since ext4 can be slow to make files where it has just
    removed many."""
    processes.adopt_orphans()
    folder = tempfile.TemporaryDirectory(prefix="troupe-bench-", dir="/var/tmp")  # /tmp may be RAM.
    # This makes ext4 place each round afresh, away from what other programs have just removed.
    subprocess.run(["chattr", "+T", folder.name], capture_output=True, check=False)
    return folder


@contextlib.contextmanager
def scratch_folder():
    """What was started inside the block ends with it, and leaves the disk nothing to write."""
    try:
        yield Path(tempfile.mkdtemp(dir=_all_scratch().name))
    finally:
        processes.end_descendants()
        os.sync()


def kilobytes(pid, field):
    return int(re.search(rf"^{field}:\s*(\d+)", Path(f"/proc/{pid}/status").read_text(), re.M)[1])


def processor_seconds(pid):
    """Counts the present threads of a process and of its children, as PostgreSQL has them."""
    children = Path(f"/proc/{pid}/task/{pid}/children").read_text().split()
    total = 0
    for one in (pid, *children):
        for file in Path(f"/proc/{one}").glob("task/*/schedstat"):
            with contextlib.suppress(OSError):
                total += int(file.read_text().split()[0])
    return total / 1e9
