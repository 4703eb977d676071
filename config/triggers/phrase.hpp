#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "config/config.hpp"

namespace troupe {

struct PhraseUse {
  // The kinds go from worst to best. The best use in a comment is the one that counts.
  enum class Kind : std::uint8_t { absent, inside_a_word, quoted, said };

  Kind kind = Kind::absent;
  std::string next_word;  // The word is in lower case, and set only for `said`.
};

// Looks in a Markdown comment for the phrase as a whole word, in any case, outside quotes and code.
PhraseUse find_phrase(std::string_view comment, std::string_view phrase);

// Returns the phrases with which people answer a question on that forge, or continue a run: those
// of its comment rules for flows, and last "@troupe".
std::vector<std::string> answer_phrases(const ForgeName& forge, const Config& config);

}  // namespace troupe
