"""Cron rules and requests on the repositories of a real Gitea."""

from harness.case import Sandboxed
from harness.doctor import findings
from harness.forges.schedules import EACH_SECOND, FILES, SIGN, Schedules
from harness.forges.server import Response
from harness.model import ModelTest
from harness.postgres import OnPostgres
from harness.waiting import until
from interfaces.test_notify import NotifyTest


class ScheduleTest(Schedules, Sandboxed, ModelTest):
    def pauses(self):
        (rule,) = self.troupe.ask("GET", "/v1/triggers")[1]
        return {pause["repository"]: pause["cause"] for pause in rule["paused"]}


class Ticks(ScheduleTest):
    def test_no_change_means_no_branch_and_five_runs_are_remembered(self):
        self.start_upkeep('report "Run $PF_TASK_ID found nothing."')
        runs = [self.tick()[0] for _ in range(7)]
        self.assert_has(runs[-1]["changes"], state="none", branch=None, fate=None)
        self.assertEqual((self.forge.pulls(), list(self.forge.git.branches())), ([], ["main"]))
        reports = [run["report"].strip() for run in self.event_of(runs[-1])["previous"]]
        self.assertEqual(reports, [f"Run {run['id']} found nothing." for run in runs[-2:0:-1]])

    def test_a_missing_repository_and_a_glob_without_a_match_hold_up_no_other(self):
        owner = "owner"
        names = [f"{owner}/gone", f"{owner}/none-*", "nobody/*", self.forge.repository.upper()]
        self.start_upkeep(repository=[*names, self.forge.repository])
        runs = {run["repository"]: run for run in self.tick(status=1)}
        self.assertEqual(runs.keys(), set(names))
        self.assert_has(runs[names[-1]]["changes"], state="published")
        causes = ["not find|not found", "matches no repository", "cannot be listed"]
        for name, cause in zip(names[:3], causes, strict=True):
            self.assert_refused(runs[name], "checkout-failed")
            self.assertRegex(runs[name]["message"], cause)

    def test_a_tick_waits_for_a_forge_that_is_down_but_its_plain_names_do_not(self):
        self.forge.create_repository(FILES)
        web = self.forge.create_sibling("web", FILES)
        answer = self.forge.answer
        self.forge.answer = lambda call: (
            Response(503) if call.path.endswith(("/repos", "/repos/search")) else answer(call)
        )
        names = [self.forge.repository, f"{self.forge.owner}/w*"]
        rule = self.upkeep(EACH_SECOND, repository=names, **self.script_keys(SIGN))
        self.start_with_model("ok", triggers=[rule])
        self.await_runs(1)
        self.assertIn("has to wait for", self.troupe.node_log.read_text())
        self.assertIn(
            "cannot be listed", self.troupe.call("run", "--trigger", "upkeep", status=1).stderr
        )
        self.forge.answer = answer
        self.await_runs(2)
        self.assertEqual((len(self.forge.pulls()), len(web.pulls())), (1, 1))

    def test_a_run_that_is_at_work_or_unpublished_keeps_the_next_from_starting(self):
        self.start_upkeep(f"await go; {SIGN}")
        (run,) = self.troupe.json("run", "--trigger", "upkeep", "--detach")
        self.troupe.await_start(run["id"])
        self.assertIn(f"run {run['id']} is still at work", self.skips())
        self.forge.go_down()
        self.board.open("go")
        self.troupe.await_event(run["id"], "publication-delayed")
        self.assertIn(f"run {run['id']} is still at work", self.skips())
        self.forge.come_back()
        url = self.troupe.await_end(run["id"])["changes"]["pullRequest"]
        self.assertIn(f"still open: {url}", self.skips())

    def test_an_open_pull_request_outlives_its_run_and_counts_again_once_reopened(self):
        self.start_upkeep()
        self.tick()
        self.troupe.call("prune", "--older-than", "1ms")
        self.assertEqual(self.troupe.runs(), [])
        self.assertIn("still open", self.skips())
        (pull,) = self.forge.pulls()
        self.forge.close_pull(pull.subject)
        self.board.program("job", "true")
        (previous,) = self.event_of(self.tick()[0])["previous"]
        self.assert_has(previous, fate="closed")
        self.forge.api("PATCH", f"pulls/{pull.number}", {"state": "open"})
        self.assertIn("still open", self.skips())

    def test_a_branch_of_that_name_is_never_added_to(self):
        self.start_upkeep()
        main = self.forge.git.branches()["main"]
        self.forge.api("POST", "branches", {"new_branch_name": "troupe/upkeep"})
        (record,) = self.tick()
        self.assert_has(record["changes"], branch=f"troupe/upkeep-{record['id']}")
        self.assertEqual(self.forge.git.branches()["troupe/upkeep"], main)

    def test_when_skips_a_run_and_leaves_no_trace_in_the_rules_history(self):
        self.start_upkeep(when=f"test -e {self.board.folder}/work && echo 'three weeds'")
        (record,) = self.tick()
        self.assert_ended(record, "skipped", "nothing-to-do")
        self.assertEqual((self.board.runs("start"), self.forge.pulls()), ([], []))
        (self.board.folder / "work").touch()
        (record,) = self.tick()
        self.assertEqual(self.event_of(record)["previous"], [])
        self.assertEqual(len(self.forge.pulls()), 1)


