"""Counts the calls that polls of quiet repositories make on a simulated GitHub in the 120
intervals of an hour, and times how soon a comment in an active one starts a run.

TROUPE_TEST_BUILD  the folder that holds bin/ and libexec/ (default: build/)
"""

import argparse
import random
import statistics
import sys
import time
from collections import Counter
from contextlib import closing
from pathlib import Path

sys.path.insert(0, str(Path(__file__).resolve().parents[1] / "e2e"))

from sides.common import scratch_folder

from harness import processes
from harness.forges.case import PHRASE
from harness.forges.github import GitHub
from harness.forges.scripted_jobs import FILES, ON_COMMENT
from harness.paths import BUILD
from harness.project import Project
from harness.waiting import until

INTERVALS, HOURLY_LIMIT, EVENTS = 120, 5000, 10


def count_answers(forge):
    """Returns a Counter of the API's answers from now on, by whether GitHub charges for them."""
    counts, answer = Counter(), forge.answer

    def answer_and_count(request):
        response = answer(request)
        counts["free" if response.status == 304 else "charged"] += not request.is_for_git
        return response

    forge.answer = answer_and_count
    return counts


def start_node(scratch, forge, interval):
    scratch.mkdir()
    project = Project(scratch, BUILD)
    project.env |= forge.environment()
    settings = forge.settings() | {"repos": [f"{forge.owner}/*"], "poll": f"{interval}s"}
    del settings["secret"]
    run = {"driver": "generic-shell", "executable": "/bin/true", "flow": "fix", "publish": "none"}
    project.start_node(forges={"github": settings}, triggers=[{"on": ON_COMMENT, "run": run}])
    return project


def time_to_run(project, forge):
    count, issue = len(project.runs()), forge.open_issue("Start")
    began = time.monotonic()
    forge.comment(issue, PHRASE)
    while len(project.ask("GET", "/v1/runs")[1]) == count:
        assert time.monotonic() < began + 600, "no run starts"
        time.sleep(0.02)
    return time.monotonic() - began


def measure(options):
    interval = options.interval
    with scratch_folder() as scratch, closing(GitHub(scratch / "forge")) as forge:
        forge.create_repository(FILES)
        forge.open_issue("This makes the repository an active one")
        for number in range(options.repositories):
            forge.create_sibling(f"quiet-{number}")
        counts = count_answers(forge)
        project = start_node(scratch / "troupe", forge, interval)
        until(lambda: project.node_log.read_text().count(" polling ") > options.repositories, "all")
        time.sleep(INTERVALS * interval)
        hour = counts.copy()
        waits = []
        for _ in range(EVENTS):
            time.sleep(random.uniform(1, 2) * interval)
            waits.append(time_to_run(project, forge) / interval)
        assert not forge.complaints, forge.complaints
    print(f"In the first {INTERVALS} intervals, with the start: {hour['charged']} charged calls")
    print(f"That is {hour['charged'] / HOURLY_LIMIT:.1%} of the limit; {hour['free']} were free")
    print(f"From a comment to its run: {statistics.median(waits):.2f} intervals at the median")
    print(f"The slowest of {EVENTS}: {max(waits):.2f} intervals")


def main():
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("--repositories", type=int, default=200, help="that are quiet")
    parser.add_argument("--interval", type=int, default=1, help="in seconds; 30 takes an hour")
    processes.adopt_orphans()
    try:
        measure(parser.parse_args())
    finally:
        processes.end_descendants()


if __name__ == "__main__":
    main()
