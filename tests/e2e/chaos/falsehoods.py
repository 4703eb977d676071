"""Lists ways to falsify a sound trial's Evidence, each with the check that has to notice."""

from chaos.checks import coverage, results, vigilance, work
from chaos.checks.facts import attempts_of, roots, seconds, subject_of
from chaos.evidence import HOSTED_RULE, LEASE, LOCAL_RULE, Entry, Fault, Note, Try

FALSEHOODS = []


def noticed_by(check):
    return lambda falsify: FALSEHOODS.append((check, falsify))


def a_run(evidence, **wanted):
    return next(run for run in evidence.runs.values() if wanted.items() <= run.items())


def attempts_that_are(evidence, state):
    return {name: it for name, it in attempts_of(evidence).items() if it["state"] == state}


@noticed_by(work.nothing_acknowledged_is_lost)
def forget_a_run(evidence):
    evidence.runs.pop(next(iter(evidence.acknowledged.runs)))


@noticed_by(work.nothing_acknowledged_is_lost)
def forget_an_exec(evidence):
    evidence.execs.pop(next(iter(evidence.acknowledged.execs)))


@noticed_by(work.nothing_acknowledged_is_lost)
def forget_the_deliveries(evidence):
    evidence.deliveries.clear()


def miss_a_tick(evidence, rule):
    tick, is_local = vigilance.ticks_to_take(evidence)[rule][0], rule == LOCAL_RULE
    for run in roots(evidence):
        if (run["trigger"], seconds(run["scheduledFor"])) == (rule, tick):
            del evidence.runs[run["id"]]
    evidence.journal = [
        entry
        for entry in evidence.journal
        if entry.kind != "tick-skipped" or entry.at < tick or bool(entry.run) != is_local
    ]


@noticed_by(vigilance.no_tick_is_missed)
def miss_a_local_tick(evidence):
    miss_a_tick(evidence, LOCAL_RULE)


@noticed_by(vigilance.no_tick_is_missed)
def miss_a_hosted_tick(evidence):
    miss_a_tick(evidence, HOSTED_RULE)


@noticed_by(vigilance.no_tick_is_missed)
def skip_a_tick_for_a_run_that_is_over(evidence):
    run = a_run(evidence, trigger=LOCAL_RULE)
    message = f"the tick of {run['scheduledFor']} was skipped"
    evidence.journal.append(Entry(evidence.schedule[1], "tick-skipped", run["id"], message))


def run_of_a_polled_event(evidence):
    event = next(event for event in evidence.events if not event.has_webhook)
    return next(it for it in roots(evidence) if subject_of(it) == (event.repository, event.number))


@noticed_by(vigilance.each_event_fires_once)
def miss_an_event(evidence):
    del evidence.runs[run_of_a_polled_event(evidence)["id"]]


@noticed_by(vigilance.each_event_fires_once)
def double_an_event(evidence):
    evidence.runs["twin"] = run_of_a_polled_event(evidence) | {"id": "twin"}


@noticed_by(work.nothing_starts_twice)
def start_a_job_again(evidence):
    evidence.notes.append(evidence.notes[0])


@noticed_by(work.nothing_starts_twice)
def start_an_unknown_job(evidence):
    evidence.notes.append(Note(Try("stranger", 1), "start", "plain"))


@noticed_by(work.nothing_starts_twice)
def double_a_tick(evidence):
    evidence.runs["twin"] = a_run(evidence, source="cron") | {"id": "twin"}


@noticed_by(work.nothing_starts_twice)
def continue_twice(evidence):
    evidence.runs["twin"] = next(it for it in roots(evidence) if it["continues"]) | {"id": "twin"}


@noticed_by(work.slots_are_kept)
def start_all_at_once(evidence):
    evidence.notes.sort(key=lambda note: note.event == "end")


@noticed_by(work.no_verdict_is_invented)
def complete_the_lost(evidence):
    for attempt in attempts_that_are(evidence, "unknown_exit").values():
        attempt.update(state="completed", exitCode=0)


@noticed_by(work.no_verdict_is_invented)
def kill_a_worker_that_completed(evidence):
    name = next(iter(attempts_that_are(evidence, "completed")))
    evidence.faults.append(Fault("worker", name, None, 0, 0))


@noticed_by(work.no_verdict_is_invented)
def blame_a_forge_that_was_up(evidence):
    attempts = a_run(evidence, state="completed")["attempts"]
    refusal = {"state": "refused", "reason": "forge-unavailable", "number": 0}
    attempts.insert(0, attempts[0] | refusal)
    evidence.faults = [fault for fault in evidence.faults if fault.kind not in ("forge", "disk")]


