"""A pull request holds the history that the job made, and only the files that it meant."""

import re
import time

from harness.agents import CLAUDE_CODE, AgentTest
from harness.case import AsUser, Sandboxed
from harness.forges.base import Subject
from harness.forges.case import Forges
from harness.forges.scripted_jobs import FILES, ON_COMMENT, ScriptedJobs
from harness.repository import git
from harness.waiting import until

CI = ".gitea/workflows/ci.yml"
WRITE_CI = f"mkdir -p .gitea/workflows; echo rigged >{CI}"
CLOSING_WORDS = r"(?i)\b(close[sd]?|fix(e[sd])?|resolve[sd]?):? #{}\b"
RESOLVE = "echo 'bricks and oak' >shed; git add shed"
MERGE = f"git merge origin/main || true; {RESOLVE}"
REBASE = f"git rebase origin/main || true; {RESOLVE}; GIT_EDITOR=true git rebase --continue"


def commit(name):
    return f"echo {name} >{name}; git add {name}; git commit -m 'Add {name}'\n"


class ConflictingPulls:
    """Mix this into a test that has a Gitea with a repository."""

    def is_mergeable(self, pull):
        return self.forge.api("GET", f"pulls/{pull.number}")["mergeable"]

    def is_mergeable_now(self, pull):
        """Gitea drops the check for a push that comes during another check. Reopening asks anew."""
        for _ in range(50):
            if self.is_mergeable(pull):
                return True
            time.sleep(0.1)
        for state in ("closed", "open"):
            self.forge.api("PATCH", f"pulls/{pull.number}", {"state": state})
        return False

    def open_conflicting_pull(self, branch):
        """Main has since changed the same file, another one, its instructions and its CI."""
        pull = self.forge.open_pull(branch, {"shed": "oak\n", branch: "own\n"})
        names = ["shed", "pond", "AGENTS.md", CI]
        self.forge.push("main", dict.fromkeys(names, f"bricks against {branch}\n"))
        until(lambda: not self.is_mergeable(pull), "Gitea to see the conflict")
        self.tips = self.forge.git.branches()
        return pull

    def assert_resolved(self, pull, branch, changes):
        self.assert_has(changes, state="published", branch=branch, withheld=[])
        for earlier in (branch, "main"):
            base = git(self.forge.git.folder, "merge-base", branch, self.tips[earlier])
            self.assertEqual(base, self.tips[earlier], f"{earlier} is no ancestor of the result")
        own = {"shed": "bricks and oak", branch: "own"}
        self.assertEqual(self.forge.git.files(branch), self.forge.git.files("main") | own)
        until(lambda: self.is_mergeable_now(pull), "the pull request to be mergeable")

        def shown():
            return {f["filename"] for f in self.forge.api("GET", f"pulls/{pull.number}/files")}

        until(lambda: shown() == set(own), "the pull request to show only its own files")


class Conflicts(ConflictingPulls, ScriptedJobs):
    def setUp(self):
        super().setUp()
        self.start({"shed": "walls\n", "AGENTS.md": "Mind the roses.\n"})

    def test_a_resolved_merge_or_rebase_makes_the_pull_request_mergeable(self):
        scripts = {
            "merged": f'test -z "$(git status --porcelain)"; {MERGE}; git commit --no-edit',
            "uncommitted": MERGE,
            "rebased": f"git fetch origin; {REBASE}",
        }
        for branch, script in scripts.items():
            with self.subTest(branch):
                pull = self.open_conflicting_pull(branch)
                self.assert_resolved(pull, branch, self.work(script, pull))
                parents = self.on_forge("log", "-1", "--format=%P", branch).split()
                self.assertEqual(len(parents), 2)

    def test_an_unfinished_rebase_and_conflict_markers_are_kept(self):
        for command in ("rebase", "merge"):
            with self.subTest(command):
                pull = self.open_conflicting_pull(command)
                script = f"git {command} origin/main || true; grep '^<<<<<<<' shed"
                self.assert_has(self.work(script, pull), state="kept")
                self.assertEqual(self.forge.git.branches(), self.tips)


