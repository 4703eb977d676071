"""Measures how soon a job starts on a kept set-up layer, against a clone and an install.

TROUPE_TEST_BUILD  the folder that holds bin/ and libexec/ (default: build/)
TROUPE_TEST_GITEA  the folder that holds Gitea, which scripts/bench installs
"""

import argparse
import os
import shutil
import statistics
import subprocess
import sys
import time
from contextlib import closing
from pathlib import Path

sys.path.insert(0, str(Path(__file__).resolve().parents[1] / "e2e"))

from sides.common import scratch_folder

from harness import processes
from harness.forges.case import PHRASE
from harness.forges.git import ENVIRONMENT
from harness.forges.gitea import Gitea
from harness.forges.scripted_jobs import FILES, ON_COMMENT
from harness.package_site import PackageSite
from harness.paths import BUILD
from harness.ports import free_port
from harness.project import Project, has_settled
from harness.registries import npm_project

AGENT = '#!/bin/sh\ndate +%s.%N >"$TROUPE_REPORT_PATH"\ntest -f node_modules/package0/file0.js\n'


def source_files(prefix, count):
    """Returns files of about 4 kB, which is the mean in a real node_modules."""
    lines = "".join(f"export const value{line} = {line * 7919 % 9973};\n" for line in range(140))
    return {f"{prefix}file{number}.js": f"// {number}\n{lines}" for number in range(count)}


class TroupeSide:
    def __init__(self, scratch, forge, site):
        scratch.mkdir()
        self.forge, self.project = forge, Project(scratch, BUILD)
        listen = f"127.0.0.1:{free_port()}"
        agent = self.project.write("agent.sh", AGENT)
        agent.chmod(0o755)
        run = {"driver": "generic-shell", "executable": str(agent), "flow": "fix"}
        run["setup"] = {"run": "auto", "network": [f"127.0.0.1:{site.server_port}"]}
        del self.project.settings["sandbox"]
        self.project.env |= forge.environment()
        self.project.env["PATH"] += f":{Path(shutil.which('npm')).parent}"
        triggers = [{"on": ON_COMMENT, "run": run}]
        self.project.start_node(
            listen=listen, forges={forge.kind: forge.settings()}, triggers=triggers
        )
        forge.webhook_url = f"http://{listen}/webhooks/{forge.kind}"
        self.count, self.delivered_at = 0, None
        deliver = forge.deliver

        def deliver_and_note(delivery):
            self.delivered_at = time.time()
            return deliver(delivery)

        forge.deliver = deliver_and_note

    def run(self, state):
        """Returns the time from the webhook's sending to the agent's first instruction."""
        self.forge.comment(self.forge.open_issue("Start"), PHRASE)
        self.count, began = self.count + 1, self.delivered_at
        while len(runs := self.project.ask("GET", "/v1/runs")[1]) < self.count or not has_settled(
            runs[0]
        ):
            assert time.time() < began + 600, "the run does not end"
            time.sleep(0.5)
        record = self.project.show(runs[0]["id"])
        assert (record["state"], record["setup"]["state"]) == ("completed", state), record
        return float(record["report"]) - began


def clone_and_install(forge, scratch):
    folder = scratch / "clone"
    env = ENVIRONMENT | {"PATH": os.environ["PATH"], "HOME": str(scratch)}
    began = time.monotonic()
    subprocess.run(
        ["git", "clone", "--quiet", "--depth", "1", forge.push_url(), folder], env=env, check=True
    )
    install = ["npm", "ci", "--prefer-offline", "--no-audit", "--no-fund", "--silent"]
    subprocess.run(install, cwd=folder, env=env, check=True)
    took = time.monotonic() - began
    shutil.rmtree(folder)
    os.sync()
    return took


def measure(options):
    with scratch_folder() as scratch, closing(Gitea(scratch / "forge")) as forge:
        site = PackageSite(("127.0.0.1", 0))
        packages = {f"package{number}": source_files("", 30) for number in range(options.packages)}
        forge.create_repository(
            FILES | source_files("src/", options.files) | npm_project(site, packages)
        )
        troupe = TroupeSide(scratch / "troupe", forge, site)
        print(f"The first run, which builds the layer: {troupe.run('built'):.1f} s", flush=True)
        print(
            f"A clone and an install from a cold cache: {clone_and_install(forge, scratch):.1f} s"
        )
        site.paths.clear()
        rounds = [
            (troupe.run("cached"), clone_and_install(forge, scratch)) for _ in range(options.rounds)
        ]
        assert site.paths == [], "a cache was not warm"
    own, theirs = map(statistics.median, zip(*rounds, strict=True))
    ratios = sorted(first / second for first, second in rounds)
    print(f"From the event to the agent's first instruction: {own:.3f} s")
    print(f"git clone --depth 1, and npm ci from a warm cache: {theirs:.3f} s")
    print(f"Ratio {own / theirs:.3f}; the rounds give {ratios[0]:.3f} to {ratios[-1]:.3f}")


def main():
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("--packages", type=int, default=500, help="of 30 files each")
    parser.add_argument("--files", type=int, default=500, help="in the repository")
    parser.add_argument("--rounds", type=int, default=5)
    processes.adopt_orphans()
    try:
        measure(parser.parse_args())
    finally:
        processes.end_descendants()


if __name__ == "__main__":
    main()
