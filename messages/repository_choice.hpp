#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "messages/forge.hpp"

namespace troupe {

// The hosted repositories that a cron rule or a request names.
struct RepositoryChoice {
  HostedRepository each;              // This applies to each of them, and names no repository.
  std::vector<std::string> patterns;  // Each is a full name, or a glob below a literal owner.
};

bool is_glob(std::string_view pattern);

// Returns the parts of the pattern's path that come before its name and before any wildcard.
std::string glob_owner(std::string_view pattern);

// Forges ignore the case of a repository's name, so this match does too.
bool matches_repository(const std::string& pattern, const std::string& full_name);

// Returns the same text for all spellings of a repository's name.
std::string folded_name(std::string_view full_name);

}  // namespace troupe
