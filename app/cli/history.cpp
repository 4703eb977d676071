#include "app/cli/history.hpp"

#include "app/node/state_folder.hpp"

namespace troupe::cli {

// A SQLite store can be opened even if the config is invalid, as long as `state` can be read.
Result<History> History::open(const Invocation& call) {
  const auto config = call.config();
  const auto state = config ? config->state : call.state();
  if (!state) {
    return failure_of(state);
  }
  if (std::error_code missing; !config && std::filesystem::exists(identity_in(*state), missing)) {
    return failure_of(config);
  }
  const auto cluster = config ? config->cluster : std::nullopt;
  auto store = cluster ? Store::open(*config, sql::Access::read_only)
                       : Store::open(*state, sql::Access::read_only);
  if (!store) {
    return failure_of(store);
  }
  return History{*state, std::move(*store), cluster ? cluster->name : ""};
}

}  // namespace troupe::cli
