"""Starts execs from the command line, and reads their receipts and results."""

import json
import subprocess

from harness.waiting import TIMEOUT, until


class ExecSteps:
    """Mix this into a test."""

    def words(self, script, *options):
        return ["exec", "--json", *options, "--", "sh", "-c", self.board.script(script)]

    def start_exec(self, script, *options):
        return self.troupe.spawn(*self.words(script, *options))

    def result(self, process, status=0):
        return json.loads(self.troupe.finish(process, status).stdout)

    def exec(self, script, *options, status=0):
        return self.result(self.start_exec(script, *options), status)

    def raw(self, *words):
        command = [self.troupe.program, "exec", *words]
        place = {"cwd": self.troupe.root, "env": self.troupe.env}
        return subprocess.run(command, capture_output=True, timeout=TIMEOUT, check=False, **place)

    def receipt(self, name):
        return self.troupe.ask("GET", f"/v1/execs/{name}")[1]

    def await_status(self, name, status):
        until(lambda: self.receipt(name).get("status") == status, f"{name} to be {status}")

    def keeper(self, name):
        return until(lambda: self.receipt(name).get("keeperPid"), f"the keeper of {name}")

    def assert_exec_refused(self, code, script, *options):
        result = self.troupe.finish(self.start_exec(script, *options), status=2)
        self.assertEqual(json.loads(result.stdout)["error"]["code"], code)
        self.assertIn(code, result.stderr)

    def assert_ran(self, times):
        self.assertEqual(len(self.board.runs("ran")), times)
