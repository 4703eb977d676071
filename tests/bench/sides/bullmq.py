"""BullMQ on Valkey: a worker that starts programs, and a receiver of webhooks.

TROUPE_BENCH_BULLMQ  the folder that holds node_modules and bin/node, which scripts/bench installs
TROUPE_BENCH_VALKEY  the folder that holds valkey-server, likewise
"""

import json
import os
import subprocess
from pathlib import Path

from harness.ports import free_port
from harness.waiting import until
from sides.common import SECRET, SLOTS


class BullMQ:
    def __init__(self, scratch):
        self.port = free_port()
        self._scratch = scratch
        self._prefix = Path(os.environ["TROUPE_BENCH_BULLMQ"])
        self._socket = scratch / "valkey.sock"
        server = Path(os.environ["TROUPE_BENCH_VALKEY"]) / "valkey-server"
        options = ["--port", "0", "--unixsocket", self._socket, "--save", ""]
        options += ["--appendonly", "yes", "--appendfsync", "always"]
        valkey = subprocess.Popen([server, *options], cwd=scratch, stdout=subprocess.DEVNULL)
        until(self._socket.exists, "Valkey to listen")
        self.pids = [valkey.pid, self._start("worker").pid, self._start("receiver").pid]
        self._client = self._start("client")

    def _start(self, role):
        env = {
            "NODE_PATH": str(self._prefix / "node_modules"),
            "VALKEY_SOCKET": str(self._socket),
            "SLOTS": str(SLOTS),
            "SECRET": SECRET,
            "PORT": str(self.port),
        }
        command = [self._prefix / "bin/node", Path(__file__).with_suffix(".cjs"), role]
        streams = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
        process = subprocess.Popen(command, cwd=self._scratch, env=env, text=True, **streams)
        assert process.stdout.readline() == "ready\n", f"BullMQ's {role} did not start"
        return process

    def _order(self, *words):
        print(json.dumps(words), file=self._client.stdin, flush=True)
        return json.loads(self._client.stdout.readline())

    def jobs_a_second(self, count):
        return count / self._order("finish", ["/bin/true"], count)

    def submit(self, program):
        """Returns the monotonic time just before submitting, in nanoseconds."""
        return self._order("submit", [program])

    def stored_deliveries(self):
        return self._order("stored")
