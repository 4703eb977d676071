"""Judges a trial's Evidence. Each check yields its complaints."""

import re
from collections import Counter, defaultdict
from itertools import accumulate

from chaos.evidence import ATTEMPTS, CHILDREN, LEDGERS, LOADS, PASSES, SLOTS, VICTIMS, Try
from harness.project import has_settled

FINAL_FAILURE, KILLED = 2, 137


def attempts_of(evidence):
    return {
        Try(run["id"], attempt["number"]): attempt
        for run in evidence.runs.values()
        for attempt in run["attempts"]
    }


def logged_codes(evidence):
    return {note.by: int(note.value) for note in evidence.notes if note.event == "end"}


def killed(evidence, *victims):
    return {kill.whose for kill in evidence.kills if kill.victim in victims}


def adoptions(evidence):
    return evidence.node_log.count(" adopted ")


def repeated(things):
    return [thing for thing, count in Counter(things).items() if count > 1]


def grouped(evidence, key):
    groups = defaultdict(list)
    for run in evidence.runs.values():
        groups[run.get(key)].append(run)
    return groups


def nothing_acknowledged_is_lost(evidence):
    acknowledged = evidence.acknowledged
    for run in acknowledged.runs.keys() - evidence.runs.keys():
        yield f"the run {run} is not in the store"
    for run in evidence.runs.values():
        if not has_settled(run):
            yield f"the run {run['id']} is still {run['state']}, with changes {run['changes']}"
    for name in acknowledged.execs:
        if not evidence.execs.get(name, {}).get("event"):
            yield f"{name} has no result"
    decided = {it["id"] for it in evidence.deliveries if it["decision"] != "pending"}
    for delivery in acknowledged.deliveries - decided:
        yield f"the delivery {delivery} was never decided"
    for issue in evidence.issues.keys() - grouped(evidence, "issue").keys():
        yield f"issue {issue} has no run"


def nothing_starts_twice(evidence):
    starts = [note.by for note in evidence.notes if note.event == "start"]
    for attempt in repeated(starts):
        yield f"{attempt} was started twice"
    known = attempts_of(evidence).keys() | {Try(name, 1) for name in evidence.execs}
    for attempt in set(starts) - known:
        yield f"{attempt} was started, and the store does not know it"
    ticks = [(run["trigger"], run["scheduledFor"]) for run in evidence.runs.values()]
    for rule, tick in repeated(tick for tick in ticks if tick[1]):
        yield f"the tick of {rule} at {tick} has several runs"
    for cause in ("key", "issue"):
        for value, runs in grouped(evidence, cause).items():
            if value is not None and len(runs) > 1:
                yield f"{len(runs)} runs have the {cause} {value}"
    latest = {}
    for note in evidence.notes:
        if note.by.number < latest.setdefault(note.by.job, 1):
            yield f"{note.by} was still at work after the next attempt had started"
        latest[note.by.job] = note.by.number


def slots_are_kept(evidence):
    """Only an attempt that logged its end is known to have held its slot until then."""
    whole = logged_codes(evidence).keys() & attempts_of(evidence).keys()
    steps = [1 if note.event == "start" else -1 for note in evidence.notes if note.by in whole]
    if (most := max(accumulate(steps), default=0)) > SLOTS:
        yield f"{most} attempts ran at once in {SLOTS} slots"


def no_verdict_is_invented(evidence):
    codes, shot = logged_codes(evidence), killed(evidence, "worker")
    for name, attempt in attempts_of(evidence).items():
        code = None if name in shot else codes.get(name)
        true = None if code is None else ("failed" if code else "completed", code)
        stored = (attempt["state"], attempt["exitCode"])
        if attempt["state"] != "unknown_exit" and stored != true:
            yield f"{name} is stored as {stored}, {attempt['reason']}, and its end was {true}"
    for run in evidence.runs.values():
        if [run["state"]] != [attempt["state"] for attempt in run["attempts"][-1:]]:
            yield f"the run {run['id']} is {run['state']}, and its last attempt is not"


def only_the_killed_are_lost(evidence):
    hit = killed(evidence, "keeper", "worker")
    for name, attempt in attempts_of(evidence).items():
        if attempt["state"] == "unknown_exit" and name not in hit:
            yield f"{name} is lost ({attempt['reason']}), though its keeper and worker were spared"


def retries_follow_the_rules(evidence):
    for run in evidence.runs.values():
        order = evidence.acknowledged.runs.get(run["root"])
        for attempt in run["attempts"]:
            may_follow = {
                "failed": attempt["exitCode"] != FINAL_FAILURE,
                "unknown_exit": bool(order and order.retry_lost),
            }.get(attempt["state"], False)
            is_due = may_follow and attempt["number"] < ATTEMPTS
            if is_due != (attempt is not run["attempts"][-1]):
                name, verb = Try(run["id"], attempt["number"]), "was not" if is_due else "was"
                yield f"{name} is {attempt['state']}, and {verb} retried"


