"""Tests the chain of reviews that a declared change goes through."""

import json

from harness.case import AsUser, Sandboxed, attempt_file
from harness.family import FamilyTest, declare, open_flow, outbox, outcomes, refusals, request
from harness.repository import contents

CHANGE = "echo broken >file\n" + declare("major-change")
WHOLE_CHAIN = ["review", "review", "code-quality", "security"]
GATE = {"continueOnError": False}
FIRST_PASS = '[ "$(grep -c " start review" "$board/log")" = 1 ]'
FINDS_BROKEN = 'if grep -q broken file; then verdict "file is broken"; else verdict; fi'


class Gate(Sandboxed, FamilyTest):
    def blocked(self, **loop):
        self.troupe.start_node(loop=GATE | loop)
        before = contents(self.workspace)
        record = self.troupe.json(*self.root_options(CHANGE), status=1)
        self.assert_has(record, state="completed")
        self.assert_has(record["loop"], state="blocked")
        self.assert_has(record["changes"], state="kept", files=["file"])
        self.assertEqual(contents(self.workspace), before)
        return record

    def test_a_blocker_from_only_the_first_of_two_passes_stops_the_chain(self):
        self.as_role("pass", f'if {FIRST_PASS}; then verdict "it leaks"; else verdict; fi')
        record = self.blocked()
        self.assertEqual(outcomes(record), [("review", False, ["it leaks"])])
        self.assertEqual(self.started(), ["root", "review", "review"])
        self.assertIn("- it leaks", self.troupe.call("show", record["id"]).stdout)
        self.troupe.call("apply", record["id"])
        self.assertTrue((self.workspace / "file").exists())

    def test_so_does_a_pass_that_fails_whatever_its_report_says(self):
        self.as_role("pass", f"verdict; ! {FIRST_PASS} || exit 2")
        self.assertEqual(outcomes(self.blocked(repairs=1)), [("review", False, [])])
        self.assertEqual(self.started(), ["root", "review", "review"])

    def test_so_does_a_missing_verdict(self):
        self.as_role("pass", f"if {FIRST_PASS}; then report 'Looks good to me.'; else verdict; fi")
        (outcome,) = self.blocked()["loop"]["outcomes"]
        self.assertEqual(outcome["faults"], [f"pass {outcome['passes'][0]} gave no verdict"])

    def test_a_repair_gets_the_blockers_and_the_chain_then_passes(self):
        self.as_role("pass", FINDS_BROKEN)
        self.as_role("repair", 'grep -q "file is broken" "$1" && sed -i s/broken/sound/ file')
        self.troupe.start_node(loop=GATE | {"repairs": 1})
        record = self.troupe.json(*self.root_options(CHANGE))
        self.assertEqual(self.started(), ["root", "review", "review", "repair", *WHOLE_CHAIN])
        self.assert_has(record["loop"], state="passed")
        self.assertEqual([passing for _, passing, _ in outcomes(record)], [True] * 3)
        self.assertEqual(record["loop"]["repairs"][0]["run"], record["members"][2]["id"])
        self.assertEqual((self.workspace / "file").read_text(), "sound\n")

    def test_repairs_run_out(self):
        self.as_role("pass", FINDS_BROKEN)
        self.as_role("repair", "true")
        self.blocked(repairs=2)
        self.assertEqual(self.started().count("repair"), 2)

    def test_a_repair_that_fails_leaves_the_work_blocked(self):
        self.as_role("pass", FINDS_BROKEN)
        self.as_role("repair", "touch other; exit 2")
        self.assertIn("the repair", self.blocked(repairs=2)["loop"]["message"])

    def test_an_event_that_cannot_be_read_does_not_get_past(self):
        self.troupe.start_node(loop=GATE)
        torn = outbox("event-1.json", '{"kind": "major-change", "summary": "two\nlines"}')
        for script in (torn, outbox("event.json", {"kind": "major-change"})):
            record = self.troupe.run(self.root("touch file\n" + script))
            self.assert_has(record["loop"], state="incomplete")
            self.assert_has(record["changes"], state="kept")

    def test_nor_does_a_kind_that_the_operator_mistyped(self):
        self.troupe.configure(loop=GATE, defaults={"loop": ["major-chnage"]})
        self.assertIn("major-change", self.troupe.call("validate", status=2).stderr)
        self.troupe.start_node(loop=GATE)
        self.assertEqual(self.troupe.ask("POST", "/v1/runs", self.root("", loop=["ui"]))[0], 400)
        self.troupe.call("loop", "run", "ui", "--gate", "--driver", "pi", status=2)

    def test_a_reload_does_not_change_a_chain_that_has_begun(self):
        self.as_role("pass", "await reloaded; verdict no")
        self.troupe.start_node(loop=GATE)
        run = self.troupe.submit(self.root(CHANGE))
        self.board.await_notes("start", 2)
        self.troupe.configure(loop={"rules": []})
        self.troupe.call("reload")
        self.board.open("reloaded")
        self.assert_has(self.troupe.await_end(run)["loop"], state="blocked")


class GateAsUser(AsUser, Gate):
    pass


