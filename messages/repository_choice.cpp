#include "messages/repository_choice.hpp"

#include <algorithm>

#include <fnmatch.h>

namespace troupe {
namespace {

constexpr std::string_view wildcards = "*?[";

}  // namespace

bool is_glob(std::string_view pattern) {
  return pattern.find_first_of(wildcards) != std::string_view::npos;
}

std::string glob_owner(std::string_view pattern) {
  const auto slash = pattern.rfind('/', pattern.find_first_of(wildcards));
  return slash == std::string_view::npos ? "" : std::string(pattern.substr(0, slash));
}

bool matches_repository(const std::string& pattern, const std::string& full_name) {
  return ::fnmatch(pattern.c_str(), full_name.c_str(), FNM_CASEFOLD) == 0;
}

std::string folded_name(std::string_view full_name) {
  std::string folded(full_name);
  std::ranges::transform(folded, folded.begin(), [](char c) {
    return c >= 'A' && c <= 'Z' ? static_cast<char>(c - 'A' + 'a') : c;
  });
  return folded;
}

}  // namespace troupe
