#include "drivers/git/diff_lines.hpp"

#include <algorithm>
#include <charconv>

#include "messages/text/strings.hpp"

namespace troupe {
namespace {

// git ends a name that has a space with a tab.
std::string_view path_in_header(std::string_view line) {
  constexpr std::size_t start = std::string_view("+++ b/").size();
  return line.size() > start && line[start - 1] == '/' ? line.substr(start, line.find('\t') - start)
                                                       : "";
}

// No file has that many lines, and the bound keeps a count from overflowing.
int number_after(std::string_view header, char sign) {
  int number = 0;
  const auto digits = header.substr(header.find(sign) + 1);
  std::from_chars(digits.begin(), digits.end(), number);
  return std::min(number, 1'000'000'000);
}

}  // namespace

DiffLines::DiffLines(std::string_view diff) {
  std::string_view old_path;
  std::string_view path;
  const char* hunk = nullptr;
  int old_line = 0;
  int new_line = 0;
  for (const auto line : reading::split(diff, '\n')) {
    if (line.starts_with("diff --git ")) {
      hunk = nullptr;
    } else if (line.starts_with("@@ ")) {
      hunk = line.data();
      old_line = number_after(line, '-');
      new_line = number_after(line, '+');
    } else if (hunk == nullptr) {
      old_path = line.starts_with("--- ") ? path_in_header(line) : old_path;
      path = line.starts_with("+++ ") ? path_in_header(line) : path;
    } else if (line.starts_with('-')) {
      ++old_line;
    } else if (line.starts_with('+') || line.starts_with(' ')) {
      lines_[{path, new_line++}] = {
          old_path.empty() ? path : old_path,
          line.starts_with(' ') ? std::optional(old_line++) : std::nullopt,
          {hunk, line.data() + line.size()}};
    }
  }
}

std::optional<DiffLines::Line> DiffLines::find(const std::string& path, int line) const {
  const auto found = lines_.find({path, line});
  return found == lines_.end() || path.empty() ? std::nullopt : std::optional(found->second);
}

}  // namespace troupe
