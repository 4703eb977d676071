"""The simulated GitLab's CI. A commit status is a job of a pipeline there."""

from dataclasses import dataclass, field

from harness.forges.gitlab_hooks import hook_time
from harness.forges.gitlab_records import NOT_FOUND, not_found, paged
from harness.forges.server import Response

STATES = {"pending": "pending", "success": "success", "failure": "failed"}
LOG = (
    "\x1b[0Ksection_start:1767225600:step_script\r\x1b[0K\x1b[36;1m$ make\x1b[0;m\n"
    "{}\x1b[0Ksection_end:1767225609:step_script\r\x1b[0K"
)


@dataclass
class Job:
    id: int
    name: str
    status: str
    stage: str = "test"  # A commit status has the stage `external`.
    description: str = None
    log: str = ""
    allow_failure: bool = False
    finished_at: str = None

    def json(self):
        keys = ("id", "name", "status", "allow_failure", "finished_at")
        return {key: getattr(self, key) for key in keys}


@dataclass
class Pipeline:
    id: int
    sha: str
    ref: str
    source: str
    jobs: list = field(default_factory=list)  # These are the ones that were not retried.

    @property
    def status(self):
        if any(job.status == "pending" for job in self.jobs):
            return "running"
        has_failed = any(job.status == "failed" and not job.allow_failure for job in self.jobs)
        return "failed" if has_failed else "success"

    def json(self):
        return {key: getattr(self, key) for key in ("id", "sha", "ref", "source", "status")}


class Pipelines:
    """This is a part of GitLab."""

    tests_merged_results = False

    def report_ci(self, commit, name, state, log="", allow_failure=False):
        """A job that has ended before is retried."""
        pipeline = self._pipeline_for(commit)
        for status in dict.fromkeys(["pending", STATES[state]]):
            job = Job(next(self._ids), name, status, log=log, allow_failure=allow_failure)
            self._set_job(pipeline, job)

    def statuses(self, commit):
        names = {status: state for state, status in STATES.items()}
        jobs = [job for it in self.pipelines if it.sha == commit for job in it.jobs]
        return {job.name: names[job.status] for job in jobs}

    def _pipeline_for(self, commit):
        pull = next((it for it in self._pulls() if it.is_open and it.commit == commit), None)
        if pull and self.tests_merged_results:
            tree = self._git_says("merge-tree", "--write-tree", pull.base, commit)
            parents = ["-p", pull.base, "-p", commit]
            merges = [it.sha for it in self.pipelines if it.ref == pull.merge_ref]
            known = [it for it in merges if self._git_says("rev-parse", f"{it}^2") == commit]
            commit = known[0] if known else self._git_says("commit-tree", *parents, "-m", "M", tree)
            self.git.set_ref(pull.merge_ref, commit)
            ref, source = pull.merge_ref, "merge_request_event"
        elif pull and pull.fork:
            ref, source = pull.head_ref, "merge_request_event"
        else:
            ref, source = pull.branch if pull else "main", "push"
        found = [it for it in self.pipelines if (it.sha, it.source) == (commit, source)]
        return found[0] if found else self._add_pipeline(commit, ref, source)

    def _add_pipeline(self, commit, ref, source):
        self.pipelines.append(pipeline := Pipeline(next(self._ids), commit, ref, source))
        return pipeline

    def _set_job(self, pipeline, job):
        """A webhook tells only of a change in the status of the whole pipeline."""
        job.finished_at = None if job.status == "pending" else self._now()
        before = pipeline.jobs and pipeline.status
        pipeline.jobs = [*(it for it in pipeline.jobs if it.name != job.name), job]
        if pipeline.status == before:
            return
        attributes, request = pipeline.json(), None
        attributes["finished_at"] = job.finished_at and hook_time(job.finished_at)
        for pull in self._pulls():
            if pipeline.source != "external" and pipeline.ref in (pull.head_ref, pull.merge_ref):
                attributes["ref"], request = pull.branch, {"iid": pull.subject.number}
        self._send("pipeline", object_attributes=attributes, merge_request=request)

    # What Troupe meets

    def _answer_ci(self, request, path):
        match request.method, *path:
            case "GET", "pipelines":
                query = request.query
                found = [it for it in self.pipelines if query.get("sha", it.sha) == it.sha]
                return paged(
                    request, [it.json() for it in found if query.get("ref", it.ref) == it.ref]
                )
            case "GET", "pipelines", number, *rest:
                found = [it for it in self.pipelines if it.id == int(number)]
                return self._answer_pipeline(request, found[0], rest) if found else NOT_FOUND
            case "GET", "jobs", number, "trace":
                (job,) = [it for one in self.pipelines for it in one.jobs if it.id == int(number)]
                return Response(200, LOG.format(job.log).encode(), {"Content-Type": "text/plain"})
            case "POST", "statuses", commit:
                return self._create_status(commit, request.json())
        raise AssertionError("no such call")

    def _answer_pipeline(self, request, pipeline, path):
        match path:
            case []:
                return Response(200, pipeline.json() | {"yaml_errors": None})
            case ["jobs"]:
                return paged(request, [it.json() for it in pipeline.jobs if it.stage != "external"])
            case ["bridges"]:
                return paged(request, [])
        raise AssertionError("no such call")

    def _list_statuses(self, request, commit):
        jobs = [job for it in self.pipelines if it.sha == commit for job in it.jobs]
        listed = [
            job.json() | {"description": job.description, "target_url": None}
            for job in sorted(jobs, key=lambda job: job.id)
            if request.query.get("stage", job.stage) == job.stage
        ]
        return paged(request, listed, sort="asc")

    def _create_status(self, commit, order):
        assert order["state"] in STATES.values() and len(order["description"]) <= 255, order
        found = [
            it
            for it in self.pipelines
            if (it.sha, it.ref, it.id) == (commit, order["ref"], order.get("pipeline_id", it.id))
        ]
        if not found and "pipeline_id" in order:
            return not_found("Pipeline for pipeline_id, sha and ref")
        pipeline = found[-1] if found else self._add_pipeline(commit, order["ref"], "external")
        for job in [it for it in pipeline.jobs if it.name == order["name"]]:
            if job.stage != "external":
                return Response(400, {"message": {"name": ["has already been taken"]}})
            if job.status == order["state"] == "pending":
                words = "Cannot transition status via :enqueue from :pending"
                return Response(400, {"message": words})
        job = Job(next(self._ids), order["name"], order["state"], "external", order["description"])
        self._set_job(pipeline, job)
        return Response(201, job.json())
