"""Polls of a real Gitea at size, through kills and renames, and beside webhooks."""

import json
import sqlite3
from contextlib import closing

from harness.forges.case import LABEL, PHRASE
from harness.forges.polls import Polls
from harness.forges.pulls import FILES, ON_COMMENT, ON_LABEL, SIGN, Pulls
from harness.forges.server import Response
from harness.model import ModelTest
from harness.postgres import OnPostgres
from harness.waiting import until


class GiteaPolls(Polls, Pulls):
    def change_database(self, *statements):
        with closing(sqlite3.connect(self.forge.folder / "data/gitea.db", timeout=30)) as database:
            for statement in statements:
                database.execute(statement)
            database.commit()

    def copy_first_issue(self, count, second):
        """Adds labelled issues that all have this time, far faster than the API could."""
        self.change_database(
            f"""WITH RECURSIVE n(i) AS (SELECT 2 UNION ALL SELECT i + 1 FROM n WHERE i <= {count})
            INSERT INTO issue (id, repo_id, "index", poster_id, name, content, is_closed, is_pull,
                               num_comments, created_unix, updated_unix)
            SELECT i, repo_id, i, poster_id, name, '', 0, 0, 0, {second}, {second}
            FROM n, issue WHERE id = 1""",
            """INSERT INTO issue_label (issue_id, label_id)
            SELECT issue.id, label.id FROM issue, label WHERE issue.id > 1""",
        )

    def reconfigure(self):
        config = json.loads((self.troupe.root / "troupe.yaml").read_text())
        self.troupe.configure(triggers=config["triggers"])

    def fired(self):
        return [it["subject"] for it in self.decided() if it["decision"] == "fired"]


class AtSize(GiteaPolls, ModelTest):
    def test_five_thousand_old_labelled_issues_start_nothing(self):
        self.forge.create_repository(FILES)
        issue = self.forge.open_issue("Old", labels=[LABEL])
        self.copy_first_issue(4999, int(self.forge.now()) - 3600)
        self.start_with_model("ok", triggers=[self.scripted(ON_LABEL, "true")])
        self.forge.comment(issue, "Is this still wanted?")
        self.assert_quiet(0)
        self.assertEqual(set(self.outcomes()), {"no-matching-trigger"})

    def test_three_hundred_events_of_one_second_all_fire(self):
        self.start(self.scripted(ON_LABEL, "true", publish="none"))
        self.troupe.call("pause")

        def deeds():
            self.forge.open_issue("A shed", labels=[LABEL])
            self.copy_first_issue(299, int(self.forge.now()))

        self.unheard(deeds)
        self.await_outcome("fired", 300)
        self.assertEqual(len(set(self.fired())), len(self.troupe.runs()))
        self.assertEqual(len(self.fired()), 300)


class Troubles(GiteaPolls, ModelTest):
    def test_a_kill_in_the_middle_of_a_poll_loses_and_doubles_nothing(self):
        self.start(self.scripted(ON_COMMENT, "true", publish="none"))
        self.troupe.stop_node()
        issues = [self.ask() for _ in range(3)]
        answer, kills = self.forge.answer, []

        def answer_or_kill(request):
            if request.path.endswith("/timeline") and request.path not in kills:
                self.troupe.kill_node()
                kills.append(request.path)
            return answer(request)

        self.forge.answer = answer_or_kill
        for count in range(1, len(issues) + 1):
            self.troupe.spawn_node()
            until(lambda count=count: len(kills) == count, "the next kill")
        self.troupe.start_node()
        self.assert_quiet(len(issues))

    def test_an_item_that_cannot_be_read_holds_up_no_other_and_is_not_lost(self):
        self.start(self.scripted(ON_COMMENT, "true", publish="none"))
        answer = self.forge.answer
        self.forge.answer = lambda it: Response(500) if "/1/timeline" in it.path else answer(it)
        self.ask()
        self.ask()
        self.await_runs(1)
        self.assertIn("timeline was answered with 500", self.poller())
        self.forge.answer = answer
        self.assert_quiet(2)

    def test_a_run_in_a_repository_that_is_renamed_is_published_and_polls_go_on(self):
        self.start(self.scripted(ON_COMMENT, f"await go; {SIGN}"))
        issue = self.ask()
        self.board.await_notes("asked")
        self.forge.api("PATCH", f"/repos/{self.forge.repository}", {"name": "park"})
        self.forge.repository = f"{self.forge.owner}/park"
        self.board.open("go")
        self.assert_has(self.assert_quiet(1)[0]["changes"], state="published")
        self.await_comment(issue, "**Done.**")
        self.ask()
        self.assert_quiet(2)

    def test_a_glob_is_polled_and_a_wrong_name_is_shown(self):
        self.forge_settings["repos"] = [f"{self.forge.owner}/*"]
        web = self.forge.create_sibling("web", FILES)
        self.start(self.scripted(ON_COMMENT, "true", publish="none"))
        web.comment(web.open_issue("A shed"), PHRASE)
        self.await_runs()
        self.assertEqual(self.fired(), [f"{web.repository}#1"])
        self.forge_settings["repos"] = [f"{self.forge.owner}/typo"]
        self.reconfigure()
        self.troupe.call("reload")
        until(lambda: "typo: GET" in self.poller(), "the poller to name the repository")
        self.assertIn("typo", self.troupe.call("doctor", status=1).stdout)