class Updates(ScheduleTest):
    def begin_second_run(self):
        """Returns the first run's pull request, and the second run, which waits for `go`."""
        self.start_upkeep(whileOpen="update")
        self.tick()
        self.board.program("job", f"note second; await go; {SIGN}")
        (run,) = self.troupe.json("run", "--trigger", "upkeep", "--detach")
        self.board.await_notes("second")
        return self.forge.pulls()[0], run["id"]

    def test_a_stacked_pull_request_is_never_built_on(self):
        pull, run = self.begin_second_run()
        self.forge.push(pull.branch, {"pond": "fish\n"})
        self.board.open("go")
        self.troupe.await_end(run)
        self.forge.merge_pull(pull.subject)
        (record,) = self.tick()
        self.assertEqual(self.event_of(record)["head"]["sha"], self.forge.git.branches()["main"])
        self.assertEqual([it.base for it in self.forge.pulls()], ["main", pull.branch, "main"])

    def test_work_on_a_pull_request_that_was_closed_meanwhile_is_kept(self):
        pull, run = self.begin_second_run()
        self.forge.close_pull(pull.subject)
        self.board.open("go")
        changes = self.troupe.await_end(run)["changes"]
        self.assert_has(changes, state="kept", pullRequest=None)
        self.assertIn("closed meanwhile", changes["message"])
        self.assertEqual(len(self.forge.pulls()), 1)


class Pausing(ScheduleTest, NotifyTest):
    def test_three_closed_pull_requests_pause_the_rule_there_alone(self):
        self.start_upkeep(repository=f"{self.forge.owner}/*")
        other = self.forge.create_sibling("other", FILES)
        for round_ in range(3):
            self.assertEqual(len(self.tick()), 2)
            self.forge.close_pull(self.forge.pulls()[round_].subject)
            other.merge_pull(other.pulls()[round_].subject)
        self.assertEqual([run["repository"] for run in self.tick()], [other.repository])
        self.assertEqual(list(self.pauses()), [self.forge.repository])
        (post,) = until(lambda: self.hook.posts, "the notification")
        self.assertRegex(post, r"(?s)upkeep.*paused.*closed unmerged.*resume --trigger upkeep")
        self.assertIn("paused on", self.troupe.call("triggers").stdout)

        self.troupe.stop_node()
        self.troupe.start_node()
        self.troupe.call("resume")
        self.assertIn("troupe resume --trigger upkeep", self.skips())
        self.assertIn(
            self.forge.repository, self.troupe.call("resume", "--trigger", "upkeep").stdout
        )
        self.tick()
        self.forge.close_pull(self.forge.pulls()[3].subject)
        self.assertEqual(len(self.tick()), 1)
        self.assertEqual((self.pauses(), len(self.hook.posts)), ({}, 1))

    def test_three_failures_in_a_row_pause_it(self):
        self.start_upkeep()
        for code in (1, 1, 0, 1, 1):
            self.board.program("job", f"exit {code}")
            self.tick(status=code)
        self.assertEqual(self.pauses(), {})
        self.tick(status=1)
        self.assertEqual(self.pauses(), {self.forge.repository: "its last 3 runs failed"})
        self.assertIn("its last 3 runs failed", self.skips())
        self.assertIn("upkeep", self.troupe.call("resume", "--trigger", "upkep", status=2).stderr)

    def test_work_that_reaches_no_pull_request_pauses_it(self):
        self.start_upkeep("mkdir -p .github/workflows; echo x >.github/workflows/ci.yml")
        for _ in range(3):
            self.assert_has(self.tick(status=None)[0]["changes"], state="kept")
        self.assertEqual(list(self.pauses()), [self.forge.repository])

    def test_a_token_that_has_expired_is_not_taken_for_an_open_pull_request(self):
        self.start_upkeep()
        self.tick()
        self.forge.answer = lambda _: Response(401)
        for _ in range(3):
            (record,) = self.tick(status=1)
            self.assert_refused(record, "checkout-failed")
            self.assertIn("cannot be checked", record["message"])
        self.assertEqual(list(self.pauses()), [self.forge.repository])

    def test_outages_do_not_count(self):
        self.forge.create_repository(FILES)
        keys = self.script_keys("call_model") | {"model": "local/m1"}
        self.start_with_model("529", triggers=[self.upkeep(**keys, providerWait="1ms")])
        for _ in range(4):
            (record,) = self.tick(status=1)
            self.assertIn("the provider answered 529", record["message"])
        self.assertEqual(self.pauses(), {})


