"""Puts a trial's Evidence and the checker's judgement into lines of text."""

from collections import Counter

from chaos import checker
from chaos.checks.facts import adoptions, attempts_of
from chaos.checks.vigilance import ticks_to_take

MAX_COMPLAINTS = 10  # At most this many are shown for one check.


def tally(things):
    counts = Counter(things).most_common()
    return f"{sum(n for _, n in counts)}: " + ", ".join(f"{n} {thing}" for thing, n in counts)


def figures(evidence):
    acknowledged, journal = evidence.acknowledged, Counter(it.kind for it in evidence.journal)
    rows = {
        "faults": tally(fault.kind for fault in evidence.faults),
        "acknowledged": f"{len(acknowledged.runs)} runs, {len(acknowledged.execs)} execs, "
        f"{len(acknowledged.deliveries)} deliveries",
        "events": tally("sent" if it.has_webhook else "polled" for it in evidence.events),
        "due ticks": tally(rule for rule, due in ticks_to_take(evidence).items() for _ in due),
        "jobs logged": tally(note.value for note in evidence.notes if note.event == "start"),
        "attempts": tally(it["state"] for it in attempts_of(evidence).values()),
        "execs": tally(result.get("state") for result in evidence.execs.values()),
        "changes": tally(run["changes"]["state"] for run in evidence.runs.values()),
        "actions": sum(len(thread.actions) for thread in evidence.threads.values()),
        "model replies": len(evidence.replies),
        "adoptions": adoptions(evidence),
        "lost nodes": f"{journal['node-lost']}, with {journal['corrected']} attempts corrected",
    }
    return [f"  {name:13} {row}" for name, row in rows.items()]


def judgement(complaints):
    lines = [f"  {'ok':13} {len(checker.CHECKS) - len(complaints)} checks"]
    for check, found in complaints.items():
        lines.append(f"  {f'FAILED {len(found)}':13} {check.__name__.replace('_', ' ')}")
        lines += [f"{'':18}{complaint}" for complaint in found[:MAX_COMPLAINTS]]
    return lines
