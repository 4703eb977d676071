"""Claude Code fixes projects on a real Gitea, with their real package managers and no network."""

import os
import shutil
from pathlib import Path

from harness.agents import CLAUDE_CODE, AgentTest
from harness.case import Sandboxed
from harness.forges.case import FLOW, Forges, flow_file
from harness.package_site import PackageSite
from harness.registries import cargo_project, npm_project, pip_project
from harness.toy_project import results

NODE_TEST = 'require("node:assert").equal(require("../double")({}), {});'
PYTHON_TEST = """import unittest, double
class Double(unittest.TestCase):
    def test_it(self): self.assertEqual(double.double({}), {})
"""
RUST_TEST = "#[test] fn it_doubles() {{ assert_eq!(garden::double({}), {}); }}"


class RealProjects(Forges, Sandboxed, AgentTest):
    agent = CLAUDE_CODE

    def setUp(self):
        super().setUp()
        self.site = PackageSite(("127.0.0.1", 0))
        self.addCleanup(self.site.shutdown)

    def fix_twice(self, files, fixed, run_tests):
        """The agent copies the fixed files into its checkout, and runs the tests there."""
        for name, text in fixed.items():
            self.troupe.write(self.board.folder / "fixed" / name, text)
        self.forge.create_repository({FLOW: flow_file("Fix it."), **files})
        address = f"127.0.0.1:{self.site.server_port}"
        work = f"cp -r {self.board.folder}/fixed/. . && {run_tests} && ! curl -fs http://{address}/"
        steps = [f"sh:{work} && echo tested >>{self.board.folder}/tested", "say:It doubles."] * 2
        keys = {"setup": {"run": "auto", "network": [address]}, "check": "auto"}
        self.start_with_model(
            *steps, triggers=self.rules(driver="claude-code", model="local/m1", flow="fix", **keys)
        )
        for count, state in enumerate(["built", "cached"], 1):
            self.site.paths.clear()
            self.ask()
            record = self.await_runs(count)[-1]
            self.assert_ended(
                record, "completed", "stop", checks=results("passed", "failed", "passed")
            )
            self.assert_has(record["setup"], state=state)
            self.assert_has(record["changes"], files=sorted(fixed), withheld=[], draft=False)
            self.assertEqual(bool(self.site.paths), state == "built", self.site.paths)
            self.assertEqual((self.board.folder / "tested").read_text(), "tested\n" * count)
        self.assertIn(record["checked"]["command"], str(self.model.requests[0].body))

    def test_node(self):
        packages = {"adder": {"index.js": "module.exports = (a, b) => a + b;"}}
        files = npm_project(self.site, packages, scripts={"test": "node --test"})
        files |= {
            "double.js": 'module.exports = (n) => require("adder")(n, 2);',
            "test/two.js": NODE_TEST.format(2, 4),
        }
        fixed = {
            "double.js": 'module.exports = (n) => require("adder")(n, n);',
            "test/three.js": NODE_TEST.format(3, 6),
        }
        self.fix_twice(files, fixed, "npm test")

    def test_python(self):
        files = pip_project(self.site, "adder", "def add(a, b): return a + b\ndef main(): pass\n")
        source = "import adder\ndef double(n): return adder.add(n, {})\n"
        files |= {
            "double.py": source.format(2),
            "test_two.py": PYTHON_TEST.format(2, 4),
            ".gitignore": "__pycache__\n",
        }
        fixed = {"double.py": source.format("n"), "test_three.py": PYTHON_TEST.format(3, 6)}
        self.fix_twice(files, fixed, ".venv/bin/adder && .venv/bin/python -m unittest")


class RustProject(RealProjects):
    long = True
    test_node = test_python = None

    def test_rust(self):
        cargo = shutil.which("cargo") or self.skipTest("Cargo 1.68 or newer is not installed")
        self.troupe.env["PATH"] += f":{Path(cargo).parent}"
        self.troupe.env["RUSTUP_HOME"] = os.environ.get("RUSTUP_HOME", str(Path.home() / ".rustup"))
        files = cargo_project(self.site, "summer", "pub fn add(a: u8, b: u8) -> u8 { a + b }")
        source = "pub fn double(n: u8) -> u8 {{ summer::add(n, {}) }}"
        files |= {
            "src/lib.rs": source.format(2),
            "tests/two.rs": RUST_TEST.format(2, 4),
            ".gitignore": "target\n",
        }
        fixed = {"src/lib.rs": source.format("n"), "tests/three.rs": RUST_TEST.format(3, 6)}
        self.fix_twice(files, fixed, "cargo test")
