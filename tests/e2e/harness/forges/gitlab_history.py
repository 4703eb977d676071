"""What the simulated GitLab remembers of the changes to an issue or a merge request."""

from datetime import datetime, timedelta

from harness.forges.gitlab_records import paged

TOUCH_INTERVAL = timedelta(minutes=1)


def mentions(users):
    return " and ".join(f"@{user['username']}" for user in users)


def only_in(these, those):
    return [it for it in these if it not in those]


class History:
    """This is a part of GitLab."""

    def age(self, subject, seconds):
        """Makes the item's last update that much older."""
        item = self.items[subject]
        item.updated_at = self._now(datetime.fromisoformat(item.updated_at).timestamp() - seconds)

    def _touch(self, item):
        """A note moves its item's time at most once a minute."""
        now = self._now()
        if datetime.fromisoformat(now) - datetime.fromisoformat(item.updated_at) > TOUCH_INTERVAL:
            item.updated_at = now

    def _new_event(self, by):
        return {"id": next(self._ids), "user": self.users[by].json(), "created_at": self._now()}

    def _record_labels(self, item, before, by):
        changes = {"add": only_in(item.labels, before), "remove": only_in(before, item.labels)}
        for action, names in changes.items():
            for name in names:
                event = {"action": action, "label": {"name": name}}
                item.label_events.append(self._new_event(by) | event)

    def _record_state(self, item, state, by):
        item.state_events.append(self._new_event(by) | {"state": state})

    def _record_changes(self, item, changes, by):
        """Takes the `changes` of a webhook."""
        texts = []
        if "labels" in changes:
            self._record_labels(item, [it["title"] for it in changes["labels"]["previous"]], by)
        if "draft" in changes:
            texts.append(
                f"marked this merge request as **{'draft' if item.is_draft else 'ready'}**"
            )
        elif "title" in changes:
            old, new = (f'<code class="idiff">{it}</code>' for it in changes["title"].values())
            texts.append(f"<p>changed title from {old} to {new}</p>")
        if "description" in changes:
            texts.append("changed the description")
        if "assignees" in changes:
            old, new = changes["assignees"].values()
            parts = {"assigned to": only_in(new, old), "unassigned": only_in(old, new)}
            texts.append(" and ".join(f"{key} {mentions(it)}" for key, it in parts.items() if it))
        for text in texts:
            self._add_note(item, text, by, system=True)

    def _note_push(self, item, old_head, by):
        query = f"diff_id={item.versions[-1]['id']}&start_sha={old_head}"
        link = f"/{self.repository}/-/merge_requests/{item.subject.number}/diffs?{query}"
        commits = f"<ul><li>{item.commit} - Change</li></ul>"
        text = f"added 1 commit\n\n{commits}\n\n[Compare with previous version]({link})"
        self._add_note(item, text, by, system=True)

    @staticmethod
    def _list_history(request, item, name):
        events = {"label": item.label_events, "state": item.state_events}[name.split("_")[1]]
        return paged(request, list(events), sort="asc")
