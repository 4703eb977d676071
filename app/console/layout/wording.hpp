#pragma once

#include <cstdint>
#include <string>
#include <string_view>

#include "app/console/model/rows.hpp"
#include "app/text/figures.hpp"
#include "app/text/text.hpp"

// These functions word times and states as briefly as a table needs.
namespace troupe::console {

std::string clock_text(Instant instant);  // Times are in the machine's zone.
std::string date_text(Instant instant);

std::string usage_text(const Usage& usage);

std::string took_text(const RunRecord& run, Instant now);

// Returns the reason and the message, if they say more than the state.
std::string cause_text(RunState state, const std::optional<Verdict>& verdict);

Text state_text(RunState state);
Text outcome_text(RunState state, const std::optional<Verdict>& verdict);
Text loop_text(LoopState state);
Text actor_state_text(ActorState state);
Text decision_text(const Delivery& delivery);

// Adds `body`, wrapped to stand beside `lead`.
void add_paragraph(Lines& lines, const Text& lead, std::string_view body, Tone tone, int width);

// Puts `right` at the right edge, and cuts `left` to the remaining width.
Text spread(const Text& left, const Text& right, int width);

// Says how to go on with a run that has asked or was stopped. For any other run it is empty.
std::string continuation_hint(const RunRecord& run);

}  // namespace troupe::console
