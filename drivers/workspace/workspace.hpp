#pragma once

#include <cstdint>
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

// A review sees its base's work, less whatever could steer the reviewer. It is never settled.
enum class Purpose : std::uint8_t { work, review };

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
  // The layer of a completed attempt, whose changes this one starts with.
  std::optional<std::filesystem::path> base;
  Purpose purpose = Purpose::work;
};

// Starts from nothing, whatever an earlier call left. Returns the mounts that show the folder.
Result<std::vector<SandboxMount>> create_layer(const LayerRequest& request);

// Finds what the job changed, once it has ended, and carries the intent out. A failure is one of
// storage, and worth another try; any other obstacle is told in the changes.
Result<Changes> settle_layer(const std::filesystem::path& layer, ChangeIntent intent);

// The changes of a settled layer as a unified diff, to this descriptor.
Result<Done> write_diff(const std::filesystem::path& layer, int fd);

// As write_diff, for the layer of an attempt that has ended but need not be settled yet. It leaves
// the layer usable as a base.
Result<Done> write_diff_so_far(const std::filesystem::path& layer, int fd);

// For a folder that jobs edit in place. `request.layer` is a folder to create. It changes nothing
// in the user's folder, and keeps a baseline that an earlier call has finished.
Result<Done> note_baseline(const LayerRequest& request);

// What has changed in `folder` since then, in the form of write_diff; without a baseline, since it
// was empty. It changes nothing in `folder`. It may create `scratch`, and removes it again.
Result<Done> write_diff_in_place(const std::filesystem::path& folder,
                                 const std::optional<std::filesystem::path>& baseline,
                                 const std::filesystem::path& scratch,
                                 const std::optional<std::filesystem::path>& git, int fd);

// Gives a run without a folder the scratch workspace of its base, less protected paths. A job wrote
// `from`. `to` may exist, also half filled by an earlier call.
Result<Done> inherit_workspace(const std::filesystem::path& from, const std::filesystem::path& to,
                               Purpose purpose);

}  // namespace troupe
