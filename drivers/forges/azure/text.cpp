#include "drivers/forges/azure/text.hpp"

#include <fmt/core.h>

#include "drivers/forges/proof.hpp"
#include "messages/text/strings.hpp"

namespace troupe::forges::azure {
namespace {

constexpr std::string_view hidden_mark = "[//]: # (troupe:";
constexpr std::string_view word_joiner = "\u2060";

bool begins_with_mention(std::string_view text) {
  constexpr std::size_t id_bytes = 36;
  return text.starts_with("data-vss-mention") ||
         (text.starts_with("@<") && text.size() > id_bytes + 2 && text[id_bytes + 2] == '>' &&
          reading::is_word(text.substr(2, id_bytes), "-"));
}

}  // namespace

std::string to_azure(std::string_view markdown) {
  std::string text;
  if (markdown.starts_with(mark_start)) {
    const auto mark = markdown.substr(0, markdown.find('\n'));
    text = fmt::format("{}{})", hidden_mark, to_base64(mark.substr(mark_start.size())));
    markdown.remove_prefix(mark.size());
  }
  const auto lower = reading::lower_case(markdown);
  for (std::string_view rest = lower; !rest.empty(); rest.remove_prefix(1)) {
    text += markdown[markdown.size() - rest.size()];
    if (begins_with_mention(rest)) {
      text += word_joiner;
    }
  }
  return text;
}

std::string from_azure(std::string markdown) {
  const auto end = markdown.find(')');
  if (markdown.starts_with(hidden_mark) && end != std::string_view::npos) {
    const auto code = markdown.substr(hidden_mark.size(), end - hidden_mark.size());
    const auto mark = from_base64(code);
    if (mark && reading::valid_utf8_bytes(*mark) == mark->size()) {
      markdown.replace(0, end + 1, std::string(mark_start) + *mark);
    }
  }
  return markdown;
}

}  // namespace troupe::forges::azure
