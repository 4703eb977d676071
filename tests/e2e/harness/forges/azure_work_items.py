"""What people do with work items on Azure DevOps, and the webhooks of that."""

import html
import re
import uuid
from dataclasses import dataclass, field

from harness.forges.azure_organisation import PROJECT, PROJECT_ID, TROUPE, Organisation, numbered
from harness.forges.base import OWNER, Comment, Issue

STORY, CLOSED = "User Story", "Closed"
STATES = {"New": "Proposed", "Active": "InProgress", CLOSED: "Completed", "Removed": "Removed"}


@dataclass
class WorkItem:
    number: int
    fields: dict
    revisions: list = field(default_factory=list)  # Each has the fields, with people as Users.
    comments: list = field(default_factory=list)

    @property
    def tags(self):
        return split_tags(self.fields.get("System.Tags", ""))


def split_tags(text):
    return [tag.strip() for tag in re.split("[;,]", text) if tag.strip()]


def as_html(text):
    """Returns what the editor of a work item's comments writes for the typed text."""
    return "".join(f"<div>{html.escape(line) or '<br>'}</div>" for line in text.split("\n"))


def sanitised(text):
    return re.sub(r"<!--.*?-->", "", text, flags=re.DOTALL)


def as_in_webhooks(value):
    """A webhook has a field's person as a mere name."""
    return value and str(value)


class WorkItems(Organisation):
    def __init__(self, folder):
        super().__init__(folder)
        # Each type has its states, and each state its category.
        self.process = {STORY: STATES, "Ticket": {"New": "Proposed", "Shipped": "Completed"}}
        self.disabled_types = set()

    def open_issue(self, title, body="", labels=(), by=OWNER, fields=None):
        texts = {"System.Title": title, "System.Description": body}
        return self._create_item(texts | {"System.Tags": "; ".join(labels)} | (fields or {}), by)

    def save(self, subject, changes, by=OWNER):
        """Changes these fields in one revision."""
        item = self.items[subject]
        before = dict(item.fields)
        item.fields |= changes
        differences = {
            name: {
                side: as_in_webhooks(value)
                for side, value in (("oldValue", before.get(name)), ("newValue", item.fields[name]))
                if value
            }
            for name in changes
            if before.get(name) != item.fields[name]
        }
        self._announce_update(item, self._revise(item, by), differences)

    def assign(self, subject):
        self.save(subject, {"System.AssignedTo": self.users[OWNER]})

    def close_issue(self, subject):
        self.save(subject, {"System.State": CLOSED})

    def move_issue(self, subject, project):
        self.save(subject, {"System.TeamProject": project})

    def comment_in(self, subject, text, form, by=OWNER):
        """Comments on a work item, in `html` or `markdown`."""
        comment = self._add_comment(self.items[subject], text, form, by)
        self._announce_comment(self.items[subject], comment, by)
        return str(comment["id"])

    def issues(self):
        return [
            Issue(
                item.number,
                item.fields["System.Title"],
                item.fields.get("System.Description", ""),
                frozenset(item.tags),
                self._category(item) not in ("Completed", "Removed"),
            )
            for item in self._work_items()
        ]

    def _work_items(self):
        return [it for it in list(self.items.values()) if isinstance(it, WorkItem) and it.revisions]

    def _category(self, item):
        return self.process[item.fields["System.WorkItemType"]][item.fields["System.State"]]

    def _create_item(self, fields, by):
        usual = {"System.TeamProject": PROJECT, "System.WorkItemType": STORY, "System.State": "New"}
        with self.lock:
            subject = self._next_subject("issue")
            item = WorkItem(subject.number, usual | {"System.CreatedBy": self.users[by]} | fields)
            self.items[subject] = item
        self._send("workitem.created", self._revise(item, by))
        return subject

    def _retag(self, subject, tags, by):
        self.save(subject, {"System.Tags": "; ".join(tags)}, by)

    def _revise(self, item, by):
        """Returns the new revision as webhooks have it. An empty field is left out."""
        item.fields |= {"System.ChangedBy": self.users[by], "System.ChangedDate": self._now()}
        item.fields.setdefault("System.CreatedDate", item.fields["System.ChangedDate"])
        fields = {name: value for name, value in item.fields.items() if value}
        item.revisions.append(fields)
        fields = {name: as_in_webhooks(value) for name, value in fields.items()}
        return {"id": item.number, "rev": len(item.revisions), "fields": fields}

    def _announce_update(self, item, revision, changes):
        reviser = item.revisions[revision["rev"] - 1]["System.ChangedBy"]
        update = {"id": revision["rev"], "workItemId": item.number, "rev": revision["rev"]}
        update |= {"revisedBy": reviser.json(), "fields": changes}
        self._send("workitem.updated", update | {"revision": revision})

    def _item_comments(self, item):
        troupe = self.users[TROUPE].id
        return [
            Comment(str(it["id"]), it["text"], it["createdBy"]["id"] == troupe)
            for it in item.comments
        ]

    def _attach_to_item(self, subject, content):
        """An image that is pasted into a comment is not among the work item's relations."""
        key = str(uuid.uuid4())
        self.attachments[key] = content
        address = f"{self.root}/{PROJECT_ID}/_apis/wit/attachments/{key}?fileName=shot.png"
        self.comment_in(subject, f'<div><img src="{address}" alt=Image></div>', "html")

    def _add_comment(self, item, text, form, by):
        comment = {"id": next(self._ids), "version": 1, "text": sanitised(text)}
        comment |= {"format": form, "createdBy": self.users[by].json(), "createdDate": self._now()}
        item.comments.append(comment)
        return comment

    def _edit_comment(self, item, number, text, by):
        comment = numbered(item.comments, number)
        comment |= {"text": sanitised(text), "version": comment["version"] + 1}
        self._announce_comment(item, comment, by)

    def _announce_comment(self, item, comment, by):
        revision = self._revise(item, by)
        revision["fields"]["System.History"] = comment["text"]
        revision["commentVersionRef"] = {"commentId": comment["id"], "version": comment["version"]}
        self._announce_update(item, revision, {"System.History": {"newValue": comment["text"]}})
        self._send("workitem.commented", revision)
