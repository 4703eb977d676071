"""Finds and ends the processes that this one started, and no others."""

import contextlib
import os
import re
import signal
from pathlib import Path

from harness import libc
from harness.waiting import until

PR_SET_CHILD_SUBREAPER = 36


def adopt_orphans():
    """Keeps keepers and background nodes among our descendants, although they detach."""
    libc.call("prctl", PR_SET_CHILD_SUBREAPER, 1, 0, 0, 0)


def _parent_if_alive(pid):
    try:
        state, parent = Path(f"/proc/{pid}/stat").read_bytes().rpartition(b")")[2].split()[:2]
    except (OSError, ValueError):
        return None
    return None if state in b"ZX" else int(parent)


def alive(pid):
    return _parent_if_alive(pid) is not None


def name_of(pid):
    with contextlib.suppress(OSError):
        return Path(f"/proc/{pid}/comm").read_text().strip()


def peak_memory(pid):
    """Returns the most memory that has been resident, in bytes."""
    return int(re.search(r"VmHWM:\s*(\d+)", Path(f"/proc/{pid}/status").read_text())[1]) * 1024


def descendants(of=None):
    pids = [int(entry.name) for entry in Path("/proc").glob("[0-9]*")]
    parents = {pid: _parent_if_alive(pid) for pid in pids}
    family = [of or os.getpid()]
    for member in family:
        family += [pid for pid, parent in parents.items() if parent == member]
    return family[1:]


def known_as(own_pids):
    """Returns the live descendants that have one of these pids in their own view, as in a
    sandbox."""
    found = []
    for pid in descendants():
        with contextlib.suppress(OSError):
            views = re.search(r"^NSpid:(.*)", Path(f"/proc/{pid}/status").read_text(), re.M)
            if views and views[1].split()[-1] in own_pids:
                found.append(pid)
    return found


def await_end(*pids):
    until(lambda: not any(map(alive, pids)), f"the processes {pids} to end")


def send(pid, number=signal.SIGKILL):
    """Signals a pid that Troupe reported. A wrong one must fail the test, not hit a stranger."""
    assert pid in descendants(), f"{pid} is no live process of this test"
    os.kill(pid, number)


def send_to_all(pids, number):
    """Works like `send`, for processes of which some may have ended."""
    for pid in set(pids) & set(descendants()):
        with contextlib.suppress(ProcessLookupError):
            os.kill(pid, number)


def reap(pids):
    """Does for these orphans what init would, once they have ended."""

    def is_gone(pid):
        with contextlib.suppress(ChildProcessError):
            os.waitpid(pid, os.WNOHANG)
        return not Path(f"/proc/{pid}").exists()

    until(lambda: not [pid for pid in pids if not is_gone(pid)], f"the processes {pids} to go")


def end_descendants():
    def none_left():
        for pid in descendants():
            with contextlib.suppress(ProcessLookupError):
                os.kill(pid, signal.SIGKILL)
        try:
            while os.waitpid(-1, os.WNOHANG)[0]:
                pass
        except ChildProcessError:
            return True
        return False

    until(none_left, "the test's processes to end")