class BesideWebhooks(GiteaPolls, ModelTest):
    has_webhooks = True

    def lose(self, deed):
        """Only the poll after the next start can find the deed."""
        self.forge.loses_webhook = lambda: True
        deed()
        self.forge.loses_webhook = lambda: False
        self.next_second()

    def test_a_stop_counts_for_what_was_asked_before_it_whenever_either_is_found(self):
        self.forge_settings["poll"] = "1h"
        self.forge.create_repository(FILES)
        self.await_polls = lambda _=1: until(lambda: "polls: 0" not in self.poller(), "a poll")
        self.start_with_model("ok", triggers=[self.scripted(ON_COMMENT, "await go")])
        first, second = (self.forge.open_issue(title) for title in "ab")
        self.lose(lambda: self.ask(first))
        self.forge.comment(first, f"{PHRASE} stop")
        self.lose(lambda: self.forge.comment(second, f"{PHRASE} stop"))
        self.ask(second)
        self.board.await_notes("asked")
        self.unheard(lambda: None)
        self.await_outcome("nothing-to-do", 3)
        self.board.open("go")
        self.assert_ended(self.await_runs(1)[0], "completed", "exit")

    def test_with_polling_off_nothing_is_caught_up_then_or_later(self):
        del self.forge_settings["repos"]
        self.forge_settings["poll"] = "off"
        self.start(self.scripted(ON_COMMENT, "true", publish="none"))
        issue = self.ask()
        self.await_runs(1)
        self.unheard(lambda: self.ask(issue))
        self.assertEqual(self.poller(), "off")
        self.next_second()
        del self.forge_settings["poll"]
        self.reconfigure()
        self.unheard(lambda: None)
        self.ask()
        self.await_runs(2)
        self.unheard(self.ask)
        self.assert_quiet(3)


class AfterADowntime(GiteaPolls, ModelTest):
    has_webhooks = True

    def test_polls_go_on_after_a_downtime_until_a_webhook_arrives(self):
        def is_polled():
            return self.troupe.query("SELECT COUNT(due_at) FROM watches") == [(1,)]

        del self.forge_settings["repos"], self.forge_settings["poll"]
        self.start(self.scripted(ON_COMMENT, "true", publish="none"))
        issue = self.ask()
        self.await_runs(1)
        self.unheard(lambda: self.ask(issue))
        until(lambda: "polls: 2" in self.poller(), "both polls after the start")
        self.assertTrue(is_polled())
        self.forge.comment(issue, "Thanks.")
        self.decided()
        self.unheard(lambda: None)
        until(lambda: not is_polled(), "the polls to end")
        self.await_runs(2)


class TroublesOnPostgreSql(OnPostgres, Troubles):
    pass


class BesideWebhooksOnPostgreSql(OnPostgres, BesideWebhooks):
    pass
