"""Judges a trial's Evidence."""

from chaos.checks import coverage, results, vigilance, work

CHECKS = (
    work.nothing_acknowledged_is_lost,
    vigilance.no_tick_is_missed,
    vigilance.each_event_fires_once,
    work.nothing_starts_twice,
    work.slots_are_kept,
    work.no_verdict_is_invented,
    work.only_the_struck_are_lost,
    vigilance.only_silent_nodes_are_given_up,
    work.retries_follow_the_rules,
    work.execs_tell_the_truth,
    work.model_calls_are_paid_once,
    results.follow_ups_happen_once,
    results.questions_are_continued,
    results.layers_are_whole_and_built_once,
    results.checks_say_what_they_saw,
    results.changes_arrive_once,
    results.results_are_published_once,
    results.actions_happen_once,
    results.hosted_work_is_published_once,
    work.no_process_is_left,
    work.nothing_crashes_or_hangs,
    coverage.everything_was_tried,
)


def complaints(evidence):
    """Returns the complaints of each check that has any."""
    return {check: found for check in CHECKS if (found := list(check(evidence)))}
