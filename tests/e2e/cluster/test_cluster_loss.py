"""A node dies, freezes or is cut off, and may come back."""

import re
import signal
import threading

from harness import processes
from harness.case import Sandboxed
from harness.cluster import ClusterTest
from harness.family import Families, open_flow, request
from harness.forges.case import PHRASE, Forges
from harness.model import CALL_COST
from harness.waiting import TIMEOUT, until


class LossTest(ClusterTest):
    """The node to lose is `b`, whose lease alone is short."""

    def setUp(self):
        super().setUp()
        for host in self.hosts:
            host.settings["cluster"]["lease"] = "5s" if host is self.b else "15s"

    def start_on_b(self, keys, submitter=None):
        def start():
            run = (submitter or self.a).submit(keys)
            self.board.await_notes("ready")
            return run

        return self.steer_to(self.b, start)

    def await_loss(self, run):
        def lost():
            return [a for a in self.a.show(run)["attempts"] if a["reason"] == "node-lost"]

        self.assert_has(until(lost, f"{run} to be lost")[0], state="unknown_exit", node="birch")
        self.assert_has(self.members()["birch"], state="lost")

    def away(self):
        self.b.cut_off()

    def back(self):
        self.b.reconnect()


class Frozen:
    def away(self):
        self.b.node.send_signal(signal.SIGSTOP)

    def back(self):
        self.b.node.send_signal(signal.SIGCONT)


class Killed(LossTest):
    def test_a_node_that_is_back_within_its_lease_adopts_its_workers(self):
        self.b.settings["cluster"]["lease"] = "5m"
        self.start()
        run = self.start_on_b(self.job("note ready; await go"))
        self.a.await_start(run)
        self.b.kill_node()
        self.b.start_node()
        self.a.await_event(run, "adopted")
        self.board.open("go")
        self.assert_ended(self.a.await_end(run), "completed", "exit", node="birch")
        self.assertNotIn("corrected", self.a.events(run))

    def test_one_that_stays_away_loses_its_attempts_and_the_others_take_its_queue(self):
        self.start(concurrency=1, budgets={"daily": {"usd": 3}})
        for other in (self.a, self.c):
            other.call("drain")
        run = self.b.submit(self.caller("hang", maxCostUsd=2, attempts=3))
        self.board.await_notes("ready")
        queued = [self.b.submit(self.job("true")) for _ in range(5)]
        self.b.kill_node()
        for other in (self.a, self.c):
            other.call("drain", "--undo")
        self.await_loss(run)
        self.assert_lost(self.a.await_end(run), "node-lost")
        self.assertLessEqual({self.a.await_end(one)["node"] for one in queued}, {"ash", "cedar"})
        self.assertEqual(self.board.runs("ready"), [run])
        self.await_state(self.a.submit(self.caller("true", maxCostUsd=2)), "held")
        self.assertIn("is lost", self.a.call("logs", run, status=2).stderr)


class GivenUp(Families, Sandboxed, LossTest):
    def test_a_retry_needs_room_in_the_budget_beside_the_lost_attempt(self):
        self.start(budgets={"daily": {"usd": 3}})
        keys = self.caller("note ready; await go", maxCostUsd=2, attempts=2, retryLost=True)
        run = self.start_on_b(keys)
        self.away()
        self.await_loss(run)
        for host in (self.a, self.c):  # Each has looked at the queue since.
            self.a.run(self.job("true", node=host.name))
        self.assert_ended(self.a.show(run), "queued", None)
        self.back()
        self.board.open("go")
        self.assert_ended(self.a.await_end(run), "completed", "exit")

    def test_a_lost_run_that_is_cancelled_does_not_come_back_to_life(self):
        self.start()
        run = self.start_on_b(self.job("hang"))
        self.away()
        self.await_loss(run)
        self.a.call("cancel", run)
        self.back()
        self.assert_lost(self.a.await_event(run, "superseded"), "node-lost")

    def test_a_family_that_is_cancelled_while_its_node_is_silent_ends_and_frees_its_folder(self):
        open_flow(self.a, "slow", "hang")
        self.start()
        run = self.start_on_b(self.root("echo root >notes\n" + request("slow")), self.b)
        self.away()
        self.assertEqual(self.a.ask("POST", f"/v1/runs/{run}/cancel")[0], 200)
        record = self.a.await_end(run)
        self.assert_has(record["changes"], state="kept", message="they are on birch, which is lost")
        self.back()
        self.a.await_event(record["children"][0], "superseded")
        self.assert_ended(self.b.run(self.root("true")), "completed", "exit")
        self.a.call("apply", run)
        self.assertEqual((self.workspace / "notes").read_text(), "root\n")

    def test_a_node_that_was_replaced_is_shut_out(self):
        self.start()
        self.away()
        until(lambda: self.members()["birch"]["state"] == "lost", "its lease to end")
        self.c.stop_node()
        self.c.settings["cluster"]["name"] = "birch"
        self.c.state = self.scratch / "empty"
        self.c.start_node(concurrency=1)
        run = self.a.submit(self.job("work go", node="birch"))
        self.a.await_start(run)
        queued = self.a.submit(self.job("true", node="birch"))
        self.back()
        until(lambda: self.b.node.poll() is not None, "the old node to end")
        self.assertIn("another node has taken the name", self.b.node_log.read_text())
        self.assertEqual(
            [self.a.show(one)["state"] for one in (run, queued)], ["running", "queued"]
        )


