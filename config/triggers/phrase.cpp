#include "config/triggers/phrase.hpp"

#include <algorithm>
#include <array>
#include <map>

#include "config/triggers/kind.hpp"
#include "messages/text/strings.hpp"

namespace troupe {
namespace {

using namespace reading;
constexpr auto none = std::string_view::npos;

// Blanked text keeps its length, so that places in it are places in the comment.
constexpr char blank = '\1';

bool is_ascii_word(char c) { return is_letter(c) || is_digit(c) || c == '_'; }

// These bytes begin accented Latin, Greek and Cyrillic letters. Scripts without spaces do not join
// a word.
bool is_letter_lead(char c) {
  const auto byte = static_cast<unsigned char>(c);
  return byte >= 0xc3 && byte <= 0xd4;
}

bool joins_before(std::string_view before) {
  const auto size = before.size();
  return (size > 0 &&
          (is_ascii_word(before.back()) || std::string_view("@/").find(before.back()) != none)) ||
         (size > 1 && (is_letter_lead(before[size - 2]) ||
                       (before.back() == '-' && is_ascii_word(before[size - 2]))));
}

// A name may go on after a dash, a dot or a slash, as in @troupe-bot and @troupe/team.
bool joins_after(std::string_view after) {
  const bool linked = after.size() > 1 && std::string_view("-./").find(after[0]) != none;
  return !after.empty() && (is_ascii_word(after[linked ? 1 : 0]) || is_letter_lead(after[0]));
}

std::size_t run_length(std::string_view text) {
  return text.empty() ? 0 : std::min(text.find_first_not_of(text[0]), text.size());
}

// Blanks fenced and indented code and block quotes, also within a list.
void blank_blocks(std::string& text) {
  std::string fence;
  bool after_gap = true;
  for (const auto line : split(text, '\n')) {
    const auto words = line.substr(std::min(line.find_first_not_of(" \t\r"), line.size()));
    const auto item =
        words.substr(std::min(words.find_first_not_of("-*+0123456789.) "), words.size()));
    const bool is_code = after_gap && (line.starts_with("    ") || line.starts_with('\t'));
    const bool hidden = !fence.empty() || is_code || item.starts_with('>');
    const bool opens = (item.starts_with("```") && item.find('`', run_length(item)) == none) ||
                       item.starts_with("~~~") || words == ">>>" || words == ">>>\r";
    after_gap = words.empty() || is_code;
    if (!fence.empty() && words.starts_with(fence)) {
      fence.clear();
    } else if (fence.empty() && !is_code && opens) {
      fence = item.substr(0, run_length(item));
    } else if (!hidden) {
      continue;
    }
    text.replace(static_cast<std::size_t>(line.data() - text.data()), line.size(), line.size(),
                 blank);
  }
}

struct Span {
  std::string_view opening;
  std::string_view closing;
  std::string_view limit;  // The span has to close before this text.
};

constexpr auto spans = std::to_array<Span>({{"<!--", "-->", ""},
                                            {"<code", "</code>", ""},
                                            {"<pre", "</pre>", ""},
                                            {"<blockquote", "</blockquote>", ""},
                                            {"\"", "\"", "\n"},
                                            {"“", "”", "\n"},
                                            {"„", "“", "\n"},
                                            {"«", "»", "\n"},
                                            {"‘", "’", "\n"},
                                            {"'", "'", "\n"}});

// Searches no place twice for one mark, or a stranger's text of opening marks would take quadratic
// time. So `from` must never go back.
class Lookahead {
 public:
  explicit Lookahead(std::string_view text) : text_(text) {}

  std::size_t find(std::string_view mark, std::size_t from) {
    const auto [known, is_new] = found_.try_emplace(std::string(mark));
    auto& at = known->second;
    if (is_new || at < from) {
      at = text_.find(mark, from);
      // An apostrophe closes nothing.
      while (at != none && (mark == "'" || mark == "’") &&
             joins_after(text_.substr(at + mark.size()))) {
        at = text_.find(mark, at + 1);
      }
    }
    return at;
  }

 private:
  std::string_view text_;
  std::map<std::string, std::size_t> found_;
};

// Returns the length of the quotation or code that begins at `at`, or 0.
std::size_t span_length(std::string_view text, std::size_t at, Lookahead& ahead) {
  constexpr std::size_t max_ticks = 16;  // Each length is a mark of its own.
  const auto rest = text.substr(at);
  const auto ticks = rest.substr(0, rest[0] == '`' ? run_length(rest.substr(0, max_ticks)) : 0);
  const auto* known =
      std::ranges::find_if(spans, [&](const Span& span) { return rest.starts_with(span.opening); });
  const bool in_a_word = at > 0 && (is_ascii_word(text[at - 1]) || text[at - 1] == '`');
  if (ticks.empty() ? known == spans.end() || (in_a_word && rest[0] != '<')
                    : at > 0 && text[at - 1] == '`') {
    return 0;
  }
  const auto [opening, closing, limit] = ticks.empty() ? *known : Span{ticks, ticks, "\n\n"};
  const auto end = ahead.find(closing, at + opening.size());
  const bool closes = end != none && (limit.empty() || end < ahead.find(limit, at));
  return closes ? end + closing.size() - at : 0;
}

std::string without_quotes_and_code(std::string text) {
  blank_blocks(text);
  Lookahead ahead(text);
  for (std::size_t at = 0; at < text.size(); ++at) {
    if (const auto length = span_length(text, at, ahead); length > 0) {
      text.replace(at, length, length, blank);
      at += length - 1;
    }
  }
  return text;
}

std::string word_at(std::string_view text) {
  text.remove_prefix(std::min(text.find_first_not_of(" \t,:"), text.size()));
  const auto* end =
      std::ranges::find_if(text, [](char c) { return !is_ascii_word(c) && c != '-'; });
  return joins_after({end, text.end()}) ? "" : std::string(text.begin(), end);
}

}  // namespace

PhraseUse find_phrase(std::string_view comment, std::string_view phrase) {
  const auto wanted = lower_case(phrase);
  const auto lowered = lower_case(comment);
  const std::string_view text = lowered;
  const auto spoken = text.find(wanted) == none ? "" : without_quotes_and_code(lowered);
  PhraseUse best;
  for (auto at = text.find(wanted); at != none; at = text.find(wanted, at + 1)) {
    const auto after = text.substr(at + wanted.size());
    if (joins_before(text.substr(0, at)) || joins_after(after)) {
      best.kind = std::max(best.kind, PhraseUse::Kind::inside_a_word);
    } else if (spoken[at] == blank) {
      best.kind = PhraseUse::Kind::quoted;
    } else {
      return {PhraseUse::Kind::said, word_at(after)};
    }
  }
  return best;
}

std::vector<std::string> answer_phrases(const ForgeName& forge, const Config& config) {
  std::vector<std::string> phrases;
  for (const auto& trigger : config.triggers) {
    const auto* rule = std::get_if<EventRule>(&trigger.on);
    if (rule != nullptr && rule->kind->event == EventType::comment && !trigger.run.command &&
        trigger.forge_name() == forge) {
      phrases.push_back(rule->filter->phrase().value());
    }
  }
  phrases.emplace_back("@troupe");
  return phrases;
}

}  // namespace troupe
