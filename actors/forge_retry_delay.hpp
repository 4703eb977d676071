#pragma once

#include <algorithm>
#include <optional>

#include "messages/time.hpp"

namespace troupe {

// Returns how long to wait before a forge is tried again after so many failures in a row. The forge
// may ask for longer. Most outages are a restart, so the wait stays short for the first minutes.
constexpr Duration forge_retry_delay(int earlier_failures, std::optional<Duration> asked) {
  using namespace std::chrono_literals;
  const Duration doubled = 1s * (1 << std::min(earlier_failures, 4));
  return std::max(earlier_failures < 24 ? doubled : Duration(5min), asked.value_or(0s));
}

}  // namespace troupe
