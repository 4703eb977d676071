"""Measures what a workspace costs in a large repository, on a real Gitea and in a folder.

TROUPE_TEST_BUILD     the folder that holds bin/ and libexec/ (default: build/)
TROUPE_TEST_RELEASED  another build, which is then measured in turns with the first
TROUPE_TEST_GITEA     the folder that holds Gitea, which scripts/bench installs
"""

import argparse
import os
import resource
import statistics
import subprocess
import sys
import time
from collections import defaultdict
from contextlib import closing
from pathlib import Path

sys.path.insert(0, str(Path(__file__).resolve().parents[1] / "e2e"))

from sides.common import kilobytes, scratch_folder
from sides.repositories import generate

from harness import processes
from harness.forges.case import PHRASE
from harness.forges.git import ENVIRONMENT
from harness.forges.gitea import Gitea
from harness.forges.scripted_jobs import ON_COMMENT
from harness.paths import BUILD, RELEASED
from harness.ports import free_port
from harness.project import Project, has_settled
from harness.repository import git

BUILDS = {"this build": BUILD} | ({"released": Path(RELEASED).resolve()} if RELEASED else {})
EDIT = 'echo "$PF_TASK_ID" >>README'
TICKS = os.sysconf("SC_CLK_TCK")


def add_ignored_files(folder, count):
    for number in range(count):
        package = folder / f"node_modules/package{number // 50}"
        package.mkdir(parents=True, exist_ok=True)
        (package / f"file{number}.js").write_text(f"export default {number};\n")


def cpu_of_children():
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    return usage.ru_utime + usage.ru_stime


def stat_fields(pid):
    """Returns the fields of /proc/PID/stat from the state on."""
    return Path(f"/proc/{pid}/stat").read_bytes().rpartition(b")")[2].split()


def cpu_of(pid):
    """Counts the process and the children that it has waited for."""
    return sum(map(int, stat_fields(pid)[11:15])) / TICKS


class Node:
    def __init__(self, scratch, build):
        scratch.mkdir()
        self.project = Project(scratch, build)
        del self.project.settings["sandbox"]
        self.project.configure()

    def mebibytes(self):
        return kilobytes(self.project.node.pid, "VmRSS") / 1024

    def newest(self):
        return next(iter(self.project.ask("GET", "/v1/runs?limit=1")[1]), {"id": None})

    def await_quiet(self):
        """Waits until the node has stopped tidying up, so that this work is counted too."""
        node, deadline, earlier = self.project.node.pid, time.monotonic() + 600, None
        while (now := cpu_of(node)) != earlier or processes.descendants(node):
            assert time.monotonic() < deadline, "the node does not come to rest"
            earlier = now
            time.sleep(0.3)

    def measure(self, start, outcome):
        """Returns the wall time and the CPU time of the run that `start` causes. Keepers detach
        from the node and become children of this process, which waits for them to count them."""
        node, earlier = self.project.node.pid, self.newest()["id"]
        self.await_quiet()
        began, cpu = time.monotonic(), cpu_of(node) + cpu_of_children()
        start()
        while (record := self.newest())["id"] == earlier or not has_settled(record):
            assert time.monotonic() < began + 600, "the run does not end"
            time.sleep(0.02)
        wall = time.monotonic() - began
        assert (record["state"], record["changes"]["state"]) == ("completed", outcome), record
        self.await_quiet()
        processes.reap([attempt["keeperPid"] for attempt in record["attempts"]])
        while os.waitpid(-1, os.WNOHANG)[0]:
            pass
        return wall, cpu_of(node) + cpu_of_children() - cpu


class ForgeNode(Node):
    def __init__(self, scratch, build, forge):
        super().__init__(scratch, build)
        self.forge, self.listen = forge, f"127.0.0.1:{free_port()}"
        agent = self.project.write("agent.sh", f"#!/bin/sh\n{EDIT}\n")
        agent.chmod(0o755)
        run = {"kind": forge.kind, "driver": "generic-shell", "executable": str(agent)}
        self.project.env |= forge.environment()
        self.project.start_node(
            listen=self.listen,
            forges={forge.kind: forge.settings()},
            triggers=[{"on": ON_COMMENT, "run": run | {"flow": "fix"}}],
        )

    def run(self):
        self.forge.webhook_url = f"http://{self.listen}/webhooks/{self.forge.kind}"
        issue = self.forge.open_issue("Change a line")
        return self.measure(lambda: self.forge.comment(issue, PHRASE), "published")


