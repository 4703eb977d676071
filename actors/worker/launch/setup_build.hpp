#pragma once

#include <variant>

#include "actors/worker/launch/launch_services.hpp"
#include "actors/worker/project/trusted_project.hpp"

// A build is one run of a set-up, under a keeper of its own. Its folder lies in that of the attempt
// that started it, and any attempt that waits for it can finish it.
namespace troupe {

struct BuildOrder {
  std::filesystem::path folder;
  std::filesystem::path layer;  // The layer appears here once it is whole.
  // Only a shared build works on the trusted project, and has the set-up's network and variables.
  // Any other works on the attempt's own files, on top of its shared layer.
  bool is_shared = false;
};

struct BuildAtWork {
  bool can_be_watched = false;  // Otherwise its keeper is just starting or ending.
};
struct BuildLost {};  // The build was killed or cancelled, and says nothing about the project.
struct BuildEnded {
  SetupRecord outcome;
  std::filesystem::path layer;
};

using BuildStatus = std::variant<BuildAtWork, BuildLost, BuildEnded>;

LaunchStep<Done> start_build(const BuildOrder& order, const LaunchContext& attempt,
                             const TrustedProject& project, const LaunchServices& services);

// Says how the build stands. The first call after its end makes its layer, and clears its folder.
Result<BuildStatus> follow_build(const std::filesystem::path& root, const KeeperServices& services);

}  // namespace troupe
