"""Random scripts of file and git operations lose nothing, in a folder or on a forge.

Each script has a number, from which all of it follows. TROUPE_TEST_SEED moves the numbers on, and
TROUPE_TEST_SCRIPT=NUMBER makes each test run only that script.
"""

import os
import shutil
from collections import Counter

from harness.case import AsUser, NodeTest, Sandboxed
from harness.forges.git import BareRepository
from harness.forges.scripted_jobs import FILES, ScriptedJobs
from harness.repository import git
from properties.scripts import make_template
from properties.trees import read_tree
from properties.trials import FolderTrial, ForgeTrial

FIRST = int(os.environ.get("TROUPE_TEST_SEED") or 0) * 10_000
ONLY = os.environ.get("TROUPE_TEST_SCRIPT")
MOST_FAILURES = 5  # A test stops after this many.


class Scripts:
    """Mix this into a test that has a node, and name the class of its `trial`."""

    first: int
    count: int

    def make_template(self, more_files=None):
        self.template = self.scratch / "template"
        make_template(self.template, more_files)
        self.committed = read_tree(self.template, "main")
        self.commits = git(self.template, "rev-list", "--all").split()

    def test_nothing_is_lost(self):
        numbers = range(FIRST + self.first, FIRST + self.first + self.count)
        outcomes, failures = Counter(), []
        for number in [int(ONLY)] if ONLY else numbers:
            trial = self.trial(self, number)
            try:
                outcomes[trial.run()] += 1
            except AssertionError as error:
                replay = f"TROUPE_TEST_SCRIPT={number} python3 tests/e2e/run.py --all {self.id()}"
                failures.append(f"Script {number}: {error}\n{trial.describe()}\nReplay: {replay}")
            shutil.rmtree(trial.place)
            if len(failures) == MOST_FAILURES:
                break
        if failures:
            self.fail("\n\n".join([f"These passed: {dict(outcomes)}", *failures]))
        if not ONLY:
            self.assertGreater(outcomes[self.usual_outcome], 0, outcomes)


class InFolders(Scripts, Sandboxed, NodeTest):
    trial, usual_outcome = FolderTrial, "applied"
    first, count = 0, 25

    def setUp(self):
        super().setUp()
        self.make_template()


class OnGitea(Scripts, ScriptedJobs):
    trial, usual_outcome = ForgeTrial, "published"
    first, count = 100, 4

    def setUp(self):
        super().setUp()
        self.make_template(FILES)
        self.forge.import_repository(BareRepository(self.template))
        self.forge.push_from(self.template, "other")
        # Each hook starts Gitea's program, which costs more than all else. Only the last one, which
        # tells Gitea of a push, is needed here.
        for hook in ("pre-receive", "update"):
            (self.forge.git.folder / "hooks" / hook).unlink()
        self.start_node()


class InFoldersAsUser(AsUser, InFolders):
    first = 50


class OnGiteaAsUser(AsUser, OnGitea):
    first = 150


def add_long_tests(cases, first, parts, count):
    """Splits the scripts into tests that can run side by side, and gives them to each case."""
    for part in range(parts):
        case = cases[part % len(cases)]
        members = {"long": True, "first": first + part * count, "count": count}
        name = f"Long{case.__name__}{part}"
        globals()[name] = type(name, (case,), members | {"__module__": __name__})


add_long_tests([InFolders, InFoldersAsUser], first=1000, parts=10, count=170)
add_long_tests([OnGitea, OnGiteaAsUser], first=5000, parts=4, count=75)
