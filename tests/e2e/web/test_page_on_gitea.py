"""The web page in Chromium, for runs on a real Gitea."""

import re
import shlex

from harness.browser import ENTER, InTheBrowser
from harness.case import Sandboxed
from harness.family import outbox
from harness.forges.base import STRANGER
from harness.forges.case import FLOW, LABEL, PHRASE, Forges, flow_file
from harness.listener import PORT
from harness.model import ModelTest
from harness.pi import PiTest
from harness.scripted_model import ScriptedModel
from harness.web import PASSWORD, URL, GiteaWithLogin

STEPS, OUTCOME = "[aria-label=Steps]", "[aria-label=Outcome]"
REQUESTED = "return performance.getEntriesByType('resource').map((it) => it.name)"
FOREIGN_ELEMENTS = "return document.querySelectorAll('main :is(b, img, script, iframe)').length"


def ask(question):
    return outbox("action-1.json", {"type": "question", "text": question})


class Teammate(InTheBrowser, Forges, Sandboxed, PiTest):
    forge_class = GiteaWithLogin

    def start(self):
        """A comment starts pi, and a label starts a job that never ends."""
        self.forge.create_repository({"README": "A garden\n", FLOW: flow_file("Fix it.")})
        self.forge.grant(STRANGER, "write")
        self.forge.let_sign_in(STRANGER)
        waiter = {"driver": "generic-shell", "executable": str(self.board.program("job", "hang"))}
        rules = [
            self.rule(
                {"type": "comment", "phrase": PHRASE}, flow="fix", driver="pi", model="local/m1"
            ),
            self.rule({"type": "label", "any": [LABEL]}, flow="fix", **waiter),
        ]
        self.start_with_model(
            "sh:" + self.board.script("await first; echo measured | tr a-z A-Z"),
            "sh:" + self.board.script("echo 'A shed' >>README; await second"),
            "sh:" + ask("Oak or pine?"),
            "say:I need to know the wood.",
            "sh:echo oak >wood",
            "say:The shed stands.",
            triggers=rules,
            web={"url": URL, "login": "forgejo"},
        )

    def sign_in(self):
        self.browser.click("Continue with Forgejo")
        self.browser.type("#user_name", STRANGER)
        self.browser.type("#password", PASSWORD + ENTER)
        self.browser.click("Authorize Application")

    def test_they_follow_a_run_answer_it_and_cancel_another_across_a_restart(self):
        page = self.browser
        self.start()
        issue = self.ask()
        link = re.search(rf"{URL}/runs/\w+", self.await_comment(issue, f"{URL}/runs/"))[0]
        page.open(link)
        self.sign_in()
        page.see("A shed", "Running", within=OUTCOME)
        self.assertEqual(page.url, link)
        self.assertNotIn("Actors", page.text("nav"))
        page.run("window.wasNotReloaded = true")

        page.see("await first", within=STEPS)
        self.assertNotIn("await second", page.text(STEPS))
        self.act("Say", "Send the message", "Mind the roses.")
        self.board.open("first")
        page.see("Mind the roses.", "await second", within=STEPS)
        self.assertIn("Mind the roses.", self.model.prompt(1))
        self.assertNotIn("MEASURED", page.text(STEPS))
        page.press("j" + ENTER)
        page.see("MEASURED", within=STEPS)
        page.click("Diff")
        page.see("A shed", within=".diff-code-insert")
        page.see("1 file so far")

        self.troupe.kill_node()
        page.see("Reconnecting")
        self.board.open("second")
        self.troupe.start_node()
        page.see("Has a question", "Oak or pine?", within=OUTCOME)
        page.see_no("Reconnecting")
        self.act("Answer", "Send the answer", "Oak, please.")
        page.see("Completed", "Pull request #2", within=OUTCOME)
        page.click("Result")
        page.see("The shed stands.")
        self.assertIn("Oak, please.", self.model.prompt(4))

        page.click("Runs", "nav")
        self.forge.open_issue("A pond", labels=[LABEL])
        (other,) = self.board.await_notes("ready")
        page.click("A pond")
        self.act("Cancel run", "Yes, cancel it")
        page.see("Cancelled", within=OUTCOME)
        self.assertEqual(self.troupe.show(other)["state"], "cancelled")
        page.click("Timeline")
        page.see(f"Cancel requested by {STRANGER}")
        for name, words in ("Deliveries", "Fired"), ("Costs", "local/m1"), ("Rules", "1 open"):
            page.click(name, "nav")
            page.see(words)
        self.assertTrue(page.run("return window.wasNotReloaded"))

        # A session that ends leads to the sign-in page, and from there back to the same view.
        page.devtools("Network.deleteCookies", name=f"troupe-{PORT}", url=URL)
        page.click("7 days")
        page.click("Continue with Forgejo")
        page.see("1 open")
        self.assertEqual(page.url, f"{URL}/rules?days=7")


class Markup(InTheBrowser, Forges, Sandboxed, ModelTest):
    def test_a_jobs_text_is_never_markup_script_or_an_image(self):
        page, elsewhere = self.browser, ScriptedModel()
        self.addCleanup(elsewhere.close)
        markup = f"<b>b</b><img src={elsewhere.url} onerror=ran=1><script>ran=1</script>"
        markup += f"![i]({elsewhere.url})"
        branch, file = "<b>b</b><script>ran=1</script>", "<img src=x onerror=ran=1>"
        quoted = shlex.quote(markup)
        script = f"echo {quoted}; echo error {quoted} >&2; report {quoted}\n"
        script += f"echo {quoted} >{shlex.quote(file)}\n"
        script += f"grep -q asked $board/log || {{ note asked; {ask(markup)} }}"
        self.start_with_script(script, web={"url": URL})
        self.forge.open_pull(branch, {"pond": "deep"}, title=markup)
        self.await_runs()

        def assert_is_text(text, within):
            page.see(text, within=within)
            self.assertEqual(page.run(FOREIGN_ELEMENTS), 0)

        self.sign_in_as_admin()
        assert_is_text(markup, ".inbox-row .row-link")
        assert_is_text(markup, ".inbox-row p")
        page.click("Answer")
        assert_is_text(markup, "[role=dialog] blockquote")
        page.type("[role=dialog] textarea", "Go on.")
        page.click("Send the answer")
        page.see("Nothing needs you")
        run = self.await_runs(2)[-1]["id"]
        page.click("Runs", "nav")
        page.click(markup, f"[data-run='{run}']")
        page.click("Result")
        assert_is_text(markup, "h1")
        assert_is_text(markup, "[aria-label=Report]")
        assert_is_text(branch, "[aria-label=Details]")
        page.click("Transcript")
        assert_is_text(markup, ".step")
        page.run("document.querySelector('details').open = true")
        assert_is_text(f"error {markup}", "details")
        page.click("Diff")
        assert_is_text(file, "[aria-label=Files]")
        assert_is_text(markup, ".diff-code-insert")

        self.assertIsNone(page.run("return window.ran"))
        self.assertEqual([url for url in page.run(REQUESTED) if not url.startswith(f"{URL}/")], [])
        self.assertEqual(elsewhere.requests, [])
