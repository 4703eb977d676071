"""Each event is one run, and each result is published once, whatever fails on the way."""

from concurrent.futures import ThreadPoolExecutor

from harness.case import Sandboxed
from harness.forges.case import LABEL, PHRASE, Forges
from harness.model import ModelTest
from harness.waiting import until

WORK = 'note start; await done; echo "$PF_TASK_ID" >>shed'


class ForgeJobs(Forges, Sandboxed, ModelTest):
    def ask(self, subject=None):
        subject = subject or self.forge.open_issue("A shed")
        self.forge.comment(subject, PHRASE)
        return subject

    def assert_published_once(self, issue, attempts=1):
        (record,) = self.await_runs()
        self.assert_ended(record, "completed", "exit", attempts=attempts)
        self.assertEqual(self.board.runs("start"), [record["id"]])
        (pull,) = self.forge.pulls()
        self.assertEqual(self.forge.git.files(pull.branch)["shed"], record["id"])
        (comment,) = self.status_comments(issue)
        self.assertIn("**Outcome:** completed", comment)
        return record


class ExactlyOnce(ForgeJobs):
    def test_an_event_that_is_delivered_again_is_one_run(self):
        self.start_with_script(WORK)
        issue = self.forge.open_issue("A shed")
        url, self.forge.webhook_url = self.forge.webhook_url, None
        self.forge.label(issue, LABEL)
        self.forge.webhook_url, delivery = url, self.forge.deliveries[-1]
        with ThreadPoolExecutor() as pool:
            self.assertEqual(list(pool.map(self.forge.deliver, [delivery] * 3)), [202] * 3)
        self.board.open("done")
        self.await_runs()
        self.troupe.kill_node()
        self.troupe.start_node()
        renamed = self.forge.under_new_id(delivery)
        self.assertEqual([self.forge.deliver(again) for again in (delivery, renamed)], [202] * 2)
        receipts = [d["reason"] for d in self.decided() if d["id"] in (delivery.id, renamed.id)]
        self.assertEqual(receipts, [None, *["duplicate"] * 4])
        self.assert_published_once(issue)

    def test_a_node_that_is_killed_after_its_answer_still_runs_the_job(self):
        self.start_with_script(WORK)
        self.board.open("done")
        self.forge.go_down()  # So that the delivery cannot have been decided.
        issue = self.ask()
        self.troupe.kill_node()
        self.assertEqual(self.troupe.json("deliveries")[0]["decision"], "pending")
        self.forge.come_back()
        self.troupe.start_node()
        self.assert_published_once(issue)

    def test_a_result_waits_for_a_forge_that_is_down(self):
        self.start_with_script(WORK)
        issue = self.ask()
        (run,) = self.board.await_notes("start")
        self.await_comment(issue, "running")
        self.forge.go_down()
        self.board.open("done")
        self.troupe.await_event(run, "publication-delayed")
        self.assert_has(self.troupe.show(run)["changes"], state="pending")
        self.troupe.kill_node()
        self.troupe.start_node()
        self.forge.come_back()
        self.assert_published_once(issue)

    def test_calls_whose_answers_are_lost_double_nothing(self):
        answer, lost = self.forge.answer, set()

        def lose_each_first_answer(request):
            response = answer(request)
            if request.method == "POST" and request.path not in lost:
                lost.add(request.path)
                return type(response)(502)
            return response

        self.forge.answer = lose_each_first_answer
        self.start_with_script(WORK)
        self.board.open("done")
        record = self.assert_published_once(self.ask(), attempts=2)
        self.assert_has(record["attempts"][0], reason="forge-unavailable", pid=None)
        ends = {path.rpartition("/")[2] for path in lost}
        self.assertLessEqual({"comments", "pulls", "git-receive-pack"}, ends)

    def test_killing_each_actor_on_the_way_doubles_nothing(self):
        answer, seen = self.forge.answer, set()

        def kill_during_each_first_call(request):
            if (request.method, request.path) not in seen:
                seen.add((request.method, request.path))
                for actor in ("forgejo-intake", "comment-trigger", "forgejo-publisher"):
                    self.troupe.call("actors", "kill", actor, status=None)
            return answer(request)

        self.forge.answer = kill_during_each_first_call
        self.start_with_script(WORK)
        self.board.open("done")
        self.assert_published_once(self.ask())
        actors = {actor["name"]: actor for actor in self.troupe.json("actors")}
        self.assertGreater(actors["forgejo-publisher"]["restarts"], 3)


