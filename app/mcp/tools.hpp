#pragma once

#include <optional>
#include <string>

#include <nlohmann/json_fwd.hpp>

#include "app/api/view.hpp"
#include "app/cli/commands.hpp"

// The tools are all that an agent can do through `troupe mcp`.
namespace troupe::cli {

View describe_tools();

// Returns nothing if there is no such tool. A refusal is a result too, so that the model can read
// it.
std::optional<View> call_tool(const Invocation& call, const std::string& name,
                              const nlohmann::json& arguments);

}  // namespace troupe::cli
