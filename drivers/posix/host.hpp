#pragma once

#include <filesystem>
#include <optional>
#include <string>

#include "messages/failure.hpp"

namespace troupe {

// A Host describes the machine, and where Troupe is installed on it.
struct Host {
  std::string name;
  std::string boot_id;
  std::filesystem::path program;  // This is the `troupe` program itself.
  std::filesystem::path helpers;  // This is libexec/troupe, beside the program's bin.

  [[nodiscard]] std::filesystem::path keeper() const { return helpers / "troupe-keeper"; }
  [[nodiscard]] std::filesystem::path gateway() const { return helpers / "troupe-gateway"; }
  [[nodiscard]] std::filesystem::path enter() const { return helpers / "troupe-enter"; }
  [[nodiscard]] std::filesystem::path runner() const { return helpers / "troupe-runner"; }

  // A bare name is looked for among the helpers, then on PATH. Any other is relative to `base`.
  [[nodiscard]] std::optional<std::filesystem::path> find_executable(
      const std::string& executable, const std::filesystem::path& base) const;

  // Resolves a name for an image, whose files cannot be inspected. A bare name that is no helper's
  // is returned as it is.
  [[nodiscard]] std::filesystem::path executable_in_image(const std::string& executable,
                                                          const std::filesystem::path& base) const;
};

Result<Host> this_host();

}  // namespace troupe
