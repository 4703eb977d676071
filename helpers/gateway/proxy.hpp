#pragma once

#include <optional>
#include <string>
#include <vector>

#include "helpers/gateway/job_connection.hpp"
#include "helpers/gateway/ledger.hpp"

namespace troupe::gateway {

// Joins the job to a listed host for the rest of the connection, or returns why it may not be.
std::optional<Rejection> serve_proxy_request(const RequestHead& head,
                                             const std::vector<std::string>& hosts,
                                             JobConnection& job, Ledger& ledger);

}  // namespace troupe::gateway
