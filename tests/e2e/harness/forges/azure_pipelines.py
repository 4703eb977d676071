"""Builds of Azure Pipelines, and the statuses of commits and pull requests."""

import hashlib
import json
import zlib

from harness.forges.azure_organisation import (
    NOT_FOUND,
    PROJECT,
    PROJECT_ID,
    TROUPE,
    listing,
    numbered,
)
from harness.forges.azure_pulls import PullRequests
from harness.forges.base import OWNER
from harness.forges.server import Response

STATES = {"pending": "pending", "succeeded": "success", "failed": "failure", "error": "failure"}
BUILDS_PER_PAGE = 2
JOB_LOG, STEP_LOG = 7, 5


def timeline_of(build):
    """The job's steps come before it, and not in their order."""
    result, error = build["result"], {"type": "error", "message": "Bash exited with code '1'."}
    steps = [
        {"name": "Publish", "order": 3, "result": result, "log": {"id": STEP_LOG + 1}},
        {"name": "Run", "order": 2, "result": result, "log": {"id": STEP_LOG}, "issues": [error]},
        {"name": "Checkout", "order": 1, "result": "succeeded", "log": {"id": STEP_LOG - 1}},
    ]
    records = [it | {"id": it["name"], "type": "Task", "parentId": "job"} for it in steps]
    job = {"id": "job", "type": "Job", "name": "Linux", "result": result, "log": {"id": JOB_LOG}}
    stage = {"id": "stage", "type": "Stage", "name": "__default", "result": result, "log": None}
    return {"records": [*records, job | {"parentId": "stage"}, stage]}


class Pipelines(PullRequests):
    def __init__(self, folder):
        super().__init__(folder)
        self.builds = []  # The project's builds, oldest first.
        self._logs = {}  # The log of each build's step that runs the tests.
        self._commit_statuses = {}

    def report_ci(self, commit, name, state, log=""):
        """Each name is a pipeline. Only a build's end causes a webhook."""
        source = self._source_of(commit)
        running = [
            it
            for it in self.builds
            if it["status"] == "inProgress"
            and (it["definition"]["name"], it["sourceVersion"]) == (name, source["sourceVersion"])
        ]
        build = running[0] if running else self._queue_build(name, source)
        result = {"pending": "pending", "success": "succeeded", "failure": "failed"}[state]
        url = f"vstfs:///Build/Build/{build['id']}"
        self.set_status(source["sourceVersion"], f"build/{name}", result, targetUrl=url)
        if state != "pending":
            self._logs[build["id"]] = log
            build |= {"status": "completed", "result": result, "finishTime": self._now()}
            self._send("build.complete", build)

    def set_status(self, commit, name, state, **members):
        """Another service sets a commit status, which causes no webhook."""
        order = {"context": {"genre": "continuous-integration", "name": name}, "state": state}
        self._add_status(self._commit_statuses.setdefault(commit, []), order | members, OWNER)

    def statuses(self, commit):
        of_pulls = [
            status
            for pull in self._pulls()
            for status in pull.statuses
            if pull.commit_of(status["iterationId"]) == commit
        ]
        every = self._commit_statuses.get(commit, []) + of_pulls
        return {it["context"]["name"]: STATES[it["state"]] for it in every}

    def _source_of(self, commit):
        """A pull request's build is of a merge commit, which is on no branch."""
        pull = next((it for it in self._pulls() if it.is_open and it.commit == commit), None)
        if not pull:
            branch = next(name for name, head in self.git.branches().items() if head == commit)
            return {"sourceBranch": f"refs/heads/{branch}", "sourceVersion": commit}
        return {
            "sourceBranch": f"refs/pull/{pull.number}/merge",
            "sourceVersion": hashlib.sha256(commit.encode()).hexdigest()[:40],
            "parameters": json.dumps({"system.pullRequest.sourceCommitId": commit}),
            "triggerInfo": {"pr.number": str(pull.number)},
        }

    def _queue_build(self, name, source):
        number = next(self._ids)
        page = f"{self.root}/{PROJECT_ID}/_build/results?buildId={number}"
        build = source | {
            "id": number,
            "status": "inProgress",
            "definition": {"id": zlib.crc32(name.encode()), "name": name},
            "project": {"id": PROJECT_ID, "name": PROJECT},
            "repository": {"id": self.repository_guid, "type": "TfsGit", "name": self.name},
            "_links": {"web": {"href": page}},
        }
        self.builds.append(build)
        return build

    def _add_status(self, statuses, order, by):
        assert order["state"] in STATES and order["context"]["name"], order
        made = {"id": next(self._ids), "creationDate": self._now()}
        statuses.append(order | made | {"createdBy": self.users[by].json()})
        return Response(201, statuses[-1])

    def _answer_commit_statuses(self, request, commit):
        statuses = self._commit_statuses.setdefault(commit, [])
        if request.method == "POST":
            return self._add_status(statuses, request.json(), TROUPE)
        latest = {json.dumps(it["context"], sort_keys=True): it for it in statuses}
        return listing(list(latest.values()) if "latestOnly" in request.query else statuses[::-1])

    def _answer_pull_statuses(self, request, pull):
        if request.method == "GET":
            return listing(pull.statuses)
        order = request.json()
        assert numbered(pull.iterations, order["iterationId"]), "it would count for later pushes"
        return self._add_status(pull.statuses, order, TROUPE)

    def _answer_build(self, request, path):
        if path[1:] and not (build := numbered(self.builds, path[1])):
            return NOT_FOUND
        match request.method, *path:
            case "GET", "builds":
                return self._build_page(request.query)
            case "GET", "builds", _, "timeline":
                return Response(200, timeline_of(build))
            case "GET", "builds", _, "logs", number:
                text = self._logs[build["id"]] if int(number) == STEP_LOG else "Finishing\n"
                if request.headers["Accept"] == "application/json":
                    return listing(text.splitlines())
                return Response(200, text.encode(), {"Content-Type": "text/plain"})
        raise AssertionError("no such call")

    def _build_page(self, query):
        wanted = query.get("repositoryId")
        if wanted:
            assert query["repositoryType"] == "TfsGit", "an id needs its type"
            assert query["queryOrder"] == "queueTimeDescending", "running builds would come last"
        builds = [it for it in self.builds[::-1] if wanted in (None, it["repository"]["id"])]
        start = int(query.get("continuationToken", 0))
        end = start + BUILDS_PER_PAGE
        more = {"X-MS-ContinuationToken": end} if end < len(builds) else {}
        return listing(builds[start:end], more)
