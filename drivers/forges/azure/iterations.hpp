#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "drivers/forges/azure/organisation.hpp"

// A pull request gets an iteration when it is opened, and for each push and each change of target.
namespace troupe::forges::azure {

struct Iteration {
  std::int64_t id = 0;
  std::string commit;
  std::optional<Instant> time;
  std::optional<Person> pusher;
  bool is_retarget = false;
};

// Returns the iterations, oldest first. A pull request that is very large may have none.
ForgeResult<std::vector<Iteration>> list_iterations(const Project& project, const Subject& pull);

// Returns the id of the latest iteration that has this commit, if there is one.
ForgeResult<std::optional<std::int64_t>> iteration_at(const Project& project, const Subject& pull,
                                                      const std::string& commit);

ForgeResult<std::optional<Person>> find_pusher(const Project& project, const Subject& pull,
                                               const std::string& commit);

}  // namespace troupe::forges::azure
