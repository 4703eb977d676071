"""How the simulated GitHub answers Troupe's calls."""

import base64
import math
import subprocess
import time
from datetime import datetime
from functools import partial
from operator import attrgetter
from urllib.parse import unquote, urlencode

from harness.forges.base import STRANGER
from harness.forges.git import ENVIRONMENT
from harness.forges.github_description import mismatches
from harness.forges.github_files import ASSETS
from harness.forges.github_history import FORK
from harness.forges.github_records import NOT_FOUND, checked_text, error, invalid, stamp
from harness.forges.server import Response

BASE_ROLES = {"maintain": "write", "triage": "read"}
BAD_CREDENTIALS = error(401, "Bad credentials")


def checked_item(order):
    assert set(order) == {"title", "body"} and 0 < len(order["title"]) <= 256, order
    checked_text(order["body"])
    return order


class Calls:
    """A part of the class GitHub."""

    def rate_limit_response(self, seconds):
        """The primary limit, which has no Retry-After."""
        reset = math.ceil(time.time() + seconds)
        headers = {"X-RateLimit-Remaining": 0, "X-RateLimit-Reset": reset}
        return error(403, "API rate limit exceeded for user ID 1003.", headers)

    def writes(self, request):
        if request.path.endswith("/graphql"):
            return request.json()["query"].lstrip().startswith("mutation")
        return super().writes(request) and not request.path.endswith(("/markdown", "_tokens"))

    def accepts(self, token):
        return token == self.token

    def answer(self, request):
        if request.is_for_git:
            return self._answer_git(request)
        if request.path.startswith(ASSETS):
            return self._answer_asset(request)
        assert request.headers["User-Agent"], "GitHub refuses a call without a User-Agent"
        token = request.headers.get("Authorization", "").removeprefix("Bearer ")
        if request.path == self.api.removesuffix("/v3") + "/graphql" and request.method == "POST":
            if not self.accepts(token):
                return BAD_CREDENTIALS
            answer = partial(self._answer_graphql, token, request.json())
            return self.rate.metered(request, "graphql", self.now(), answer)
        assert request.path.startswith(f"{self.api}/"), "not a path of the API"
        return self.rate.metered(
            request, "core", self.now(), lambda: self._answer_rest(request, token)
        )

    def _answer_rest(self, request, token):
        path = request.path.removeprefix(self.api)
        words = [unquote(part) for part in path[1:].split("/")]
        response = self._refuse_version(request) or self.answer_call(request, token, words)
        if self.checks_description:
            self.complaints += mismatches(path, request, response)
        return response

    def _refuse_version(self, request):
        version = request.headers.get("X-GitHub-Api-Version", self.api_versions[0])
        assert version <= self.api_versions[-1], "the server does not have that version yet"
        ended = error(410, f"API version {version} is no longer supported.")
        return None if version in self.api_versions else ended

    def _by_name(self, request, path):
        """Returns the path with the repository's name for its id, or else a redirect."""
        if path[0] == "repositories":
            [found] = [it for it in self.siblings if it.repository_id == int(path[1])]
            return ["repos", *found.repository.split("/"), *path[2:]], None
        if path[0] == "repos" and "/".join(path[1:3]) in self._former_names:
            return path, self._redirect(
                request, request.path.split(f"/{path[2]}", 1)[1].split("/")[1:]
            )
        return path, None

    def answer_call(self, request, token, path):
        if not self.accepts(token):
            return BAD_CREDENTIALS
        path, redirect = self._by_name(request, path)
        if redirect:
            return redirect
        visible = self.roles[self.bot] and (self.scopes is None or "repo" in self.scopes)
        visible = visible and (self.public or not self._is_outside_its_owner())
        is_owner = len(path) > 1 and path[1].lower() == self.owner.lower()
        match request.method, *path:
            case "GET", "user", "repos":
                return self._paged(request, [self._with_rights()] if visible else [])
            case "POST", "markdown":
                return self._render(token, request.json())
            case "GET", "user":
                return Response(200, self._profile(self.bot))
            case "GET", "users", _ if is_owner:
                return Response(200, {"id": 1, "login": self.owner, "type": "Organization"})
            case "GET", "orgs", owner, "repos" if is_owner:
                return self._paged(request, self._listed(owner) if visible else [])
            case "GET", "users", login:
                return Response(200, self._profile(login)) if login in self.users else NOT_FOUND
            case "GET", "repos", owner, name, *rest if f"{owner}/{name}" in self.others:
                return self._answer_other(token, f"{owner}/{name}", rest)
            case "GET", "repos", owner, name, "activity" if f"{owner}/{name}" == FORK:
                return self._answer_fork(request)
            case _, "repos", owner, name, *rest:
                found = self._sibling(f"{owner}/{name}")
                if not (visible and found and self.reaches(token, found.repository)):
                    return NOT_FOUND
                moved = found._answer_transferred(request, token, rest)
                return moved or found._answer_repository(request, rest)
        raise AssertionError("no such call")

    def _is_outside_its_owner(self):
        """A fine-grained token has only the public's rights beyond its resource owner."""
        return self.scopes is None and self.is_mere_collaborator

    def _answer_transferred(self, request, token, path):
        match path:
            case "issues", number, *rest if number.isdigit() and int(number) in self._transferred:
                home, number = self._transferred[int(number)]
                redirect = home._redirect(request, ["issues", str(number), *rest])
                return redirect if self.reaches(token, home.repository) else NOT_FOUND
        return None

    def _listed(self, owner):
        return [it._with_rights() for it in self._owned_by(owner)]

    def reaches(self, token, name):
        """Whether a valid token was made for the repository."""
        return name not in self.others or self.others[name].granted

    def _answer_other(self, token, name, path):
        other = self.others[name]
        if not (other.public or self.reaches(token, name)):
            return NOT_FOUND
        match path:
            case []:
                return Response(200, self._describe(other.id, name, other.public))
            case "collaborators", login, "permission":
                return Response(200, {"permission": "read" if login in other.readers else "none"})
        raise AssertionError("no such call")

    def _answer_git(self, request):
        pair = base64.b64decode(request.headers.get("Authorization", "").removeprefix("Basic "))
        user, _, password = pair.decode().partition(":")
        has_token = user == "x-access-token" and self.accepts(password)
        name = request.path[1:].partition(".git/")[0]
        if name in self._former_names:
            address = request.path.replace(name, self.repository) + f"?{request.query_text}"
            return Response(301, headers={"Location": self.server.url + address})
        if not (found := self._sibling(name)):
            allowed = has_token and (self.others[name].public or self.reaches(password, name))
            return self._serve_other(name, request, allowed)
        allowed = has_token and self.reaches(password, found.repository)
        refusal = allowed and found._refuse_push(request)
        return refusal or found._serve_git(request, allowed, self.bot)

    def _base_role(self, login):
        return BASE_ROLES.get(self.roles[login], self.roles[login] or "none")

    def _with_rights(self):
        rights = {"pull": True, "push": self._base_role(self.bot) in ("write", "admin")}
        return self._as_repository() | {"permissions": rights}

    def _answer_repository(self, request, path):
        if answer := self._answer_ci(request, path) or self._answer_settings(request, path):
            return answer
        match request.method, *path:
            case ("GET",):
                scopes = {} if self.scopes is None else {"X-OAuth-Scopes": ", ".join(self.scopes)}
                return Response(200, self._with_rights(), scopes)
            case "GET", "collaborators", login, "permission":
                if login not in self.users:
                    return error(404, f"{login} is not a user")
                role = {"permission": self._base_role(login), "role_name": self.roles[login] or ""}
                return Response(200, role | {"user": self.users[login]})
            case "GET", "branches":
                return self._paged(request, [{"name": name} for name in self.git.branches()])
            case "GET", "activity":
                return self._answer_activity(request, self._activity)
            case "POST", "git", "refs":
                assert request.json()["sha"] not in self.git.refs().values(), (
                    "a branch comes by git"
                )
                return self._refusal("contents") or invalid("Object does not exist")
            case "GET", "issues":
                return self._list_items(request, self._issues_for(request), self._as_issue)
            case "POST", "issues":
                return self._refusal("issues") or self._create_issue(request.json())
            case "GET", "pulls":
                return self._list_items(request, self._pulls_from(request), self._as_pull)
            case "POST", "pulls":
                return self._refusal("pull_requests") or self._create_pull(request.json())
            case "PATCH", "issues", "comments", number:
                comment = self._edit(int(number), checked_text(request.json()["body"]), self.bot)
                return Response(200, comment) if comment else NOT_FOUND
            case _, "issues" | "pulls" as kind, number, *rest:
                item = self.items.get(int(number))
                known = item and (item.branch or kind == "issues")
                return self._answer_item(request, item, [kind, *rest]) if known else NOT_FOUND
        raise AssertionError("no such call")

    def _answer_item(self, request, item, path):
        match request.method, *path:
            case "GET", "pulls":
                more = {"merged": item.fate == "merged", "mergeable": self._mergeable(item)}
                return Response(200, self._as_pull(item) | more)
            case _, "pulls", "reviews" | "comments", *_:
                return self._answer_reviews(request, item, path[1:])
            case "GET", "issues":
                return Response(200, self._as_issue(item))
            case "PATCH", "issues" | "pulls" as kind:
                order = checked_item(request.json())
                if order["title"] != item.title:
                    self.retitle(item.subject, order["title"], self.bot)
                self.edit_text(item.subject, order["body"], self.bot)
                return Response(200, (self._as_pull if kind == "pulls" else self._as_issue)(item))
            case "POST", "issues", "labels":
                new = [it for it in request.json()["labels"] if not item.label_like(it)]
                self.label_at_once(item.subject, new, self.bot)
                return Response(200, self._as_issue(item)["labels"])
            case "DELETE", "issues", "labels", name:
                if not item.label_like(name):
                    return error(404, "Label does not exist")
                self.unlabel(item.subject, item.label_like(name), self.bot)
                return Response(200, self._as_issue(item)["labels"])
            case "GET", "issues", "events":
                events = [it for _, it in list(item.timeline) if "label" in it]
                return self._paged(request, events)
            case "GET", "issues", "timeline":
                return self._answer_timeline(request, item)
            case "GET", "issues", "comments":
                return self._paged(request, item.comments)
            case "POST", "issues", "comments":
                if self.strikes("too quickly", 0.2):
                    return invalid("was submitted too quickly")
                number = self.comment(item.subject, checked_text(request.json()["body"]), self.bot)
                return Response(201, next(it for it in item.comments if it["id"] == int(number)))
        raise AssertionError("no such call")

    def _mergeable(self, item):
        """The first call only starts the test of a merge, and is answered with null."""
        commits = self.git.branches().get(item.base), item.commit
        if not item.is_open or commits not in self._tried_merges:
            self._tried_merges.add(commits)
            return None
        command = ["git", "-C", self.git.folder, "merge-tree", "--write-tree", *commits]
        merge = subprocess.run(command, env=ENVIRONMENT, capture_output=True, check=False)
        return merge.returncode == 0

    def _issues_for(self, request):
        items = [it for it in list(self.items.values()) if it.commit or not it.branch]
        if "since" not in request.query:
            return items
        since = datetime.strptime(request.query["since"], "%Y-%m-%dT%H:%M:%S%z")
        return self._updated_since(items, stamp(since.timestamp()))

    def _pulls_from(self, request):
        if "head" not in request.query:
            return self._pulls()
        owner, colon, branch = request.query["head"].partition(":")
        assert colon, "without its owner, `head` filters nothing"
        return [it for it in self._pulls() if (it.branch, it.fork) == (branch, owner == STRANGER)]

    def _list_items(self, request, items, describe):
        state, order = request.query.get("state", "open"), request.query.get("sort", "created")
        # Pull requests that are sorted by their updates come oldest first unless told otherwise.
        usual = "asc" if order != "created" and request.path.endswith("/pulls") else "desc"
        items = sorted(
            (it for it in items if state in ("all", it.state)),
            key=attrgetter("touched" if order == "updated" else "number"),
            reverse=request.query.get("direction", usual) == "desc",
        )
        return self._paged(request, [describe(it) for it in items])

    def _create_issue(self, order):
        if not order["title"]:
            return invalid("title can't be blank")
        checked_item(order)
        subject = self.open_issue(order["title"], order["body"], by=self.bot)
        return Response(201, self._as_issue(self.items[subject.number]))

    def _create_pull(self, order):
        if order["head"] == order["base"]:
            return invalid(f"No commits between {order['base']} and {order['head']}")
        if self.strikes("too quickly", 0.2):
            return invalid("was submitted too quickly")
        assert {"title", "head", "base"} <= set(order) <= {"title", "head", "base", "body", "draft"}
        assert 0 < len(order["title"]) <= 256, "the title's length"
        branch, base, branches = order["head"], order["base"], self.git.branches()
        assert {branch, base} <= set(branches), "no such branches"
        taken = [(it.branch, it.base) for it in self._pulls() if it.state == "open" and not it.fork]
        if (branch, base) in taken:
            return invalid(f"A pull request already exists for acme:{branch}.")
        draft = order.get("draft", False)
        if draft and not self.has_drafts:
            return invalid("Draft pull requests are not supported in this repository.")
        body = checked_text(order["body"])
        item = self._add(order["title"], body, self.bot, branch=branch, base=base, draft=draft)
        self._move(item, branches[branch], self.bot)
        return Response(201, self._as_pull(item))

    def _paged(self, request, items, key=None):
        """As on GitHub, the links name the repository by its id. A `key` wraps the list."""
        query = request.query
        page, size = int(query.get("page", 1)), min(int(query.get("per_page", 30)), self.page_size)
        last = math.ceil(len(items) / size)
        pages = {"prev": page - 1} if page > 1 else {}
        pages |= {"next": page + 1, "last": last} if page < last else {}
        path = request.path.replace(
            f"/repos/{self.repository}", f"/repositories/{self.repository_id}"
        )
        links = ", ".join(
            f'<{self.server.url}{path}?{urlencode(query | {"page": number})}>; rel="{relation}"'
            for relation, number in pages.items()
        )
        listed = items[(page - 1) * size :][:size]
        body = {"total_count": len(items), key: listed} if key else listed
        return Response(200, body, {"Link": links} if links else {})
