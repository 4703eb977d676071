#pragma once

#include <map>
#include <memory>
#include <mutex>
#include <utility>

#include "config/config.hpp"
#include "drivers/forges/forge.hpp"

namespace troupe {

// The node's clients for forges, which all threads share. Each is made on first use, and again
// when its settings change.
class ForgeLines {
 public:
  Asked<std::shared_ptr<forges::Api>> api(ForgeKind forge, const Config& config);

 private:
  std::mutex mutex_;
  std::map<ForgeKind, std::pair<Forge, std::shared_ptr<forges::Api>>> apis_;
};

}  // namespace troupe
