#include "app/node/joining.hpp"

#include "actors/cluster/membership.hpp"
#include "actors/store/transactions.hpp"
#include "app/node/state_folder.hpp"
#include "drivers/cluster/revocation.hpp"
#include "drivers/store/relocation.hpp"
#include "drivers/store/store.hpp"

namespace troupe {
namespace {

Result<NodeIdentity> load_identity(const Cluster& cluster, const std::filesystem::path& state) {
  auto identity =
      check_nothing_to_relocate(state).and_then([&](Done) { return identity_of(state); });
  if (!identity) {
    return failure_of(identity);
  }
  if (!cluster.tls) {
    return NodeIdentity{std::move(*identity)};
  }
  return load_credentials(*cluster.tls).map([&](Credentials credentials) {
    return NodeIdentity{std::move(*identity), std::move(credentials)};
  });
}

// The revocations must be in force before the node's port opens.
Result<Done> join_cluster(Store& store, const Config& config, const NodeIdentity& own,
                          const Host& host) {
  return store.execute(lease_request(config, own.identity, host.boot_id, own.certificate()))
      .and_then([&](Done) { return store.execute(ListRevoked{}); })
      .map([&](const std::vector<std::string>& revoked) {
        check_peers_of(own.certificate());
        revoke_certificates(revoked);
        return Done{};
      });
}

}  // namespace

Result<NodeIdentity> prepare_store(const Config& config, const Host& host) {
  auto node_identity =
      config.cluster ? load_identity(*config.cluster, config.state) : NodeIdentity{};
  auto store =
      node_identity ? Store::open(config, sql::Access::read_write) : failure_of(node_identity);
  const auto joined = store.and_then([&](Store& opened) {
    return config.cluster ? join_cluster(opened, config, *node_identity, host) : Done{};
  });
  return joined ? std::move(node_identity) : failure_of(joined);
}

}  // namespace troupe
