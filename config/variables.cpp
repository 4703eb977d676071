#include "config/variables.hpp"

#include <algorithm>
#include <array>

#include "messages/text/strings.hpp"

namespace troupe {
namespace {

constexpr auto reserved = std::to_array<std::string_view>(
    {"PF_RUN_ID", "PF_TASK_ID", "PF_WORKER_RUN_ID", "PF_WORKER_TASK_ID", "PF_AGENT_RUN_DIR",
     "PF_AGENT_EXIT_PATH", "PF_AGENT_MODEL", "PF_PROJECT_ROOT", "PF_RUNTIME_DRIVER_ID",
     "PF_WORKER_ATTEMPT", "TROUPE_EVENT_PATH", "TROUPE_OUTBOX", "TROUPE_REPORT_PATH",
     "TROUPE_PROVIDER_KEY", "TROUPE_MCP_KEY", "TROUPE_WHEN_OUTPUT", "PI_COMMAND"});

}  // namespace

bool is_variable_name(std::string_view name) {
  return reading::is_word(name, "_") && !reading::is_digit(name.front());
}

std::optional<std::string_view> objection_to_variable(std::string_view name) {
  if (!is_variable_name(name)) {
    return "is not a variable name; use letters, digits and _, with no digit at the start";
  }
  if (std::ranges::find(reserved, name) != reserved.end()) {
    return "is a reserved variable, which Troupe sets itself; remove it";
  }
  return std::nullopt;
}

}  // namespace troupe
