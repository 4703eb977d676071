"""GitHub's three kinds of CI: Actions, the check runs of other Apps, and commit statuses."""

from dataclasses import dataclass, field

from harness.forges.base import OWNER
from harness.forges.github_records import NO_COMMIT, NOT_FOUND, SITE, error, invalid
from harness.forges.server import Response


@dataclass
class Job:
    """A job of Actions, or another App's check run. Each job is a check run too."""

    id: int
    name: str
    commit: str
    conclusion: str  # None while it runs.
    log: str
    ended: str
    app: str = "github-actions"


@dataclass
class WorkflowRun:
    id: int
    name: str
    commit: str
    conclusion: str = None
    updated: str = None
    jobs: list = field(default_factory=list)  # Those of its latest attempt.


def progress(record):
    status = "completed" if record.conclusion else "queued"
    fields = {"id": record.id, "name": record.name, "head_sha": record.commit}
    is_job = isinstance(record, Job)
    fields |= {"completed_at": record.ended} if is_job else {"updated_at": record.updated}
    url = f"https://{SITE}/runs/{record.id}"
    return fields | {"status": status, "conclusion": record.conclusion, "html_url": url}


def as_check_run(job):
    is_own = job.app == "github-actions"
    output = {"title": None if is_own else job.name, "summary": None if is_own else job.log}
    return progress(job) | {"app": {"slug": job.app}, "output": output | {"text": None}}


class Ci:
    """A part of the class GitHub."""

    def report_ci(self, commit, name, state, log=""):
        """Each name is a workflow with one job, which does not exist while the run is queued."""
        known = [it for it in self._runs if (it.commit, it.name) == (commit, name)]
        run = known[0] if known else WorkflowRun(next(self._ids), name, commit)
        self._runs += [] if known else [run]
        run.conclusion, run.jobs, run.updated = None, [], self._now()
        self._send("workflow_run", "requested", OWNER, workflow_run=progress(run))
        if state == "pending":
            return
        job = Job(next(self._ids), "build", commit, state, log, self._now())
        run.jobs = [job]
        self._send("workflow_job", "completed", OWNER, workflow_job=progress(job))
        run.updated, run.conclusion = self._now(), state
        self._send("workflow_run", "completed", OWNER, workflow_run=progress(run))

    def report_check_run(self, commit, name, state, summary):
        job = Job(next(self._ids), name, commit, state, summary, self._now(), "another-ci")
        self._check_runs.append(job)
        self._send("check_run", "completed", OWNER, check_run=as_check_run(job))
        self._send("check_suite", "completed", OWNER, check_suite=progress(job))

    def report_status(self, commit, name, state, description="", by=OWNER):
        status = {"context": name, "state": state, "description": description, "target_url": None}
        status |= dict.fromkeys(["created_at", "updated_at"], self._now())
        self._statuses.setdefault(commit, {})[name.lower()] = status
        self._send("status", None, by, sha=commit, **status)
        return status

    def statuses(self, commit):
        latest = self._statuses.get(commit, {}).values()
        return {it["context"]: it["state"].replace("error", "failure") for it in list(latest)}

    def _jobs(self):
        return [job for run in self._runs for job in run.jobs]

    def _answer_ci(self, request, path):
        """Returns None for a call that is not about CI."""
        match request.method, *path:
            case "GET", "actions", *rest:
                return self._refusal("actions", "read") or self._answer_actions(request, rest)
            case "GET", "commits", commit, "check-runs":
                runs = [it for it in self._jobs() + self._check_runs if it.commit == commit]
                listed = self._paged(request, [as_check_run(it) for it in runs], "check_runs")
                return self._refusal("checks", "read") or listed
            case "GET", "check-runs", number:
                [run] = [as_check_run(it) for it in self._check_runs if it.id == int(number)]
                return self._refusal("checks", "read") or Response(200, run)
            case "GET", "commits", commit, "status":
                latest = list(self._statuses.get(commit, {}).values())
                return self._refusal("statuses", "read") or self._paged(request, latest, "statuses")
            case "POST", "statuses", commit:
                return self._refusal("statuses") or self._set_status(commit, request.json())
        return None

    def _answer_actions(self, request, path):
        match path:
            case ["runs"]:
                runs = [
                    progress(it) | {"workflow_id": it.id + 10**6, "event": "push"}
                    for it in self._runs[::-1]
                    if request.query.get("head_sha", it.commit) == it.commit
                ]
                return self._paged(request, runs, "workflow_runs")
            case "runs", number, "jobs":
                [run] = [it for it in self._runs if it.id == int(number)]
                return self._paged(request, [progress(it) for it in run.jobs], "jobs")
            case "jobs", number, "logs":
                logs = [it.log.encode() for it in self._jobs() if it.id == int(number)]
                return self._redirect_to_storage(logs[0]) if logs else NOT_FOUND
        raise AssertionError("no such call")

    def _set_status(self, commit, order):
        assert order["state"] in ("error", "failure", "pending", "success"), order
        if commit == NO_COMMIT:
            return invalid(f"No commit found for SHA: {commit}")
        if len(order["description"]) > 140:
            return invalid("description is too long (maximum is 140 characters)")
        parts = order["context"], order["state"], order["description"]
        return Response(201, self.report_status(commit, *parts, by=self.bot))

    def _refusal(self, permission, level="write"):
        """A classic token has no permissions, and may do all that its account may."""
        granted = "read" if self._is_outside_its_owner() else self.permissions.get(permission)
        if self.scopes is not None or granted in (level, "write"):
            return None
        holder = "integration" if self.bot.endswith("[bot]") else "personal access token"
        return error(403, f"Resource not accessible by {holder}")
