"""Checks that a trial has done enough. Otherwise the other checks would pass for want of anything
to check."""

from chaos.checks.facts import adoptions, attempts_of
from chaos.checks.vigilance import ticks_to_take

LOADS = ("plain", "retried", "cron", "chain", "child", "reviewed", "pass", "exec", "hosted")
LOADS += ("upkeep", "fixing", "acting", "asking", "reviewing")
SANDBOXED_LOADS = ("prepared", "setup", "check")
HARMLESS = "provider"  # Rounds that only have to bring more load cause no other fault.


def omissions(evidence):
    """Yields what has not happened yet, each with a kind of fault under which it can."""
    shape, runs = evidence.shape, evidence.runs.values()
    started = {note.value for note in evidence.notes if note.event == "start"}
    for kind in LOADS + (SANDBOXED_LOADS if shape.sandboxed else ()):
        if kind not in started:
            yield f"no job of the kind '{kind}' ran", HARMLESS
    for kind in set(shape.faults) - {fault.kind for fault in evidence.faults}:
        yield f"no fault of the kind '{kind}' has hit", kind
    states = {attempt["state"] for attempt in attempts_of(evidence).values()}
    for state in {"completed", "failed", "unknown_exit"} - states:
        yield f"no attempt ended as {state}", "worker" if state == "unknown_exit" else HARMLESS
    arrivals = {"published", "applied"} if shape.sandboxed else {"published"}
    for state in arrivals - {run["changes"]["state"] for run in runs}:
        yield f"no changes were {state}", HARMLESS
    threads = evidence.threads.values()
    for what, has_happened in {
        "no issue got a pull request": any(thread.ledgers for thread in threads),
        "no action was carried out": any(thread.actions for thread in threads),
        "no event was left to a poll": not all(event.has_webhook for event in evidence.events),
        "no run was continued": any(run["continues"] for run in runs),
        "no model was called": evidence.replies,
        "a cron rule had no tick that was due": all(ticks_to_take(evidence).values()),
    }.items():
        if not has_happened:
            yield what, HARMLESS
    if not adoptions(evidence):
        yield "no worker was adopted", "node"
    if len(shape.nodes) > 1 and "node-lost" not in {entry.kind for entry in evidence.journal}:
        yield "no node was given up", "freeze"


def faults_to_add(evidence):
    return sorted({kind for _, kind in omissions(evidence)})


def everything_was_tried(evidence):
    for omission, _ in omissions(evidence):
        yield omission
