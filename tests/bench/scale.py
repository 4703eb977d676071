"""Measures an idle node, 200 live workers, and a store of a million runs against an empty one."""

import argparse
import os
import sqlite3
import statistics
import sys
import time
from contextlib import closing, suppress
from pathlib import Path

sys.path.insert(0, str(Path(__file__).resolve().parents[1] / "e2e"))

from sides.common import kilobytes, scratch_folder
from sides.troupe import NO_OP, Troupe

from harness import processes
from harness.waiting import until

WORKERS = 200
JOBS = 2000


def seconds_of(action):
    began = time.perf_counter()
    action()
    return time.perf_counter() - began


def start(side):
    """Returns as soon as the node answers."""
    side.project.spawn_node()
    while side.project.node.poll() is None:
        with suppress(OSError):
            return side.runs()
        time.sleep(0.001)
    sys.exit(side.project.node_log.read_text())


def idle(scratch):
    side = Troupe(scratch)
    side.jobs_a_second(4)
    threads = list(Path(f"/proc/{side.pids[0]}").glob("task/*/schedstat"))

    def busy_seconds():
        return sum(int(file.read_text().split()[0]) for file in threads) / 1e9

    before = busy_seconds()
    time.sleep(30)
    print(f"An idle node uses {(busy_seconds() - before) / 30:.4%} of a core")


def crowd(scratch, rounds):
    side = Troupe(scratch, slots=WORKERS)
    project = side.project
    sleeper = NO_OP | {"executable": "/bin/sh", "task": "exec sleep 600"}
    project.ask("POST", "/v1/runs", [sleeper] * WORKERS)

    def count(event):
        return project.query(f"SELECT COUNT(*) FROM journal WHERE kind = '{event}'")[0][0]

    def adopt():
        wanted = count("adopted") + WORKERS
        start(side)
        while count("adopted") < wanted:
            time.sleep(0.005)

    until(lambda: count("started") == WORKERS, "the workers to start")
    keepers = [pid for (pid,) in project.query("SELECT keeper_pid FROM attempts")]
    own, resident = (max(kilobytes(pid, key) for pid in keepers) for key in ("RssAnon", "VmRSS"))
    print(f"A keeper has {own} kB of its own, and {resident} kB with the code that all share")
    times = []
    for _ in range(rounds):
        project.kill_node()
        times.append(seconds_of(adopt))
    assert all(map(processes.alive, keepers))
    print(f"A node starts and adopts {WORKERS} workers in {statistics.median(times):.2f} s")


def copy_run(database, run, count):
    """Stores the run `count` times more, with all its rows, each time under a random id."""
    database.execute("CREATE TEMP TABLE copies (copy TEXT)")
    database.executemany(
        "INSERT INTO copies VALUES (?)", ((os.urandom(8).hex(),) for _ in range(count))
    )
    for table in ("runs", "run_specs", "attempts", "journal"):
        names = [row[1] for row in database.execute(f"PRAGMA table_info({table})")]
        ids = {"id": "copy", "root_id": "copy", "run_id": "copy", "seq": "NULL"}
        values = ", ".join(ids.get(name, name) for name in names)
        key = "id" if table == "runs" else "run_id"
        source = f"copies CROSS JOIN (SELECT * FROM {table} WHERE {key} = ?)"
        database.execute(f"INSERT INTO {table} SELECT {values} FROM {source}", [run])
    state = "(SELECT state FROM runs WHERE id = ?)"
    database.execute(f"UPDATE run_counts SET total = total + ? WHERE state = {state}", [count, run])
    ids = [copy for (copy,) in database.execute("SELECT copy FROM copies")]
    database.execute("DROP TABLE copies")
    return ids


def name_folders(attempts, ids):
    """Links stand in for the attempts' folders: a launch meets only the size of their parent."""
    for number, run in enumerate(ids):
        if number % 50_000 == 0:  # A file can have only so many links.
            original = attempts / f"{run}-1"
            original.touch()
        else:
            os.link(original, attempts / f"{run}-1")


def prepare(scratch, finished, queued):
    """Returns a side whose node is paused and stopped."""
    side = Troupe(scratch)
    project = side.project
    ended = project.run(NO_OP)["id"]
    project.call("pause")
    waiting = project.submit(NO_OP)
    project.stop_node()
    with closing(sqlite3.connect(project.state / "troupe.db")) as database, database:
        database.execute("PRAGMA cache_size = -2000000")
        name_folders(project.state / "attempts", copy_run(database, ended, finished))
        copy_run(database, waiting, queued)
    return side


def use_store(side):
    project = side.project
    start_up = seconds_of(lambda: start(side))
    listing = statistics.median(seconds_of(lambda: project.call("runs")) for _ in range(9))
    work = seconds_of(lambda: (project.ask("POST", "/v1/resume"), side.jobs_a_second(JOBS)))
    project.call("pause")
    until(lambda: side.runs()["running"] == 0, "the last jobs to end")
    project.stop_node()
    os.sync()
    return {"start-up": start_up, "troupe runs": listing, f"{JOBS} jobs": work}


def full_store(scratch, rounds):
    sides = []
    # Even the empty store has enough to fill the list of runs.
    for name, finished, queued in (("empty", 50, 0), ("full", 1_000_000, 100_000)):
        (scratch / name).mkdir()
        sides.append(prepare(scratch / name, finished, queued))
    os.sync()
    seen = [[use_store(side) for side in sides] for _ in range(rounds)]
    for measure in seen[0][0]:
        empty, full = (statistics.median(pair[at][measure] for pair in seen) for at in (0, 1))
        print(f"{measure:12} {empty:6.3f} s empty, {full:6.3f} s full: {full / empty:.2f} x")


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rounds", type=int, default=5)
    rounds = parser.parse_args().rounds
    with scratch_folder() as scratch:
        idle(scratch)
    with scratch_folder() as scratch:
        crowd(scratch, rounds)
    with scratch_folder() as scratch:
        full_store(scratch, rounds)


if __name__ == "__main__":
    main()