class CutOff(Families, Sandboxed, LossTest):
    def test_the_record_is_corrected_and_the_chain_goes_on(self):
        open_flow(self.a, "next", "echo child >>notes")
        self.start()
        script = "note ready; await go; call_model; echo root >notes\n" + request("next")
        run = self.start_on_b(self.root(script, model="local/m1", attempts=3), self.b)
        self.away()
        self.await_loss(run)
        self.board.open("go")
        self.board.await_notes("end")
        self.back()
        self.a.await_event(run, "corrected")
        record = self.a.await_end(run)
        self.assert_ended(record, "completed", "exit")
        self.assert_paid_for(record, calls=1)
        self.assertEqual(self.started(), ["root", "child"])
        self.assertEqual((self.workspace / "notes").read_text(), "root\nchild\n")

    def test_a_family_waits_for_its_node_and_goes_on_with_the_worker_that_still_runs(self):
        open_flow(self.a, "slow", "note ready; await go; echo slow >>notes")
        open_flow(self.a, "last", "echo last >>notes")
        self.start()
        run = self.start_on_b(self.root(request("slow") + request("last", number=2)), self.b)
        child = self.a.show(run)["children"][0]
        self.away()
        self.await_loss(child)
        self.assert_has(self.a.show(run)["changes"], state="pending")
        self.back()
        self.await_state(child, "running")
        self.board.open("go")
        self.assert_has(self.a.await_end(run)["changes"], state="applied")
        self.assertEqual(self.started(), ["root", "child", "child"])
        self.assertEqual((self.workspace / "notes").read_text(), "slow\nlast\n")


class FrozenNode(Frozen, CutOff):
    pass


