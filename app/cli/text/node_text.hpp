#pragma once

#include <string>
#include <vector>

#include "app/api/node_json.hpp"

namespace troupe {

std::string status_text(const NodeStatus& status);
std::string nodes_text(const std::vector<NodeSummary>& nodes);
std::string actors_text(const std::vector<ActorSummary>& actors);
std::string trace_entry_text(const TraceEntry& entry);

}  // namespace troupe
