#pragma once

#include <optional>
#include <string>
#include <vector>

#include "helpers/gateway/job_connection.hpp"
#include "helpers/gateway/ledger.hpp"

namespace troupe::gateway {

// Tunnels the rest of the job's connection to a listed host, or returns why that is refused.
std::optional<Rejection> serve_proxy_request(const RequestHead& head,
                                             const std::vector<std::string>& hosts,
                                             JobConnection& job, Ledger& ledger);

}  // namespace troupe::gateway
