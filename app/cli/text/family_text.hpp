#pragma once

#include <string>
#include <vector>

#include "messages/run.hpp"

namespace troupe {

struct FamilyRow {
  const RunRecord* run = nullptr;
  std::string indent;
};

// Each run below its parent, oldest first, where the parent is among them. The rest keep their
// order.
std::vector<FamilyRow> as_families(const std::vector<RunRecord>& runs);

// Why a queued run cannot start, if that is another family.
std::string waiting_text(const RunHistory& history);

// The refusals, and what the Loop found. Empty if there is neither.
std::string follow_ups_text(const RunHistory& history);

}  // namespace troupe
