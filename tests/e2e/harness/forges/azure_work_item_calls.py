"""The calls that Troupe makes about work items on Azure DevOps."""

import html
import re
from datetime import datetime

from harness.forges.azure_organisation import (
    NOT_FOUND,
    PROJECT,
    TROUPE,
    User,
    checked_text,
    listing,
    numbered,
)
from harness.forges.azure_work_items import WorkItems, sanitised, split_tags
from harness.forges.base import Subject
from harness.forges.server import Response

QUERY = re.compile(
    r"SELECT \[System.Id\] FROM WorkItems WHERE \[System.TeamProject\] = @project"
    r" AND \[System.WorkItemType\] NOT IN GROUP 'Microsoft.HiddenCategory'"
    r" AND \[System.State\] IN \((.+)\) ORDER BY \[System.ChangedDate\] DESC"
)
STALE = Response(412, {"message": "VS403351: Test Operation for path /rev failed."})


def item_json(item, revision=None):
    revision = revision or len(item.revisions)
    fields = {
        name: value.json() if isinstance(value, User) else value
        for name, value in item.revisions[revision - 1].items()
    }
    return {"id": item.number, "rev": revision, "fields": fields}


def operations_in(request):
    assert request.headers["Content-Type"] == "application/json-patch+json", "it is no JSON Patch"
    return request.json()


def changed_fields(operations, tags=()):
    """`add` keeps the tags that are there. A description loses what could be taken for HTML."""
    changes = {}
    for operation in operations:
        group, _, name = operation["path"][1:].partition("/")
        value = operation["value"]
        if group == "fields" and name == "System.Tags":
            kept = tags if operation["op"] == "add" else ()
            changes[name] = "; ".join(sorted({*kept, *split_tags(value)}))
        elif group == "fields" and name == "System.Description":
            form = {"op": "add", "path": f"/multilineFieldsFormat/{name}", "value": "Markdown"}
            assert form in operations, "it would be taken for HTML"
            changes[name] = html.escape(sanitised(checked_text(value, 1_000_000)))
        elif group == "fields":
            changes[name] = checked_text(value, 255)
    return changes


class WorkItemCalls(WorkItems):
    def _answer_wit(self, request, path):
        match request.method, *path:
            case "GET", "fields", "system.tags":
                return Response(200, {"name": "Tags", "referenceName": "System.Tags"})
            case "GET", "attachments", key:
                return self._attachment(key)
            case "GET", "workitemtypecategories", "microsoft.requirementcategory":
                types = [{"name": name} for name in self.process]
                return Response(200, {"defaultWorkItemType": types[0], "workItemTypes": types})
            case "GET", "workitemtypes":
                return listing([self._type_json(name) for name in self.process])
            case "GET", "workitemtypes", name, *rest:
                found = self._type_json(self._type_named(name))
                return listing(found["states"]) if rest == ["states"] else Response(200, found)
            case "POST", "wiql":
                return self._run_query(request.json()["query"], int(request.query["$top"]))
            case "GET", "workitems":
                ids = request.query["ids"].split(",")
                assert len(ids) <= self.page_size, "there are too many ids"
                return listing([item_json(self.items[Subject("issue", int(it))]) for it in ids])
            case "POST", "workitems", name:
                return self._create_by_call(self._type_named(name.removeprefix("$")), request)
            case _, "workitems", number, *rest:
                subject = Subject("issue", int(number))
                known = subject in self.items
                return self._answer_item(request, subject, rest) if known else NOT_FOUND
        raise AssertionError("no such call")

    def _type_named(self, name):
        [found] = [it for it in self.process if it.lower() == name]
        return found

    def _type_json(self, name):
        states = [{"name": state, "category": it} for state, it in self.process[name].items()]
        return {"name": name, "isDisabled": name in self.disabled_types, "states": states}

    def _run_query(self, query, limit):
        states = re.findall("'([^']*)'", QUERY.fullmatch(query)[1])
        found = [
            item
            for item in self._work_items()
            if item.fields["System.State"] in states
            and item.fields["System.TeamProject"] == PROJECT
        ]
        found.sort(key=lambda it: datetime.fromisoformat(it.fields["System.ChangedDate"]))
        return Response(200, {"workItems": [{"id": it.number} for it in found[::-1][:limit]]})

    def _create_by_call(self, kind, request):
        if kind in self.disabled_types:
            return Response(400, {"message": f"VS403074: The type {kind} is disabled."})
        fields = changed_fields(operations_in(request)) | {"System.WorkItemType": kind}
        return Response(200, item_json(self.items[self._create_item(fields, TROUPE)], 1))

    def _answer_item(self, request, subject, path):
        """A work item is found under any project's path."""
        item = self.items[subject]
        match request.method, *path:
            case ("GET",):
                return Response(200, item_json(item))
            case ("PATCH",):
                operations = operations_in(request)
                tests = [it["value"] for it in operations if it["op"] == "test"]
                if tests and tests != [len(item.revisions)]:
                    return STALE
                self.save(subject, changed_fields(operations, item.tags), TROUPE)
                return Response(200, item_json(item))
            case "GET", "revisions", number:
                return Response(200, item_json(item, int(number)))
            case "GET", "comments":
                return self._comment_page(item, request.query)
            case "POST", "comments":
                number = self.comment_in(subject, self._markdown(request), "markdown", TROUPE)
                return Response(200, numbered(item.comments, number))
            case "PATCH", "comments", number:
                if not (comment := numbered(item.comments, number)):
                    return NOT_FOUND
                self._edit_comment(item, number, self._markdown(request), TROUPE)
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
