"""The web page in Chromium, as an admin who has only run `troupe web`."""

import getpass

from harness.browser import ENTER, ESCAPE, InTheBrowser
from harness.case import Sandboxed
from harness.execs import ExecSteps
from harness.family import Families
from harness.model import ModelTest

PAGES = ["inbox", "runs", "rules", "costs", "deliveries", "actors"]
OVERFLOWING = """return [...document.querySelectorAll("html, main, .scroll")]
  .filter((it) => it.scrollWidth > it.clientWidth).map((it) => it.className)"""


class Admin(InTheBrowser, ExecSteps, Families, Sandboxed, ModelTest):
    def setUp(self):
        super().setUp()
        self.troupe.write("workspace/README", "A garden\n")
        script = "call_model >/dev/null; echo 'A shed' >>README; report 'Built a shed.'"
        self.troupe.add_flow("build", self.board.script(script), under="workspace/.agents/skills")
        run = self.caller("", flow="build", folder=str(self.workspace))
        nightly = {"on": {"type": "cron", "id": "nightly", "pattern": "0 0 1 1 *"}, "run": run}
        self.troupe.defaults["maxCostUsd"] = 1
        self.start_with_model("ok", triggers=[nightly], budgets={"daily": {"usd": 5}})
        self.link = self.sign_in_as_admin()

    def test_every_page_shows_a_run_that_is_fired_from_it(self):
        page = self.browser
        page.see("Nothing needs you")
        page.press("gr")
        page.see("No runs yet")
        self.act("Fire a rule", "Start the run")
        page.see("Completed", "nightly", within=".run-row")
        page.press("j" + ENTER)
        page.see("Built a shed.", "Cost over time", "Applied to the folder")
        page.press("3")
        page.see("A shed", within=".diff-code-insert")
        self.act("Undo", "Undo the changes")
        page.press("1")
        page.see("Kept back")
        self.assertEqual((self.workspace / "README").read_text(), "A garden\n")
        page.press("4")
        page.see(f"Submitted by {getpass.getuser()}", "Ended")
        run_page = page.url.partition("?")[0]

        page.click("Runs", "nav")
        page.type("[aria-label='Search runs']", "no-such-word")
        page.click("Clear the filters")
        page.see("Completed", within=".run-row")
        page.click("Rules", "nav")
        page.see("nightly", "0 0 1 1 *", "just now")
        page.click("Costs", "nav")
        page.see("$0.003 of $5.00", within="[aria-label=Today]")
        page.see("nightly", "local/m1", "workspace", within=".ranking")
        page.click("Deliveries", "nav")
        page.see("No events yet")
        page.click("Actors", "nav")
        page.click("dispatcher")
        page.see("Trace", within="aside")
        self.troupe.run(self.job("true"))
        page.see("messages", within="aside")
        self.act("Kill", "Kill the actor")
        page.see("1", within="[aria-current=true] [data-tone=amber]")
        page.press(ESCAPE)
        page.see_no("Trace")

        page.resize(360, 740)
        for address in [run_page, *(f"{self.site}/{name}" for name in PAGES)]:
            page.open(address)
            page.see(" ", within=".scroll, .empty")
            self.assertEqual(page.run(OVERFLOWING), [], address)

        page.click("Sign out")
        page.see("Sign in to Troupe")
        page.open(self.link)
        page.see("troupe web", within="[role=alert]")
        self.assertEqual(page.url, f"{self.site}/login")

    def test_hidden_characters_are_written_out_and_long_lists_are_counted(self):
        page = self.browser
        script = r"""text=$(printf 'a\342\200\256b\rc'); echo "$text"; report "$text"
            printf '%s\r\n' "$text" >"0$text"; printf '\351%s\n' "$text" >0latin
            seq 1100 | xargs touch"""
        run = self.troupe.run(self.job(script, folder=str(self.workspace)))["id"]
        shown = r"a\u202eb\x0dc"
        page.open(f"{self.site}/runs/{run}")
        page.see(shown, within="[aria-label=Report]")
        page.see("1,102", within=".tab-count")
        page.press("2")
        page.see(shown, within="[aria-label=Steps]")
        page.press("3")
        page.see(shown, within="[aria-label=Files]")
        page.see(shown, f"\ufffd{shown}", within=".diff-code-insert")
        self.assertNotIn(rf"{shown}\x0d", page.text())
        page.type("[aria-label='Filter files']", "999")
        page.see("No lines changed.", within="[aria-label=Patches]")
        page.click("Undo")
        page.see("1,102 files", within="[role=dialog]")

    def test_a_draft_outlasts_its_dialog_and_its_run(self):
        page, field = self.browser, "[role=dialog] textarea"
        run = self.troupe.submit(self.job("note ready; await go"))
        self.board.await_notes("ready")
        page.open(f"{self.site}/runs/{run}")
        page.click("Say")
        page.type(field, "Mind" + ESCAPE)
        page.see_no("Send the message")
        page.click("Say")
        page.see("Send the message")
        self.board.open("go")
        page.see("Your message is kept")
        page.click("Continue")
        page.see("Continue the run")
        self.assertEqual(page.run(f"return document.querySelector('{field}').value"), "Mind")

    def test_each_item_of_the_inbox_has_its_action(self):
        page, folder = self.browser, str(self.workspace)
        self.as_role("pass", "verdict 'The roof leaks.'")
        self.troupe.configure(
            loop={"continueOnError": False, "rules": [{"on": "x", "run": ["qa"]}]}
        )
        self.troupe.call("reload")
        building = self.job("echo tin >roof", executable=str(self.agent), folder=folder, loop=["x"])
        blocked = self.troupe.submit(building)
        limited = self.troupe.submit(self.caller("call_model && call_model", maxTurns=1))
        failed = self.troupe.submit(
            self.job("note ran; echo try $(grep -c ran $board/log); exit 2")
        )
        waiting = self.start_exec("note approved", "--no-approve")

        page.see("Commands to approve", "Blocked by", "Stopped at a limit", "Failed", within="h2")
        self.act("Approve", "Run it once")
        self.result(waiting)
        page.click("Apply", f"[data-run='{blocked}']")
        page.see("has not passed its checks and reviews", within="[role=dialog]")
        self.assertFalse((self.workspace / "roof").exists())
        page.click("Apply anyway")
        page.see_no("Blocked by")
        self.troupe.await_end(blocked)
        self.assertEqual((self.workspace / "roof").read_text(), "tin\n")

        page.click("Continue", f"[data-run='{limited}']")
        page.type("[name=turns]", "1" + ENTER)
        page.see("The work goes on")
        self.assertTrue(self.troupe.show(limited)["continuedBy"])
        self.act("Retry", "Retry the run", within=f"[data-run='{failed}']")
        self.board.await_notes("ran", 2)
        self.troupe.await_end(failed)

        page.open(f"{self.site}/runs/nothing")
        page.see("This run is not here")
        page.open(f"{self.site}/runs/{blocked[:8]}")
        page.see("The roof leaks.", within="[aria-label=Reviews]")
        self.assertEqual(page.url, f"{self.site}/runs/{blocked}")
        page.see("Review: qa", within="[aria-label=Family]")
        page.open(f"{self.site}/runs/{failed}?tab=transcript")
        page.see("try 2", within="[aria-label=Steps]")
        page.type("[aria-label=Attempt]", "Attempt 1")
        page.see("try 1", within="[aria-label=Steps]")
        page.click("Inbox", "nav")
        page.click("Dismiss", f"[data-run='{failed}']")
        page.see_no("Dismiss", f"[data-run='{failed}']")
