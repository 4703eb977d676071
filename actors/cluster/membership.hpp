#pragma once

#include <string>
#include <vector>

#include "config/config.hpp"
#include "messages/cluster.hpp"

namespace troupe {

// The config must be a cluster's.
RenewLease lease_request(const Config& config, std::string identity, std::string boot_id);

// Also how often a node looks for work of which it may not have heard.
Duration renewal_interval(Duration lease);

// Or why that node cannot be called.
Result<PeerAddress> address_of(const std::string& node, const std::vector<Member>& members);

}  // namespace troupe
