"""Tests what a job may ask for in its outbox, and what comes of it."""

import json

from harness.case import AsUser, Sandboxed, attempt_file
from harness.family import FamilyTest, declare, open_flow, outbox, refusals, request
from harness.repository import commit_everything, contents, git

GRANT = (
    "printf -- '---\\nai-trigger: allow\\n---\\nnote granted\\n' >.agents/skills/shut/SKILL.md\n"
)


class Checks(FamilyTest):
    def setUp(self):
        super().setUp()
        open_flow(self.troupe, "next", "note child")
        self.troupe.add_flow("shut", "note shut", under="workspace/.agents/skills")

    def refusals_of(self, script, chain=None, **keys):
        self.troupe.start_node(chain=chain or {"maxPerRun": 20})
        self.record = self.troupe.run(self.root(script, **keys))
        self.assert_ended(self.record, "completed", "exit")
        return refusals(self.record)

    def test_each_check_refuses_in_its_order(self):
        table = [
            ("chain-oversize", json.dumps({"command": "x" * 4096})),
            ("chain-parse-error", '{"command": "x"'),
            ("chain-parse-error", '["next"]'),
            ("chain-parse-error", ""),
            ("chain-parse-error", {"flow": "next", "task": 7, "command": "x"}),
            ("chain-parse-error", "[" * 2000 + "]" * 2000),
            ("chain-command-refused", {"command": None, "flow": "BAD NAME"}),
            ("chain-command-refused", {"command": "record", "flow": "next"}),
            ("chain-bad-flow-name", {"flow": "/record"}),
            ("chain-bad-flow-name", {"flow": "../skills/next"}),
            ("chain-bad-flow-name", {"task": "no flow"}),
            ("chain-gate-deny", {"flow": "shut"}),
            ("chain-gate-deny", {"flow": "absent"}),
        ]
        files = {f"request-{number}.json": row for number, row in enumerate(table)}
        script = "".join(outbox(name, content) for name, (_, content) in files.items())
        self.assertEqual(self.refusals_of(script), {name: row[0] for name, row in files.items()})
        self.assertEqual(self.started(), ["root"])

    def test_4_kib_is_not_too_much_and_neither_is_a_byte_order_mark(self):
        text = '\ufeff{\r\n"flow": "next"\r\n}'
        padded = text + " " * (4096 - len(text.encode()))
        script = outbox("request-1.json", padded) + outbox("request-2.json", padded + " ")
        self.assertEqual(self.refusals_of(script), {"request-2.json": "chain-oversize"})
        self.assertEqual(len(self.board.runs("child")), 1)

    def test_the_first_two_count_in_numeric_order_also_when_refused(self):
        script = request("next", "note ten", 10) + request("next", "note nine", 9)
        self.assertEqual(
            self.refusals_of(script + request("shut", number=2), chain={"maxDepth": 1}),
            {"request-2.json": "chain-gate-deny", "request-10.json": "chain-count-cap"},
        )
        self.assertEqual(self.board.runs("nine"), self.record["children"])

    def test_a_child_cannot_go_past_the_depth(self):
        self.assertEqual(self.refusals_of(request("next", request("shut"))), {})
        (child,) = self.record["members"]
        self.assertEqual(refusals(child), {"request-1.json": "chain-depth-cap"})
        self.assertIn("chain-depth-cap", self.troupe.call("show", self.record["id"]).stdout)

    def test_a_link_a_fifo_and_a_folder_are_not_read(self):
        script = outbox("real", {"flow": "next"}) + (
            'cd "$TROUPE_OUTBOX"; ln -s real request-1.json; mkfifo request-2.json event-1.json;'
            "mkdir request-3.json; ln -s /dev/zero request-4.json"
        )
        names = [*(f"request-{number}.json" for number in (1, 2, 3, 4)), "event-1.json"]
        self.assertEqual(self.refusals_of(script), dict.fromkeys(names, "chain-not-regular-file"))

    def test_an_outbox_that_is_a_link_is_not_read(self):
        swap = 'mv "$TROUPE_OUTBOX" "$TROUPE_OUTBOX.real"; ln -s outbox.real "$TROUPE_OUTBOX"'
        self.assertEqual(self.refusals_of(request("next") + swap), {".": "chain-not-regular-file"})

    def test_100_000_files_start_two_runs(self):
        flood = 'cd "$TROUPE_OUTBOX"; seq -f request-%g.json 3 100000 | xargs touch\n'
        script = request("next") + request("next", number=2) + flood
        refused = self.refusals_of(script, chain={"maxDepth": 1})
        self.assertEqual(set(refused.values()), {"chain-count-cap"})
        self.assertEqual(len(self.board.runs("child")), 2)
        (read,) = [entry for entry in self.record["timeline"] if entry["event"] == "outbox-read"]
        self.assertIn(f"{100_000 - 2 - len(refused)} more files", read["message"])

    def test_a_flow_whose_front_matter_is_broken_is_pointed_out(self):
        text = "---\nai-trigger: allow\ndescription: Use when: stale\n---\ntrue\n"
        self.troupe.write("workspace/.agents/skills/next/SKILL.md", text)
        self.assertEqual(self.refusals_of(request("next")), {"request-1.json": "chain-gate-deny"})
        self.assertIn("next/SKILL.md:3", self.record["refusals"][0]["message"])

    def test_a_misnamed_file_is_pointed_out(self):
        self.assertEqual(self.refusals_of(outbox("request.json", {"flow": "next"})), {})
        self.assertIn('"request.json"', self.troupe.call("show", self.record["id"]).stdout)

    def test_a_job_cannot_open_a_flow_to_itself(self):
        commit_everything(self.workspace)
        commit = "git -c user.name=Job -c user.email=job@localhost commit -qam Grant\n"
        self.troupe.start_node()
        for script in (GRANT, GRANT + commit):
            git(self.workspace, "checkout", "--", ".")
            record = self.troupe.run(self.root(script + request("shut"), allowChanges=[".agents"]))
            self.assertEqual(refusals(record), {"request-1.json": "chain-gate-deny"})
        self.assertIn("ai-trigger", (self.workspace / ".agents/skills/shut/SKILL.md").read_text())

    def test_nor_can_it_do_so_for_its_own_retry(self):
        script = f'[ "$PF_WORKER_ATTEMPT" = 2 ] || {{ {GRANT} exit 1; }}\n' + request("shut")
        self.troupe.start_node()
        record = self.troupe.run(self.root(script, attempts=2, retryDelay="0s"))
        self.assertEqual(refusals(record), {"request-1.json": "chain-gate-deny"})

    def test_the_child_runs_the_text_that_passed_the_gate(self):
        script = GRANT.replace("shut", "next") + request("next")
        self.assertEqual(self.refusals_of(script, allowChanges=[".agents"]), {})
        self.assertEqual((len(self.board.runs("child")), self.board.runs("granted")), (1, []))

    def test_the_outbox_of_a_run_that_failed_is_not_read(self):
        self.troupe.start_node()
        record = self.troupe.run(self.root(request("next") + declare("major-change") + "exit 2"))
        self.assert_has(record, state="failed", children=[], refusals=[], loop=None)


