"""Each example is copied and used as its index says. Only the model is scripted."""

import json
import re
import shutil
import subprocess

from harness.agents import CLAUDE_CODE, CODEX, AgentTest
from harness.case import Sandboxed, TroupeTest
from harness.forges.base import STRANGER
from harness.forges.case import LABEL, PHRASE, Forges
from harness.forges.polls import Polls
from harness.listener import fetch
from harness.model import KEY, ModelTest
from harness.pages import Page
from harness.paths import CLONE
from harness.pi import PiTest
from harness.postgres import Postgres
from harness.repository import commit_everything, git
from harness.waiting import TIMEOUT, until

EXAMPLES = CLONE / "examples"
CLEAN, BLOCKED = 'say:{"blockers": []}', 'say:{"blockers": ["It has no test"]}'


def folders():
    return sorted(folder for folder in EXAMPLES.iterdir() if folder.is_dir())


class EveryExample(TroupeTest):
    def test_each_of_its_configs_is_valid(self):
        for folder in folders():
            with self.subTest(folder.name):
                copy = shutil.copytree(folder, self.scratch / folder.name)
                configs = list(copy.glob("*.yaml"))
                self.assertTrue(configs)
                for config in configs:
                    self.troupe.call("validate", "-c", config)

    def test_it_is_in_the_index_and_has_a_test_that_runs_it(self):
        names = {folder.name for folder in folders()}
        rows = [line for line in Page(EXAMPLES / "README.md").prose.splitlines() if "| [`" in line]
        self.assertEqual({row.split("`")[1] for row in rows}, names)
        toured = {"demo"}  # test_scripts.py tests it.
        self.assertEqual({case.example for case in Example.__subclasses__()} | toured, names)


class Example(Sandboxed):
    """The project is a copy of the example."""

    example: str

    def setUp(self):
        super().setUp()
        self.config = self.troupe.root / "troupe.yaml"
        self.config.unlink()
        shutil.copytree(EXAMPLES / self.example, self.troupe.root, dirs_exist_ok=True)

    def script_the_model(self, *steps):
        self.model.steps = steps
        self.troupe.env |= {"ANTHROPIC_API_KEY": KEY, "OPENAI_API_KEY": KEY}
        urls = {"anthropic": {"url": self.model.url}, "openai": {"url": f"{self.model.url}/v1"}}
        with self.config.open("a") as config:
            print("providers:", json.dumps(urls), file=config)

    def read(self, name):
        return (self.troupe.root / name).read_text()


class NightlyTidy(Example, AgentTest):
    example, agent = "nightly-tidy", CLAUDE_CODE

    def test_its_changes_arrive_and_can_be_taken_back(self):
        self.troupe.write("main.py", "import os\nprint(1)\n")
        self.script_the_model("sh:sed -i /import/d main.py", "ok")
        self.troupe.call("doctor")
        record = self.troupe.json("run", "--trigger", "nightly")
        self.assertRegex(self.model.prompt(), "(?s)at most five files.*Remove unused imports")
        self.assertEqual(self.read("main.py"), "print(1)\n")
        self.troupe.call("undo", record["id"])
        self.assertEqual(self.read("main.py"), "import os\nprint(1)\n")


class IssueToPullRequest(Example, Forges, AgentTest):
    example, agent = "issue-to-pull-request", CLAUDE_CODE

    def test_a_label_opens_a_pull_request_and_a_comment_adds_to_it(self):
        self.forge.create_repository({"README": "A garden\n"})
        url = self.forge.server.url
        self.config.write_text(self.config.read_text().replace("http://localhost:3000", url))
        self.script_the_model("sh:echo walls >shed", "ok", "sh:echo roof >>shed", "ok")
        self.troupe.call("doctor")
        self.troupe.start_node()

        issue = self.forge.open_issue("Build a shed")
        self.forge.label(issue, LABEL)
        self.await_runs()
        (pull,) = self.forge.pulls()
        self.assertEqual(self.forge.git.files(pull.branch)["shed"], "walls")
        self.assertIn("Make the smallest change", self.model.prompt())

        self.forge.comment(issue, f"{PHRASE} it needs a roof")
        self.await_runs(2)
        self.assertEqual(self.forge.pulls(), [pull])
        self.assertEqual(self.forge.git.files(pull.branch)["shed"], "walls\nroof")


