#pragma once

#include <string_view>

#include "drivers/json.hpp"
#include "helpers/gateway/rules/http.hpp"

namespace troupe::gateway {

// Reads a JSON object with every long string cut short. A request is mostly prose that no rule
// looks at, and skipping it is many times faster than parsing it.
// It refuses whatever two parsers might read differently (a repeated key, bytes that are not UTF-8,
// a bad escape), so the text itself may be passed on. It also refuses too deep or too many values.
Checked<Json> read_outline(std::string_view text);

}  // namespace troupe::gateway
