"""Runs the end-to-end tests side by side, each in a process of its own.

TROUPE_TEST_BUILD   the folder that holds bin/ and libexec/ (default: build/)
TROUPE_TEST_PI      the folder that holds pi and node, which scripts/test installs
TROUPE_TEST_CLAUDE_CODE, TROUPE_TEST_CODEX  likewise for claude and codex
TROUPE_TEST_MCP     the folder that holds the MCP SDK, which it installs too
TROUPE_TEST_PROMETHEUS  the folder that holds promtool, likewise
TROUPE_TEST_GITEA   the folder that holds Gitea and its prepared database, likewise
TROUPE_TEST_WEBHOOKS  the folder that holds GitHub's example payloads, likewise
TROUPE_TEST_GITHUB_API  the folder that holds GitHub's API description, likewise
TROUPE_TEST_IMAGES  the folder that holds the container images, which it makes
TROUPE_TEST_RELEASED  the build of the last release, which scripts/test --all makes
TROUPE_TEST_MAVEN, TROUPE_TEST_GRADLE  the folders that hold mvn 3.9 and gradle, which it installs
TROUPE_TEST_SEED    the seed of the tests that kill at random or run random scripts
TROUPE_TEST_SCRIPT  the number of the one random script to run
"""

import argparse
import multiprocessing
import os
import signal
import sys
import time
import unittest
from collections import Counter
from pathlib import Path
from xml.etree import ElementTree

from harness import processes


def flatten(suite):
    for item in suite:
        yield from flatten(item) if isinstance(item, unittest.TestSuite) else [item]


def discover(patterns, with_long):
    loader = unittest.TestLoader()
    loader.testNamePatterns = [f"*{pattern}*" for pattern in patterns] or None
    tests = list(flatten(loader.discover(str(Path(__file__).parent))))
    if loader.errors:
        sys.exit("\n".join(loader.errors))
    return [test.id() for test in tests if with_long or not test.long]


def run_one(name):
    """Returns the test's outcome, and what to print about it."""
    began = time.monotonic()
    result = unittest.TestResult()
    (test,) = unittest.defaultTestLoader.loadTestsFromName(name)
    test.run(result)
    outcome, details = "passed", []
    if problems := result.errors + result.failures:
        outcome, details = "failed", [f"{part}\n{trace}" for part, trace in problems]
        details += [f"    node: {line}" for line in test.node_said]
    elif result.skipped:
        outcome, details = skip_outcome(), [f"    skipped: {why}" for _, why in result.skipped]
    return outcome, "\n".join([f"{outcome:7} {name} ({time.monotonic() - began:.1f}s)", *details])


def skip_outcome():
    return "failed" if os.environ.get("CI") == "true" else "skipped"


def junit_outcomes(file):
    for case in ElementTree.parse(file).iter("testcase"):
        skipped = case.find("skipped")
        if skipped is not None and skipped.get("message", "").startswith("SKIP"):
            yield skip_outcome()
        else:
            yield "passed" if case.get("status") == "run" else "failed"


def main():
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("patterns", nargs="*", help="run only tests with one of these in the name")
    parser.add_argument("--all", action="store_true", help="run the long tests too")
    # The tests spend most of their time waiting.
    parser.add_argument("--jobs", type=int, default=2 * len(os.sched_getaffinity(0)))
    parser.add_argument("--add-junit", metavar="FILE", help="count CTest's results in the total")
    options = parser.parse_args()

    names = discover(options.patterns, options.all)
    if not names:
        sys.exit("No test matches.")
    tally = Counter(junit_outcomes(options.add_junit) if options.add_junit else [])
    # A shell starts background jobs with it ignored, which the tests of Ctrl-C would inherit.
    signal.signal(signal.SIGINT, signal.default_int_handler)
    processes.adopt_orphans()
    try:
        with multiprocessing.get_context("fork").Pool(options.jobs, maxtasksperchild=1) as pool:
            for outcome, text in pool.imap_unordered(run_one, names):
                tally[outcome] += 1
                print(text, flush=True)
    finally:
        processes.end_descendants()  # These are left by tests that were interrupted.
    print(f"{tally['passed']} passed, {tally['failed']} failed, {tally['skipped']} skipped")
    return 1 if tally["failed"] else 0


if __name__ == "__main__":
    sys.exit(main())
