#pragma once

#include <optional>

#include "drivers/forges/rest.hpp"

// A pull request's timeline does not tell who pushed or when. The activity of the repository that
// holds its branch does.
namespace troupe::forges::github {

std::string activity_path(const RepositoryRef& repository, const std::string& branch);

struct PushSource {
  std::optional<RepositoryRef> repository;  // A fork may have been deleted.
  Instant last_push;                        // The branch has not moved after this time.
};

PushSource read_push_source(const Field& pull);

// Adds the pushes to a timeline that has only its opening, and names the first head there.
ForgeResult<void> add_pushes(const Rest& rest, const PushSource& source, Timeline& timeline);

}  // namespace troupe::forges::github
