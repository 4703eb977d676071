#pragma once

#include <string>
#include <vector>

#include "drivers/sandbox/image.hpp"
#include "drivers/sandbox/layout.hpp"
#include "messages/ids.hpp"

namespace troupe {

// A sandbox whose system is an image's, and that Podman builds.
struct Container {
  Image image;
  std::string name;
};

std::string container_name(const AttemptId& attempt);

// Runs the command as process 1, with the caller's first `descriptors` and the image's variables.
// Podman stores the command on disk, so it must hold no secret. The container goes when it ends.
Program podman_run(const Container& container, const SandboxLayout& layout, const Program& command,
                   int descriptors = 3);

// Whether a container can show `folder` as an overlay, besides these mounts.
bool podman_can_overlay(const std::filesystem::path& folder,
                        const std::vector<SandboxMount>& mounts);

// Ends and removes it, if it is still there.
Result<Done> remove_container(const Host& host, const std::string& name);

}  // namespace troupe
