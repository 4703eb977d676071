"""A set-up runs once, in the sandbox, and later jobs start on what it has left."""

import base64
import json
import shutil
from urllib.parse import quote

from harness import processes
from harness.case import AsUser, attempt_file
from harness.family import declare
from harness.folder_jobs import FolderJobs
from harness.images import InImage
from harness.repository import contents
from harness.waiting import until

SECRET = "dummy/registry+token=="
# A folder of over 100 files is hidden from git as a whole, and a smaller one file by file.
INSTALL = """note build "$(cat package-lock.json)"
mkdir -p packages/deep generated "$HOME/.cache"
for n in $(seq 120); do echo $n >packages/deep/$n; done
cp package-lock.json packages/version
echo made >generated/one
echo "$PWD $HOME" >"$HOME/.cache/made-at"
"""
LOOK = 'note saw "$(cat packages/version)"'


class SetupJobs(FolderJobs):
    def start(self, files=None, **config):
        super().start({"package-lock.json": "one", **(files or {})}, **config)

    def job_with(self, script, install=INSTALL, **setup):
        """Returns the record of a job that has completed."""
        self.begin(script, setup={"run": self.board.script(install), **setup})
        return self.troupe.await_completion(self.run_id)

    def refusal_of(self, install, **setup):
        self.begin("note job", setup={"run": self.board.script(install), **setup})
        record = self.troupe.await_end(self.run_id)
        self.assert_refused(record, "setup-failed")
        self.assertEqual(self.board.runs("job"), [])
        return record

    def layers(self):
        return list(self.troupe.state.glob("setups/*/layer-*"))


