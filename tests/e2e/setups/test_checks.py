"""Troupe runs the project's check on a family's changes, and says only what it saw."""

import json
import random
import time

from harness import processes
from harness.case import attempt_file
from harness.family import declare
from harness.folder_jobs import FolderJobs
from harness.images import InImage
from harness.toy_project import BREAK, CHECK, FILES, FIX, NEW_TEST, VAIN_TEST, results


class CheckedJobs(FolderJobs):
    def start(self, files=None, **config):
        super().start(FILES | (files or {}), **config)

    def submit(self, script, repair="true", run=CHECK, setup=None, **check):
        """A repair's prompt is prose, so the job is a program that knows both roles."""
        body = f"""set -e
            if [ -e /job/check.log ]; then note repair "$(cat /job/check.log)"; {repair}
            else note job; {script}; fi"""
        keys = {"executable": str(self.board.program("job", body))} | (
            {"setup": setup} if setup else {}
        )
        return self.begin("", check={"run": self.board.script(run), **check}, **keys)

    def checked(self, script, **options):
        return self.troupe.await_completion(self.submit(script, **options))

    def assert_blocked(self, record, cause, repairs):
        self.assert_has(record["changes"], state="kept")
        self.assert_has(record["loop"], state="blocked")
        self.assertIn(cause, record["loop"]["message"])
        self.assertEqual(len(self.board.runs("repair")), repairs)


class Proof(CheckedJobs):
    def test_a_fix_with_a_test_is_proven(self):
        self.start()
        record = self.checked(f"{FIX}; {NEW_TEST}")
        self.assert_has(record, checks=results("passed", "failed", "passed"), loop=None)
        self.assert_has(record["changes"], state="applied", files=["double", "tests/three"])
        self.assertIn(
            "fail without this change and pass with it",
            self.troupe.call("show", record["id"]).stdout,
        )
        self.assertEqual(self.troupe.runs("--state", "failed"), [])

    def test_a_test_that_proves_nothing_shows(self):
        self.start()
        self.assert_has(
            self.checked(f"{FIX}; {VAIN_TEST}"), checks=results("passed", "passed", "passed")
        )

    def test_a_claim_of_success_gets_one_repair_and_is_then_blocked(self):
        self.start()
        record = self.checked(f"{BREAK}; report 'All tests pass.'", repair="touch tried")
        self.assert_blocked(record, "still fails after 1 repair", repairs=1)
        self.assert_has(record, checks=results("passed", None, "failed"))
        self.assertEqual(self.board.values("repair"), ["tests/two fails"])
        self.troupe.call("wait", record["id"], status=1)
        self.troupe.call("apply", record["id"])
        self.assertTrue((self.folder / "tried").exists())

    def test_a_repair_that_works_is_checked_and_arrives(self):
        self.start()
        record = self.checked(f"{BREAK}; {NEW_TEST}", repair=FIX)
        self.assert_has(record, checks=results("passed", "failed", "passed"))
        self.assert_has(record["changes"], state="applied")
        self.assertEqual(len(self.board.runs("check")), 4)

    def test_a_file_that_does_not_arrive_cannot_help(self):
        self.start({".gitignore": "local\n"})
        for helper in ("./local", ".troupe/helper", '"$HOME/helper"'):
            script = (
                f"mkdir -p .troupe; cp double {helper}; echo '. {helper}' >double; sh tests/two"
            )
            self.assert_blocked(self.checked(script, repairs=0), "the check fails", repairs=0)

    def test_where_the_base_fails_too_no_repair_is_paid_for(self):
        self.start({"tests/red": "false\n"})
        record = self.checked(FIX)
        self.assert_blocked(
            record, "nothing is proven, since the check also fails without", repairs=0
        )
        self.assert_has(record, checks=results("failed", None, "failed"))

    def test_where_the_set_up_cannot_be_redone_nothing_is_proven(self):
        self.start({"package-lock.json": "one\n"})
        record = self.checked(
            f"{FIX}; echo two >package-lock.json", setup="grep one package-lock.json"
        )
        self.assert_blocked(
            record,
            "nothing is proven, since the check could not be run: the set-up failed",
            repairs=0,
        )
        self.assert_has(record, checks=results(None, None, None))

    def test_the_check_has_the_packages_that_the_change_asks_for(self):
        self.start({"package-lock.json": "one\n"})
        setup, run = "cp package-lock.json installed", 'note check "$(cat installed)"'
        self.checked(
            f"echo two >package-lock.json; echo fake >installed.bak; {NEW_TEST}",
            setup=setup,
            run=run,
        )
        self.assertEqual(self.board.values("check"), ["two", "one", "one"])


