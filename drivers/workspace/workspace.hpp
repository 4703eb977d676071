#pragma once

#include <filesystem>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "drivers/sandbox/layout.hpp"
#include "messages/changes.hpp"
#include "messages/failure.hpp"

// A job's private view of the user's folder, and the way of its changes back. All that these
// functions know is in the layer's folder. Each blocks, and each can be repeated after a crash.
namespace troupe {

struct LayerRequest {
  std::filesystem::path folder;  // A real path.
  std::filesystem::path layer;   // A folder to create.
  std::string branch;            // For the job's commits.
  std::filesystem::path bubblewrap;
  std::optional<std::filesystem::path> git;
  bool overlays = false;                   // Whether the machine has them.
  std::set<std::filesystem::path> hidden;  // Real paths that are neither copied nor ever written.
  std::set<std::filesystem::path> protected_paths;  // Absolute; besides the usual ones.
  std::vector<std::string> allow_changes;
};

// Starts from nothing, whatever an earlier call left. Returns the mounts that show the folder.
Result<std::vector<SandboxMount>> create_layer(const LayerRequest& request);

// Finds what the job changed, once it has ended, and carries the intent out. A failure is one of
// storage, and worth another try; any other obstacle is told in the changes.
Result<Changes> settle_layer(const std::filesystem::path& layer, ChangeIntent intent);

// The changes of a settled layer as a unified diff, to this descriptor.
Result<Done> write_diff(const std::filesystem::path& layer, int fd);

}  // namespace troupe
