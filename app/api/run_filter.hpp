#pragma once

#include <string>

#include "messages/store_requests.hpp"

namespace troupe {

// Checks `state` and `limit` as a user wrote them. Either may be empty.
Result<ListRuns> run_filter(const std::string& state, const std::string& limit);

}  // namespace troupe
