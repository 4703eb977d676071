#pragma once

#include <initializer_list>
#include <iterator>
#include <optional>

#include <gtest/gtest.h>
#include <rapidcheck/gtest.h>

// These generators build the cases of a property. A failing case shrinks towards the first choice
// of each.
namespace troupe::properties {

// Both ends are included. RapidCheck alone would keep its early cases near `first`.
inline int between(int first, int last) {
  return *rc::gen::resize(rc::kNominalSize, rc::gen::inRange(first, last + 1));
}

inline bool one_in(int cases) { return between(1, cases) == cases; }

template <class Range>
auto one_of(const Range& values) {
  return *std::next(std::begin(values), between(0, static_cast<int>(std::size(values)) - 1));
}

template <class T>
T one_of(std::initializer_list<T> values) {
  return one_of<std::initializer_list<T>>(values);
}

template <class T>
std::optional<T> sometimes(int once_in, T value) {
  return one_in(once_in) ? std::optional(value) : std::nullopt;
}

}  // namespace troupe::properties
