"""Collects the Evidence from the nodes, the folders, the forge and the jobs' log."""

import re
from collections import defaultdict

from chaos.evidence import DONE_LABEL, LEDGERS, Evidence, Thread, read_notes
from harness.repository import git
from harness.waiting import TIMEOUT


def gather(site, board, load, faults, schedule):
    runs = {run["id"]: run for run in site.get("/v1/runs?limit=100000")}
    return Evidence(
        shape=site.shape,
        acknowledged=load.acknowledged,
        exec_places=load.exec_places,
        events=load.events,
        faults=faults,
        schedule=schedule,
        notes=read_notes(board.entries()),
        replies=load.provider.replies,
        runs=runs,
        execs=execs(site, load.exec_places),
        deliveries=site.get("/v1/deliveries?limit=100000"),
        journal=site.journal(),
        node_log="".join(node.node_log.read_text(errors="replace") for node in site.nodes),
        folders=folders(load.folders) if site.sandboxed else {},  # Else jobs have written in place.
        threads=threads(load.forge, runs) | threads(load.polled, runs),
        hosted_pulls=[(it.branch, ledger(load.hosted, it.branch)) for it in load.hosted.pulls()],
        mishaps=list(load.forge.complaints),
    )


def execs(site, names):
    found = {}
    for name in names:
        status, result = site.insist("GET", f"/v1/execs/{name}/result?waitMs=0", patience=TIMEOUT)
        if status == 200:
            found[name] = site.get(f"/v1/execs/{name}") | result
    return found


def folders(paths):
    return {
        str(folder): {
            str(file.relative_to(folder)): file.read_text().split()
            for file in folder.rglob("*")
            if file.is_file() and ".git" not in file.parts
        }
        for folder in paths
    }


def ledger(forge, branch):
    return git(forge.git.folder, "show", f"{branch}:{LEDGERS[0]}").split()


def threads(forge, runs):
    ledgers, actions = defaultdict(list), defaultdict(list)
    for pull in forge.pulls():
        if found := re.match(r"troupe/issue-(\d+)", pull.branch):
            ledgers[int(found[1])].append(ledger(forge, pull.branch))
    for issue in forge.issues():
        if asker := runs.get(issue.title.removeprefix("issue of ")):
            actions[asker["issue"]].append(issue.title)
    found = {}
    for number, item in list(forge.items.items()):
        if item.author["login"] == forge.bot:
            continue
        texts = forge.summaries(item.subject) + [it.body for it in forge.remarks(item.subject)]
        actions[number] += re.findall(r"(?:review|remark) of \w+", "\n".join(texts))
        actions[number] += [label for label in item.labels if label == DONE_LABEL]
        comments = [it.body for it in forge.comments(item.subject) if it.by_troupe]
        found[forge.repository, number] = Thread(comments, ledgers[number], actions[number])
    return found
