#pragma once

#include "drivers/workspace/repository.hpp"

namespace troupe::layers {

// One of the origin's repositories, as it was when the survey reached it.
struct SurveyedRepository {
  PathMap paths;
  GitSettings settings;
  GitIndex index;
  std::string known_commits;
  bool has_commits = false;
  Paths staged;   // From the repository's top.
  Paths ignored;  // From the folder, and without what lies in them.

  // Null unless git tracks this path from the folder.
  [[nodiscard]] const GitIndex::Entry* find(const std::string& path) const;

  // Notes the file's blob if git knows it to be unchanged, and returns whether it does.
  bool vouch_for(const GitIndex::Entry& tracked, Original& file) const;
};

// Also notes HEAD in the repository. `scratch` is a file to create.
Result<SurveyedRepository> survey_repository(const LayerRequest& request, Repository& repository,
                                             const fs::path& scratch);

// The repository above the folder, unless it is one that the folder is in only by accident.
Result<std::optional<Repository>> enclosing_repository(const LayerRequest& request);

}  // namespace troupe::layers
