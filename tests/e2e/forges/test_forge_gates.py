"""Tests what a real Gitea's events start, and what they do not."""

import json

from harness.forges.base import STRANGER
from harness.forges.case import LABEL, PHRASE, Forges, flow_file
from harness.listener import metrics
from harness.model import ModelTest
from harness.waiting import until


class Gates(Forges, ModelTest):
    def assert_ignored(self, reason, words):
        """Checks the latest delivery."""
        delivery = self.decided()[-1]
        self.assert_has(delivery, decision="ignored", reason=reason, run=None)
        explanation = self.troupe.call("explain", delivery["id"]).stdout
        self.assertIn(reason, explanation)
        self.assertIn(words, explanation)

    def test_strangers_and_words_that_only_look_like_the_phrase_start_nothing(self):
        self.start_with_script("true")
        self.forge.open_issue("From a template", labels=[LABEL], by=STRANGER)
        self.assert_ignored("author-not-allowed", "stranger may not write to owner/garden")
        issue = self.forge.open_issue("A shed")
        self.forge.comment(issue, f"{PHRASE} do it", by=STRANGER)
        self.assert_ignored("author-not-allowed", "stranger may not write to owner/garden")
        self.forge.comment(issue, f"{PHRASE}bot do it")
        self.assert_ignored("no-matching-trigger", "only part of a longer word")
        for text in (f"> {PHRASE} do it\n\nNo.", f"Write `{PHRASE} do it`", f"```\n{PHRASE}\n```"):
            comment = self.forge.comment(issue, text)
            self.assert_ignored("no-matching-trigger", "only quoted")
        self.forge.edit_comment(issue, comment, f"{PHRASE} do it")
        self.assert_ignored("unhandled-event", "edited")
        self.assertEqual(self.troupe.runs(), [])
        counted = 'troupe_deliveries_total{forge="forgejo",outcome="no-matching-trigger"}'
        self.assertEqual(metrics()[counted], 4)

    def test_troupes_own_comment_starts_nothing_whatever_the_agent_wrote(self):
        self.start_with_script(f"report '{PHRASE} once more, @owner\n/close'")
        issue = self.forge.open_issue("A shed")
        self.forge.comment(issue, PHRASE.upper())
        self.await_runs()
        (comment,) = self.status_comments(issue)
        self.assertIn("once more", comment)
        for words in (PHRASE, "@owner", "\n/close"):
            self.assertNotIn(words, comment)
        own = until(lambda: [d for d in self.decided() if d["reason"] == "self"], "its webhook")
        self.assertIn("Troupe wrote this comment", self.troupe.call("explain", own[0]["id"]).stdout)
        self.await_runs()

    def test_a_label_rule_fires_when_a_change_makes_it_true(self):
        self.start_with_script("true")
        issue = self.forge.open_issue("A shed")
        self.forge.label(issue, LABEL)
        self.await_runs()
        self.forge.label(issue, "urgent")
        self.assert_ignored("no-matching-trigger", "matched already")
        self.forge.unlabel(issue, LABEL)
        self.forge.label(issue, LABEL)
        self.await_runs(2)

    def test_the_word_after_the_phrase_picks_only_among_the_rules_flows(self):
        flows = {
            f".agents/skills/{name}/SKILL.md": flow_file(name) for name in ("triage", "deploy")
        }
        self.start_with_script("true", files=flows)
        config = json.loads((self.troupe.root / "troupe.yaml").read_text())
        config["triggers"][0]["run"]["flow"] = "triage"
        self.troupe.write("troupe.yaml", config)
        self.troupe.call("reload")
        for word in ("triage", "deploy"):
            self.forge.comment(self.forge.open_issue("A shed"), f"{PHRASE} {word} please")
        self.assertEqual([run["flow"] for run in self.await_runs(2)], ["triage", "fix"])

    def test_a_saved_payload_is_explained_without_a_node_or_a_forge(self):
        self.start_with_script("true", run={"instructions": "Be brief."})
        self.troupe.stop_node()
        self.forge.comment(self.forge.open_issue("A shed"), f"{PHRASE} secret words", by=STRANGER)
        saved = self.troupe.write("saved.json", self.forge.deliveries[-1].body.decode())
        options = ["--forge", "forgejo", "--event", "issue_comment"]
        answer = self.troupe.json("explain", *options, saved)
        self.assert_has(answer, decision="fired", trigger="asked", flow="fix", command=None)
        self.assertIn("Be brief.", answer["prompt"])
        self.assertNotIn("secret words", answer["prompt"])
        self.assertEqual((self.troupe.runs(), self.forge.server.requests), ([], []))

    def test_a_reload_that_adds_a_forge_starts_its_actors(self):
        def forge_actors():
            actors = self.troupe.json("actors")
            return {actor["name"] for actor in actors if actor["kind"].startswith("forge-")}

        self.start_with_script("true")
        jobs = ["intake", "poller", "publisher", "watcher"]
        self.assertEqual(forge_actors(), {f"forgejo-{job}" for job in jobs})
        self.troupe.settings["forges"]["gitlab"] = self.forge.settings()
        self.troupe.configure()
        self.troupe.call("reload")
        until(lambda: {"gitlab-intake", "gitlab-publisher"} < forge_actors(), "the new actors")
