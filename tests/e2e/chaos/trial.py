"""Runs one trial of a node, from its first start to the evidence."""

import os
import random
from collections import defaultdict
from contextlib import closing, suppress
from dataclasses import replace

from chaos import checker
from chaos.evidence import LEDGERS, VICTIMS, Evidence, Issue, read_notes
from chaos.killer import Killer, argv, children
from chaos.load import Load, insist
from harness import processes
from harness.project import has_settled
from harness.waiting import until

ROUND = 20  # A round has this many kills.
SPARE_ROUNDS = 20  # These make up for kills that miss, and for what has yet to happen.
RECENT = 200  # This is more runs than a round makes.


class Trial:
    """The caller provides a network of its own, adopts orphans, and ends them afterwards."""

    def __init__(self, troupe, board, seed, killer_class=Killer):
        self._troupe, self._board = troupe, board
        self._dice = random.Random(f"kills {seed}")
        self._killer = killer_class(troupe, self._dice)
        self._load = Load(troupe, board, random.Random(f"load {seed}"))
        self._services = set(children(os.getpid()))  # PostgreSQL is one of these.

    def run(self, kills):
        """Returns the Evidence, after at least that many kills."""
        mishaps = []
        with closing(self._load.forge):
            try:
                self._kill_in_rounds(kills)
                self._load.end_schedule()
                until(lambda: self._is_calm(schedule_too=True), "the last work to end")
            except AssertionError as error:
                mishaps.append(str(error))
                if self._troupe.node.poll() is not None:
                    self._troupe.spawn_node()  # The store is read through a node.
            leftovers = self._leftovers()
            return replace(self._gather(), processes=leftovers, mishaps=mishaps)

    def _kill_in_rounds(self, kills):
        """A new node finds work that was stuck, and so would hide that. Hence each round spares
        some kinds of victim, and its work has to end with no further kill."""
        self._killer.revive_node()
        done = self._killer.kills
        for _ in range(kills // ROUND + SPARE_ROUNDS):
            if len(done) < kills:
                victims = self._dice.sample(VICTIMS, self._dice.randint(1, len(VICTIMS)))
                self._round(victims, min(ROUND, kills - len(done)))
            elif any(checker.everything_was_tried(self._gather())):
                self._round(VICTIMS, ROUND // 2)
            else:
                return
            until(self._is_calm, f"the work to end after kill {len(done)}")
        assert len(done) >= kills, f"only {len(done)} kills have hit"

    def _round(self, victims, kills):
        goal = len(self._killer.kills) + kills
        with self._load.flowing():
            for _ in range(3 * kills):
                if len(self._killer.kills) < goal:
                    self._killer.strike(self._dice.choice(victims))
            self._killer.revive_node()
        self._reap_orphans()

    def _reap_orphans(self):
        for pid in set(children(os.getpid())) - self._services - {self._troupe.node.pid}:
            # The forge's git is for another thread to wait for, and is in our process group.
            with suppress(OSError):
                if os.getpgid(pid) != os.getpgrp():
                    os.waitpid(pid, os.WNOHANG)

    def _get(self, path):
        return insist(self._troupe, "GET", path)[1]

    def _is_calm(self, schedule_too=False):
        def settled(path):
            return all(
                has_settled(run) or (run["source"] == "cron" and not schedule_too)
                for run in self._get(path)
            )

        return (
            self._load.forge.redeliver()
            and all(it["decision"] != "pending" for it in self._get("/v1/deliveries"))
            and not self._get("/v1/execs?status=running")
            and settled("/v1/runs?state=open")
            and settled(f"/v1/runs?limit={RECENT}")
        )

    def _gather(self):
        acknowledged = self._load.acknowledged
        answers = {
            name: insist(self._troupe, "GET", f"/v1/execs/{name}/result?waitMs=0")
            for name in acknowledged.execs
        }
        return Evidence(
            acknowledged=acknowledged,
            kills=self._killer.kills,
            runs={run["id"]: run for run in self._get("/v1/runs?limit=100000")},
            execs={name: result for name, (status, result) in answers.items() if status == 200},
            deliveries=self._get("/v1/deliveries?limit=100000"),
            folders=self._folders(),
            issues=self._issues(),
            hosted_pulls=self._hosted_pulls(),
            notes=read_notes(self._board.entries()),
            node_log=self._troupe.node_log.read_text(errors="replace"),
        )

    def _folders(self):
        if self._troupe.settings.get("sandbox") == "none":
            return {}  # Jobs have written in place.
        return {
            str(folder): {
                str(file.relative_to(folder)): file.read_text().split()
                for file in folder.rglob("*")
                if file.is_file() and ".git" not in file.parts
            }
            for folder in self._load.folders
        }

    def _issues(self):
        forge, ledgers = self._load.forge, defaultdict(list)
        for pull in forge.pulls():
            ledgers[pull.branch].append(forge.git.files(pull.branch).get(LEDGERS[0], "").split())
        return {
            number: Issue(
                [comment.body for comment in forge.comments(item.subject)],
                ledgers[f"troupe/issue-{number}"],
            )
            for number, item in forge.items.items()
            if not item.branch
        }

    def _hosted_pulls(self):
        hosted = self._load.hosted
        return [
            (pull.branch, hosted.git.files(pull.branch).get(LEDGERS[0], "").split())
            for pull in hosted.pulls()
        ]

    def _leftovers(self):
        def find():
            expected = {self._troupe.node.pid, *self._services}
            expected |= {pid for one in self._services for pid in processes.descendants(one)}
            others = set(processes.descendants()) - expected
            return [" ".join(argv(pid)) for pid in others]

        with suppress(AssertionError):  # Keepers take a moment to exit.
            until(lambda: not find(), "the jobs' processes to end")
            return []
        return find()
