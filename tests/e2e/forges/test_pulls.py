"""Actions, strangers and alerts on a real Gitea, beyond what all forges share."""

import hmac
import json

from harness.agents import for_each_agent
from harness.family import declare
from harness.forges.base import OWNER, STRANGER
from harness.forges.case import LABEL, PHRASE
from harness.forges.gitea_actions import WORKFLOW, GiteaWithActions
from harness.forges.pulls import (
    FILES,
    ON_CI,
    ON_COMMENT,
    ON_LABEL,
    ON_PUSH,
    SIGN,
    Pulls,
    action,
    remark,
    reply_to_each,
)
from harness.listener import fetch
from harness.model import ModelTest
from harness.postgres import OnPostgres

ANYONE = {"authors": "anyone"}


class Actions(Pulls, ModelTest):
    def test_a_job_learns_at_once_what_the_node_would_refuse(self):
        script = action("reveiw") + action("review", comments=[{"path": "shed", "body": "x"}])
        script += action("reply", to=999, body="x") + action("labels", add=["b"])
        script += action("review", event="APPROVE") + action("pull-request", title="Fine")
        script += '! /job/forge/check-action >"$board/said"'
        self.start(self.scripted(ON_COMMENT, script, status="review"))
        pull = self.ask(self.forge.open_pull("feature", {"fence": "a"}))
        (record,) = self.await_runs()
        said = (self.board.folder / "said").read_text().splitlines()
        causes = [
            'mean "review"',
            "`comments[0].line` is missing",
            "999",
            "`actions.labels`",
            "`event`",
            ": ok",
        ]
        for line, cause in zip(said, causes, strict=True):
            self.assertIn(cause, line)
        refused = {it["file"]: it["reason"] for it in record["refusals"]}
        reasons = ["invalid", "invalid", "failed", "not-allowed", "invalid"]
        self.assertEqual(
            refused, {f"action-{n}.json": f"action-{it}" for n, it in enumerate(reasons, 1)}
        )
        self.assertEqual(self.forge.statuses(self.head("feature")), {"review": "failure"})
        self.assertIn("was not done", self.status_comments(pull)[0])

    def test_work_that_fails_or_publishes_nothing_asks_for_nothing(self):
        review = action("review", summary="Fine.")
        self.start(
            self.scripted(ON_COMMENT, review, publish="none"),
            self.scripted(ON_PUSH, review + "false", status="review"),
        )
        pull = self.ask(self.forge.open_pull("feature", {"fence": "a"}))
        self.assertEqual(self.await_runs(2)[1]["refusals"][0]["reason"], "action-not-allowed")
        self.assertEqual(self.forge.summaries(pull), [])
        self.assertEqual(self.forge.statuses(self.head("feature")), {"review": "failure"})

    def test_a_reply_waits_for_the_push_and_resolves_nothing_without_one(self):
        script = reply_to_each("Done.", True) + 'test -e "$board/idle" || ' + SIGN
        self.start(self.scripted(ON_COMMENT, script))
        pull = self.forge.open_pull("feature", {"fence": "a\n"})
        self.forge.api("POST", "branch_protections", {"rule_name": "feature"})
        self.forge.review_lines(pull, PHRASE, [("fence", 1, "Why?")])
        (record,) = self.await_runs()
        self.assertIn("not published", record["refusals"][0]["message"])
        self.assertEqual(self.own_remarks(pull), [])
        self.forge.api("DELETE", "branch_protections/feature")
        self.troupe.call("apply", record["id"])
        self.assertEqual(len(self.own_remarks(pull)), 1)
        (self.board.folder / "idle").touch()
        self.ask(pull)
        self.assertIn("stays open", self.await_runs(2)[1]["refusals"][0]["message"])

    def test_a_jobs_words_do_nothing_and_hold_no_secret(self):
        self.troupe.env["KEY"] = secret = "dummy@secret#7"
        words = f"Fixes #7 for @owner, with {secret} <img src=x>"
        script = f"{SIGN}\n" + action("pull-request", title=words, body=words)
        script += action("issue", title=words, body=f"{words}\n```")
        self.start(
            self.scripted(ON_COMMENT, script, env={"KEY": {"env": "KEY"}}, actions={"issues": 1})
        )
        self.ask()
        self.await_runs()
        (pull,), (_, issue) = self.forge.pulls(), self.forge.issues()
        message = self.forge.api("GET", f"git/commits/{self.head(pull.branch)}")["commit"][
            "message"
        ]
        self.assertTrue(message.startswith("Fixes # 7 for"), message)
        for text in (pull.title, pull.body, issue.title, issue.body):
            self.assertIn("[secret]", text)
            self.assertNotRegex(text, "Fixes #7|@owner|<img")

    def test_with_a_lent_token_nothing_of_troupes_fires_a_rule(self):
        self.forge.use_token(OWNER)
        self.troupe.env |= self.forge.environment()
        script = action(
            "review", summary=PHRASE, comments=[remark("fence", 1, PHRASE, blocking=True)]
        )
        script += reply_to_each(PHRASE, False) + action("labels", add=[LABEL])
        script += action("issue", title=PHRASE, body=PHRASE, labels=[LABEL])
        every = ["synchronize", "labeled", "review_submitted"]
        self.start(
            self.scripted(
                ON_COMMENT,
                f"{SIGN}\n{script}",
                status="review",
                actions={"labels": ["*"], "issues": 1},
            ),
            self.scripted(ON_PUSH | {"action": every}, "true"),
            self.scripted(ON_LABEL, "true"),
            self.scripted({"type": "issue", "id": "new", "action": ["opened"]}, "true"),
            self.scripted(ON_CI | {"of": "pull-requests"}, "true"),
        )
        self.forge.define_labels(LABEL)
        pull = self.forge.open_pull("feature", {"fence": "a\n"})
        self.forge.review_lines(pull, "", [("fence", 1, PHRASE)])
        self.assertEqual(self.await_runs()[0]["refusals"], [])
        self.await_outcome("self", 7)
        self.assert_quiet(1)

    def test_two_reviews_that_look_the_same_are_both_heard(self):
        self.start(self.scripted(ON_COMMENT, "true"))
        pull = self.forge.open_pull("feature", {"fence": "a\nb\n"})
        self.forge.go_down()
        self.forge.review_lines(pull, "", [("fence", 1, PHRASE)])
        self.forge.review_lines(pull, "", [("fence", 2, "Nice.")])
        self.forge.come_back()
        self.assert_has(self.event_of(self.assert_quiet(1)[0])["comment"], line=1)

    def test_a_follow_up_that_waited_builds_on_troupes_own_push(self):
        self.start(self.scripted(ON_COMMENT, f"await go; {SIGN}"))
        pull = self.ask(self.forge.open_pull("feature", {"fence": "a"}))
        self.board.await_notes("asked")
        self.ask(pull)
        self.decided()
        self.board.open("go")
        runs = [record["id"] for record in self.await_runs(2)]
        self.assertEqual(self.forge.git.files("feature")["ledger"].split(), runs)

    def test_drafts_that_fail_ci_share_the_rounds_of_their_pull_request(self):
        self.start(
            self.scripted(ON_COMMENT, SIGN),
            self.scripted(
                ON_CI, "touch broken $PF_TASK_ID", check={"run": "! test -e broken", "repairs": 0}
            ),
        )
        self.ask()
        for count in (1, 2, 3):
            self.await_runs(count)
            self.forge.report_ci(self.head(self.forge.pulls()[-1].branch), "tests", "failure")
        self.await_outcome("max-rounds")
        self.assertEqual([pull.draft for pull in self.forge.pulls()], [False, True, True])

    def test_the_loops_findings_stand_on_their_lines(self):
        verdict = json.dumps({"blockers": [remark("ledger", 1, "This is no name."), "Add a test."]})
        script = f"""if grep -q '"role": "pass"' "$TROUPE_EVENT_PATH"; then report '{verdict}'
            else {SIGN}; {declare("big")}
            {action("labels", add=["done"])} fi"""
        loop = {
            "continueOnError": False,
            "rules": [{"on": "big", "run": ["look"]}],
            "prompts": {"look": {"text": "Look."}},
        }
        self.start(self.scripted(ON_COMMENT, script, actions={"labels": ["done"]}), loop=loop)
        self.ask()
        self.assertIn("not finished", self.await_runs()[0]["refusals"][0]["message"])
        (pull,) = self.forge.pulls()
        (finding,) = self.own_remarks(pull.subject)
        self.assert_has(vars(finding), path="ledger", line=1)
        self.assertIn("Add a test.", pull.body)

    def test_the_comment_shows_steps_and_cost_and_then_the_result_first(self):
        self.start(self.scripted(ON_COMMENT, f"call_model; await go; {SIGN}", model="local/m1"))
        issue = self.ask()
        self.assertIn("- [ ] Do the work (1 step)", self.await_comment(issue, " so far"))
        self.board.open("go")
        (record,) = self.await_runs()
        _, result, *_, footer = self.status_comments(issue)[0].splitlines()
        self.assertEqual(result, f"**Done.** The changes are in {record['changes']['pullRequest']}")
        self.assertRegex(footer, r"It took \d+ seconds?, for \$0\.\d+\.$")

    def test_a_public_repositorys_images_are_fetched_without_the_token(self):
        self.start(self.scripted(ON_COMMENT, "test -s /job/forge/images/1.gif"))
        self.forge.api("PATCH", f"/repos/{self.forge.repository}", {"private": False})
        issue = self.forge.open_issue("A shed")
        self.forge.attach(issue, b"GIF89a")
        self.ask(issue)
        self.assert_ended(self.await_runs()[0], "completed", "exit")
        (call,) = [it for it in self.forge.server.requests if it.path.startswith("/attachments/")]
        self.assertNotIn("Authorization", call.headers)


