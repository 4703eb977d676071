"""This module holds the data that a trial leaves for the checker. It does no I/O."""

from dataclasses import dataclass, field
from typing import NamedTuple

SLOTS, ATTEMPTS = 6, 2
# A chain's root has this many children, and a reviewed root has these passes.
CHILDREN, PASSES = 2, ("qa", "ux")
LEDGERS = ("ledger", "copy/ledger")  # Each job adds its name to both, in its workspace.

VICTIMS = ("node", "keeper", "worker", "actor")
LOADS = ("plain", "retried", "cron", "webhook", "chain", "child", "reviewed", "pass", "exec")
LOADS += ("hosted", "upkeep")  # These work on a hosted repository, by request and by a cron rule.


class Try(NamedTuple):
    """Names one attempt of a run. An exec is the only attempt of its id."""

    job: str
    number: int

    def __str__(self):
        return f"{self.job}-{self.number}"


class Note(NamedTuple):
    """Holds a line of the jobs' log: a `start` with the kind of load, or an `end` with the exit
    code."""

    by: Try
    event: str
    value: str


class Kill(NamedTuple):
    victim: str  # One of VICTIMS.
    whose: Try | str  # The Try of a keeper or worker, an actor's name, or the node's condition.


@dataclass(frozen=True)
class Order:
    kind: str  # One of LOADS.
    key: str
    retry_lost: bool


@dataclass
class Acknowledged:
    runs: dict = field(default_factory=dict)  # The Order of each id.
    execs: dict = field(default_factory=dict)  # For each id, the Try that it joined, or None.
    deliveries: set = field(default_factory=set)


@dataclass
class Issue:
    comments: list  # The texts of Troupe's.
    ledgers: list  # Of each pull request for it, the lines of its ledger.


@dataclass
class Evidence:
    # These record what was done to Troupe.
    acknowledged: Acknowledged
    kills: list
    # The jobs logged this.
    notes: list
    # Troupe reports these.
    runs: dict  # Each record, by its id.
    execs: dict  # The result of each acknowledged exec that it knows, by its id.
    deliveries: list
    node_log: str
    # These are what is there in the end.
    folders: dict  # For each folder that sandboxed jobs changed, the lines of each file.
    issues: dict  # Each Issue, by its number.
    hosted_pulls: list  # The branch and the ledger's lines of each pull request without an issue.
    processes: list = ()  # The command lines of those that should have ended.
    mishaps: list = ()  # Why the trial could not go on.


def read_notes(entries):
    return [
        Note(Try(job, int(number)), event, value)
        for job, event, rest in entries
        for number, value in [rest.split()]
    ]
