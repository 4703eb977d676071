"""Puts many runs through one node with a short retention, and checks that the node stays its size.

Most runs do nothing. Some are retried, chain, are reviewed or change a folder, and execs come
between them. Each sample is taken at rest, once retention has removed the runs so far.
"""

import argparse
import itertools
import re
import statistics
import sys
import time
from collections import Counter
from pathlib import Path

sys.path.insert(0, str(Path(__file__).resolve().parents[1] / "e2e"))

from sides.common import kilobytes, scratch_folder

from harness.api import Connection
from harness.family import declare, open_flow, request
from harness.paths import BUILD
from harness.project import Project
from harness.waiting import until

SAMPLES, BATCH = 20, 100
# Each measure may grow by this much. 1 MiB is 26 bytes for each of the last 40,000 of 50,000 runs.
ALLOWANCES = {"memory KiB": 1024, "descriptors": 0, "threads": 0, "actors": 0, "disk KiB": 1024}


class Soak:
    def __init__(self, scratch, sandbox):
        self.troupe = Project(scratch, BUILD)
        self._keys = itertools.count()
        open_flow(self.troupe, "next", "true", under="skills")
        review = {"text": """echo '{"blockers": []}' >"$TROUPE_REPORT_PATH" """}
        self.troupe.start_node(
            sandbox=sandbox,
            retention="2s",
            defaults={"driver": "generic-shell", "executable": "/bin/sh"},
            loop={"prompts": {"qa": review, "ux": review}},
            exec={"policy": "allow"},
        )
        # One connection is kept, or the count of descriptors would vary.
        self._connection = Connection(self.troupe.state)
        self._special = [
            {"task": "exit 3", "attempts": 2, "retryDelay": "0s"},
            {"task": request("next"), "skillsDir": "skills"},
            {"task": declare("ui-flow")},
            {"task": "date +%N >stamp", "folder": str(self.troupe.folder("workspace"))},
        ]

    def _ask(self, method, path, body=None):
        status, answer = self._connection.ask(method, path, body)
        assert status < 300, f"{path}: {answer}"
        return answer

    def _stored(self):
        return self._ask("GET", "/v1/status")["runs"]

    def work(self, batches):
        for _ in range(batches):
            until(lambda: self._stored()["queued"] < BATCH, "the queue to move")
            runs = self._special + [{"task": "true"}] * (BATCH - len(self._special))
            self._ask("POST", "/v1/runs", [run | {"key": str(next(self._keys))} for run in runs])
            self._ask("POST", "/v1/execs", {"argv": ["true"]})

    def rest(self):
        def is_empty():
            folders = [*self.troupe.state.glob("attempts/*"), *self.troupe.state.glob("execs/*")]
            return not folders and not any(self._stored().values())

        until(is_empty, "retention to remove every run")

    def sample(self):
        pid = self.troupe.node.pid
        process = Path(f"/proc/{pid}")
        return {
            "memory KiB": kilobytes(pid, "RssAnon"),  # Code pages come and go with the cache.
            "descriptors": len(list((process / "fd").iterdir())),
            "threads": len(list((process / "task").iterdir())),
            "actors": len(self._ask("GET", "/v1/actors")),
            "disk KiB": sum(file.lstat().st_blocks for file in self.troupe.state.rglob("*")) // 2,
        }

    def check_ends(self, batches):
        """Runs that were refused, say, would prove nothing."""
        log = self.troupe.node_log.read_text()
        ends = Counter(re.findall(r" ended run=\S+ .*?state=(\S+)", log))
        # In a batch one run fails, and a child and two passes are added.
        assert ends == {"completed": batches * (BATCH + 2), "failed": batches}, ends


def print_row(cells):
    print("".join(f"{cell:>13}" for cell in cells), flush=True)


def take_samples(soak, batches):
    """Takes each sample after that many more batches."""
    began, samples = time.monotonic(), []
    print_row(["runs", "seconds", *ALLOWANCES])
    for number in range(1, SAMPLES + 1):
        soak.work(batches)
        soak.rest()
        samples.append(soak.sample())
        runs = number * batches * BATCH
        print_row([runs, round(time.monotonic() - began), *samples[-1].values()])
    return samples


def is_flat(samples, name):
    """The first fifth of the runs may fill caches and pools. The last fifth is held against it."""
    values, fifth = [sample[name] for sample in samples], len(samples) // 5
    early, late = max(values[:fifth]), statistics.median_low(values[-fifth:])
    flat = late - early <= ALLOWANCES[name]
    print(f"{name}: {early} early, {late} late: {'flat' if flat else 'GROWS'}")
    return flat


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--runs", type=int, default=50_000, help="default: 50000")
    parser.add_argument("--sandbox", choices=["none", "bubblewrap"], default="none")
    options = parser.parse_args()
    batches = max(1, round(options.runs / SAMPLES / BATCH))
    with scratch_folder() as scratch:
        soak = Soak(scratch, options.sandbox)
        samples = take_samples(soak, batches)
        soak.check_ends(SAMPLES * batches)
    verdicts = [is_flat(samples, name) for name in ALLOWANCES]
    return 0 if all(verdicts) else 1


if __name__ == "__main__":
    sys.exit(main())
