#include "drivers/attempts/steps.hpp"

#include <algorithm>

#include <boost/locale/utf.hpp>

#include "drivers/agents/protocols.hpp"
#include "drivers/json.hpp"

namespace troupe {
namespace {

constexpr std::size_t max_call_id_bytes = 200;

// A code is ESC [, parameters, and one letter. The codes that move the cursor or erase go too.
std::string without_colours(std::string_view text) {
  constexpr std::string_view opening = "\x1b[";
  std::string plain;
  for (auto code = text.find(opening); code != std::string_view::npos; code = text.find(opening)) {
    plain += text.substr(0, code);
    text.remove_prefix(code + opening.size());
    text.remove_prefix(std::min(text.find_first_not_of("0123456789;:?"), text.size()));
    text.remove_prefix(!text.empty() && text.front() >= '@' && text.front() <= '~' ? 1 : 0);
  }
  return plain.append(text);
}

// Moves a position back to where its character starts, which is at most three bytes away.
std::size_t character_start(std::string_view text, std::size_t at) {
  for (int back = 0; back < 3 && boost::locale::utf::utf_traits<char>::is_trail(text[at]); ++back) {
    --at;
  }
  return at;
}

Activity described(std::string_view line) {
  const auto event = line.starts_with('{') ? parse_foreign(line) : Json();
  for (const auto& protocol : known_protocols()) {
    try {
      if (auto entries = event.is_object() ? protocol.activity_in(event) : std::nullopt) {
        return std::move(*entries);
      }
    } catch (const Json::exception&) {
      break;  // The line only looks like an agent's event.
    }
  }
  line.remove_suffix(line.ends_with('\r') ? 1 : 0);
  return {{ActivityEntry::Kind::printed, std::string(line)}};
}

}  // namespace

bool says_nothing(std::string_view line) {
  return std::ranges::any_of(known_protocols(),
                             [&](const Protocol& protocol) { return protocol.is_quiet(line); });
}

// An empty result stays, since it tells that its call has ended.
Activity steps_in(std::string_view line, const SecretMask& mask) {
  auto steps = described(line);
  for (auto& step : steps) {
    step.text = step_text(step.text, mask);
    if (step.call) {
      step.call = mask.masked(*step.call).substr(0, max_call_id_bytes);
    }
  }
  std::erase_if(steps, [](const ActivityEntry& step) { return step.text.empty() && !step.call; });
  return steps;
}

// The text is masked before it is cut, since the cut could leave half a secret.
std::string step_text(std::string_view text, const SecretMask& mask) {
  auto shown = mask.masked(without_colours(text));
  if (shown.size() <= max_step_bytes) {
    return shown;
  }
  return shown.substr(0, character_start(shown, max_step_bytes / 2)) +
         "\n[… the middle is left out …]\n" +
         shown.substr(character_start(shown, shown.size() - max_step_bytes / 2));
}

}  // namespace troupe
