#include "config/document/scalars.hpp"

#include <algorithm>
#include <array>
#include <cmath>

#include "messages/text/strings.hpp"

namespace troupe::reading {
namespace {

using Kind = Node::Kind;
using namespace std::chrono_literals;

// Returns the text of a number or a boolean. Any other value gives text that parses as neither.
std::string_view unquoted(const Value& value) {
  return value.is(Kind::quoted) ? std::string_view() : value.node().text;
}

std::nullopt_t reject_as_not(const Value& value, const std::string& expected) {
  if (value.is(Kind::list) || value.is(Kind::mapping)) {
    value.reject("must be " + expected);
  } else if (value) {
    value.reject("must be " + expected + ", not " + quote(value.node().text));
  }
  return std::nullopt;
}

std::nullopt_t reject_as_not_unquoted(const Value& value, const std::string& expected) {
  return reject_as_not(value, value.is(Kind::quoted) ? expected + " without quotes" : expected);
}

// To YAML, an unquoted {name} is a mapping with one key and no value.
bool is_bare_placeholder(const Value& value) {
  const auto& children = value.node().children;
  return value.is(Kind::mapping) && children.size() == 1 && children[0].node->kind == Kind::null;
}

}  // namespace

std::optional<Duration> parse_duration(std::string_view text) {
  constexpr std::array<std::pair<std::string_view, Duration>, 5> units{
      {{"ms", 1ms}, {"s", 1s}, {"m", 1min}, {"h", 1h}, {"d", 24h}}};
  const auto digits = text.substr(0, text.find_first_not_of("0123456789"));
  const auto count = parse_number<std::int64_t>(digits);
  for (const auto& [suffix, unit] : units) {
    if (count && text.substr(digits.size()) == suffix) {
      return *count > max_duration / unit ? Duration::max() : *count * unit;
    }
  }
  return std::nullopt;
}

std::optional<std::string> as_text(const Value& value) {
  if (value.is(Kind::literal)) {
    value.reject("must be text; put it in quotes");
    return std::nullopt;
  }
  return as_written(value);
}

std::optional<std::string> as_written(const Value& value) {
  if (is_bare_placeholder(value)) {
    value.reject("must be text, but YAML reads braces as a mapping; put it in quotes: " +
                 quote('{' + value.node().children[0].key + '}'));
    return std::nullopt;
  }
  if (!value || value.is(Kind::list) || value.is(Kind::mapping)) {
    return reject_as_not(value, "text");
  }
  return value.node().text;
}

std::optional<std::string> as_name(const Value& value) {
  auto text = as_text(value);
  if (text && value.is(Kind::plain)) {
    text = trim(with_ordinary_blanks(*text));
  }
  if (text && is_blank(*text)) {
    value.reject("is empty; give it a value or remove it");
    return std::nullopt;
  }
  if (text && std::ranges::any_of(*text, is_control)) {
    value.reject("holds a control character, such as a line break or a tab; remove that");
    return std::nullopt;
  }
  return text;
}

std::vector<std::string> as_names(const Value& value) {
  std::vector<std::string> names;
  for (const auto& item : value.items()) {
    if (auto name = as_name(item.required("give it a value or remove it"))) {
      names.push_back(std::move(*name));
    }
  }
  return names;
}

bool is_id(std::string_view text) {
  return text.size() <= 128 && is_word(text, "._-") && is_word(text.substr(0, 1), "_");
}

std::optional<std::string> as_id(const Value& value) {
  auto id = as_text(value);
  return id && !is_id(*id) ? reject_as_not(value, std::string(id_form)) : id;
}

std::vector<std::string> as_ids(const Value& value) {
  std::vector<std::string> ids;
  for (const auto& item : value.items()) {
    assign(ids.emplace_back(), as_id(item.required("give it a value or remove it")));
  }
  return ids;
}

std::optional<bool> as_flag(const Value& value) {
  const auto word = lower_case(unquoted(value));
  if (word == "true" || word == "yes" || word == "on") {
    return true;
  }
  if (word == "false" || word == "no" || word == "off") {
    return false;
  }
  return reject_as_not_unquoted(value, "true or false");
}

std::optional<std::int64_t> as_integer(const Value& value, std::int64_t least, std::int64_t most) {
  // Programs write 2.0 for 2. More zeros are refused, since the dot may separate thousands.
  const auto text = unquoted(value);
  const auto number =
      parse_number<std::int64_t>(text.substr(0, text.size() - (text.ends_with(".0") ? 2 : 0)));
  if (value && (!number || *number < least || *number > most)) {
    return reject_as_not_unquoted(
        value, "a whole number from " + std::to_string(least) + " to " + std::to_string(most));
  }
  return number;
}

std::optional<int> as_int(const Value& value, int least, int most) {
  const auto number = as_integer(value, least, most);
  return number ? std::optional(static_cast<int>(*number)) : std::nullopt;
}

std::optional<double> as_dollars(const Value& value) {
  const auto number = parse_number<double>(unquoted(value));
  if (value && (!number || !std::isfinite(*number) || *number < 0)) {
    return reject_as_not_unquoted(value, "a number of US dollars, such as 2.5");
  }
  return number;
}

std::optional<Duration> as_duration(const Value& value, Duration least) {
  const auto duration = parse_duration(value.node().text);
  if (value && !duration) {
    return reject_as_not(value, "a duration such as 500ms, 90s, 30m, 2h or 30d");
  }
  if (duration && (*duration < least || *duration > max_duration)) {
    return reject_as_not(value,
                         "from " + format_duration(least) + " to " + format_duration(max_duration));
  }
  return duration;
}

std::optional<std::string> as_one_of(const Value& value, const Names& valid) {
  auto name = as_text(value);
  if (name && std::ranges::find(valid, *name) == valid.end()) {
    value.reject("cannot be " + quote(*name) + "; " + suggest(*name, valid));
    return std::nullopt;
  }
  return name;
}

std::vector<std::string> as_choices(const Value& list, const Names& valid) {
  if (list.is(Node::Kind::list) && list.is_empty()) {
    list.reject("is empty, so the rule could never fire; " + offer(valid));
  }
  std::vector<std::string> chosen;
  for (const auto& item : list.items()) {
    assign(chosen.emplace_back(), as_one_of(item.required(offer(valid)), valid));
  }
  return chosen;
}

}  // namespace troupe::reading
