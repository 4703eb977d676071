"""Rules that each have a script of their own, which may ask for actions."""

import json
import shlex

from harness.board import LIBRARY
from harness.case import Sandboxed
from harness.forges.case import FLOW, LABEL, PHRASE, Forges, flow_file
from harness.waiting import until

SHED = "".join(f"plank {number}\n" for number in range(1, 41))
FILES = {"shed": SHED, FLOW: flow_file("Do what is asked.")}
ON_LABEL = {"type": "label", "id": "labelled", "any": [LABEL]}
ON_COMMENT = {"type": "comment", "id": "asked", "phrase": PHRASE}
ON_PUSH = {"type": "pull_request", "id": "review", "action": ["opened", "synchronize"]}
ON_CI = {"type": "ci", "id": "red"}
SIGN = 'echo "$PF_TASK_ID" >>ledger'


def action(kind, **keys):
    """Returns a line of shell that asks for it."""
    return f"action {shlex.quote(json.dumps({'type': kind, **keys}))}\n"


def remark(path, line, body, **keys):
    return {"path": path, "line": line, "body": body, **keys}


def reply_to_each(text, resolve):
    """Returns shell that answers each open thread of the event."""
    reply = json.dumps({"type": "reply", "body": text, "resolve": resolve})
    query = shlex.quote(f".threads[] | select(.resolved | not) | {{to: .id}} + {reply}")
    return f"""jq -c {query} "$TROUPE_EVENT_PATH" >/tmp/replies
        while read -r reply; do action "$reply"; done </tmp/replies
        """


class Pulls(Forges, Sandboxed):
    """Mix this into a ModelTest."""

    def scripted(self, on, script, **run):
        """Each job notes its rule's id as it starts. A stranger's has no mount for the board."""
        program = self.board.program(on["id"], f"set -e; note {on['id']}\n{script}")
        if on.get("authors") == "anyone":
            program.write_text(f"#!/bin/sh\n{LIBRARY}\n{script}")
        keys = {"driver": "generic-shell", "executable": str(program), "flow": "fix", "attempts": 1}
        return self.rule(on, **keys | run)

    def start(self, *rules, files=None, **config):
        self.forge.create_repository(FILES | (files or {}))
        self.start_with_model("ok", triggers=list(rules), **config)

    def head(self, branch):
        return self.forge.git.branches()[branch]

    def outcomes(self):
        return [delivery["reason"] or delivery["decision"] for delivery in self.decided()]

    def await_outcome(self, outcome, count=1):
        until(
            lambda: self.outcomes().count(outcome) >= count, f"{count} deliveries to be {outcome}"
        )

    def own_remarks(self, subject):
        return [it for it in self.forge.remarks(subject) if it.by_troupe]

    def assert_quiet(self, count):
        """No event so far has started more runs. A last comment shows that all have arrived."""
        self.await_runs(count)
        self.forge.comment(
            self.forge.pulls()[0].subject if self.forge.pulls() else self.forge.issues()[0].subject,
            "Hello",
        )
        self.decided()
        return self.await_runs(count)
