"""Checks that accepted work has run once, and that its stored end is the true one."""

import re
from collections import Counter
from itertools import accumulate

from chaos.checks.facts import (
    attempt_met,
    attempts_of,
    builds_of,
    killed,
    logged_codes,
    met,
    order_of,
    repeated,
    was_given_up,
)
from chaos.evidence import ATTEMPTS, FINAL_FAILURE, RETRYING_RULE, SLOTS, WRITE_FAILURE, Try
from harness.project import has_settled

KILLED = 137
CHECK_ATTEMPTS, MAX_BUILDS = 3, 4


def nothing_acknowledged_is_lost(evidence):
    acknowledged = evidence.acknowledged
    for run in acknowledged.runs.keys() - evidence.runs.keys():
        yield f"the run {run} is not in the store"
    for run in evidence.runs.values():
        if not has_settled(run):
            yield f"the run {run['id']} is still {run['state']}, with changes {run['changes']}"
    for name in acknowledged.execs | evidence.execs.keys():
        if not evidence.execs.get(name, {}).get("event"):
            yield f"{name} has no result"
    decided = {it["id"] for it in evidence.deliveries if it["decision"] != "pending"}
    for delivery in acknowledged.deliveries - decided:
        yield f"the delivery {delivery} was never decided"


def given_up(evidence):
    """Returns the attempts whose workers may have gone on after the store had let go of them."""
    return {name for name, it in attempts_of(evidence).items() if it["reason"] == "node-lost"}


def nothing_starts_twice(evidence):
    starts = [note.by for note in evidence.notes if note.event == "start"]
    for attempt in repeated(starts):
        yield f"{attempt} was started twice"
    known = attempts_of(evidence).keys() | {Try(name, 1) for name in evidence.execs}
    known |= {build for build, owner in builds_of(evidence).items() if owner in known}
    for attempt in set(starts) - known:
        yield f"{attempt} was started, and the store does not know it"
    runs = evidence.runs.values()
    ticks = [(run["trigger"], run["scheduledFor"]) for run in runs if run["scheduledFor"]]
    for rule, tick in repeated(ticks):
        yield f"the tick of {rule} at {tick} has several runs"
    for cause in ("key", "continues"):
        for value in repeated(run[cause] for run in runs if run[cause]):
            yield f"several runs have {value} as their `{cause}`"
    latest, unfenced = {}, given_up(evidence)
    for note in evidence.notes:
        if note.by.number < latest.get(note.by.job, 1) and note.by not in unfenced:
            yield f"{note.by} was still at work after the next attempt had started"
        latest[note.by.job] = max(note.by.number, latest.get(note.by.job, 1))


def slots_are_kept(evidence):
    """Only an attempt that logged its end is known to have held its slot until then."""
    attempts = attempts_of(evidence)
    whole = logged_codes(evidence).keys() & attempts.keys() - given_up(evidence)
    for node in {attempts[name]["node"] for name in whole}:
        notes = [it for it in evidence.notes if it.by in whole and attempts[it.by]["node"] == node]
        steps = [{"start": 1, "end": -1}.get(note.event, 0) for note in notes]
        if (most := max(accumulate(steps))) > SLOTS:
            yield f"{most} attempts ran at once in {SLOTS} slots"


def is_fair_refusal(evidence, name, attempt):
    if attempt["reason"] == "setup-failed":
        builds = {it for it, owner in builds_of(evidence).items() if owner == name}
        were_killed = len(builds & killed(evidence, "keeper", "worker")) >= MAX_BUILDS
        return were_killed or attempt_met(evidence, "disk", attempt)
    causes = {"forge-unavailable": ["forge", "disk"], "low-disk": ["disk"]}
    return any(attempt_met(evidence, kind, attempt) for kind in causes.get(attempt["reason"], []))


def no_verdict_is_invented(evidence):
    codes, shot = logged_codes(evidence), killed(evidence, "worker")
    started = {note.by for note in evidence.notes}
    for name, attempt in attempts_of(evidence).items():
        code = None if name in shot else codes.get(name)
        is_success = code == 0 or evidence.runs[name.job]["role"] == "check"
        true = None if code is None else ("completed" if is_success else "failed", code)
        stored = (attempt["state"], attempt["exitCode"])
        told = f"{name} is stored as {stored}, {attempt['reason']}, {attempt['message']!r}"
        if attempt["state"] == "refused":
            if name in started or not is_fair_refusal(evidence, name, attempt):
                yield f"{told}, and no fault explains that"
        elif attempt["state"] != "unknown_exit" and stored != true:
            yield f"{told}, and its end was {true}"
        elif stored == ("failed", WRITE_FAILURE) and not attempt_met(evidence, "disk", attempt):
            yield f"{name} could not write, although the disk had room"
    for run in evidence.runs.values():
        if [run["state"]] != [attempt["state"] for attempt in run["attempts"][-1:]]:
            yield f"the run {run['id']} is {run['state']}, and its last attempt is not"


