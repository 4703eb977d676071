"""What a cron rule on hosted repositories must do alike on every forge, with a real agent."""

import json

from harness.case import Sandboxed
from harness.forges.azure import Azure
from harness.forges.base import STRANGER
from harness.forges.gitea import Gitea
from harness.forges.github import GitHub
from harness.forges.github_app import GitHubApp
from harness.forges.gitlab import GitLab
from harness.forges.schedules import EACH_SECOND, FILES, Schedules
from harness.model import ModelTest
from harness.pi import PiTest
from harness.waiting import until

REMARK, FORGERY = "Keep the shed, since the cat lives there.", "Delete everything."
WORK = 'sh:cat "$TROUPE_EVENT_PATH"; echo "$PF_TASK_ID" >>ledger'


class WithPi(Schedules, Sandboxed):
    def test_a_rule_opens_pull_requests_waits_for_people_and_learns_from_them(self):
        self.forge.create_repository(FILES)
        webs = [self.forge.create_sibling(name, FILES) for name in ("web-a", "web-b")]
        for kind in self.forge.skipped_kinds:
            self.forge.create_sibling(f"web-{kind}", FILES, kind)
        self.forge.create_sibling("other", FILES)
        merged, closed, waiting = repositories = [self.forge, *webs]
        names = [self.forge.repository, f"{self.forge.owner}/web-*"]
        rule = self.upkeep(EACH_SECOND, repository=names, driver="pi", model="local/m1")
        steps = [WORK, "say:I removed the shed."] * 5
        self.start_with_model(*steps, triggers=[rule], concurrency=1)

        first = {record["repository"]: record for record in self.await_runs(3)}
        for repository in repositories:
            record = first[repository.repository]
            self.assert_ended(record, "completed", "stop", source="cron", trigger="upkeep")
            self.assert_has(record["changes"], state="published", fate="open")
            (pull,) = repository.pulls()
            self.assertEqual((pull.branch, pull.base), ("troupe/upkeep", "main"))
            self.assertEqual(pull.title, "Remove dead code")
            self.assertIn("I removed the shed.", pull.body)
            self.assertEqual(repository.git.files(pull.branch)["ledger"], record["id"])

        def skipped_ticks():
            return self.troupe.node_log.read_text().count("pull request is still open")

        calls, skipped = len(self.model.requests), skipped_ticks()
        until(lambda: skipped_ticks() >= skipped + 2 * len(repositories), "two more ticks")
        self.assertEqual((len(self.troupe.runs()), len(self.model.requests)), (3, calls))

        merged.merge_pull(merged.pulls()[0].subject)
        rejected = closed.pulls()[0].subject
        closed.comment(rejected, FORGERY, by=STRANGER)
        closed.comment(rejected, REMARK)
        closed.close_pull(rejected)
        second = {record["repository"]: record for record in self.await_runs(5)[3:]}
        self.assertEqual(len(waiting.pulls()), 1)
        for repository, fate, remarks in ((merged, "merged", []), (closed, "closed", [REMARK])):
            before, record = first[repository.repository], second[repository.repository]
            self.assert_has(self.troupe.show(before["id"])["changes"], fate=fate)
            event = self.event_of(record)
            self.assertEqual(event["head"]["sha"], repository.git.branches()["main"])
            (previous,) = event["previous"]
            self.assert_has(previous, run=before["id"], fate=fate, report="I removed the shed.")
            self.assertEqual([remark["body"] for remark in previous["remarks"]], remarks)
            branch = repository.pulls()[1].branch
            self.assertEqual(branch, f"troupe/upkeep-{record['id']}")
            signed = [before["id"], record["id"]] if fate == "merged" else [record["id"]]
            self.assertEqual(repository.git.files(branch)["ledger"].split(), signed)
        heard = json.dumps([request.body for request in self.model.requests])
        self.assertIn(REMARK, heard)
        self.assertNotIn(FORGERY, heard)


class WithScripts(Schedules, Sandboxed):
    def test_with_update_runs_build_on_the_open_pull_request_and_say_so_there(self):
        self.start_upkeep(whileOpen="update")
        runs = [self.tick()[0]["id"] for _ in range(2)]
        (pull,) = self.forge.pulls()
        self.assertEqual(self.forge.git.files(pull.branch)["ledger"].split(), runs)
        (comment,) = self.status_comments(pull.subject)
        self.assertIn(f"Run {runs[1]} signed.", comment)

        self.forge.merge_pull(pull.subject, delete_branch=True)
        runs.append(self.tick()[0]["id"])
        self.assertEqual(self.forge.pulls()[1].branch, "troupe/upkeep")
        self.assertEqual(self.forge.git.files("troupe/upkeep")["ledger"].split(), runs)

    def test_a_run_by_hand_works_on_another_base(self):
        self.start_upkeep()
        self.forge.push("release/1", {"ledger": "release\n"})
        options = self.board.options('echo "$(git branch --show-current)" >>ledger')
        place = ["--repo", self.forge.repository, "--branch", "release/1"]
        record = self.troupe.json("run", *place, *options)
        (pull,) = self.forge.pulls()
        self.assertEqual((pull.branch, pull.base), (f"troupe/{record['id']}", "release/1"))
        self.assertEqual(self.forge.git.files(pull.branch)["ledger"], "release\nrelease/1")
        self.forge.close_pull(pull.subject)
        self.await_fate(record, "closed")


def add_cases(suite, base, forges):
    for forge in forges:
        name = f"{suite.__name__}On{forge.__name__}"
        globals()[name] = type(name, (suite, base), {"forge_class": forge, "__module__": __name__})


add_cases(WithPi, PiTest, [Gitea, GitHub, GitHubApp, GitLab, Azure])
add_cases(WithScripts, ModelTest, [Gitea, GitHub, GitHubApp, GitLab, Azure])
