"""Forges go by their names in the config, so a node can serve two of one type."""

import json

from harness.case import Sandboxed
from harness.forges.case import FLOW, PHRASE, Forges, flow_file
from harness.forges.gitlab import GitLab
from harness.listener import LISTEN, fetch
from harness.model import ModelTest
from harness.waiting import until


class TwoGitLabs(Forges, Sandboxed, ModelTest):
    """Both have a project of the same path and id, but their own files, token and secret."""

    forge_class = GitLab

    def setUp(self):
        super().setUp()
        self.work, self.home = self.forge, GitLab(self.scratch / "home-forge")
        self.addCleanup(self.home.close)
        self.forges = {"work": self.work, "home": self.home}
        blocks = self.troupe.settings["forges"] = {}
        for name, forge in self.forges.items():
            forge.token, forge.secret = f"dummy-token-for-{name}", f"dummy-secret-for-{name}"
            forge.webhook_url = f"http://{LISTEN}/webhooks/{name}"
            forge.create_repository({"README": f"{name}\n", FLOW: flow_file("Fix it.")})
            token, secret = f"{name.upper()}_TOKEN", f"{name.upper()}_SECRET"
            self.troupe.env |= {token: forge.token, secret: forge.secret}
            blocks[name] = {"type": "gitlab", "url": forge.server.url}
            blocks[name] |= {"token": {"env": token}, "secret": {"env": secret}}

    def tearDown(self):
        super().tearDown()
        self.assertEqual(self.home.complaints, [])

    def start(self, *names):
        agent = self.board.program("agent.sh", "note start; await done; cp README shed")
        run = {"driver": "generic-shell", "executable": str(agent), "flow": "fix"}
        rules = [
            self.rule({"type": "comment", "id": name, "phrase": PHRASE}, kind=name, **run)
            for name in names
        ]
        self.start_with_model("ok", triggers=rules, concurrency=2)

    def test_their_deliveries_secrets_mirrors_and_runs_stay_apart(self):
        self.start("work", "home")
        for forge in self.forges.values():
            issue = forge.open_issue("A shed")
            forge.comment(issue, PHRASE)
        # The two events have the same ids, yet neither is a duplicate or waits for the other's run.
        for forge in self.forges.values():
            until(lambda it=forge: "running" in it.comments(issue)[-1].body, "both runs at once")
        self.board.open("done")

        records = {record["kind"]: record for record in self.await_runs(2)}
        fired = {it["forge"]: it["run"] for it in self.decided() if it["decision"] == "fired"}
        self.assertEqual(fired, {name: records[name]["id"] for name in self.forges})
        for name, forge in self.forges.items():
            self.assert_has(records[name], trigger=name, state="completed")
            self.assertEqual(self.event_of(records[name])["forge"], name)
            (pull,) = forge.pulls()
            self.assertEqual(forge.git.files(pull.branch)["shed"], name)
            self.assertTrue(records[name]["changes"]["pullRequest"].startswith(forge.server.url))
            self.assertTrue((self.troupe.state / "mirrors" / name / "acme/tools").is_dir())

        with_other_secret = self.work.with_secret(self.work.deliveries[0], self.home.secret)
        self.assertEqual(self.work.deliver(with_other_secret), 401)
        actors = {actor["name"] for actor in self.troupe.json("actors")}
        self.assertLessEqual({"work-intake", "home-intake", "home-publisher"}, actors)

    def test_webhooks_and_explain_take_the_name(self):
        self.start("work")
        self.troupe.call("pause")
        for path, advice in [("gitlab", "use home or work"), ("wrok", 'did you mean "work"?')]:
            answer = fetch(f"/webhooks/{path}", "POST", b"{}")
            self.assertEqual(answer.status, 404)
            self.assertIn(advice, answer.text)
        self.ask()
        payload = self.scratch / "payload.json"
        payload.write_bytes(self.work.deliveries[-1].body)
        for name, decision in [("work", "fired"), ("home", "ignored")]:
            explained = self.troupe.json("explain", "--forge", name, "--event", "note", payload)
            self.assert_has(explained, forge=name, decision=decision)

    def test_a_forge_without_a_secret_takes_no_delivery_and_doctor_asks_for_none(self):
        del self.troupe.settings["forges"]["home"]["secret"]
        self.start("work")
        self.home.open_issue("A shed", labels=["any"])
        for secret in (None, self.home.secret, self.work.secret):
            delivery = self.home.with_secret(self.home.deliveries[0], secret)
            self.assertEqual(self.home.deliver(delivery), 401)
        self.assertEqual(self.decided(), [])
        self.assertIn("give it a `secret`", self.troupe.node_log.read_text())

        checks = json.loads(self.troupe.call("doctor", "--json").stdout)["checks"]
        asked = [it["check"] for it in checks if "webhooks' secret" in it["message"]]
        self.assertEqual(asked, ["work"])
        self.assertEqual({it["status"] for it in checks if it["check"] == "home"}, {"ok"})
