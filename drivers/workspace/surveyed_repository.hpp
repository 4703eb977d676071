#pragma once

#include "drivers/workspace/repository.hpp"

namespace troupe::layers {

// A SurveyedRepository is one of the origin's repositories, as it was when the survey reached it.
struct SurveyedRepository {
  PathMap paths;
  GitSettings settings;
  GitIndex index;
  std::string known_commits;
  bool has_commits = false;
  Paths staged;  // These paths are relative to the repository's top.
  // These paths are relative to the folder. The entries of an ignored folder are not listed.
  Paths ignored;

  // Returns null unless git tracks this path, which is relative to the folder.
  [[nodiscard]] const GitIndex::Entry* find(const std::string& path) const;

  // Records the file's blob if git knows the file to be unchanged, and returns whether it does.
  bool record_blob(const GitIndex::Entry& tracked, Original& file) const;
};

// Also records HEAD in `repository`. `scratch` is a file to create.
Result<SurveyedRepository> survey_repository(const LayerRequest& request, Repository& repository,
                                             const fs::path& scratch);

// Returns the repository above the folder, unless the folder is in it only by accident, as in a
// repository of the home folder or one that ignores it.
Result<std::optional<Repository>> enclosing_repository(const LayerRequest& request);

}  // namespace troupe::layers
