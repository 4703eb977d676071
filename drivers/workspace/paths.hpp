#pragma once

#include <cstddef>
#include <filesystem>
#include <optional>
#include <set>
#include <string>
#include <string_view>
#include <vector>

// Paths are relative to the folder, and may hold any bytes. The folder itself is "". In sorted
// order a folder comes before all that it holds.
namespace troupe::layers {

namespace fs = std::filesystem;

using Paths = std::set<std::string>;

// Longer paths are left alone. With the folder or the layer in front, this length fits in PATH_MAX.
constexpr std::size_t max_path = 2048;

inline std::string child_of(const std::string& parent, const std::string& name) {
  return parent.empty() ? name : parent + '/' + name;
}

inline std::string parent_of(const std::string& path) {
  const auto slash = path.rfind('/');
  return slash == std::string::npos ? "" : path.substr(0, slash);
}

inline std::string leaf_of(const std::string& path) { return path.substr(path.rfind('/') + 1); }

// Returns `path` relative to `folder`, or nothing unless it lies below `folder`.
inline std::optional<std::string> path_from(const fs::path& folder, const std::string& path) {
  const auto start = folder.native().ends_with('/') ? folder.native() : folder.native() + '/';
  return path.size() > start.size() && path.starts_with(start)
             ? std::optional(path.substr(start.size()))
             : std::nullopt;
}

// Whether the path, or a folder above it, passes the test.
bool at_or_above(std::string path, const auto& test) {
  for (; !path.empty(); path = parent_of(path)) {
    if (test(path)) {
      return true;
    }
  }
  return false;
}

inline bool covers(const Paths& paths, const std::string& path) {
  return at_or_above(path, [&](const std::string& part) { return paths.contains(part); });
}

// Whether a set or map of paths has a key below `path`. '0' is the character after '/'.
bool has_below(const auto& sorted, const std::string& path) {
  return sorted.lower_bound(path + '/') != sorted.lower_bound(path + '0');
}

void erase_below(auto& sorted, const std::string& path) {
  sorted.erase(sorted.lower_bound(path + '/'), sorted.lower_bound(path + '0'));
}

// Splits the text into pieces that are each terminated by `end`, or by the end of the text.
inline std::vector<std::string> split(std::string_view text, char end) {
  std::vector<std::string> pieces;
  while (!text.empty()) {
    pieces.emplace_back(text.substr(0, text.find(end)));
    text.remove_prefix(std::min(text.size(), pieces.back().size() + 1));
  }
  return pieces;
}

}  // namespace troupe::layers