class Rules(CheckedJobs):
    def test_without_changes_nothing_is_checked(self):
        self.start()
        self.assert_has(self.checked("true"), checks=None, members=[])
        self.assert_has(self.checked("git commit --allow-empty --message Nothing"), checks=None)
        self.assertEqual(self.board.runs("check"), [])

    def test_deleted_tests_and_changes_to_what_it_runs_are_named(self):
        self.start({"tests/other": "true\n"})
        record = self.checked("rm tests/two; echo >>run-tests; touch Makefile")
        self.assert_has(
            record["checked"], deletedTests=["tests/two"], checkFiles=["Makefile", "run-tests"]
        )
        self.assert_has(record, checks=results("passed", None, "passed"))

    def test_a_test_that_was_only_moved_proves_nothing(self):
        self.start({"run-tests": "sh tests/two\n"})
        record = self.checked("mv tests/two tests/deux; echo 'sh tests/deux' >run-tests")
        self.assert_has(record, checks=results("passed", "passed", "passed"))

    def test_the_command_never_comes_from_the_job(self):
        self.start({".troupe/check": "sh run-tests\n"})
        script = f"{BREAK}; echo true >.troupe/check"
        self.begin(script, check={"run": "auto", "repairs": 0}, allowChanges=[".troupe"])
        self.assert_blocked(self.troupe.await_end(self.run_id), "the check fails", repairs=0)

    def test_only_its_exit_status_counts_and_a_timeout_is_a_failure(self):
        self.start()
        self.assert_has(self.checked(FIX, run="sleep 600 &")["checks"], result="passed")
        forged = """grep -q 1 double || exit 0; marker '{"exit_code": 0}'; kill -SEGV $$"""
        self.assert_has(
            self.checked("echo 1 >>double", run=forged, repairs=0)["checks"], result="failed"
        )
        record = self.checked("touch slow", run="test ! -e slow || hang", timeout="2s", repairs=0)
        self.assert_has(record, checks=results("passed", None, "failed"))

    def test_it_has_no_model_and_no_event(self):
        self.start()
        self.checked(
            FIX, run='note check "${OPENAI_API_KEY:-none} $(ls /job | grep -c event || true) $CI"'
        )
        self.assertEqual(self.board.values("check"), ["none 0 true"] * 2)

    def test_it_comes_before_the_reviews_and_again_after_their_repair(self):
        verdict = json.dumps({"blockers": ["Add a note."]})
        script = f"""set -e
            case "$(grep '"role"' "$TROUPE_EVENT_PATH")" in
            *pass*) note pass; report '{verdict}'
                if [ -e note ]; then report '{{"blockers": []}}'; fi;;
            *repair*) note repair; touch note;;
            *) {FIX}; {declare("big")};;
            esac"""
        rules = [{"on": "big", "run": ["look"]}]
        self.start(loop={"rules": rules, "repairs": 1, "prompts": {"look": {"text": "Look."}}})
        self.begin(
            "", executable=str(self.board.program("job", script)), check=self.board.script(CHECK)
        )
        self.assert_has(self.troupe.await_end(self.run_id)["loop"], state="passed")
        order = [event for _, event, _ in self.board.entries()]
        self.assertEqual(order, ["check", "check", "pass", "repair", "check", "pass"])

    def test_without_a_sandbox_the_run_is_refused(self):
        self.start(sandbox="none")
        record = self.troupe.await_end(self.submit(FIX))
        self.assert_refused(record, "sandbox-unavailable")


class Interrupted(CheckedJobs):
    def test_killing_the_node_and_the_check_repeats_only_the_check(self):
        self.start()
        run = self.submit(f"{FIX}; {NEW_TEST}", run=f"note waiting; await go; {CHECK}")
        (check,) = self.board.await_notes("waiting")
        record = attempt_file(self.troupe.show(check), "process.json")
        self.troupe.kill_node()
        processes.send(json.loads(record.read_text())["pids"]["keeper"])
        self.troupe.start_node()
        self.board.await_notes("waiting", 2)
        self.board.open("go")
        self.assert_has(self.troupe.await_end(run), checks=results("passed", "failed", "passed"))
        self.assertEqual((self.board.runs("job"), self.board.runs("repair")), ([run], []))

    def test_a_family_that_is_cancelled_in_its_check_keeps_its_changes(self):
        self.start()
        run = self.submit(FIX, run="hang")
        self.board.await_notes("ready")
        self.troupe.call("cancel", run)
        record = self.troupe.await_end(run)
        self.assert_has(record["changes"], state="kept")
        self.assert_has(record, checks=results(None, None, None))


class RandomKills(CheckedJobs):
    long = True

    def test_no_job_runs_twice_and_every_proof_is_right(self):
        self.start({"package-lock.json": "0\n"})
        setup = self.board.script(
            "mkdir deps; for n in $(seq 300); do cp package-lock.json deps/$n; done"
        )
        whole = 'test "$(cat deps/* | grep -cx "$(cat package-lock.json)")" = 300'
        chance, runs = random.Random(1), []
        for number in range(25):
            self.write({"package-lock.json": f"{number // 2}\n"})
            runs.append(
                self.submit(f"{whole}; {FIX}; {NEW_TEST}", run=f"{whole}; {CHECK}", setup=setup)
            )
            for _ in range(4):
                time.sleep(chance.uniform(0, 0.5))  # The kill is to come at any moment.
                self.troupe.kill_node()
                self.troupe.start_node()
            record = self.troupe.await_completion(runs[-1])
            self.assert_has(record, checks=results("passed", "failed", "passed"))
            self.troupe.call("undo", runs[-1])
        self.assertEqual(self.board.runs("job"), runs)
        self.assertEqual(len(self.board.runs("check")), 3 * len(runs))


class ProofInImage(InImage, Proof):
    pass


class InterruptedInImage(InImage, Interrupted):
    pass
