"""Runs families of shell jobs. A root's task and a flow's body are scripts, as on any Board."""

import json
import shlex

from harness.case import TroupeTest

# The Loop's runs get prose for a prompt, so the test gives each role a script instead.
AGENT = """
role=$(jq -r '.role // "root"' "$TROUPE_EVENT_PATH")
prompt=$(jq -r '.prompt // .role // "root"' "$TROUPE_EVENT_PATH")
verdict() { report "$(jq -cn '{blockers: $ARGS.positional}' --args "$@")"; }
note start "$prompt"
trap 'note end' EXIT
case $role in
  pass | repair) . "$board/$role.sh" ;;
  *) . "$1" ;;
esac
"""


def outbox(name, content):
    """Returns a line of shell that writes a file in the outbox. Text goes as it is, the rest as
    JSON."""
    text = content if isinstance(content, str) else json.dumps(content)
    return f'printf %s {shlex.quote(text)} >"$TROUPE_OUTBOX/{name}"\n'


def request(flow, task="", number=1):
    return outbox(f"request-{number}.json", {"flow": flow, "task": task})


def declare(kind, number=1, **more):
    return outbox(f"event-{number}.json", {"kind": kind, **more})


def open_flow(project, name, body, under="workspace/.agents/skills"):
    return project.write(f"{under}/{name}/SKILL.md", f"---\nai-trigger: allow\n---\n{body}\n")


def outcomes(record):
    return [(o["prompt"], o["passing"], o["blockers"]) for o in record["loop"]["outcomes"]]


def refusals(record):
    return {refusal["file"]: refusal["reason"] for refusal in record["refusals"]}


class Families:
    """Mix this into a test. Passes find nothing, until it says otherwise."""

    def setUp(self):
        super().setUp()
        self.workspace = self.troupe.folder("workspace")
        self.agent = self.board.program("agent.sh", AGENT)
        self.as_role("pass", "verdict")

    def as_role(self, role, script):
        (self.board.folder / f"{role}.sh").write_text(script + "\n")

    def root(self, script, **keys):
        own = {"executable": str(self.agent), "folder": str(self.workspace), "task": script}
        return self.job("", **own | keys)

    def root_options(self, script):
        driver = ["--driver", "generic-shell", "--executable", self.agent]
        return ["run", self.workspace, *driver, "--task", script]

    def started(self):
        """Returns the role of each run, or the prompt of a pass, in the order in which they
        started."""
        return self.board.values("start")


class FamilyTest(Families, TroupeTest):
    pass
