"""A node that a forge sends its webhooks to."""

import json

from harness.case import attempt_file
from harness.forges.gitea import Gitea
from harness.listener import LISTEN
from harness.waiting import until

LABEL, PHRASE = "agent:fix", "@troupe"
FLOW = ".agents/skills/fix/SKILL.md"


def flow_file(body):
    return f"---\nname: fix\ndescription: x\n---\n{body}\n"


class Forges:
    """Mix this into a ModelTest or a PiTest, whose network of its own leaves the port free."""

    forge_class = Gitea

    def setUp(self):
        super().setUp()
        self.forge = self.forge_class(self.scratch / "forge")
        self.addCleanup(self.forge.close)
        self.forge.webhook_url = f"http://{LISTEN}/webhooks/{self.forge.kind}"
        self.troupe.env |= self.forge.environment()
        self.troupe.settings |= {
            "listen": LISTEN,
            "forges": {self.forge.kind: self.forge.settings()},
        }

    def tearDown(self):
        super().tearDown()
        self.assertEqual(self.forge.complaints, [])

    def rule(self, on, **run):
        own = self.forge.issue_keys if on["type"] in ("label", "comment", "issue") else {}
        return {"on": on, "run": {"kind": self.forge.kind, "retryDelay": "10ms", **own, **run}}

    def rules(self, **run):
        """One of each type, for LABEL, PHRASE, and a pull request that is opened or pushed to."""
        events = [
            {"type": "label", "id": "labelled", "any": [LABEL]},
            {"type": "comment", "id": "asked", "phrase": PHRASE},
            {
                "type": "pull_request",
                "id": "pulled",
                "action": [self.forge.opened, self.forge.pushed],
            },
        ]
        return [self.rule(on, **run) for on in events]

    def start_with_script(self, script, files=None, run=None, **config):
        """Each of the `rules` runs the script, as on any Board."""
        agent = self.board.program("agent.sh", script)
        self.forge.create_repository(
            {"README": "A garden\n", FLOW: flow_file("Fix it."), **(files or {})}
        )
        keys = {"driver": "generic-shell", "executable": str(agent), "flow": "fix", **(run or {})}
        self.start_with_model("ok", triggers=self.rules(**keys), **config)

    def ask(self, subject=None):
        subject = subject or self.forge.open_issue("A shed")
        self.forge.comment(subject, PHRASE)
        return subject

    def decided(self):
        """All deliveries, oldest first, once none is pending."""
        listed = []

        def none_is_pending():
            listed[:] = reversed(self.troupe.json("deliveries", "--limit", 1000))
            return all(delivery["decision"] != "pending" for delivery in listed)

        until(none_is_pending, "every delivery to be decided")
        return listed

    def await_runs(self, count=1):
        """The records of the roots, oldest first, once there are that many and all is published."""

        def roots():
            return [run for run in reversed(self.troupe.runs()) if run["role"] == "root"]

        until(lambda: len(roots()) >= count, f"{count} runs")
        records = [self.troupe.await_end(run["id"]) for run in roots()]
        self.assertEqual(len(records), count, records)
        return records

    def status_comments(self, subject):
        return [comment.body for comment in self.forge.comments(subject) if comment.by_troupe]

    def await_comment(self, subject, words):
        """The status comment that has these words."""
        return until(
            lambda: next((text for text in self.status_comments(subject) if words in text), None),
            f"a comment with '{words}'",
        )

    def event_of(self, record):
        return json.loads(attempt_file(record, "event.json").read_text())