class PausingOnPostgres(OnPostgres, Pausing):
    pass


class Requests(ScheduleTest):
    def test_a_command_publishes_with_no_node_running(self):
        self.forge.create_repository(FILES)
        self.troupe.configure()
        options = ["--repo", self.forge.repository, *self.board.options(SIGN)]
        said = self.troupe.call("run", *options)
        (pull,) = self.forge.pulls()
        self.assertIn(f"/pulls/{pull.number}", said.stderr)
        until(lambda: self.troupe.status() is None, "the node to end by itself")

    def test_a_run_that_is_cancelled_with_no_service_frees_its_rule(self):
        self.start_upkeep()
        self.troupe.call("pause")
        (run,) = self.troupe.json("run", "--trigger", "upkeep", "--detach")
        self.troupe.stop_node()
        self.troupe.call("cancel", run["id"])
        self.troupe.await_end(run["id"])
        self.troupe.call("resume")
        self.assert_has(self.tick()[0]["changes"], state="published")

    def test_a_list_with_a_key_is_stored_once(self):
        self.start_upkeep()
        web = self.forge.create_sibling("web", FILES)
        names = [self.forge.repository, f"{self.forge.owner}/w*"]
        body = self.job(SIGN, repository=names, key="once")
        (status, runs), (_, again) = (self.troupe.ask("POST", "/v1/runs", body) for _ in range(2))
        self.assertEqual((status, [run["replayed"] for run in again]), (201, [True, True]))
        for run, repository in zip(runs, (self.forge, web), strict=True):
            self.troupe.await_completion(run["id"])
            self.assertEqual([pull.branch for pull in repository.pulls()], [f"troupe/{run['id']}"])

    def test_doctor_tries_a_rules_globs(self):
        self.start_upkeep(repository=f"{self.forge.owner}/g*")
        self.assertIn("rule upkeep works on 1 repository", findings(self.troupe, status=0))
        self.troupe.configure(triggers=[self.upkeep(repository="owner/x*", **self.script_keys(""))])
        self.assertIn("owner/x* matches no repository", findings(self.troupe, status=1))

    def test_mistakes_are_named_and_cost_nothing(self):
        self.start_upkeep()
        options = self.board.options(SIGN)
        for place, words in {
            ("--repo", "garden"): "OWNER/NAME",
            ("--repo", "https://example.org/acme/api"): "OWNER/NAME",
            ("--repo", "*/api"): "owner",
            ("--repo", f"{self.forge.owner}/x*"): "matches no repository",
            ("--branch", "main"): "--repo",
            (".", "--repo", self.forge.repository): "FOLDER",
        }.items():
            with self.subTest(place):
                self.assertIn(words, self.troupe.call("run", *place, *options, status=2).stderr)
        self.assertEqual(self.troupe.runs(), [])
        place = ["--repo", self.forge.repository, "--branch", "nope"]
        record = self.troupe.json("run", *place, *options, status=None)
        self.assert_refused(record, "checkout-failed")
        self.assertIn("has no branch nope", record["message"])
        self.assertEqual(self.board.runs("start"), [])
