#pragma once

#include <filesystem>
#include <optional>
#include <sstream>
#include <string>

#include <unistd.h>

#include "drivers/posix/environment.hpp"

namespace troupe {

inline bool is_executable(const std::filesystem::path& file) {
  std::error_code ignored;
  return std::filesystem::is_regular_file(file, ignored) && ::access(file.c_str(), X_OK) == 0;
}

// Relative folders on PATH do not count.
inline std::optional<std::filesystem::path> find_on_path(const std::string& name) {
  std::istringstream folders(env_value("PATH").value_or("/usr/local/bin:/usr/bin:/bin"));
  for (std::string folder; std::getline(folders, folder, ':');) {
    if (auto file = std::filesystem::path(folder) / name;
        file.is_absolute() && is_executable(file)) {
      return file;
    }
  }
  return std::nullopt;
}

}  // namespace troupe
