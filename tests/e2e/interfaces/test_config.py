"""Tests reading troupe.yaml, and refusing a wrong one with file, line and cause."""

from harness.case import TroupeTest, attempt_file
from harness.paths import FIXTURES

GOOD = (FIXTURES / "every-rule.yaml").read_text(encoding="utf-8")


def as_saved_on_windows(text):
    return "\ufeff" + text.replace("\n", "\r\n")


def line_of(text):
    return GOOD[: GOOD.index(text)].count("\n") + 1


class Reading(TroupeTest):
    def test_all_four_kinds_of_rule_load(self):
        self.troupe.write("troupe.yaml", GOOD)
        self.troupe.call("validate")
        rules = [rule["id"] for rule in self.troupe.json("triggers")]
        self.assertEqual(rules, ["nightly", "labelled", "asked", "opened"])
        self.assertIn("/review", self.troupe.call("triggers").stdout)

    def test_crlf_and_a_byte_order_mark_change_nothing(self):
        self.troupe.write("troupe.yaml", GOOD)
        clean = self.troupe.json("triggers")
        self.assertIn("review größe 日本語", clean[2].values())
        self.troupe.write("troupe.yaml", as_saved_on_windows(GOOD))
        self.assertEqual(self.troupe.json("triggers"), clean)

    def test_such_a_config_and_flow_give_the_job_a_clean_prompt(self):
        config = """sandbox: none
triggers:
  - on: {type: cron, id: nightly, pattern: "@daily"}
    run:
      kind: local
      driver: test-echo-worker
      folder: Büro
      flow: tidy
      task: |-
        Räum auf.
        片付けて 🎭
"""
        self.troupe.write("troupe.yaml", as_saved_on_windows(config))
        flow = as_saved_on_windows("---\nname: tidy\n---\nSei gründlich.\n")
        self.troupe.write("Büro/.pi/skills/tidy/SKILL.md", flow)
        prompt = attempt_file(self.troupe.json("run", "--trigger", "nightly"), "prompt.md")
        self.assertEqual(prompt.read_bytes().decode(), "Sei gründlich.\n\nRäum auf.\n片付けて 🎭")

    def test_the_option_wins_over_the_variable_and_that_over_the_folder(self):
        self.troupe.write("option.yaml", "from_option: 1\n")
        self.troupe.env["TROUPE_CONFIG"] = str(self.troupe.write("env.yaml", "from_variable: 1\n"))
        self.assertIn("from_variable", self.troupe.call("validate", status=2).stderr)
        result = self.troupe.call("validate", "-c", "option.yaml", status=2)
        self.assertIn("from_option", result.stderr)

    def test_rules_may_have_a_file_of_their_own(self):
        on = {"type": "cron", "id": "apart", "pattern": "@hourly"}
        run = {"kind": "local", "folder": ".", "driver": "pi", "command": "review"}
        self.troupe.write("triggers.json", {"triggers": [{"on": on, "run": run}]})
        self.troupe.configure(triggers="triggers.json")
        self.assertEqual([rule["id"] for rule in self.troupe.json("triggers")], ["apart"])


class Refusing(TroupeTest):
    def refusal(self, text, command="validate"):
        self.troupe.write("troupe.yaml", text)
        return self.troupe.call(command, status=2).stderr

    def test_each_fault_is_named_with_its_line(self):
        faults = [
            ("timezone:", "timzone:", "timezone"),
            ("timezone: Europe/Berlin", "sandbox: none", "sandbox"),
            ("Europe/Berlin", "Europe/Atlantis", "Atlantis"),
            ("30 2 * * mon-fri", "0 0 30 2 *", "never"),
            ("model: local/m1", "env: {TROUPE_OUTBOX: mine}", "TROUPE_OUTBOX"),
            ("flow: fix,", "flow: fix, command: fix,", "flow.*command|command.*flow"),
            ("command: review", "command: /review", "command"),
            ("folder: .", "folder: absent", "absent"),
            (", secret: {env: HOOK_SECRET}", "", "secret"),
        ]
        for good, bad, cause in faults:
            wrong = GOOD.replace(good, bad)
            for text in [wrong, as_saved_on_windows(wrong)]:
                with self.subTest(bad):
                    where = rf"troupe\.yaml:{line_of(good)}\b"
                    self.assertRegex(self.refusal(text), f"{where}.*({cause})")

    def test_all_faults_are_reported_at_once_and_the_node_agrees(self):
        wrong = GOOD.replace("timezone:", "timzone:").replace("publish:", "pubilsh:")
        for command in ["validate", "node"]:
            self.assertRegex(self.refusal(wrong, command), "(?s)timzone.*pubilsh")

    def test_a_rule_must_choose_its_driver(self):
        self.assertIn("driver", self.refusal(GOOD.replace("  driver: pi\n", "")))

    def test_a_config_beyond_the_limits_is_refused_and_crashes_nothing(self):
        levels = [f"a{n + 1}: &a{n + 1} [{', '.join([f'*a{n}'] * 9)}]" for n in range(12)]
        texts = {
            "large": "#" * (5 << 20),
            "deep": "defaults: " + "[" * 50_000,
            "aliases": "\n".join(["a0: &a0 text", *levels]),
        }
        for name, text in texts.items():
            with self.subTest(name):
                self.assertIn("troupe.yaml", self.refusal(text))