class ClaudeCodeResolves(ConflictingPulls, Forges, Sandboxed, AgentTest):
    agent = CLAUDE_CODE

    def test_a_conflict_by_a_merge_and_by_a_rebase(self):
        self.forge.create_repository(FILES | {"shed": "walls\n", "AGENTS.md": "Mind the roses.\n"})
        rule = self.rule(ON_COMMENT, driver=self.agent.driver, model="local/m1", flow="fix")
        steps = [f"sh:{MERGE}; git commit --no-edit", "ok", f"sh:{REBASE}", "ok"]
        self.start_with_model(*steps, triggers=[rule])
        for count, branch in enumerate(["merged", "rebased"], 1):
            with self.subTest(branch):
                pull = self.ask(self.open_conflicting_pull(branch))
                record = self.await_runs(count)[-1]
                self.assert_ended(record, "completed", "stop")
                self.assert_resolved(pull, branch, record["changes"])


class Commits(ScriptedJobs):
    def setUp(self):
        super().setUp()
        self.start()

    def subjects(self, branch):
        return self.on_forge("log", "--format=%s", f"main..{branch}").splitlines()

    def test_every_branch_with_new_commits_is_published(self):
        with self.subTest("a branch that the job left"):
            branch = self.publish(f"git switch -c side; {commit('one')} git checkout -")
            self.assertEqual(self.subjects(branch), ["Add one"])
            self.assertEqual(self.pull_of(branch).base, "main")
        with self.subTest("two branches"):
            side = f"git switch -c side; {commit('one')} git checkout -"
            branch = self.publish(f"{side}; {commit('two')}{commit('three')}")
            other = f"{branch}-{self.record['id']}-side"
            self.assert_has(self.record["changes"], otherBranches=[other])
            self.assertEqual(self.subjects(branch), ["Add three", "Add two"])
            self.assertEqual(self.subjects(other), ["Add one"])

    def test_messages_arrive_as_written_except_for_closing_words(self):
        other = self.forge.open_issue("Another matter").number
        with self.subTest("a mention and a trailer"):
            message = "bump @types/node\n\nSee #1.\n\n    make 2>&1\n\n"
            message += "Co-Authored-By: A Friend <friend@example.org>"
            branch = self.publish(f"echo x >shed; git add shed; git commit -m '{message}'")
            self.assertEqual(self.on_forge("log", "-1", "--format=%B", branch), message)
        with self.subTest("closing words"):
            message = f"Build a shed\n\nFixes #{other}, and closes owner/garden#{other}."
            branch = self.publish(f"echo x >shed; git add shed; git commit -m '{message}'")
            published = self.on_forge("log", "--format=%B", f"main..{branch}")
            self.assertIn("Build a shed\n", published)
            self.assertNotRegex(published, CLOSING_WORDS.format(other))
            pull = f"pulls/{self.pull_of(branch).number}"
            until(lambda: self.forge.api("GET", pull)["mergeable"], "Gitea's check")
            self.forge.api("POST", f"{pull}/merge", {"Do": "merge"})
            until(lambda: self.state_of(self.subject) == "closed", "the job's issue to close")
            self.assertEqual(self.state_of(Subject("issue", other)), "open")

    def state_of(self, issue):
        return self.forge.api("GET", f"issues/{issue.number}")["state"]

    def test_no_commit_that_is_pushed_breaks_the_change_policy(self):
        slip = f"{WRITE_CI}; git add --all; git commit -m Slip\n"
        mend = "git rm -r .gitea; git commit -m Mend\n"
        side = f"git switch -c side; {slip}{commit('pond')} git checkout -"
        branch = self.publish(f"{side}; {slip}{mend}{commit('shed')}")
        self.assertEqual(self.changed_files(branch), ["shed"])
        self.assertEqual(self.on_forge("log", "--all", "--full-history", "--", CI), "")


