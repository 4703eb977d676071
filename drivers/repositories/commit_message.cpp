#include "drivers/repositories/commit_message.hpp"

#include <algorithm>
#include <array>
#include <cctype>

#include <boost/algorithm/string/case_conv.hpp>

namespace troupe::repositories {
namespace {

constexpr std::size_t max_message = 16UL << 10;

constexpr auto before_numbers = std::to_array<std::string_view>(
    {"#", "!", "gh-", "/issues/", "/issues/incident/", "/pull/", "/pulls/", "/merge_requests/",
     "/work_items/", "[issue:", "[work_item:"});

// What `git am` reads as a patch or a header, a trailer that credits a person, and a slash action,
// since a fork's patch brings the message into a comment.
constexpr auto line_starts = std::to_array<std::string_view>(
    {"---", "diff -", "index: ", "from ", "from:", "co-authored-by:", "/"});

bool is_word(char c) { return std::isalnum(static_cast<unsigned char>(c)) != 0; }

bool needs_space(std::string_view before, std::string_view after) {
  if (before.empty() || before.ends_with('\n')) {
    return std::ranges::any_of(line_starts, [&](auto start) { return after.starts_with(start); });
  }
  if (before.ends_with('@')) {
    const bool in_address = before.size() > 1 && is_word(before[before.size() - 2]);
    return after.starts_with('<') || (!in_address && after[0] != ' ' && after[0] != '\n');
  }
  return std::isdigit(static_cast<unsigned char>(after[0])) != 0 &&
         std::ranges::any_of(before_numbers, [&](auto lead) { return before.ends_with(lead); });
}

}  // namespace

std::string defused(std::string_view message) {
  std::string plain(message.substr(0, max_message));
  std::ranges::replace_if(
      plain, [](unsigned char c) { return std::iscntrl(c) != 0 && c != '\n' && c != '\t'; }, ' ');
  const auto lower = boost::to_lower_copy(plain);
  const std::string_view text = lower;
  std::string safe;
  for (std::size_t at = 0; at < text.size(); ++at) {
    safe += needs_space(text.substr(0, at), text.substr(at)) ? " " : "";
    safe += plain[at];
  }
  safe.erase(safe.find_last_not_of(" \t\n") + 1);
  return safe.empty() ? safe : safe + '\n';
}

}  // namespace troupe::repositories
