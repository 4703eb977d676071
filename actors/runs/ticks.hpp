#pragma once

#include <map>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "messages/store_views.hpp"

// How far each cron rule has come, and when a tick would overlap the rule's last run.
namespace troupe::runs {

struct ScheduleChanges {
  std::vector<std::string> removed;
  std::vector<StoredSchedule> added;
  std::map<std::string, Instant> cursors;  // Each rule's ticks are dealt with up to its cursor.
};

// A rule that is new, or whose schedule has changed, starts from now.
ScheduleChanges sync_schedules(std::span<const StoredSchedule> stored,
                               const std::map<std::string, std::string>& wanted, Instant now);

// Returns the root that a new run of the same rule would overlap. A family that is stranded on a
// lost node does not count, since it may never end.
std::optional<RunId> overlapping_run(std::span<const OpenRoot> open, const LostNodes& lost_nodes);

// Returns the journal's entry for a tick that is skipped since it would overlap this run.
Event skipped_tick(const RunId& overlapped, Instant tick);

}  // namespace troupe::runs