class OneAtATime(ForgeJobs):
    def test_events_join_the_run_that_waits_for_the_issue(self):
        self.start_with_script(WORK, concurrency=4)
        issue = self.ask()
        self.board.await_notes("start")
        for words in ("second", "third"):
            self.forge.comment(issue, f"{PHRASE} {words}")
        fired = [d["run"] for d in self.decided() if d["decision"] == "fired"]
        self.assertEqual(
            [self.troupe.show(run)["state"] for run in fired], ["running", "queued", "queued"]
        )
        self.board.open("done")
        first, second = self.await_runs(2)
        self.assertEqual(fired, [first["id"], second["id"], second["id"]])
        event = self.event_of(second)
        asked = [entry["comment"]["body"] for entry in (event, *event["joined"])]
        self.assertEqual(asked, [f"{PHRASE} second", f"{PHRASE} third"])
        shed = self.forge.git.files("troupe/issue-1")["shed"]
        self.assertEqual(shed.split(), [first["id"], second["id"]])

    def test_the_eleventh_run_in_an_hour_is_held(self):
        self.start_with_script("true")
        issue = self.forge.open_issue("A shed")
        for count in range(1, 11):
            self.ask(issue)
            until(
                lambda count=count: len(self.troupe.runs("--state", "completed")) == count,
                "the run",
            )
        self.ask(issue)
        self.assertIn("10 runs here within an hour", self.await_comment(issue, "held"))
        self.assert_has(self.troupe.runs()[0], state="held", reason="issue-rate-limit")


class Publishing(ForgeJobs):
    def test_a_pull_requests_changes_go_to_its_branch(self):
        self.start_with_script(WORK)
        self.board.open("done")
        self.forge.open_pull("feature", {"shed": "walls\n"})
        (record,) = self.await_runs()
        self.assertEqual(self.forge.git.files("feature")["shed"].split(), ["walls", record["id"]])
        self.assertEqual(len(self.forge.pulls()), 1)
        until(
            lambda: any("pushed this" in (d["message"] or "") for d in self.decided()), "its push"
        )
        self.await_runs()

    def test_a_branch_that_has_moved_is_never_forced(self):
        self.start_with_script(WORK)
        pull = self.forge.open_pull("feature", {"shed": "walls\n"})
        (run,) = self.board.await_notes("start")
        self.forge.webhook_url = None
        moved = self.forge.push("feature", {"shed": "bricks\n"})
        self.board.open("done")
        branch = self.await_runs()[0]["changes"]["branch"]
        self.assertEqual(self.forge.git.branches()["feature"], moved)
        self.assertEqual(self.forge.git.files(branch)["shed"].split(), ["walls", run])
        self.assert_has(vars(self.forge.pulls()[1]), branch=branch, base="feature")
        self.assertIn("had moved", self.status_comments(pull)[0])

    def test_failures_refusals_and_no_change_are_told_and_make_no_branch(self):
        script = (
            'case $(jq -r .issue.title "$TROUPE_EVENT_PATH") in Fail) echo x >shed; exit 3;; esac'
        )
        self.start_with_script(script, run={"attempts": 1})
        idle, failing = (self.ask(self.forge.open_issue(title)) for title in ("Idle", "Fail"))
        self.await_runs(2)
        self.assertIn("none, so there is no branch", self.status_comments(idle)[0])
        self.assertIn("**Outcome:** failed", self.status_comments(failing)[0])
        (self.board.folder / "agent.sh").unlink()
        self.await_comment(self.ask(), "**Outcome:** refused")
        self.assertEqual(list(self.forge.git.branches()), ["main"])

    def test_work_that_a_limit_stopped_becomes_a_draft(self):
        self.start_with_script(
            "echo half >shed; call_model; call_model; hang",
            run={"model": "local/m1", "maxTurns": 1},
        )
        self.ask()
        self.await_runs()
        (pull,) = self.forge.pulls()
        self.assertTrue(pull.draft)
        self.assertIn("turn-budget", pull.body)
        self.assertEqual(self.forge.git.files(pull.branch)["shed"], "half")

    def test_changes_that_were_only_commented_on_can_be_published_by_hand(self):
        self.start_with_script(WORK, run={"publish": "comment"})
        self.board.open("done")
        issue = self.ask()
        (record,) = self.await_runs()
        self.assertIn("not published", self.status_comments(issue)[0])
        self.assertEqual(self.forge.pulls(), [])
        self.assertIn(f"+{record['id']}", self.troupe.call("diff", record["id"]).stdout)
        self.troupe.call("apply", record["id"])
        self.assert_published_once(issue)

    def test_a_granted_secret_reaches_neither_the_comment_nor_the_branch(self):
        self.troupe.env["GRANTED"] = secret = "a-granted-secret-value"
        script = 'report "It is $KEY"; echo "$KEY" >leak; echo walls >shed'
        self.start_with_script(script, run={"env": {"KEY": {"env": "GRANTED"}}})
        issue = self.ask()
        self.await_runs()
        (pull,), (comment,) = self.forge.pulls(), self.status_comments(issue)
        self.assertIn("It is", comment)
        self.assertNotIn(secret, comment + pull.body + str(self.forge.git.files(pull.branch)))

    def test_with_publish_none_the_forge_hears_nothing(self):
        self.start_with_script(WORK, run={"publish": "none"})
        self.board.open("done")
        issue = self.ask()
        self.assert_has(self.await_runs()[0]["changes"], state="kept", files=["shed"])
        self.assertEqual((self.status_comments(issue), self.forge.pulls()), ([], []))
