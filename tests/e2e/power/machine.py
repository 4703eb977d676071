"""Boots a node on disks of its own, and cuts their power."""

import http.client
import os
import signal
import subprocess
import uuid
from contextlib import ExitStack, closing, contextmanager, suppress
from pathlib import Path

from harness import namespaces, processes
from harness.waiting import TIMEOUT, until
from power.disk import Disk

BOOT_ID = "/proc/sys/kernel/random/boot_id"
# Each pattern matches the paths of the files that one kind of sync is for.
SYNCS = {"store": r"/troupe\.db", "layer": "/layer/contents", "apply": "/folders/"}


class NoAnswerError(Exception):
    """The request may or may not have taken effect."""


@contextmanager
def new_machine(troupe, disks):
    with ExitStack() as stack:
        folders = [troupe.home.parent / f"disk-{number + 1}" for number in range(disks)]
        mounted = [stack.enter_context(closing(Disk(folder))) for folder in folders]
        yield stack.enter_context(closing(Machine(troupe, mounted)))


class Machine:
    """The first disk has the state, and the last the users' folders. Whatever bears witness, such
    as the jobs' log and the forge, is on neither."""

    def __init__(self, troupe, disks):
        self._troupe, self._disks = troupe, disks
        self.folders = disks[-1].folder / "folders"
        self.is_on = False
        troupe.state = disks[0].folder / "state"
        self._boot_id = troupe.write("boot_id", "")
        self._preload = {}
        # A sandbox may mount /proc only while some mount shows all of it, with no file covered.
        self._whole_proc = troupe.home.parent / "proc"
        self._whole_proc.mkdir()
        namespaces.bind("/proc", self._whole_proc)
        namespaces.bind_read_only(self._boot_id, BOOT_ID)

    def close(self):
        processes.end_descendants()
        namespaces.unmount(BOOT_ID)
        namespaces.unmount(self._whole_proc)

    def skip_syncs(self, kind):
        library = self._troupe.home / "skip_syncs.so"
        source = Path(__file__).with_name("skip_syncs.c")
        subprocess.run(["cc", "-shared", "-fPIC", "-o", library, source], check=True)
        self._preload = {"LD_PRELOAD": str(library), "SKIPPED_SYNCS": SYNCS[kind]}
        # Otherwise a sanitized build refuses to run behind a preloaded library.
        self._preload["ASAN_OPTIONS"] = "verify_asan_link_order=0"

    def sync(self):
        for disk in self._disks:
            disk.sync()

    def boot(self):
        """The node dies with the test, since it would otherwise keep the disks attached."""
        troupe = self._troupe
        self._boot_id.write_text(f"{uuid.uuid4()}\n")
        with troupe.node_log.open("a") as log:
            troupe.node = subprocess.Popen(
                ["setpriv", "--pdeathsig", "KILL", troupe.program, "node"],
                cwd=troupe.root,
                env=troupe.env | self._preload,
                stdin=subprocess.DEVNULL,
                stdout=log,
                stderr=log,
                start_new_session=True,
            )
        self.is_on = True

    def ask(self, method, path, body=None):
        try:
            status, answer = self._troupe.ask(method, path, body)
        except (OSError, http.client.HTTPException, ValueError) as error:
            raise NoAnswerError from error
        if status == 503:
            raise NoAnswerError
        return status, answer

    def require_power(self):
        if not self.is_on:
            raise NoAnswerError

    def check_node(self):
        status = self._troupe.node.poll()
        assert status is None, f"the node exited by itself, with {status}"

    def kill_node(self):
        self._troupe.node.kill()

    def cut(self):
        """The node is killed first, so that it cannot tell anybody of the dead disk's errors.
        The cut does not wait for its death, and so can come in the middle of one of its syncs."""
        self.is_on = False
        self.kill_node()
        for disk in self._disks:
            disk.cut()
        self._troupe.node.wait(TIMEOUT)
        until(lambda: not self._kill_the_rest(), "Troupe's processes to die")

    def _kill_the_rest(self):
        """Returns the pids that were alive. The forge's git is in the test's own session."""
        found = []
        for pid in processes.descendants():
            with suppress(ProcessLookupError):
                if os.getsid(pid) != os.getsid(0):
                    os.kill(pid, signal.SIGKILL)
                    found.append(pid)
        processes.reap(found)
        return found

    def remount(self):
        for disk in self._disks:
            disk.unmount()
            disk.mount()
