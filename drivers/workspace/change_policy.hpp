#pragma once

#include "drivers/workspace/records.hpp"

// The one policy on which changes may reach a folder or a forge. No I/O.
namespace troupe::layers {

// In any case, since some file systems ignore it.
bool is_git_name(const std::string& name);

// Whether the path, or a folder above it, is protected.
bool lies_in_protected(const std::string& path, const Paths& guarded);

// Whether agents load a file or folder of this name by themselves, as they do AGENTS.md.
bool is_instruction(const std::string& path);

// Whether a file or link here is among Troupe's or an agent's settings or instructions, or would
// stand in for a folder of them.
bool steers_agents(const std::string& path);

// Whether a file or link here is protected, or would stand in for a folder that leads to such a
// path.
bool is_protected(const std::string& path, const Paths& guarded);

// Whether a pattern of `allowChanges` or `reveal` names the path, or a folder above it.
bool is_named_by(const std::string& path, const std::vector<std::string>& patterns);

constexpr const char* secrets_remark = "Files that hold one of the job's secrets are withheld.";

struct ChangePolicy {
  ChangeTarget target = ChangeTarget::folder;
  Paths guarded;
  Paths hidden;
  std::vector<std::string> allow_changes;
  std::vector<std::string> secrets;  // The values that the job was given.

  // Whether no file or link at this path may be made, changed or deleted.
  [[nodiscard]] bool forbids(const std::string& path) const;
  [[nodiscard]] bool holds_secret(std::string_view bytes) const;
};

// Its owner can read whatever arrives, and nothing arrives setuid or setgid.
std::uint32_t arriving_mode(const Version& version);

// Whether the change only makes or removes a folder, for the sake of other changes in it.
bool is_scaffold(const ChangeSet& changes, const std::string& path);

// Adds the other side of each move of which one side is withheld, so that none arrives by half.
void add_other_halves(const ChangeSet& changes, Paths& withheld);

// Drops the ignored changes, marks the withheld ones, and drops the folders that were made or
// removed only for those. `staying` are paths in the folder that the job could not delete.
ChangeSet select_changes(ChangeSet changes, const Paths& ignored, const Paths& staying,
                         const ChangePolicy& policy);

inline bool is_unadded(const Change& change) {
  return !has_contents(change.before) && has_contents(change.after) && !change.added &&
         change.moved_from.empty();
}

// The folders that a pull request leaves out: each has over 100 new files that the job neither
// added to git nor moved there.
Paths leftover_folders(const ChangeSet& changes);

}  // namespace troupe::layers
