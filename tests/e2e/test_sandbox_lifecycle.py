"""Verdicts, stopping and restarts are the same inside the sandbox, for root and for a user."""

import test_random_kills
import test_restart
import test_stopping
import test_verdicts
from harness.case import AsUser, Sandboxed


class ExitedByItself(Sandboxed, test_verdicts.ExitedByItself):
    pass


class ExitedByItselfAsUser(AsUser, ExitedByItself):
    pass


class Lost(Sandboxed, test_verdicts.Lost):
    pass


class LostAsUser(AsUser, Lost):
    pass


class Detached(Sandboxed, test_verdicts.Detached):
    pass


class Limits(Sandboxed, test_stopping.Limits):
    pass


class LimitsAsUser(AsUser, Limits):
    pass


class Cancel(Sandboxed, test_stopping.Cancel):
    pass


class CancelAsUser(AsUser, Cancel):
    pass


class Restart(Sandboxed, test_restart.Restart):
    pass


class RestartAsUser(AsUser, Restart):
    pass


class RandomKills(Sandboxed, test_random_kills.RandomKills):
    kills = 30


class RandomKillsAsUser(AsUser, RandomKills):
    pass


class ManyRandomKills(Sandboxed, test_random_kills.ManyRandomKills):
    pass
