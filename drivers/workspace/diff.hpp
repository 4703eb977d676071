#pragma once

#include <algorithm>

#include "drivers/workspace/records.hpp"

namespace troupe::layers {

// A diff names a file larger than this, but does not show its contents.
constexpr std::int64_t max_shown = 32L << 20;

inline bool is_too_large_to_show(const Change& change) {
  return std::max(change.before.size, change.after.size) > max_shown;
}

// Quotes a path as git does.
std::string quoted_path(const std::string& path);

// Returns the changes in the order of a diff, with the withheld ones last.
std::vector<const ChangeSet::value_type*> in_diff_order(const ChangeSet& changes);

// The first withheld change has a heading, and the others have none.
inline std::string heading_before(bool withheld, bool after_withheld) {
  return withheld && !after_withheld ? "# Withheld: Troupe does not apply the changes below\n" : "";
}

// Returns as patches the job's commits that its HEAD does not lead to.
std::string side_commits_of(const LayerFolder& layer, const Findings& findings);

// These commits are written as comments, since they need not apply to the files of the diff.
std::string side_commits_text(std::string_view commits);

// Writes the changes as a unified diff, with the withheld ones last.
Result<Done> write_changes(const LayerFolder& layer, const Findings& findings, int fd);

}  // namespace troupe::layers