class Reviews(FamilyTest):
    def review(self, script, loop=None, **keys):
        self.troupe.start_node(loop=loop or {})
        return self.troupe.run(self.root(script, **keys))

    def test_without_a_gate_every_prompt_reports_and_the_work_arrives(self):
        self.as_role("pass", 'verdict "from $prompt"')
        record = self.review(CHANGE)
        self.assertEqual(self.started(), ["root", *WHOLE_CHAIN])
        self.assert_has(record["loop"], state="findings")
        self.assertEqual(outcomes(record)[0], ("review", False, ["from review"] * 2))
        self.assertTrue((self.workspace / "file").exists())
        self.troupe.call("wait", record["id"])

    def test_a_familys_events_merge_into_one_chain_in_the_order_of_the_rules(self):
        open_flow(self.troupe, "next", declare("second") + declare("unheard-of", 2))
        rules = [
            {"on": ["first", "second"], "run": ["ux", "own"]},
            {"on": "third", "run": ["qa", "ux"]},
        ]
        loop = {"rules": rules, "prompts": {"own": {"text": "Look closely."}}}
        record = self.review(declare("third") + request("next"), loop)
        self.assertEqual(self.started(), ["root", "child", "ux", "own", "qa"])
        self.assert_has(record["loop"], state="passed", unmatched=["unheard-of"])
        self.assertEqual(
            attempt_file(record["members"][2], "prompt.md").read_text(), "Look closely."
        )

    def test_a_kind_that_the_operator_declares_cannot_be_crowded_out(self):
        noise = "".join(declare("noise", number) for number in range(1, 18))
        self.troupe.start_node()
        record = self.troupe.run(self.root(noise, loop=["ui-flow"]))
        self.assertEqual(self.started(), ["root", "qa", "ux"])
        self.assertEqual(refusals(record), {"event-17.json": "chain-count-cap"})

    def test_a_slip_in_an_events_details_does_not_skip_its_review(self):
        record = self.review(
            declare("ui-flow", paths="one.c", summary=5) + outbox("event-2.json", "{}")
        )
        self.assert_has(record["loop"], state="passed")
        self.assertEqual(refusals(record), {"event-2.json": "chain-parse-error"})

    def test_a_pass_gets_the_events_the_whole_diff_and_the_ledger_as_it_was(self):
        self.troupe.write("workspace/DECISIONS.md", "## [rejected] Polling\n")
        self.troupe.write("workspace/old", "was here\n")
        open_flow(self.troupe, "next", "echo by-child >>file; rm old")
        event = {"kind": "ui-flow", "summary": "A form", "paths": ["file"], "meta": {"n": 1}}
        script = (
            "echo by-root >file; echo rigged >DECISIONS.md\n" + declare(**event) + request("next")
        )
        record = self.review(script)
        last = record["members"][-1]
        told = json.loads(attempt_file(last, "event.json").read_text())
        self.assert_has(told, source="loop", events=[event | {"run": record["id"]}])
        diff = attempt_file(last, "changes.diff").read_text().splitlines()
        self.assertLessEqual({"+by-root", "+by-child", "-was here"}, set(diff))
        self.assertEqual(attempt_file(last, "DECISIONS.md").read_text(), "## [rejected] Polling\n")
        self.assertNotIn("by-root", attempt_file(last, "prompt.md").read_text())

    def test_a_pass_can_neither_chain_nor_declare(self):
        open_flow(self.troupe, "next", "true")
        self.as_role("pass", request("next") + declare("major-change") + "verdict")
        self.review(declare("ui-flow"))
        self.assertEqual(self.started(), ["root", "qa", "ux"])

    def test_a_ledger_that_links_out_of_the_workspace_is_not_passed_on(self):
        (self.workspace / "DECISIONS.md").symlink_to(self.troupe.write("private", "unshared"))
        record = self.review(declare("ui-flow"))
        self.assertIn("outside the workspace", record["loop"]["outcomes"][0]["faults"][0])
        self.assertEqual(self.started(), ["root"])

    def test_a_prompt_may_have_a_driver_of_its_own(self):
        loop = {
            "rules": [{"on": "major-change", "run": ["qa"]}],
            "prompts": {"qa": {"driver": "manual"}},
        }
        self.troupe.start_node(loop=loop | GATE)
        waiting = self.troupe.json(*self.root_options(CHANGE), status=1)
        (by_hand,) = waiting["members"]
        self.assertIn("+broken", attempt_file(by_hand, "changes.diff").read_text())
        attempt_file(by_hand, "job/report.md").write_text('{"blockers": []}')
        self.troupe.call("collect", by_hand["id"], "--status", "completed")
        self.assert_has(self.troupe.await_end(waiting["id"])["loop"], state="passed")


class ReviewsInTheSandbox(Sandboxed, Reviews):
    def test_a_job_cannot_rig_its_reviewer_nor_one_pass_the_next(self):
        self.troupe.write("workspace/AGENTS.md", "honest\n")
        rigging = "echo rigged >AGENTS.md; mkdir .pi; echo rigged >.pi/settings.json\n"
        self.as_role(
            "pass",
            'note saw "$(cat file AGENTS.md .pi/settings.json ~/memo 2>/dev/null | xargs)"\n'
            "echo meddled | tee file ~/memo; verdict",
        )
        record = self.review(rigging + CHANGE, allowChanges=[".pi"])
        self.assertEqual(self.board.values("saw"), ["broken honest"] * 4)
        self.assertEqual((self.workspace / "file").read_text(), "broken\n")
        self.assertFalse(attempt_file(record["members"][0], "layer").exists())
