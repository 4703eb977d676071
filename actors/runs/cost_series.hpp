#pragma once

#include <span>
#include <vector>

#include "messages/run.hpp"

namespace troupe::runs {

struct MarkedAttempt {
  AttemptRecord attempt;
  std::vector<CostMark> marks;  // These are the readings of its meter, oldest first.
};

// Adds up what several attempts spent, over time. The last mark is the sum of their costs.
std::vector<CostMark> cost_series(std::span<const MarkedAttempt> attempts);

}  // namespace troupe::runs
