"""Each event is one run, and each result is published once, whatever fails on the way."""

import threading
from concurrent.futures import ThreadPoolExecutor

from harness.case import seconds_between
from harness.forges.case import LABEL, PHRASE
from harness.forges.git import BareRepository
from harness.forges.jobs import WORK, ForgeJobs
from harness.forges.server import Response
from harness.repository import git
from harness.waiting import TIMEOUT, until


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
        self.forge.go_down()  # The delivery then cannot have been decided.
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

    def test_a_result_waits_for_a_token_that_has_expired_to_be_replaced(self):
        self.start_with_script(WORK)
        issue = self.ask()
        (run,) = self.board.await_notes("start")
        self.await_comment(issue, "running")
        self.troupe.kill_node()
        self.troupe.env["FORGE_TOKEN"] = "0" * 40
        self.board.open("done")
        self.troupe.start_node()
        self.troupe.await_event(run, "publication-delayed")
        self.troupe.stop_node()
        self.troupe.env |= self.forge.environment()
        self.troupe.start_node()
        self.assert_published_once(issue)

    def test_a_comment_that_the_forge_forbids_costs_no_work(self):
        self.start_with_script(WORK)
        self.board.open("done")
        self.forbid(lambda request: request.method != "GET" and "/comments" in request.path)
        self.ask()
        changes = self.await_runs()[0]["changes"]
        self.assert_has(changes, state="published", branch="troupe/issue-1")
        self.assertIn("comment could not be written", changes["message"])

    def test_a_reboot_during_the_checkout_costs_one_attempt(self):
        answer, fetching, rebooted = self.forge.answer, threading.Event(), threading.Event()

        def stall_git(request):
            if request.is_for_git and not rebooted.is_set():
                fetching.set()
                rebooted.wait(TIMEOUT)
                return Response(502)
            return answer(request)

        self.forge.answer = stall_git
        self.start_with_script(WORK, run={"retryLost": True, "attempts": 2})
        self.board.open("done")
        issue = self.ask()
        until(fetching.is_set, "the fetch")
        self.troupe.kill_node()
        self.troupe.query("UPDATE attempts SET boot_id = 'an earlier boot'")
        rebooted.set()
        self.troupe.start_node()
        record = self.assert_published_once(issue, attempts=2)
        self.assert_has(record["attempts"][0], reason="reboot")

    def test_a_forks_commit_that_arrives_after_its_webhook_is_waited_for(self):
        self.start_with_script("cp shed seen")
        git(self.scratch, "clone", "--quiet", "--bare", self.forge.git.folder, "behind")
        behind, answer = BareRepository(self.scratch / "behind"), self.forge.answer
        self.forge.answer = lambda it: behind.serve(it, True) if it.is_for_git else answer(it)
        self.ask(self.forge.open_pull("feature", {"shed": "walls\n"}, fork=True))
        (run,) = until(self.troupe.runs, "the run")
        self.troupe.await_event(run["id"], "retry-scheduled")
        self.forge.answer = answer
        self.assert_has(self.await_runs()[0]["changes"], state="published", files=["seen"])

    def test_calls_whose_answers_are_lost_double_nothing(self):
        answer, lost = self.forge.answer, set()

        def lose_each_first_answer(request):
            response = answer(request)
            if request.method == "POST" and request.path not in lost:
                lost.add(request.path)
                return Response(502)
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
        self.assertIn("10 runs here within an hour", self.await_comment(issue, "is queued:"))
        held, *_, first = self.troupe.runs()
        self.assert_has(held, state="held", reason="issue-rate-limit")
        self.assertEqual(seconds_between(first["createdAt"], held["heldUntil"]), 3600)
