"""The calls that Troupe makes about work items on Azure DevOps."""

import html
import re
from urllib.parse import unquote

from harness.forges.azure_organisation import (
    NOT_FOUND,
    PROJECT,
    PROJECT_ID,
    TROUPE,
    User,
    checked_text,
    listing,
    numbered,
    seconds_of,
)
from harness.forges.azure_work_items import WorkItems, sanitised, split_tags
from harness.forges.base import Subject
from harness.forges.server import Response

QUERY = re.compile(
    r"SELECT \[System.Id\] FROM WorkItems WHERE \[System.TeamProject\] = @project"
    r" AND \[System.WorkItemType\] NOT IN GROUP 'Microsoft.HiddenCategory'"
    r" AND \[System.State\] IN \((.+)\) ORDER BY \[System.ChangedDate\] DESC"
)
CHANGED_SINCE = re.compile(
    r"SELECT \[System.Id\] FROM WorkItems WHERE \[System.TeamProject\] = @project"
    r" AND \[System.ChangedDate\] >= '(.+)' ORDER BY \[System.ChangedDate\] DESC"
)
STALE = Response(412, {"message": "VS403351: Test Operation for path /rev failed."})


def item_json(item, revision=None):
    revision = revision or len(item.revisions)
    fields = {
        name: value.json() if isinstance(value, User) else value
        for name, value in item.revisions[revision - 1].items()
    }
    return {"id": item.number, "rev": revision, "fields": fields}


def updates_json(item):
    """An update's `revisedDate` is when the next one replaced it."""
    revisions = [item_json(item, number + 1)["fields"] for number in range(len(item.revisions))]
    ends = [it["System.ChangedDate"] for it in revisions[1:]] + ["9999-01-01T00:00:00Z"]
    updates, old = [], {}
    for number, (new, end) in enumerate(zip(revisions, ends, strict=True), 1):
        sides = {"oldValue": old, "newValue": new}
        fields = {
            name: {side: values[name] for side, values in sides.items() if name in values}
            for name in old | new
            if old.get(name) != new.get(name)
        }
        update = {"id": number, "rev": number, "revisedBy": new["System.ChangedBy"]}
        updates.append(update | {"revisedDate": end, "fields": fields})
        old = new
    return updates


def project_in(request):
    """Returns the name of the path's project in lower case, or None."""
    name = unquote(request.path.partition("/_apis/")[0]).lower().split("/")[2:]
    return {PROJECT_ID: PROJECT.lower()}.get(name[0], name[0]) if name else None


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
                return self._run_query(request.json()["query"], request.query)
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

    def _run_query(self, query, options):
        def changed(item):
            return item.revisions[-1]["System.ChangedDate"]

        found = [it for it in self._work_items() if it.fields["System.TeamProject"] == PROJECT]
        if since := CHANGED_SINCE.fullmatch(query):
            assert options.get("timePrecision") == "true", "a query could name only a day"
            found = [it for it in found if seconds_of(changed(it)) >= seconds_of(since[1])]
            found = [it for it in found if not self._is_hidden(changed(it), "late query")]
        else:
            states = re.findall("'([^']*)'", QUERY.fullmatch(query)[1])
            found = [it for it in found if it.fields["System.State"] in states]
        found.sort(key=lambda it: seconds_of(changed(it)), reverse=True)
        newest = found[: int(options["$top"])]
        return Response(200, {"workItems": [{"id": it.number} for it in newest]})

    def _create_by_call(self, kind, request):
        if kind in self.disabled_types:
            return Response(400, {"message": f"VS403074: The type {kind} is disabled."})
        fields = changed_fields(operations_in(request)) | {"System.WorkItemType": kind}
        return Response(200, item_json(self.items[self._create_item(fields, TROUPE)], 1))

    def _answer_item(self, request, subject, path):
        """A work item is found under any project's path, but its comments only under its own."""
        item = self.items[subject]
        if "comments" in path and project_in(request) != item.fields["System.TeamProject"].lower():
            return NOT_FOUND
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
            case "GET", "updates":
                start, size = int(request.query["$skip"]), int(request.query["$top"])
                assert size <= self.page_size, "$top is out of range"
                return listing(updates_json(item)[start : start + size])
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
