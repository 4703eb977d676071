"""An organisation on Azure DevOps: its people, its webhooks, and the form of its answers."""

import base64
import itertools
import json
import re
import uuid
from dataclasses import dataclass, field
from datetime import UTC, datetime

from harness.forges.base import OWNER, STRANGER, Delivery, Subject
from harness.forges.server import Response
from harness.forges.simulated import SimulatedForge

TROUPE = "troupe"
ORGANISATION, PROJECT, REPOSITORY = "acme", "Web Shop", "widgets"
PROJECT_ID = "5b0c1d7e-0000-4000-8000-000000000001"
MENTION = re.compile(r"@<[0-9a-f-]{36}>|data-vss-mention", re.IGNORECASE)
EVENTS = (
    *(f"workitem.{it}" for it in ("created", "updated", "commented")),
    *(f"git.{it}" for it in ("pullrequest.created", "pullrequest.updated", "push")),
    "ms.vss-code.git-pullrequest-comment-event",
    "build.complete",
)
LAG = 2  # In a storm, a list may hide a deed for this many seconds.
NOT_FOUND = Response(404, {"message": "TF401232: It does not exist.", "errorCode": 0})


@dataclass
class User:
    name: str
    groups: list
    descriptor: str
    display_name: str
    id: str = field(default_factory=lambda: str(uuid.uuid4()))

    def json(self):
        names = {"displayName": self.display_name, "uniqueName": f"{self.name}@example.org"}
        return {"id": self.id, "descriptor": self.descriptor, **names}

    def __str__(self):
        return f"{self.display_name} <{self.name}@example.org>"


def listing(items, headers=None):
    return Response(200, {"count": len(items), "value": items}, headers or {})


def checked_text(text, limit):
    assert text and len(text) <= limit, f"a text of {len(text)} characters"
    assert not MENTION.search(text), "someone would be mentioned"
    return text


def seconds_of(time):
    return datetime.fromisoformat(time).timestamp()


def numbered(records, number):
    return next((record for record in records if record["id"] == int(number)), None)


class Organisation(SimulatedForge):
    """`Azure` joins the services that build on this class."""

    def __init__(self, folder):
        super().__init__(folder)
        self.root = f"{self.server.url}/{ORGANISATION}"
        self.hook_states = dict.fromkeys(EVENTS, "enabled")  # Each event has a subscription.
        self.users = {}
        self.attachments = {}  # Each file's bytes, by its id or its name in lower case.
        self._ids = itertools.count(1001)
        self.add_user(OWNER, "Web Shop Team")
        self.add_user(STRANGER, "Readers")
        self.add_user(TROUPE, "Contributors")

    @property
    def name(self):
        """The repository's name within its project."""
        return self.repository.partition("/")[2]

    @property
    def repository_guid(self):
        return str(uuid.UUID(int=self.repository_id))

    def add_user(self, name, *groups, kind="aad", display_name=None):
        self.users[name] = User(name, list(groups), f"{kind}.{name}", display_name or name.title())

    def define_labels(self, *names):
        """A tag comes into being when it is first used."""

    def _now(self):
        return f"{datetime.fromtimestamp(self.now(), UTC):%FT%T.%f}".rstrip("0").rstrip(".") + "Z"

    def _is_hidden(self, time, trouble):
        return self.now() < seconds_of(time) + LAG and self.strikes(trouble)

    def _next_subject(self, kind):
        return Subject(kind, 1 + sum(subject.kind == kind for subject in list(self.items)))

    def _repository_json(self):
        project = {"id": PROJECT_ID, "name": PROJECT}
        return {"id": self.repository_guid, "name": self.name, "project": project}

    def _attachment(self, key):
        if key not in self.attachments:
            return NOT_FOUND
        return Response(200, self.attachments[key], {"Content-Type": "application/octet-stream"})

    # Webhooks

    def switch_webhook_off(self):
        self.hook_states |= dict.fromkeys(EVENTS, "disabledBySystem")

    def _answer_hooks(self, request, path):
        assert (request.method, path) == ("GET", ["subscriptions"]), "no such call"
        inputs = {"consumerInputs": {"url": self.webhook_url}, "consumerId": "webHooks"}
        inputs["publisherInputs"] = {"projectId": PROJECT_ID, "repository": ""}
        hooks = [inputs | {"eventType": it, "status": self.hook_states[it]} for it in EVENTS]
        return listing(hooks if self.webhook_url else [])

    def _send(self, event, resource, message=None):
        if self.hook_states[event] != "enabled":
            return
        base = {"baseUrl": f"{self.root}/"}
        payload = {"eventType": event, "publisherId": "tfs", "createdDate": self._now()}
        payload["resourceContainers"] = {"collection": base, "project": base | {"id": PROJECT_ID}}
        payload["message"] = message and {"text": message}
        self.deliver(self._sealed(payload | {"resource": resource}))

    def _sealed(self, payload):
        key = str(uuid.uuid4())
        body = json.dumps(payload | {"id": key}).encode()
        return self.with_secret(Delivery(key, {}, body), self.secret)

    def under_new_id(self, delivery):
        return self._sealed(json.loads(delivery.body))

    def with_secret(self, delivery, secret):
        headers = {"Content-Type": "application/json; charset=utf-8"}
        if secret:
            pair = secret if ":" in secret else f"hooks:{secret}"
            headers["Authorization"] = "Basic " + base64.b64encode(pair.encode()).decode()
        return Delivery(delivery.id, headers, delivery.body)
