#pragma once

#include <map>
#include <memory>
#include <mutex>
#include <utility>

#include "config/config.hpp"
#include "drivers/forges/forge.hpp"

namespace troupe {

// Finds a forge's settings, and fails as `denied` if the config no longer has the forge.
ForgeResult<const Forge*> settings_of(const ForgeName& forge, const Config& config);

// The node's clients for forges, which all threads share. Each is made on first use, and again
// when its settings change.
class ForgeClients {
 public:
  ForgeResult<std::shared_ptr<forges::Api>> api(const ForgeName& forge, const Config& config);

 private:
  std::mutex mutex_;
  std::map<ForgeName, std::pair<Forge, std::shared_ptr<forges::Api>>> apis_;
};

}  // namespace troupe