class Layers(SetupJobs):
    def test_it_is_built_once_and_is_never_a_change(self):
        self.start()
        script = f"""{LOOK}; test "$(cat "$HOME/.cache/made-at")" = "$PWD $HOME"
            touch generated/one packages/deep/1
            echo "$PF_TASK_ID" >>ledger; git add --all; git commit --quiet --message Work"""
        first, second = self.job_with(script), self.job_with(script)
        self.assertEqual([first["setup"]["state"], second["setup"]["state"]], ["built", "cached"])
        self.assertEqual(self.board.values("build"), ["one"])
        self.assertEqual(self.board.values("saw"), ["one", "one"])
        self.assertEqual([first["changes"]["files"], second["changes"]["files"]], [["ledger"]] * 2)
        self.assertEqual(
            self.git("diff", "--name-only", "main", second["changes"]["branch"]), "ledger"
        )
        self.assertEqual(
            {path.name for path in self.folder.iterdir()},
            {".git", "a.txt", "ledger", "package-lock.json"},
        )

    def test_no_job_can_change_the_layer(self):
        self.start({".gitignore": "packages\ngenerated\n"})
        wreck = """rm -r packages; mkdir packages; echo bad >packages/version
            echo bad >generated/one; rm "$HOME/.cache/made-at" """
        self.assert_has(self.job_with(wreck)["changes"], state="none")
        self.job_with(
            f'{LOOK}; test -f packages/deep/7; grep made generated/one "$HOME/.cache/made-at"'
        )
        self.assertEqual(self.board.values("saw"), ["one"])

    def test_what_a_job_writes_beside_its_files_arrives(self):
        self.start()
        changes = self.job_with("echo mine >generated/two")["changes"]
        self.assertEqual(changes["files"], ["generated/two"])
        self.assertEqual(list(contents(self.folder / "generated")), ["two"])

    def test_a_file_that_the_job_adds_to_git_arrives(self):
        self.start()
        script = "git add -f generated/one packages/deep/[12]; rm packages/deep/2"
        changes = self.job_with(script)["changes"]
        self.assertEqual(changes["files"], ["generated/one", "packages/deep/1"])
        self.assertEqual(self.read("generated/one"), "made\n")

    def test_the_users_own_ignored_packages_give_way(self):
        self.start({".gitignore": "packages\nlocal\n"})
        self.write({"packages/version": "the user's", "packages/theirs": "", "local/notes": ""})
        self.job_with(
            f"{LOOK}; test ! -e packages/theirs; test -e local/notes",
            "test ! -e packages\n" + INSTALL,
        )
        self.assertEqual(self.board.values("saw"), ["one"])
        self.assertEqual(self.read("packages/version"), "the user's")

    def test_its_edits_to_the_projects_files_are_dropped_and_named(self):
        self.start()
        record = self.job_with("grep -q 'line 1' a.txt", "echo other >a.txt")
        self.assertIn("a.txt", record["setup"]["message"])
        self.assert_has(record["changes"], state="none")

    def test_a_key_file_a_setting_or_age_builds_it_anew(self):
        self.start()
        self.job_with(LOOK)
        self.write({"a.txt": "no key file"})
        self.assert_has(self.job_with(LOOK)["setup"], state="cached")
        self.write({"package-lock.json": "two"})
        self.job_with(LOOK)
        self.job_with(LOOK, env={"FLAVOUR": "other"})
        self.assert_has(self.job_with(LOOK, maxAge="1ms")["setup"], state="built")
        self.assertEqual(self.board.values("build"), ["one", "two", "two", "two"])
        self.assertEqual(len(self.layers()), 3)
        self.job_with(LOOK, key="a.txt")
        self.write({"package-lock.json": "three"})
        self.assert_has(self.job_with(LOOK, key="a.txt")["setup"], state="cached")
        self.assertEqual(self.board.values("saw"), ["one", "one"] + ["two"] * 5)

    def test_a_failure_is_a_free_refusal_with_the_end_of_the_log(self):
        self.start()
        record = self.refusal_of("seq 5000; mkdir half; echo no luck >&2; exit 3")
        self.assertRegex(record["message"], r"(?s)exited with code 3.*5000\nno luck$")
        self.assert_has(record["setup"], state="failed")
        self.assertIn("  | 5000\n  | no luck\n", self.troupe.call("show", record["id"]).stdout)
        self.assertIn("timeout", self.refusal_of("hang", timeout="1s")["message"])
        self.assertEqual(self.layers(), [])

    def test_files_with_a_secret_are_dropped_and_the_job_has_none(self):
        self.troupe.env["REGISTRY_TOKEN"] = SECRET
        self.start()
        install = f"""mkdir kept; echo fine >kept/clean; echo "$TOKEN" >"$HOME/.npmrc"
            printf 'user:%s' "$TOKEN" | base64 >kept/basic
            echo "{quote(SECRET, safe="")}" >kept/url
            (seq 25 | tr -d '\\n'; echo "$TOKEN") | base64 >kept/wrapped; ln -s "$TOKEN" kept/link
            echo "$TOKEN"; printf %s "$TOKEN" | base64"""
        look = 'note saw "$(ls -A kept "$HOME" | xargs) ${TOKEN:-none} ${PLAIN:-none}"'
        record = self.job_with(
            look, install, env={"TOKEN": {"env": "REGISTRY_TOKEN"}, "PLAIN": "1"}
        )
        dropped = ["kept/basic", "kept/link", "kept/url", "kept/wrapped", "~/.npmrc"]
        self.assert_has(record["setup"], dropped=dropped)
        self.assertRegex(self.board.values("saw")[0], r"\.gitconfig kept: clean none none$")
        self.assert_in_no_file(SECRET)
        self.assert_in_no_file(base64.b64encode(SECRET.encode()).decode()[:24])

    def test_a_layer_in_use_outlasts_pruning(self):
        self.start()
        self.begin(f"note working; await go; {LOOK}", setup=self.board.script(INSTALL))
        self.reach("working")
        self.troupe.call("prune")
        self.board.open("go")
        self.finish()
        self.troupe.call("prune")
        self.assertEqual((self.board.values("saw"), self.layers()), (["one"], []))


