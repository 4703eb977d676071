"""Judges a trial's Evidence. Each check yields its complaints."""

import re
from collections import Counter

from harness.forges.case import FLOW
from harness.project import has_settled
from power import work


def nothing_acknowledged_is_lost(seen):
    if seen.store_check != [("ok",)]:
        yield f"SQLite says of the store: {seen.store_check}"
    for run in seen.orders.keys() - seen.runs.keys():
        yield f"the run {run} is not in the store"
    for run, state in seen.verdicts.items():
        if (now := seen.runs.get(run, {}).get("state")) != state:
            yield f"the run {run} was shown as {state}, and is now {now}"
    for run in seen.runs.values():
        if not has_settled(run):
            yield f"the run {run['id']} is still {run['state']}, with changes {run['changes']}"
    for name, result in seen.exec_results.items():
        if seen.execs.get(name) != result:
            yield f"{name} had the result {result}, and now has {seen.execs.get(name)}"
    decided = {it["id"] for it in seen.deliveries if it["decision"] != "pending"}
    for delivery in seen.delivery_ids - decided:
        yield f"the delivery {delivery} was never decided"
    runs_by_issue = Counter(run.get("issue") for run in seen.runs.values())
    for issue in seen.issues:
        if runs_by_issue[issue] != 1:
            yield f"issue {issue} has {runs_by_issue[issue]} runs"


def nothing_starts_twice(seen):
    starts = Counter((job, value) for job, event, value in seen.notes if event == "start")
    for (job, number), count in starts.items():
        if count > 1:
            yield f"attempt {number} of {job} was started {count} times"
        attempts = seen.runs.get(job, {}).get("attempts", [])
        if not job.startswith("exec-") and int(number) > len(attempts):
            yield f"attempt {number} of {job} was started, and the store does not know it"


def no_verdict_is_invented(seen):
    """The load gives no cause for an attempt to be refused, or to fail with another code."""
    for run in seen.runs.values():
        for attempt in run["attempts"]:
            state, reason = attempt["state"], attempt["reason"]
            code = {"completed": 0, "failed": 2}.get(state)
            is_lost = (state, reason) == ("unknown_exit", "reboot")
            if not is_lost and f"{attempt['number']} {code}" not in seen.noted("end", run["id"]):
                yield f"an attempt of {run['id']} is {state} ({reason}): {attempt['message']}"
    for name, result in seen.exec_results.items():
        is_true = seen.noted("end", name) and result.get("stdout") == f"{name}\n"
        if result["state"] != "unknown_exit" and not (result["state"] == "completed" and is_true):
            yield f"{name} has the result {result}"


def completed_runs_have_their_results(seen):
    for run, report in seen.reports.items():
        if report != run and work.is_due([seen.runs[run]]):
            yield f"the run {run} has the report {report!r}"
    for root, asked in seen.orders.items():
        if root not in seen.runs:
            continue
        children = work.authors(seen.family(root))[1:]
        if len(children) != (asked if work.is_due([seen.runs[root]]) else 0):
            yield f"the run {root} asked for {asked} children, and has {len(children)}"
        for child in children:
            if set(seen.noted("found", child)) - set(seen.noted("left", root)):
                yield f"the child {child} did not find the files that {root} left"


def folders_are_whole(seen):
    yield from seen.wrong_folders


def hosted_work_is_published_once(seen):
    due = {}
    for run in seen.runs.values():
        family = seen.family(run["id"])
        if family and run.get("repository") and work.is_due(family):
            branch = f"troupe/issue-{run['issue']}" if run.get("issue") else f"troupe/{run['id']}"
            due[branch] = work.files_after(work.authors(family))
    pulls = Counter(branch for branch, _ in seen.pulls)
    for branch in pulls.keys() | due.keys():
        if pulls[branch] != (branch in due):
            yield f"{branch} has {pulls[branch]} pull requests"
    for branch, files in seen.pulls:
        # The forge's harness strips the line break that ends a file.
        files = {path: text + "\n" for path, text in files.items() if path != FLOW}
        if wrong := work.difference(files, due.get(branch, files)):
            yield f"on {branch}, {wrong}"


def nothing_crashes_or_hangs(seen):
    yield from seen.mishaps
    yield from re.findall(r"\S+ is down: .*", seen.node_log)


CHECKS = (
    nothing_acknowledged_is_lost,
    nothing_starts_twice,
    no_verdict_is_invented,
    completed_runs_have_their_results,
    folders_are_whole,
    hosted_work_is_published_once,
    nothing_crashes_or_hangs,
)


def complaints(seen):
    """Returns the complaints of each check that has any, by its name."""
    return {check.__name__: found for check in CHECKS if (found := list(check(seen)))}


def figures(seen):
    """Counts what the checks had to look at. They say nothing about a figure that is 0."""
    attempts = Counter(it["state"] for run in seen.runs.values() for it in run["attempts"])
    return {
        "cuts": seen.counts["cuts"],
        "runs": len(seen.runs),
        "children": sum(run["role"] == "child" for run in seen.runs.values()),
        "attempts completed": attempts["completed"],
        "attempts lost": attempts["unknown_exit"],
        "execs": len(seen.exec_names),
        "deliveries": len(seen.delivery_ids),
        "pull requests": len(seen.pulls),
        "applies": seen.counts["applied"],
        "undos": seen.counts["undone"],
        "folders half changed at a boot": seen.counts["half changed"],
    }
