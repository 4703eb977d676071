import contextlib
import os
import re
import tempfile
from pathlib import Path

from harness import processes

SLOTS = 4
SECRET = "a secret of the benchmark"


@contextlib.contextmanager
def scratch_folder():
    """What was started inside the block ends with it, and leaves the disk nothing to write."""
    processes.adopt_orphans()
    with tempfile.TemporaryDirectory(prefix="troupe-bench-") as folder:
        try:
            yield Path(folder)
        finally:
            processes.end_descendants()
    os.sync()


def kilobytes(pid, field):
    return int(re.search(rf"^{field}:\s*(\d+)", Path(f"/proc/{pid}/status").read_text(), re.M)[1])