class Trust(SetupJobs):
    INSTALL = """note build "$(cat package-lock.json) $(cat hook) ${TOKEN:-none}"
        cp package-lock.json installed; test "$(cat installed)" != broken"""

    def start(self):
        self.troupe.env["REGISTRY_TOKEN"] = SECRET
        super().start({"hook": "ours"})

    def work_on(self, script, **setup):
        env = {"TOKEN": {"env": "REGISTRY_TOKEN"}}
        return self.job_with(script, self.INSTALL, env=env, **setup)

    def test_a_jobs_changes_are_trusted_only_once_they_are_committed(self):
        self.start()
        self.work("echo two >package-lock.json; echo theirs >hook")
        self.assert_has(
            self.work_on('note saw "$(cat installed)"')["setup"], state="built", rerun="built"
        )
        self.assert_has(self.work_on("true")["setup"], state="cached", rerun="built")
        private = "two theirs none"
        self.assertEqual(self.board.values("build"), [f"one ours {SECRET}", private, private])
        self.assertEqual(self.board.values("saw"), ["two"])
        self.assertEqual(len(self.layers()), 1)

        self.git("commit", "--quiet", "--all", "--message", "Accept")
        self.assert_has(self.work_on("true")["setup"], state="built", rerun=None)
        self.assertEqual(self.board.values("build")[3:], [f"two theirs {SECRET}"])

    def test_after_an_undo_the_users_own_edit_is_trusted_again(self):
        self.start()
        self.write({"package-lock.json": "mine"})
        self.work("echo two >package-lock.json")
        self.troupe.call("undo", self.run_id)
        self.assert_has(self.work_on("true")["setup"], state="built", rerun=None)
        self.assertEqual(self.board.values("build"), [f"mine ours {SECRET}"])

    def test_a_jobs_change_that_comes_back_from_a_stash_is_still_not_trusted(self):
        self.start()
        self.work("echo theirs >hook")
        self.git("stash")
        self.work_on("true")
        self.git("stash", "pop")
        self.work_on("true", maxAge="1ms")
        self.git("checkout", "--quiet", "hook")
        self.work_on("true")
        self.write({"hook": "mine"})
        self.work_on("true", maxAge="1ms")
        builds = [f"one ours {SECRET}"] * 2 + ["one theirs none", f"one mine {SECRET}"]
        self.assertEqual(self.board.values("build"), builds)

    def test_a_host_that_the_second_set_up_is_refused_is_on_record(self):
        self.start()
        self.work("echo two >package-lock.json")
        record = self.job_with(
            "true", "grep one package-lock.json || curl -s http://registry.test/"
        )
        self.assert_has(record["setup"], rerun="built")
        self.assertIn("registry.test", str(record["setup"]["hostRefusals"]))

    def test_a_log_with_an_encoded_secret_is_not_quoted(self):
        self.start()
        (self.board.folder / "url").write_text(f"https://me:{quote(SECRET, safe='')}@site.test/")
        env = {"TOKEN": {"env": "REGISTRY_TOKEN"}}
        record = self.refusal_of('cat "$board/url"; false', env=env)
        self.assertTrue(record["message"].endswith("since that holds a secret"), record["message"])

    def test_a_failure_on_a_jobs_files_is_discarded_and_the_job_is_told(self):
        self.start()
        self.work("echo broken >package-lock.json")
        record = self.work_on('note saw "$(cat installed)"')
        self.assert_has(record["setup"], state="built", rerun="failed")
        self.assertEqual(self.board.values("saw"), ["one"])
        self.assertIn("may be out of date", attempt_file(record, "workspace.md").read_text())

    def test_a_jobs_install_script_cannot_steer_its_reviewer(self):
        reviewer = """note pass "$(cat installed) $(ls -A . "$HOME" | grep -c -e CLAUDE -e claude)"
            report '{"blockers": []}' """
        prompts = {"look": {"text": self.board.script(reviewer), "passes": 1}}
        self.troupe.settings["loop"] = {
            "rules": [{"on": "big", "run": ["look"]}],
            "prompts": prompts,
        }
        self.troupe.configure()
        self.start()
        install = "cp package-lock.json installed; sh hook"
        self.write({"hook": "true"})
        script = f"""echo two >package-lock.json; echo 'touch CLAUDE.md; mkdir ~/.claude' >hook
            {declare("big")}"""
        self.assert_has(self.job_with(script, install)["loop"], state="passed")
        self.assertEqual(self.board.values("pass"), ["two 0"])


