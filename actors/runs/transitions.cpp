#include "actors/runs/transitions.hpp"

#include <algorithm>
#include <array>
#include <utility>

#include <fmt/core.h>

namespace troupe::runs {
namespace {

struct Transition {
  RunState from;
  RunEvent event;
  RunState to;
};

// The life of a run. A run begins as `queued`, and only an open question leads out of `completed`.
constexpr auto transition_table = [] {
  using enum RunState;
  using enum RunEvent;
  return std::to_array<Transition>({
      {queued, hold, held},
      {queued, claim, running},
      {queued, cancel, cancelled},
      {queued, refuse, refused},  // A trigger may end a run as soon as it has stored it.
      {queued, reopen, running},  // The run was waiting to retry the lost attempt.

      {held, hold, held},  // The cause of the hold has changed.
      {held, release, queued},
      {held, claim, running},
      {held, cancel, cancelled},

      {running, await_person, manual_required},
      {running, schedule_retry, queued},
      {running, complete, completed},
      {running, fail, failed},
      {running, refuse, refused},
      {running, time_out, timed_out},
      {running, cancel, cancelled},
      {running, lose, unknown_exit},
      {running, skip, skipped},

      {manual_required, complete, completed},
      {manual_required, fail, failed},
      {manual_required, cancel, cancelled},

      {completed, withdraw_question, cancelled},

      {failed, retry_by_hand, queued},
      {refused, retry_by_hand, queued},
      {timed_out, retry_by_hand, queued},
      {cancelled, retry_by_hand, queued},
      {skipped, retry_by_hand, queued},
      {unknown_exit, retry_by_hand, queued},
      {unknown_exit, reopen, running},
  });
}();

}  // namespace

std::optional<RunState> next_state(RunState from, RunEvent event) {
  const auto* found = std::ranges::find_if(transition_table, [&](const Transition& row) {
    return row.from == from && row.event == event;
  });
  return found == transition_table.end() ? std::nullopt : std::optional(found->to);
}

RunEvent event_ending_in(RunState end) {
  const auto* found = std::ranges::find(transition_table, end, &Transition::to);
  if (!has_ended(end) || found == transition_table.end()) {
    throw IllegalTransition(fmt::format("a run cannot end as {}", name_of(end)));
  }
  return found->event;
}

void transition(StoredRun& run, RunEvent event, Instant now, std::optional<Verdict> verdict) {
  const auto to = next_state(run.state, event);
  if (!to) {
    throw IllegalTransition(fmt::format("run {} is {}, and the event `{}` cannot happen to it",
                                        run.id.text, name_of(run.state), name_of(event)));
  }
  run.state = *to;
  run.verdict = std::move(verdict);
  run.retrying = false;
  run.ended_at = has_ended(*to) ? std::optional(now) : std::nullopt;
}

}  // namespace troupe::runs
