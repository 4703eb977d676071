"""Measures all the time around an agent, from the event to the pull request, against the steps of
a CI runner. A commit lands on the default branch before each round.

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
from sides.repositories import generate, source_files

from harness.forges.case import PHRASE
from harness.forges.git import ENVIRONMENT
from harness.forges.gitea import Gitea
from harness.forges.scripted_jobs import ON_COMMENT
from harness.package_site import PackageSite
from harness.paths import BUILD
from harness.ports import free_port
from harness.project import Project, has_settled
from harness.registries import npm_project

SIZES = {"large": (50_000, 500), "small": (200, 20)}  # Each has files, and packages of 30 files.
EDIT = "test -f node_modules/package0/file0.js && date +%s.%N >>README"
AGENT = f'#!/bin/sh\ndate +%s.%N >"$TROUPE_REPORT_PATH"\n{EDIT}\n'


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
        self.count, self.asked_at, self.opened_at = 0, None, None
        self._overhear()

    def _overhear(self):
        deliver, answer = self.forge.deliver, self.forge.answer

        def deliver_and_note(delivery):
            if f'"body": "{PHRASE}"'.encode() in delivery.body:
                self.asked_at = time.time()
            return deliver(delivery)

        def answer_and_note(request):
            response = answer(request)
            if request.method == "POST" and request.path.endswith("/pulls"):
                self.opened_at = time.time()
            return response

        self.forge.deliver, self.forge.answer = deliver_and_note, answer_and_note

    def run(self, setup):
        """Returns the times from the webhook's sending to the agent's start and to the end."""
        issue = self.forge.open_issue("Start")
        self.forge.comment(issue, PHRASE)
        self.count += 1
        while len(runs := self.project.ask("GET", "/v1/runs")[1]) < self.count or not has_settled(
            runs[0]
        ):
            assert time.time() < self.asked_at + 600, "the run does not end"
            time.sleep(0.5)
        record = self.project.show(runs[0]["id"])
        assert (record["changes"]["state"], record["setup"]["state"]) == ("published", setup), (
            record
        )
        return float(record["report"]) - self.asked_at, self.opened_at - self.asked_at


def run_as_ci(forge, scratch, branch):
    """Returns the times until the install is over and until the end, and that from the push on."""
    folder = scratch / "clone"
    env = ENVIRONMENT | {"PATH": os.environ["PATH"], "HOME": str(scratch)}
    (scratch / ".gitconfig").write_text("[user]\nname = CI\nemail = ci@example.org\n")

    def step(script):
        subprocess.run(script, shell=True, cwd=scratch, env=env, check=True, capture_output=True)
        return time.monotonic()

    began = time.monotonic()
    step(f"git clone --depth 1 {forge.push_url()} clone")
    ready = step("cd clone && npm ci --prefer-offline --no-audit --no-fund")
    pushing = step(f"cd clone && {EDIT} && git add -A && git commit -m Change")
    step(f"git -C clone push origin HEAD:refs/heads/{branch}")
    forge.api("POST", "pulls", {"title": "A change", "head": branch, "base": "main"})
    ended = time.monotonic()
    shutil.rmtree(folder)
    return ready - began, ended - began, ended - pushing


def come_to_rest():
    """Gitea goes on working after a push, which would count against whoever comes next."""
    os.sync()

    def idle_ticks():
        return int(Path("/proc/stat").read_text().split()[4])

    for _ in range(30):
        before = idle_ticks()
        time.sleep(0.5)
        if idle_ticks() - before > 0.45 * os.cpu_count() * os.sysconf("SC_CLK_TCK"):
            return


def compare(title, pairs):
    own, theirs = map(statistics.median, zip(*pairs, strict=True))
    ratios = sorted(first / second for first, second in pairs)
    print(
        f"  {title:34} {own:6.3f} s against {theirs:6.3f} s: {own / theirs:.3f} x"
        f" (rounds: {ratios[0]:.3f} to {ratios[-1]:.3f})",
        flush=True,
    )


def measure(files, packages, rounds):
    with scratch_folder() as scratch, closing(Gitea(scratch / "forge")) as forge:
        site = PackageSite(("127.0.0.1", 0))
        project = npm_project(site, {f"package{n}": source_files(30) for n in range(packages)})
        forge.import_repository(generate(scratch / "source", files, project))
        troupe = TroupeSide(scratch / "troupe", forge, site)
        print(f"{files:,} files and {packages} packages", flush=True)
        compare("The first time", [(troupe.run("built")[1], run_as_ci(forge, scratch, "cold")[1])])
        site.paths.clear()
        own, theirs = [], []
        for number in range(rounds):
            forge.push("main", {f"src/0/0/file{number}.c": f"int changed_{number};\n"})
            come_to_rest()
            own.append(troupe.run("cached"))
            come_to_rest()
            theirs.append(run_as_ci(forge, scratch, f"warm-{number}"))
        assert site.paths == [], "a cache was not warm"
    pairs = list(zip(own, theirs, strict=True))
    compare("Until the agent starts", [(a[0], b[0]) for a, b in pairs])
    compare("Until the pull request is open", [(a[1], b[1]) for a, b in pairs])
    compare("The runner's push and call alone", [(b[2], b[1]) for b in theirs])


def main():
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("--only", action="append", choices=SIZES)
    parser.add_argument("--rounds", type=int, default=5)
    options = parser.parse_args()
    for size in options.only or SIZES:
        measure(*SIZES[size], options.rounds)


if __name__ == "__main__":
    main()
