#pragma once

#include <cstddef>
#include <filesystem>
#include <optional>
#include <string>

#include "messages/failure.hpp"

namespace troupe::cli {

// This is the most that the node takes in one request.
constexpr std::size_t max_review_bytes = 4UL << 20;

tl::unexpected<Failure> too_large_to_review();

// The work in a user's own folder: committed, staged, unstaged and untracked.
struct LocalChanges {
  std::string scope;  // Completes the sentence "reviewing ...".
  std::string diff;
};

// Makes the diff without changing the folder or its index. Without `base` it chooses one, which for
// a gate never leaves out unpushed commits.
Result<LocalChanges> local_changes(const std::filesystem::path& folder,
                                   const std::optional<std::string>& base, bool is_gate);

// git sets variables that tell a hook its repository. They would mislead our own git in another
// folder, and any node that we start. Call this while the process has one thread.
void clear_git_hook_variables();

}  // namespace troupe::cli
