"""Tests `troupe loop`: reviews of changes that a person made."""

import json
import re
import signal
import subprocess

from harness.case import Sandboxed, TroupeTest, attempt_file
from harness.lines import Dialogue
from harness.repository import commit_everything, contents, git
from harness.waiting import TIMEOUT

REVIEWER = """
note hook-variables "${GIT_DIR:-}${GIT_INDEX_FILE:-}"
if grep -q '^+SLOW' "$PF_AGENT_RUN_DIR/../changes.diff"; then hang; fi
if grep -q '^+BUG' "$PF_AGENT_RUN_DIR/../changes.diff"; then
  report '{"blockers": ["there is a bug"]}'
else
  report '{"blockers": []}'
fi
"""
RULES = [{"on": "one", "run": ["qa"]}, {"on": "two", "run": ["qa", "ux"]}]


class LoopTest(TroupeTest):
    def setUp(self):
        super().setUp()
        script = self.board.program("reviewer", REVIEWER)
        self.reviewer = ["--driver", "generic-shell", "--executable", str(script)]
        self.troupe.configure(loop={"rules": RULES})
        self.work = self.troupe.folder("work")
        self.write("old.txt")
        commit_everything(self.work)

    def write(self, name, text="text\n"):
        return self.troupe.write(self.work / name, text)

    def commit(self, name, text="text\n"):
        self.write(name, text)
        git(self.work, "add", name)
        git(self.work, "commit", "--quiet", "--message", name)

    def add_remote(self):
        git(self.scratch, "init", "--quiet", "--bare", "remote.git")
        git(self.work, "remote", "add", "origin", self.scratch / "remote.git")
        git(self.work, "push", "--quiet", "--set-upstream", "origin", "main")

    def loop_run(self, *options, kind="one", folder="work", status=0):
        return self.troupe.call(
            "loop", "run", kind, folder, *self.reviewer, *options, "--json", status=status
        )

    def assert_reviewed(self, files, said, *options, folder="work"):
        """Returns the diff that the pass was given."""
        result = self.loop_run(*options, folder=folder)
        (reviewer,) = json.loads(result.stdout)["members"]
        diff = attempt_file(reviewer, "changes.diff").read_text()
        self.assertEqual(re.findall(r"^diff --git a/.* b/(.*)$", diff, re.MULTILINE), files)
        self.assertIn(said, result.stderr)
        return diff


class Matches(TroupeTest):
    def test_it_previews_the_chain_without_a_node(self):
        prompts = self.troupe.json("loop", "matches", "major-change")
        self.assertEqual(prompts, ["review", "code-quality", "security"])
        self.assertRegex(self.troupe.call("loop", "matches", "major-change").stdout, r"review +2")
        self.assertFalse(self.troupe.state.exists())

    def test_a_mistyped_kind_matches_nothing_and_gets_advice(self):
        result = self.troupe.call("loop", "matches", "ui-flwo", "--json")
        self.assertEqual(json.loads(result.stdout), [])
        self.assertIn('did you mean "ui-flow"', result.stderr)


class Diffs(LoopTest):
    def test_all_work_since_upstream_is_there_and_nothing_is_touched(self):
        self.commit("doomed.txt", "doomed\n")
        self.commit(".gitignore", "*.log\n")
        self.add_remote()
        self.commit("committed.txt")
        self.write("staged.txt")
        git(self.work, "add", "staged.txt")
        self.write("old.txt", "edit\n")
        self.write("new/untracked é.txt")
        self.write("ignored.log")
        (self.work / "doomed.txt").unlink()
        for key, value in {"diff.external": "false", "color.ui": "always"}.items():
            git(self.work, "config", key, value)
        before = contents(self.work)
        files = ["committed.txt", "doomed.txt", "new/untracked é.txt", "old.txt", "staged.txt"]
        self.assertIn("+edit\n", self.assert_reviewed(files, "merge base with origin/main"))
        after = contents(self.work)
        self.assertEqual({name: after.get(name) for name in before}, before)

    def test_a_branch_without_upstream_is_compared_with_the_default_branch(self):
        self.add_remote()
        self.commit("unpushed.txt")
        git(self.work, "switch", "--quiet", "--create", "topic")
        self.commit("topic.txt")
        self.assert_reviewed(["topic.txt", "unpushed.txt"], "merge base with origin/main")
        git(self.work, "remote", "remove", "origin")
        self.assert_reviewed(["topic.txt"], "merge base with main")

    def test_with_nothing_to_compare_with_a_gate_sees_everything(self):
        self.assert_reviewed(["old.txt"], "every file as new")
        self.write("new.txt")
        self.assert_reviewed(["new.txt"], "(HEAD, as there is no upstream)")
        self.assert_reviewed(["new.txt", "old.txt"], "every file as new", "--gate")

    def test_a_base_that_has_moved_on_shows_only_this_branch(self):
        git(self.work, "branch", "topic")
        self.commit("theirs.txt")
        git(self.work, "switch", "--quiet", "topic")
        self.commit("mine.txt")
        self.assert_reviewed(["mine.txt"], "merge base with main", "--base", "main")
        self.assertIn("of which there are none", self.loop_run("--base", "HEAD").stderr)

    def test_a_subfolder_of_a_repository_without_commits(self):
        self.troupe.write("fresh/outside.txt", "text\n")
        self.troupe.write("fresh/part/inside.txt", "text\n")
        git(self.troupe.root / "fresh", "init", "--quiet")
        self.assert_reviewed(["inside.txt"], "every file as new", folder="fresh/part")

    def test_a_folder_that_is_no_repository_has_no_diff(self):
        self.troupe.folder("plain")
        self.assertIn("no diff", self.assert_reviewed([], "in no git repository", folder="plain"))
        refusal = self.loop_run("--base", "HEAD", folder="plain", status=2)
        self.assertIn("leave --base out", refusal.stderr)

    def test_a_bad_base_or_a_huge_diff_is_refused_before_a_node_starts(self):
        for base in ["missing", "--all", f"--output={self.scratch}/written", "HEAD:old.txt"]:
            self.assertIn("is no revision", self.loop_run(f"--base={base}", status=2).stderr)
        self.assertFalse((self.scratch / "written").exists())
        for text in ["x" * 99 + "\n", '"' * 59 + "\n"]:  # The second outgrows the limit as JSON.
            self.write("huge.txt", text * 50_000)
            self.assertIn("give a later --base", self.loop_run(status=2).stderr)
        self.assertFalse(self.troupe.state.exists())


