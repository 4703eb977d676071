#pragma once

#include <string>
#include <string_view>

// These functions follow git's syntax for object ids, refs and ignore rules.
namespace troupe {

bool is_object_id(std::string_view text);

// Whether this is a full name below refs/ that git accepts. Such a name is never an option, a
// pattern or a revision expression.
bool is_ref_name(std::string_view name);

inline std::string ref_of(const std::string& branch) { return "refs/heads/" + branch; }

// Returns an empty string unless the ref is a branch.
inline std::string branch_of(const std::string& ref) {
  return ref.starts_with(ref_of("")) && is_ref_name(ref) ? ref.substr(ref_of("").size()) : "";
}

// Returns an ignore rule for exactly this path, which is relative to the ignore file's folder.
std::string ignore_rule_for(const std::string& path);

}  // namespace troupe
