#include "actors/runs/ticks.hpp"

namespace troupe::runs {

ScheduleChanges sync_schedules(std::span<const StoredSchedule> stored,
                               const std::map<std::string, std::string>& wanted, Instant now) {
  ScheduleChanges changes;
  for (const auto& [rule, schedule, seen_until] : stored) {
    if (const auto found = wanted.find(rule); found != wanted.end() && found->second == schedule) {
      changes.cursors[rule] = seen_until;
    } else {
      changes.removed.push_back(rule);
    }
  }
  for (const auto& [rule, schedule] : wanted) {
    if (changes.cursors.emplace(rule, now).second) {
      changes.added.push_back({rule, schedule, now});
    }
  }
  return changes;
}

std::optional<RunId> overlapping_run(std::span<const OpenRoot> open, const LostNodes& lost_nodes) {
  for (const auto& root : open) {
    if (!has_ended(root.state) || !lost_nodes.contains(root.home_node)) {
      return root.id;
    }
  }
  return std::nullopt;
}

Event skipped_tick(const RunId& overlapped, Instant tick) {
  return {.kind = EventKind::tick_skipped,
          .run = overlapped,
          .message = "the tick of " + format_instant(tick) +
                     " was skipped, since it would overlap this run"};
}

}  // namespace troupe::runs
