#include "drivers/forges/azure/text.hpp"

#include <algorithm>

#include <fmt/core.h>

#include "config/document/text.hpp"
#include "drivers/forges/proof.hpp"

namespace troupe::forges::azure {
namespace {

constexpr auto none = std::string_view::npos;
constexpr std::string_view hidden_mark = "[//]: # (troupe:";
constexpr std::string_view html_mention = "data-vss-mention";
constexpr std::string_view word_joiner = "\u2060";

// The id, if the text begins with a mention.
std::string_view mention_at(std::string_view text) {
  constexpr std::size_t id_bytes = 36;
  const bool is_mention = text.starts_with("@<") && text.size() > id_bytes + 2 &&
                          text[id_bytes + 2] == '>' &&
                          reading::is_word(text.substr(2, id_bytes), "-");
  return is_mention ? text.substr(2, id_bytes) : "";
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
    if (!mention_at(rest).empty() || rest.starts_with(html_mention)) {
      text += word_joiner;
    }
  }
  return text;
}

std::string from_azure(std::string markdown) {
  const auto end = markdown.find(')');
  if (markdown.starts_with(hidden_mark) && end != none) {
    const auto code = markdown.substr(hidden_mark.size(), end - hidden_mark.size());
    if (const auto mark = from_base64(code)) {
      markdown.replace(0, end + 1, std::string(mark_start) + *mark);
    }
  }
  return markdown;
}

std::vector<std::string> mentions_in(std::string_view markdown, std::size_t most) {
  std::vector<std::string> ids;
  for (; !markdown.empty() && ids.size() < most; markdown.remove_prefix(1)) {
    if (const auto id = mention_at(markdown); !id.empty() && std::ranges::count(ids, id) == 0) {
      ids.emplace_back(id);
    }
  }
  return ids;
}

std::string replaced(std::string_view text, std::string_view part, std::string_view by) {
  std::string result;
  for (auto at = text.find(part); at != none; at = text.find(part)) {
    result.append(text.substr(0, at)).append(by);
    text.remove_prefix(at + part.size());
  }
  return result.append(text);
}

}  // namespace troupe::forges::azure
