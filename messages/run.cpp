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

bool is_left_unfinished(const RunRecord& run) {
  if (run.lineage.role != Role::root || run.command || run.continued_by || !has_ended(run.state)) {
    return false;
  }
  if (run.state == RunState::completed) {
    return run.loop && holds_changes_back(run.loop->state) &&
           run.verdict.value_or(Verdict{}).reason != Reason::declared;
  }
  return run.state != RunState::refused && run.state != RunState::skipped &&
         run.driver != check_driver &&
         (run.continues || std::ranges::any_of(run.attempts, [](const auto& attempt) {
            return attempt.pids.has_value();
          }));
}

Usage total_usage(const RunRecord& run) {
  Usage total;
  for (const auto& attempt : run.attempts) {
    total = total + attempt.usage;
  }
  return total;
}

}  // namespace troupe
