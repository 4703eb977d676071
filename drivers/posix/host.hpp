#pragma once

#include <filesystem>
#include <optional>
#include <string>

#include "messages/failure.hpp"

namespace troupe {

// The machine, and Troupe's place on it.
struct Host {
  std::string name;
  std::string boot_id;
  std::filesystem::path program;  // `troupe` itself.
  std::filesystem::path helpers;  // libexec/troupe, beside its bin.

  [[nodiscard]] std::filesystem::path keeper() const { return helpers / "troupe-keeper"; }
  [[nodiscard]] std::filesystem::path gateway() const { return helpers / "troupe-gateway"; }
  [[nodiscard]] std::filesystem::path enter() const { return helpers / "troupe-enter"; }
  [[nodiscard]] std::filesystem::path runner() const { return helpers / "troupe-runner"; }

  // A bare name is looked for among the helpers, then on PATH. Any other starts at `base`.
  [[nodiscard]] std::optional<std::filesystem::path> find_executable(
      const std::string& executable, const std::filesystem::path& base) const;

  // The same for an image, whose files cannot be looked at: a bare name that is no helper's stays.
  [[nodiscard]] std::filesystem::path executable_in_image(const std::string& executable,
                                                          const std::filesystem::path& base) const;
};

Result<Host> this_host();

}  // namespace troupe
