#pragma once

#include <filesystem>
#include <map>
#include <optional>
#include <string>
#include <string_view>

#include "config/manifest.hpp"
#include "config/problem.hpp"

namespace troupe {

// This path is relative to the project root.
constexpr std::string_view local_registry = ".pf/runtime/registries/runtime-drivers.local.yaml";

struct RegisteredDriver {
  std::optional<std::filesystem::path> file;  // A built-in driver has no file.
  bool replaces_builtin = false;
  bool disabled = false;
  Loaded<Manifest> manifest;  // A broken manifest is listed, and fails only where it is used.
};

// The registry has the built-in drivers, overlaid with the project's local registry.
struct DriverRegistry {
  std::map<std::string, RegisteredDriver> drivers;

  // The error says why the driver cannot be used: it is unknown, disabled or broken.
  [[nodiscard]] tl::expected<const Manifest*, std::string> resolve(const std::string& id) const;
};

Loaded<DriverRegistry> load_registry(const std::filesystem::path& project_root);

// Takes the id of a driver in the project's registry, or the path of a manifest file.
Loaded<Manifest> load_driver(const std::filesystem::path& project_root,
                             const std::string& id_or_path);

}  // namespace troupe
