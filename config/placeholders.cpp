#include "config/placeholders.hpp"

#include <optional>

#include "messages/text/strings.hpp"

namespace troupe {
namespace {

struct Braced {
  std::string_view before;
  std::string_view name;
  std::string_view after;
};

// Dashes count, so that {run-id} is caught as a mistake. The {3} of a regular expression does not.
bool is_name(std::string_view text) {
  return reading::is_word(text, "_-") && !reading::is_digit(text.front());
}

std::optional<Braced> first_braced(std::string_view text) {
  constexpr auto none = std::string_view::npos;
  for (auto open = text.find('{'); open != none; open = text.find('{', open + 1)) {
    const auto close = text.find_first_of("{}", open + 1);
    const auto name = text.substr(open + 1, close - open - 1);
    if (close != none && text[close] == '}' && is_name(name)) {
      return Braced{.before = text.substr(0, open), .name = name, .after = text.substr(close + 1)};
    }
  }
  return std::nullopt;
}

}  // namespace

std::vector<std::string> unknown_placeholders(std::string_view text) {
  std::vector<std::string> unknown;
  for (auto found = first_braced(text); found; found = first_braced(found->after)) {
    if (!from_name<Placeholder>(found->name)) {
      unknown.emplace_back(found->name);
    }
  }
  return unknown;
}

bool has_placeholder(std::string_view text) { return first_braced(text).has_value(); }

tl::expected<std::string, std::string> substitute(std::string_view text,
                                                  const PlaceholderValues& values) {
  std::string result;
  while (const auto found = first_braced(text)) {
    const auto placeholder = from_name<Placeholder>(found->name);
    if (!placeholder || !values.contains(*placeholder)) {
      return tl::make_unexpected(std::string(found->name));
    }
    result.append(found->before).append(values.at(*placeholder));
    text = found->after;
  }
  return result.append(text);
}

}  // namespace troupe
