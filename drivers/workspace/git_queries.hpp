#pragma once

#include "drivers/workspace/records.hpp"

// Questions about the user's repository. Paths start at its top.
namespace troupe::layers {

struct IndexEntry {
  std::string path;
  std::string blob;
  bool merged = true;
  std::string times;  // Of the file when git last found it to equal the blob, in git's spelling.

  // Asking git which files are modified would run filters.
  [[nodiscard]] bool describes(const Version& file) const;
};

Result<std::vector<IndexEntry>> read_index(const fs::path& git, const Repository& repository);

// Those of the paths that the rules in the repository's work tree ignore, tracked or not.
Result<Paths> ignored_among(const fs::path& git, const Repository& repository, const Paths& paths);

// The untracked files and whole folders that are ignored, as far as they are in `folder`.
Result<Paths> ignored_in(const fs::path& git, const Repository& repository, const fs::path& folder);

// The text of the user's own ignore file, which applies to all of their repositories.
std::string global_ignore_rules(const fs::path& git, const Repository& repository);

// The folder of hooks and the included files that the config names, as absolute paths.
Result<std::vector<fs::path>> paths_in_config(const fs::path& git, const Repository& repository);

}  // namespace troupe::layers
