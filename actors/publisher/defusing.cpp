#include "actors/publisher/defusing.hpp"

#include <algorithm>
#include <array>
#include <set>
#include <utility>
#include <vector>

#include "actors/publisher/markdown_code.hpp"
#include "drivers/forges/closing_phrases.hpp"
#include "messages/text/strings.hpp"
#include "messages/text/utf8.hpp"

namespace troupe {
namespace {

constexpr auto none = std::string_view::npos;
constexpr std::string_view gap = "\u200b";
constexpr std::size_t max_lookaround_bytes = 2048;  // This keeps the work linear.
constexpr std::array dialects{MarkdownDialect::common_mark, MarkdownDialect::github};

// A marker is an edit's index between these bytes. No text can forge one, since each control
// character in it is replaced by a marker of its own.
constexpr char marker_start = '\x01';
constexpr char marker_end = '\x02';

bool is_space(char c) { return c == ' ' || c == '\t' || c == '\n'; }

// Markdown reads CR and CRLF as line breaks, and NUL as the replacement character. A forge also
// gets that for a byte that is not UTF-8, and cmark-gfm would see no fence in a line with such a
// byte.
std::string with_plain_lines(std::string_view bytes) {
  const auto valid = reading::as_utf8(bytes);
  const std::string_view text = valid;
  std::string plain;
  for (std::size_t at = 0; at < text.size(); ++at) {
    if (text[at] == '\0') {
      plain += "\ufffd";
    } else if (!text.substr(at).starts_with("\r\n")) {
      plain += text[at] == '\r' ? '\n' : text[at];
    }
  }
  return plain;
}

bool starts_line(std::string_view before) {
  const auto last = before.find_last_not_of(" \t>");
  return last == none || before[last] == '\n';
}

bool is_issue_url(std::string_view text) {
  text = text.substr(0, max_lookaround_bytes);
  const auto word = reading::lower_case(text.substr(0, text.find_first_of(" \t\n")));
  const auto has = [&](std::string_view part) { return word.find(part) != none; };
  return has("/issues/") || has("/pull") || has("/work_items/");
}

// Tells whether a forge could act on the place between the two texts, neither of which is empty.
bool needs_gap(std::string_view before, std::string_view after) {
  const char next = after.front();
  const auto earlier = before.substr(0, before.size() - 1);
  switch (before.back()) {
    case '@':
    case '<': return !is_space(next);
    case '&': return !is_space(next) && next != '&';
    case '#': return reading::is_digit(next);
    case '!': return reading::is_digit(next) || next == '[';
    case '-': {
      const auto word = reading::lower_case(earlier.substr(std::max(earlier.size(), 2UL) - 2));
      return reading::is_digit(next) && (word == "gh" || word == "gl" || word.ends_with('\\'));
    }
    case '/': return starts_line(earlier);
    default: return false;
  }
}

// Tells whether only indentation and the marks of lists and quotes lead up to this place.
bool starts_block(std::string_view before) {
  before.remove_prefix(before.size() - std::min(before.size(), max_lookaround_bytes));
  const auto last = before.find_last_not_of(" \t>*+-.)0123456789");
  return last == none || before[last] == '\n';
}

// Tells whether the line's start opens a block that the forges read differently, so that code could
// end where cmark-gfm sees it go on: HTML, Gitea's definitions, GitLab's >>> quotes, footnotes, and
// list items that are indented with tabs.
bool opens_uncertain_block(std::string_view before, std::string_view after) {
  const auto earlier = before.substr(0, before.size() - 1);
  const auto blank_run = [&] { return after.substr(0, after.find_first_not_of(" \t")); };
  switch (before.back()) {
    case '<': return !is_space(after.front()) && starts_block(earlier);
    case ':': return !blank_run().empty() && starts_line(earlier);
    case '>': {
      const auto rest = after.substr(blank_run().size());
      return before.ends_with(">>>") && (rest.starts_with('\n') || rest.starts_with('['));
    }
    case ']': {
      const auto open = after.starts_with(':') ? earlier.find_last_of("[]") : none;
      return open != none && earlier.substr(open).starts_with("[^") &&
             starts_block(earlier.substr(0, open));
    }
    default:
      return std::string_view("*+-.)").find(before.back()) != none && blank_run().size() > 1 &&
             blank_run().find('\t') != none && starts_block(earlier);
  }
}

bool looks_like_delimiter_row(std::string_view line) {
  return line.find_first_not_of(" \t>|:-") == none && line.find('-') != none &&
         line.find_first_of("|:") != none;
}

// A formula could swallow the start of some code, whose content would then be prose.
bool may_start_formula(std::string_view before, std::string_view after) {
  const auto backslashes = before.size() - (before.find_last_not_of('\\') + 1);
  const auto line = after.substr(1, max_lookaround_bytes);
  return backslashes % 2 == 0 && (line.starts_with('$') || line.find('`') < line.find('\n'));
}

// The positions before which a gap keeps a closing word from naming an issue.
std::set<std::size_t> closing_gaps(std::string_view text) {
  std::set<std::size_t> gaps;
  for (const auto& issue : forges::issues_closed_by(text, forges::TextKind::pull_body)) {
    gaps.insert(issue.is_url ? issue.start : issue.digits);
  }
  return gaps;
}

// A forge may have closing words of its own, so prose gets a gap before every issue's URL. Gitea
// also obeys a word before a link's text, as in "fixes [it](/o/r/issues/7)".
std::set<std::size_t> url_gaps(std::string_view text) {
  std::set<std::size_t> gaps;
  auto bracket = none;
  for (std::size_t at = 1; at < text.size(); ++at) {
    const auto rest = text.substr(at);
    if (rest.front() == '[') {
      bracket = is_space(text[at - 1]) ? at : none;
    } else if (rest.front() == '(' && bracket != none && is_issue_url(rest)) {
      gaps.insert(std::exchange(bracket, none));
    } else if (is_space(text[at - 1]) && rest.starts_with("http") && is_issue_url(rest)) {
      gaps.insert(at);
    }
  }
  return gaps;
}

// A text with a numbered marker in place of each edit that prose needs. Markdown is parsed in this
// form because the edits change the parse: without its HTML, a text has other code. The markers
// also show where each piece of code came from, which cmark-gfm's positions do not tell reliably.
class MarkedText {
 public:
  MarkedText(std::string_view text, PostedIn place) {
    const auto closing = closing_gaps(text);
    const auto urls = url_gaps(text);
    for (std::size_t at = 0; at < text.size(); ++at) {
      const auto before = text.substr(0, at);
      const auto after = text.substr(at);
      if (closing.contains(at) && place == PostedIn::raw_text) {
        marked_ += gap;
      } else if (at > 0 && opens_uncertain_block(before, after)) {
        mark({.prose = gap, .only_blocks_keep = true});
      } else if (closing.contains(at) || urls.contains(at) ||
                 (at > 0 && needs_gap(before, after))) {
        mark({.prose = gap});
      }
      if (reading::is_control(text[at]) && !is_space(text[at])) {
        mark({.prose = gap, .code = after.substr(0, 1)});
      } else if (text[at] == '$' && may_start_formula(before, after)) {
        mark({.prose = "\\$", .code = "$", .only_blocks_keep = starts_block(before)});
      } else {
        marked_ += text[at];
      }
    }
    mark_false_tables();
  }

