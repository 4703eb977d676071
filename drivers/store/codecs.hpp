#pragma once

#include <optional>
#include <string>
#include <string_view>

// A value with many parts is stored as JSON, keyed by its members' names. A missing key reads as
// the default, so members can be added, but never renamed. codecs.cpp lists the types.
namespace troupe {

template <class T>
std::string encode(const T& value);

template <class T>
std::optional<T> decode(std::string_view text);

}  // namespace troupe
