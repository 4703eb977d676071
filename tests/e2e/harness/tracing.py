"""Runs strace on a test's own node, to see its system calls or to make one fail."""

import re
import shutil
import subprocess
from contextlib import contextmanager
from pathlib import Path
from unittest import SkipTest

from harness.waiting import TIMEOUT, until


@contextmanager
def traced(troupe, *options):
    """Yields the file of the calls that the node, and all that it starts from now on, make."""
    if not shutil.which("strace"):
        raise SkipTest("strace is missing")
    calls, pid = troupe.node_log.with_name("calls"), troupe.node.pid
    command = ["strace", "-f", "--quiet=all", "-y", "-o", calls, *options, "-p", str(pid)]
    tracer = subprocess.Popen(command)

    def is_attached():
        if tracer.poll() is not None:
            raise SkipTest("this machine lets no process trace another")
        threads = Path(f"/proc/{pid}/task").glob("*/status")
        return all(re.search(r"TracerPid:\s+[1-9]", thread.read_text()) for thread in threads)

    try:
        until(is_attached, "strace to attach")
        yield calls
    finally:
        tracer.kill()  # If it were asked to end, it would wait for a stopped child of vfork.
        tracer.wait(TIMEOUT)
