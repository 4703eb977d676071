#pragma once

#include <filesystem>
#include <map>
#include <optional>
#include <string>
#include <string_view>

#include "messages/outcome.hpp"

namespace troupe {

struct Flow {
  std::filesystem::path folder;  // The folder holds SKILL.md and whatever that refers to.
  std::string body;              // The body has no front matter, and no blank lines around it.
  bool ai_trigger = false;       // The front matter has `ai-trigger: allow`.
  // This is set if the front matter mentions `ai-trigger`, and is invalid YAML.
  std::string gate_problem;
};

// A name has 1 to 64 of a-z 0-9 _ -, with a letter or a digit at each end.
bool is_flow_name(std::string_view name);

// Looks for NAME/SKILL.md in the workspace's skill folders, then in `skills_dir`. An error calls
// the workspace `known_as`, where its path would mean nothing to the reader.
Checked<Flow> find_flow(const std::string& name, const std::filesystem::path& workspace,
                        const std::optional<std::filesystem::path>& skills_dir,
                        const std::optional<std::string>& known_as = std::nullopt);

// Returns all the flows that `find_flow` can find and read.
std::map<std::string, Flow> all_flows(const std::optional<std::filesystem::path>& workspace,
                                      const std::optional<std::filesystem::path>& skills_dir);

}  // namespace troupe
