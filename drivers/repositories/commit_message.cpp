#include "drivers/repositories/commit_message.hpp"

#include <algorithm>
#include <array>

#include "drivers/forges/closing_phrases.hpp"
#include "messages/text/strings.hpp"

namespace troupe::repositories {
namespace {

constexpr std::string_view blanks = " \t\r\v\f";

bool is_empty(std::string_view line) { return line.find_first_not_of(blanks) == line.npos; }

bool starts_patch(std::string_view line) {
  if (!line.starts_with("---")) {
    return line.starts_with("diff -") || line.starts_with("Index: ");
  }
  const auto rest = line.substr(3);
  return is_empty(rest) || (rest.starts_with(' ') && !is_empty(rest.substr(1, 1)));
}

// A mailbox separates its mails with a line that begins with "From " and holds a time of day.
bool starts_mail(std::string_view line) {
  const auto colon = line.rfind(':');
  return line.starts_with("From ") && colon != line.npos && colon + 1 < line.size() &&
         reading::is_digit(line[colon - 1]) && reading::is_digit(line[colon + 1]);
}

// At the top of the body, such a line replaces the patch's author, date or subject.
bool is_mail_header(std::string_view line) {
  constexpr auto starts =
      std::to_array<std::string_view>({"from:", "date:", "subject:", "[patch]", ">from "});
  const auto lower = reading::lower_case(line);
  return std::ranges::any_of(starts, [&](auto start) { return lower.starts_with(start); });
}

}  // namespace

std::string without_closing_words(std::string_view message, std::optional<std::int64_t> own_issue) {
  std::string safe;
  std::size_t copied = 0;
  for (const auto& issue : forges::issues_closed_by(message, forges::TextKind::commit_message)) {
    if (!own_issue || issue.local_number != own_issue) {
      safe.append(message.substr(copied, issue.digits - copied)).append(" ");
      copied = issue.digits;
    }
  }
  return safe.append(message.substr(copied));
}

std::string safe_for_git_am(std::string_view message) {
  std::string safe;
  int paragraph = 0;
  bool after_empty = true;
  for (const auto line : reading::split(message, '\n')) {
    const bool starts_paragraph = after_empty && !is_empty(line);
    paragraph += starts_paragraph ? 1 : 0;
    after_empty = is_empty(line);
    // The first paragraph travels in the mail's Subject header, where git looks for nothing.
    const bool misleads =
        paragraph > 1 && (starts_patch(line) || starts_mail(line) ||
                          (paragraph == 2 && starts_paragraph && is_mail_header(line)));
    safe.append(misleads ? " " : "").append(line).append("\n");
  }
  safe.pop_back();
  return safe;
}

}  // namespace troupe::repositories
