"""Tests continuations, questions and messages with shell jobs in a user's folder."""

import json
from concurrent.futures import ThreadPoolExecutor

from harness.case import attempt_file
from harness.family import open_flow, request
from harness.folder_jobs import FolderJobs, numbered
from harness.forges.case import FLOW, flow_file
from harness.model import CALL_COST, ModelTest
from harness.postgres import OnPostgres
from harness.waiting import until

ASK = f"echo '{json.dumps({'type': 'question', 'text': 'Oak or pine?'})}' >/outbox/action-1.json"


class Continuations(FolderJobs):
    def job_with(self, script, **keys):
        """The script gets the prompt's file as $1."""
        program = self.board.program("agent.sh", script)
        own = {"driver": "generic-shell", "executable": str(program), "task": "Build a shed."}
        return own | {"folder": str(self.folder), "attempts": 1} | keys

    def stopped(self, first="echo oak >shed", then="echo red >roof", **keys):
        """Returns the record of a run that fails after `first`. Its continuation does `then`."""
        script = f'if grep -q "An earlier run" "$1"; then {then}; else {first}; exit 1; fi'
        record = self.troupe.run(self.job_with(script, **keys))
        self.assert_has(record, state="failed")
        return record

    def go_on(self, record, *options, status=0):
        return self.troupe.json("continue", record["id"], *options, status=status)

    def assert_refuses(self, words, *command):
        self.assertIn(words, self.troupe.call(*command, status=2).stderr)

    def test_the_work_of_both_arrives_beside_the_users_and_is_undone_together(self):
        self.start()
        first = self.stopped()
        self.write({"a.txt": numbered(line3="mine")})
        self.git("commit", "-qam", "Mine")
        second = self.go_on(first)
        self.assert_has(second["changes"], state="applied", files=["roof", "shed"])
        self.assert_has(self.troupe.show(first["id"])["changes"], state="continued")
        self.assert_refuses(second["id"], "retry", first["id"])
        self.troupe.call("undo", first["id"])
        self.assertEqual(self.git("status", "--porcelain").strip(), "")
        self.assertEqual(self.read("a.txt"), numbered(line3="mine"))

    def test_a_file_that_the_user_has_changed_too_is_a_conflict_and_both_versions_stay(self):
        self.start()
        first = self.stopped("sed -i s/line.9/jobs/ a.txt")
        self.write({"a.txt": numbered(line9="mine")})
        second = self.go_on(first, status=1)
        self.assert_has(second["changes"], state="kept", conflicts=["a.txt"])
        self.assertEqual(self.read("a.txt"), numbered(line9="mine"))
        self.assertIn("+jobs", self.troupe.call("diff", second["id"]).stdout)

    def test_work_that_has_arrived_is_built_on_as_the_user_has_left_it(self):
        self.start()
        first = self.troupe.run(self.job_with("echo more >>shed"))
        self.write({"shed": "mine\n"})
        self.assert_has(self.go_on(first, "--task", "Again.")["changes"], state="applied")
        self.assertEqual(self.read("shed"), "mine\nmore\n")

    def test_continuations_at_the_same_moment_are_one_run(self):
        self.start()
        first = self.stopped(then="note continued; await go")
        path = f"/v1/runs/{first['id']}/continue"
        with ThreadPoolExecutor(8) as pool:
            answers = list(
                pool.map(lambda _: self.troupe.ask("POST", path, {"task": "Go."}), range(8))
            )
        (run,) = {record["id"] for _, record in answers}
        self.assertEqual(sum(not record["replayed"] for _, record in answers), 1)
        self.assert_refuses(run, "apply", first["id"])
        self.board.open("go")
        self.troupe.await_completion(run)
        self.assertEqual(self.board.runs("continued"), [run])
        self.assert_refuses(f"troupe continue {run}", "continue", first["id"], "--task", "More.")

    def test_a_continuation_that_never_started_passes_the_work_on(self):
        self.start()
        first = self.stopped(then='cp "$1" prompt')
        self.troupe.call("pause")
        second = self.go_on(first, "--detach", "--task", "Paint it.")
        self.troupe.call("cancel", second["id"])
        self.troupe.call("resume")
        self.assertEqual(self.go_on(second)["changes"]["files"], ["prompt", "shed"])
        self.assertEqual(self.read("prompt").count("Paint it."), 1)
        self.troupe.call("undo", first["id"])
        self.assertFalse((self.folder / "shed").exists())

    def test_kept_changes_can_still_be_applied_if_their_continuation_never_started(self):
        self.start()
        first = self.stopped()
        self.troupe.call("pause")
        self.troupe.call("cancel", self.go_on(first, "--detach")["id"])
        self.troupe.call("apply", first["id"])
        self.assertEqual(self.read("shed"), "oak\n")

    def test_a_child_that_failed_before_another_completed_is_asked_for_again(self):
        for name in ("a", "b"):
            open_flow(self.troupe, name, name, under="garden/.agents/skills")
        self.start()
        ask = f"{request('a')}\n{request('b', number=2)}"
        script = f"""case $(cat "$1") in
            *"An earlier run"*) touch again ;;
            a*) test -e again || exit 2; touch a ;;
            b*) echo b >>b ;;
            *) {ask}
            ;;
        esac"""
        first = self.troupe.run(self.job_with(script))
        self.assert_has(first["loop"], state="incomplete")
        self.assert_has(self.go_on(first)["changes"], state="applied", files=["a", "again", "b"])
        self.assertEqual(self.read("b"), "b\n")

    def test_a_message_is_no_answer_to_a_later_question_and_100_may_wait(self):
        self.start()
        run = self.troupe.submit(
            self.job_with(f'grep -c tabs "$1" >shed || {{ note ready; await go; {ASK}; }}')
        )
        self.reach("ready")
        answers = [
            self.troupe.ask("POST", f"/v1/runs/{run}/say", {"text": "tabs"}) for _ in range(101)
        ]
        self.assertEqual([status for status, _ in answers], [202] * 100 + [409])
        self.board.open("go")
        first = self.troupe.await_end(run)
        self.assert_ended(first, "completed", "question")
        self.go_on(first, "--task", "Oak.")
        self.assertEqual(self.read("shed"), "100\n")

    def test_a_run_without_a_folder_keeps_its_files(self):
        self.start()
        keys = self.job_with("test -e shed || { touch shed; exit 1; }")
        del keys["folder"]
        self.assert_has(self.go_on(self.troupe.run(keys)), state="completed")

    def test_a_blocked_check_is_told_to_the_continuation_and_run_on_the_whole(self):
        self.start()
        check = {
            "run": "! test -e shed || test -e roof || { echo It rains in; false; }",
            "repairs": 0,
        }
        script = (
            "if grep -qs 'It rains in' /job/earlier-run.md; then touch roof; else touch shed; fi"
        )
        first = self.troupe.run(self.job_with(script, check=check))
        self.assert_has(first["checks"], result="failed")
        second = self.go_on(first)
        self.assert_has(second["checks"], result="passed")
        self.assert_has(second["changes"], state="applied", files=["roof", "shed"])

    def test_a_question_keeps_the_changes_and_holds_nothing_but_its_rules_ticks(self):
        declare = """echo '{"kind": "major-change"}' >/outbox/event-1.json"""
        script = f'grep -q Oak. "$1" || {{ echo plan >shed; {ASK}; {declare}; }}'
        rule = {"on": {"type": "cron", "id": "t", "pattern": "* * * * * *"}}
        run = self.job_with(script, check="false", flow="fix")
        files = {FLOW: flow_file("Fix it.")}
        self.start(files, triggers=[rule | {"run": run}], concurrency=1)
        run = until(self.troupe.runs, "the first tick")[-1]["id"]
        record = self.troupe.await_end(run)
        self.assert_ended(record, "completed", "question", message="Oak or pine?", members=[])
        self.assert_has(record["changes"], state="kept", files=["shed"])
        self.assertIn(f"troupe continue {run} --task", self.troupe.call("wait", run).stderr)
        self.assert_has(self.work("touch pond"), state="applied")
        skipped = self.troupe.events(run).count("tick-skipped")
        until(lambda: self.troupe.events(run).count("tick-skipped") > skipped + 1, "skipped ticks")
        self.assertEqual(len(self.troupe.runs()), 2)
        self.troupe.call("prune", "--older-than", "0s", "--include-kept")
        self.assert_has(self.troupe.json("cancel", run), state="cancelled", awaitsAnswer=False)
        until(lambda: any(r["trigger"] and r["id"] != run for r in self.troupe.runs()), "a tick")

    def test_a_program_that_takes_no_message_at_work_gets_it_in_a_further_attempt(self):
        self.start()
        run = self.troupe.submit(
            self.job_with('note ready; await go; grep -c roses "$1" >>shed; :')
        )
        self.reach("ready")
        self.troupe.call("say", run, "Spare the roses.")
        self.board.open("go")
        self.assert_ended(self.troupe.await_end(run), "completed", "exit", attempts=2)
        self.assertEqual(self.read("shed"), "0\n1\n")
        self.assert_refuses(f"troupe continue {run} --task", "say", run, "Too late.")

    def test_bad_requests_say_what_is_wrong_and_store_nothing(self):
        self.start()
        run = self.begin("note ready; await go")
        self.reach("ready")
        self.assert_refuses("still at work", "continue", run)
        self.assert_refuses("empty", "say", run, " ")
        self.assert_refuses("64 KiB", "say", run, "x" * 70_000)
        self.board.open("go")
        self.finish()
        self.assert_refuses("turns", "continue", run, "--turns", "0")
        self.assert_refuses("usd", "continue", run, "--usd", "lots")
        self.assert_refuses("no run's id", "continue", "nothing")
        status, answer = self.troupe.ask("POST", f"/v1/runs/{run}/continue", {"command": "deploy"})
        self.assertEqual(status, 400, answer)
        self.assertEqual(len(self.troupe.runs()), 1)
        self.assertFalse(attempt_file(self.troupe.show(run), "inbox").exists())


class ContinuationsOnPostgres(OnPostgres, Continuations):
    long = True


class Allowances(ModelTest):
    def test_a_continuation_has_a_fresh_allowance_and_counts_against_the_budget(self):
        self.start_with_model("ok", budgets={"daily": {"usd": CALL_COST * 6.5}})
        keys = self.caller("while call_model; do :; done", maxTurns=1, maxCostUsd=CALL_COST * 3.2)
        record = self.troupe.run(keys)
        for options, turns in ((["--turns", 2], 2), ([], 1)):
            record = self.troupe.json("continue", record["id"], *options, status=1)
            self.assert_has(record, reason="turn-budget")
            self.assert_has(record["usage"], turns=turns)
        refused = self.troupe.call("continue", record["id"], "--usd", 9, status=2)
        self.assertIn("over the daily budget", refused.stderr)
        held = self.troupe.json("continue", record["id"], "--detach")
        self.assert_has(self.troupe.await_event(held["id"], "held"), reason="over-budget")
