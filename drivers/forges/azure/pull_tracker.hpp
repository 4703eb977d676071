#pragma once

#include <chrono>
#include <cstdint>
#include <map>
#include <mutex>
#include <string>
#include <vector>

#include "drivers/forges/azure/organisation.hpp"

namespace troupe::forges::azure {

// Azure keeps no time of a pull request's last update, so a PullTracker learns that from the
// threads and iterations of each one that is open or was closed lately.
//
// It lets a quiet pull request rest between reads. A poll's cursor passes an update only in a poll
// that begins `listing_lag` after the update was found. In that poll none rests, so nothing that
// happened before the update is missed.
class PullTracker {
 public:
  using Moment = std::chrono::steady_clock::time_point;

  struct Pull {
    Update update;
    std::string listed;   // This is what the list showed at the last read.
    std::string threads;  // This counts the threads and their comments.
    std::string last_push;
    Moment read_at;
    Moment found_at;  // The update's present time was first seen then.
  };
  using Pulls = std::map<std::int64_t, Pull>;

  ForgeResult<std::vector<Update>> updates(const Project& project, Instant since);

 private:
  std::mutex mutex_;
  std::map<std::string, Pulls> repositories_;
};

}  // namespace troupe::forges::azure
