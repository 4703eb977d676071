#pragma once

#include <string>
#include <vector>

#include "messages/run.hpp"

namespace troupe {

struct FamilyRow {
  const RunRecord* run = nullptr;
  std::string indent;
};

// Puts each run below its parent, oldest first, if the parent is in the list. The other runs keep
// their order.
std::vector<FamilyRow> as_families(const std::vector<RunRecord>& runs);

// Says which family holds the folder that a queued run waits for, if any does.
std::string waiting_text(const RunHistory& history);

// Describes the outbox's refusals and the Loop's findings. It is empty if there are neither.
std::string follow_ups_text(const RunHistory& history);

}  // namespace troupe
