#pragma once

#include <vector>

#include "drivers/forges/azure/organisation.hpp"

// These functions read what a poll needs. Pull requests are listed by `PullTracker`.
namespace troupe::forges::azure {

ForgeResult<std::vector<Update>> updated_work_items(const Project& project, Instant since);

ForgeResult<Timeline> work_item_timeline(const Project& project, const Subject& subject);

// Azure keeps no record of who changed a pull request's tags, title or text, or when.
ForgeResult<Timeline> pull_timeline(const Project& project, const Subject& pull);

TimelineEntry entry_for(const Comment& comment);

// A pull request whose threads are too many to be read still has its pushes.
template <class Read>
ForgeResult<Done> visit_threads(const Project& project, const Subject& pull, Read read) {
  const auto outcome = project.main.get(project.path_of(pull, "/threads"), [&](const Field& list) {
    read(list);
    return Done{};
  });
  return outcome || outcome.error().kind == ForgeError::Kind::refused ? Done{} : outcome;
}

}  // namespace troupe::forges::azure
