"""Runs Troupe and BullMQ in turns, each time afresh, and prints medians and their ratios."""

import argparse
import json
import os
import random
import shutil
import statistics
import subprocess
import sys
import time
from pathlib import Path

sys.path.insert(0, str(Path(__file__).resolve().parents[1] / "e2e"))

from sides.bubblewrap import Bubblewrap, SameMounts
from sides.bullmq import BullMQ
from sides.common import SECRET, SLOTS, kilobytes, scratch_folder
from sides.troupe import Troupe

from harness.forges.signed import signed
from harness.paths import BUILD


def jobs_a_second(side, _scratch):
    side.jobs_a_second(200)  # This warms up Node's compiler.
    return side.jobs_a_second(2000)


def milliseconds_to_start(side, scratch):
    program = shutil.copy(BUILD / "tests/bench/stamp", scratch)
    os.mkfifo(f"{program}.fifo")
    waits = []
    with os.fdopen(os.open(f"{program}.fifo", os.O_RDWR)) as stamps:
        for _ in range(150):
            submitted = side.submit(program)
            waits.append((int(stamps.readline()) - submitted) / 1e6)
            time.sleep(0.02)  # This lets the side become idle again.
    return statistics.median(waits[50:])


def write_requests(scratch):
    """Writes edits of issues, of 10 to 25 kB, with as many short fields as GitHub's own have."""
    chance = random.Random(1)
    for size in range(10, 26):
        fields = {f"field_{n}_url": chance.randbytes(19).hex() for n in range(size * 1000 // 60)}
        body = json.dumps({"action": "edited", "issue": fields}).encode()
        headers = signed("issues", body, SECRET).headers | {"Content-Length": len(body)}
        head = "".join(f"{name}: {value}\r\n" for name, value in headers.items())
        file = scratch / f"request-{size}"
        file.write_bytes(f"POST /webhooks/github HTTP/1.1\r\nHost: x\r\n{head}\r\n".encode() + body)
        yield file


def deliveries_a_second(side, scratch):
    script = Path(__file__).with_name("deliveries.lua")
    command = ["wrk", "-t1", "-c16", "-s", script, f"http://127.0.0.1:{side.port}"]
    files = list(write_requests(scratch))
    for seconds in (1, 3):  # The first round warms up.
        before = side.stored_deliveries()
        report = subprocess.check_output([*command, f"-d{seconds}s", "--", *files], text=True)
    answered, refused, microseconds = map(int, report.splitlines()[-1].split())
    assert not refused and side.stored_deliveries() - before >= answered, report
    return answered / microseconds * 1e6


def idle_mebibytes(side, _scratch):
    side.jobs_a_second(SLOTS)
    time.sleep(2)
    return sum(kilobytes(pid, "VmRSS") for pid in side.pids) / 1024


def sandboxed_jobs_a_second(side, _scratch):
    side.jobs_a_second(SLOTS)
    return side.jobs_a_second(600)


def sandboxing_troupe(scratch):
    return Troupe(scratch, sandbox="bubblewrap")


ROWS = {
    "jobs": ("No-op jobs a second", jobs_a_second, Troupe, BullMQ),
    "latency": ("Submit to start, ms", milliseconds_to_start, Troupe, BullMQ),
    "deliveries": ("Deliveries a second", deliveries_a_second, Troupe, BullMQ),
    "memory": ("Idle memory, MiB", idle_mebibytes, Troupe, BullMQ),
    "sandbox": ("Sandboxed jobs a second", sandboxed_jobs_a_second, sandboxing_troupe, Bubblewrap),
    "mounts": ("Sandboxed jobs a second", sandboxed_jobs_a_second, sandboxing_troupe, SameMounts),
}


def stolen_seconds():
    """Returns the seconds for which the host of a virtual machine has kept its cores waiting."""
    return int(Path("/proc/stat").read_text().split()[8]) / os.sysconf("SC_CLK_TCK")


def compare(rounds, title, measure, ours, theirs):
    seen = {ours: [], theirs: []}
    began, stolen = time.perf_counter(), stolen_seconds()
    for number in range(rounds):
        for start in (theirs, ours) if number % 2 else (ours, theirs):
            with scratch_folder() as scratch:
                seen[start].append(measure(start(scratch), scratch))
    steal = (stolen_seconds() - stolen) / (time.perf_counter() - began) / os.cpu_count()
    own, other = map(statistics.median, seen.values())
    ratios = [a / b for a, b in zip(*seen.values(), strict=True)]
    print(
        f"{title:24} Troupe {own:7.1f}  {theirs.__name__:>10} {other:7.1f}  {own / other:5.2f} x"
        f"  (rounds: {min(ratios):.2f} to {max(ratios):.2f}; steal {steal:.0%})",
        flush=True,
    )


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rounds", type=int, default=5)
    parser.add_argument("--only", action="append", choices=ROWS)
    options = parser.parse_args()
    for name in options.only or ROWS:
        compare(options.rounds, *ROWS[name])


if __name__ == "__main__":
    main()
