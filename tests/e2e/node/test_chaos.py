"""Runs scripts/chaos briefly, and shows that its checker finds what it looks for."""

import os
from copy import deepcopy

from chaos import checker
from chaos.falsehoods import FALSEHOODS
from chaos.killer import Killer, worker_under
from chaos.trial import Trial
from harness import namespaces
from harness.case import Sandboxed, TroupeTest
from harness.postgres import OnPostgres


class ChaosTest(TroupeTest):
    def setUp(self):
        namespaces.keep_only_loopback()
        super().setUp()

    def hold_trial(self, kills, killer_class=Killer):
        seed = os.environ.get("TROUPE_TEST_SEED", "1")
        return Trial(self.troupe, self.board, seed, killer_class).run(kills)


class Chaos(ChaosTest):
    def test_the_store_agrees_with_the_jobs(self):
        self.assertEqual(checker.complaints(self.hold_trial(kills=60)), {})
        self.troupe.stop_node()


class ChaosOnPostgres(OnPostgres, Chaos):
    pass


class Saboteur(Killer):
    """While the node is down, it removes the records by which workers are adopted. It does so to
    several, since a worker that ends before the node is back has written its record anew."""

    def __init__(self, troupe, dice):
        super().__init__(troupe, dice)
        self._attempts = troupe.state / "attempts"
        self._wronged = set()

    def kill_node(self):
        condition = super().kill_node()
        for keeper, whose in {} if len(self._wronged) >= 6 else self.keepers().items():
            record = self._attempts / str(whose) / "process.json"
            if record.exists() and worker_under(keeper):
                record.unlink()
                self._wronged.add(whose)
        return condition

    def keepers(self):
        """Workers whose records were removed are spared, since a kill would excuse their loss."""
        return {pid: it for pid, it in super().keepers().items() if it not in self._wronged}


class TheChecker(Sandboxed, ChaosTest):
    def test_it_complains_when_adoption_is_broken(self):
        complaints = checker.complaints(self.hold_trial(kills=20, killer_class=Saboteur))
        symptoms = {checker.only_the_killed_are_lost, checker.nothing_starts_twice}
        self.assertTrue(symptoms & complaints.keys(), complaints)

    def test_each_check_notices_a_falsehood(self):
        truth = self.hold_trial(kills=1)
        self.assertEqual(checker.complaints(truth), {})
        self.assertEqual({check for check, _ in FALSEHOODS}, set(checker.CHECKS))
        for check, falsify in FALSEHOODS:
            with self.subTest(falsify.__name__):
                evidence = deepcopy(truth)
                falsify(evidence)
                self.assertIn(check, checker.complaints(evidence))
