#pragma once

#include <filesystem>
#include <set>
#include <string>
#include <vector>

#include "drivers/sandbox/layout.hpp"
#include "messages/run_spec.hpp"

namespace troupe {

// A MissingPath is a link of a workspace that works on the host, and leads nowhere in the sandbox.
struct MissingPath {
  std::string link;  // This path is relative to the workspace.
  std::filesystem::path target;
  std::vector<std::filesystem::path> mounts;  // These mounts would make the link work.
};

// Returns the first few of the folder's `links` that lead out of what `mounts` shows. A job may
// have made a link, so those to `hidden` paths and to likely places of secrets are passed over.
std::vector<MissingPath> missing_paths(const std::filesystem::path& folder,
                                       const std::set<std::string>& links,
                                       const std::vector<SandboxMount>& mounts,
                                       const std::set<std::filesystem::path>& hidden);

// Names the links, and a line that can replace the `mounts` that were `granted`. It is empty if
// nothing is missing.
std::string mounts_advice(const std::vector<MissingPath>& missing, std::vector<Mount> granted);

}  // namespace troupe
