"""Checks that what follows from a run has happened once, in its family, its folder or the forge."""

from collections import Counter, defaultdict

from chaos.checks.facts import (
    attempt_met,
    attempts_of,
    builds_of,
    families,
    grouped,
    has_finished,
    is_blocked,
    killed,
    last_try,
    lineage,
    order_of,
    roots,
    subject_of,
    was_given_up,
)
from chaos.evidence import CHILDREN, DONE_LABEL, LEDGERS, PASSES

# The load's check has this result on each of its targets.
TARGETS = {"result": "passed", "base": "passed", "testsOnly": "failed"}


def follow_ups_happen_once(evidence):
    for root_id, family in families(evidence).items():
        root = evidence.runs.get(root_id)
        order = root and has_finished(root) and order_of(evidence, root)
        follow_ups = {
            "chain": ["child"] * CHILDREN,
            "reviewed": sorted(PASSES),
            "prepared": ["result"] if root and is_blocked(root) else sorted(TARGETS),
        }
        due = follow_ups.get(order.kind, []) if order else []
        found = sorted(run["prompt"] or run["role"] for run in family if run is not root)
        if found != due:
            yield f"the run {root_id} was followed by {found}, not by {due}"


def questions_are_continued(evidence):
    """A continuation asks again only if it has not been told of the earlier run."""
    for run in roots(evidence):
        if run["reason"] == "question" and run["continues"]:
            yield f"the continuation {run['id']} has started from the beginning"
        successor = evidence.runs.get(run["continuedBy"], {}).get("continues")
        if (run["reason"] == "question") != (successor == run["id"]):
            yield f"the run {run['id']} ended by {run['reason']}; its successor is {successor}"


def layers_are_whole_and_built_once(evidence):
    """A full disk makes Troupe remove the layers that no job uses yet."""
    for note in evidence.notes:
        if (note.event, note.value) == ("layer", "broken"):
            yield f"{note.by} started on a layer that was not whole, or not its own"
    attempts, hit = attempts_of(evidence), killed(evidence, "keeper", "worker")
    spared = Counter(owner for build, owner in builds_of(evidence).items() if build not in hit)
    for owner, builds in spared.items():
        was_full = owner in attempts and attempt_met(evidence, "disk", attempts[owner])
        if builds > 1 and not was_full:
            yield f"{owner} started {builds} builds that were not killed"


def checks_say_what_they_saw(evidence):
    for run in evidence.runs.values():
        if run["role"] == "check" and (root := evidence.runs.get(run["root"])):
            key = run["prompt"]
            due = TARGETS[key] if run["state"] == "completed" else None
            if root["checks"][key] != due:
                yield f"the run {root['id']} has {root['checks'][key]} for {key}, not {due}"
            if key == "result" and is_blocked(root) != (due is None):
                yield f"the run {root['id']} has {due} for its result, and the loop {root['loop']}"


def signatures(runs):
    """Returns what the runs' last attempts added to the ledgers."""
    return [str(last_try(run)) for run in runs]


def changes_arrive_once(evidence):
    due = defaultdict(Counter)
    for family in families(evidence).values():
        root, *children = [run for run in family if run["role"] in ("root", "child")]
        if all(map(has_finished, [root, *children])) and not is_blocked(root):
            due[root["folder"]].update(signatures(lineage(evidence, root) + children))
    for folder, files in evidence.folders.items():
        for name in files.keys() - LEDGERS:
            yield f"{folder}/{name} is no job's file"
        for name in LEDGERS:
            lines = Counter(files.get(name, []))
            missing, extra = due[folder] - lines, lines - due[folder]
            if missing or extra:
                yield f"{folder}/{name} lacks {list(missing)}, and should not have {list(extra)}"


def without_earlier_attempts(evidence, lines):
    """Without a sandbox, a retry works in place on what its earlier attempts wrote."""
    if evidence.shape.sandboxed:
        return lines
    runs = [evidence.runs.get(line.partition("-")[0]) for line in lines]
    return [it for it, run in zip(lines, runs, strict=True) if not run or it == str(last_try(run))]


def results_are_published_once(evidence):
    on_subject = grouped(roots(evidence), subject_of)
    for subject, thread in evidence.threads.items():
        runs = on_subject[subject]
        finished = [run for run in runs if has_finished(run) and run.get("issue")]
        due = [signatures(lineage(evidence, run)) for run in finished]
        if [without_earlier_attempts(evidence, it) for it in thread.ledgers] != due:
            yield f"the pull requests for {subject} have {thread.ledgers}, not {due}"
        if [" It took " in text for text in thread.comments] != [True] * len(runs):
            yield f"{subject} has {len(runs)} runs, and the comments {thread.comments}"


def actions_happen_once(evidence):
    on_subject = grouped(filter(has_finished, roots(evidence)), subject_of)
    for subject, thread in evidence.threads.items():
        due = Counter()
        for run in on_subject[subject]:
            asked = {
                "acting": [DONE_LABEL, f"issue of {run['id']}"],
                "reviewing": [f"review of {run['id']}", f"remark of {run['id']}"],
            }
            due.update(asked.get(run["trigger"], []))
        done = Counter(thread.actions)
        if done != due:
            yield f"{subject} lacks the actions {list(due - done)}, and has {list(done - due)} too"


def was_overtaken(evidence, run, later_runs):
    """Finished changes are kept if their node was lost, and their rule has moved on meanwhile.
    Their push may have arrived before the loss."""
    is_pushed = any(str(last_try(run)) in lines for _, lines in evidence.hosted_pulls)
    return (run["changes"]["state"], is_pushed) == ("kept", False) and any(
        was_given_up(evidence, run["node"], run["createdAt"], later["startedAt"])
        for later in later_runs[:1]
    )


def hosted_work_is_published_once(evidence):
    """A request gets a pull request of its own. The rule's runs all add to one, in their order."""
    hosted = [run for run in roots(evidence) if run.get("repository") and not subject_of(run)]
    due = []
    for name, runs in grouped(hosted, lambda run: run["trigger"] or run["id"]).items():
        arrived = [
            run
            for place, run in enumerate(runs, start=1)
            if has_finished(run) and not was_overtaken(evidence, run, runs[place:])
        ]
        due += [(f"troupe/{name}", signatures(arrived))] if arrived else []
    pulls = [(name, without_earlier_attempts(evidence, it)) for name, it in evidence.hosted_pulls]
    if sorted(pulls) != sorted(due):
        extra = [pull for pull in pulls if pull not in due]
        missing = [pull for pull in due if pull not in pulls]
        yield f"the hosted repository lacks the pull requests {missing}, and has {extra}"
