#pragma once

#include <filesystem>
#include <string>

#include <nlohmann/json_fwd.hpp>

#include "messages/failure.hpp"

// These functions prepare a user's arguments for a request to the node.
namespace troupe::cli {

// Serialises the body, and refuses text that is not UTF-8, since replacing bytes would ask for
// something else.
Result<std::string> exact_text(const nlohmann::json& body);

// Makes a relative path absolute, since the node would resolve it at the project root. A bare name
// stays as it is.
std::filesystem::path program_from_here(const std::string& program);

}  // namespace troupe::cli
