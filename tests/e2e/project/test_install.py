"""Tests what `cmake --install` and CPack make of the build."""

import configparser
import shlex
import subprocess

from harness import namespaces
from harness.case import RUN_ECHO, Sandboxed, TroupeTest
from harness.paths import BUILD, CLONE


def output_of(*command, **options):
    return subprocess.run(command, check=True, stdout=subprocess.PIPE, text=True, **options).stdout


class Installed(Sandboxed, TroupeTest):
    def setUp(self):
        super().setUp()
        output_of("cmake", "--install", BUILD, "--prefix", self.scratch / "first")
        self.prefix = (self.scratch / "first").rename(self.scratch / "moved here")
        self.troupe.program = self.prefix / "bin/troupe"

    def hide(self, folder):
        namespaces.bind_read_only(self.troupe.folder("nothing"), folder)
        self.addCleanup(namespaces.unmount, folder)

    def test_it_gives_the_tour_with_the_checkout_gone(self):
        self.hide(BUILD)
        self.hide(CLONE)
        env = self.troupe.env | {"PATH": f"{self.prefix}/bin:{self.troupe.env['PATH']}"}
        tour = self.prefix / "share/doc/troupe/examples/demo/tour.sh"
        said = output_of(tour, env=env, cwd=self.scratch)
        for sign in ("secret: No such file", "adopted", "loop: passed"):
            self.assertIn(sign, said)

    def test_the_commands_of_the_unit_run_and_reload_a_node(self):
        unit = configparser.ConfigParser()
        unit.read(self.prefix / "lib/systemd/system/troupe.service")
        service = unit["Service"]
        self.assertEqual(service["KillMode"], "process")
        self.assertEqual(shlex.split(service["ExecStart"]), ["troupe", "node"])
        self.troupe.start_node()
        self.troupe.call(*shlex.split(service["ExecReload"])[1:])
        self.troupe.call(*RUN_ECHO)
        self.troupe.call("validate", "-c", self.prefix / "share/troupe/etc/troupe.yaml")


class Package(TroupeTest):
    def test_it_holds_the_product_and_names_what_that_needs(self):
        output_of("cpack", "--config", BUILD / "CPackConfig.cmake", "-B", self.scratch)
        (package,) = self.scratch.glob("troupe_*.deb")
        depends = output_of("dpkg-deb", "--field", package, "Depends")
        for name in ("bubblewrap", "git", "libcaf-core", "libcurl4", "libpq5", "libsqlite3-0"):
            self.assertIn(name, depends)
        root = self.scratch / "root"
        output_of("dpkg-deb", "--extract", package, root)
        for file in (
            "share/man/man1/troupe.1",
            "share/bash-completion/completions/troupe",
            "share/troupe/schemas/troupe.schema.json",
        ):
            self.assertTrue((root / "usr" / file).is_file(), file)
        self.troupe.program = root / "usr/bin/troupe"
        self.troupe.call(*RUN_ECHO)
