"""Makes a scratch project, and runs the `troupe` program in it."""

import json
import sqlite3
import subprocess
from contextlib import closing
from pathlib import Path

from harness.api import Connection
from harness.waiting import TIMEOUT, until

OPEN_STATES = {"queued", "held", "running", "manual_required"}
REGISTRY = ".pf/runtime/registries/runtime-drivers.local.yaml"


def has_settled(record):
    """Whether a run has ended, and its changes have been dealt with."""
    changes = record.get("changes") or {}
    return record["state"] not in OPEN_STATES and changes.get("state") != "pending"


class Project:
    def __init__(self, scratch, build):
        self.program = build / "bin/troupe"
        self.home = scratch / "home"
        self.root = scratch / "project"
        self.state = scratch / "state"
        self.node_log = scratch / "node.log"
        self.node = None
        self.env = {"PATH": "/usr/bin:/bin", "HOME": str(self.home), "LANG": "C.UTF-8"}
        self.settings = {"sandbox": "none"}  # These go into every config.
        self.defaults = {}  # These go into its `defaults`.
        self._drivers = []
        self.home.mkdir()
        self.node_log.touch()
        self.configure()

    # Files

    def write(self, name, content):
        """Writes text as it is, and anything else as JSON, which is YAML too."""
        file = self.root / name
        file.parent.mkdir(parents=True, exist_ok=True)
        file.write_bytes((content if isinstance(content, str) else json.dumps(content)).encode())
        return file

    def query(self, statement):
        with closing(sqlite3.connect(self.state / "troupe.db")) as database, database:
            return database.execute(statement).fetchall()

    def folder(self, name):
        (self.root / name).mkdir(parents=True, exist_ok=True)
        return self.root / name

    def configure(self, **keys):
        defaults = self.defaults | keys.get("defaults", {})
        config = {"state": str(self.state), **self.settings, **keys, "defaults": defaults}
        self.write("troupe.yaml", config)

    def use_the_sandbox(self, board):
        del self.settings["sandbox"]
        self.defaults["mounts"] = [{"path": str(board.folder), "writable": True}]
        self.configure()

    def use_database(self, url):
        """Makes the node a cluster of one."""
        self.env["DATABASE"] = url
        self.settings["cluster"] = {"database": {"env": "DATABASE"}}
        self.configure()

    def add_flow(self, name, body, under=".agents/skills"):
        self.write(f"{under}/{name}/SKILL.md", f"---\nname: {name}\ndescription: x\n---\n{body}\n")

    def add_program(self, name, script):
        """Puts a shell script on PATH, ahead of any real program of that name."""
        file = self.write(self.home / "programs" / name, f"#!/bin/sh\n{script}\n")
        file.chmod(0o755)
        self.env["PATH"] = f"{file.parent}:{self.env['PATH']}"

    def register(self, driver, **entry):
        self._drivers.append({"id": driver, "path": f"{driver}.yaml", **entry})
        self.write(REGISTRY, {"schema_version": 1, "runtime_drivers": self._drivers})

    def add_manifest(self, driver, content):
        self.register(driver)
        return self.write(f"{REGISTRY.rpartition('/')[0]}/{driver}.yaml", content)

    def add_driver(self, driver, **keys):
        """By default it runs the task as a shell script, as generic-shell does for a Board."""
        command = {"executable": "/bin/sh", "args": ["{worker_prompt_path}"]}
        head = {"schema_version": 1, "id": driver, "title": driver, "kind": "shell"}
        return self.add_manifest(driver, {**head, "command": command, **keys})

    # The command line

    def spawn(self, *args, output=subprocess.PIPE):
        command = [self.program, *map(str, args)]
        streams = {"stdin": subprocess.DEVNULL, "stdout": output, "stderr": output}
        return subprocess.Popen(command, cwd=self.root, env=self.env, encoding="utf-8", **streams)

    def finish(self, process, status=0):
        """Waits for a command, which must exit with `status` unless that is None."""
        output = process.communicate(timeout=TIMEOUT)
        result = subprocess.CompletedProcess(process.args, process.returncode, *output)
        assert status in (None, result.returncode), f"expected status {status}: {result}"
        return result

    def call(self, *args, status=0):
        return self.finish(self.spawn(*args), status)

    def json(self, *args, status=0):
        return json.loads(self.call(*args, "--json", status=status).stdout)

    # The node

    def status(self):
        """Returns None if no node answers."""
        result = self.call("status", "--json", status=None)
        return json.loads(result.stdout) if result.returncode == 0 else None

    def spawn_node(self):
        with self.node_log.open("a") as log:
            self.node = self.spawn("node", output=log)

    def start_node(self, **config):
        if config:
            self.configure(**config)
        self.spawn_node()

        def answers():
            assert self.node.poll() is None, f"the node exited with {self.node.returncode}"
            return (self.status() or {}).get("pid") == self.node.pid

        until(answers, "the node to answer")

    def kill_node(self):
        assert self.node.poll() is None, f"the node had exited with {self.node.returncode}"
        self.node.kill()
        self.node.wait(TIMEOUT)

    def stop_node(self):
        self.node.terminate()
        assert self.node.wait(TIMEOUT) == 0, f"the node exited with {self.node.returncode}"

    def ask(self, method, path, body=None):
        with closing(Connection(self.state)) as connection:
            return connection.ask(method, path, body)

    # Runs

    def submit(self, keys):
        status, record = self.ask("POST", "/v1/runs", keys)
        assert status == 201, f"{status}: {record}"
        return record["id"]

    def runs(self, *args):
        return self.json("runs", "--limit", 100_000, *args)

    def show(self, run):
        return self.json("show", run)

    def events(self, run):
        return [entry["event"] for entry in self.show(run)["timeline"]]

    def await_event(self, run, event):
        until(lambda: event in self.events(run), f"'{event}' in the timeline of {run}")
        return self.show(run)

    def await_start(self, run):
        """Returns the attempt, once its pids are known."""
        return self.await_event(run, "started")["attempts"][-1]

    def await_end(self, run):
        until(lambda: has_settled(self.show(run)), f"{run} to end")
        return self.show(run)

    def await_completion(self, run):
        """Works like `await_end`, but it starts no process, and the run must have completed."""

        def settled():
            record = self.ask("GET", f"/v1/runs/{run}")[1]
            return has_settled(record) and record

        record = until(settled, f"{run} to end")
        if record["state"] != "completed":
            logs = [log for a in record["attempts"] for log in Path(a["dir"]).rglob("stderr*")]
            raise AssertionError(f"{record}\nThe job said: {[log.read_text() for log in logs]}")
        return record

    def await_idle(self):
        until(lambda: all(map(has_settled, self.runs())), "every run to end")
        return self.runs()

    def run(self, keys):
        return self.await_end(self.submit(keys))
