"""Azure DevOps Services, as its documentation describes service hooks and REST API 7.1."""

import base64
from types import MappingProxyType
from urllib.parse import quote, unquote

from harness.forges.azure_organisation import (
    NOT_FOUND,
    ORGANISATION,
    PROJECT,
    PROJECT_ID,
    REPOSITORY,
    TROUPE,
    listing,
)
from harness.forges.azure_pipelines import Pipelines
from harness.forges.azure_policies import Policies
from harness.forges.azure_pull_calls import PullCalls
from harness.forges.azure_work_item_calls import WorkItemCalls
from harness.forges.azure_work_items import as_html
from harness.forges.base import OWNER, STRANGER, Subject
from harness.forges.server import Response
from harness.repository import git

SCOPE = "scp.project"
GROUPS = {  # Each with those that it is in.
    "Project Valid Users": [],
    "Readers": ["Project Valid Users"],
    "Contributors": ["Project Valid Users"],
    "Project Administrators": ["Project Valid Users"],
    "Web Shop Team": ["Contributors"],
}
VERSIONS = {
    "graph": "7.1-preview.1",
    "comments": "7.1-preview.4",
    "connectiondata": "7.1-preview.1",
}


def group_descriptor(name):
    return "vssgp." + name.replace(" ", "")


class Azure(WorkItemCalls, PullCalls, Pipelines, Policies):
    kind = "azure"
    repository = f"{PROJECT}/{REPOSITORY}"
    opened, pushed = "created", "updated"
    issue_keys = MappingProxyType({"repository": REPOSITORY})
    id_headers = ()
    page_size = 200
    stranger_login = f"{STRANGER}@example.org"
    skipped_kinds = ("fork", "archived", "empty")  # It has no mirrors, and says "disabled".
    troubles = frozenset({"late query", "throttled"})

    def __init__(self, folder):
        super().__init__(folder)
        self.scopes = {"git", "wit", "graph", "projects", "build", "hooks"}
        self._former_names = set()
        self.read_only = set()  # The token has only the reading half of these scopes.

    def settings(self):
        return super().settings() | {"url": self.root}

    # What people do and see on work items and pull requests alike

    def label(self, subject, label, by=OWNER):
        item = self.items[subject]
        if subject.kind == "issue":
            self._retag(subject, [*item.tags, label], by)
        else:
            item.labels.append(label)  # This causes no webhook.

    def unlabel(self, subject, label, by=OWNER):
        item = self.items[subject]
        if subject.kind == "issue":
            self._retag(subject, [tag for tag in item.tags if tag != label], by)
        else:
            item.labels.remove(label)

    def comment(self, subject, text, by=OWNER):
        if subject.kind == "issue":
            return self.comment_in(subject, as_html(text), "html", by)
        pull = self.items[subject]
        thread = self._add_thread(pull, text, by)
        self._announce_thread(pull, thread)
        return f"{thread['id']}.1"

    def edit_comment(self, subject, comment, text):
        if subject.kind == "issue":
            self._edit_comment(self.items[subject], comment, as_html(text), OWNER)
        else:
            self._edit_thread(self.items[subject], comment.split(".")[0], text)

    def edit_text(self, subject, body, by=OWNER):
        if subject.kind == "issue":
            self.save(subject, {"System.Description": body}, by)
        else:
            self.items[subject].body = body  # The service keeps no record of this.

    def rename_repository(self, name):
        """The old name leads nowhere."""
        self._former_names.add(self.repository)
        self.repository = f"{PROJECT}/{name}"

    def fill_thread(self, subject, texts):
        for text in texts:
            if subject.kind == "issue":
                self._add_comment(self.items[subject], as_html(text), "html", OWNER)
            else:
                self._add_thread(self.items[subject], text, OWNER)

    def attach(self, subject, content):
        if subject.kind == "issue":
            self._attach_to_item(subject, content)
        else:
            self._attach_to_pull(self.items[subject], content)

    def comments(self, subject):
        read = self._item_comments if subject.kind == "issue" else self._pull_comments
        return read(self.items[subject])

    # What Troupe meets

    def writes(self, request):
        return super().writes(request) and not request.path.endswith("/wiql")

    def rate_limit_response(self, seconds):
        headers = {"Retry-After": seconds, "X-RateLimit-Remaining": 0}
        headers["X-RateLimit-Reset"] = int(self.now()) + 300
        return Response(429, {"message": "TF400733: The request has been canceled."}, headers)

    def answer(self, request):
        pair = base64.b64decode(request.headers.get("Authorization", "").removeprefix("Basic "))
        has_token = pair.decode().partition(":")[2] == self.token
        if request.is_for_git:
            _, organisation, project, mark, name, *_ = map(unquote, request.path.split("/"))
            assert (organisation, mark) == (ORGANISATION, "_git"), "not a repository's URL"
            if f"{project}/{name}" in self._former_names:
                return Response(404, b"TF401019: The Git repository does not exist.")
            if not (found := self._sibling(f"{project}/{name}")):
                return self._serve_other(f"{project}/{name}", request, has_token)
            return found._serve_git(request, has_token, TROUPE)
        if not has_token:
            return Response(203, b"<html>Sign In</html>", {"Content-Type": "text/html"})
        place, _, call = request.path.partition("/_apis/")
        organisation, *project = map(unquote, place.split("/")[1:])
        area, *path = (unquote(part).lower() for part in call.split("/"))
        on_comments = area == "wit" and "comments" in path
        version = VERSIONS.get("comments" if on_comments else area, "7.1")
        assert request.query["api-version"] == version, f"the version must be {version}"
        if area not in {*self.scopes, "connectiondata"}:
            return Response(401)
        if area in self.read_only and self.writes(request):
            return Response(401)
        if self.writes(request) and self.strikes("throttled", 0.05):
            return self.rate_limit_response(1)
        if area == "git" and project and (other := self._answer_other(project[0], path)):
            return other
        owners = {it.fields["System.TeamProject"].lower() for it in self._work_items()}
        known = not project or project[0].lower() in {PROJECT.lower(), PROJECT_ID, *owners}
        if organisation != ORGANISATION or not known:
            return NOT_FOUND
        needs_project = area in ("wit", "build")
        takes_either = area == "git" or path[-1:] == ["updates"]
        assert bool(project) == needs_project or takes_either, "the project is out of place"
        return getattr(self, f"_answer_{area}")(request, path)

    def _answer_connectiondata(self, *_):
        user = self.users[TROUPE]
        account = {"Account": {"$type": "System.String", "$value": user.json()["uniqueName"]}}
        identity = {"id": user.id, "providerDisplayName": user.display_name, "properties": account}
        return Response(200, {"authenticatedUser": identity})

    def _describe(self, full_name, project_id, public):
        project, name = full_name.split("/")
        visibility = "public" if public else "private"
        place = f"{ORGANISATION}/{quote(project)}"
        return {
            "name": name,
            "project": {"id": project_id, "name": project, "visibility": visibility},
            "remoteUrl": f"https://{ORGANISATION}@dev.azure.com/{place}/_git/{name}",
            "sshUrl": f"git@ssh.dev.azure.com:v3/{place}/{name}",
        }

    def _answer_other(self, project, path):
        """Each other repository has a project's id of its own, so that it can have its readers."""
        for name, other in self.others.items():
            its_project, repository = name.split("/")
            if project in (its_project, str(other.id)) and path == ["repositories", repository]:
                found = self._describe(name, str(other.id), other.public)
                return Response(200, found) if other.is_visible else NOT_FOUND
        return None

    def _answer_projects(self, _, path):
        return Response(200, {"id": PROJECT_ID}) if path == [PROJECT.lower()] else NOT_FOUND

    def _answer_graph(self, request, path):
        match request.method, *path:
            case "GET", "descriptors", key:
                known = {user.id: user.descriptor for user in self.users.values()}
                known |= {str(other.id): f"scp.{other.id}" for other in self.others.values()}
                descriptor = (known | {PROJECT_ID: SCOPE}).get(key)
                return Response(200, {"value": descriptor}) if descriptor else NOT_FOUND
            case "GET", "groups" if request.query["scopeDescriptor"] != SCOPE:
                readers = group_descriptor(request.query["scopeDescriptor"])
                return listing([{"displayName": "Readers", "descriptor": readers}])
            case "GET", "groups":
                start = int(request.query.get("continuationToken", 0))
                groups = [
                    {"displayName": name, "descriptor": group_descriptor(name), "origin": "vsts"}
                    for name in GROUPS
                ]
                more = {"X-MS-ContinuationToken": start + 2} if start + 2 < len(groups) else {}
                return listing(groups[start : start + 2], more)
            case "GET", "memberships", member:
                assert request.query.get("direction", "up") == "up"
                above = {group_descriptor(name).lower(): up for name, up in GROUPS.items()}
                above |= {user.descriptor: self._groups_of(user) for user in self.users.values()}
                groups = above.get(member, [])
                return listing([{"containerDescriptor": group_descriptor(it)} for it in groups])
        raise AssertionError("no such call")

    def _groups_of(self, user):
        others = [other for other in self.others.values() if user.name in other.readers]
        return user.groups + [f"scp.{other.id}" for other in others]

    def _answer_git(self, request, path):
        if path == ["repositories"]:
            return listing([it._listed() for it in self.siblings])
        if path == ["policy", "configurations"]:
            return self._list_policies(request.query)
        by_id = {it.repository_guid: it for it in self.siblings}
        found = by_id.get(path[1]) or self._sibling(f"{PROJECT}/{path[1]}")
        usable = found and found.repository_kind != "archived"
        return found._answer_repository(request, path) if usable else NOT_FOUND

    def _listed(self):
        """Azure leaves out `isFork` where it is false, and an empty repository's default branch."""
        kind = self.repository_kind
        fields = self._repository_json() | {"isDisabled": kind == "archived"}
        fields |= {"isFork": True} if kind == "fork" else {}
        return fields | ({} if kind == "empty" else {"defaultBranch": "refs/heads/main"})

    def _answer_repository(self, request, path):
        match request.method, *path[2:]:
            case ("GET",):
                found = self._describe(self.repository, PROJECT_ID, self.public)
                return Response(200, found | {"id": self.repository_guid})
            case "GET", "refs":
                start, refs = f"refs/{request.query['filter']}", self.git.refs().items()
                return listing([{"name": n, "objectId": c} for n, c in refs if n.startswith(start)])
            case "GET", "items":
                query = request.query
                assert query["versionDescriptor.versionType"] == "commit", "it would be a branch"
                name = f"{query['versionDescriptor.version']}:{query['path'][1:]}"
                return Response(200, git(self.git.folder, "show", name).encode())
            case _, "commits", commit, "statuses":
                return self._answer_commit_statuses(request, commit)
            case "GET", "pullrequests":
                return self._search_pulls(request.query)
            case "POST", "pullrequests":
                return self._create_pull(request.json())
            case _, "pullrequests", number, *rest:
                if not (pull := self.items.get(Subject("pull_request", int(number)))):
                    return NOT_FOUND
                if rest == ["statuses"]:
                    return self._answer_pull_statuses(request, pull)
                return self._answer_pull(request, pull, rest)
        raise AssertionError("no such call")
