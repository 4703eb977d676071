#pragma once

#include <filesystem>
#include <string>
#include <vector>

#include "drivers/posix/child.hpp"
#include "drivers/posix/host.hpp"
#include "messages/outcome.hpp"

namespace troupe {

// One of the images in Podman's local store.
struct Image {
  std::filesystem::path podman;
  std::string name;  // As the run gives it.
  std::string id;    // Unlike the name, this goes on meaning what was checked.
  std::vector<std::string> capabilities;

  [[nodiscard]] bool runs_commands() const;

  // The line of a Containerfile that adds `commands` to its capabilities.
  [[nodiscard]] std::string commands_label() const;
};

// Pulls nothing. A refusal says what to do.
Checked<Image> find_image(const Host& host, const std::string& name);

// With those of the node's variables that lead Podman to its settings and its store, and no other.
Program podman_command(const std::filesystem::path& podman, std::vector<std::string> args);

}  // namespace troupe
