#pragma once

#include <filesystem>
#include <optional>

#include "drivers/posix/fd.hpp"

namespace troupe {

// Creates it if need be, and fails unless it can be written.
Result<Done> prepare_state_folder(const std::filesystem::path& state);

// The lock that makes a node the only one on its state. None while another node has it.
Result<std::optional<Fd>> try_lock_state(const std::filesystem::path& state);

// Only a node of a cluster has one.
inline std::filesystem::path identity_in(const std::filesystem::path& state) {
  return state / "identity";
}

// It is made when it is first asked for.
Result<std::string> identity_of(const std::filesystem::path& state);

}  // namespace troupe
