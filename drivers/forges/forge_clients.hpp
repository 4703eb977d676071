#pragma once

#include <exception>
#include <map>
#include <memory>
#include <mutex>
#include <string>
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

// A forge's reply that makes the code throw would do so again, so it is not waited for.
template <class Ask>
auto with_api(ForgeClients& forges, const ForgeName& forge, const Config& config, const Ask& ask)
    -> decltype(ask(std::declval<forges::Api&>())) try {
  return forges.api(forge, config).and_then([&](const auto& api) { return ask(*api); });
} catch (const std::exception& bug) {
  return tl::unexpected(
      ForgeError{ForgeError::Kind::refused, std::string("internal-error: ") + bug.what()});
}

}  // namespace troupe
