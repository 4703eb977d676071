#include "config/placeholders.hpp"

#include "tests/unit/properties/choices.hpp"

namespace troupe::properties {
namespace {

Placeholder any_placeholder() { return one_of(names(Placeholder{})).value; }

std::string braced(Placeholder placeholder) {
  return '{' + std::string(name_of(placeholder)) + '}';
}

// However these are joined, they put no name in braces.
std::string plain_text() {
  std::string text;
  for (int parts = between(0, 3); parts > 0; --parts) {
    text += one_of({" ", "{", "}", "{}", "{3}", "{ run_id }", "{run_id ", " run_id}", "{\"a\": 1}",
                    "$", "\\", "é", "\n"});
  }
  return text;
}

// Returns whole placeholders, halves that the text around them could complete, and what shells
// expand.
std::string awkward_value() {
  const auto name = std::string(name_of(any_placeholder()));
  return one_of<std::string>({"", '{' + name + '}', name, '{' + name, name + '}', "{unknown}",
                              "$(id) `id` $HOME", "\\1 $& %s", std::string("a\0b", 3)});
}

// A Template is a text, with the result that it must give.
struct Template {
  std::string text = plain_text();
  std::string filled = text;
  PlaceholderValues values;
};

Template any_template() {
  Template made;
  for (int uses = between(0, 5); uses > 0; --uses) {
    const auto placeholder = any_placeholder();
    const auto& value = made.values.try_emplace(placeholder, awkward_value()).first->second;
    const auto plain = plain_text();
    made.text += braced(placeholder) + plain;
    made.filled += value + plain;
  }
  RC_LOG() << made.text << '\n';
  return made;
}

RC_GTEST_PROP(PlaceholderProperty, ValuesStayTextAndAreNeverExpandedAgain, ()) {
  auto [text, filled, values] = any_template();
  RC_ASSERT(has_placeholder(text) == !values.empty());
  for (const auto& [placeholder, name] : names(Placeholder{})) {
    values.try_emplace(placeholder, "expanded twice");
  }
  RC_ASSERT(substitute(text, values).value_or("refused") == filled);
  RC_ASSERT(unknown_placeholders(text).empty());
}

RC_GTEST_PROP(PlaceholderProperty, AMissingValueIsNamedAndNeverLeftEmpty, ()) {
  auto [text, filled, values] = any_template();
  RC_PRE(!values.empty());
  const auto missing = one_of(values).first;
  values.erase(missing);
  const auto result = substitute(text, values);
  RC_ASSERT(!result.has_value());
  RC_ASSERT(result.error() == std::string(name_of(missing)));
}

RC_GTEST_PROP(PlaceholderProperty, AMistypedNameIsCaughtWhereverItStands, ()) {
  auto before = any_template();
  auto after = any_template();
  const std::string typo = one_of({"run-id", "RUN_ID", "run_ids", "_", "x1"});
  const auto text = before.text + '{' + typo + '}' + after.text;
  before.values.merge(after.values);
  RC_ASSERT(unknown_placeholders(text) == std::vector{typo});
  RC_ASSERT(!substitute(text, before.values).has_value());
}

}  // namespace
}  // namespace troupe::properties