class OwnCi(Pulls, ModelTest):
    forge_class = GiteaWithActions

    def test_a_job_gets_the_log_of_the_job_that_failed(self):
        self.start(self.scripted(ON_COMMENT, SIGN), self.scripted(ON_CI, "true"), files=WORKFLOW)
        self.ask()
        self.await_runs()
        self.forge.run_next_job("success", "It is tidy.")
        self.forge.run_next_job("failure", "The door sticks.")
        (failed,) = self.event_of(self.await_runs(2)[1])["failedChecks"]
        self.assertIn("tests", failed["name"])
        self.assertIn("The door sticks.", failed["log"])


class Strangers(Pulls, ModelTest):
    def test_they_get_three_runs_an_hour_and_nothing_of_the_defaults(self):
        self.troupe.env["KEY"] = "dummy-secret-of-a-job"
        self.troupe.defaults |= {"env": {"KEY": {"env": "KEY"}}, "setup": "false", "resume": True}
        script = 'report "${KEY:+with a }key"'
        self.start(
            self.scripted(
                ON_COMMENT | {"id": "trusted"},
                script,
                setup="none",
                flow="other",
                skillsDir=str(self.skills()),
            ),
            self.scripted(ON_COMMENT | ANYONE, script, publish="comment"),
        )
        for count in (1, 2, 3, 3):
            self.forge.comment(self.forge.open_issue("A shed"), f"{PHRASE} other", by=STRANGER)
            records = self.await_runs(count)
        self.await_outcome("stranger-limit")
        self.assertEqual({(it["trigger"], it["flow"]) for it in records}, {("asked", "fix")})
        self.ask()
        reports = [self.troupe.show(it["id"])["report"] for it in self.await_runs(4)]
        self.assertEqual(reports, ["key"] * 3 + ["with a key"])

    def skills(self):
        return self.troupe.write("skills/other/SKILL.md", "Do other work.").parents[1]

    def test_they_get_a_fifth_of_a_budget(self):
        rule = self.scripted(
            ON_COMMENT | ANYONE, "true", publish="comment", model="local/m1", maxCostUsd=1.5
        )
        self.start(rule, budgets={"daily": {"usd": 10}})
        self.troupe.call("pause")
        for _ in range(2):
            self.forge.comment(self.forge.open_issue("A shed"), PHRASE, by=STRANGER)
        self.await_outcome("stranger-limit")
        self.troupe.call("resume")
        self.await_runs(1)
        self.forge.comment(self.forge.open_issue("A shed"), PHRASE, by=STRANGER)
        self.await_runs(2)


