#pragma once

#include <charconv>
#include <cstdint>
#include <filesystem>
#include <optional>
#include <string>
#include <string_view>

#include "drivers/posix/files.hpp"

// These functions read numbers from the kernel's files in /proc and /sys.
namespace troupe {

// Returns an empty text if the file cannot be read, as when its process has just ended.
inline std::string kernel_text(const std::filesystem::path& file) {
  return read_regular_file(file, 64UL * 1024).value_or("");
}

inline std::optional<std::int64_t> leading_number(std::string_view text) {
  text.remove_prefix(std::min(text.find_first_not_of(" \t"), text.size()));
  std::int64_t number = 0;
  const auto parsed = std::from_chars(text.data(), text.data() + text.size(), number);
  return parsed.ec == std::errc() ? std::optional(number) : std::nullopt;
}

// Returns the number on the line that starts with `key`.
inline std::optional<std::int64_t> number_at(std::string_view text, std::string_view key) {
  for (auto at = text.find(key); at != std::string_view::npos; at = text.find(key, at + 1)) {
    if (at == 0 || text[at - 1] == '\n') {
      return leading_number(text.substr(at + key.size()));
    }
  }
  return std::nullopt;
}

// Returns the bytes that a line such as "MemTotal: 16 kB" states, or 0 without such a line.
inline std::int64_t bytes_at(std::string_view text, std::string_view key) {
  return number_at(text, key).value_or(0) * 1024;
}

}  // namespace troupe
