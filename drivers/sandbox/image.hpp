#pragma once

#include <filesystem>
#include <string>
#include <vector>

#include "drivers/posix/child.hpp"
#include "drivers/posix/host.hpp"
#include "messages/outcome.hpp"

namespace troupe {

// An Image is one of those in Podman's local store.
struct Image {
  std::filesystem::path podman;
  std::string name;  // This is the name that the run gives.
  std::string id;    // Unlike the name, the id always refers to the image that was checked.
  std::vector<std::string> capabilities;

  [[nodiscard]] bool runs_commands() const;

  // Returns the line of a Containerfile that adds `commands` to the image's capabilities.
  [[nodiscard]] std::string commands_label() const;
};

// Looks the image up, and pulls nothing. A refusal says what to do.
Checked<Image> find_image(const Host& host, const std::string& name);

// The command gets only those of the node's variables that lead Podman to its settings and its
// store.
Program podman_command(const std::filesystem::path& podman, std::vector<std::string> args);

}  // namespace troupe
