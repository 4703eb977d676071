"""Set-up and the check on a real Gitea's repositories and pull requests."""

import signal

from harness import processes
from harness.case import AsUser, Sandboxed
from harness.forges.case import Forges
from harness.images import InImage
from harness.model import ModelTest
from harness.package_site import PackageSite
from harness.toy_project import BREAK, CHECK, FILES, FIX, NEW_TEST, results
from harness.waiting import until

SECRET = "dummy-token-for-a-registry"


class Hosted(Forges, Sandboxed, ModelTest):
    def start(self, script, files=None, config=None, **run):
        body = f"if [ -e /job/check.log ]; then note repair; else {script}; fi"
        self.start_with_script(body, FILES | (files or {}), run, **(config or {}))

    def outcome(self, count=1, subject=None):
        self.subject = self.ask(subject)
        return self.await_runs(count)[-1]


class Checks(Hosted):
    def test_the_pull_request_says_what_troupe_saw_and_the_base_is_remembered(self):
        clean = 'test -z "$(git status --porcelain)"; note files "$(git ls-files tests | xargs)"'
        script = f"{FIX}; {NEW_TEST}; rm tests/old; echo >>run-tests"
        self.start(script, {"tests/old": "true\n"}, check=self.board.script(f"{clean}; {CHECK}"))
        self.assert_has(self.outcome(), checks=results("passed", "failed", "passed"))
        files = ["tests/three tests/two", "tests/old tests/two", "tests/old tests/three tests/two"]
        self.assertEqual(self.board.values("files"), files)
        (pull,) = self.forge.pulls()
        self.assertFalse(pull.draft)
        for words in (
            "| The base, with only this change's test files | failed |",
            "the new tests fail without this change and pass with it",
            "**Deleted test files:**\n\n- `tests/old`",
            "**This change touches what the check runs:**\n\n- `run-tests`",
        ):
            self.assertIn(words, pull.body)
            self.assertIn(words, self.status_comments(self.subject)[0])
        self.assertNotIn("Review", pull.body)

        self.assert_has(self.outcome(2), checks=results("passed", "failed", "passed"))
        self.assertEqual(len(self.board.runs("check")), 5)

    def test_a_base_that_once_failed_by_chance_proves_nothing_later(self):
        self.start("echo >>README", check=self.board.script('note check; test -e "$board/up"'))
        for count in (1, 2):
            self.assert_has(self.outcome(count), checks=results("failed", None, "failed"))
        self.assertEqual(len(self.board.runs("check")), 3)
        (self.board.folder / "up").touch()
        self.assert_has(self.outcome(3), checks=results("passed", None, "passed"))

    def test_a_red_check_gets_one_repair_and_then_a_draft(self):
        self.start(f"{BREAK}; report 'All tests pass.'", check="sh run-tests")
        self.assert_has(self.outcome(), checks=results("passed", None, "failed"))
        (pull,) = self.forge.pulls()
        self.assertTrue(pull.draft)
        self.assertIn("the check still fails after 1 repair", pull.body)
        self.assertEqual(len(self.board.runs("repair")), 1)

    def test_it_sees_no_file_that_the_pull_request_leaves_out(self):
        script = """mkdir vendor; for n in $(seq 101); do cp double vendor/$n; done
            echo '. vendor/1' >double; sh run-tests"""
        self.start(script, check={"run": "sh run-tests", "repairs": 0})
        record = self.outcome()
        self.assert_has(record["changes"], draft=True, withheld=["vendor/"])
        self.assert_has(record["checks"], result="failed")

    def ask_on_pull(self, files, then=None):
        """Only the comment starts a run, since the forge cannot reach Troupe before."""
        url, self.forge.webhook_url = self.forge.webhook_url, None
        pull = self.forge.open_pull("feature", files)
        if then:
            self.forge.push("main", then)
        self.forge.webhook_url = url
        return self.outcome(1, pull)

    def test_it_sees_a_pull_requests_own_instructions_for_agents(self):
        files = {"AGENTS.md": "Old\n", "sub/CLAUDE.md": "Old\n"}
        look = 'note saw "$(cat AGENTS.md CLAUDE.md | xargs) $(git status --porcelain)."'
        self.start(look + "; echo >>README", files, check=self.board.script(look))
        self.ask_on_pull({"AGENTS.md": "New\n", "CLAUDE.md": "Added\n"})
        self.assertEqual(self.board.values("saw"), ["Old .", "New Added .", "New Added ."])

    def test_what_a_merge_brings_is_not_the_jobs_proof_and_needs_no_second_set_up(self):
        setup = {"run": 'test -n "$OWN" || grep one package-lock.json', "env": {"OWN": "1"}}
        merge = "git merge --no-edit origin/main"
        self.start(merge, {"package-lock.json": "one"}, check="sh run-tests", setup=setup)
        fixed = {"double": "echo $(($1 * 2))", "tests/three": 'test "$(sh double 3)" = 6'}
        record = self.ask_on_pull({"shed": "walls"}, then=fixed | {"package-lock.json": "two"})
        self.assert_has(record, checks=results("passed", None, "passed"))
        self.assert_has(record["checked"], hasTests=False, checkFiles=[])
        self.await_comment(self.subject, "merges a branch")

    def test_a_rule_that_only_comments_is_not_checked(self):
        self.start(BREAK, check="sh run-tests", publish="comment")
        self.assert_has(self.outcome(), checks=None, members=[])


