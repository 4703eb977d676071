#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <string_view>
#include <vector>

// The phrases with which a text closes an issue on any of the forges, as they are set up by
// default.
namespace troupe::forges {

// An issue that a closing word names. Both positions count bytes from the start of the text.
struct ClosedIssue {
  std::size_t start = 0;   // The reference begins here.
  std::size_t digits = 0;  // The issue's number begins here.
  bool is_url = false;
  std::optional<std::int64_t> local_number;  // Set if the reference names no repository.
};

// Azure DevOps also obeys the names of states, as in "Done: #7", but only in a pull request's body.
enum class TextKind : std::uint8_t { commit_message, pull_body };

// Returns the issues in the order of the text. Markdown is not parsed, so code counts too.
std::vector<ClosedIssue> issues_closed_by(std::string_view text, TextKind kind);

}  // namespace troupe::forges