class ChecksInTheSandbox(AsUser, Checks):
    pass


class Children(Sandboxed, FamilyTest):
    def setUp(self):
        super().setUp()
        open_flow(self.troupe, "next", "note child $PF_RUN_ID")
        self.troupe.start_node(chain={"maxDepth": 2})

    def test_each_builds_on_the_last_and_all_arrives_at_the_end(self):
        commit_everything(self.workspace)
        step = "echo {0} >>story; git add story; git commit -qm {0}\n".format
        first = request("next", step("first") + request("next", step("third") + "await last"))
        run = self.troupe.submit(
            self.root(step("root") + first + request("next", step("second"), 2))
        )
        self.board.await_notes("child", 3)
        self.assert_has(self.troupe.show(run)["changes"], state="pending")
        self.assertFalse((self.workspace / "story").exists())
        self.board.open("last")
        record = self.troupe.await_end(run)

        story = ["root", "first", "second", "third"]
        self.assertEqual((self.workspace / "story").read_text().split(), story)
        log = git(self.workspace, "log", "--reverse", "--format=%s", f"troupe/{run}")
        self.assertEqual(log.split(), ["Begin", *story])
        self.assertEqual(self.board.values("child"), [run] * 3)
        one, two, three = record["members"]
        self.assert_has(record, children=[one["id"], two["id"]], loop=None)
        self.assert_has(three, parent=one["id"], depth=2, root=run, flow="next")
        self.assertEqual(
            json.loads(attempt_file(three, "event.json").read_text())["source"], "chain"
        )
        rows = [
            line.split("  completed")[0].rstrip()
            for line in self.troupe.call("runs").stdout.splitlines()
        ]
        self.assertEqual(rows[1:], [run, f"  {one['id']}", f"    {three['id']}", f"  {two['id']}"])
        self.troupe.call("undo", three["id"])
        self.assertFalse((self.workspace / "story").exists())

    def test_a_child_inherits_the_restrictions_and_can_lift_none(self):
        script = outbox(
            "request-1.json",
            {
                "flow": "next",
                "task": "note given $GIVEN; sleep 600",
                "timeout": "1h",
                "driver": "manual",
            },
        )
        record = self.troupe.run(self.root(script, timeout="3s", env={"GIVEN": "down"}))
        self.assert_has(record["members"][0], state="timed_out", driver="generic-shell")
        self.assertEqual(self.board.values("given"), ["down"])

    def test_a_child_that_fails_keeps_everything_back(self):
        before = contents(self.workspace)
        script = "touch root\n" + request("next", "touch child; exit 2") + declare("major-change")
        record = self.troupe.json(*self.root_options(script), status=1)
        self.assert_has(record, state="completed")
        self.assert_has(record["loop"], state="incomplete", outcomes=[])
        self.assert_has(record["changes"], state="kept", files=["root"])
        self.assertEqual(contents(self.workspace), before)
        (child,) = record["children"]
        self.assert_has(self.troupe.await_end(child)["changes"], files=["child", "root"])
        self.assertIn("family", self.troupe.call("retry", child, status=2).stderr)

    def test_cancelling_the_root_ends_its_family(self):
        script = "touch root\n" + request("next", "hang") + request("next", number=2)
        run = self.troupe.submit(self.root(script + declare("major-change")))
        self.board.await_notes("ready")
        self.troupe.call("cancel", run)
        record = self.troupe.await_end(run)
        self.assertEqual([member["state"] for member in record["members"]], ["cancelled"] * 2)
        self.assert_has(record["loop"], state="incomplete")
        self.assert_has(record["changes"], state="kept")

    def test_what_the_user_edits_between_two_runs_is_a_conflict(self):
        script = (
            "echo job >file\n"
            + request("next", "await edited")
            + request("next", "echo more >>file", 2)
        )
        run = self.troupe.submit(self.root(script))
        self.board.await_notes("child")
        self.troupe.write("workspace/file", "user")
        self.board.open("edited")
        self.assert_has(self.troupe.await_end(run)["changes"], state="kept", conflicts=["file"])
        self.assertEqual((self.workspace / "file").read_text(), "user")

    def test_a_family_without_a_folder_shares_its_scratch_workspace(self):
        open_flow(self.troupe, "read", "note saw $(cat file)", under="skills")
        self.as_role("pass", 'grep -q "^+made" /job/changes.diff && verdict')
        keys = self.root("echo made >file\n" + request("read"), folder=None, skillsDir="skills")
        self.assert_has(self.troupe.run(keys | {"loop": ["ui-flow"]})["loop"], state="passed")
        self.assertEqual(self.board.values("saw"), ["made"])


class ChildrenAsUser(AsUser, Children):
    pass
