#pragma once

#include <optional>
#include <string>
#include <vector>

#include "app/api/view.hpp"
#include "config/trigger.hpp"
#include "messages/monitoring.hpp"

namespace troupe {

// A rule, as `troupe triggers` and GET /v1/triggers tell it.
struct TriggerSummary {
  std::string id;
  std::string type;
  std::string kind;
  std::string when;
  std::string driver;
  std::string runs;  // The command or the flow, and empty for a plain task.
  std::optional<std::string> flow;
  std::optional<std::string> command;
  std::optional<std::string> next;  // The next tick, in the rule's zone.
  std::string work;                 // `runs`, or else the first line of the task.
  std::optional<LastRun> last_run;
};

TriggerSummary trigger_summary(const Trigger& trigger);

// This leaves out `work` and `last_run`, which only the node tells.
View trigger_view(const TriggerSummary& trigger);

View triggers_view(const std::vector<TriggerSummary>& triggers);
std::vector<TriggerSummary> read_triggers(const View& view);

}  // namespace troupe
