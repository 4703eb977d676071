#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "messages/failure.hpp"
#include "messages/ids.hpp"
#include "messages/names.hpp"
#include "messages/time.hpp"

// These types describe the nodes of a cluster, and the store's requests about them.
namespace troupe {

// Other nodes reach a node at this address.
struct PeerAddress {
  std::string host;
  std::uint16_t port = 0;
};

// NodeDescription is what a node reports about itself.
struct NodeDescription {
  std::string name;
  std::vector<std::string> labels;
  std::optional<PeerAddress> address;
  int slots = 0;
  std::int64_t rules = 0;  // This is a checksum of the settings that all nodes should share.
};

// Joins the cluster, or stays in it. A node that was declared lost gets its work back, as far as
// nothing has superseded that. A node that has been a member for a whole lease declares lost those
// whose lease has expired.
struct RenewLease {
  using Reply = Done;
  NodeDescription facts;
  // This identifies the node's state folder. Two state folders never hold one name at a time.
  std::string identity;
  std::string boot_id;
  Duration lease{};
  std::string certificate;  // This is its SHA-256, or empty without `cluster.tls`.
};

enum class NodeState : std::uint8_t { running, paused, draining, drained, lost };

constexpr auto names(NodeState /*tag*/) {
  using enum NodeState;
  return name_table<NodeState>({{running, "running"},
                                {paused, "paused"},
                                {draining, "draining"},
                                {drained, "drained"},
                                {lost, "lost"}});
}

struct Member {
  NodeDescription facts;
  NodeState state = NodeState::running;
  int running = 0;
  std::optional<Duration> lease_left;  // There is no lease outside a cluster.
  bool rules_differ = false;  // The node's rules differ from those that most live nodes have.
};

struct ListNodes {
  using Reply = std::vector<Member>;  // Members are sorted by name.
};

struct DrainNode {
  using Reply = Done;
  std::string name;
  bool draining = true;
};

// Shuts a node out for good, and ends the work that waits for it.
struct RemoveNode {
  using Reply = std::vector<RunId>;  // The families of these roots had such work.
  std::string name;
  std::string who;
};

struct ListRevoked {
  using Reply = std::vector<std::string>;  // These are the certificates of removed nodes.
};

// Records an attempt as lost with its node, unless that node is back.
struct LoseAttempt {
  using Reply = Done;
  AttemptId attempt;
  std::optional<Instant> retry_at;
};

}  // namespace troupe
