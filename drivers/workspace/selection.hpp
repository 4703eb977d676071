#pragma once

#include "drivers/workspace/records.hpp"

// Which changes may reach the folder. No I/O.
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

// Whether `allowChanges` makes an exception for the path.
bool is_allowed(const std::string& path, const std::vector<std::string>& exceptions);

// Its owner can read whatever arrives, and nothing arrives setuid or setgid.
std::uint32_t arriving_mode(const Version& version);

// Whether the change only makes or removes a folder, for the sake of other changes in it.
bool is_scaffold(const ChangeSet& changes, const std::string& path);

// Drops the ignored changes, marks the withheld ones, and drops the folders that were made or
// removed only for those.
ChangeSet select_changes(ChangeSet changes, const Paths& ignored, const Origin& origin);

}  // namespace troupe::layers