class PullRequestToMerge(Example, Forges, AgentTest):
    example, agent = "pull-request-to-merge", CLAUDE_CODE

    def start(self, *commands):
        """Each run's agent calls one of the commands, checks its actions, and ends."""
        self.forge.create_repository({"shed": "bare\n"})
        self.forge.define_labels("kind:bug")
        url = self.forge.server.url
        self.config.write_text(self.config.read_text().replace("http://localhost:3000", url))
        self.script_the_model(
            *(step for it in commands for step in (f"sh:{it}; /job/forge/check-action", "ok"))
        )
        self.troupe.call("doctor")
        self.troupe.start_node()

    @staticmethod
    def ask_for(action):
        """The action is a jq filter on the event."""
        return f"""jq '{action}' "$TROUPE_EVENT_PATH" >"$TROUPE_OUTBOX/action-1.json" """

    def test_a_strangers_issue_is_sorted_fixed_and_merged(self):
        self.start(
            self.ask_for('{type: "labels", add: ["kind:bug"]}'),
            "echo red >shed; " + self.ask_for('{type: "pull-request", title: "Paint the shed"}'),
            'jq -r ".failedChecks[0].name" "$TROUPE_EVENT_PATH" >fixed',
            "echo green >shed; " + self.ask_for('{type: "reply", to: .comment.id, body: "Green."}'),
            "git merge origin/main; echo teal >shed; git add shed",
        )
        issue = self.forge.open_issue("The shed is bare", by=STRANGER)
        self.await_runs(1)
        self.assertEqual(self.forge.issues()[0].labels, {"kind:bug"})
        self.forge.label(issue, LABEL)
        self.await_runs(2)
        (pull,) = self.forge.pulls()
        self.forge.report_ci(self.forge.git.branches()[pull.branch], "tests", "failure")
        self.await_runs(3)
        self.forge.review_lines(pull.subject, "", [("shed", 1, f"{PHRASE} make it green")])
        self.await_runs(4)
        self.assertIn("Green.", self.forge.remarks(pull.subject)[1].body)
        self.forge.push("main", {"shed": "blue\n"})
        self.assertEqual([record["refusals"] for record in self.await_runs(5)], [[]] * 5)
        self.forge.merge_pull(pull.subject)
        self.assert_has(self.forge.git.files("main"), shed="teal", fixed="tests")
        self.assertEqual((pull.title, self.forge.issues()[0].is_open), ("Paint the shed", False))

    def test_a_persons_pull_request_passes_once_its_fault_is_fixed(self):
        fault = '{path: "shed", line: 1, body: "It rots.", blocking: true}'
        self.start(
            self.ask_for(f'{{type: "review", comments: [{fault}]}}'),
            self.ask_for('{type: "review", summary: "It stands."}'),
        )
        pull = self.forge.open_pull("feature", {"shed": "pine\n"})
        first = self.forge.git.branches()["feature"]
        self.await_runs(1)
        second = self.forge.push("feature", {"shed": "oak\n"})
        self.await_runs(2)
        statuses = [self.forge.statuses(commit)["troupe/review"] for commit in (first, second)]
        self.assertEqual(statuses, ["failure", "success"])
        self.assertEqual([(it.path, it.line) for it in self.forge.remarks(pull)], [("shed", 1)])


class PolledPullRequestToMerge(Polls, PullRequestToMerge):
    """The same config, with `repos` in place of the listener and the secret."""

    def start(self, *commands):
        text = re.sub(r"(?m)^listen: .*\n", "", self.config.read_text())
        polling = f"repos: [{self.forge.repository}]\n    poll: 1s"
        self.config.write_text(text.replace("secret: {env: HOOK_SECRET}", polling))
        PullRequestToMerge.start(self, *commands)
        self.await_polls(1)
        self.next_second()
        self.assertRaises(ConnectionRefusedError, fetch, "/healthz")


