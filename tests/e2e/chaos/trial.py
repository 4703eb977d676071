"""Runs one trial of a Site, from its first start to the evidence."""

import math
import os
import random
import re
import time
from collections import Counter
from contextlib import closing, suppress
from dataclasses import replace
from functools import partial

from chaos.checks import coverage
from chaos.checks.facts import subject_of
from chaos.faults import Faults
from chaos.gathering import gather
from chaos.killer import argv, children
from chaos.load import Load, deal
from harness import processes
from harness.project import has_settled
from harness.waiting import until

ROUND = 50  # A round has at most this many faults.
PAUSE = 0.25  # At most this many seconds pass between two tries.
RECENT = 300  # This is more runs than a round makes.
SPARE_ROUNDS = 20  # These make up for faults that miss, and for what has yet to happen.


class Trial:
    """The caller provides a network of its own, adopts orphans, and ends them afterwards."""

    def __init__(self, site, board, seed, faults_class=Faults):
        self._site, self._board = site, board
        self._dice = random.Random(f"faults {seed}")
        self._load = Load(site, board, random.Random(f"load {seed}"))
        self._faults = faults_class(site, self._load, self._dice)
        self._services = set(children(os.getpid()))  # These hold the hosts' namespaces.
        self._began = self._ended = time.time()
        self._fired = {}  # The subject of each run that has been seen.

    def run(self, faults, is_thorough=True):
        """Returns the Evidence, after at least that many faults. A thorough trial goes on until
        everything has been tried."""
        mishaps = []
        with closing(self._load):
            self._faults.start_nodes()
            try:
                self._await_first_poll()
                self._strike_in_rounds(faults, is_thorough)
                self._load.rules.drop_the_schedule()
                until(lambda: self._is_calm(self._load.events, is_last=True), "the last work")
            except AssertionError as error:
                mishaps.append(str(error))
                self._faults.revive_dead_nodes()  # The store is read through a node.
            leftovers = [] if mishaps else self._leftovers()
            evidence = self._gather()
            return replace(evidence, processes=leftovers, mishaps=mishaps + evidence.mishaps)

    def _await_first_poll(self):
        """Nothing fires that is older than the first poll, and a forge counts whole seconds."""

        def has_polled(node):
            details = [actor["detail"] for actor in node.ask("GET", "/v1/actors")[1]]
            return re.search(r"polls: [1-9]", " ".join(map(str, details)))

        until(lambda: any(map(has_polled, self._site.nodes)), "the first poll")
        self._began = time.time()
        until(lambda: time.time() > int(self._began) + 1, "the next second")

    def _strike_in_rounds(self, faults, is_thorough):
        """A new node finds work that was stuck, and so would hide that. Hence each round after the
        first spares some kinds of fault, and its work has to end with no further one."""
        chosen, done = self._site.shape.faults, self._faults.done
        for _ in range(faults // 5 + SPARE_ROUNDS):
            # A poll can need 20 seconds for an event, so each has until the end of the next round.
            earlier_events = list(self._load.events)
            if len(done) < faults:
                self._round(chosen, min(ROUND, faults - len(done)))
                chosen = self._choose_kinds()
            elif lacking := is_thorough and coverage.faults_to_add(self._gather()):
                self._round(lacking, ROUND // 10)
            else:
                return
            until(partial(self._is_calm, earlier_events), f"calm after fault {len(done)}")
            self._ended = time.time()
        assert len(done) >= faults, f"only {len(done)} faults have hit"

    def _choose_kinds(self):
        """A kind that has seldom hit is more likely to be chosen."""
        hits = Counter(fault.kind for fault in self._faults.done)
        kinds = sorted(self._site.shape.faults, key=lambda it: hits[it] * self._dice.random())
        return kinds[: self._dice.randint(3, len(kinds))]

    def _round(self, kinds, faults):
        """Kills take no time, so they would crowd the other faults out if they had no share."""
        before, deck = len(self._faults.done), deal(self._dice, kinds)
        share = math.ceil(1.5 * faults / len(kinds))
        with self._load.flowing():
            try:
                for _ in range(3 * faults):
                    time.sleep(self._dice.uniform(0, PAUSE))
                    if self._faults.count >= before + faults:
                        break
                    kind = next(deck)
                    if sum(fault.kind == kind for fault in self._faults.done[before:]) < share:
                        self._faults.strike(kind)
            finally:
                self._faults.await_mending()
        self._reap_orphans()
        self._site.grow_disks()

    def _reap_orphans(self):
        for pid in set(children(os.getpid())):
            # Nodes, servers and the forge's git are in our process group, and have their waiters.
            with suppress(OSError):
                if os.getpgid(pid) != os.getpgrp():
                    os.waitpid(pid, os.WNOHANG)

    def _is_calm(self, events, is_last=False):
        def have_settled(runs):
            return all(
                has_settled(run) or (run["source"] == "cron" and not is_last) for run in runs
            )

        for node in self._site.nodes:
            assert node.node.poll() is None, f"{node.name} exited by itself"
        get = self._site.get
        return (
            self._load.forge.has_sent_all
            and have_settled(get("/v1/runs?state=open"))
            and all(member["state"] != "lost" for member in get("/v1/nodes"))
            and not get("/v1/deliveries?decision=pending")
            and not get("/v1/execs?status=running")
            and have_settled(recent := get(f"/v1/runs?limit={RECENT}"))
            and not self._load.answer_questions(recent)
            and self._have_fired(events, recent)
        )

    def _have_fired(self, events, recent):
        self._fired |= {run["id"]: subject_of(run) for run in recent}
        return Counter((it.repository, it.number) for it in events) <= Counter(self._fired.values())

    def _gather(self):
        schedule = (self._began, self._ended)
        return gather(self._site, self._board, self._load, self._faults.done, schedule)

    def _leftovers(self):
        def find():
            expected = self._services | {node.node.pid for node in self._site.nodes}
            if postgres := self._site.postgres:
                expected |= {postgres.process.pid, *children(postgres.process.pid)}
            return [" ".join(argv(pid)) for pid in set(processes.descendants()) - expected]

        with suppress(AssertionError):  # Keepers take a moment to exit.
            until(lambda: not find(), "the jobs' processes to end")
            return []
        return find()
