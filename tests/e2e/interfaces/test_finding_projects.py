"""Tests which project a command works on."""

import os
from copy import copy

from harness.case import TroupeTest

NOBODY = 65534


class Subfolders(TroupeTest):
    def setUp(self):
        super().setUp()
        self.config = self.troupe.root / "troupe.yaml"
        self.below = copy(self.troupe)
        self.below.root = self.troupe.folder("src/deep")

    def test_the_config_above_applies_and_paths_start_at_the_current_folder(self):
        for command in ("runs", "deliveries", "costs", "triggers"):
            result = self.below.call(command, "--json")
            self.assertEqual(result.stdout, "[]\n")
            self.assertIn(f"in the project of {self.config}", result.stderr)
        for folder, expected in (([], self.below.root), ([".."], self.below.root.parent)):
            result = self.below.call("run", *folder, *self.board.options('report "$PWD"'))
            self.assertEqual(result.stdout.strip(), str(expected))
        self.assertEqual(len(self.troupe.runs()), 2)

    def test_a_flow_of_the_root_is_refused_with_advice_that_works(self):
        self.troupe.add_flow("tidy", "Tidy up.")
        self.troupe.defaults |= {"driver": "generic-shell", "executable": "/bin/true"}
        self.troupe.start_node()
        refusal = self.below.call("run", "--flow", "tidy", status=2).stderr
        self.assertIn(f"run it on {self.troupe.root}, or put `skillsDir: .agents/skills`", refusal)
        _, record = self.troupe.ask("GET", f"/v1/runs/{self.troupe.runs()[0]['id']}")
        self.assertEqual(record["actions"], ["retry", "dismiss"])
        self.troupe.defaults["skillsDir"] = ".agents/skills"
        self.troupe.configure()
        self.troupe.call("reload")
        self.below.call("run", "--flow", "tidy")

    def test_init_makes_a_project_of_the_current_folder(self):
        before = self.config.read_text()
        self.assertIn(f"inside the project {self.troupe.root}", self.below.call("init").stderr)
        self.assertEqual(self.config.read_text(), before)
        self.assertIn(f"{self.below.root}/troupe.yaml", self.below.call("runs").stderr)

    def test_a_config_of_another_user_is_never_used_silently(self):
        if os.geteuid() != 0:
            self.skipTest("only root can give a file away")
        for path, what in ((self.troupe.root, "its folder"), (self.config, "this config")):
            os.chown(path, NOBODY, NOBODY)
            for command in ("runs", "validate", "pause"):
                refusal = self.below.call(command, status=2).stderr
                self.assertIn(f"{self.config}: {what} belongs to another user", refusal)
            os.chown(self.troupe.root, 0, 0)
        self.assertFalse(self.troupe.state.exists())
        self.assertIn("belongs to another user", self.troupe.call("runs").stderr)
        self.assertNotIn("another user", self.below.call("runs", "-c", self.config).stderr)
        self.below.call("init")
