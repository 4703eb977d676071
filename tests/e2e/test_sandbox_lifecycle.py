"""Verdicts, stopping and restarts are the same inside the sandbox, for root and for a user."""

import test_chaos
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


class Chaos(Sandboxed, test_chaos.Chaos):
    pass


class ChaosAsUser(AsUser, Chaos):
    pass
