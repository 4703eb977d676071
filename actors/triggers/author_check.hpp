#pragma once

#include <string_view>

#include "drivers/forges/forge_clients.hpp"
#include "messages/deliveries.hpp"

namespace troupe {

// Reads a payload, and puts its author through the gate. It blocks while it asks the forge, which
// it does only where a rule could match. An error is worth another try.
ForgeResult<AuthorCheck> check_author(const Delivery& delivery, std::string_view payload,
                                      const Config& config, ForgeClients& forges);

}  // namespace troupe
