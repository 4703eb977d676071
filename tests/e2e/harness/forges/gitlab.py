"""GitLab, as its documentation and source describe webhooks and version 4 of the REST API."""

import base64
import itertools
from collections import Counter
from dataclasses import replace
from datetime import UTC, datetime
from urllib.parse import unquote

from harness.forges.base import OWNER, STRANGER, Subject
from harness.forges.gitlab_discussions import Discussions
from harness.forges.gitlab_history import History
from harness.forges.gitlab_hooks import Hooks
from harness.forges.gitlab_items import Items
from harness.forges.gitlab_pipelines import Pipelines
from harness.forges.gitlab_records import (
    DEVELOPER,
    FORK_ID,
    MAINTAINER,
    NOT_FOUND,
    PAGE_SIZE,
    REPORTER,
    TROUPE,
    User,
    not_found,
    paged,
)
from harness.forges.gitlab_settings import FORBIDDEN, Settings
from harness.forges.server import Response
from harness.forges.simulated import SimulatedForge
from harness.repository import git

SITE = "gitlab.example.org"  # The forge calls itself so, as if behind a proxy.
CALLS_A_MINUTE = 2000
KINDS = {"issues": "issue", "merge_requests": "pull_request"}


class GitLab(Items, Discussions, Pipelines, History, Settings, Hooks, SimulatedForge):
    kind = "gitlab"
    repository = "acme/tools/widgets"
    opened, pushed = "open", "update"
    id_headers = ("webhook-id", "idempotency-key", "x-gitlab-event-uuid")
    page_size = PAGE_SIZE
    troubles = frozenset({"unknown branch", "late list"})

    def __init__(self, folder):
        super().__init__(folder)
        self.scopes = ["api"]
        self.users = {}
        self._ids = itertools.count(1001)
        self._calls = Counter()  # The keys are the ends of minutes.
        self.add_user(OWNER, MAINTAINER, inherited=True)
        self.add_user(STRANGER, REPORTER)
        self.add_user(TROUPE, DEVELOPER)
        self._begin_project()

    def _begin_project(self):
        self.pipelines, self.uploads, self.known_labels = [], {}, set()
        self.large_files = set()  # GitLab shows no diff of these paths.
        self._pushes, self._fork_pushes, self._tips = [], [], {}
        self.protections, self.old_names = [], []

    def create_repository(self, files):
        super().create_repository(files)
        self._tips = self.git.branches()

    def create_sibling(self, name, files=None, kind=None):
        sibling = super().create_sibling(name, files, kind)
        sibling._begin_project()
        sibling._tips = sibling.git.branches()
        return sibling

    def add_user(self, name, level=None, bot=False, inherited=False, **membership):
        usual = {"access_level": level, "state": "active", "expires_at": None}
        membership = usual | membership if level else None
        self.users[name] = User(next(self._ids), name, bot, membership, inherited)

    def _now(self, seconds=None):
        """Returns the forge's time, or the given one, as the API writes it."""
        time = datetime.fromtimestamp(seconds or self.now(), UTC)
        return time.isoformat(timespec="milliseconds").replace("+00:00", "Z")

    def _renamed_from(self, name):
        """An old path leads to its project until another project takes it."""
        return next((it for it in self.siblings if name.lower() in it.old_names), None)

    def _git_says(self, *arguments):
        return git(self.git.folder, *arguments)

    # Pushes

    def _record_push(self, branch, commit, by, fork=False):
        data = {"action": "pushed", "ref_type": "branch", "ref": branch, "commit_to": commit}
        event = {"action_name": "pushed to", "author": self.users[by].json(), "push_data": data}
        (self._fork_pushes if fork else self._pushes).append(event)
        if not fork:
            self._tips[branch] = commit

    def _follow_branches(self, by):
        for branch, commit in self.git.branches().items():
            if self._tips.get(branch) != commit:
                self._record_push(branch, commit, by)
                self._send("push", ref=f"refs/heads/{branch}", after=commit, user_username=by)
        super()._follow_branches(by)

    # What Troupe meets

    def rate_limit_response(self, seconds):
        headers = {"Content-Type": "text/plain", "Retry-After": seconds, "RateLimit-Remaining": 0}
        reset = {"RateLimit-Reset": int(self.now()) + seconds, "RateLimit-Limit": CALLS_A_MINUTE}
        return Response(429, b"Retry later\n", headers | reset)

    def answer(self, request):
        if request.is_for_git:
            return self._answer_git(request)
        reset = (int(self.now()) // 60 + 1) * 60
        with self.lock:
            self._calls[reset] += 1
            calls = self._calls[reset]
        if calls > CALLS_A_MINUTE:
            return self.rate_limit_response(reset - int(self.now()))
        response = self._answer_api(request)
        limits = {"Limit": CALLS_A_MINUTE, "Observed": calls, "Reset": reset}
        limits["Remaining"] = CALLS_A_MINUTE - calls
        headers = {f"RateLimit-{name}": value for name, value in limits.items()}
        return replace(response, headers=response.headers | headers)

    def _answer_api(self, request):
        is_anonymous = "PRIVATE-TOKEN" not in request.headers and "/uploads/" in request.path
        if not is_anonymous and request.headers.get("PRIVATE-TOKEN") != self.token:
            return Response(401, {"message": "401 Unauthorized"})
        if request.method != "GET" and "api" not in self.scopes:
            return Response(403, {"error": "insufficient_scope"})
        assert request.path.startswith("/api/v4/"), "not a path of the API"
        match request.method, *request.path.split("/")[3:]:
            case "GET", "user":
                user = self.users[TROUPE]
                private = f"{user.id}-{TROUPE}@users.noreply.{SITE}"
                addresses = {"email": f"{TROUPE}@example.org", "commit_email": private}
                return Response(200, user.json() | addresses)
            case "GET", "user", "emails":
                second = {"email": "second@example.org", "confirmed_at": self._now()}
                return paged(request, [second, {"email": "new@example.org", "confirmed_at": None}])
            case "GET", "users", number:
                user = self._user(number)
                return Response(200, user.json() | {"bot": user.bot}) if user else NOT_FOUND
            case "GET", "personal_access_tokens", "self":
                return Response(200, {"active": True, "scopes": self.scopes})
            case "GET", "projects":
                assert request.query["membership"] == "true", "it would list strangers' projects"
                project = {"id": self.repository_id, "path_with_namespace": self.repository}
                return paged(request, [project] if self.users[TROUPE].membership else [])
            case "GET", "groups", group, "projects":
                return self._list_group(request, unquote(group))
            case "GET", "users", name, "projects":
                known = name in self.users
                return paged(request, []) if known else not_found("User")
            case "GET", "projects", project, *path if project == str(FORK_ID):
                return self._answer_fork(request, path)
            case method, "projects", project, *path:
                by_id = [it for it in self.siblings if str(it.repository_id) == project]
                found = by_id[0] if by_id else self._sibling(unquote(project))
                if found and (found.public if is_anonymous else self.users[TROUPE].membership):
                    return found._answer_project(request, method, path)
                if not found and (moved := self._renamed_from(unquote(project))):
                    return moved._redirect(request, path)
                for name, other in self.others.items():
                    if unquote(project) in (str(other.id), name) and other.is_visible:
                        return self._answer_other(name, other, method, path)
                return not_found("Project")
        raise AssertionError("no such call")

    def _redirect(self, request, path):
        if request.method != "GET":
            return Response(405, {"message": "Non GET methods are not allowed for moved projects"})
        place = "/".join([f"{self.server.url}/api/v4/projects/{self.repository_id}", *path])
        return Response(301, headers={"Location": f"{place}?{request.query_text}".rstrip("?")})

    def _list_group(self, request, group):
        assert request.query.get("with_shared") == "false", "it would list others' projects"
        if not (below := self._owned_by(group)):
            return not_found("Group")
        if request.query.get("include_subgroups") != "true":
            below = [it for it in below if it.owner.lower() == group.lower()]
        return paged(request, [it._as_project() for it in below])

    def _as_project(self):
        kind = self.repository_kind
        origin = {"forked_from_project": {"id": FORK_ID}} if kind == "fork" else {}
        flags = {"mirror": kind == "mirror", "archived": kind == "archived"}
        flags |= {"empty_repo": kind == "empty", "marked_for_deletion_on": None}
        flags |= {f"{it}_access_level": "disabled" for it in self.switched_off}
        return self._describe(self.repository_id, self.repository, self.public) | flags | origin

    def _describe(self, number, name, public):
        return {
            "id": number,
            "path_with_namespace": name,
            "visibility": "public" if public else "private",
            "repository_access_level": "enabled",
            "http_url_to_repo": f"https://{SITE}/{name}.git",
            "ssh_url_to_repo": f"git@{SITE}:{name}.git",
        }

    def _answer_other(self, name, other, method, path):
        match method, *path:
            case ("GET",):
                return Response(200, self._describe(other.id, name, other.public))
            case "GET", "members", "all", number:
                user = self._user(number)
                if user and user.username in other.readers:
                    return Response(200, user.json() | {"access_level": REPORTER})
                return NOT_FOUND
        raise AssertionError("no such call")

    def _answer_git(self, request):
        pair = base64.b64decode(request.headers.get("Authorization", "").removeprefix("Basic "))
        user, _, password = pair.decode().partition(":")
        has_token = bool(user) and password == self.token
        name = request.path[1:].partition(".git/")[0]
        if not (found := self._sibling(name) or self._renamed_from(name)):
            return self._serve_other(name, request, has_token)
        return found._serve_git(request, has_token, TROUPE)

    def _user(self, number):
        return next((user for user in self.users.values() if user.id == int(number)), None)

    def _answer_fork(self, request, path):
        """The stranger's fork is as visible as the project that it was made from."""
        if path == ["events"]:
            return paged(request, self._fork_pushes)
        return not_found("Branch")

    def _answer_project(self, request, method, path):
        match method, *path:
            case ("GET",):
                return Response(200, self._as_project())
            case "GET", "members", *scope, number:
                user = self._user(number)
                listed = user and user.membership and (scope == ["all"] or not user.inherited)
                return Response(200, user.json() | user.membership) if listed else NOT_FOUND
            case "GET", "events":
                assert request.query["action"] == "pushed"
                return paged(request, self._pushes)
            case "GET", "uploads", secret, name:
                content = self.uploads.get((secret, unquote(name)))
                return Response(200, content) if content else NOT_FOUND
            case "GET", "repository", *rest:
                return self._answer_repository(request, rest)
            case _, "pipelines" | "jobs" | "statuses", *_:
                return self._answer_ci(request, path)
            case "GET", "protected_branches" | "push_rule" | "hooks":
                return self._answer_settings(request, path[0])
            case _, kind, *_ if kind in self.switched_off:
                return FORBIDDEN
            case "GET", kind:
                return self._list_items(request, KINDS[kind])
            case "POST", "issues":
                return self._create_issue(request.json())
            case "POST", "merge_requests":
                return self._create_request(request.json())
            case _, kind, number, *rest:
                if not (item := self.items.get(Subject(KINDS[kind], int(number)))):
                    return NOT_FOUND
                is_about_notes = rest[:1] in (["notes"], ["discussions"])
                answer = self._answer_notes if is_about_notes else self._answer_item
                return answer(request, item, rest)
        raise AssertionError("no such call")

    def _answer_repository(self, request, path):
        match path:
            case "branches", name:
                tip = self.git.branches().get(unquote(name))
                return Response(200, {"commit": {"id": tip}}) if tip else not_found("Branch")
            case ("compare",):
                assert request.query["straight"] == "true"
                diffs = self._diffs(request.query["from"], request.query["to"])
                return Response(200, {"diffs": diffs})
            case "commits", commit:
                parents = self._git_says("rev-parse", f"{commit}^@").split()
                return Response(200, {"id": commit, "parent_ids": parents})
            case "commits", commit, "merge_requests":
                found = [
                    self._api_fields(it)
                    for it in self._pulls()
                    if commit in self._git_says("rev-list", f"{it.base}..{it.commit}").split()
                ]
                return paged(request, found)
            case "commits", commit, "statuses":
                return self._list_statuses(request, commit)
        raise AssertionError("no such call")
