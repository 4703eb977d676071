#pragma once

#include <optional>
#include <string>
#include <vector>

#include "app/api/view.hpp"
#include "config/trigger.hpp"
#include "messages/monitoring.hpp"
#include "messages/rule_requests.hpp"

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
  std::vector<std::string> repositories;
  std::vector<RulePause> paused;
};

TriggerSummary trigger_summary(const Trigger& trigger, const std::vector<RulePause>& pauses);

// This leaves out `work` and `last_run`, which only the node tells.
View trigger_view(const TriggerSummary& trigger);

View triggers_view(const std::vector<TriggerSummary>& triggers);
std::vector<TriggerSummary> read_triggers(const View& view);

// These two write and read the answer to POST /v1/resume for a rule.
View resumed_view(const std::vector<RulePause>& lifted);
std::vector<RulePause> read_resumed(const View& view);

}  // namespace troupe
