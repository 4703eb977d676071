#pragma once

#include <string>
#include <variant>

#include "messages/run.hpp"

// These rules say which checks a family's changes go through, and what their results lead to.
namespace troupe {

struct RepairCheck {};
struct CheckHolds {};      // The changes have passed, and the reviews come next.
struct NothingToCheck {};  // None of the changes would be delivered.
struct BlockedByCheck {
  std::string cause;
};

// A target means that the check is to run on it.
using CheckStep =
    std::variant<CheckTarget, RepairCheck, CheckHolds, NothingToCheck, BlockedByCheck>;

// Enters the result of a check run that has ended, and says what follows.
CheckStep after_check(CheckRecord& checks, const RunRecord& run, int max_repairs);

}  // namespace troupe
