#pragma once

#include <string_view>

#include "drivers/json.hpp"

// Looks into JSON of any shape, without throwing.
namespace troupe::gateway {

// Null if there is none.
inline const Json& member(const Json& object, std::string_view name) {
  static const Json null;
  const auto found = object.find(name);
  return found == object.end() ? null : *found;
}

// Empty unless it is a string.
inline std::string_view text_of(const Json& value) {
  return value.is_string() ? value.get_ref<const std::string&>() : std::string_view();
}

// Providers take such values as "true" and 1 for true, so only null and false are off.
inline bool is_on(const Json& value) { return !value.is_null() && value != false; }

}  // namespace troupe::gateway
