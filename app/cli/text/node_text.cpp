#include "app/cli/text/node_text.hpp"

#include <map>

#include <fmt/format.h>

#include "app/cli/text/table.hpp"

namespace troupe {

std::string status_text(const NodeStatus& status) {
  const auto& node = status.node;
  Table table{{"node", fmt::format("{} (pid {}{})", node.name, node.pid,
                                   node.on_demand ? ", on demand" : "")},
              {"paused", status.census.paused ? "yes" : "no"}};
  for (const auto& [state, count] : status.census.runs) {
    if (count != 0 || state == RunState::queued || state == RunState::running) {
      table.push_back({std::string(name_of(state)), std::to_string(count)});
    }
  }
  return render(table);
}

std::string nodes_text(const std::vector<NodeSummary>& nodes) {
  Table table{{"NODE", "STATE", "RUNNING", "LEASE", "ADDRESS", "LABELS", ""}};
  for (const auto& node : nodes) {
    table.push_back({node.name, std::string(name_of(node.state)),
                     fmt::format("{}/{}", node.running, node.slots), node.lease.value_or("-"),
                     node.address.value_or("-"), fmt::to_string(fmt::join(node.labels, ",")),
                     node.rules_differ ? "its rules differ from its peers'" : ""});
  }
  return render(table);
}

std::string actors_text(const std::vector<ActorSummary>& actors) {
  std::map<std::optional<std::string>, std::string> last_child;
  for (const auto& actor : actors) {
    last_child[actor.parent] = actor.name;
  }
  std::map<std::string, std::string> indent;
  Table table{{"ACTOR", "STATE", "MAILBOX", "HANDLED", "RESTARTS", "UP", "DETAIL"}};
  for (const auto& actor : actors) {
    std::string branch;
    if (const auto& parent = actor.parent) {
      const bool last = last_child[parent] == actor.name;
      branch = indent[*parent] + (last ? "└─ " : "├─ ");
      indent[actor.name] = indent[*parent] + (last ? "   " : "│  ");
    }
    table.push_back({branch + actor.name, std::string(name_of(actor.state)),
                     std::to_string(actor.mailbox), std::to_string(actor.handled),
                     std::to_string(actor.restarts), fmt::format("{}s", actor.uptime_seconds),
                     actor.detail});
  }
  return render(table);
}

std::string trace_entry_text(const TraceEntry& entry) {
  return fmt::format("{}  {}{}{}", format_instant(entry.at), entry.type,
                     entry.id ? fmt::format("  id={}", *entry.id) : "",
                     entry.run ? "  run=" + entry.run->text : "");
}

}  // namespace troupe
