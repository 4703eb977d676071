#pragma once

#include <cstdint>
#include <string>

#include "messages/run.hpp"

// These functions word numbers as briefly as a table needs.
namespace troupe::console {

std::string span_text(Duration span);        // 45s, 3m07s, 2h05m, 3d04h
std::string count_text(std::int64_t count);  // 12,345
std::string money_text(double usd);

// The cost is empty if no model was called, and a question mark if the price is not known.
std::string cost_text(const Usage& usage);

}  // namespace troupe::console
