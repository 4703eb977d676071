"""Checks that the nodes have noticed each tick, each event, and each other."""

import math
from collections import Counter
from datetime import UTC, datetime

from chaos.checks.facts import grouped, roots, seconds, subject_of
from chaos.evidence import HOSTED_RULE, LEASE, LOCAL_RULE, PERIOD

# A node that goes silent in a write holds the others up for this many seconds. A node takes as long
# to notice that a connection is dead, and up to half as long to try a full disk again.
TIMEOUT = 2
ENOUGH = 2  # A node that is able for this many seconds before the next tick has to take a tick.
# A hosted tick fails if one of these actors is killed while it asks the forge.
SURVEYORS = ("github-watcher", "forge-supervisor", "store", "node-supervisor")


def clock(moment):
    return f"{datetime.fromtimestamp(moment, UTC):%T}"


def hindrances(evidence, node, kinds):
    """Yields the spans of time in which faults of these kinds kept the node from its store."""
    for fault in evidence.faults:
        if fault.kind not in kinds or fault.detail == "from its peers":
            continue
        if fault.node in (None, node):
            has_aftermath = fault.kind in ("partition", "database", "disk")
            yield fault.began, fault.ended + (TIMEOUT if has_aftermath else 0)
        elif fault.kind == "freeze":
            yield fault.began, min(fault.ended, fault.began + TIMEOUT)
        elif fault.kind == "partition":
            yield fault.began, fault.began + TIMEOUT


def time_outside(spans, start, end):
    """Returns how many seconds between the two times lie in none of the sorted spans."""
    free, reached = 0, start
    for began, ended in spans:
        if began < end and ended > reached:
            free += max(began - reached, 0)
            reached = ended
    return free + max(end - reached, 0)


def ticks_to_take(evidence):
    """Returns the due ticks of each rule.

    After downtime one run catches up, so a local tick may go unnoticed only if all nodes were kept
    from it until about the next. A hosted tick that fails is repeated after ever longer pauses, and
    only until the next, so it is due only where its first try has met no fault.
    """
    began, ended = evidence.schedule
    ticks = range(math.ceil(began / PERIOD) * PERIOD, int(ended) - PERIOD, PERIOD)
    kinds = ("node", "freeze", "partition", "database", "disk")
    due = {LOCAL_RULE: set(), HOSTED_RULE: set()}
    for node in evidence.shape.nodes:
        spans = sorted(hindrances(evidence, node, kinds))
        due[LOCAL_RULE] |= {it for it in ticks if time_outside(spans, it, it + PERIOD) >= ENOUGH}
        spans += hindrances(evidence, node, ["forge"])
        spans += [(it.began, it.ended) for it in evidence.faults if it.detail in SURVEYORS]
        due[HOSTED_RULE] |= {
            tick
            for tick in ticks
            if not any(start < tick + ENOUGH and end > tick - 1 for start, end in spans)
        }
    return {rule: sorted(ticks) for rule, ticks in due.items()}


def no_tick_is_missed(evidence):
    """A tick makes a run, or the journal says that it was skipped."""
    fired = {(run["trigger"], seconds(run["scheduledFor"])) for run in evidence.runs.values()}
    skips = [entry for entry in evidence.journal if entry.kind == "tick-skipped"]
    fired |= {(LOCAL_RULE, seconds(entry.message.split()[3])) for entry in skips if entry.run}
    # A hosted rule's entry does not name its tick, so each stands for the latest unclaimed one.
    for entry in skips:
        latest = int(entry.at) // PERIOD * PERIOD
        unclaimed = [it for it in (latest, latest - PERIOD) if (HOSTED_RULE, it) not in fired]
        fired |= {(HOSTED_RULE, tick) for tick in unclaimed[:1] if not entry.run}
    for rule, ticks in ticks_to_take(evidence).items():
        for tick in ticks:
            if (rule, tick) not in fired:
                yield f"the tick of {rule} at {clock(tick)} was neither fired nor skipped"
    ended = set()
    for entry in evidence.journal:
        if entry.kind == "ended":
            ended.add(entry.run)
        elif entry.kind == "corrected":
            ended.discard(entry.run)
        elif entry.kind == "tick-skipped" and entry.run in ended:
            yield f"a tick was skipped for the run {entry.run}, which had ended"


def each_event_fires_once(evidence):
    due = Counter((event.repository, event.number) for event in evidence.events)
    on_subject = grouped(filter(subject_of, roots(evidence)), subject_of)
    for subject in due.keys() | on_subject.keys():
        if len(on_subject[subject]) != due[subject]:
            yield f"{subject} has had {due[subject]} events, and {len(on_subject[subject])} runs"


def only_silent_nodes_are_given_up(evidence):
    """The database's faults are no excuse, since every node gets a whole lease after one."""
    for entry in evidence.journal:
        if entry.kind == "node-lost":
            spans = sorted(hindrances(evidence, entry.message, ("node", "freeze", "partition")))
            if time_outside(spans, entry.at - LEASE, entry.at) > LEASE / 2:
                yield f"{entry.message} was given up at {clock(entry.at)}, although it was there"
