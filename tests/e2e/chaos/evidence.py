"""This module holds the data that a trial leaves for the checker. It does no I/O."""

from dataclasses import dataclass, field
from typing import NamedTuple

SLOTS, ATTEMPTS = 6, 2  # Each node has this many slots, and each run this many attempts.
LEASE, PERIOD = 6, 3  # A node's lease and the time between two ticks last this many seconds.
# A chain's root has this many children, and a reviewed root has these passes.
CHILDREN, PASSES = 2, ("qa", "ux")
LEDGERS = ("ledger", "tests/ledger")  # Each job adds its name to both, in its workspace.
LOCAL_RULE, HOSTED_RULE = "tick", "upkeep"  # These are the cron rules.
RETRYING_RULE = "acting"  # Only this rule has `retryLost`.
DONE_LABEL = "done"  # An acting job asks for this label.
FINAL_FAILURE, WRITE_FAILURE = 2, 74  # A job exits with these codes.

KILLS = ("node", "keeper", "worker", "actor")
TROUBLES = ("disk", "forge", "provider")
CLUSTER_FAULTS = ("freeze", "partition")


class Try(NamedTuple):
    """Names one attempt of a run. An exec or a set-up's build is the only attempt of its id."""

    job: str
    number: int

    def __str__(self):
        return f"{self.job}-{self.number}"


class Note(NamedTuple):
    """Holds a line of the jobs' log: a `start` with the kind of load, an `end` with the exit code,
    or whether a `layer` or a model's `answer` was whole."""

    by: Try
    event: str
    value: str


class Fault(NamedTuple):
    kind: str  # One of KILLS, TROUBLES or CLUSTER_FAULTS, or `database`.
    detail: Try | str  # The Try of a keeper or worker, an actor's name, or the fault's variety.
    node: str | None  # A fault that strikes no single node has None.
    began: float  # Times are in seconds since 1970.
    ended: float


class Event(NamedTuple):
    """Tells of a person's deed on the forge, which has to start one run."""

    repository: str
    number: int
    deed: str  # The kind of load that it starts, or `answer`.
    has_webhook: bool


class Entry(NamedTuple):
    """Holds a row of the store's journal."""

    at: float
    kind: str
    run: str
    message: str


@dataclass(frozen=True)
class Shape:
    """Says what a trial's nodes are like."""

    nodes: tuple  # Their names.
    sandboxed: bool
    faults: tuple  # The kinds that they can suffer.


@dataclass(frozen=True)
class Order:
    kind: str  # A kind of load.
    key: str
    retry_lost: bool


@dataclass
class Acknowledged:
    runs: dict = field(default_factory=dict)  # The Order of each id.
    execs: set = field(default_factory=set)
    deliveries: set = field(default_factory=set)


@dataclass
class Thread:
    """Holds what Troupe has left on a person's issue or pull request."""

    comments: list  # The texts of its comments.
    ledgers: list  # Of each pull request for it, the lines of its ledger.
    actions: list  # What each label, issue, review and remark of a job's says.


@dataclass
class Evidence:
    # These record what was done to Troupe.
    shape: Shape
    acknowledged: Acknowledged
    exec_places: dict  # For each exec that was asked for, the Try that it was to join, or its node.
    events: list
    faults: list
    schedule: tuple  # The cron rules were in force between these two times.
    # The jobs and the provider logged these.
    notes: list
    replies: list  # The Try of each reply that the provider began, and whether it was whole.
    # Troupe reports these.
    runs: dict  # Each record, by its id.
    execs: dict  # The receipt and the result of each exec that it knows, by its id.
    deliveries: list
    journal: list
    node_log: str
    # These are what is there in the end.
    folders: dict  # For each folder that sandboxed jobs changed, the lines of each file.
    threads: dict  # Each Thread, by its repository and number.
    hosted_pulls: list  # The branch and the ledger's lines of each pull request without an issue.
    processes: list = ()  # The command lines of those that should have ended.
    mishaps: list = ()  # Why the trial could not go on, and calls that the forge did not expect.


def read_notes(entries):
    return [
        Note(Try(job, int(number)), event, value)
        for job, event, rest in entries
        for number, value in [rest.split()]
    ]
