#pragma once

#include <filesystem>
#include <optional>
#include <string>

#include <tl/expected.hpp>

#include "messages/outcome.hpp"

namespace troupe {

struct Flow {
  std::filesystem::path folder;  // Holds SKILL.md and whatever that refers to.
  std::string body;              // Without front matter, and without blank lines around it.
};

// Looks for NAME/SKILL.md in the workspace's skill folders, then in `skills_dir`.
tl::expected<Flow, Refusal> find_flow(const std::string& name,
                                      const std::filesystem::path& workspace,
                                      const std::optional<std::filesystem::path>& skills_dir);

}  // namespace troupe
