"""Lists ways to falsify a sound trial's Evidence, each with the check that has to notice."""

from chaos import checker
from chaos.evidence import Kill, Note, Try

FALSEHOODS = []


def noticed_by(check):
    return lambda falsify: FALSEHOODS.append((check, falsify))


def a_run(evidence, **wanted):
    return next(run for run in evidence.runs.values() if wanted.items() <= run.items())


def attempts_that_are(evidence, state):
    return {name: it for name, it in checker.attempts_of(evidence).items() if it["state"] == state}


@noticed_by(checker.nothing_acknowledged_is_lost)
def forget_a_run(evidence):
    evidence.runs.pop(next(iter(evidence.acknowledged.runs)))


@noticed_by(checker.nothing_acknowledged_is_lost)
def forget_an_exec(evidence):
    evidence.execs.popitem()


@noticed_by(checker.nothing_acknowledged_is_lost)
def forget_the_deliveries(evidence):
    evidence.deliveries.clear()


@noticed_by(checker.nothing_starts_twice)
def start_a_job_again(evidence):
    evidence.notes.append(evidence.notes[0])


@noticed_by(checker.nothing_starts_twice)
def start_an_unknown_job(evidence):
    evidence.notes.append(Note(Try("stranger", 1), "start", "plain"))


@noticed_by(checker.nothing_starts_twice)
def double_a_tick(evidence):
    evidence.runs["twin"] = a_run(evidence, source="cron") | {"id": "twin"}


@noticed_by(checker.slots_are_kept)
def start_all_at_once(evidence):
    evidence.notes.sort(key=lambda note: note.event == "end")


@noticed_by(checker.no_verdict_is_invented)
def complete_the_lost(evidence):
    for attempt in attempts_that_are(evidence, "unknown_exit").values():
        attempt.update(state="completed", exitCode=0)


@noticed_by(checker.no_verdict_is_invented)
def kill_a_worker_that_completed(evidence):
    evidence.kills.append(Kill("worker", next(iter(attempts_that_are(evidence, "completed")))))


@noticed_by(checker.only_the_killed_are_lost)
def lose_without_a_kill(evidence):
    evidence.kills.clear()


@noticed_by(checker.retries_follow_the_rules)
def retry_a_success(evidence):
    attempts = a_run(evidence, state="completed")["attempts"]
    attempts.append(attempts[-1] | {"number": len(attempts) + 1})


@noticed_by(checker.execs_tell_the_truth)
def change_an_exit_code(evidence):
    next(iter(evidence.execs.values())).update(state="completed", exitCode=42)


@noticed_by(checker.follow_ups_happen_once)
def double_a_child(evidence):
    evidence.runs["twin"] = a_run(evidence, role="child") | {"id": "twin"}


@noticed_by(checker.follow_ups_happen_once)
def skip_a_pass(evidence):
    del evidence.runs[a_run(evidence, role="pass")["id"]]


@noticed_by(checker.changes_arrive_once)
def apply_twice(evidence):
    for files in evidence.folders.values():
        files["ledger"] *= 2


@noticed_by(checker.changes_arrive_once)
def apply_half(evidence):
    for files in evidence.folders.values():
        del files["ledger"]


@noticed_by(checker.results_are_published_once)
def comment_twice(evidence):
    next(iter(evidence.issues.values())).comments *= 2


@noticed_by(checker.results_are_published_once)
def open_no_pull_request(evidence):
    for issue in evidence.issues.values():
        issue.ledgers.clear()


@noticed_by(checker.hosted_work_is_published_once)
def open_a_second_pull_request(evidence):
    evidence.hosted_pulls.append(("troupe/upkeep", []))


@noticed_by(checker.no_process_is_left)
def leave_a_process(evidence):
    evidence.processes = ["sleep 3600"]


@noticed_by(checker.nothing_crashes_or_hangs)
def crash_an_actor(evidence):
    evidence.node_log += "warn store is down: out of range\n"


@noticed_by(checker.everything_was_tried)
def spare_the_keepers(evidence):
    evidence.kills = [kill for kill in evidence.kills if kill.victim != "keeper"]
