#pragma once

#include <string>
#include <vector>

#include "drivers/sandbox/image.hpp"
#include "drivers/sandbox/layout.hpp"
#include "messages/ids.hpp"

namespace troupe {

// A Container is a sandbox that Podman builds from an image.
struct Container {
  Image image;
  std::string name;
};

std::string container_name(const AttemptId& attempt);

// Runs the command as process 1, with the caller's first `descriptors` and the image's variables.
// Podman stores the command on disk, so it must hold no secret. The container is removed when it
// ends.
Program podman_run(const Container& container, const SandboxLayout& layout, const Program& command,
                   int descriptors = 3);

// Whether a container can show `folder` as an overlay, besides these mounts.
bool podman_can_overlay(const std::filesystem::path& folder,
                        const std::vector<SandboxMount>& mounts);

// Kills and removes the container, if it still exists.
Result<Done> remove_container(const Host& host, const std::string& name);

}  // namespace troupe
