#include "drivers/forges/gitlab/quick_actions.hpp"

#include <algorithm>
#include <cstddef>

#include <boost/algorithm/string/replace.hpp>

#include "messages/text/strings.hpp"

namespace troupe::forges::gitlab {
namespace {

constexpr std::size_t min_fence_length = 3;
constexpr std::size_t max_fence_indent = 3;

std::size_t count_leading(std::string_view text, char letter) {
  return std::min(text.find_first_not_of(letter), text.size());
}

// Returns the backticks or tildes that open a fence, or nothing.
std::string_view opening_fence(std::string_view line) {
  const auto length = std::max(count_leading(line, '`'), count_leading(line, '~'));
  const bool is_code_span = line.starts_with('`') && line.find('`', length) != line.npos;
  return line.substr(0, length < min_fence_length || is_code_span ? 0 : length);
}

bool closes_fence(std::string_view line, std::string_view fence) {
  const auto indent = count_leading(line, ' ');
  const auto length = count_leading(line.substr(indent), fence.front());
  return indent <= max_fence_indent && length >= fence.size() &&
         reading::is_blank(line.substr(indent + length));
}

// A fence means nothing in a block of HTML, and a quote between two lines of >>> ends one early.
// An indented fence may be part of a list, and end with it.
bool obscures_fences(std::string_view line) {
  const auto text = reading::trim(line);
  if (text.starts_with("<!--")) {
    return text.find("-->") == text.npos;
  }
  if (text.size() > 1 && text.front() == '<') {
    return reading::is_letter(text[1]) || text[1] == '/' || text[1] == '!' || text[1] == '?';
  }
  if (text.starts_with(">>>")) {
    const auto rest = reading::trim(text.substr(count_leading(text, '>')));
    return rest.empty() || rest.starts_with('[');
  }
  return opening_fence(text) != opening_fence(line);
}

}  // namespace

std::string without_quick_actions(std::string_view text) {
  // GitLab would drop each carriage return, and so join backticks that Markdown reads as two lines.
  auto plain = boost::replace_all_copy(std::string(text), "\r\n", "\n");
  std::ranges::replace(plain, '\r', '\n');
  std::string safe;
  std::string_view fence;
  bool can_tell = true;
  for (const auto line : reading::split(plain, '\n')) {
    if (fence.empty()) {
      safe += line.starts_with('/') ? " " : "";
      can_tell = can_tell && !obscures_fences(line);
      fence = can_tell ? opening_fence(line) : std::string_view();
    } else if (closes_fence(line, fence)) {
      fence = {};
    }
    safe.append(line).append("\n");
  }
  return safe.substr(0, safe.size() - 1);
}

}  // namespace troupe::forges::gitlab
