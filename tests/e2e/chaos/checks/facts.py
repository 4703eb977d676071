"""Answers the questions about the Evidence that several checks ask."""

from collections import Counter, defaultdict
from datetime import datetime

from chaos.evidence import Try


def seconds(instant):
    return datetime.fromisoformat(instant).timestamp() if instant else float("inf")


def repeated(things):
    return [thing for thing, count in Counter(things).items() if count > 1]


def attempts_of(evidence):
    return {
        Try(run["id"], attempt["number"]): attempt
        for run in evidence.runs.values()
        for attempt in run["attempts"]
    }


def last_try(run):
    return Try(run["id"], len(run["attempts"]))


def logged_codes(evidence):
    return {note.by: int(note.value) for note in evidence.notes if note.event == "end"}


def builds_of(evidence):
    """Returns the Try of the attempt that started each set-up's build, by the build's Try."""
    builds = {note.by for note in evidence.notes if note.value == "setup"}
    builds |= {it for it in killed(evidence, "keeper", "worker") if "-setup-" in it.job}
    owners = {build: build.job.split("-") for build in builds}
    return {build: Try(run, int(number)) for build, (run, number, *_) in owners.items()}


def killed(evidence, *kinds):
    return {fault.detail for fault in evidence.faults if fault.kind in kinds}


def met(evidence, kind, node, start, end):
    """Returns whether a fault of that kind lasted on the node at some moment between the two."""
    is_alone = len(evidence.shape.nodes) == 1
    return any(
        fault.kind == kind
        and (is_alone or fault.node in (None, node))
        and fault.began <= seconds(end)
        and fault.ended >= seconds(start)
        for fault in evidence.faults
    )


def attempt_met(evidence, kind, attempt):
    return met(evidence, kind, attempt["node"], attempt["startedAt"], attempt["endedAt"])


def was_given_up(evidence, node, start, end):
    return any(
        (entry.kind, entry.message) == ("node-lost", node)
        and seconds(start) <= entry.at <= seconds(end)
        for entry in evidence.journal
    )


def grouped(runs, key):
    groups = defaultdict(list)
    for run in sorted(runs, key=lambda run: run["createdAt"]):
        groups[key(run)].append(run)
    return groups


def families(evidence):
    """Returns the runs of each family, oldest first, by the id of its root."""
    return grouped(evidence.runs.values(), lambda run: run["root"])


def roots(evidence):
    return [run for run in evidence.runs.values() if run["role"] == "root"]


def subject_of(run):
    number = run.get("issue") or run.get("pullRequest")
    return (run["repository"], number) if number else None


def has_finished(run):
    """A run that asks a question is `completed` too, but its work is not done."""
    return run["state"] == "completed" and run["reason"] != "question"


def is_blocked(root):
    return (root["loop"] or {}).get("state") == "blocked"


def lineage(evidence, root):
    """Returns the runs that the root continues, oldest first, and then the root."""
    earlier = evidence.runs.get(root["continues"])
    return [*lineage(evidence, earlier), root] if earlier else [root]


def order_of(evidence, run):
    """Returns the Order that the run's settings come from, or None if they are a rule's."""
    root = evidence.runs.get(run["root"], run)
    return evidence.acknowledged.runs.get(lineage(evidence, root)[0]["id"])


def adoptions(evidence):
    return evidence.node_log.count(" adopted ")
