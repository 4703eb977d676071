#pragma once

#include <optional>
#include <string>

#include <nlohmann/json.hpp>

#include "app/views/view.hpp"

// Reading JSON of whatever shape, with no exception and no copy of anything nested.
namespace troupe::console {

inline const View& field(const View& object, const char* key) {
  static const View nothing;
  const auto found = object.find(key);
  return found == object.end() ? nothing : *found;
}

inline std::string text_in(const View& object, const char* key) {
  const auto& value = field(object, key);
  return value.is_string() ? value.get<std::string>() : "";
}

template <class Number = std::int64_t>
std::optional<Number> number_in(const View& object, const char* key) {
  const auto& value = field(object, key);
  return value.is_number() ? std::optional(value.get<Number>()) : std::nullopt;
}

inline bool flag_in(const View& object, const char* key) { return field(object, key) == true; }

}  // namespace troupe::console
