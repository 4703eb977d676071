#pragma once

#include <string>

#include "actors/publisher/defusing.hpp"
#include "messages/run.hpp"

namespace troupe {

// Says what Troupe itself saw of the family's changes. It is empty if no check came to an end.
std::string check_text(const RunRecord& root, PostedIn place);

}  // namespace troupe
