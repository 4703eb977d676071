#pragma once

#include <optional>
#include <string>
#include <string_view>

// Stored values with many parts: JSON, keyed by the members' names. A missing key reads as the
// member's default, so members can be added, but never renamed. codecs.cpp lists the types.
namespace troupe {

template <class T>
std::string encode(const T& value);

template <class T>
std::optional<T> decode(std::string_view text);

}  // namespace troupe
