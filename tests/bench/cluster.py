"""Measures how a cluster scales with jobs that sleep, and what a job costs PostgreSQL.

It needs root, since each node has a network namespace of its own.
"""

import argparse
import os
import statistics
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from pathlib import Path

sys.path.insert(0, str(Path(__file__).resolve().parents[1] / "e2e"))

from sides.common import processor_seconds, scratch_folder

from harness import namespaces
from harness.cluster import Cluster

SLOTS, NODES = 4, 30


def finish(cluster, jobs, seconds):
    """Returns jobs a second, and for each job PostgreSQL's processor time in ms and the turns."""
    first, postgres = cluster.hosts[0], cluster.postgres

    def meters():
        turns = int(postgres.query("SELECT last_value FROM turns"))
        return time.perf_counter(), processor_seconds(postgres.process.pid), turns

    wanted = first.status()["runs"]["completed"] + jobs
    job = {"driver": "generic-shell", "executable": "/bin/sh", "task": f"sleep {seconds}"}
    before = meters()
    first.ask("POST", "/v1/runs", [job] * jobs)
    time.sleep(seconds)
    while first.ask("GET", "/v1/status")[1]["runs"]["completed"] < wanted:
        time.sleep(0.1)
    wall, processor, turns = (now - then for now, then in zip(meters(), before, strict=True))
    return jobs / wall, 1000 * processor / jobs, turns / jobs


def use(cluster, count):
    for host in cluster.hosts[count:]:
        if host.node and host.node.poll() is None:
            host.stop_node()
    down = [host for host in cluster.hosts[:count] if not host.node or host.node.poll() is not None]
    with ThreadPoolExecutor() as pool:
        list(pool.map(lambda host: host.start_node(concurrency=SLOTS), down))


def measure(cluster, rounds):
    rates = {1: [], 3: []}
    for _ in range(rounds):
        for count, seen in rates.items():
            use(cluster, count)
            seen.append(finish(cluster, 10 * SLOTS * count, 1)[0])
    one, three = map(statistics.median, rates.values())
    print(f"jobs of 1 s: {one:.2f} a second on one node, {three:.2f} on three: {three / one:.2f} x")
    for count in (1, 3, len(cluster.hosts)):
        use(cluster, count)
        finish(cluster, 100, 0)  # This round prepares the statements.
        rate, processor, turns = finish(cluster, 1000, 0)
        print(
            f"{count:2} nodes, no-op jobs: {rate:.0f} a second; each takes {turns:.1f} turns and"
            f" {processor:.1f} ms of PostgreSQL's processor time"
        )
        idle(cluster, count)


def idle(cluster, count):
    """The nodes cost something at rest too, which is not put down to the jobs."""
    pid, seconds = cluster.postgres.process.pid, 12  # Each node renews its lease twice.
    before = processor_seconds(pid)
    time.sleep(seconds)
    rest = (processor_seconds(pid) - before) / seconds
    print(f"{count:2} nodes at rest: {1000 * rest:.1f} ms a second")
    for title, command in (("takes it", ["drain", "--undo"]), ("is drained", ["drain"])):
        if count > 1 or title == "takes it":
            cluster.hosts[0].call(*command)
            rounds = [finish(cluster, 1, 0.1) for _ in range(40)]
            cost = statistics.mean(spent - 1000 * rest / rate for rate, spent, _ in rounds)
            print(f"{count:2} nodes, one job at a time, to a node that {title}: {cost:.1f} ms each")
    cluster.hosts[0].call("drain", "--undo")


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rounds", type=int, default=3)
    rounds = parser.parse_args().rounds
    if os.geteuid() != 0:
        sys.exit("This needs root.")
    namespaces.keep_only_loopback()
    with scratch_folder() as scratch:
        cluster = Cluster(scratch, [f"node-{number}" for number in range(NODES)], 5 * NODES)
        with closing(cluster.postgres):
            measure(cluster, rounds)


if __name__ == "__main__":
    main()
