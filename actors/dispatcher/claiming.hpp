#pragma once

#include <span>

#include "actors/node_context.hpp"

namespace troupe {

bool may_let_a_run_start(std::span<const Event> events);

// The claim by this node's present rules.
ClaimRuns next_claim(const NodeContext& node);

}  // namespace troupe
