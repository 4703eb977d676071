"""Tests "@troupe continue", questions and their answers on each forge."""

import json

from harness.case import Sandboxed
from harness.forges.azure import Azure
from harness.forges.base import STRANGER
from harness.forges.case import FLOW, LABEL, PHRASE, Forges, flow_file
from harness.forges.github_app import GitHubApp
from harness.forges.gitlab import GitLab
from harness.model import ModelTest
from harness.postgres import OnPostgres
from harness.waiting import until

ASK = f"echo '{json.dumps({'type': 'question', 'text': 'Oak or pine?'})}' >/outbox/action-1.json"
SPEND = "while call_model; do :; done"
LIMITED = {"model": "local/m1", "maxTurns": 1}


def then(first, later):
    return f'if grep -q "An earlier run" "$1"; then {later}; else {first}; fi'


class Conformance(Sandboxed, Forges):
    def rules(self, **run):
        """A push starts no run here. The end of a draft would, unless Troupe has ended it."""
        ready = self.rule({"type": "pull_request", "action": ["ready_for_review"]}, **run)
        return [*super().rules(**run)[:2], ready]

    def labelled(self):
        return self.forge.open_issue("A shed", labels=[LABEL])

    def test_continue_completes_the_draft_with_what_a_person_has_added(self):
        script = then(f"echo oak >shed; {SPEND}", "cat shed paint >roof")
        self.start_with_script(script, run=LIMITED | {"check": "ls >&2"})
        issue = self.labelled()
        (first,) = self.await_runs()
        self.await_comment(issue, f"`{PHRASE} continue`")
        (draft,) = self.forge.pulls()
        self.assertTrue(draft.draft)
        self.assertIn(f"troupe continue {first['id']}", draft.body)
        self.forge.push(draft.branch, {"paint": "red\n"})

        self.forge.comment(issue, f"{PHRASE} continue")
        second = self.await_runs(2)[-1]
        self.assert_has(second, state="completed", continues=first["id"], trigger="labelled")
        self.assert_has(second["changes"], branch=draft.branch, draft=False)
        (pull,) = self.forge.pulls()
        self.assertEqual((pull.title, pull.draft), ("A shed", False))
        self.assertNotIn("not done", pull.body)
        self.assertEqual(self.forge.git.files(pull.branch)["roof"], "oak\nred")
        own = "Troupe finished this draft"
        until(lambda: own in [it["message"] for it in self.decided()], "the end of the draft")

    def test_only_a_writers_answer_continues_a_question_also_after_the_base_has_moved(self):
        answer = 'cat "$(grep -o "/[^ ]*/inbox/1.json" "$1")" >answer; cp "$1" prompt'
        self.start_with_script(
            then(f"echo plan >shed; git add .; git commit -qm Plan; {ASK}", answer)
        )
        issue = self.labelled()
        (first,) = self.await_runs()
        self.assertIn(f"`{PHRASE}`", self.await_comment(issue, "Oak or pine?"))
        self.assertEqual(self.forge.pulls(), [])
        self.forge.push("main", {"pond": "deep"})
        self.forge.comment(issue, f"{PHRASE} Pine.", by=STRANGER)
        until(lambda: "author-not-allowed" in [d["reason"] for d in self.decided()], "the refusal")

        self.forge.comment(issue, f"{PHRASE} Oak, please.")
        second = self.await_runs(2)[-1]
        self.assert_has(second, state="completed", continues=first["id"])
        (pull,) = self.forge.pulls()
        files = self.forge.git.files(pull.branch)
        self.assertEqual(files["shed"], "plan")
        self.assertIn("Oak, please.", files["answer"])
        self.assertNotIn("Oak, please.", files["prompt"])
        self.assertEqual(self.forge.git.files("main")["pond"], "deep")


