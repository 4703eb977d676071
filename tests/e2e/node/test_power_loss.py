"""Runs scripts/power-loss briefly, and shows that it notices a missing sync."""

import os
from contextlib import closing

from harness import namespaces
from harness.case import Sandboxed, TroupeTest
from power import checker
from power.disk import Disk
from power.trial import MOMENTS, new_trial


class PowerTest(Sandboxed, TroupeTest):
    def setUp(self):
        namespaces.keep_only_loopback()
        super().setUp()


class RandomCuts(PowerTest):
    def complaints(self, moments, disks=1, without=None):
        seed = os.environ.get("TROUPE_TEST_SEED", "1")
        with new_trial(self.troupe, self.board, seed, disks, without) as trial:
            return checker.complaints(trial.run(moments))

    def test_nothing_is_lost_on_one_file_system(self):
        self.assertEqual(self.complaints(MOMENTS), {})

    def test_nothing_is_lost_on_two(self):
        self.assertEqual(self.complaints(MOMENTS, disks=2), {})

    def test_without_the_syncs_of_the_store_runs_are_lost(self):
        found = self.complaints(["acknowledgement"], without="store")
        self.assertIn("nothing_acknowledged_is_lost", found)

    # These two trials end at the first folder that is wrong.
    def test_without_the_syncs_of_a_layer_a_folder_is_torn(self):
        found = self.complaints(["apply"] * 20, without="layer")
        self.assertRegex(str(found.get("folders_are_whole")), "files differ")

    def test_without_the_syncs_of_an_apply_a_folder_is_torn(self):
        found = self.complaints(["apply"] * 20, without="apply")
        self.assertRegex(str(found.get("folders_are_whole")), "files differ")


class TheDisk(PowerTest):
    def test_it_cuts_no_other_file_system(self):
        one, other = (self.enterContext(closing(Disk(self.scratch / name))) for name in "ab")
        namespaces.bind(other.folder, one.folder)
        self.addCleanup(namespaces.unmount, one.folder)
        self.assertRaisesRegex(RuntimeError, "not on the test's own disk", one.cut)
        (other.folder / "file").touch()
