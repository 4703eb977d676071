#pragma once

#include "drivers/workspace/records.hpp"

// This is the one policy on which changes may reach a folder or a forge. It does no I/O.
namespace troupe::layers {

// Whether the name is .git in any letter case, since some file systems ignore case.
bool is_git_name(const std::string& name);

// Whether the path, or a folder above it, is protected.
bool lies_in_protected(const std::string& path, const Paths& guarded);

// Whether agents load a file or folder of this name by themselves, as they do AGENTS.md.
bool is_instruction(const std::string& path);

// Whether a file or link at this path is among Troupe's or an agent's settings or instructions, or
// would replace a folder of them.
bool steers_agents(const std::string& path);

// Whether a file or link at this path is protected, or would replace a folder that leads to a
// protected path.
bool is_protected(const std::string& path, const Paths& guarded);

// Whether a pattern of `allowChanges` or `reveal` names the path, or a folder above it.
bool is_named_by(const std::string& path, const std::vector<std::string>& patterns);

constexpr const char* secrets_remark = "Files that hold one of the job's secrets are withheld.";

struct ChangePolicy {
  ChangeTarget target = ChangeTarget::folder;
  Paths guarded;
  Paths hidden;
  std::vector<std::string> allow_changes;
  std::vector<std::string> secrets;  // These are the secret values that the job was given.

  // Whether the policy forbids making, changing or deleting a file or link at this path.
  [[nodiscard]] bool forbids(const std::string& path) const;
  [[nodiscard]] bool holds_secret(std::string_view bytes) const;
};

// Returns the mode that an entry is applied with: readable by its owner, and never setuid or
// setgid.
std::uint32_t applied_mode(const Version& version);

// Whether the change only makes or removes a folder, for the sake of other changes in it.
bool is_implied_folder(const ChangeSet& changes, const std::string& path);

// Withholds both sides of a move if one side is withheld, so that no move is half applied.
void add_other_halves(const ChangeSet& changes, Paths& withheld);

// Drops the ignored changes, marks the withheld ones, and drops the folders that were made or
// removed only for those. `staying` are paths in the folder that the job could not delete.
ChangeSet select_changes(ChangeSet changes, const Paths& ignored, const Paths& staying,
                         const ChangePolicy& policy);

inline bool is_unadded(const Change& change) {
  return !has_contents(change.before) && has_contents(change.after) && !change.added &&
         change.moved_from.empty();
}

// Returns the folders that a pull request leaves out. Each has over 100 new files that the job
// neither added to git nor moved there.
Paths leftover_folders(const ChangeSet& changes);

}  // namespace troupe::layers
