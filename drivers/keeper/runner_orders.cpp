#include "drivers/keeper/runner_orders.hpp"

#include "drivers/json.hpp"
#include "drivers/network_json.hpp"

namespace troupe {

NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE_WITH_DEFAULT(WhenPlan, command, workspace, output)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE_WITH_DEFAULT(SecretSweep, workspace, home, list)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE_WITH_DEFAULT(McpPlan, name, start_timeout, argv, env, secrets,
                                                workspace, launcher)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE_WITH_DEFAULT(RunnerOrders, protocol, prompt, secret_variables,
                                                has_gateway, marked_files, sessions, conversation,
                                                in_container, max_processes, when, in_sandbox,
                                                proxy, mcp, sweep, first_message)

std::string encode_orders(const RunnerOrders& orders) { return to_text(Json(orders)); }

std::optional<RunnerOrders> decode_orders(std::string_view text) {
  return from_text<RunnerOrders>(text);
}

}  // namespace troupe
