#pragma once

#include <vector>

#include "app/console/model/protocol.hpp"
#include "app/views/view.hpp"

// The control API's JSON as facts. A value that is missing, or of another type, reads as empty.
namespace troupe::console {

Status read_status(const View& view);
std::vector<Actor> read_actors(const View& view);
std::vector<TraceEntry> read_trace(const View& view);
std::vector<Trigger> read_triggers(const View& view);
std::vector<Delivery> read_deliveries(const View& view);
std::vector<Member> read_members(const View& view);

// These three also read from the attempt's folder what no record holds: the task, and the logs.
Run read_run(const View& view);
std::vector<Run> read_runs(const View& view);
RunDetail read_detail(const View& view);

}  // namespace troupe::console
