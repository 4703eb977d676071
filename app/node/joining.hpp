#pragma once

#include <optional>
#include <string>

#include "config/config.hpp"
#include "drivers/cluster/certificates.hpp"
#include "drivers/posix/host.hpp"

namespace troupe {

// What a node of a cluster has besides its config. Empty for one that is alone.
struct NodeIdentity {
  std::string identity;
  std::optional<Credentials> credentials;
};

// Migrates the store, and joins the cluster if there is one. It comes before the actors, so that a
// store which cannot be used stops the node, and so that they find the work that it has taken back.
Result<NodeIdentity> prepare_store(const Config& config, const Host& host);

}  // namespace troupe