class Verdicts(Sandboxed, LoopTest):
    def test_only_a_gate_fails_on_a_blocker(self):
        self.write("new.txt", "BUG\n")
        loop = json.loads(self.loop_run(kind="two").stdout)["loop"]
        self.assertEqual((loop["state"], len(loop["outcomes"])), ("findings", 2))
        result = self.loop_run("--gate", kind="two", status=1)
        loop = json.loads(result.stdout)["loop"]
        self.assertEqual((loop["state"], len(loop["outcomes"])), ("blocked", 1))
        self.assertIn("there is a bug", result.stderr)


class Hook(LoopTest):
    def gate(self, status):
        options = ["--gate", "--base", "reviewed", *self.reviewer]
        return self.troupe.call("loop", "run", "one", self.work, *options, status=status)

    def assert_shut(self):
        said = self.gate(status=1)
        self.assertIn("there is a bug", said.stdout + said.stderr)

    def test_a_fix_that_is_not_committed_does_not_open_it(self):
        git(self.work, "tag", "reviewed")
        self.commit("old.txt", "BUG\n")
        self.write("old.txt")
        self.assert_shut()

    def test_a_change_cannot_hide_behind_its_own_attributes(self):
        git(self.work, "tag", "reviewed")
        self.commit(".gitattributes", "* -diff\n")
        self.commit("new.txt", "BUG\n")
        self.assert_shut()

    def test_with_no_changes_nothing_is_paid_for(self):
        git(self.work, "tag", "reviewed")
        self.gate(status=0)
        self.assertEqual(self.troupe.runs(), [])

    def test_it_gates_a_push_from_a_linked_worktree(self):
        self.add_remote()
        config = self.troupe.root / "troupe.yaml"
        command = f"{self.troupe.program} -c {config} loop run one --gate {' '.join(self.reviewer)}"
        self.write(".git/hooks/pre-push", f'#!/bin/sh\n[ "$GIT_DIR" ] && {command}\n').chmod(0o755)
        git(self.work, "worktree", "add", "--quiet", "-b", "topic", "../linked")
        self.work = self.troupe.root / "linked"

        def push():
            options = {"cwd": self.work, "env": self.troupe.env, "timeout": TIMEOUT}
            words = ["git", "push", "origin", "topic"]
            return subprocess.run(words, capture_output=True, text=True, check=False, **options)

        self.commit("new.txt", "BUG\n")
        self.assertIn("there is a bug", push().stderr)
        self.assertEqual(git(self.scratch / "remote.git", "branch", "--list", "topic"), "")
        self.commit("new.txt", "mended\n")
        self.assertEqual(push().returncode, 0)
        self.assertEqual(self.board.values("hook-variables"), ["", ""])


class Watch(LoopTest):
    def watch(self):
        return Dialogue(self.troupe, "loop", "watch", "work", *self.reviewer)

    def test_each_line_is_answered_at_once_for_the_folder_as_it_is_then(self):
        watch = self.watch()
        first = watch.ask('\ufeff{"kind": "one", "summary": "Tidied"}\r\n'.encode())
        self.assert_has(first, kind="one", state="passed")
        (reviewer,) = self.troupe.show(first["run"])["members"]
        self.assertIn("Tidied", attempt_file(reviewer, "event.json").read_text())
        for bad in [b"{torn\n", b"[]\n", b'\n{"summary": "x"}\n', b"x" * 70_000 + b"\n"]:
            self.assertEqual(list(watch.ask(bad)), ["error"])
        self.assert_has(watch.ask({"kind": "other"}), state="no-match", outcomes=[])
        self.write("new.txt", "BUG\n")
        watch.send(b'{"kind": "one"}')
        (last,) = watch.end()
        self.assertEqual(last["state"], "findings")
        self.assert_has(last["outcomes"][0], prompt="qa", blockers=["there is a bug"])

    def test_ctrl_c_cancels_the_review_and_ends_it(self):
        self.write("new.txt", "SLOW\n")
        watch = self.watch()
        watch.send({"kind": "one"})
        (reviewer,) = self.board.await_notes("ready")
        watch.process.send_signal(signal.SIGINT)
        (last,) = watch.end(status=-signal.SIGINT)
        self.assertEqual(last["state"], "incomplete")
        self.assertEqual(self.troupe.show(reviewer)["state"], "cancelled")
