#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "config/document/value.hpp"
#include "messages/time.hpp"

// Each reader returns nothing for a missing value, and reports a value that it cannot take.
namespace troupe::reading {

// This is far from overflow, even when added to today's time in nanoseconds.
constexpr Duration max_duration = std::chrono::days(36'500);
constexpr int max_attempts = 100;

std::optional<std::string> as_text(const Value& value);

// Reads text, or a number or a boolean as it was written.
std::optional<std::string> as_written(const Value& value);

// Reads one line of text that is not blank.
std::optional<std::string> as_name(const Value& value);
std::vector<std::string> as_names(const Value& value);

// An id is a name that is safe in paths, keys and command lines.
constexpr std::string_view id_form =
    "1 to 128 of A-Z a-z 0-9 . _ - with no dot or dash at the start";
bool is_id(std::string_view text);
std::optional<std::string> as_id(const Value& value);
std::vector<std::string> as_ids(const Value& value);

std::optional<bool> as_flag(const Value& value);
std::optional<std::int64_t> as_integer(const Value& value, std::int64_t least,
                                       std::int64_t most = 1'000'000'000'000'000);
std::optional<int> as_int(const Value& value, int least, int most);
std::optional<double> as_dollars(const Value& value);
// Reads text such as 90s or 30d. A duration that is far too long comes back as Duration::max().
std::optional<Duration> parse_duration(std::string_view text);
std::optional<Duration> as_duration(const Value& value, Duration least = Duration(1));

std::optional<std::string> as_one_of(const Value& value, const Names& valid);

// Reads a list of valid names, which may be missing but not empty.
std::vector<std::string> as_choices(const Value& list, const Names& valid);

template <NamedEnum E>
std::optional<E> as_enum(const Value& value) {
  const auto name = as_one_of(value, names_of<E>());
  return name ? from_name<E>(*name) : std::nullopt;
}

// Leaves the target at its default if nothing was read.
template <class Target, class T>
void assign(Target& target, std::optional<T> read) {
  if (read) {
    target = std::move(*read);
  }
}

template <class T>
void assign(std::optional<T>& target, std::optional<T> read) {
  if (read) {
    target = std::move(read);
  }
}

}  // namespace troupe::reading
