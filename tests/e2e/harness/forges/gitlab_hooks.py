"""The simulated GitLab's webhooks."""

import base64
import hashlib
import hmac
import json
import uuid
from dataclasses import replace

from harness.forges.base import Delivery


def label_list(titles):
    return [
        {"id": 100 + n, "title": title, "type": "ProjectLabel"} for n, title in enumerate(titles)
    ]


def hook_time(api_time):
    return f"{api_time[:19].replace('T', ' ')} UTC"


class Hooks:
    """This is a part of GitLab."""

    signs = False  # With a signing token, rather than a secret token.

    def use_signing_token(self):
        self.signs = True
        self.secret = "whsec_" + base64.b64encode(b"a dummy key of thirty-two bytes.").decode()

    def _hook_fields(self, item):
        fields = self._fields(item) | {
            "labels": label_list(item.labels),
            "url": self._page_of(item),
            "updated_at": hook_time(item.updated_at),
        }
        return fields | ({"last_commit": {"id": item.commit}} if item.branch else {})

    def _announce(self, item, action, by, changes=None, **more):
        self._send(
            "merge_request" if item.branch else "issue",
            item.confidential,
            user=self.users[by].json(),
            object_attributes=self._hook_fields(item) | {"action": action} | more,
            labels=label_list(item.labels),
            changes=changes or {},
        )

    def _announce_note(self, item, note, action):
        attributes = {key: note[key] for key in ("id", "type", "system", "internal")}
        attributes["created_at"] = hook_time(note["created_at"])
        attributes |= {"note": note["body"], "author_id": note["author"]["id"], "action": action}
        attributes["noteable_type"] = "MergeRequest" if item.branch else "Issue"
        target = {"merge_request" if item.branch else "issue": self._hook_fields(item)}
        hidden = item.confidential or note["internal"]
        self._send("note", hidden, user=note["author"], object_attributes=attributes, **target)

    def _send(self, kind, confidential=False, **parts):
        if self.hook_status != "executable":
            return
        payload = {
            "object_kind": kind,
            "event_type": f"confidential_{kind}" if confidential else kind,
            "project": {"id": self.repository_id, "path_with_namespace": self.repository},
        }
        headers = {"X-Gitlab-Event": f"{kind.replace('_', ' ').title()} Hook"}
        self.deliver(self.under_new_id(Delivery("", headers, json.dumps(payload | parts).encode())))

    def with_secret(self, delivery, secret, age=0):
        key, body = delivery.id, delivery.body
        headers = {
            "Content-Type": "application/json",
            "X-Gitlab-Event": delivery.headers["X-Gitlab-Event"],
            "X-Gitlab-Event-UUID": str(uuid.uuid4()),
            "Idempotency-Key": key,
        }
        if secret and self.signs:
            sent = str(int(self.now()) - age)
            raw = base64.b64decode(secret[6:]) if secret.startswith("whsec_") else secret.encode()
            digest = hmac.digest(raw, f"{key}.{sent}.".encode() + body, hashlib.sha256)
            signature = "v1," + base64.b64encode(digest).decode()
            headers |= {
                "webhook-id": key,
                "webhook-timestamp": sent,
                "webhook-signature": signature,
            }
        elif secret:
            headers["X-Gitlab-Token"] = secret
        return Delivery(key, headers, body)

    def under_new_id(self, delivery):
        return self.with_secret(replace(delivery, id=str(uuid.uuid4())), self.secret)
