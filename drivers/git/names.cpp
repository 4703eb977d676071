#include "drivers/git/names.hpp"

#include <algorithm>

namespace troupe {

bool is_object_id(std::string_view text) {
  return (text.size() == 40 || text.size() == 64) &&
         text.find_first_not_of("0123456789abcdef") == std::string::npos;
}

bool is_ref_name(std::string_view name) {
  const auto is_odd = [](unsigned char c) { return c <= ' ' || c == 0x7f; };
  const auto has = [&](std::string_view piece) { return name.find(piece) != std::string::npos; };
  return name.starts_with("refs/") && name.size() <= 1024 && std::ranges::none_of(name, is_odd) &&
         name.find_first_of("~^:?*[\\") == std::string::npos && !has("..") && !has("@{") &&
         !has("//") && !has("/.") && !has(".lock/") && !name.ends_with(".lock") &&
         !name.ends_with('/') && !name.ends_with('.');
}

std::string ignore_rule_for(const std::string& path) {
  std::string rule = "/";
  for (const char c : path) {
    rule += std::string_view("*?[\\ ").find(c) == std::string_view::npos ? "" : "\\";
    rule += c == '\n' || c == '\r' ? '?' : c;
  }
  return rule + '\n';
}

}  // namespace troupe
