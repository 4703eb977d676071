#pragma once

#include <cstdlib>
#include <optional>
#include <string>

namespace troupe {

// An empty variable counts as unset.
inline std::optional<std::string> env_value(const std::string& name) {
  const char* value = std::getenv(name.c_str());  // NOLINT(concurrency-mt-unsafe): none is ever set
  return value == nullptr || *value == '\0' ? std::nullopt : std::optional<std::string>(value);
}

}  // namespace troupe