class Restarts(Hosted):
    def test_a_node_that_is_killed_before_the_set_up_starts_uses_up_none_of_its_tries(self):
        stall = self.board.program("stall", '[ -e "$board/go.gate" ] || hang')
        git = f'case "$PWD $*" in */setup-*) {stall} || exit ;; esac; exec /usr/bin/git "$@"'
        self.troupe.add_program("git", git)
        self.start("test -e installed", setup="touch installed")
        self.ask()
        for kills in range(1, 5):
            self.board.await_notes("ready", kills)
            self.troupe.kill_node()
            processes.send_to_all(self.board.living("ready"), signal.SIGKILL)
            if kills == 4:
                self.board.open("go")
            self.troupe.start_node()
        self.assert_ended(self.await_runs()[0], "completed", "exit")


class Setups(Hosted):
    def start_installing(self, script, install, **config):
        self.site = PackageSite(("127.0.0.1", 0))
        self.addCleanup(self.site.shutdown)
        self.troupe.env["REGISTRY_TOKEN"] = SECRET
        self.address = f"127.0.0.1:{self.site.server_port}"
        setup = {
            "run": "auto",
            "network": [self.address],
            "env": {"TOKEN": {"env": "REGISTRY_TOKEN"}},
        }
        files = {
            "package-lock.json": "one",
            "install": self.board.script(install),
            ".troupe/setup": "sh -e install\n",
        }
        self.start(script, files, config, setup=setup)

    def test_a_layer_works_in_every_checkout_and_is_rebuilt_once_for_all_that_wait(self):
        install = """note build "$(cat package-lock.json)"; await "$(cat package-lock.json)"
            mkdir tools; cp package-lock.json "$HOME/version"
            printf '#!/bin/sh\\ncat %s %s\\n' "$HOME/version" "$PWD/README" >tools/show
            chmod +x tools/show"""
        script = """note saw "$(tools/show)"; echo "$PF_TASK_ID" >"$PF_PROJECT_ROOT/new"
            git add --all; git commit --quiet --message New"""
        self.board.open("one")
        self.start_installing(script, install, concurrency=4)
        self.assert_has(self.outcome()["setup"], state="built")
        self.forge.push("main", {"README": "A park\n"})
        second = self.outcome(2)
        self.assert_has(second["setup"], state="cached")
        self.assert_has(second["changes"], files=["new"], withheld=[])

        self.forge.push("main", {"package-lock.json": "two"})
        for _ in range(4):
            self.ask()

        def waiting():
            return [
                run for run in self.troupe.runs() if (run["setup"] or {}).get("state") == "building"
            ]

        until(lambda: len(waiting()) == 4, "four runs to wait for the layer")
        self.board.open("two")
        states = [record["setup"]["state"] for record in self.await_runs(6)[2:]]
        self.assertEqual(sorted(states), ["built", "cached", "cached", "cached"])
        self.assertEqual(self.board.values("build"), ["one", "two"])
        self.assertEqual(self.board.values("saw"), ["oneA garden", "oneA park"] + ["twoA park"] * 4)

    def test_a_pull_requests_install_script_gets_no_secret_no_host_and_no_shared_layer(self):
        install = """mkdir -p packages; echo ours >packages/lib; test -n "$TOKEN" """
        self.start_installing('note saw "$(cat packages/lib "$HOME/mark" | xargs)"', install)
        theirs = f"""found=$(grep -rls {SECRET[:11]}"{SECRET[11:]}" /proc/*/environ ~ | wc -l)
            note theirs "${{TOKEN:-none}} $found"
            try host curl -fsS --max-time 20 http://{self.address}/
            echo theirs >packages/lib; echo marked >"$HOME/mark" """
        files = {
            "install": self.board.script(theirs),
            "package-lock.json": "two",
            ".troupe/setup": "false\n",
        }
        pull = self.forge.open_pull("main", files, fork=True)
        self.assert_has(self.outcome(1, pull)["setup"], state="built", rerun="built")
        self.assertEqual(
            (self.board.values("theirs"), self.board.values("failed")), (["none 0"], ["host"])
        )
        self.assertEqual(self.site.paths, [])
        self.assert_has(self.outcome(2)["setup"], state="cached", rerun=None)
        self.assertEqual(self.board.values("saw"), ["theirs marked", "ours"])

    def test_what_a_job_adds_or_writes_among_the_layers_files_is_published(self):
        install = "mkdir gen; for n in $(seq 120); do echo $n >gen/$n; done; touch edited added"
        script = "echo >edited; echo >gen/mine; git add -f added gen/7; git commit --message Add"
        self.start_installing(script, install)
        changes = self.outcome()["changes"]
        self.assertEqual(changes["files"], ["added", "edited", "gen/7", "gen/mine"])
        self.assertEqual(self.forge.git.files(changes["branch"])["gen/7"], "7")

    def test_a_failure_is_told_on_the_issue_with_advice_that_names_the_host(self):
        self.start_installing("note job", "curl -fsS http://registry.test/")
        record = self.outcome()
        self.assert_refused(record, "setup-failed")
        self.assertIn(
            f'give `setup` `network: ["{self.address}", "registry.test"]`', record["message"]
        )
        comment = self.await_comment(self.subject, "setup-failed")
        self.assertIn('add to its `setup`: `network: ["registry.test"]`', comment)
        self.assertIn("```text\ncurl: (22)", comment)
        self.assertNotIn(self.address, comment)

    def test_by_hand_it_names_the_hosts_and_opens_nothing(self):
        self.start_installing("true", 'curl -fsS "$(cat "$board/url")"')
        (self.board.folder / "url").write_text(f"http://{self.address}/")
        said = self.troupe.call("setup", "--repo", self.forge.repository).stderr
        self.assertIn(f"hosts: {self.address}", said)
        self.assertEqual(self.forge.pulls(), [])


class SetupsAsUser(AsUser, Setups):
    long = True


class SetupsInImage(InImage, Setups):
    pass


class ChecksInImage(InImage, Checks):
    long = True
