#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "messages/failure.hpp"
#include "messages/ids.hpp"
#include "messages/names.hpp"
#include "messages/time.hpp"

// The nodes of a cluster, and what the store is asked about them.
namespace troupe {

// Where other nodes reach a node.
struct PeerAddress {
  std::string host;
  std::uint16_t port = 0;
};

// What a node says of itself.
struct NodeFacts {
  std::string name;
  std::vector<std::string> labels;
  std::optional<PeerAddress> address;
  int slots = 0;
  std::int64_t rules = 0;  // A checksum.
};

// Joins the cluster, or stays in it. A node that was given up gets its work back, as far as nothing
// has superseded that. One that has been there for a whole lease gives up those whose lease is
// over.
struct RenewLease {
  using Reply = Done;
  NodeFacts facts;
  std::string identity;  // Of its state folder. Two of these never hold one name at a time.
  std::string boot_id;
  Duration lease{};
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
  NodeFacts facts;
  NodeState state = NodeState::running;
  int running = 0;
  std::optional<Duration> lease_left;  // None outside a cluster.
  bool rules_differ = false;           // From those that most live nodes have.
};

struct ListNodes {
  using Reply = std::vector<Member>;  // By name.
};

struct DrainNode {
  using Reply = Done;
  std::string name;
  bool draining = true;
};

// Records an attempt as lost with its node, unless that node is back.
struct LoseAttempt {
  using Reply = Done;
  AttemptId attempt;
  std::optional<Instant> retry_at;
};

}  // namespace troupe
