#include "actors/cluster/membership.hpp"

#include <algorithm>

#include <fmt/core.h>

namespace troupe {

RenewLease lease_request(const Config& config, std::string identity, std::string boot_id,
                         std::string certificate) {
  const auto cluster = config.cluster.value_or(Cluster{});
  NodeDescription facts{
      cluster.name, cluster.labels, {}, config.concurrency, config.rules_checksum};
  if (cluster.listen && cluster.tls) {
    facts.address = {cluster.advertise, cluster.listen->port};
  }
  return {std::move(facts), std::move(identity), std::move(boot_id), cluster.lease,
          std::move(certificate)};
}

Duration renewal_interval(Duration lease) {
  return std::min<Duration>(lease / 5, std::chrono::seconds(6));
}

Result<PeerAddress> address_of(const std::string& node, const std::vector<Member>& members) {
  const auto member =
      std::ranges::find(members, node, [](const Member& one) { return one.facts.name; });
  if (member == members.end()) {
    return fail(Fault::not_found,
                fmt::format("no node is called {}; `troupe nodes` lists them", node));
  }
  if (member->state == NodeState::lost) {
    return fail(Fault::conflict, fmt::format("the node {} is lost: its lease has run out", node));
  }
  if (const auto& address = member->facts.address) {
    return *address;
  }
  return fail(Fault::conflict,
              fmt::format("the node {} has no port for other nodes; give it `cluster.listen` and "
                          "`cluster.tls`",
                          node));
}

}  // namespace troupe
