#include "actors/runs/cost_series.hpp"

#include <algorithm>
#include <map>

namespace troupe::runs {

// An attempt's final cost has the last word, since a reading may hold an estimate.
std::vector<CostMark> cost_series(std::span<const MarkedAttempt> attempts) {
  std::map<Instant, double> increases;
  for (const auto& [attempt, marks] : attempts) {
    const double total = attempt.usage.cost_usd.value_or(0);
    double spent = 0;
    const auto reach = [&](Instant at, double usd) {
      if (usd > spent) {
        increases.try_emplace(attempts.front().attempt.started_at, 0);
        increases[at] += usd - spent;
        spent = usd;
      }
    };
    for (const auto& [at, usd] : marks) {
      reach(at, std::min(usd, total));
    }
    reach(attempt.ended_at.value_or(attempt.started_at), total);
  }
  std::vector<CostMark> series;
  series.reserve(increases.size());
  for (const auto& [at, increase] : increases) {
    series.push_back({at, increase + (series.empty() ? 0 : series.back().usd)});
  }
  return series;
}

}  // namespace troupe::runs
