#pragma once

#include <cstdint>
#include <map>
#include <optional>

#include "messages/names.hpp"

namespace troupe {

// Windows are calendar periods in the config's time zone. A week starts on Monday.
enum class Window : std::uint8_t { daily, weekly, monthly };

constexpr auto names(Window /*tag*/) {
  using enum Window;
  return name_table<Window>({{daily, "daily"}, {weekly, "weekly"}, {monthly, "monthly"}});
}

struct Budget {
  std::optional<std::int64_t> starts;
  std::optional<double> usd;
};

using Budgets = std::map<Window, Budget>;

inline Budget daily_budget(const Budgets& budgets) {
  return budgets.contains(Window::daily) ? budgets.at(Window::daily) : Budget{};
}

// A BudgetCharge is what a run takes from the budgets when it is admitted, or what all runs have
// taken in a window.
struct BudgetCharge {
  std::int64_t starts = 0;
  double usd = 0;
};

}  // namespace troupe
