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

// Version 1 of the schema stored a spec's repository and its subject in one member, `forge`.
std::string with_forge_member_split(std::string_view spec);

}  // namespace troupe
