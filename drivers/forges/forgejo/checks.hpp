#pragma once

#include <deque>
#include <mutex>
#include <string>
#include <utility>
#include <vector>

#include "drivers/forges/rest.hpp"

namespace troupe::forges::forgejo {

ForgeResult<std::vector<CiCheck>> list_statuses(const Rest& rest, const RepositoryRef& repository,
                                                const std::string& commit);

// Gitea 1.25 lists runs only to a repository's owners. Others know a job's id only from a webhook,
// so JobLogs remembers the latest ones.
class JobLogs {
 public:
  void remember(const RepositoryRef& repository, const CiCheck& started);
  ForgeResult<std::string> read(const Rest& rest, const RepositoryRef& repository,
                                const CiCheck& check);

 private:
  using Job = std::pair<std::string, std::string>;  // These are its place and its id.

  std::mutex mutex_;
  std::deque<Job> jobs_;
};

}  // namespace troupe::forges::forgejo
