#pragma once

#include <set>
#include <string>
#include <vector>

#include "actors/worker/project/recipes.hpp"
#include "messages/checks.hpp"

// These rules tell from a path alone what a file means to a set-up or a check.
namespace troupe {

// Without patterns, the key is the lock files, the manifests and what the command names.
bool is_key_file(const std::string& path, const std::vector<std::string>& patterns,
                 const ProjectCommand& setup);

bool is_test_file(const std::string& path, const std::vector<std::string>& patterns);

struct ChangedFiles {
  std::set<std::string> written;
  std::set<std::string> deleted;
};

CheckedChange describe_change(const ChangedFiles& files,
                              const std::vector<std::string>& test_patterns,
                              const ProjectCommand& check);

}  // namespace troupe
