#include "app/api/node_json.hpp"

#include <fmt/core.h>

#include "app/api/budget_shape.hpp"
#include "app/api/shape.hpp"

namespace troupe {
namespace {

constexpr auto node_info_shape = [](auto& json, auto& node) {
  json("node", node.name);
  json("pid", node.pid);
  json("config", node.config);
  json("onDemand", node.on_demand);
};

constexpr auto run_counts_shape = []<class Codec>(Codec& json, auto& counts) {
  if constexpr (Codec::reads) {
    for (const auto& known : names(RunState{})) {
      counts.emplace(known.value, 0);
    }
  }
  for (auto& [state, count] : counts) {
    json(std::string(name_of(state)).c_str(), count);
  }
};

constexpr auto today_shape = [](auto& json, auto& status) {
  budget_shape(json, status.census.today);
  json("budget", status.daily_budget, budget_shape);
};

constexpr auto status_shape = [](auto& json, auto& status) {
  node_info_shape(json, status.node);
  json("paused", status.census.paused);
  json("runs", status.census.runs, run_counts_shape);
  json("today", status, today_shape);
};

constexpr auto defaults_shape = [](auto& json, auto& defaults) {
  json("driver", defaults.driver);
  json("model", defaults.model);
  json("maxCostUsd", defaults.max_cost_usd);
  json("maxTurns", defaults.max_turns);
  json("root", defaults.root);
};

constexpr auto node_shape = [](auto& json, auto& node) {
  json("name", node.name);
  json("state", node.state);
  json("running", node.running);
  json("slots", node.slots);
  json("labels", node.labels);
  json("address", node.address);
  json("lease", node.lease);
  json("rulesDiffer", node.rules_differ);
};

constexpr auto actor_shape = [](auto& json, auto& actor) {
  json("name", actor.name);
  json("kind", actor.kind);
  json("parent", actor.parent);
  json("state", actor.state);
  json("mailbox", actor.mailbox);
  json("handled", actor.handled);
  json("restarts", actor.restarts);
  json("uptimeSeconds", actor.uptime_seconds);
  json("detail", actor.detail);
};

constexpr auto trace_entry_shape = [](auto& json, auto& entry) {
  json("at", entry.at);
  json("type", entry.type);
  json("id", entry.id);
  json("run", entry.run);
};

constexpr auto trace_shape = [](auto& json, auto& page) {
  json("next", page.next);
  json("began", page.began);
  json("dropped", page.dropped);
  json("entries", page.entries, trace_entry_shape);
};

NodeSummary node_summary(const Member& member) {
  const auto& facts = member.facts;
  NodeSummary node{.name = facts.name,
                   .state = member.state,
                   .running = member.running,
                   .slots = facts.slots,
                   .labels = facts.labels,
                   .rules_differ = member.rules_differ};
  if (facts.address) {
    node.address = fmt::format("{}:{}", facts.address->host, facts.address->port);
  }
  if (member.lease_left) {
    node.lease =
        fmt::format("{}s", std::chrono::ceil<std::chrono::seconds>(*member.lease_left).count());
  }
  return node;
}

}  // namespace

View node_info_view(const NodeInfo& node) { return shapes::write(node, node_info_shape); }

NodeInfo read_node_info(const View& view) { return shapes::read<NodeInfo>(view, node_info_shape); }

View status_view(const NodeStatus& status) { return shapes::write(status, status_shape); }

NodeStatus read_status(const View& view) { return shapes::read<NodeStatus>(view, status_shape); }

RunDefaults defaults_of(const Config& config) {
  const auto& spec = config.defaults;
  const auto& model = spec.model;
  return {spec.driver, model ? std::optional(model->provider + '/' + model->name) : std::nullopt,
          spec.max_cost_usd, spec.max_turns, config.root};
}

View defaults_view(const RunDefaults& defaults) { return shapes::write(defaults, defaults_shape); }

RunDefaults read_defaults(const View& view) {
  return shapes::read<RunDefaults>(view, defaults_shape);
}

View node_view(const NodeSummary& node) { return shapes::write(node, node_shape); }

View nodes_view(const std::vector<Member>& members) {
  View list = View::array();
  for (const auto& member : members) {
    list.push_back(node_view(node_summary(member)));
  }
  return list;
}

std::vector<NodeSummary> read_nodes(const View& view) {
  return shapes::read<std::vector<NodeSummary>>(view, node_shape);
}

View actors_view(const std::vector<ActorSummary>& actors) {
  return shapes::write(actors, actor_shape);
}

std::vector<ActorSummary> read_actors(const View& view) {
  return shapes::read<std::vector<ActorSummary>>(view, actor_shape);
}

View trace_view(const TracePage& page) { return shapes::write(page, trace_shape); }

View trace_entry_view(const TraceEntry& entry) { return shapes::write(entry, trace_entry_shape); }

TracePage read_trace(const View& view) { return shapes::read<TracePage>(view, trace_shape); }

}  // namespace troupe
