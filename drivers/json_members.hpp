#pragma once

#include <string>
#include <string_view>

#include "drivers/json.hpp"

// Reads JSON of any shape, ordered or not, without throwing and without copying what is nested.
namespace troupe::lenient {

// Returns null unless `object` is an object that has the member.
template <class AnyJson>
const AnyJson& member(const AnyJson& object, const auto& name) {
  static const AnyJson null;
  const auto found = object.find(name);
  return found == object.end() ? null : *found;
}

// Returns an empty text unless the value is a string.
template <class AnyJson>
std::string_view text_of(const AnyJson& value) {
  return value.is_string() ? value.template get_ref<const std::string&>() : std::string_view();
}

}  // namespace troupe::lenient