class OnGitea(Conformance, ModelTest):
    def test_a_draft_that_is_continued_without_a_change_is_still_checked_as_a_whole(self):
        run = LIMITED | {"check": {"run": "! test -e shed", "repairs": 0}}
        self.start_with_script(then(f"echo oak >shed; {SPEND}", "true"), run=run)
        self.labelled()
        (first,) = self.await_runs()
        second = self.troupe.json("continue", first["id"], status=1)
        self.assert_has(second["checks"], base="passed", result="failed")
        self.assertEqual([pull.draft for pull in self.forge.pulls()], [True])

    def test_the_draft_has_the_work_of_a_child_that_a_limit_stopped(self):
        more = "---\nname: more\ndescription: x\nai-trigger: allow\n---\nMore.\n"
        ask = """echo '{"flow": "more"}' >/outbox/request-1.json"""
        first = f'if grep -q More. "$1"; then echo half >roof; {SPEND}; else touch shed; {ask}; fi'
        files = {".agents/skills/more/SKILL.md": more}
        self.start_with_script(then(first, "echo whole >>roof"), files, LIMITED)
        self.labelled()
        self.troupe.call("continue", self.await_runs()[0]["id"])
        (pull,) = self.forge.pulls()
        self.assertEqual(
            (pull.draft, self.forge.git.files(pull.branch)["roof"]), (False, "half\nwhole")
        )

    def test_a_draft_outlasts_pruning_while_its_continuation_asks_and_both_answers_arrive(self):
        later = f'grep -q 2.json "$1" && touch roof || {ASK}'
        self.start_with_script(then(f"touch shed; {SPEND}", later), run=LIMITED)
        issue = self.labelled()
        self.troupe.call("continue", self.await_runs()[0]["id"])
        self.troupe.call("prune", "--older-than", "0s")
        self.troupe.call("pause")
        self.forge.comment(issue, f"{PHRASE} Oak.")
        self.forge.comment(issue, f"{PHRASE} No, pine.")
        until(lambda: self.troupe.events(self.troupe.runs()[0]["id"]).count("message") == 2, "both")
        self.troupe.call("resume")
        self.await_runs(3)
        (pull,) = self.forge.pulls()
        self.assertLessEqual({"shed", "roof"}, set(self.forge.git.files(pull.branch)))

    def test_a_schedules_draft_is_continued_from_its_thread_also_after_a_review(self):
        script = then(f'grep -q Look "$1" || {{ touch shed; {SPEND}; }}', "touch roof")
        self.forge.create_repository({FLOW: flow_file("Fix it.")})
        keys = (
            self.job("", executable=str(self.board.program("agent.sh", script)), flow="fix")
            | LIMITED
        )
        cron = {"type": "cron", "id": "nightly", "pattern": "0 3 1 1 *"}
        look = self.rule({"type": "comment", "phrase": PHRASE}, **keys | {"task": "Look."})
        self.start_with_model(
            "ok", triggers=[self.rule(cron, **keys, repository=self.forge.repository), look]
        )
        self.troupe.call("run", "--trigger", "nightly", status=1)
        (draft,) = self.forge.pulls()
        self.ask(draft.subject)
        self.await_runs(2)
        self.forge.comment(draft.subject, f"{PHRASE} continue")
        self.assert_has(self.await_runs(3)[-1], trigger="nightly", state="completed")
        self.assertEqual([pull.draft for pull in self.forge.pulls()], [False])

    def test_a_comment_never_gets_more_than_the_rules_allowance(self):
        self.start_with_script(f"date +%N >>shed; {SPEND}", run=LIMITED)
        issue = self.labelled()
        (first,) = self.await_runs()
        self.troupe.call("continue", first["id"], "--turns", 3, status=1)
        self.forge.comment(issue, f"{PHRASE} continue --turns 9")
        self.assertEqual([run["usage"]["turns"] for run in self.await_runs(3)], [1, 3, 1])
        (draft,) = self.forge.pulls()
        self.assertEqual(len(self.forge.git.files(draft.branch)["shed"].split()), 3)

    def test_a_run_that_was_stopped_on_a_pull_request_goes_on_and_pushes_to_it(self):
        self.start_with_script(then("echo oak >shed; note ready; hang", "echo red >roof"))
        pull = self.ask(self.forge.open_pull("garden", {"pond": "deep"}))
        self.board.await_notes("ready")
        self.forge.comment(pull, f"{PHRASE} stop")
        self.await_comment(pull, f"{PHRASE} continue")
        self.forge.comment(pull, f"{PHRASE} continue")
        self.assert_has(self.await_runs(2)[-1]["changes"], branch="garden", files=["roof", "shed"])

    def test_a_question_that_is_stopped_no_longer_asks(self):
        self.start_with_script(ASK)
        issue = self.labelled()
        self.await_runs()
        self.forge.comment(issue, f"{PHRASE} stop")
        self.assertNotIn("Oak or pine?", self.await_comment(issue, "Stopped"))
        self.ask(issue)
        self.assert_has(self.await_runs(2)[-1], continues=None)

    def test_a_strangers_run_can_neither_ask_nor_be_continued(self):
        self.forge.create_repository({FLOW: flow_file("Look.")})
        on = {"type": "comment", "phrase": PHRASE, "authors": "anyone"}
        self.troupe.add_program("agent.sh", ASK)
        keys = self.job("", executable="agent.sh", flow="fix", publish="comment")
        self.start_with_model("ok", triggers=[self.rule(on, **keys)])
        self.troupe.call("pause")
        self.forge.comment(self.forge.open_issue("A shed"), PHRASE, by=STRANGER)
        run = until(self.troupe.runs, "the stranger's run")[0]["id"]
        self.assertIn("stranger", self.troupe.call("say", run, "Hello", status=2).stderr)
        self.troupe.call("resume")
        (record,) = self.await_runs()
        self.assert_has(record, reason="exit")
        self.assertEqual([it["reason"] for it in record["refusals"]], ["action-not-allowed"])
        self.assertIn("write access", self.troupe.call("continue", run, status=2).stderr)


class OnGiteaAndPostgres(OnPostgres, OnGitea):
    long = True


class OnGitHub(Conformance, ModelTest):
    forge_class = GitHubApp


class OnGitLab(Conformance, ModelTest):
    forge_class = GitLab


class OnAzure(Conformance, ModelTest):
    forge_class = Azure
