"""Runs scripts/chaos briefly, and shows that its checker finds what it looks for."""

import os
from copy import deepcopy

from chaos import checker, report
from chaos.checks import work
from chaos.falsehoods import FALSEHOODS
from chaos.faults import Faults
from chaos.killer import worker_under
from chaos.site import Site
from chaos.trial import Trial
from harness import namespaces
from harness.case import Sandboxed, TroupeTest
from harness.cluster import ClusterTest
from harness.postgres import OnPostgres

SEED = os.environ.get("TROUPE_TEST_SEED", "1")


class Trials:
    """Mix this into a test that has a network of its own."""

    def hold_trial(self, faults, nodes=None, faults_class=Faults, is_thorough=True):
        site = Site(nodes or [self.troupe], getattr(self, "postgres", None))
        site.mount_disks()
        self.addCleanup(site.unmount_disks)
        return Trial(site, self.board, SEED, faults_class).run(faults, is_thorough)

    def assert_sound(self, evidence):
        complaints = checker.complaints(evidence)
        self.assertFalse(bool(complaints), "\n".join(report.judgement(complaints)))


class ChaosTest(Trials, TroupeTest):
    def setUp(self):
        namespaces.keep_only_loopback()
        super().setUp()


class Chaos(ChaosTest):
    def test_the_store_agrees_with_the_jobs(self):
        self.assert_sound(self.hold_trial(faults=30))
        self.troupe.stop_node()


class ChaosOnPostgres(OnPostgres, Chaos):
    pass


class ChaosInACluster(Trials, Sandboxed, ClusterTest):
    def test_the_store_agrees_with_the_jobs(self):
        self.assert_sound(self.hold_trial(faults=30, nodes=self.hosts))


class Saboteur(Faults):
    """Only kills the node. While that is down, it removes the records by which workers are adopted.
    It does so to all, since a worker that ends before the node is back has written its record
    anew."""

    def strike(self, _kind):
        super().strike("node")

    def _keep_down(self, node, _seconds):
        for keeper, whose in self._killer.keepers().items():
            if worker_under(keeper):
                (node.state / "attempts" / str(whose) / "process.json").unlink(missing_ok=True)


class TheChecker(Sandboxed, ChaosTest):
    def test_it_complains_when_adoption_is_broken(self):
        evidence = self.hold_trial(faults=10, faults_class=Saboteur, is_thorough=False)
        complaints = checker.complaints(evidence)
        symptoms = {work.only_the_struck_are_lost, work.nothing_starts_twice}
        self.assertTrue(symptoms & complaints.keys(), complaints)

    def test_each_check_notices_a_falsehood(self):
        truth = self.hold_trial(faults=30)
        self.assert_sound(truth)
        self.assertEqual({check for check, _ in FALSEHOODS}, set(checker.CHECKS))
        for check, falsify in FALSEHOODS:
            with self.subTest(falsify.__name__):
                evidence = deepcopy(truth)
                falsify(evidence)
                self.assertTrue(list(check(evidence)))
