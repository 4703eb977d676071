#pragma once

#include <optional>

#include "helpers/gateway/job_connection.hpp"
#include "helpers/gateway/ledger.hpp"
#include "messages/network_rules.hpp"

namespace troupe::gateway {

// Tunnels the rest of the job's connection to a listed host, or returns why that is refused.
std::optional<Rejection> serve_proxy_request(const RequestHead& head, const Network& network,
                                             JobConnection& job, Ledger& ledger);

// Tunnels a connection that the job made to one of its loopback ports. Its protocol is not known,
// so it is just closed if the destination is refused or down.
void forward_connection(const Fd& job, const HostPort& destination, const Network& network,
                        Ledger& ledger);

}  // namespace troupe::gateway
