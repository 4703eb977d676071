"""Kills nodes, keepers, workers and actors at random under mixed load, and checks the outcome.

On each engine, half of the kills go to a node with a sandbox, and half to one without.
TROUPE_TEST_BUILD names a folder with bin/ and libexec/, which is then used without building.
"""

import argparse
import shutil
import sys
import tempfile
import time
import unittest
from collections import Counter
from contextlib import ExitStack, closing
from pathlib import Path

from chaos import checker
from chaos.trial import Trial
from harness import namespaces, processes
from harness.board import Board
from harness.case import sandboxes_work
from harness.paths import BUILD
from harness.postgres import Postgres
from harness.project import Project

ENGINES = ("sqlite", "postgres")
MAX_COMPLAINTS = 10  # At most this many are printed for one check.


def hold_trial(scratch, engine, sandboxed, seed, kills):
    troupe, board = Project(scratch, BUILD), Board(scratch / "board")
    if sandboxed:
        troupe.use_the_sandbox(board)
    with ExitStack() as stack:
        stack.callback(processes.end_descendants)
        if engine == "postgres":
            troupe.use_database(stack.enter_context(closing(Postgres())).url())
        return Trial(troupe, board, seed).run(kills)


def tally(things):
    counts = Counter(things).most_common()
    return f"{sum(n for _, n in counts)}: " + ", ".join(f"{n} {thing}" for thing, n in counts)


def report(evidence):
    """Returns whether all is well."""
    acknowledged = evidence.acknowledged
    rows = {
        "killed": tally(kill.victim for kill in evidence.kills),
        "acknowledged": f"{len(acknowledged.runs)} runs, {len(acknowledged.execs)} execs, "
        f"{len(acknowledged.deliveries)} deliveries",
        "jobs logged": tally(note.value for note in evidence.notes if note.event == "start"),
        "attempts": tally(it["state"] for it in checker.attempts_of(evidence).values()),
        "execs": tally(result.get("state") for result in evidence.execs.values()),
        "changes": tally(run["changes"]["state"] for run in evidence.runs.values()),
        "adoptions": checker.adoptions(evidence),
    }
    for name, row in rows.items():
        print(f"  {name:13} {row}")
    complaints = checker.complaints(evidence)
    for check in checker.CHECKS:
        found = complaints.get(check, [])
        print(
            f"  {f'FAILED {len(found)}' if found else 'ok':13} {check.__name__.replace('_', ' ')}"
        )
        for complaint in found[:MAX_COMPLAINTS]:
            print(f"{'':18}{complaint}")
    return not complaints


def passes(engine, sandboxed, seed, kills):
    print(f"{engine}, sandbox: {'bubblewrap' if sandboxed else 'none'}, seed {seed}")
    began, scratch = time.monotonic(), Path(tempfile.mkdtemp(prefix="troupe-chaos-")).resolve()
    passed = False
    try:
        passed = report(hold_trial(scratch, engine, sandboxed, f"{seed} {sandboxed}", kills))
    finally:
        if passed:
            shutil.rmtree(scratch)
        kept = "" if passed else f"; the logs and the state are kept in {scratch}"
        print(f"  {'passed' if passed else 'FAILED'} in {time.monotonic() - began:.0f} s{kept}\n")
    return passed


def count(text):
    if int(text) < 1:
        raise argparse.ArgumentTypeError("it must be at least 1")
    return int(text)


def main():
    parser = argparse.ArgumentParser("scripts/chaos", description=__doc__)
    parser.add_argument("--seed", type=int, default=1, metavar="N", help="default: 1")
    parser.add_argument(
        "--kills", type=count, default=1000, metavar="N", help="on each engine; default: 1000"
    )
    parser.add_argument("--engine", choices=ENGINES, help="default: both")
    options = parser.parse_args()
    sys.stdout.reconfigure(line_buffering=True)
    namespaces.keep_only_loopback()
    if not sandboxes_work():
        sys.exit("bubblewrap is missing, or this machine allows it no namespaces.")
    processes.adopt_orphans()
    outcomes = [
        passes(engine, sandboxed, options.seed, (options.kills + sandboxed) // 2)
        for engine in ([options.engine] if options.engine else ENGINES)
        for sandboxed in (True, False)
    ]
    return 0 if all(outcomes) else 1


if __name__ == "__main__":
    try:
        sys.exit(main())
    except unittest.SkipTest as lack:
        sys.exit(str(lack))
