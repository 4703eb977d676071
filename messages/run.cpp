#include "messages/run.hpp"

namespace troupe {

std::set<std::string> refused_hosts(const RunRecord& run) {
  std::set<std::string> hosts;
  for (const auto& attempt : run.attempts) {
    hosts.insert(attempt.refused_hosts.begin(), attempt.refused_hosts.end());
  }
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