class OnAForge(Forges, Sandboxed, LossTest):
    """A job writes its node's gate into the shed, once that gate is open."""

    SCRIPT = """case $PF_AGENT_RUN_DIR in */birch/*) gate=birch ;; *) gate=other ;; esac
        call_model; note ready $$; await "$gate"; echo "$gate" >>shed; note done"""

    def setUp(self):
        super().setUp()
        for host in self.hosts:
            host.share_port(self.forge.server.server_port)
            host.env |= self.forge.environment()
            host.settings |= {"forges": self.a.settings["forges"], "listen": f"{host.address}:8740"}
        self.send_webhooks_to(self.a)

    def send_webhooks_to(self, host):
        self.forge.webhook_url = f"http://{host.address}:8740/webhooks/forgejo"

    def start_with_model(self, *_, **config):
        self.start(**config)

    def start_a_job(self, **run):
        self.start_with_script(self.SCRIPT, run={"model": "local/m1", **run})
        self.issue = self.forge.open_issue("A shed")

        def ask():
            self.forge.comment(self.issue, PHRASE)
            return self.board.await_notes("ready")[0]

        return self.steer_to(self.b, ask)

    def lose_a_job(self, **keys):
        run = self.start_a_job(**keys)
        self.away()
        self.await_loss(run)
        return run

    def assert_shed(self, text):
        (pull,) = self.forge.pulls()
        self.assertEqual(set(self.forge.git.branches()), {"main", pull.branch})
        self.assertEqual(self.forge.git.files(pull.branch)["shed"], text)

    def test_a_delivery_that_every_node_gets_fires_once(self):
        self.start_with_script("note start; echo walls >shed")
        issue = self.forge.open_issue("A shed")
        self.forge.webhook_url = None
        self.forge.comment(issue, PHRASE)
        delivery = self.forge.deliveries[-1]
        for host in self.hosts:
            self.send_webhooks_to(host)
            self.assertEqual(self.forge.deliver(delivery), 202)
        reasons = [d["reason"] for d in self.decided() if d["id"] == delivery.id]
        self.assertCountEqual(reasons, [None, "duplicate", "duplicate"])
        (record,) = self.await_runs()
        self.assertEqual(self.board.runs("start"), [record["id"]])
        self.assert_shed("walls")
        self.assertEqual(len(self.status_comments(issue)), 1)

    def test_one_node_polls_and_another_takes_over(self):
        def pollers(hosts):
            details = {
                host: next(it for it in host.json("actors") if it["name"] == "forgejo-poller")
                for host in hosts
            }
            return [host for host, it in details.items() if re.search("polls: [1-9]", it["detail"])]

        self.forge.webhook_url = None
        self.a.settings["forges"]["forgejo"] |= {"repos": [self.forge.repository], "poll": "1s"}
        self.start_with_script("note start", run={"publish": "none"})
        until(lambda: pollers(self.hosts), "a first poll")
        self.ask()
        self.await_runs(1)
        (first,) = pollers(self.hosts)
        first.kill_node()
        others = [host for host in self.hosts if host is not first]
        self.ask()
        self.board.await_notes("start", 2)
        self.assertEqual(len(pollers(others)), 1)
        self.assertEqual(len(others[0].runs()), 2)

    def strand_a_result(self):
        """It completes on `b`, which is then lost before the forge has heard of that."""
        run = self.start_a_job()
        self.forge.go_down()
        self.board.open("birch")
        self.a.await_event(run, "changes-pending")
        self.b.kill_node()
        self.forge.come_back()
        until(lambda: self.postgres.query("SELECT SUM(lost) FROM nodes") == "1", "b to be given up")
        return run

    def test_a_result_is_kept_when_a_later_run_has_published_meanwhile(self):
        run = self.strand_a_result()
        self.board.open("other")
        self.forge.comment(self.issue, PHRASE)
        self.await_comment(self.issue, "**Done.**")
        self.b.start_node()
        self.assert_has(self.a.await_end(run)["changes"], state="kept", files=["shed"])
        self.assert_shed("other")

    def test_a_result_that_went_with_a_replaced_node_is_not_taken_for_no_change(self):
        run = self.strand_a_result()
        self.b.state = self.scratch / "empty"
        self.b.start_node(concurrency=4)
        self.assertIn("files were lost", self.a.await_end(run)["changes"]["message"])
        comment = self.await_comment(self.issue, "files were lost")
        self.assertIn("The changes are not published", comment)
        self.assertNotIn("troupe apply", comment)

    def test_a_loss_is_told_and_then_corrected_in_the_same_comment(self):
        run = self.lose_a_job()
        self.await_comment(self.issue, "node-lost")
        self.back()
        self.await_state(run, "running")
        self.board.open("birch")
        self.await_comment(self.issue, "**Done.**")
        self.assert_shed("birch")
        self.assertEqual(len(self.status_comments(self.issue)), 1)

    def test_a_node_that_was_frozen_before_its_post_does_not_post_once_it_is_back(self):
        has_looked, may_go_on = threading.Event(), threading.Event()
        usual = self.forge.answer

        def hold_the_comment_back(request):
            """Posts fail until `b` has looked for its mark while its job is at work."""
            if has_looked.is_set() or not re.search(r"/issues/\d+/comments$", request.path):
                return usual(request)
            if request.method == "POST":
                return self.forge.outage_response()
            response = usual(request)
            if self.board.runs("ready"):
                self.b.node.send_signal(signal.SIGSTOP)
                has_looked.set()
                may_go_on.wait(TIMEOUT)
            return response

        self.forge.answer = hold_the_comment_back
        self.send_webhooks_to(self.b)
        run = self.start_a_job()
        self.send_webhooks_to(self.a)
        until(has_looked.is_set, "b to look for its comment")
        self.await_comment(self.issue, "node-lost")
        may_go_on.set()
        self.b.node.send_signal(signal.SIGCONT)
        self.await_state(run, "running")
        self.board.open("birch")
        self.await_comment(self.issue, "**Done.**")
        self.assertEqual(len(self.status_comments(self.issue)), 1)

    def test_with_retry_lost_the_old_attempt_neither_writes_a_verdict_nor_publishes(self):
        run = self.lose_a_job(retryLost=True, attempts=2)
        self.board.await_notes("ready", 2)
        self.board.open("birch")
        self.board.await_notes("done")
        self.back()
        record = self.a.await_event(run, "superseded")
        self.assertEqual([a["state"] for a in record["attempts"]], ["unknown_exit", "running"])
        self.assertEqual(self.forge.pulls(), [])
        self.board.open("other")
        record = self.a.await_end(run)
        self.assert_ended(record, "completed", "exit", attempts=2)
        self.assertAlmostEqual(record["usage"]["costUsd"], 2 * CALL_COST)
        self.assert_shed("other")

    def test_a_later_run_on_the_issue_supersedes_the_lost_one_whose_worker_is_stopped(self):
        run = self.lose_a_job()
        worker = self.a.show(run)["attempts"][0]["keeperPid"]
        self.board.open("other")
        self.await_comment(self.issue, "node-lost")
        self.forge.comment(self.issue, PHRASE)
        self.await_runs(2)
        self.back()
        self.assert_lost(self.a.await_event(run, "superseded"), "node-lost")
        processes.await_end(worker)
        self.assert_shed("other")