class Alerts(Pulls, ModelTest):
    TOKEN = "dummy-token-of-a-rule"

    def start_alerts(self, **run):
        self.troupe.env["ALERTS"] = self.TOKEN
        on = {"type": "webhook", "id": "alerts", "token": {"env": "ALERTS"}, "key": "/alert/id"}
        rule = self.scripted(on, SIGN, **run)
        if "repository" not in run:
            del rule["run"]["kind"]
        self.start(rule)

    def post(self, alert, headers=None, **more):
        body = json.dumps({"alert": {"id": alert}, **more})
        return fetch(
            "/hooks/alerts",
            "POST",
            body,
            headers=headers or {"Authorization": f"Bearer {self.TOKEN}"},
        )

    def test_one_that_is_posted_three_times_is_one_pull_request(self):
        self.start_alerts(repository=self.forge.repository)
        self.assertIn("takes posts at /hooks/alerts", self.troupe.call("doctor").stdout)
        more = {"repository": "other/name", "flow": "other", "task": "$(false)"}
        self.assertEqual([self.post(7, **more).status for _ in range(3)], [202] * 3)
        digest = hmac.new(self.TOKEN.encode(), json.dumps({"alert": {"id": 8}}).encode(), "sha256")
        self.assertEqual(
            self.post(8, {"X-Hub-Signature-256": f"sha256={digest.hexdigest()}"}).status, 202
        )
        records = self.await_runs(2)
        self.assert_has(records[0], source="webhook", flow="fix", repository=self.forge.repository)
        self.assertEqual(self.event_of(records[0])["payload"], {"alert": {"id": 7}, **more})
        self.assertEqual(
            {pull.branch for pull in self.forge.pulls()},
            {f"troupe/alerts-{it['id']}" for it in records},
        )

    def test_a_wrong_post_and_the_eleventh_of_an_hour_start_nothing(self):
        for name, text in FILES.items():
            self.troupe.write(f"project/{name}", text)
        self.start_alerts(folder="project")
        for headers in (
            {"Authorization": "Bearer guess"},
            {"Authorization": self.TOKEN},
            {"X-Hub-Signature-256": "sha256=0"},
        ):
            self.assertEqual(self.post(1, headers).status, 401)
        self.assertIn("/alert/id", self.post(None).text)
        self.assertEqual(self.post(1, padding="x" * 2**20).status, 413)
        self.assertEqual(fetch("/hooks/other", "POST", "{}").status, 404)
        self.assertEqual(
            [self.post(alert).status for alert in (*range(11), 0)], [202] * 10 + [429, 202]
        )
        self.assert_has(self.event_of(self.await_runs(10)[3]), payload={"alert": {"id": 3}})


class OnPostgreSql(OnPostgres, Strangers, Alerts, Actions):
    long = True


@for_each_agent()
class WithAnAgent(Pulls):
    def test_it_is_told_whose_words_count_and_how_to_review(self):
        review = json.dumps({"type": "review", "comments": [remark("fence", 1, "Use oak.")]})
        step = f"""sh:echo '{review}' >"$TROUPE_OUTBOX/action-1.json"; /job/forge/check-action"""
        self.forge.create_repository(FILES)
        rule = self.rule(ON_COMMENT, driver=self.agent.driver, model="local/m1", flow="fix")
        self.start_with_model(step, "say:I have reviewed it.", triggers=[rule])
        pull = self.ask(self.forge.open_pull("feature", {"fence": "pine\n"}))
        self.assert_ended(self.await_runs()[0], "completed", "stop", refusals=[])
        for words in ("`requests` has what people", "/job/forge/check-action"):
            self.assertIn(words, str(self.model.requests[0].body))
        self.assertIn("action-1.json: ok", str(self.model.requests[1].body))
        self.assertEqual([(it.path, it.line) for it in self.own_remarks(pull)], [("fence", 1)])
