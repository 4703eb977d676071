"""Webhooks as GitHub signs and names them. Gitea sends the same headers."""

import hmac
import uuid

from harness.forges.base import Delivery, Forge


def signed(event, body, secret, content_type="application/json"):
    name = str(uuid.uuid4())
    headers = {"Content-Type": content_type, "X-GitHub-Event": event, "X-GitHub-Delivery": name}
    if secret is not None:
        digest = hmac.new(secret.encode(), body, "sha256").hexdigest()
        headers["X-Hub-Signature-256"] = f"sha256={digest}"
    return Delivery(name, headers, body)


def event_of(delivery):
    return {name.lower(): value for name, value in delivery.headers.items()}["x-github-event"]


class SigningForge(Forge):
    id_headers = ("x-github-delivery",)

    def under_new_id(self, delivery):
        return self.with_secret(delivery, self.secret)

    def with_secret(self, delivery, secret):
        return signed(event_of(delivery), delivery.body, secret, delivery.headers["Content-Type"])
