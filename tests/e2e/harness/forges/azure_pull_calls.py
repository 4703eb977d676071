"""The calls that Troupe makes about pull requests on Azure DevOps."""

import copy
import difflib
import uuid

from harness.forges.azure_organisation import (
    NOT_FOUND,
    TROUPE,
    checked_text,
    listing,
    numbered,
    seconds_of,
)
from harness.forges.azure_pulls import PullRequests
from harness.forges.base import Subject
from harness.forges.server import Response
from harness.repository import git


def label_json(name):
    return {"id": str(uuid.uuid5(uuid.NAMESPACE_URL, name)), "name": name, "active": True}


def is_in_time_range(pull, query):
    kind = query.get("searchCriteria.queryTimeRangeType", "created")
    time = {"created": pull.created, "closed": pull.closed}[kind]
    start = query.get("searchCriteria.minTime")
    return not start or (time is not None and seconds_of(time) > seconds_of(start))


class PullCalls(PullRequests):
    def _api_pull_json(self, pull):
        fork = {"forkSource": {"name": f"refs/heads/{pull.branch}"}} if pull.fork else {}
        return self._pull_json(pull) | fork

    def _search_pulls(self, query):
        """Only a list has the labels, and it has only the start of each description."""
        status = query.get("searchCriteria.status", "active")
        ref = query.get("searchCriteria.sourceRefName")
        found = [
            self._api_pull_json(it)
            | {"description": it.body[:400], "labels": list(map(label_json, it.labels))}
            for it in self._pulls()[::-1]
            if status in ("all", it.status)
            and ref in (None, f"refs/heads/{it.branch}")
            and is_in_time_range(it, query)
            and not (ref and self._is_hidden(it.created, "late search"))
        ]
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
        linked = [int(it["id"]) for it in order.get("workItemRefs", [])]
        if any(Subject("issue", number) not in self.items for number in linked):
            return NOT_FOUND
        more = {"base": base, "draft": order["isDraft"], "work_items": linked}
        _, pull = self._add_pull(title, body, branch, TROUPE, **more)
        self._move(pull, refs[source], TROUPE)
        return Response(201, self._api_pull_json(pull))

    def _answer_pull(self, request, pull, path):
        match request.method, *path:
            case ("GET",):
                return Response(200, self._api_pull_json(pull))
            case ("PATCH",) if request.json() == {"isDraft": False}:
                self._end_draft(pull, TROUPE)
                return Response(200, self._api_pull_json(pull))
            case ("PATCH",):
                order = request.json()
                pull.title = checked_text(order["title"], 400)
                pull.body = checked_text(order["description"], 4000)
                return Response(200, self._api_pull_json(pull))
            case "GET", "iterations":
                return listing(pull.iterations)
            case "GET", "iterations", number, "changes":
                return self._change_page(pull, int(number), request.query)
            case "GET", "attachments", name:
                return self._attachment(name)
            case _, "labels", *rest:
                return self._answer_labels(request, pull, rest)
            case _, "threads", *rest:
                return self._answer_threads(request, pull, rest)
        raise AssertionError("no such call")

    def _answer_labels(self, request, pull, path):
        match request.method, *path:
            case ("GET",):
                return listing(list(map(label_json, pull.labels)))
            case ("POST",):
                name = checked_text(request.json()["name"], 400)
                pull.labels = sorted({*pull.labels, name})
                return Response(200, label_json(name))
            case "DELETE", key:
                before = pull.labels
                pull.labels = [it for it in before if label_json(it)["id"] != key]
                return NOT_FOUND if pull.labels == before else Response(204)
        raise AssertionError("no such call")

    def _answer_threads(self, request, pull, path):
        if path and not (thread := numbered(pull.threads, path[0])):
            return NOT_FOUND
        match request.method, *path:
            case ("GET",) if request.query.get("$baseIteration") == "0":
                iteration = int(request.query["$iteration"])
                return listing([self._tracked(pull, it, iteration) for it in pull.threads])
            case ("GET",):
                return listing(pull.threads)
            case ("POST",):
                return self._create_thread(pull, request.json())
            case "PATCH", _:
                thread["status"] = request.json()["status"]
                return Response(200, thread)
            case "POST", _, "comments":
                order, comments = request.json(), thread["comments"]
                assert numbered(comments, order["parentCommentId"]), "the parent is missing"
                text, author = checked_text(order["content"], 150_000), self.users[TROUPE].json()
                comments.append(self._new_comment(len(comments) + 1, text, author))
                self._announce_thread(pull, thread, -1)
                return Response(200, comments[-1])
            case "PATCH", number, "comments", "1":
                self._edit_thread(pull, number, checked_text(request.json()["content"], 150_000))
                return Response(200, thread["comments"][0])
        raise AssertionError("no such call")

    def _create_thread(self, pull, order):
        [comment] = order.pop("comments")
        text = checked_text(comment["content"], 150_000)
        assert comment["commentType"] == "text"
        if "threadContext" in order:
            self._check_anchor(pull, order)
        else:
            assert order["status"] not in ("active", "pending"), "it would block completion"
        thread = self._add_thread(pull, text, TROUPE, **order)
        self._announce_thread(pull, thread)
        return Response(200, thread)

    def _check_anchor(self, pull, order):
        """The service takes any anchor, but shows or applies a wrong one wrongly."""
        context, seen = order["threadContext"], order["pullRequestThreadContext"]
        [iteration] = set(seen["iterationContext"].values())
        path, end = context["filePath"], context["rightFileEnd"]
        assert self._changed_paths(pull, iteration)[seen["changeTrackingId"] - 1] == path
        last = self._lines(pull, iteration, path)[end["line"] - 1]
        offsets = context["rightFileStart"]["offset"], end["offset"]
        assert offsets == (1, len(last.encode("utf-16-le")) // 2 + 1), "it spans no whole lines"

    def _changed_paths(self, pull, iteration):
        commits = f"{pull.base}...{pull.commit_of(iteration)}"
        names = git(self.git.folder, "diff", "--name-only", "-z", commits)
        return [f"/{name}" for name in names.split("\0")[:-1]]

    def _change_page(self, pull, iteration, query):
        """A page has one change, which is fewer than was asked for."""
        assert int(query["$top"]) <= 2000, "$top is out of range"
        paths, skip = self._changed_paths(pull, iteration), int(query.get("$skip", 0))
        entries = [
            {"changeTrackingId": skip + 1, "item": {"path": path}} for path in paths[skip:][:1]
        ]
        more = {"nextSkip": skip + 1, "nextTop": 1} if skip + 1 < len(paths) else {}
        return Response(200, {"changeEntries": entries} | more)

    def _lines(self, pull, iteration, path):
        return git(self.git.folder, "show", f"{pull.commit_of(iteration)}:{path[1:]}").split("\n")

    def _tracked(self, pull, thread, iteration):
        """Returns the thread on the lines that its own have become, if they are unchanged."""
        if not thread["threadContext"]:
            return thread
        thread = copy.deepcopy(thread)
        context, seen = thread["threadContext"], thread["pullRequestThreadContext"]
        origin = seen["iterationContext"]["secondComparingIteration"]
        old, new = (self._lines(pull, it, context["filePath"]) for it in (origin, iteration))
        moves = {
            block.a + step + 1: block.b + step + 1
            for block in difflib.SequenceMatcher(None, old, new).get_matching_blocks()
            for step in range(block.size)
        }
        for position in (context["rightFileStart"], context["rightFileEnd"]):
            position["line"] = moves.get(position["line"], position["line"])
        return thread
