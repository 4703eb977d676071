#pragma once

#include <array>
#include <cstddef>
#include <optional>
#include <string_view>
#include <utility>

// These templates give enums their public names. An enum takes part by having `names(E)` return its
// table.
namespace troupe {

template <class E>
struct Named {
  E value;
  std::string_view name;
};

template <class E, std::size_t N>
// NOLINTNEXTLINE(*-avoid-c-arrays): only a C array deduces its length from a braced list.
constexpr std::array<Named<E>, N> name_table(Named<E> (&&entries)[N]) {
  return std::to_array(std::move(entries));
}

template <class E>
concept NamedEnum = requires(E value) { names(value); };

template <NamedEnum E>
constexpr std::string_view name_of(E value) {
  for (const auto& entry : names(value)) {
    if (entry.value == value) {
      return entry.name;
    }
  }
  return {};
}

template <NamedEnum E>
constexpr std::optional<E> from_name(std::string_view name) {
  for (const auto& entry : names(E{})) {
    if (entry.name == name) {
      return entry.value;
    }
  }
  return std::nullopt;
}

}  // namespace troupe
