#pragma once

#include <filesystem>
#include <optional>
#include <string>

#include <nlohmann/json_fwd.hpp>

#include "app/cli/commands.hpp"

// These functions prepare a user's arguments for a request to the node.
namespace troupe::cli {

// Serialises the body, and refuses text that is not UTF-8, since replacing bytes would ask for
// something else.
Result<std::string> exact_text(const nlohmann::json& body);

// Makes a folder's path absolute, since the node would resolve it at the project root. The default
// is the current folder. For a remote node, the user must give an absolute path on its machine.
Result<std::filesystem::path> folder_for_node(const Invocation& call,
                                              const std::optional<std::string>& folder);

// Does the same for a program's path. A bare name stays as it is.
Result<std::filesystem::path> program_for_node(const Invocation& call, const std::string& program);

}  // namespace troupe::cli
