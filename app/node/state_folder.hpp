#pragma once

#include <filesystem>
#include <optional>

#include "drivers/posix/fd.hpp"

namespace troupe {

// Creates the state folder if it is missing, and fails unless it can be written.
Result<Done> prepare_state_folder(const std::filesystem::path& state);

// Takes the lock that allows one node for each state folder. Returns nothing if another node has
// it.
Result<std::optional<Fd>> try_lock_state(const std::filesystem::path& state);

// Only a node of a cluster has an identity file.
inline std::filesystem::path identity_in(const std::filesystem::path& state) {
  return state / "identity";
}

// Reads the state folder's identity, and creates one on first use.
Result<std::string> identity_of(const std::filesystem::path& state);

}  // namespace troupe
