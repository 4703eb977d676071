"""A real Gitea with its own CI switched on. The test plays the runner, in the runner's protocol."""

import json

from harness.forges.gitea import Gitea
from harness.waiting import until

WORKFLOW = {
    ".gitea/workflows/ci.yml": """
on: [pull_request]
jobs:
  lint: {runs-on: any, steps: [{run: make lint}]}
  tests: {runs-on: any, steps: [{run: make test}]}
"""
}


class GiteaWithActions(Gitea):
    has_actions = True

    def _as_runner(self, method, message, credentials=None):
        path = f"/api/actions/runner.v1.RunnerService/{method}"
        headers = {"Content-Type": "application/json", **(credentials or {})}
        answer = self._send("POST", path, json.dumps(message), headers)
        assert answer.status == 200, f"{method}: {answer}"
        return json.loads(answer.body)

    def run_next_job(self, result, line):
        """The job that has waited longest prints the line, and ends as `success` or `failure`."""
        token = self.api("POST", "actions/runners/registration-token")["token"]
        wish = {"name": "runner", "token": token, "labels": ["any"]}
        runner = self._as_runner("Register", wish)["runner"]
        credentials = {"x-runner-uuid": runner["uuid"], "x-runner-token": runner["token"]}
        task = until(lambda: self._as_runner("FetchTask", {}, credentials).get("task"), "a job")
        rows = [{"time": "2027-01-01T00:00:00Z", "content": line}]
        log = {"taskId": task["id"], "rows": rows, "noMore": True}
        self._as_runner("UpdateLog", log, credentials)
        state = {"id": task["id"], "result": f"RESULT_{result.upper()}"}
        self._as_runner("UpdateTask", {"state": state}, credentials)
