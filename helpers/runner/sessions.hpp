#pragma once

#include <filesystem>
#include <optional>
#include <string>

namespace troupe {

// Returns the file, somewhere below the folder, in which the agent keeps that conversation.
std::optional<std::filesystem::path> find_session(const std::filesystem::path& folder,
                                                  const std::string& session);

}  // namespace troupe
