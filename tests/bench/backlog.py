"""Measures what a job costs behind a short and a long queue, and how fast deliveries are decided
while the forge is slow."""

import argparse
import sys
import time
from contextlib import ExitStack, closing
from pathlib import Path

sys.path.insert(0, str(Path(__file__).resolve().parents[1] / "e2e"))

from sides.common import processor_seconds, scratch_folder
from sides.troupe import NO_OP

from harness.forges.case import PHRASE
from harness.forges.github import GitHub
from harness.forges.scripted_jobs import FILES, ON_COMMENT
from harness.paths import BUILD
from harness.ports import free_port
from harness.postgres import Postgres
from harness.project import Project

SIZES, JOBS = (500, 20_000), {"folders": 300, "issues": 60}
DELIVERIES, LAG = 2000, 0.2


class QuietGitHub(GitHub):
    checks_description = False


def wait_until(condition):
    deadline = time.monotonic() + 900
    while not condition():
        assert time.monotonic() < deadline, "the node does not get there"
        time.sleep(0.1)


def connect_forge(project, scratch):
    forge, listen = QuietGitHub(scratch / "forge"), f"127.0.0.1:{free_port()}"
    forge.create_repository(FILES)
    forge.webhook_url = f"http://{listen}/webhooks/github"
    project.env |= forge.environment()
    rule = {"on": ON_COMMENT, "run": NO_OP | {"flow": "fix"}}
    project.settings |= {"listen": listen, "forges": {"github": forge.settings()}}
    project.settings["triggers"] = [rule]
    return forge


def queue_for_folders(project, count):
    for start in range(0, count, 500):
        runs = [NO_OP | {"folder": str(project.folder(f"f{start + n}"))} for n in range(500)]
        assert project.ask("POST", "/v1/runs", runs)[0] == 201


def copy_for_other_issues(query, first, count):
    """Stores the run again for made-up issues, behind those that are queued. No copy starts."""
    names = "source, role, depth, driver, forge, repository, subject_kind, worker_kind, placement, "
    names += "home_node, max_attempts, on_demand, counts_as_start, cost_cap, state, created_at"
    query(
        "WITH RECURSIVE copies (n) AS"
        f" (SELECT 1 UNION ALL SELECT n + 1 FROM copies WHERE n < {count})"
        f" INSERT INTO runs (id, root_id, workspace, ready_at, {names})"
        f" SELECT 'copy' || n, 'copy' || n, workspace || '-' || n, ready_at + 60000, {names}"
        f" FROM copies, runs WHERE id = '{first}'"
    )
    query(
        "INSERT INTO queue_heads SELECT seq, workspace, (SELECT MIN(line) FROM queue_heads),"
        " ready_at FROM runs WHERE id LIKE 'copy%'"
    )
    query(f"UPDATE run_counts SET total = total + {count} WHERE state = 'queued'")


def queue_for_issues(project, forge, query, count):
    real = JOBS["issues"] + 20
    issues = [forge.open_issue("A shed") for _ in range(real)]
    for issue in issues:
        forge.comment(issue, PHRASE)
    wait_until(lambda: all(len(forge.comments(issue)) == 2 for issue in issues))
    copy_for_other_issues(query, project.runs()[0]["id"], count - real)


def cost_of_a_job(engine, kind, count):
    """Returns the processor time of the node and of PostgreSQL for each job, in ms."""
    with scratch_folder() as scratch, ExitStack() as stack:
        project = Project(scratch, BUILD)
        forge = stack.enter_context(closing(connect_forge(project, scratch)))
        query, servers = project.query, []
        if engine == "postgres":
            postgres = stack.enter_context(closing(Postgres()))
            project.use_database(postgres.url())
            query, servers = postgres.query, [postgres.process.pid]
        project.start_node(concurrency=4)
        project.call("pause")
        if kind == "folders":
            queue_for_folders(project, count)
        else:
            queue_for_issues(project, forge, query, count)

        def meters():
            completed = project.ask("GET", "/v1/status")[1]["runs"]["completed"]
            return completed, sum(map(processor_seconds, [project.node.pid, *servers]))

        project.call("resume")
        wait_until(lambda: meters()[0] >= 4)
        before = meters()
        wait_until(lambda: meters()[0] >= JOBS[kind])
        jobs, seconds = (now - then for now, then in zip(meters(), before, strict=True))
        return 1000 * seconds / jobs


def queues():
    for engine in ("sqlite", "postgres"):
        for kind in JOBS:
            few, many = (cost_of_a_job(engine, kind, count) for count in SIZES)
            print(
                f"{engine:8} a job takes {few:5.1f} ms with runs queued for {SIZES[0]} {kind},"
                f" and {many:5.1f} ms with {SIZES[1]:,}: {many / few:.2f} x",
                flush=True,
            )


def deliveries():
    with scratch_folder() as scratch:
        project = Project(scratch, BUILD)
        with closing(connect_forge(project, scratch)) as forge:
            issues = [forge.open_issue("A shed") for _ in range(DELIVERIES // 4)]
            answer = forge.answer
            forge.answer = lambda request: time.sleep(LAG) or answer(request)
            project.start_node(concurrency=1)
            project.call("pause")
            began = time.monotonic()
            for issue in issues * 4:
                forge.comment(issue, PHRASE)
            sent = time.monotonic() - began
            fired = "SELECT COUNT(*) FROM deliveries WHERE decision = 'fired'"
            wait_until(lambda: project.query(fired)[0][0] == DELIVERIES)
            print(
                f"{DELIVERIES:,} deliveries are sent in {sent:.0f} s and decided in"
                f" {time.monotonic() - began:.0f} s, with {LAG} s for each call to the forge"
            )
            project.stop_node()


def main():
    parts = {"queues": queues, "deliveries": deliveries}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--only", action="append", choices=parts)
    for name in parser.parse_args().only or parts:
        parts[name]()


if __name__ == "__main__":
    main()