@noticed_by(work.only_the_struck_are_lost)
def lose_without_a_kill(evidence):
    evidence.faults.clear()


@noticed_by(work.only_the_struck_are_lost)
def lose_with_a_node_that_was_not_given_up(evidence):
    next(iter(attempts_that_are(evidence, "unknown_exit").values()))["reason"] = "node-lost"


@noticed_by(vigilance.only_silent_nodes_are_given_up)
def give_up_a_node_for_an_outage_of_the_database(evidence):
    moment = evidence.schedule[1] + 10 * LEASE
    evidence.faults.append(Fault("database", "restart", None, moment - 2 * LEASE, moment))
    evidence.journal.append(Entry(moment, "node-lost", "", evidence.shape.nodes[0]))


@noticed_by(work.retries_follow_the_rules)
def retry_a_success(evidence):
    attempts = a_run(evidence, state="completed")["attempts"]
    attempts.append(attempts[-1] | {"number": len(attempts) + 1})


@noticed_by(work.execs_tell_the_truth)
def change_an_exit_code(evidence):
    next(iter(evidence.execs.values())).update(state="completed", exitCode=42)


@noticed_by(work.execs_tell_the_truth)
def deny_the_execs_in_attempts(evidence):
    for name, result in evidence.execs.items():
        evidence.exec_places[name] = next(iter(attempts_of(evidence)))
        result.update(state="denied", exitCode=None)


@noticed_by(work.model_calls_are_paid_once)
def send_a_call_again(evidence):
    evidence.replies.append((next(iter(attempts_that_are(evidence, "completed"))), True))


@noticed_by(work.model_calls_are_paid_once)
def charge_for_a_failed_call(evidence):
    next(iter(attempts_that_are(evidence, "completed").values()))["usage"]["turns"] += 1


@noticed_by(work.model_calls_are_paid_once)
def pass_an_outage_on_to_the_job(evidence):
    name = a_run(evidence, trigger=LOCAL_RULE, state="completed")["id"]
    evidence.notes.append(Note(Try(name, 1), "answer", "broken"))


@noticed_by(results.questions_are_continued)
def leave_a_question_open(evidence):
    a_run(evidence, reason="question")["continuedBy"] = None


@noticed_by(results.layers_are_whole_and_built_once)
def take_half_a_layer(evidence):
    evidence.notes.append(Note(evidence.notes[0].by, "layer", "broken"))


@noticed_by(results.layers_are_whole_and_built_once)
def build_again(evidence):
    build = next(note.by for note in evidence.notes if note.value == "setup")
    evidence.notes.append(Note(Try(f"{build.job.rpartition('-')[0]}-99", 1), "start", "setup"))
    evidence.faults.clear()


@noticed_by(results.checks_say_what_they_saw)
def turn_a_result_around(evidence):
    evidence.runs[a_run(evidence, prompt="result")["root"]]["checks"]["result"] = "failed"


@noticed_by(results.follow_ups_happen_once)
def double_a_child(evidence):
    evidence.runs["twin"] = a_run(evidence, role="child") | {"id": "twin"}


@noticed_by(results.follow_ups_happen_once)
def skip_a_pass(evidence):
    del evidence.runs[a_run(evidence, role="pass")["id"]]


@noticed_by(results.changes_arrive_once)
def apply_twice(evidence):
    for files in evidence.folders.values():
        files["ledger"] *= 2


@noticed_by(results.changes_arrive_once)
def apply_half(evidence):
    for files in evidence.folders.values():
        del files["ledger"]


@noticed_by(results.results_are_published_once)
def comment_twice(evidence):
    next(iter(evidence.threads.values())).comments *= 2


@noticed_by(results.results_are_published_once)
def open_no_pull_request(evidence):
    for thread in evidence.threads.values():
        thread.ledgers.clear()


@noticed_by(results.actions_happen_once)
def double_an_action(evidence):
    actions = next(thread.actions for thread in evidence.threads.values() if thread.actions)
    actions.append(actions[0])


@noticed_by(results.actions_happen_once)
def drop_an_action(evidence):
    next(thread.actions for thread in evidence.threads.values() if thread.actions).pop()


@noticed_by(results.hosted_work_is_published_once)
def open_a_second_pull_request(evidence):
    evidence.hosted_pulls.append(("troupe/upkeep", []))


@noticed_by(work.no_process_is_left)
def leave_a_process(evidence):
    evidence.processes = ["sleep 3600"]


@noticed_by(work.nothing_crashes_or_hangs)
def crash_an_actor(evidence):
    evidence.node_log += "warn store is down: out of range\n"


@noticed_by(coverage.everything_was_tried)
def spare_the_keepers(evidence):
    evidence.faults = [fault for fault in evidence.faults if fault.kind != "keeper"]
