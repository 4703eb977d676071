#include "actors/runs/leases.hpp"

#include <algorithm>

#include <fmt/core.h>

namespace troupe::runs {
namespace {

NodeLease lease_of(std::span<const NodeLease> leases, const std::string& node) {
  const auto found = std::ranges::find(leases, node, &NodeLease::name);
  return found == leases.end() ? NodeLease{} : *found;
}

}  // namespace

Result<Renewal> plan_renewal(std::span<const NodeLease> leases, const std::string& node,
                             const std::string& identity, const std::string& labels) {
  const auto own = lease_of(leases, node);
  const bool is_new = own.identity != identity;
  if (is_new && own.left > Duration(0)) {
    return fail(Fault::conflict,
                fmt::format("another node of the cluster is called {}; give this one a "
                            "`cluster.name` of its own, or wait until that one's lease is over",
                            node));
  }
  Renewal renewal{.replaces_a_node = is_new && !own.identity.empty(),
                  .updates_placements = is_new || own.left < Duration(0) || own.labels != labels,
                  .joins = is_new || own.lost};
  // Work goes with the state folder, whatever its node is called.
  for (const auto& other : leases) {
    if (!is_new || other.identity != identity) {
      continue;
    }
    if (other.left > Duration(0)) {
      return fail(Fault::conflict,
                  fmt::format("this state folder is that of {}, whose lease is not over; wait for "
                              "that, or give this node an empty `state` if the folder is a copy",
                              other.name));
    }
    renewal.former_names.push_back(other.name);
  }
  return renewal;
}

std::vector<std::string> nodes_to_give_up(std::span<const NodeLease> leases,
                                          const std::string& node) {
  const auto steady_for = lease_of(leases, node).steady_for;
  std::vector<std::string> expired;
  for (const auto& other : leases) {
    if (!other.lost && other.left < Duration(0) && steady_for >= other.length) {
      expired.push_back(other.name);
    }
  }
  return expired;
}

Result<Done> check_removal(const Member& member, const std::string& acting_node,
                           std::span<const std::string> sharers) {
  const auto& name = member.facts.name;
  if (name == acting_node) {
    return fail(Fault::conflict, "a node cannot remove itself; use this command on another one");
  }
  if (member.state == NodeState::running || member.state == NodeState::paused) {
    return fail(Fault::conflict,
                fmt::format("{0} is still in use; first use `troupe drain --node {0}`", name));
  }
  if (!sharers.empty()) {
    return fail(Fault::conflict,
                fmt::format("{} has the same certificate as {}, and would be shut out too; first "
                            "give it one of its own",
                            sharers.front(), name));
  }
  return Done{};
}

}  // namespace troupe::runs
