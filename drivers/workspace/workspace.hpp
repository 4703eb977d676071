#pragma once

#include <cstdint>
#include <filesystem>
#include <functional>
#include <map>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "drivers/sandbox/layout.hpp"
#include "messages/changes.hpp"
#include "messages/failure.hpp"
#include "messages/run_spec.hpp"

// These functions give a job a private view of the user's folder, and bring its changes back. All
// of their state is in the layer's folder. Each blocks, and each can be repeated after a crash.
namespace troupe {

// A review sees its base's work, except whatever could steer the reviewer. A check sees only the
// files that would be applied. Only a layer for work is ever settled.
enum class Purpose : std::uint8_t { work, review, check };

// A ViewEdit changes what a job will see, given the copy of the folder and the job's git folder.
using ViewEdit = std::function<Result<Done>(const std::filesystem::path& view,
                                            const std::filesystem::path& git_dir)>;

// ChangeTarget says where a job's changes go. For a forge, the folder is a checkout that Troupe
// keeps.
enum class ChangeTarget : std::uint8_t { folder, forge };

struct LayerRequest {
  std::filesystem::path folder;  // This is a real path, without links.
  std::filesystem::path layer;   // This folder will be created.
  // The copy of the folder is kept here between runs. It must be on the layer's file system.
  std::optional<std::filesystem::path> cache;
  std::string boot_id;  // A copy from before a reboot may be torn, so it is not used.
  ChangeTarget target = ChangeTarget::folder;
  std::string branch;  // This branch will hold the job's commits.
  std::filesystem::path bubblewrap;
  std::optional<std::filesystem::path> git;
  bool overlays = false;                   // The machine supports overlay mounts.
  std::set<std::filesystem::path> hidden;  // These real paths are neither copied nor ever written.
  std::vector<SecretRef> node_secrets;     // A file that holds one of these is hidden too.
  std::vector<SecretRef> job_secrets;      // A changed file that holds one of these is withheld.
  std::vector<std::string> reveal;
  // The run's record also names these absolute paths as hidden.
  std::set<std::string> hidden_elsewhere;
  // These absolute paths are protected, besides the usual ones.
  std::set<std::filesystem::path> protected_paths;
  std::vector<std::string> allow_changes;
  // The new layer starts with the changes in this layer of a completed attempt.
  std::optional<std::filesystem::path> base;
  Purpose purpose = Purpose::work;
  // If there is such a list, only those of the base's changes are shown that it has.
  std::optional<std::set<std::string>> only;
  std::vector<ViewEdit> edits;                 // A layer that is edited must not be settled.
  std::optional<std::filesystem::path> setup;  // The files of this set-up layer lie under the view.
  std::filesystem::path home;  // The job's HOME is this folder, and gets the set-up layer's.
  bool builds_setup = false;   // The job is a set-up, so it starts without any ignored folder.
  // This record lists the changes that were applied to the folder, until the user commits them.
  std::optional<std::filesystem::path> applied_record;
};

struct Workspace {
  std::vector<SandboxMount> mounts;  // The first mount is the copy of the folder.
  SandboxMount
      home;  // This mount shows the job's HOME with that of its set-up layer. It has no target.
  std::map<std::string, std::string> env;
  std::string notes;  // This Markdown tells the job how its view differs from the folder.
  // These are the symbolic links in a user's folder. Those of a checkout are left out, since its
  // authors could learn from them what the machine has.
  std::set<std::string> links;
};

// Creates a layer from the folder as it is now, whatever an earlier call or job has left.
Result<Workspace> create_layer(const LayerRequest& request);

// Reads what the job changed, once it has ended, and frees its copy of the folder for the next run.
// Settling does the same if this has not been called.
Result<Done> close_layer(const std::filesystem::path& layer);

// Removes a layer whose changes nobody wants, and frees its copy too.
Result<Done> discard_layer(const std::filesystem::path& layer);

// Removes all but the 32 latest copies in a cache's folder.
void prune_cache(const std::filesystem::path& folder);

// Finds what the job changed, once it has ended, and applies, keeps or undoes it. A failure is a
// fault of the machine, and worth a retry. Any other obstacle is reported in the returned changes.
Result<Changes> settle_layer(const std::filesystem::path& layer, ChangeIntent intent);

// Writes the changes of a settled layer to `fd` as a unified diff.
Result<Done> write_diff(const std::filesystem::path& layer, int fd);

// Works like write_diff, for the layer of an attempt that has ended but need not be settled yet. It
// leaves the layer usable as a base.
Result<Done> write_diff_so_far(const std::filesystem::path& layer, int fd);

// Records the state of a folder that jobs edit in place. `request.layer` is a folder to create.
// This changes nothing in the user's folder, and keeps a baseline that an earlier call has
// finished.
Result<Done> note_baseline(const LayerRequest& request);

// Writes what has changed in `folder` since the baseline, in the form of write_diff. Without a
// baseline, every file is new. It changes nothing in `folder`. It may create `scratch`, and removes
// it again.
Result<Done> write_diff_in_place(const std::filesystem::path& folder,
                                 const std::optional<std::filesystem::path>& baseline,
                                 const std::filesystem::path& scratch,
                                 const std::optional<std::filesystem::path>& git, int fd);

// Gives a run without a folder the scratch workspace of its base, except protected paths. `from` is
// untrusted, since a job wrote it. `to` may exist, and may be half filled by an earlier call.
Result<Done> inherit_workspace(const std::filesystem::path& from, const std::filesystem::path& to,
                               Purpose purpose);

}  // namespace troupe
