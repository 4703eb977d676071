"""Tests what every forge must do alike. A new one gets two classes at the end of this file."""

from dataclasses import replace

from harness.case import Sandboxed, attempt_file
from harness.forges.azure import Azure
from harness.forges.base import STRANGER
from harness.forges.case import FLOW, LABEL, PHRASE, Forges, flow_file
from harness.forges.gitea import Gitea
from harness.forges.github import GitHub
from harness.forges.github_app import GitHubApp
from harness.forges.gitlab import GitLab
from harness.model import ModelTest
from harness.paths import FIXTURES
from harness.pi import PiTest
from harness.waiting import until

WORK = """note start "$(git rev-parse HEAD)"; await done; echo "$PF_TASK_ID" >>shed
report '@troupe again, @owner @<5b0c1d7e-0000-4000-8000-000000000002>
/close'"""


class Conformance(Forges, Sandboxed):
    def reasons(self):
        return [delivery["reason"] for delivery in self.decided()]

    def await_own_events(self, count):
        until(lambda: self.reasons().count("self") >= count, "the webhooks of what Troupe did")


class WithScripts(Conformance):
    def test_a_delivery_needs_its_proof_and_fires_once(self):
        self.start_with_script("true", run={"publish": "none"})
        self.troupe.call("pause")
        forge, url = self.forge, self.forge.webhook_url
        forge.webhook_url = None
        self.ask()
        forge.webhook_url, real = url, forge.deliveries[-1]
        for secret in (None, "a guess", forge.secret[:-1], forge.secret + "x"):
            self.assertEqual(forge.deliver(forge.with_secret(real, secret)), 401, secret)
        self.assertEqual(self.troupe.node_log.read_text().count("was turned away"), 1)
        if forge.id_headers:
            kept = {k: v for k, v in real.headers.items() if k.lower() not in forge.id_headers}
            self.assertEqual(forge.deliver(replace(real, headers=kept)), 400)
        self.assertEqual(self.decided(), [])

        for delivery in (real, real, forge.under_new_id(real)):
            self.assertEqual(forge.deliver(delivery), 202)
        self.assertEqual(self.reasons(), [None, "duplicate", "duplicate"])
        self.assert_has(self.decided()[0], id=real.id, forge=forge.kind, decision="fired")

        for body in (b"\xff", b"[]", b"[" * 10**6 + b"]" * 10**6, real.body[:-1]):
            garbled = forge.with_secret(replace(real, body=body), forge.secret)
            self.assertEqual(forge.deliver(garbled), 202)
        self.assertEqual(self.reasons()[3:], ["invalid-payload"] * 4)

    def test_a_reader_an_edit_and_another_label_start_nothing(self):
        self.start_with_script("true", run={"publish": "none"})
        self.troupe.call("pause")
        issue = self.forge.open_issue("From a template", labels=[LABEL], by=STRANGER)
        self.assertEqual(set(self.reasons()) - {"unhandled-event"}, {"author-not-allowed"})
        for act, reason in [
            (lambda: self.forge.comment(issue, PHRASE, by=STRANGER), "author-not-allowed"),
            (lambda: self.forge.open_pull("a", {"a": "a"}, fork=True), "author-not-allowed"),
            (lambda: self.forge.push("a", {"a": "b"}, fork=True), "author-not-allowed"),
            (lambda: self.forge.label(issue, "urgent"), "no-matching-trigger"),
            (lambda: self.forge.unlabel(issue, LABEL), "no-matching-trigger"),
        ]:
            act()
            self.assertEqual(self.reasons()[-1], reason)
        self.forge.edit_comment(issue, self.forge.comment(issue, "Hello"), PHRASE)
        self.assertEqual(self.reasons()[-1], "unhandled-event")
        self.assertEqual(self.troupe.runs(), [])
        self.forge.label(issue, LABEL)
        self.assert_has(self.decided()[-1], decision="fired", trigger="labelled")

    def test_an_issue_gets_one_status_comment_and_a_pull_request_that_grows(self):
        self.start_with_script(WORK)
        self.troupe.call("pause")
        issue = self.forge.open_issue("A shed", labels=[LABEL])
        self.await_comment(issue, "queued")
        (queued,) = self.forge.comments(issue)
        self.troupe.call("resume")
        self.await_comment(issue, "running")
        self.board.open("done")
        (first,) = self.await_runs()
        (status,) = self.forge.comments(issue)
        self.assertEqual(status.id, queued.id)
        self.assertIn("**Done.**", status.body)
        self.assertIn(first["changes"]["pullRequest"], status.body)
        self.assertEqual(self.board.values("start"), [self.forge.git.branches()["main"]])
        (pull,) = self.forge.pulls()
        self.assert_has(
            vars(pull), branch="troupe/issue-1", base="main", title="A shed", draft=False
        )
        self.assertRegex(pull.body, "(Closes|Fixes) #1")

        self.ask(issue)
        second = self.await_runs(2)[1]
        self.assertEqual(self.forge.pulls(), [pull])
        shed = self.forge.git.files(pull.branch)["shed"]
        self.assertEqual(shed.split(), [first["id"], second["id"]])
        self.await_own_events(4)  # These are two comments, the pull request and the push to it.
        self.await_runs(2)
        self.assertNotIn("shed", self.forge.git.files("main"))
        self.assert_in_no_file(self.forge.token)

    def test_a_pull_request_is_worked_on_when_opened_pushed_to_and_asked_about(self):
        self.start_with_script(WORK)
        pull = self.forge.open_pull("feature", {"shed": "walls\n"}, title="Walls")
        heads = [self.forge.git.branches()["feature"]]
        self.board.open("done")
        self.await_runs()
        self.await_own_events(2)
        heads.append(self.forge.push("feature", {"door": "oak\n"}))
        self.await_runs(2)
        self.await_own_events(4)
        heads.append(self.forge.git.branches()["feature"])
        self.ask(pull)
        records = self.await_runs(3)

        self.assertEqual(self.board.values("start"), heads)
        events = [self.event_of(record) for record in records]
        self.assertEqual([e["action"] for e in events[:2]], [self.forge.opened, self.forge.pushed])
        for event, head in zip(events, heads, strict=True):
            self.assert_has(event["repository"], full_name=self.forge.repository)
            self.assert_has(event["pull_request"], number=pull.number, title="Walls")
            self.assert_has(event["pull_request"]["head"], ref="feature", sha=head, fork=False)
        shed = self.forge.git.files("feature")["shed"]
        self.assertEqual(shed.split(), ["walls", *(record["id"] for record in records)])
        self.assertEqual((len(self.forge.pulls()), len(self.status_comments(pull))), (1, 3))

    def test_a_fork_is_checked_out_at_the_events_commit_and_gets_a_patch(self):
        self.start_with_script(WORK)
        self.board.open("done")
        main = self.forge.git.branches()
        pull = self.forge.open_pull("main", {"shed": "walls\n"}, fork=True)
        asked_about = self.forge.push("main", {"shed": "bricks\n"}, fork=True)
        self.troupe.call("pause")
        self.ask(pull)
        self.decided()
        self.forge.push("main", {"shed": "swapped\n"}, fork=True)
        self.troupe.call("resume")
        (record,) = self.await_runs()
        self.assertEqual(self.board.values("start"), [asked_about])
        self.assert_has(self.event_of(record)["pull_request"]["head"], ref="main", fork=True)
        self.assertIn(f" bricks\n+{record['id']}\n", self.status_comments(pull)[0])
        self.assertEqual((self.forge.git.branches(), len(self.forge.pulls())), (main, 1))

    def test_unfinished_work_becomes_a_draft(self):
        script = "echo half >shed; call_model; call_model"
        self.start_with_script(script, run={"model": "local/m1", "maxTurns": 1})
        self.ask()
        (record,) = self.await_runs()
        (pull,) = self.forge.pulls()
        self.assert_has(vars(pull), branch=record["changes"]["branch"], base="main", draft=True)
        self.assertIn("turn-budget", pull.body)
        self.assertEqual(self.forge.git.files(pull.branch)["shed"], "half")

    def test_a_thread_is_read_through_all_its_pages(self):
        self.start_with_script("true", run={"publish": "none"})
        issue = self.forge.open_issue("A shed")
        texts = [f"Remark {number}" for number in range(self.forge.page_size + 1)]
        self.forge.fill_thread(issue, texts)
        self.forge.label(issue, LABEL)
        thread = self.event_of(self.await_runs()[0])["thread"]
        self.assertEqual([comment["body"] for comment in thread], texts)

    def test_no_run_calls_while_a_rate_limit_lasts(self):
        self.start_with_script(WORK, run={"publish": "comment"}, concurrency=2)
        issues = [self.forge.open_issue(title) for title in ("A shed", "A fence")]
        self.forge.limit_rate(seconds=2)
        self.ask(issues[0])
        # A call that is already on its way cannot be held back.
        until(lambda: self.troupe.json("deliveries")[0]["message"], "the node to hear of the limit")
        self.ask(issues[1])
        self.board.await_notes("start", 2)
        for issue in issues:
            self.await_comment(issue, "running")
        self.forge.limit_rate(seconds=2)
        self.board.open("done")
        self.await_runs(2)
        self.assertEqual(self.forge.refusals, 2)
        for issue in issues:
            (status,) = self.status_comments(issue)
            self.assertIn("**Done.**", status)

    def test_the_gate_and_the_result_wait_for_a_forge_that_is_down(self):
        self.start_with_script(WORK)
        self.forge.go_down()
        issue = self.ask()
        until(
            lambda: "503" in str(self.troupe.json("deliveries")[0]["message"]), "a lookup to fail"
        )
        self.assertEqual(self.troupe.runs(), [])
        self.forge.come_back()
        (run,) = self.board.await_notes("start")
        self.await_comment(issue, "running")
        self.forge.go_down()
        self.board.open("done")
        self.troupe.await_event(run, "publication-delayed")
        self.forge.come_back()
        self.assert_ended(self.await_runs()[0], "completed", "exit")
        (pull,), (status,) = self.forge.pulls(), self.status_comments(issue)
        self.assertEqual(self.forge.git.files(pull.branch)["shed"], run)
        self.assertIn("**Done.**", status)

    def test_a_comment_and_a_pull_request_whose_answers_are_lost_are_found_again(self):
        answer, lost = self.forge.answer, set()

        def lose_each_first_answer(request):
            response = answer(request)
            if request.method == "POST" and not request.is_for_git and request.path not in lost:
                lost.add(request.path)
                return replace(response, status=502, body=b"")
            return response

        self.forge.answer = lose_each_first_answer
        self.start_with_script(WORK)
        self.board.open("done")
        issue = self.ask()
        self.assert_has(self.await_runs()[0]["changes"], state="published")
        self.assertGreaterEqual(len(lost), 2)
        self.assertEqual((len(self.forge.pulls()), len(self.status_comments(issue))), (1, 1))