def only_the_struck_are_lost(evidence):
    hit = killed(evidence, "keeper", "worker")
    for name, it in attempts_of(evidence).items():
        if it["reason"] == "node-lost":
            if not was_given_up(evidence, it["node"], it["startedAt"], it["endedAt"]):
                yield f"{name} is lost with its node, which was not given up"
        elif it["state"] == "unknown_exit" and name not in hit:
            yield f"{name} is lost ({it['reason']}), though its keeper and worker were spared"


def retries_follow_the_rules(evidence):
    for run in evidence.runs.values():
        order, is_check = order_of(evidence, run), run["role"] == "check"
        retries_lost = is_check or (order.retry_lost if order else run["trigger"] == RETRYING_RULE)
        tries = 0
        for attempt in run["attempts"]:
            is_void = attempt["reason"] == "forge-unavailable"
            tries += not is_void
            may_follow = {
                "failed": attempt["exitCode"] != FINAL_FAILURE,
                "unknown_exit": retries_lost,
            }.get(attempt["state"], False)
            is_due = is_void or (may_follow and tries < (CHECK_ATTEMPTS if is_check else ATTEMPTS))
            if is_due != (attempt is not run["attempts"][-1]):
                name, verb = Try(run["id"], attempt["number"]), "was not" if is_due else "was"
                yield f"{name} is {attempt['state']}, and {verb} retried"


def execs_tell_the_truth(evidence):
    codes, attempts = logged_codes(evidence), attempts_of(evidence)
    keepers, workers = killed(evidence, "keeper"), killed(evidence, "worker")
    for name, result in evidence.execs.items():
        own, place = Try(name, 1), evidence.exec_places[name]
        host, node = (place, attempts[place]["node"]) if place in attempts else (None, place)
        life = (node, result["createdAt"], result["endedAt"])
        allowed = [("completed", codes[own])] if own in codes and own not in workers else []
        if own in workers or host in keepers:  # A sandbox dies with its keeper, and all in it.
            allowed.append(("completed", KILLED))
        if own in keepers or was_given_up(evidence, *life):
            allowed.append(("unknown_exit", None))
        if host:
            allowed.append(("cancelled", None))
        stored = (result.get("state"), result.get("exitCode"))
        is_cut = result.get("truncated") and met(evidence, "disk", *life)
        has_its_output = is_cut or result.get("stdout") == f"{name}\n"
        if stored not in allowed:
            yield f"{name} is stored as {stored}, {result.get('message')!r}; it may be {allowed}"
        elif stored == ("completed", codes.get(own)) and not has_its_output:
            yield f"{name} has the output {result['stdout']!r}"


def model_calls_are_paid_once(evidence):
    """A job sees no failure of the provider's, but for a reply that breaks off after some output.
    Each reply that was begun is one turn."""
    whole = Counter(by for by, is_whole in evidence.replies if is_whole)
    cut = Counter(by for by, is_whole in evidence.replies if not is_whole)
    answers = Counter((note.by, note.value) for note in evidence.notes if note.event == "answer")
    for name, attempt in attempts_of(evidence).items():
        got, broken = answers[name, "whole"], answers[name, "broken"]
        if attempt["state"] == "unknown_exit":  # One call may have been under way.
            if whole[name] > got + broken + 1:
                yield f"{name} made {got + broken} calls, and the provider answered {whole[name]}"
        elif got != whole[name] or broken > cut[name]:
            yield f"{name} got {got} of {whole[name]} answers, and {broken} broken ones"
        elif (turns := (attempt["usage"] or {}).get("turns", 0)) != whole[name] + cut[name]:
            yield f"{name} is charged {turns} turns for {whole[name] + cut[name]} replies"


def no_process_is_left(evidence):
    for command in evidence.processes:
        yield f"still running: {command}"


def nothing_crashes_or_hangs(evidence):
    yield from evidence.mishaps
    yield from re.findall(r"\S+ is down: (?!it was killed).*", evidence.node_log)
