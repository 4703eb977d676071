#include "app/text/figures.hpp"

#include <algorithm>

#include <fmt/format.h>

namespace troupe::console {

std::string span_text(Duration span) {
  const auto seconds = std::max<std::int64_t>(span / std::chrono::seconds(1), 0);
  const auto minutes = seconds / 60;
  const auto hours = minutes / 60;
  if (hours >= 24) {
    return fmt::format("{}d{:02}h", hours / 24, hours % 24);
  }
  if (hours > 0) {
    return fmt::format("{}h{:02}m", hours, minutes % 60);
  }
  return minutes > 0 ? fmt::format("{}m{:02}s", minutes, seconds % 60)
                     : fmt::format("{}s", seconds);
}

std::string count_text(std::int64_t count) {
  return count < 1000 ? std::to_string(count)
                      : fmt::format("{},{:03}", count_text(count / 1000), count % 1000);
}

std::string money_text(double usd) {
  // An amount that was spent must not read as nothing.
  return usd > 0 && usd < 0.1 ? fmt::format("${:.3f}", std::max(usd, 0.001))
                              : fmt::format("${:.2f}", usd);
}

std::string cost_text(const Usage& usage) {
  if (usage.turns == 0) {
    return "";
  }
  return usage.cost_usd ? (usage.estimated ? "~" : "") + money_text(*usage.cost_usd) : "?";
}

}  // namespace troupe::console
