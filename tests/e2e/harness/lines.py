"""Talks to a command that answers each line of its input with a line of JSON."""

import json
import select
import subprocess

from harness.waiting import TIMEOUT


class Dialogue:
    def __init__(self, project, *args):
        with project.node_log.open("a") as log:
            streams = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "stderr": log}
            place = {"cwd": project.root, "env": project.env}
            self.process = subprocess.Popen([project.program, *args], **place, **streams)

    def send(self, line):
        """Sends bytes as they are, and anything else as a line of JSON."""
        data = line if isinstance(line, bytes) else json.dumps(line).encode() + b"\n"
        self.process.stdin.write(data)
        self.process.stdin.flush()

    def receive(self):
        assert select.select([self.process.stdout], [], [], TIMEOUT)[0], "no answer came"
        return json.loads(self.process.stdout.readline())

    def ask(self, line):
        self.send(line)
        return self.receive()

    def end(self, status=0):
        """Closes the input, and returns the answers that were still to come."""
        rest, _ = self.process.communicate(timeout=TIMEOUT)
        assert self.process.returncode == status, f"it exited with {self.process.returncode}"
        return [json.loads(line) for line in rest.splitlines()]