class ReviewGate(Example, AgentTest):
    example, agent = "review-gate", CODEX

    def setUp(self):
        super().setUp()
        self.install(CLAUDE_CODE)

    def test_a_blocker_is_repaired_before_the_changes_arrive(self):
        def add(file):
            patch = f"*** Begin Patch\n*** Add File: {file}\n+new\n*** End Patch"
            return f"tool:exec await tools.apply_patch({json.dumps(patch)})"

        self.script_the_model(add("shed"), "ok", CLEAN, BLOCKED, add("shed_test"), "ok", CLEAN)
        self.troupe.call("doctor")
        record = self.troupe.json("run", "--task", "Build a shed.")
        self.assert_has(record["loop"], state="passed")
        self.assert_has(record["changes"], state="applied", files=["shed", "shed_test"])
        drivers = [member["driver"] for member in record["members"]]
        self.assertEqual(drivers, ["claude-code"] * 2 + ["codex"] + ["claude-code"] * 2)
        self.assertIn("comes with a test", self.model.prompt(3))

    def test_its_hook_stops_a_push_that_is_blocked(self):
        self.script_the_model(BLOCKED, CLEAN)
        root, remote = self.troupe.root, self.scratch / "remote"
        commit_everything(root)
        git(self.scratch, "init", "--quiet", "--bare", remote)
        shutil.copy(root / "pre-push", root / ".git/hooks")
        env = self.troupe.env | {"PATH": f"{self.troupe.program.parent}:{self.troupe.env['PATH']}"}

        def push():
            options = {"capture_output": True, "text": True, "timeout": TIMEOUT}
            command = ["git", "-C", root, "push", remote, "main"]
            return subprocess.run(command, env=env, check=False, **options)

        blocked = push()
        self.assertIn("It has no test", blocked.stdout + blocked.stderr)
        self.assertEqual(git(remote, "branch"), "")
        self.assertEqual(push().returncode, 0)
        self.assertIn("main", git(remote, "branch"))


class CommandExtension(Example, PiTest):
    example = "command-extension"

    def test_it_needs_no_model_and_fails_when_its_handler_does(self):
        self.troupe.call("doctor")
        record = self.troupe.json("run", "--trigger", "todos")
        self.assert_ended(record, "completed", "command-completed")
        expected = "- notes/release.md:3:TODO: write the announcement.\n"
        self.assertEqual(self.read("TODO.md"), expected)

        with self.config.open("a") as config:
            print("defaults: {attempts: 1}", file=config)
        failed = self.troupe.json("run", "--driver", "pi", "--command", "todos gone", status=1)
        self.assert_ended(failed, "failed", "command-error")
        self.assertEqual(self.read("TODO.md"), expected)


class CustomDriver(Example, TroupeTest):
    example = "custom-driver"

    def test_its_script_writes_the_report(self):
        self.troupe.call("doctor")
        self.troupe.call("runtime-driver", "describe", "--driver", "search")
        found = self.troupe.call("run", "--task", "timeout_seconds").stdout
        self.assertIn("./drivers/search.yaml:10:  timeout_seconds: 60", found)
        self.assertIn("No line holds it.", self.troupe.call("run", "--task", "xyzzy").stdout)


class TwoNodes(Example, ModelTest):
    example = "cluster"

    def test_a_run_that_is_submitted_to_one_goes_to_the_other(self):
        postgres = Postgres()
        self.addCleanup(postgres.close)
        self.troupe.env |= {"TROUPE_DATABASE": postgres.url(), "TROUPE_CONFIG": "node-a.yaml"}
        self.troupe.call("certs", "certs", "node-a", "node-b")
        self.troupe.start_node()
        with self.troupe.node_log.open("a") as log:
            self.troupe.spawn("node", "-c", "node-b.yaml", output=log)
        until(lambda: len(self.troupe.json("nodes")) == 2, "both nodes to be listed")
        self.assertEqual([node["rulesDiffer"] for node in self.troupe.json("nodes")], [False] * 2)
        record = self.troupe.json("run", "--trigger", "hello")
        self.assert_has(record, state="completed", node="node-b")
        self.assertTrue(self.troupe.call("logs", record["id"]).stdout)
