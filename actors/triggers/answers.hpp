#pragma once

#include <optional>
#include <string>

#include "config/config.hpp"
#include "messages/deliveries.hpp"

// These rules tell a comment that continues a run from one that starts a new run.
namespace troupe {

// Returns whether a comment says "@troupe", or the phrase of one of the forge's rules for a flow.
bool addresses_troupe(const ForgeEvent& event, const ForgeName& forge, const Config& config);

bool asks_to_continue(const ForgeEvent& event, const ForgeName& forge, const Config& config);

// Returns the continuation that the comment asks for, if its author may start runs. `matched` is
// the first rule that matches the comment, or null.
std::optional<ContinueOrder> wanted_continuation(const ForgeEvent& event, const Trigger* matched,
                                                 const SubjectHistory& known,
                                                 const ForgeName& forge, const Config& config);

}  // namespace troupe