class Contents(ScriptedJobs):
    def test_by_products_are_left_out_and_named(self):
        self.start({f"old/{number}": f"File {number}\n" for number in range(101)})
        fill = 'fill() { mkdir -p "$1"; for n in $(seq "$2"); do echo "$1 $n" >"$1/$n"; done; }\n'
        nested = f"git init inner; (cd inner; {commit('file')})"
        leftovers = {
            ".venv/": "fill .venv/lib 60; fill .venv/bin 41",
            "inner/": nested,
            "tree/": "git worktree add --detach tree",
        }
        for name, script in leftovers.items():
            with self.subTest(name):
                branch = self.publish(fill + commit("shed") + script)
                self.assertEqual(self.changed_files(branch)[:5], ["shed"])
                self.assert_has(self.record["changes"], withheld=[name])
                self.assertIn(name, self.last_comment())
                self.assertIn(name, self.pull_of(branch).body)
        meant = {"fill new 100": 100, "fill new 101; git add new": 101, "mv old new": 202}
        for script, count in meant.items():
            with self.subTest(script):
                self.assertEqual(len(self.changed_files(self.publish(fill + script))), count)
                self.assert_has(self.record["changes"], withheld=[])

    def test_the_final_ignore_rules_and_the_index_decide(self):
        self.start({".gitignore": "lib/\n", "helpers/util.py": "Some code\n"})
        write = "mkdir lib; echo job >lib/util.py"
        freed = f"echo '*.log' >.gitignore; {write}; echo job >run.log"
        expected = {
            freed: [".gitignore", "lib/util.py"],
            f"{freed}; git add --all; git commit -m Free": [".gitignore", "lib/util.py"],
            f"{write}; echo job >lib/other; git add --force lib/util.py": ["lib/util.py"],
            "git mv helpers tools": ["helpers/util.py", "tools/util.py"],
        }
        for script, names in expected.items():
            with self.subTest(script):
                self.assertEqual(self.changed_files(self.publish(script)), names)
        with self.subTest("a move into an ignored folder"):
            names = self.changed_files(self.publish("mv helpers lib; echo walls >shed"))
            self.assertIn(names, (["shed"], ["helpers/util.py", "lib/util.py", "shed"]))
            self.assertEqual(bool(self.record["changes"]["withheld"]), names == ["shed"])

    def test_the_body_tells_the_truth(self):
        self.start()
        with self.subTest("all is there"):
            body = self.pull_of(self.publish("echo walls >shed")).body
            self.assertRegex(body, CLOSING_WORDS.format(self.subject.number))
        with self.subTest("a file is withheld"):
            branch = self.publish(f"echo walls >shed; {WRITE_CI}; report 'I mended the build.'")
            body = self.pull_of(branch).body
            self.assertEqual(self.changed_files(branch), ["shed"])
            self.assertIn(CI, body)
            self.assertNotRegex(body, CLOSING_WORDS.format(self.subject.number))
        with self.subTest("code in a report"):
            code = ["npm i @types/node", "make 2>&1 # fixes #1", "a[@b] = c<d>![e](f)", "@property"]
            report = f"Ask @stranger.\n\n```sh\n{code[0]}\n{code[1]}\n```\n\nUse `{code[2]}`.\n\n"
            report += f"    {code[3]}\n\nA lone ` does not hide @stranger.\n"
            (self.board.folder / "report").write_text(report)
            branch = self.publish('echo walls >shed; cp "$board/report" "$TROUPE_REPORT_PATH"')
            for text in (self.pull_of(branch).body, self.last_comment()):
                self.assertEqual([piece for piece in code if piece not in text], [], text)
                self.assertEqual(re.findall("@?stranger", text), ["stranger"] * 2, text)


class ConflictsAsUser(AsUser, Conflicts):
    pass


class ClaudeCodeResolvesAsUser(AsUser, ClaudeCodeResolves):
    pass


class CommitsAsUser(AsUser, Commits):
    pass


class ContentsAsUser(AsUser, Contents):
    pass
