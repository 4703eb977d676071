#pragma once

#include <optional>
#include <string>

#include "config/config.hpp"
#include "drivers/cluster/certificates.hpp"
#include "drivers/posix/host.hpp"

namespace troupe {

// A node's identity and credentials in its cluster. Both are empty outside a cluster.
struct NodeIdentity {
  std::string identity;
  std::optional<Credentials> credentials;

  [[nodiscard]] std::string certificate() const {
    return credentials ? credentials->fingerprint : "";
  }
};

// Migrates the store, and joins the cluster if there is one. This comes before the actors start, so
// that an unusable store stops the node, and so that the actors find the work that the node has
// reclaimed.
Result<NodeIdentity> prepare_store(const Config& config, const Host& host);

}  // namespace troupe
