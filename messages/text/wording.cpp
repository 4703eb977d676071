#include "messages/text/wording.hpp"

#include <algorithm>
#include <numeric>
#include <utility>

#include <boost/algorithm/string/replace.hpp>

#include "messages/text/strings.hpp"

namespace troupe::reading {
namespace {

constexpr std::size_t max_excerpt_bytes = 200;

// Insertions, deletions, replacements and swaps of neighbours each count as one edit.
std::size_t edits_between(std::string_view from, std::string_view to) {
  std::vector<std::size_t> older(to.size() + 1);
  auto previous = older;
  auto row = older;
  std::iota(row.begin(), row.end(), 0);
  for (std::size_t i = 1; i <= from.size(); ++i) {
    std::swap(older, previous);
    std::swap(previous, row);
    row[0] = i;
    for (std::size_t j = 1; j <= to.size(); ++j) {
      const std::size_t replace = from[i - 1] == to[j - 1] ? 0 : 1;
      row[j] = std::min({previous[j] + 1, row[j - 1] + 1, previous[j - 1] + replace});
      if (i > 1 && j > 1 && from[i - 1] == to[j - 2] && from[i - 2] == to[j - 1]) {
        row[j] = std::min(row[j], older[j - 2] + 1);
      }
    }
  }
  return row.back();
}

}  // namespace

std::string excerpt(std::string_view text) {
  const auto start = text.substr(0, max_excerpt_bytes);
  std::string shown(start.substr(0, valid_utf8_bytes(start)));
  std::ranges::replace_if(shown, is_control, '?');
  shown += shown.size() < text.size() ? "..." : "";
  return boost::replace_all_copy(shown, no_break_space, "<no-break space>");
}

std::string quote(std::string_view text) { return '"' + excerpt(text) + '"'; }

std::string offer(const Names& valid) {
  std::string text = "use ";
  for (std::size_t i = 0; i < valid.size(); ++i) {
    if (i > 0) {
      text += i + 1 == valid.size() ? " or " : ", ";
    }
    text += valid[i];
  }
  return text;
}

std::string suggest(std::string_view wrong, const Names& valid) {
  const auto typed = lower_case(wrong.substr(0, max_excerpt_bytes));
  // The nearest name would be "gitlab", which is the wrong advice.
  if (typed == "gitea" && std::ranges::count(valid, "forgejo") > 0) {
    return R"(use "forgejo", also for Gitea)";
  }
  std::string_view nearest;
  auto fewest = 2 + (typed.size() / 4);
  for (const auto name : valid) {
    if (const auto edits = edits_between(typed, lower_case(name)); edits < fewest) {
      fewest = edits;
      nearest = name;
    }
  }
  return nearest.empty() ? offer(valid) : "did you mean " + quote(nearest) + '?';
}

}  // namespace troupe::reading
