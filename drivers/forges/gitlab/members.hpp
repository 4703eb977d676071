#pragma once

#include <cstddef>
#include <cstdint>
#include <map>
#include <mutex>
#include <string>

#include "drivers/forges/rest.hpp"

namespace troupe::forges::gitlab {

constexpr int reporter = 20;  // A guest cannot read a private project's code.
constexpr int developer = 30;

// Returns the person's access level in the project, which is 0 for someone who is no member.
ForgeResult<std::int64_t> role_of(const Rest& rest, const RepositoryRef& project,
                                  const Person& person);

// A service account may have any name, and neither webhooks nor lists say what a user is. A user
// never changes in that, so each is asked about once.
class KnownBots {
 public:
  ForgeResult<bool> is_bot(const Rest& rest, const Person& person);

 private:
  static constexpr std::size_t max_users = 10'000;

  std::mutex mutex_;
  std::map<std::string, bool> by_id_;
};

}  // namespace troupe::forges::gitlab
