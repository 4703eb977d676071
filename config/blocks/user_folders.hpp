#pragma once

#include <filesystem>
#include <optional>

#include "config/document/value.hpp"

namespace troupe::reading {

// This works without HOME too, since a service manager may start the node.
std::optional<std::filesystem::path> home_folder();

// Returns the folder that holds the projects' default state folders.
std::optional<std::filesystem::path> folder_of_states();

// Reads `state`, or returns the project's default state folder if that is not set.
std::filesystem::path read_state(const Value& state, const std::filesystem::path& root);

}  // namespace troupe::reading
