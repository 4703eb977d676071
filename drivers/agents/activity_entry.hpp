#pragma once

#include <cstdint>
#include <string>
#include <vector>

namespace troupe {

// Describes one step of a worker in words.
struct ActivityEntry {
  enum class Kind : std::uint8_t { said, ran, result, error, printed };
  Kind kind = Kind::printed;
  std::string text;
  friend bool operator==(const ActivityEntry&, const ActivityEntry&) = default;
};

using Activity = std::vector<ActivityEntry>;

}  // namespace troupe
