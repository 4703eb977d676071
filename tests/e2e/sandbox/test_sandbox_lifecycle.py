"""Verdicts, stopping and restarts are the same inside the sandbox, for root and for a user."""

import os

from harness import processes
from harness.case import AsUser, Sandboxed, TroupeTest
from harness.waiting import until
from node import test_chaos, test_restart
from runs import test_stopping, test_verdicts


class ExitedByItself(Sandboxed, test_verdicts.ExitedByItself):
    pass


class ExitedByItselfAsUser(AsUser, ExitedByItself):
    pass


class Lost(Sandboxed, test_verdicts.Lost):
    pass


class LostAsUser(AsUser, Lost):
    pass


class HalfBuilt(Sandboxed, TroupeTest):
    def test_a_sandbox_that_is_still_being_built_ends_with_its_keeper(self):
        fifo = self.scratch / "never-written"
        os.mkfifo(fifo)
        stall = f'[ "$1" != --args ] || exec /usr/bin/bwrap --block-fd 9 "$@" 9<>{fifo}'
        self.troupe.add_program("bwrap", f'{stall}\nexec /usr/bin/bwrap "$@"')
        self.troupe.start_node()
        run = self.troupe.submit(self.job("note start"))
        attempt = self.troupe.await_start(run)
        (sandbox,) = until(lambda: processes.descendants(attempt["pid"]), "the sandbox")
        processes.send(attempt["keeperPid"])
        self.assert_lost(self.troupe.await_end(run), "keeper-lost")
        processes.await_end(sandbox)
        self.assertEqual(self.board.runs("start"), [])


class HalfBuiltAsUser(AsUser, HalfBuilt):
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


class ChaosAsUser(AsUser, test_chaos.Chaos):
    pass
