"""Causes faults at random under mixed load, and checks the outcome.

The set-ups run side by side, each in a process and a network of its own, and share the faults.
TROUPE_TEST_BUILD names a folder with bin/ and libexec/, which is then used without building.
"""

import argparse
import math
import multiprocessing
import os
import pickle
import resource
import shutil
import signal
import subprocess
import sys
import tempfile
import time
import unittest
from contextlib import ExitStack, closing
from pathlib import Path

from chaos import checker, report
from chaos.site import Site
from chaos.trial import Trial
from harness import namespaces, processes
from harness.board import Board
from harness.case import sandboxes_work
from harness.cluster import Cluster
from harness.paths import BUILD
from harness.postgres import Postgres
from harness.project import Project

SETUPS = ("sqlite", "sqlite-unsandboxed", "postgres", "cluster", "cluster-unsandboxed")


def make_site(setup, scratch, board, stack):
    if setup.startswith("cluster"):
        cluster = Cluster(scratch)
        nodes, postgres = cluster.hosts, stack.enter_context(closing(cluster.postgres))
    else:
        nodes, postgres = [Project(scratch, BUILD)], None
    if setup == "postgres":
        postgres = stack.enter_context(closing(Postgres()))
        nodes[0].use_database(postgres.url())
    for node in [] if setup.endswith("-unsandboxed") else nodes:
        node.use_the_sandbox(board)
    return Site(nodes, postgres)


def keep_the_states(site):
    """The nodes' disks go with this process."""
    for node in site.nodes:
        subprocess.run(["cp", "-a", node.state, node.home.parent / "state"], check=False)


def hold_trial(setup, scratch, seed, faults):
    """Returns the lines of its report, and whether all is well."""
    namespaces.keep_only_loopback()
    processes.adopt_orphans()
    board = Board(scratch / "board")
    with ExitStack() as stack:
        stack.callback(processes.end_descendants)
        site = make_site(setup, scratch, board, stack)
        site.mount_disks()
        stack.callback(site.unmount_disks)
        evidence = Trial(site, board, f"{seed} {setup}").run(faults)
        (scratch / "evidence.pickle").write_bytes(pickle.dumps(evidence))
        if complaints := checker.complaints(evidence):
            keep_the_states(site)
    return report.figures(evidence) + report.judgement(complaints), not complaints


def processor_time():
    users = map(resource.getrusage, (resource.RUSAGE_SELF, resource.RUSAGE_CHILDREN))
    return sum(usage.ru_utime + usage.ru_stime for usage in users)


def run_setup(setup, seed, faults):
    """Runs in a process of its own, and exits with 1 unless the trial passes."""
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    began, scratch = time.monotonic(), Path(tempfile.mkdtemp(prefix="troupe-chaos-")).resolve()
    lines, passed = [], False
    try:
        lines, passed = hold_trial(setup, scratch, seed, faults)
    except unittest.SkipTest as lack:
        lines = [f"  {lack}"]
    finally:
        if passed:
            shutil.rmtree(scratch)
        kept = "" if passed else f"; the logs and the state are kept in {scratch}"
        cost = f"{time.monotonic() - began:.0f} s, with {processor_time():.0f} s of processor time"
        outcome = f"  {'passed' if passed else 'FAILED'} in {cost}{kept}"
        print("\n".join([f"{setup}, seed {seed}", *lines, outcome, ""]), flush=True)
    sys.exit(0 if passed else 1)


def count(text):
    if int(text) < 1:
        raise argparse.ArgumentTypeError("it must be at least 1")
    return int(text)


def main():
    parser = argparse.ArgumentParser("scripts/chaos", description=__doc__)
    parser.add_argument("--seed", type=int, default=1, metavar="N", help="default: 1")
    parser.add_argument(
        "--faults", type=count, default=5000, metavar="N", help="in all; default: 5000"
    )
    parser.add_argument(
        "--setup", choices=SETUPS, action="append", help="may be repeated; default: all"
    )
    options = parser.parse_args()
    setups = options.setup or SETUPS
    if not sandboxes_work():
        sys.exit("bubblewrap is missing, or this machine allows it no namespaces.")
    if os.geteuid() != 0 and any(setup.startswith("cluster") for setup in setups):
        sys.exit("Only root can wire a cluster's networks together. Choose others with --setup.")
    each = math.ceil(options.faults / len(setups))
    trials = [
        multiprocessing.Process(target=run_setup, args=(setup, options.seed, each))
        for setup in setups
    ]
    for trial in trials:
        trial.start()
    for trial in trials:
        trial.join()
    return 1 if any(trial.exitcode for trial in trials) else 0


if __name__ == "__main__":
    sys.exit(main())
