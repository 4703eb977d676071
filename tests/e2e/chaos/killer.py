"""Finds and kills keepers, workers and actors."""

import contextlib
import os
import re
import signal
import time
from pathlib import Path

from chaos.evidence import Try
from chaos.site import try_asking
from harness.waiting import until

KEEPER, WORKER = "troupe-keeper", "sh"


def read_proc(pid, name):
    try:
        return Path(f"/proc/{pid}/{name}").read_text(errors="replace")
    except OSError:
        return ""


def children(pid):
    """This is far cheaper than listing all processes, which would be too slow for a new keeper."""
    try:
        threads = [thread.name for thread in Path(f"/proc/{pid}/task").iterdir()]
    except OSError:
        return []
    return [int(c) for thread in threads for c in read_proc(pid, f"task/{thread}/children").split()]


def argv(pid):
    return read_proc(pid, "cmdline").split("\0")[:-1]


def open_files(pid):
    with contextlib.suppress(OSError):
        return [str(link.readlink()) for link in Path(f"/proc/{pid}/fd").iterdir()]
    return []


def is_running(pid, program):
    return [Path(word).name for word in argv(pid)[:1]] == [program]


def worker_under(pid):
    """Returns the job's shell, below any sandbox."""
    for child in children(pid):
        if worker := child if is_running(child, WORKER) else worker_under(child):
            return worker
    return None


def kill_for_certain(pid, is_the_one):
    """Returns whether it hit. The process is stopped first, so it cannot end by itself instead."""

    def state():
        return read_proc(pid, "stat").rpartition(") ")[2][:1] or "X"

    with contextlib.suppress(ProcessLookupError), contextlib.ExitStack() as stack:
        handle = os.pidfd_open(pid)
        stack.callback(os.close, handle)
        if is_the_one():  # The pid might have been reused.
            signal.pidfd_send_signal(handle, signal.SIGSTOP)
            stopped = until(lambda: re.match("[TZX]", state()), f"{pid} to stop")[0] == "T"
            signal.pidfd_send_signal(handle, signal.SIGKILL)
            return stopped
    return False


def poll(condition, seconds):
    """Works like `until`, but polls faster, and may give up without failing."""
    deadline = time.monotonic() + seconds
    while not (value := condition()) and time.monotonic() < deadline:
        time.sleep(0.005)
    return value


class Killer:
    """Each kill returns whom it hit, or None."""

    def __init__(self, site, dice):
        self._site, self._dice = site, dice

    def kill_keeper(self):
        """Every other time it waits for a new one, to hit it while that starts its worker."""
        spared = self.keepers() if self._dice.random() < 0.5 else {}
        keepers = poll(lambda: sorted(self.keepers().items() - spared.items()), 0.2)
        if not keepers:
            return None
        keeper, whose = self._dice.choice(keepers)
        return whose if kill_for_certain(keeper, lambda: self._whose(keeper) == whose) else None

    def kill_worker(self):
        keepers = sorted(self.keepers().items())
        if not keepers:
            return None
        keeper, whose = self._dice.choice(keepers)
        worker = worker_under(keeper)
        hit = worker and kill_for_certain(worker, lambda: worker_under(keeper) == worker)
        return whose if hit else None

    def kill_actor(self, node):
        _, actors = try_asking(node, "GET", "/v1/actors") or (None, [])
        if not actors:
            return None
        name = self._dice.choice(actors)["name"]
        with node.node_log.open(errors="replace") as log:
            log.seek(0, os.SEEK_END)
            answer = try_asking(node, "POST", f"/v1/actors/{name}/kill")
            if not answer or answer[0] != 200:
                return None
            # A session may have ended by itself just then. Any other actor is always there.
            is_session = re.fullmatch(r"worker-\w+-\d+", name)
            hit = not is_session or poll(lambda: f"{name} is down" in log.read(), 0.5)
        return name if hit else None

    def keepers(self):
        """Returns the Try of each live keeper, by its pid. Those of earlier nodes have passed to
        us."""
        parents = [os.getpid(), *(node.node.pid for node in self._site.nodes)]
        pids = [pid for parent in parents for pid in children(parent)]
        return {pid: whose for pid in pids if (whose := self._whose(pid))}

    def has_a_worker(self, node):
        return any(worker_under(pid) for pid in children(node.node.pid) if self._whose(pid))

    def _whose(self, keeper):
        words = argv(keeper)
        if len(words) != 2 or Path(words[0]).name != KEEPER:
            return None
        if any((node.state / "attempts" / words[1]).exists() for node in self._site.nodes):
            run, _, number = words[1].rpartition("-")
            return Try(run, int(number))
        if words[1].startswith("setup-"):
            named = re.search(rf"/attempts/([\w-]+)/{words[1]}\b", " ".join(open_files(keeper)))
            return Try(f"{named[1]}-{words[1]}", 1) if named else None
        commands = [read_proc(child, "cmdline") for child in children(keeper)]
        named = re.search(r"PF_TASK_ID=(exec-\d+) ", "".join(commands))
        return Try(named[1], 1) if named else None
