// The input is a text that a job wrote for a forge: a report, a remark or a commit's message.

#include <algorithm>

#include "actors/checkout/references.hpp"
#include "actors/publisher/markdown_code.hpp"
#include "actors/publisher/markdown_parts.hpp"
#include "drivers/forges/closing_phrases.hpp"
#include "drivers/forges/gitlab/quick_actions.hpp"
#include "drivers/json.hpp"
#include "drivers/repositories/commit_message.hpp"
#include "messages/text/strings.hpp"
#include "tests/fuzz/harness/target.hpp"

namespace troupe::fuzz {
namespace {

using enum forges::TextKind;
using forges::issues_closed_by;

// A text reaches a forge in JSON, with U+FFFD in place of bytes that are not UTF-8.
std::string as_posted(const std::string& text) { return Json::parse(to_text(Json(text))); }

// Counts the mentions, the tags and the images.
int count_live_words(std::string_view text) {
  int count = 0;
  for (std::size_t at = 1; at < text.size(); ++at) {
    const bool is_named = contains("@<", text.substr(at - 1, 1)) && reading::is_letter(text[at]);
    count += is_named || text.substr(at - 1, 2) == "![" ? 1 : 0;
  }
  return count;
}

int count_slash_lines(std::string_view text) {
  const auto lines = reading::split(text, '\n');
  return static_cast<int>(
      std::ranges::count_if(lines, [](auto it) { return it.starts_with('/'); }));
}

// Whether all that `count` finds is inside code. A text that is too costly to parse has no code.
bool is_only_in_code(std::string_view markdown, int (*count)(std::string_view),
                     MarkdownDialect dialect) {
  int in_code = 0;
  for (const auto& code : code_in(markdown, dialect).value_or(std::vector<MarkdownCode>())) {
    in_code += count(code.text);
  }
  return count(markdown) <= in_code;
}

std::string letters_and_digits(std::string_view text) {
  std::string kept(text);
  std::erase_if(kept, [](char c) { return !reading::is_letter(c) && !reading::is_digit(c); });
  return kept;
}

void check_defusing(std::string_view input) {
  const auto body = as_posted(defused_markdown(input, PostedIn::raw_text));
  require(issues_closed_by(body, pull_body).empty(), "a pull request's body closes no issue");
  require(letters_and_digits(body) == letters_and_digits(input), "no word is lost or added");

  constexpr std::size_t room = 300;
  const auto remark = as_posted(prose(input, room));
  require(remark.size() <= room, "a remark fits its room");
  for (const auto dialect : {MarkdownDialect::common_mark, MarkdownDialect::github}) {
    require(is_only_in_code(body, count_live_words, dialect) &&
                is_only_in_code(remark, count_live_words, dialect),
            "only code holds a mention, a tag or an image");
  }

  const auto line = defused_line(input);
  require(count_live_words(line) == 0 && issues_closed_by(line, pull_body).empty() &&
              line.find_first_of("\r\n") == std::string::npos,
          "a title is one line, and has no effect");
}

void check_code(std::string_view input) {
  const auto is_one_piece = [](const std::string& markdown, bool is_inline) {
    const auto code = code_in(markdown, MarkdownDialect::github);
    return !code || (code->size() == 1 && code->front().is_inline == is_inline &&
                     count_live_words(code->front().text) == count_live_words(markdown));
  };
  require(is_one_piece(as_posted(fenced(std::string(input), "text")), false),
          "no text ends its fence");
  require(input.empty() || is_one_piece("See " + as_code(input), true), "no name ends its code");
}

void check_quick_actions(std::string_view input) {
  const auto note = as_posted(forges::gitlab::without_quick_actions(input));
  require(!code_in(note, MarkdownDialect::github) ||
              is_only_in_code(note, count_slash_lines, MarkdownDialect::github),
          "only code has a line that GitLab would obey");
}

void check_commit_message(std::string_view input) {
  const auto message = repositories::without_closing_words(input, 7);
  require(std::ranges::all_of(issues_closed_by(message, commit_message),
                              [](const auto& issue) { return issue.local_number == 7; }),
          "a commit closes no issue but its own");
  const auto mail = repositories::safe_for_git_am("Subject\n\n" + std::string(input));
  require(!contains(mail, "\ndiff -") && !contains(mail, "\n---\n") && !contains(mail, "\nIndex: "),
          "no line of a message starts a patch");
}

}  // namespace

void exercise(std::string_view input) {
  check_defusing(input);
  check_code(input);
  check_quick_actions(input);
  check_commit_message(input);
  const auto issue = issue_named_in(input);
  require(!issue || contains(input, std::to_string(*issue)), "no issue is made up");
}

}  // namespace troupe::fuzz
