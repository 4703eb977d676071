#pragma once

#include <chrono>
#include <optional>
#include <vector>

#include "messages/time.hpp"

namespace troupe {

// Remembers one child's recent crashes.
class CrashHistory {
 public:
  using Time = std::chrono::steady_clock::time_point;

  // Notes a crash, and says how long to wait before the restart. None means that the child crashes
  // too often, and that its supervisor should give up.
  std::optional<Duration> delay_after_crash(Time now);

 private:
  std::vector<Time> crashes_;
};

}  // namespace troupe
