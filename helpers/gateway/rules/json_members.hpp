#pragma once

#include "drivers/json_members.hpp"

namespace troupe::gateway {

using lenient::member;
using lenient::text_of;

// Providers take such values as "true" and 1 for true, so only null and false are off.
inline bool is_on(const Json& value) { return !value.is_null() && value != false; }

}  // namespace troupe::gateway
