#pragma once

#include <span>

#include "actors/node_context.hpp"
#include "messages/actors/store.hpp"

namespace troupe {

bool may_let_a_run_start(std::span<const Event> events);

// Returns the claim that this node's present config allows.
ClaimRuns next_claim(const NodeContext& node);

// Returns what the store adds to each commit that may let a run start. It reads the config anew
// each time, so it outlasts a reload.
StandingClaim standing_claim(const NodeContext& node);

}  // namespace troupe
