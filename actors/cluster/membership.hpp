#pragma once

#include <string>
#include <vector>

#include "config/config.hpp"
#include "messages/cluster.hpp"

namespace troupe {

// The config must have a `cluster`.
RenewLease lease_request(const Config& config, std::string identity, std::string boot_id,
                         std::string certificate);

// At this interval a node renews its lease, and looks for work that it may not have heard of.
Duration renewal_interval(Duration lease);

// Returns a node's address, or fails with the reason why the node cannot be called.
Result<PeerAddress> address_of(const std::string& node, const std::vector<Member>& members);

}  // namespace troupe
