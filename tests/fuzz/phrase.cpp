// The input is a comment on a forge.

#include "config/triggers/phrase.hpp"

#include "messages/text/strings.hpp"
#include "tests/fuzz/harness/target.hpp"

namespace troupe::fuzz {
namespace {

constexpr std::string_view phrase = "@troupe";

bool summons(std::string_view comment) {
  return find_phrase(comment, phrase).kind == PhraseUse::Kind::said;
}

std::string with_each_line_behind(std::string_view prefix, std::string_view text) {
  std::string lines;
  while (!text.empty()) {
    lines.append(prefix).append(take_until('\n', text)) += '\n';
  }
  return lines;
}

}  // namespace

void exercise(std::string_view input) {
  const auto use = find_phrase(input, phrase);
  const auto lowered = reading::lower_case(input);
  require((use.kind != PhraseUse::Kind::absent) == contains(lowered, phrase),
          "the phrase is noticed wherever it is, in any case");
  require(use.next_word.empty() ||
              (use.kind == PhraseUse::Kind::said && reading::is_word(use.next_word, "_-")),
          "only a phrase that was said has a next word, and that is a word");
  require(!summons(with_each_line_behind("> ", input)), "to quote a comment summons nobody");
  require(!summons(with_each_line_behind("    ", input)), "nor does showing it as code");
  require(summons("@troupe\n\n" + std::string(input)), "nothing that follows takes a summons back");
}

}  // namespace troupe::fuzz