class FolderNode(Node):
    def __init__(self, scratch, build, folder):
        super().__init__(scratch, build)
        self.keys = {"driver": "generic-shell", "executable": "/bin/sh", "task": EDIT}
        self.keys["folder"] = str(folder)
        self.project.start_node()

    def run(self):
        return self.measure(lambda: self.project.submit(self.keys), "applied")


def clone(forge, target):
    """Gitea's share is not counted, here or for the node."""
    began, cpu = time.monotonic(), cpu_of_children()
    command = ["git", "clone", "--quiet", "--depth", "1", forge.push_url(), target]
    subprocess.run(command, env=ENVIRONMENT, check=True)
    return time.monotonic() - began, cpu_of_children() - cpu


def in_turns(title, sides, rounds):
    """Prints the medians, without each side's first run, and returns those of the CPU time."""
    print(f"{title}: medians of {rounds} rounds", flush=True)
    first = {name: side() for name, side in sides.items()}
    results = defaultdict(list)
    for number in range(rounds):
        for name in list(sides)[:: -1 if number % 2 else 1]:
            results[name].append(sides[name]())
    medians = {}
    for name in sides:
        walls, cpus = zip(*results[name], strict=True)
        medians[name] = statistics.median(cpus)
        print(
            f"  {name:20} {statistics.median(walls):6.2f} s wall {medians[name]:6.2f} s CPU"
            f" ({min(cpus):.2f} to {max(cpus):.2f}; the first time {first[name][1]:.2f})",
            flush=True,
        )
    return medians


def on_a_forge(options):
    with scratch_folder() as scratch, closing(Gitea(scratch / "forge")) as forge:
        forge.import_repository(generate(scratch / "source", options.files))
        nodes = {name: ForgeNode(scratch / name, build, forge) for name, build in BUILDS.items()}
        targets = (scratch / f"clone{number}" for number in range(options.rounds + 1))
        sides = {name: node.run for name, node in nodes.items()}
        sides["git clone --depth 1"] = lambda: clone(forge, next(targets))
        cpu = in_turns(f"A forge run on {options.files:,} files", sides, options.rounds)
        for name in nodes:
            print(f"  {name} takes {cpu[name] / cpu['git clone --depth 1']:.2f} of a clone's CPU")


def in_a_folder(options):
    with scratch_folder() as scratch:
        folder, ignored = scratch / "folder", 2 * options.files
        git(scratch, "clone", "--quiet", generate(scratch / "source", options.files).folder, folder)
        add_ignored_files(folder, ignored)
        git(folder, "status")  # A user's index is up to date.
        nodes = {name: FolderNode(scratch / name, build, folder) for name, build in BUILDS.items()}
        sides = {name: node.run for name, node in nodes.items()}
        title = f"A folder run on {options.files:,} files and {ignored:,} ignored ones"
        idle = {name: node.mebibytes() for name, node in nodes.items()}
        in_turns(title, sides, options.rounds)
        for name, node in nodes.items():
            print(f"  {name} has {node.mebibytes():.0f} MiB afterwards, and had {idle[name]:.0f}")
        groups = set(os.getgroups() if os.geteuid() else [1]) - {os.getegid()}
        if not groups:
            print("This user is in no second group, so the last case is left out.")
            return
        os.chown(folder / "src/0/0/file0.c", -1, min(groups))
        in_turns("The same with one file of another group", sides, options.rounds)


def main():
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("--files", type=int, default=50_000, help="twice as many are ignored")
    parser.add_argument("--rounds", type=int, default=5)
    parser.add_argument("--only", choices=["forge", "folder"])
    options = parser.parse_args()
    for name, measure in {"forge": on_a_forge, "folder": in_a_folder}.items():
        if options.only in (None, name):
            measure(options)


if __name__ == "__main__":
    main()
