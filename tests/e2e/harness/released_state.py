"""A state folder that the last release wrote, with the folders that its runs worked in.

Layers hold absolute paths, so the state is written and restored at PLACE, in a mount namespace of
the test's own. fixtures/released-state has the archives, and the script that makes them.
"""

import os
import subprocess
from pathlib import Path

from harness import namespaces
from harness.board import Board
from harness.paths import FIXTURES
from harness.project import Project

PLACE = Path("/srv")
TAR = ["tar", "--xattrs", "--xattrs-include=user.*", "--format=posix", "--numeric-owner"]


def archive(ordinary_user):
    return FIXTURES / "released-state" / ("user.tar.xz" if ordinary_user else "root.tar.xz")


def unpack(packed):
    """Takes the archive's bytes."""
    command = [*TAR, "--extract", "--xz", "--same-permissions", "--no-same-owner", "-C", PLACE]
    subprocess.run(command, input=packed, check=True)


class AtFixedPlace:
    """Mix this in last before TroupeTest's subclasses, and the project lies at PLACE."""

    def prepare(self):
        if not PLACE.is_dir():
            self.skipTest(f"this machine has no {PLACE}")
        build, place = self.troupe.program.parents[1], self.scratch / "place"
        (place / "build").mkdir(parents=True)
        namespaces.bind(place, PLACE)
        self.addCleanup(namespaces.unmount, PLACE)
        namespaces.bind_read_only(build, PLACE / "build")
        self.troupe = Project(PLACE, PLACE / "build")
        self.board = Board(PLACE / "board")
        self.job = self.board.job
        self.is_ordinary = os.geteuid() != 0
        super().prepare()
