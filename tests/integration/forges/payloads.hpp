#pragma once

#include <string>
#include <utility>
#include <vector>

#include "drivers/json.hpp"

namespace troupe::forges {

// Each edit is a JSON pointer, and the value to put there.
using Edits = std::vector<std::pair<std::string, Json>>;

inline Json with(Json payload, const Edits& edits) {
  for (const auto& [pointer, value] : edits) {
    payload[Json::json_pointer(pointer)] = value;
  }
  return payload;
}

}  // namespace troupe::forges
