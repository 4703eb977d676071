#pragma once

#include <cstdint>
#include <optional>
#include <stdexcept>

#include "messages/stored_family.hpp"

namespace troupe::runs {

// What can happen to a run.
enum class RunEvent : std::uint8_t {
  hold,
  release,
  claim,
  await_person,
  schedule_retry,
  complete,
  fail,
  refuse,
  time_out,
  cancel,
  lose,
  skip,
  retry_by_hand,
  reopen,  // The node of a lost attempt is back.
  withdraw_question,
};

constexpr auto names(RunEvent /*tag*/) {
  return name_table<RunEvent>({{RunEvent::hold, "hold"},
                               {RunEvent::release, "release"},
                               {RunEvent::claim, "claim"},
                               {RunEvent::await_person, "await-person"},
                               {RunEvent::schedule_retry, "schedule-retry"},
                               {RunEvent::complete, "complete"},
                               {RunEvent::fail, "fail"},
                               {RunEvent::refuse, "refuse"},
                               {RunEvent::time_out, "time-out"},
                               {RunEvent::cancel, "cancel"},
                               {RunEvent::lose, "lose"},
                               {RunEvent::skip, "skip"},
                               {RunEvent::retry_by_hand, "retry-by-hand"},
                               {RunEvent::reopen, "reopen"},
                               {RunEvent::withdraw_question, "withdraw-question"}});
}

// A rule asked for a transition that the table does not have, which is a bug.
class IllegalTransition : public std::logic_error {
 public:
  using std::logic_error::logic_error;
};

// Looks the transition up in the table. Returns nothing if the event cannot happen in that state.
std::optional<RunState> next_state(RunState from, RunEvent event);

// Returns the event that ends a run in this state. Throws IllegalTransition if the state is no end.
RunEvent event_ending_in(RunState end);

// Changes a run's state, and is the only function that does. An end and a hold come with a verdict,
// which gives their reason. Throws IllegalTransition, and then leaves the run as it was.
void transition(StoredRun& run, RunEvent event, Instant now,
                std::optional<Verdict> verdict = std::nullopt);

}  // namespace troupe::runs
