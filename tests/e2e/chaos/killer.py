"""Kills the node, keepers, workers and actors, and lists the kills that hit."""

import contextlib
import os
import re
import signal
import time
from pathlib import Path

from chaos.evidence import Kill, Try
from chaos.load import try_asking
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
        time.sleep(0.003)
    return value


class Killer:
    """Owns the node, which it may leave down for a while."""

    def __init__(self, troupe, dice):
        self._troupe, self._dice = troupe, dice
        self._node_is_down = True
        self.kills = []

    def strike(self, victim):
        """Tries one kill, after a pause."""
        time.sleep(self._dice.uniform(0, 0.2))
        whose = {
            "node": self.kill_node,
            "keeper": self.kill_keeper,
            "worker": self.kill_worker,
            "actor": self.kill_actor,
        }[victim]()
        if whose:
            self.kills.append(Kill(victim, whose))
        if not whose or self._dice.random() < 0.7:
            self.revive_node()

    def revive_node(self):
        def answers():
            code = self._troupe.node.poll()
            assert code is None, f"the node exited by itself, with {code}"
            return try_asking(self._troupe, "GET", "/v1/status")

        if self._node_is_down:
            self._troupe.spawn_node()
            self._node_is_down = False
        until(answers, "the node to answer")

    def kill_node(self):
        condition = "starting" if self._node_is_down else "at work"
        if self._node_is_down:
            self._troupe.spawn_node()
            time.sleep(self._dice.uniform(0, 0.06))
        self._troupe.kill_node()
        self._node_is_down = True
        return condition

    def kill_keeper(self):
        """Every other time it waits for a new one, to hit it while that starts its worker."""
        spared = self.keepers() if not self._node_is_down and self._dice.random() < 0.5 else {}
        keepers = poll(lambda: sorted(self.keepers().items() - spared.items()), 0.2)
        if not keepers:
            return None
        keeper, whose = self._dice.choice(keepers)
        return whose if kill_for_certain(keeper, lambda: self._whose(keeper) == whose) else None

    def kill_worker(self):
        keepers = poll(lambda: sorted(self.keepers().items()), 0.2)
        if not keepers:
            return None
        keeper, whose = self._dice.choice(keepers)
        worker = worker_under(keeper)
        hit = worker and kill_for_certain(worker, lambda: worker_under(keeper) == worker)
        return whose if hit else None

    def kill_actor(self):
        self.revive_node()
        _, actors = try_asking(self._troupe, "GET", "/v1/actors") or (None, [])
        if not actors:
            return None
        name = self._dice.choice(actors)["name"]
        with self._troupe.node_log.open(errors="replace") as log:
            log.seek(0, os.SEEK_END)
            answer = try_asking(self._troupe, "POST", f"/v1/actors/{name}/kill")
            if not answer or answer[0] != 200:
                return None
            # A session may have ended by itself just then. Any other actor is always there.
            is_session = re.fullmatch(r"worker-\w+-\d+", name)
            hit = not is_session or poll(lambda: f"{name} is down" in log.read(), 0.5)
        return name if hit else None

    def keepers(self):
        """Returns the Try of each live keeper, by its pid. Those of earlier nodes have passed to
        us."""
        pids = children(os.getpid()) + children(self._troupe.node.pid)
        return {pid: whose for pid in pids if (whose := self._whose(pid))}

    def _whose(self, keeper):
        words = argv(keeper)
        if len(words) != 2 or Path(words[0]).name != KEEPER:
            return None
        if (self._troupe.state / "attempts" / words[1]).exists():
            run, _, number = words[1].rpartition("-")
            return Try(run, int(number))
        commands = [read_proc(child, "cmdline") for child in children(keeper)]
        named = re.search(r"PF_TASK_ID=(exec-\d+) ", "".join(commands))
        return Try(named[1], 1) if named else None
