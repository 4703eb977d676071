#include "messages/run.hpp"

#include <algorithm>
#include <iterator>

namespace troupe {

std::vector<RefusedHost> refused_hosts(const RunRecord& run) {
  std::vector<RefusedHost> hosts;
  for (const auto& attempt : run.attempts) {
    std::ranges::copy_if(attempt.refused_hosts, std::back_inserter(hosts),
                         [&](const auto& each) { return std::ranges::count(hosts, each) == 0; });
  }
  std::ranges::stable_sort(hosts, {}, &RefusedHost::host);
  return hosts;
}

Usage total_usage(const RunRecord& run) {
  Usage total;
  for (const auto& attempt : run.attempts) {
    total = total + attempt.usage;
  }
  return total;
}

}  // namespace troupe
