#include "actors/runs/transitions.hpp"

#include <map>
#include <tuple>

#include <gtest/gtest.h>

namespace troupe::runs {
namespace {

// An event that is missing from a state's row must be refused.
const std::map<std::string_view, std::map<std::string_view, std::string_view>> expected{
    {"queued",
     {{"hold", "held"},
      {"claim", "running"},
      {"reopen", "running"},
      {"cancel", "cancelled"},
      {"refuse", "refused"}}},
    {"held",
     {{"hold", "held"}, {"release", "queued"}, {"claim", "running"}, {"cancel", "cancelled"}}},
    {"running",
     {{"await-person", "manual_required"},
      {"schedule-retry", "queued"},
      {"complete", "completed"},
      {"fail", "failed"},
      {"refuse", "refused"},
      {"time-out", "timed_out"},
      {"cancel", "cancelled"},
      {"lose", "unknown_exit"},
      {"skip", "skipped"}}},
    {"manual_required", {{"complete", "completed"}, {"fail", "failed"}, {"cancel", "cancelled"}}},
    {"completed", {{"withdraw-question", "cancelled"}}},
    {"failed", {{"retry-by-hand", "queued"}}},
    {"refused", {{"retry-by-hand", "queued"}}},
    {"timed_out", {{"retry-by-hand", "queued"}}},
    {"cancelled", {{"retry-by-hand", "queued"}}},
    {"skipped", {{"retry-by-hand", "queued"}}},
    {"unknown_exit", {{"retry-by-hand", "queued"}, {"reopen", "running"}}},
};

constexpr Instant now{std::chrono::seconds(5)};

void expect_transition(RunState from, RunEvent event, std::string_view to) {
  StoredRun run{.state = from, .retrying = true};
  transition(run, event, now);
  EXPECT_EQ(name_of(run.state), to);
  EXPECT_EQ(run.ended_at, has_ended(run.state) ? std::optional(now) : std::nullopt);
  EXPECT_FALSE(run.retrying);
}

void expect_refusal(RunState from, RunEvent event) {
  StoredRun run{.state = from};
  EXPECT_THROW(transition(run, event, now), IllegalTransition);
  EXPECT_EQ(run.state, from);
}

TEST(Transitions, EachStateAgainstEachEvent) {
  for (const auto& [state, state_name] : names(RunState{})) {
    const auto& row = expected.at(state_name);
    for (const auto& [event, event_name] : names(RunEvent{})) {
      SCOPED_TRACE(testing::Message() << state_name << " on " << event_name);
      EXPECT_EQ(next_state(state, event).has_value(), row.contains(event_name));
      if (row.contains(event_name)) {
        expect_transition(state, event, row.at(event_name));
      } else {
        expect_refusal(state, event);
      }
    }
  }
}

TEST(Transitions, EachEndHasAnEventAndNoOtherStateHas) {
  for (const auto& [state, name] : names(RunState{})) {
    if (has_ended(state)) {
      EXPECT_EQ(next_state(RunState::running, event_ending_in(state)), state) << name;
    } else {
      EXPECT_THROW(event_ending_in(state), IllegalTransition) << name;
    }
  }
}

}  // namespace
}  // namespace troupe::runs
