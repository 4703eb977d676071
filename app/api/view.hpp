#pragma once

#include <nlohmann/json_fwd.hpp>

namespace troupe {

// Public JSON, whose keys stay in the order in which a person would read them.
using View = nlohmann::ordered_json;

}  // namespace troupe
