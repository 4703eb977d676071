"""Drives a node, with its listener open for GitHub's webhooks."""

import json
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing

from harness.api import Connection
from harness.paths import BUILD
from harness.ports import free_port
from harness.project import Project
from sides.common import SECRET, SLOTS

NO_OP = {"driver": "generic-shell", "executable": "/bin/true", "task": "nothing"}


class Submitter:
    """Speaks just enough HTTP, since http.client would take a tenth of the machine."""

    def __init__(self, state):
        self._connection = Connection(state)
        self._connection.connect()
        self._answers = self._connection.sock.makefile("rb")

    def submit(self, keys):
        body = json.dumps(keys).encode()
        head = b"POST /v1/runs HTTP/1.1\r\nHost: troupe\r\nContent-Length: %d\r\n\r\n" % len(body)
        self._connection.sock.sendall(head + body)
        lines = list(iter(self._answers.readline, b"\r\n"))
        (length,) = (line for line in lines if line.lower().startswith(b"content-length:"))
        answer = self._answers.read(int(length.partition(b":")[2]))
        assert lines[0].startswith(b"HTTP/1.1 201"), answer

    def close(self):
        self._answers.close()
        self._connection.close()


class Troupe:
    def __init__(self, scratch, sandbox="none", slots=SLOTS):
        self.port = free_port()
        self.project = project = Project(scratch, BUILD)
        project.env |= {"SECRET": SECRET, "TOKEN": "unused"}
        github = {
            "url": "http://127.0.0.1:1",
            "secret": {"env": "SECRET"},
            "token": {"env": "TOKEN"},
        }
        project.start_node(
            sandbox=sandbox,
            concurrency=slots,
            listen=f"127.0.0.1:{self.port}",
            forges={"github": github},
        )
        self.pids = [project.node.pid]

    def runs(self):
        return self.project.ask("GET", "/v1/status")[1]["runs"]

    def await_completed(self, wanted):
        while (runs := self.runs())["completed"] < wanted:
            assert not runs["failed"] + runs["refused"] + runs["unknown_exit"], runs
            time.sleep(0.01)

    def jobs_a_second(self, count):
        def submit_a_share(_):
            with closing(Submitter(self.project.state)) as submitter:
                for _ in range(count // SLOTS):
                    submitter.submit(NO_OP)

        wanted = self.runs()["completed"] + count
        began = time.perf_counter()
        with ThreadPoolExecutor(SLOTS) as pool:
            list(pool.map(submit_a_share, range(SLOTS)))
        self.await_completed(wanted)
        return count / (time.perf_counter() - began)

    def submit(self, program):
        """Returns the monotonic time just before submitting, in nanoseconds."""
        with closing(Submitter(self.project.state)) as submitter:
            now = time.monotonic_ns()
            submitter.submit(NO_OP | {"executable": program})
        return now

    def stored_deliveries(self):
        return self.project.query("SELECT COUNT(*) FROM deliveries")[0][0]
