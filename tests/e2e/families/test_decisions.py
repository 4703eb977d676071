"""Tests `troupe decisions`."""

import stat

from harness.case import TroupeTest

LEDGER = """\
# Decisions

## [rejected] Poll the worker directory
- id: polling
- tags: supervisor, files
- date: 2026-01-05

Too slow to notice exits.
"""


class Decisions(TroupeTest):
    def ids(self, *args):
        return [decision["id"] for decision in self.troupe.json("decisions", *args)]

    def record(self, *args, status=0):
        return self.troupe.call("decisions", "record", *args, status=status)

    def test_no_file_means_no_decisions(self):
        self.assertEqual(self.ids("list"), [])
        self.assertEqual(self.ids("consult", "anything"), [])
        self.assertIn("is no folder", self.troupe.call("decisions", "list", "x", status=2).stderr)

    def test_what_is_recorded_is_listed_and_found(self):
        self.troupe.write("work/DECISIONS.md", LEDGER)
        self.record("--tags", "files, store", "Use SQLite", "work", "--reason", "No set-up.")
        self.record("--title", "Plain files", "work", "--superseded-by", "use-sqlite", "--id", "f")
        old, new, replaced = self.troupe.json("decisions", "list", "work")
        self.assert_has(old, status="rejected", date="2026-01-05", body="Too slow to notice exits.")
        self.assert_has(new, id="use-sqlite", status="accepted", tags=["files", "store"])
        self.assertRegex(new["date"], r"^\d{4}-\d\d-\d\d$")
        self.assert_has(replaced, id="f", status="superseded", supersededBy="use-sqlite")
        self.assertEqual(self.ids("consult", "polling a file", "work"), ["polling", "f", new["id"]])
        self.assertIn("Too slow", self.troupe.call("decisions", "consult", "poll", "work").stdout)
        self.assertFalse(self.troupe.state.exists())

    def test_the_rest_of_the_file_its_mode_and_its_link_are_kept(self):
        text = "\ufeff" + LEDGER.replace("\n", " \r\n").rstrip()
        file = self.troupe.write("docs/ledger.md", text)
        file.chmod(0o640)
        (self.troupe.root / "DECISIONS.md").symlink_to("docs/ledger.md")
        self.record(
            "New", "--status", "rejected", "--date", "2026-02-01", "--body", "a\n## [accepted] b"
        )
        added = "\n\n## [rejected] New\n- id: new\n- date: 2026-02-01\n\na\n\\## [accepted] b\n"
        self.assertEqual(file.read_bytes().decode(), text + added.replace("\n", "\r\n"))
        self.assertEqual(stat.S_IMODE(file.stat().st_mode), 0o640)
        self.assertEqual(list(file.parent.iterdir()), [file])
        self.assertEqual(self.ids("list"), ["polling", "new"])

    def test_writers_at_the_same_time_lose_nothing(self):
        titles = [f"n{number}" for number in range(12)]
        for writer in [self.troupe.spawn("decisions", "record", title) for title in titles]:
            self.troupe.finish(writer)
        self.assertCountEqual(self.ids("list"), titles)

    def test_a_refusal_leaves_the_file_alone(self):
        file = self.troupe.write("DECISIONS.md", LEDGER)
        for args, said in [
            ([], "needs a title"),
            (["A\n## [accepted] B"], "one line"),
            (["Polling"], "DECISIONS.md:3: this entry has the id"),
            (["A", "--status", "maybe"], "accepted,rejected,superseded"),
            (["Two", "words"], "in quotes"),
        ]:
            self.assertIn(said, self.record(*args, status=2).stderr)
        self.assertEqual(file.read_text(), LEDGER)

    def test_a_link_out_of_the_workspace_is_not_written_through(self):
        outside = self.troupe.write("outside.md", "Mine.")
        (self.troupe.folder("work") / "DECISIONS.md").symlink_to(outside)
        self.assertIn("keep the ledger inside", self.record("A", "work", status=2).stderr)
        self.assertEqual(outside.read_text(), "Mine.")

    def test_a_mistyped_status_is_an_error_with_its_line(self):
        self.troupe.write("DECISIONS.md", LEDGER.replace("rejected", "rejectd"))
        for args in [["list"], ["consult", "poll"], ["record", "A"]]:
            said = self.troupe.call("decisions", *args, status=2).stderr
            self.assertRegex(said, 'DECISIONS.md:3: .*did you mean "rejected"')
