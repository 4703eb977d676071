#include "app/node/joining.hpp"

#include "actors/cluster/membership.hpp"
#include "app/node/state_folder.hpp"
#include "drivers/store/relocation.hpp"
#include "drivers/store/store.hpp"

namespace troupe {
namespace {

Result<Papers> papers_of(const Cluster& cluster, const std::filesystem::path& state) {
  auto identity =
      check_nothing_to_relocate(state).and_then([&](Done) { return identity_of(state); });
  if (!identity) {
    return failure_of(identity);
  }
  if (!cluster.tls) {
    return Papers{std::move(*identity)};
  }
  return load_credentials(*cluster.tls).map([&](Credentials credentials) {
    return Papers{std::move(*identity), std::move(credentials)};
  });
}

}  // namespace

Result<Papers> enter_store(const Config& config, const Host& host) {
  auto papers = config.cluster ? papers_of(*config.cluster, config.state) : Papers{};
  auto store = papers ? Store::open(config, sql::Access::read_write) : failure_of(papers);
  const auto joined = store.and_then([&](Store& opened) {
    return config.cluster ? opened.execute(lease_request(config, papers->identity, host.boot_id))
                          : Done{};
  });
  return joined ? std::move(papers) : failure_of(joined);
}

}  // namespace troupe
