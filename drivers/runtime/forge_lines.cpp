#include "drivers/runtime/forge_lines.hpp"

namespace troupe {

Asked<std::shared_ptr<forges::Api>> ForgeLines::api(ForgeKind forge, const Config& config) {
  const auto settings = config.forges.find(forge);
  if (settings == config.forges.end()) {
    return tl::unexpected(ForgeError{ForgeError::Kind::denied, "the config no longer has forges." +
                                                                   std::string(name_of(forge))});
  }
  const std::scoped_lock lock(mutex_);
  auto& [known, api] = apis_[forge];
  if (!api || known != settings->second) {
    known = settings->second;
    api = forges::driver_of(forge).connect(known);
  }
  return api;
}

}  // namespace troupe
