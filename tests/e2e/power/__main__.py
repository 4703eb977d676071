"""Cuts the power of a busy node at random, boots it again, and checks what became of the work.

Each trial begins on empty disks, and has up to 25 cuts. Trials take turns between one file system
and two. TROUPE_TEST_BUILD names a folder with bin/ and libexec/, which is then used without
building.
"""

import argparse
import shutil
import sys
import tempfile
import time
import unittest
from collections import Counter
from pathlib import Path

from harness import namespaces, processes
from harness.board import Board
from harness.case import sandboxes_work
from harness.paths import BUILD
from harness.project import Project
from power import checker
from power.machine import SYNCS
from power.trial import new_trial

CUTS_PER_TRIAL = 25
MAX_COMPLAINTS = 5  # At most this many are printed for one check.


def passes(seed, disks, cuts, without, totals):
    began, scratch = time.monotonic(), Path(tempfile.mkdtemp(prefix="troupe-power-")).resolve()
    troupe, board = Project(scratch, BUILD), Board(scratch / "board")
    troupe.use_the_sandbox(board)
    try:
        with new_trial(troupe, board, seed, disks, without) as trial:
            seen = trial.run(trial.random_moments(cuts))
    except unittest.SkipTest:
        shutil.rmtree(scratch)
        raise
    totals.update(checker.figures(seen))
    complaints = checker.complaints(seen)
    print(
        f"{'FAILED' if complaints else 'passed'}: seed {seed}, {seen.counts['cuts']} cuts on "
        f"{'one disk' if disks == 1 else 'two disks'}, in {time.monotonic() - began:.0f} s"
    )
    for check, found in complaints.items():
        print(f"  {check.replace('_', ' ')}: {len(found)}")
        for complaint in found[:MAX_COMPLAINTS]:
            print(f"    {complaint}")
    if complaints:
        print(f"  The logs and the disks' images are kept in {scratch}")
    else:
        shutil.rmtree(scratch)
    return not complaints


def main():
    parser = argparse.ArgumentParser("scripts/power-loss", description=__doc__)
    parser.add_argument("--seed", type=int, default=1, metavar="N", help="of the first trial")
    parser.add_argument("--cuts", type=int, default=200, metavar="N", help="default: 200")
    parser.add_argument("--without", choices=SYNCS, help="skip these syncs, which has to fail")
    options = parser.parse_args()
    if options.cuts < 1:
        parser.error("--cuts must be at least 1")
    sys.stdout.reconfigure(line_buffering=True)
    namespaces.keep_only_loopback()
    if not sandboxes_work():
        sys.exit("bubblewrap is missing, or this machine allows it no namespaces.")
    processes.adopt_orphans()
    totals = Counter()
    outcomes = [
        passes(seed, 2 - seed % 2, min(left, CUTS_PER_TRIAL), options.without, totals)
        for seed, left in enumerate(range(options.cuts, 0, -CUTS_PER_TRIAL), options.seed)
    ]
    for name, count in totals.items():
        print(f"{count:7} {name}")
    if all(outcomes) and not all(totals.values()):
        sys.exit("Some of that never happened, so it was not checked. Use more cuts.")
    return 0 if all(outcomes) else 1


if __name__ == "__main__":
    try:
        sys.exit(main())
    except unittest.SkipTest as lack:
        sys.exit(str(lack))
