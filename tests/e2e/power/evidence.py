"""Holds what a trial has seen, for the checker to judge."""

from collections import Counter
from dataclasses import dataclass, field


@dataclass
class Evidence:
    # These five are what the node has acknowledged or shown, at any time before a cut.
    orders: dict = field(default_factory=dict)  # This maps a run's id to the children it asks for.
    exec_names: set = field(default_factory=set)
    delivery_ids: set = field(default_factory=set)
    verdicts: dict = field(default_factory=dict)
    exec_results: dict = field(default_factory=dict)

    # These are read at the end.
    runs: dict = field(default_factory=dict)
    reports: dict = field(default_factory=dict)
    execs: dict = field(default_factory=dict)
    deliveries: list = field(default_factory=list)
    issues: list = field(default_factory=list)
    pulls: list = field(default_factory=list)  # Each is a branch, and the files on it.
    notes: list = field(default_factory=list)
    node_log: str = ""
    store_check: list = field(default_factory=list)

    # These are noted as they happen.
    wrong_folders: list = field(default_factory=list)
    mishaps: list = field(default_factory=list)
    counts: Counter = field(default_factory=Counter)

    def family(self, root):
        return [run for run in self.runs.values() if run["root"] == root]

    def noted(self, event, job):
        return [value for by, noted, value in self.notes if (by, noted) == (job, event)]
