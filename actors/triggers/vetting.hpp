#pragma once

#include <string_view>

#include "drivers/runtime/forge_lines.hpp"
#include "messages/deliveries.hpp"

namespace troupe {

// Reads a payload, and puts its author through the gate. It blocks while it asks the forge, which
// it does only where a rule could match. An error is worth another try.
Asked<Vetting> vet(const Delivery& delivery, std::string_view payload, const Config& config,
                   ForgeLines& forges);

}  // namespace troupe
