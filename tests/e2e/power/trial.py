"""Runs one trial, from empty disks through its cuts to the evidence."""

import itertools
import random
import time
from concurrent.futures import ThreadPoolExecutor, wait
from contextlib import closing, contextmanager, suppress

from harness.case import attempt_file
from harness.waiting import TIMEOUT, until
from power.evidence import Evidence
from power.load import Load
from power.machine import NoAnswerError, new_machine

MOMENTS = ("apply", "verdict", "acknowledgement", "unattended", "any", "boot")
PACE = 0.02  # This many seconds pass between two steps of the load.


@contextmanager
def new_trial(troupe, board, seed, disks, without=None):
    """The caller provides a network of its own, and adopts orphans. `without` is a key of SYNCS."""
    with new_machine(troupe, disks) as machine:
        if without:
            machine.skip_syncs(without)
        trial = Trial(troupe, board, machine, seed)
        with closing(trial.load.forge):
            yield trial


class Trial:
    def __init__(self, troupe, board, machine, seed):
        self._troupe, self._board, self._machine = troupe, board, machine
        self._dice = random.Random(f"cuts {seed}")
        self._seen = Evidence()
        self._flow = None
        self._late_notes = []
        self.load = Load(troupe, board, machine, self._seen, random.Random(f"load {seed}"))
        machine.sync()  # The users' own files are not Troupe's to sync.

    def random_moments(self, cuts):
        """Moments are drawn from shuffled decks, so that each kind comes soon."""
        decks = (self._dice.sample(MOMENTS, len(MOMENTS)) for _ in itertools.count())
        return list(itertools.islice(itertools.chain.from_iterable(decks), cuts))

    def run(self, moments):
        """Cuts the power once for each moment, or until a folder is wrong."""
        try:
            for moment in moments:
                if not self._seen.wrong_folders:
                    self._boot_and_cut(moment)
        except AssertionError as error:
            self._seen.mishaps.append(str(error))
        self._machine.boot()
        try:
            self._finish_the_work()
        except AssertionError as error:
            self._seen.mishaps.append(str(error))
        with suppress(NoAnswerError):  # A node that is down has left a mishap.
            self._gather()
        self._seen.node_log = self._troupe.node_log.read_text(errors="replace")
        return self._seen

    def _boot_and_cut(self, moment):
        self._machine.boot()
        with ThreadPoolExecutor(1) as thread:
            self._flow = thread.submit(self._keep_busy)
            try:
                self._await(moment)
            finally:
                self._cut()
        self._flow.result()
        self._seen.counts["cuts"] += 1
        self._seen.counts["half changed"] += sum(it.is_half_changed() for it in self.load.users)

    def _cut(self):
        """Jobs outlive their disk by a moment, and the files that they miss then were not lost."""
        before = self._board.entries()
        self._machine.cut()
        late = self._board.entries()[len(before) :]
        self._late_notes += [note for note in late if note[1] == "found"]
        wait([self._flow])  # The load may have files open.
        self._machine.remount()

    def _keep_busy(self):
        while self._machine.is_on:
            try:
                self.load.step()
            except NoAnswerError:
                pass
            except OSError:  # The load reads the folders, which fails once their disk is dead.
                if self._machine.is_on:
                    raise
            time.sleep(PACE)

    def _await(self, moment):
        """Most moments follow the work and not the clock, so they hit on a machine of any speed."""
        if moment == "boot":
            time.sleep(self._dice.uniform(0, 0.15))
            return
        self._await_change(lambda: len(self._board.runs("end")), self._dice.randint(1, 4))
        if moment == "apply":
            edited = [user.folder / "edited" for user in self.load.users]
            self._await_change(lambda: [folder.stat().st_mtime_ns for folder in edited])
        elif moment == "verdict":
            self._await_change(lambda: self._troupe.node_log.read_bytes().count(b"attempt-ended"))
        elif moment == "acknowledgement":
            self._await_change(lambda: len(self._seen.orders) + len(self._seen.delivery_ids))
        elif moment == "unattended":  # Keepers record ends that no node sees.
            self._await_change(lambda: len(self._board.runs("left")))
            self._machine.kill_node()
            time.sleep(self._dice.uniform(0, 0.3))
        else:
            time.sleep(self._dice.uniform(0, 0.5))

    def _await_change(self, look, times=1):
        """Unlike `until`, this keeps looking every millisecond, since the moment is short."""
        deadline = time.monotonic() + TIMEOUT
        for _ in range(times):
            before = look()
            while look() == before and not (self._flow.done() or self._seen.wrong_folders):
                self._machine.check_node()
                assert time.monotonic() < deadline, "the work has come to a stop"
                time.sleep(0.001)

    def _finish_the_work(self):
        def has_ended():
            self._machine.check_node()
            with suppress(NoAnswerError):
                return self.load.step()

        self.load.is_ordering = False
        until(has_ended, "the work to end")
        for user in self.load.users:
            user.check_at_last()

    def _gather(self):
        def get(path):
            return self._machine.ask("GET", path)[1]

        seen, forge = self._seen, self.load.forge
        seen.store_check = self._troupe.query("PRAGMA integrity_check")
        seen.runs = {it["id"]: get(f"/v1/runs/{it['id']}") for it in get("/v1/runs?limit=100000")}
        for run in seen.runs.values():
            if run["state"] == "completed":
                report = attempt_file(run, "job/report.md")
                seen.reports[run["id"]] = report.read_text() if report.exists() else None
        seen.execs = {name: get(f"/v1/execs/{name}/result?waitMs=0") for name in seen.exec_names}
        seen.deliveries = get("/v1/deliveries?limit=100000")
        seen.pulls = [(pull.branch, forge.git.files(pull.branch)) for pull in forge.pulls()]
        seen.notes = [note for note in self._board.entries() if note not in self._late_notes]
