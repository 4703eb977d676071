#include "drivers/forges/forge_clients.hpp"

namespace troupe {

ForgeResult<const Forge*> settings_of(const ForgeName& forge, const Config& config) {
  const auto settings = config.forges.find(forge);
  if (settings == config.forges.end()) {
    return tl::unexpected(
        ForgeError{ForgeError::Kind::denied, "the config no longer has forges." + forge.text});
  }
  return &settings->second;
}

ForgeResult<std::shared_ptr<forges::Api>> ForgeClients::api(const ForgeName& forge,
                                                            const Config& config) {
  return settings_of(forge, config).map([&](const Forge* settings) {
    const std::scoped_lock lock(mutex_);
    auto& [known, api] = apis_[forge];
    if (!api || known != *settings) {
      known = *settings;
      api = forges::driver_of(known.type).connect(known);
    }
    return api;
  });
}

}  // namespace troupe
