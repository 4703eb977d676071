"""Azure DevOps Services, as its documentation describes service hooks and REST API 7.1."""

import base64
import re
import time
from types import MappingProxyType
from urllib.parse import quote, unquote

from harness.forges.azure_organisation import (
    ORGANISATION,
    PROJECT,
    PROJECT_ID,
    REPOSITORY,
    TROUPE,
    Organisation,
)
from harness.forges.base import Subject
from harness.forges.server import Response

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
MENTION = re.compile(r"@<[0-9a-f-]{36}>|data-vss-mention", re.IGNORECASE)
NOT_FOUND = Response(404, {"message": "TF401232: It does not exist.", "errorCode": 0})


def group_descriptor(name):
    return "vssgp." + name.replace(" ", "")


def listing(items, headers=None):
    return Response(200, {"count": len(items), "value": items}, headers or {})


def checked_text(text, limit):
    assert text and len(text) <= limit, f"a text of {len(text)} characters"
    assert not MENTION.search(text), "someone would be mentioned"
    return text


class Azure(Organisation):
    kind = "azure"
    repository = f"{PROJECT}/{REPOSITORY}"
    opened, pushed = "created", "updated"
    issue_keys = MappingProxyType({"repository": REPOSITORY})
    id_headers = ()
    page_size = 200
    skipped_kinds = ("fork", "archived", "empty")  # It has no mirrors, and says "disabled".

    def __init__(self, folder):
        super().__init__(folder)
        self.scopes = {"git", "wit", "graph", "projects"}

    def settings(self):
        return super().settings() | {"url": self.root}

    def rate_limit_response(self, seconds):
        headers = {"Retry-After": seconds, "X-RateLimit-Remaining": 0}
        headers["X-RateLimit-Reset"] = int(time.time()) + 300
        return Response(429, {"message": "TF400733: The request has been canceled."}, headers)

    def answer(self, request):
        pair = base64.b64decode(request.headers.get("Authorization", "").removeprefix("Basic "))
        has_token = pair.decode().partition(":")[2] == self.token
        if request.is_for_git:
            _, organisation, project, mark, name, *_ = map(unquote, request.path.split("/"))
            assert (organisation, mark) == (ORGANISATION, "_git"), "not a repository's URL"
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
        if area == "git" and project and (other := self._answer_other(project[0], path)):
            return other
        known = not project or project[0].lower() in (PROJECT.lower(), PROJECT_ID)
        if organisation != ORGANISATION or not known:
            return NOT_FOUND
        assert bool(project) == (area == "wit") or area == "git", "the project is out of place"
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

    def _answer_wit(self, request, path):
        if path == ["fields", "system.tags"]:
            return Response(200, {"name": "Tags", "referenceName": "System.Tags"})
        assert path[0] == "workitems", "no such call"
        subject = Subject("issue", int(path[1]))
        if not (item := self.items.get(subject)):
            return NOT_FOUND
        match request.method, *path[2:]:
            case "GET", "revisions", number:
                changer = item.changers[int(number) - 1].json()
                return Response(200, {"id": item.number, "fields": {"System.ChangedBy": changer}})
            case "GET", "comments":
                return self._comment_page(item, request.query)
            case "POST", "comments":
                number = self.comment_in(subject, self._markdown(request), "markdown", TROUPE)
                return Response(200, self._numbered(item.comments, number))
            case "PATCH", "comments", number:
                if not (comment := self._numbered(item.comments, number)):
                    return NOT_FOUND
                self._edit_comment(item, comment, self._markdown(request), TROUPE)
                return Response(200, comment)
        raise AssertionError("no such call")

    def _markdown(self, request):
        assert request.query.get("format") == "markdown", "it would be taken for HTML"
        return checked_text(request.json()["text"], 150_000)

    def _comment_page(self, item, query):
        start, size = int(query.get("continuationToken", 0)), int(query.get("$top", self.page_size))
        assert size <= self.page_size, "$top is out of range"
        comments = item.comments[:: {"asc": 1, "desc": -1}[query.get("order", "desc")]]
        page = {"totalCount": len(comments), "comments": comments[start : start + size]}
        more = {"continuationToken": str(start + size)} if start + size < len(comments) else {}
        return Response(200, page | more)

    def _answer_git(self, request, path):
        if path == ["repositories"]:
            return listing([it._listed() for it in self.siblings])
        found = self._sibling(f"{PROJECT}/{path[1]}")
        usable = found and found.repository_kind != "archived"
        return found._answer_repository(request, path) if usable else NOT_FOUND

    def _listed(self):
        """Azure leaves out `isFork` where it is false, and an empty repository's default branch."""
        kind = self.repository_kind
        fields = self._repository_json() | {"isDisabled": kind == "archived"}
        fields |= {"isFork": True} if kind == "fork" else {}
        return fields | ({} if kind == "empty" else {"defaultBranch": "refs/heads/main"})

    def _answer_repository(self, request, path):
        match request.method, *path:
            case "GET", "repositories", _:
                return Response(200, self._describe(self.repository, PROJECT_ID, self.public))
            case "GET", "repositories", _, "pullrequests":
                return self._search_pulls(request.query)
            case "POST", "repositories", _, "pullrequests":
                return self._create_pull(request.json())
            case _, "repositories", _, "pullrequests", number, *rest:
                pull = self.items.get(Subject("pull_request", int(number)))
                return self._answer_pull(request, pull, rest) if pull else NOT_FOUND
        raise AssertionError("no such call")

    def _api_pull_json(self, pull):
        fork = {"forkSource": {"name": f"refs/heads/{pull.branch}"}} if pull.fork else {}
        return self._pull_json(pull) | fork

    def _search_pulls(self, query):
        status, ref = (
            query.get("searchCriteria.status", "active"),
            query["searchCriteria.sourceRefName"],
        )
        found = [it for it in self._pulls()[::-1] if f"refs/heads/{it.branch}" == ref]
        found = [self._api_pull_json(it) for it in found if status in ("all", it.status)]
        return listing(found[int(query.get("$skip", 0)) :][: int(query.get("$top", 101))])

    def _create_pull(self, order):
        refs = self.git.refs()
        source, target = order["sourceRefName"], order["targetRefName"]
        assert source != target and {source, target} <= set(refs), "no such branches"
        branch, base = source.removeprefix("refs/heads/"), target.removeprefix("refs/heads/")
        if any(
            (it.head_ref, it.base, it.status) == (source, base, "active") for it in self._pulls()
        ):
            return Response(409, {"message": "TF401179: An active pull request already exists."})
        title, body = checked_text(order["title"], 400), checked_text(order["description"], 4000)
        _, pull = self._add_pull(title, body, branch, TROUPE, base=base, draft=order["isDraft"])
        self._move(pull, refs[source], TROUPE)
        return Response(201, self._api_pull_json(pull))

    def _answer_pull(self, request, pull, path):
        match request.method, *path:
            case ("GET",):
                return Response(200, self._api_pull_json(pull))
            case "GET", "iterations":
                return listing(pull.iterations)
            case "GET", "labels":
                return listing([{"name": name, "active": True} for name in pull.labels])
            case "GET", "threads":
                return listing(pull.threads)
            case "POST", "threads":
                order = request.json()
                [comment] = order["comments"]
                assert order["status"] not in ("active", "pending"), "it would block completion"
                text = checked_text(comment["content"], 150_000)
                thread = self._add_thread(
                    pull, text, TROUPE, comment["commentType"], order["status"]
                )
                self._announce_thread(pull, thread)
                return Response(200, thread)
            case "PATCH", "threads", number, "comments", "1":
                if not (thread := self._numbered(pull.threads, number)):
                    return NOT_FOUND
                self._edit_thread(pull, thread, checked_text(request.json()["content"], 150_000))
                return Response(200, thread["comments"][0])
        raise AssertionError("no such call")