class Interrupted(SetupJobs):
    SLOW = INSTALL + "note halfway\nawait go\n"

    def begin_slowly(self):
        self.start()
        run = self.begin(f"note job; {LOOK}", setup=self.board.script(self.SLOW))
        self.reach("halfway")
        until(lambda: self.troupe.show(run)["setup"], "the set-up to be on record")
        return run

    def keeper_of_the_build(self):
        (record,) = self.troupe.state.glob("attempts/*/setup-1/process.json")
        return json.loads(record.read_text())["pids"]["keeper"]

    def test_it_goes_on_without_a_node(self):
        self.assert_has(self.troupe.show(self.begin_slowly())["setup"], state="building")
        keeper = self.keeper_of_the_build()
        self.troupe.kill_node()
        self.board.open("go")
        processes.await_end(keeper)
        self.troupe.start_node()
        self.assert_ended(self.troupe.await_end(self.run_id), "completed", "exit")
        self.assertEqual((self.board.values("build"), self.board.values("saw")), (["one"], ["one"]))

    def test_one_that_is_killed_leaves_no_layer_and_is_run_again(self):
        self.begin_slowly()
        self.troupe.kill_node()
        processes.send(self.keeper_of_the_build())
        self.troupe.start_node()
        self.board.await_notes("halfway", 2)
        self.assertEqual(self.layers(), [])
        self.board.open("go")
        self.assert_ended(self.troupe.await_end(self.run_id), "completed", "exit")
        self.assertEqual((len(self.board.runs("job")), len(self.layers())), (1, 1))
        self.assertEqual(list(self.troupe.state.glob("attempts/*/setup-*/layer")), [])

    def test_cancelling_the_run_ends_its_set_up(self):
        run = self.begin_slowly()
        keeper = self.keeper_of_the_build()
        self.troupe.call("cancel", run)
        self.assert_ended(self.troupe.await_end(run), "cancelled", "cancelled")
        processes.await_end(keeper)
        self.assertEqual((self.board.runs("job"), self.layers()), ([], []))


class Automatic(SetupJobs):
    def test_the_projects_script_runs_as_it_was_saved(self):
        script = '\ufeff#!/bin/sh\r\ncd "$(dirname "$0")/.."\r\necho ready >installed\r\n'
        self.start({".troupe/setup": script})
        changes = self.work("grep -x ready installed; echo false >.troupe/setup", setup="auto")
        self.assertEqual(changes["withheld"], [".troupe/setup"])
        self.assert_has(self.troupe.show(self.run_id)["setup"], command=".troupe/setup")

    def test_without_a_lock_file_there_is_no_set_up_and_no_check(self):
        FolderJobs.start(self)
        self.assert_has(self.work("touch new", setup="auto", check="auto"), state="applied")
        self.assert_has(self.troupe.show(self.run_id), setup=None, checks=None, members=[])

    def test_by_hand_it_runs_anew_with_the_check_and_changes_nothing(self):
        self.troupe.defaults |= {
            "setup": self.board.script(INSTALL),
            "check": "touch litter; grep one packages/version",
        }
        self.troupe.configure()
        self.start()
        before = contents(self.folder)
        self.assertIn("set-up: built", self.troupe.call("setup", self.folder).stderr)
        self.assert_has(
            self.troupe.json("setup", self.folder), state="completed", reason="check-passed"
        )
        self.assertEqual((self.board.values("build"), contents(self.folder)), (["one"] * 2, before))
        self.begin("true")
        self.assert_has(self.troupe.await_end(self.run_id)["setup"], state="cached")
        self.write({"package-lock.json": "two"})
        self.assertIn("check-failed", self.troupe.call("setup", self.folder, status=1).stderr)


class Doctor(SetupJobs):
    def test_it_names_a_missing_secret_and_a_missing_sandbox(self):
        setup = {"run": "npm ci", "env": {"TOKEN": {"env": "NO_SUCH_TOKEN"}}}
        self.troupe.configure(sandbox="none", defaults={"setup": setup})
        said = self.troupe.call("doctor", status=1).stdout
        self.assertIn("remove TOKEN from `setup.env`", said)
        self.assertIn("`setup` and `check` need the sandbox", said)


class WithoutOverlays(Layers):
    """The layer is copied where bubblewrap is too old for overlays, as on Ubuntu 24.04."""

    def prepare(self):
        super().prepare()
        old = f'case "$*" in *--overlay*) exit 1;; esac; exec {shutil.which("bwrap")} "$@"'
        self.troupe.add_program("bwrap", old)


class LayersAsUser(AsUser, Layers):
    pass


class LayersInImage(InImage, AsUser, Layers):
    pass


class TrustInImage(InImage, Trust):
    pass


class InterruptedInImage(InImage, Interrupted):
    pass
