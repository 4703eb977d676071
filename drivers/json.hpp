#pragma once

#include <optional>
#include <stdexcept>
#include <string>
#include <string_view>

#include <nlohmann/json.hpp>

#include "messages/forge.hpp"
#include "messages/names.hpp"
#include "messages/time.hpp"

// This file converts optionals, enums and times to and from JSON. Times are whole milliseconds.
namespace troupe {

using Json = nlohmann::json;

// Serialises the JSON, with U+FFFD in place of bytes that are not UTF-8.
template <class AnyJson>
std::string to_text(const AnyJson& json, int indent = -1) {
  return json.dump(indent, ' ', false, AnyJson::error_handler_t::replace);
}

// Parses what a job or a client wrote. The result is discarded unless the text is JSON that is
// shallow enough for the library's recursion.
inline Json parse_foreign(std::string_view text) {
  constexpr int max_depth = 64;
  bool too_deep = false;
  const auto watch_depth = [&](int depth, Json::parse_event_t /*event*/, Json& /*value*/) {
    too_deep = too_deep || depth > max_depth;
    return !too_deep;
  };
  auto json = Json::parse(text, watch_depth, false);
  return too_deep ? Json(Json::value_t::discarded) : json;
}

// Returns a string as it is, and any other value as JSON.
inline std::string as_words(const Json& json) {
  return json.is_string() ? json.get<std::string>() : to_text(json);
}

// Returns nothing unless the text is JSON of the right shape.
template <class T>
std::optional<T> from_text(std::string_view text) {
  try {
    return Json::parse(text).get<T>();
  } catch (const std::exception&) {
    return std::nullopt;
  }
}

}  // namespace troupe

template <class T>
struct nlohmann::adl_serializer<std::optional<T>> {
  static void to_json(auto& out, const std::optional<T>& value) {
    if (value) {
      out = *value;
    }
  }
  static void from_json(const json& in, std::optional<T>& value) {
    value = in.is_null() ? std::nullopt : std::optional(in.get<T>());
  }
};

template <troupe::NamedEnum E>
struct nlohmann::adl_serializer<E> {
  static void to_json(auto& out, E value) { out = troupe::name_of(value); }
  static void from_json(const json& in, E& value) {
    const auto known = troupe::from_name<E>(in.get<std::string>());
    if (!known) {
      throw std::out_of_range("unknown name " + in.dump());
    }
    value = *known;
  }
};

template <>
struct nlohmann::adl_serializer<troupe::ForgeName> {
  static void to_json(auto& out, const troupe::ForgeName& name) { out = name.text; }
  static void from_json(const json& in, troupe::ForgeName& name) { in.get_to(name.text); }
};

template <>
struct nlohmann::adl_serializer<troupe::Duration> {
  static void to_json(json& out, troupe::Duration value) { out = value.count(); }
  static troupe::Duration from_json(const json& in) {
    return troupe::Duration(in.get<troupe::Duration::rep>());
  }
};

template <>
struct nlohmann::adl_serializer<troupe::Instant> {
  static void to_json(json& out, troupe::Instant value) { out = value.time_since_epoch(); }
  static void from_json(const json& in, troupe::Instant& value) {
    value = troupe::Instant(in.get<troupe::Duration>());
  }
};
