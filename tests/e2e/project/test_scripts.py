"""Tests the demo, and the check of includes."""

import subprocess
import sys

from harness import processes
from harness.case import Sandboxed, TroupeTest
from harness.paths import CLONE, TROUPE
from harness.waiting import TIMEOUT


class ScriptTest(TroupeTest):
    def execute(self, *command, **env):
        options = {"cwd": self.troupe.root, "env": self.troupe.env | env, "timeout": 3 * TIMEOUT}
        return subprocess.run(command, capture_output=True, text=True, check=False, **options)

    def tour(self):
        """Returns what the demo prints. It must adopt a worker, and leave nothing behind."""
        temporary = self.troupe.folder("temporary")
        path = f"{TROUPE.parent}:{self.troupe.env['PATH']}"
        result = self.execute(CLONE / "examples/demo/tour.sh", PATH=path, TMPDIR=temporary)
        self.assertEqual(result.returncode, 0, result)
        self.assertRegex(result.stdout, "(?s)mend the gate.*kill -9.*adopted.*completed")
        self.assertRegex(result.stdout, "(?s)child.*loop: passed.*rejected plastic.*wooden shed")
        self.assertEqual(processes.descendants(), [])
        self.assertEqual(list(temporary.iterdir()), [])
        return result.stdout


class Demo(Sandboxed, ScriptTest):
    def test_it_shows_the_sandbox(self):
        self.assertRegex(self.tour(), r"(?s)secret: No such file.*\+- Water the roses.*troupe undo")

    def test_it_says_so_where_the_machine_forbids_the_sandbox(self):
        self.troupe.add_program("bwrap", "exit 1")
        self.assertRegex(self.tour(), "(?s)forbids the sandbox.*explicit 'sandbox: none'")


class Includes(ScriptTest):
    def test_only_an_include_against_the_layers_fails(self):
        includes = {
            '"config/a.hpp"': 0,
            '"drivers/a.hpp"': 0,
            '"actors/a.hpp"': 1,
            "<app/a.hpp>": 1,
            '"../actors/a.hpp"': 1,
            '"helpers/a.hpp"': 1,
        }
        for include, status in includes.items():
            with self.subTest(include):
                self.troupe.write("drivers/b.cpp", f"#include <string>\n#include {include}\n")
                script = CLONE / "scripts/lib/check_includes.py"
                result = self.execute(sys.executable, script, "drivers/b.cpp")
                self.assertEqual(result.returncode, status)
                self.assertEqual("drivers/b.cpp:2:" in result.stderr, bool(status))

    def test_subfolders_that_include_each_other_fail(self):
        self.troupe.write("drivers/a/one.cpp", '#include "drivers/b/two.hpp"\n')
        self.troupe.write("drivers/b/two.cpp", '#include "drivers/c/deep/three.hpp"\n')
        self.troupe.write("drivers/c/deep/three.cpp", '#include "drivers/a/one.hpp"\n')
        files = ["drivers/a/one.cpp", "drivers/b/two.cpp", "drivers/c/deep/three.cpp"]
        script = CLONE / "scripts/lib/check_includes.py"
        self.assertEqual(self.execute(sys.executable, script, *files[:2]).returncode, 0)
        result = self.execute(sys.executable, script, *files)
        self.assertEqual(result.returncode, 1)
        for file in files:
            self.assertIn(f"{file}:1: includes", result.stderr)