class WithPi(Conformance):
    def start(self, *steps, triggers):
        files = {
            FLOW: flow_file("Do what the issue asks."),
            ".pi/extensions/commands.js": (FIXTURES / "commands.js").read_text(),
            "secret.txt": "What the file holds",
        }
        self.forge.create_repository(files)
        self.start_with_model(*steps, triggers=triggers)

    def test_a_command_runs_as_it_is_configured_whatever_follows_the_phrase(self):
        arguments = """two  spaces "a" $HOME {run_id}"""
        with_flow = self.rule({"type": "label", "any": ["other"]}, driver="pi", flow="fix")
        self.start(
            "ok", triggers=[*self.rules(driver="pi", command=f"record {arguments}"), with_flow]
        )
        self.forge.comment(
            self.forge.open_issue("Asked"), f"{PHRASE} fix /explode\n/ask $(touch x)"
        )
        self.forge.open_issue("/explode", "/explode", labels=[LABEL])
        self.forge.open_pull("feature", {"shed": "walls"}, title="/explode", body="/explode")
        for record in self.await_runs(3):
            self.assert_ended(record, "completed", "command-completed", flow=None)
            self.assertEqual(attempt_file(record, "prompt.md").read_text(), f"/record {arguments}")
            self.assertEqual(
                self.forge.git.files(record["changes"]["branch"])["recorded"], arguments
            )
        self.assertEqual(self.model.requests, [])

    def test_peoples_text_arrives_intact_in_the_event_and_nowhere_else(self):
        traps = ["/hello", "@secret.txt", "$(touch x)", "{agent_model}", "é e\u0301 🎭"]
        title, said = " ".join(traps), " ".join([*traps[::-1], PHRASE])
        body = "\n".join([*traps[1:], "padding " * 131_072, "the end"])
        look = "sh:cat /proc/[0-9]*/environ /proc/[0-9]*/cmdline | tr '\\0' '\\n'"
        self.start(look, "ok", triggers=self.rules(driver="pi", model="local/m1", flow="fix"))
        self.forge.comment(self.forge.open_issue(title, body), said)
        (record,) = self.await_runs()
        self.assert_ended(record, "completed", "stop")
        event = self.event_of(record)
        self.assertEqual(event["issue"]["title"], title)
        self.assertTrue(event["issue"]["body"] == body, "the body has changed")
        self.assertEqual(event["comment"]["body"], said)
        self.assertEqual(event["thread"][0]["body"], said)

        seen = "\n".join(self.model.said("system", "developer", "user", "tool", request=1))
        for proof in ("Do what the issue asks.", "event.json", "TROUPE_EVENT_PATH=", "--mode\nrpc"):
            self.assertIn(proof, seen)
        files = attempt_file(record, "event.json").parent.iterdir()
        others = [file for file in files if file.is_file() and file.name != "event.json"]
        self.assertLessEqual({"prompt.md", "instructions.md"}, {file.name for file in others})
        seen += "".join(file.read_text(errors="replace") for file in others)
        for trap in [*traps, "padding", "What the file holds"]:
            self.assertNotIn(trap, seen)
        self.assertEqual(list(self.scratch.rglob("x")), [])


class OnGitea(WithScripts, ModelTest):
    forge_class = Gitea


class OnGitHub(WithScripts, ModelTest):
    forge_class = GitHub


class OnGitHubAsAnApp(WithScripts, ModelTest):
    forge_class = GitHubApp


class OnGitLab(WithScripts, ModelTest):
    forge_class = GitLab


class OnAzure(WithScripts, ModelTest):
    forge_class = Azure


class PiOnGitea(WithPi, PiTest):
    forge_class = Gitea


class PiOnGitHub(WithPi, PiTest):
    forge_class = GitHub


class PiOnGitLab(WithPi, PiTest):
    forge_class = GitLab


class PiOnAzure(WithPi, PiTest):
    forge_class = Azure