  std::string as_prose() const { return resolved(marked_, {}); }

  // An edit is left out only where every dialect sees code, and sees the same code afterwards.
  std::string with_code_kept() const {
    std::vector<std::size_t> votes(edits_.size());
    std::vector<std::vector<MarkdownCode>> expected;
    for (const auto dialect : dialects) {
      expected.push_back(code_in(marked_, dialect).value_or(std::vector<MarkdownCode>()));
      for (const auto& code : expected.back()) {
        count_markers(code, votes);
      }
    }
    auto text = resolved(marked_, votes);
    for (std::size_t index = 0; index < dialects.size(); ++index) {
      for (auto& code : expected[index]) {
        code.text = resolved(code.text, votes);
      }
      if (code_in(text, dialects.at(index)) != expected[index]) {
        return as_prose();
      }
    }
    return text;
  }

 private:
  struct Edit {
    std::string_view prose;
    std::string_view code;
    bool only_blocks_keep = false;  // A code span needs the edit, or a new block would end it.
  };

  void mark(const Edit& edit) {
    marked_.append(gap).append(1, marker_start).append(std::to_string(edits_.size()));
    marked_ += marker_end;
    edits_.push_back(edit);
  }

  // Gitea finds tables where cmark-gfm finds none, and their cells would cut code spans in two.
  void mark_false_tables() {
    const auto text = std::exchange(marked_, "");
    const auto tables = table_lines_in(text);
    int number = 0;
    for (const auto line : reading::split(text, '\n')) {
      marked_.append(number++ > 0 ? "\n" : "").append(line);
      if (looks_like_delimiter_row(line) && !tables.contains(number)) {
        mark({.prose = gap, .only_blocks_keep = true});
      }
    }
  }

  static std::size_t index_at(std::string_view text, std::size_t start) {
    const auto digits = text.substr(start + 1, text.find(marker_end, start) - start - 1);
    return reading::parse_number<std::size_t>(digits).value();
  }

  void count_markers(const MarkdownCode& code, std::vector<std::size_t>& votes) const {
    for (auto at = code.text.find(marker_start); at != none;
         at = code.text.find(marker_start, at + 1)) {
      const auto index = index_at(code.text, at);
      votes.at(index) += code.is_inline && edits_.at(index).only_blocks_keep ? 0UL : 1UL;
    }
  }

  std::string resolved(std::string_view marked, const std::vector<std::size_t>& votes) const {
    std::string text;
    for (auto at = marked.find(marker_start); at != none; at = marked.find(marker_start)) {
      const auto index = index_at(marked, at);
      const bool is_code = !votes.empty() && votes.at(index) == dialects.size();
      text.append(marked.substr(0, at - gap.size()));
      text.append(is_code ? edits_.at(index).code : edits_.at(index).prose);
      marked.remove_prefix(marked.find(marker_end, at) + 1);
    }
    return text.append(marked);
  }

  std::string marked_;
  std::vector<Edit> edits_;
};

}  // namespace

std::string on_one_line(std::string_view text) {
  auto line = with_plain_lines(text);
  std::ranges::replace(line, '\n', ' ');
  return line;
}

std::string defused_line(std::string_view text) {
  const auto line = on_one_line(text);
  return MarkedText(line, PostedIn::markdown).as_prose();
}

std::string defused_markdown(std::string_view markdown, PostedIn place) {
  const auto plain = with_plain_lines(markdown);
  return MarkedText(plain, place).with_code_kept();
}

std::string defused_quote(std::string_view markdown, PostedIn place) {
  auto plain = with_plain_lines(markdown);
  plain.erase(plain.find_last_not_of('\n') + 1);
  if (reading::is_blank(plain)) {
    return "";
  }
  // A tab reaches to the next multiple of four columns, so only a prefix of four keeps its width.
  const std::string_view prefix = plain.find('\t') == none ? "> " : "  > ";
  std::string quote;
  for (const auto line : reading::split(plain, '\n')) {
    quote.append(prefix).append(line).append("\n");
  }
  return MarkedText(quote, place).with_code_kept() + '\n';
}

}  // namespace troupe
