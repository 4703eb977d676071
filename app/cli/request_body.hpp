#pragma once

#include <filesystem>
#include <string>

#include <nlohmann/json_fwd.hpp>

#include "messages/failure.hpp"

// A user's arguments, on their way to the node.
namespace troupe::cli {

// Refuses what is not UTF-8, since with a replacement it would ask for something else.
Result<std::string> exact_text(const nlohmann::json& body);

// A bare name stays one. The node would start a relative path at the project root.
std::filesystem::path program_from_here(const std::string& program);

}  // namespace troupe::cli