def execs_tell_the_truth(evidence):
    codes = logged_codes(evidence)
    keepers, workers = killed(evidence, "keeper"), killed(evidence, "worker")
    for name, result in evidence.execs.items():
        own, host = Try(name, 1), evidence.acknowledged.execs[name]
        allowed = [("completed", codes[own])] if own in codes and own not in workers else []
        if own in workers or host in keepers:  # A sandbox dies with its keeper, and all in it.
            allowed.append(("completed", KILLED))
        if own in keepers:
            allowed.append(("unknown_exit", None))
        if host:
            allowed.append(("cancelled", None))
        stored = (result.get("state"), result.get("exitCode"))
        if stored not in allowed:
            yield f"{name} is stored as {stored}, {result.get('message')!r}; it may be {allowed}"
        elif stored == ("completed", codes.get(own)) and result["stdout"] != f"{name}\n":
            yield f"{name} has the output {result['stdout']!r}"


def follow_ups_happen_once(evidence):
    follow_ups = {"chain": ["child"] * CHILDREN, "reviewed": sorted(PASSES)}
    for root, family in grouped(evidence, "root").items():
        order = evidence.acknowledged.runs.get(root)
        completed = evidence.runs.get(root, {}).get("state") == "completed"
        due = follow_ups.get(order.kind, []) if order and completed else []
        found = sorted(run["prompt"] or run["role"] for run in family if run["id"] != root)
        if found != due:
            yield f"the run {root} was followed by {found}, not by {due}"


def signature(run):
    """Returns what the run's last attempt added to the ledgers."""
    return str(Try(run["id"], len(run["attempts"])))


def changes_arrive_once(evidence):
    due = defaultdict(Counter)
    for family in grouped(evidence, "root").values():
        authors = [run for run in family if run["role"] != "pass"]
        if all(run["state"] == "completed" for run in authors):
            due[authors[0]["folder"]].update(map(signature, authors))
    for folder, files in evidence.folders.items():
        for name in files.keys() - LEDGERS:
            yield f"{folder}/{name} is no job's file"
        for name in LEDGERS:
            lines = Counter(files.get(name, []))
            missing, extra = due[folder] - lines, lines - due[folder]
            if missing or extra:
                yield f"{folder}/{name} lacks {list(missing)}, and should not have {list(extra)}"


def results_are_published_once(evidence):
    for number, runs in grouped(evidence, "issue").items():
        if issue := evidence.issues.get(number):
            due = [[signature(run)] for run in runs if run["state"] == "completed"]
            if issue.ledgers != due:
                yield f"the pull requests of issue {number} have {issue.ledgers}, not {due}"
            if [" It took " in text for text in issue.comments] != [True]:
                yield f"issue {number} has the comments {issue.comments}"


def hosted_work_is_published_once(evidence):
    """A request gets a pull request of its own. The rule's runs all add to one, in their order."""
    due = defaultdict(list)
    for run in sorted(evidence.runs.values(), key=lambda run: run["createdAt"]):
        if run.get("repository") and not run.get("issue") and run["state"] == "completed":
            due[f"troupe/{run['trigger'] or run['id']}"].append(signature(run))
    # Without a sandbox, a retry works in place on what its earlier attempts wrote.
    earlier = attempts_of(evidence).keys() - {
        Try(run["id"], len(run["attempts"])) for run in evidence.runs.values()
    }
    excused = set() if evidence.folders else set(map(str, earlier))
    pulls = [
        (branch, [it for it in lines if it not in excused])
        for branch, lines in evidence.hosted_pulls
    ]
    if sorted(pulls) != sorted(due.items()):
        extra = [pull for pull in pulls if pull not in due.items()]
        missing = [pull for pull in due.items() if pull not in pulls]
        yield f"the hosted repository lacks the pull requests {missing}, and has {extra}"


def no_process_is_left(evidence):
    for command in evidence.processes:
        yield f"still running: {command}"


def nothing_crashes_or_hangs(evidence):
    yield from evidence.mishaps
    yield from re.findall(r"\S+ is down: (?!it was killed).*", evidence.node_log)


def everything_was_tried(evidence):
    """Otherwise the other checks would pass for want of anything to check."""
    started = {note.value for note in evidence.notes if note.event == "start"}
    yield from (f"no job of the kind '{kind}' ran" for kind in LOADS if kind not in started)
    yield from (f"no {victim} was killed" for victim in VICTIMS if not killed(evidence, victim))
    states = {attempt["state"] for attempt in attempts_of(evidence).values()}
    for state in {"completed", "failed", "unknown_exit"} - states:
        yield f"no attempt ended as {state}"
    arrivals = {"published", "applied"} if evidence.folders else {"published"}
    for state in arrivals - {run["changes"]["state"] for run in evidence.runs.values()}:
        yield f"no changes were {state}"
    if not any(issue.ledgers for issue in evidence.issues.values()):
        yield "no issue got a pull request"
    if not adoptions(evidence):
        yield "no worker was adopted"


CHECKS = (
    nothing_acknowledged_is_lost,
    nothing_starts_twice,
    slots_are_kept,
    no_verdict_is_invented,
    only_the_killed_are_lost,
    retries_follow_the_rules,
    execs_tell_the_truth,
    follow_ups_happen_once,
    changes_arrive_once,
    results_are_published_once,
    hosted_work_is_published_once,
    no_process_is_left,
    nothing_crashes_or_hangs,
    everything_was_tried,
)


def complaints(evidence):
    """Returns the complaints of each check that has any."""
    return {check: found for check in CHECKS if (found := list(check(evidence)))}
