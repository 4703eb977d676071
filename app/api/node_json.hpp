#pragma once

#include <cstdint>
#include <filesystem>
#include <optional>
#include <string>
#include <vector>

#include "app/api/view.hpp"
#include "config/config.hpp"
#include "messages/cluster.hpp"
#include "messages/inspection.hpp"
#include "messages/run.hpp"

// What the API tells about a node, its actors and its peers.
namespace troupe {

// The answer to GET /v1/node.
struct NodeInfo {
  std::string name;
  int pid = 0;
  std::optional<std::filesystem::path> config;
  bool on_demand = false;
};

// The answer to GET /v1/status.
struct NodeStatus {
  NodeInfo node;
  RunCounts census;
  Budget daily_budget;
};

// The answer to GET /v1/defaults, which says what a bare task would run with.
struct RunDefaults {
  std::string driver;
  std::optional<std::string> model;
  std::optional<double> max_cost_usd;
  std::optional<std::int64_t> max_turns;
  std::filesystem::path root;
};

// One entry of GET /v1/nodes.
struct NodeSummary {
  std::string name;
  NodeState state = NodeState::running;
  int running = 0;
  int slots = 0;
  std::vector<std::string> labels;
  std::optional<std::string> address;
  std::optional<std::string> lease;  // The time that is left, such as 12s.
  bool rules_differ = false;
};

// One entry of GET /v1/actors.
struct ActorSummary {
  std::string name;
  std::string kind;
  std::optional<std::string> parent;
  ActorState state = ActorState::running;
  std::int64_t mailbox = 0;
  std::int64_t handled = 0;
  std::int64_t restarts = 0;
  std::int64_t uptime_seconds = 0;
  std::string detail;
};

View node_info_view(const NodeInfo& node);
NodeInfo read_node_info(const View& view);

View status_view(const NodeStatus& status);
NodeStatus read_status(const View& view);

RunDefaults defaults_of(const Config& config);
View defaults_view(const RunDefaults& defaults);
RunDefaults read_defaults(const View& view);

View nodes_view(const std::vector<Member>& members);
View node_view(const NodeSummary& node);
std::vector<NodeSummary> read_nodes(const View& view);

View actors_view(const std::vector<ActorSummary>& actors);
std::vector<ActorSummary> read_actors(const View& view);

View trace_view(const TracePage& page);
View trace_entry_view(const TraceEntry& entry);
TracePage read_trace(const View& view);

}  // namespace troupe
