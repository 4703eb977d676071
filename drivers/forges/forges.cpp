#include <algorithm>
#include <array>
#include <utility>

#include "drivers/forges/forge.hpp"

namespace troupe::forges {

#define FORGE(folder, name)   \
  namespace folder {          \
  extern const Driver driver; \
  }
#include "builtin_forges.inc"
#undef FORGE

const Driver& driver_of(ForgeType kind) {
#define FORGE(folder, name) &folder::driver,
  static constexpr std::array all{
#include "builtin_forges.inc"
  };
#undef FORGE
  return *all.at(static_cast<std::size_t>(kind));
}

std::optional<PullRequest> best_of(const std::vector<PullRequest>& pulls) {
  const auto rank = [](const PullRequest& pull) {
    return std::pair(pull.fate == PullFate::open, pull.number);
  };
  return pulls.empty() ? std::nullopt : std::optional(std::ranges::max(pulls, {}, rank));
}

}  // namespace troupe::forges
