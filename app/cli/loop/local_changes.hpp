#pragma once

#include <cstddef>
#include <filesystem>
#include <optional>
#include <string>

#include "messages/failure.hpp"

namespace troupe::cli {

// What the node takes in one request.
constexpr std::size_t max_review_bytes = 4UL << 20;

tl::unexpected<Failure> too_large_to_review();

// The work in a user's own folder: committed, staged, unstaged and untracked.
struct LocalChanges {
  std::string scope;  // Completes the sentence "reviewing ...".
  std::string diff;
};

// Changes neither the folder nor its index. Without a `base`, one is chosen, and for a gate that is
// never one that leaves unpushed commits out.
Result<LocalChanges> local_changes(const std::filesystem::path& folder,
                                   const std::optional<std::string>& base, bool is_gate);

// git tells a hook which repository it is for, and that would hold for all that the hook starts:
// our own git, in another folder, and a node with its jobs. Call it while there is one thread.
void clear_git_hook_variables();

}  // namespace troupe::cli
