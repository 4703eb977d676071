// The input is the body of a job's request to a model. The gateway judges its outline and passes
// the text on, so the two must say the same.

#include <algorithm>

#include "helpers/gateway/rules/json_outline.hpp"
#include "messages/text/strings.hpp"
#include "tests/fuzz/harness/target.hpp"

namespace troupe::fuzz {
namespace {

constexpr std::string_view dots = "...";

bool outlines(const Json& outline, const Json& whole) {
  if (outline.type() != whole.type() || outline.size() != whole.size()) {
    return false;
  }
  if (outline.is_array()) {
    return std::equal(outline.begin(), outline.end(), whole.begin(), outlines);
  }
  if (outline.is_object()) {
    return std::ranges::all_of(outline.get_ref<const Json::object_t&>(), [&](const auto& member) {
      const auto& [key, value] = member;
      return key.ends_with(dots) || (whole.contains(key) && outlines(value, whole[key]));
    });
  }
  if (const auto* text = outline.get_ptr<const std::string*>(); text && text->ends_with(dots)) {
    return whole.get<std::string>().starts_with(text->substr(0, text->size() - dots.size()));
  }
  return outline == whole;
}

}  // namespace

void exercise(std::string_view input) {
  const auto outline = gateway::read_outline(input);
  if (!outline) {
    require(outline.error().status == 400, "a refusal is one that no agent retries");
    return;
  }
  require(is_utf8(input), "what is passed on is UTF-8");
  const auto whole = Json::parse(input, nullptr, false);
  // The library refuses the escape of half a surrogate pair, which JSON's grammar allows.
  require(whole.is_discarded() ? contains(reading::lower_case(input), "\\ud")
                               : outlines(*outline, whole),
          "the outline differs from the request only in its long strings");
}

}  // namespace troupe::fuzz
