#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "messages/names.hpp"

namespace troupe {

// Describes one step of a worker in words.
struct ActivityEntry {
  // The agent has `said` its own words, and was `told` those of a person.
  enum class Kind : std::uint8_t { said, told, ran, result, error, printed };
  Kind kind = Kind::printed;
  std::string text;
  std::optional<std::string> call;  // A tool call shares this id with its result or error.
  friend bool operator==(const ActivityEntry&, const ActivityEntry&) = default;
};

constexpr auto names(ActivityEntry::Kind /*tag*/) {
  using enum ActivityEntry::Kind;
  return name_table<ActivityEntry::Kind>({{said, "said"},
                                          {told, "told"},
                                          {ran, "ran"},
                                          {result, "result"},
                                          {error, "error"},
                                          {printed, "printed"}});
}

using Activity = std::vector<ActivityEntry>;

}  // namespace troupe
