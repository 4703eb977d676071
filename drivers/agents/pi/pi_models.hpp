#pragma once

#include <string>

#include <nlohmann/json_fwd.hpp>

#include "config/config.hpp"

namespace troupe::pi {

// Returns the entry in pi's models.json for a provider and one model, without the URL and the key.
nlohmann::json provider_entry(const Provider& provider, const std::string& model_id);

// Says whether the provider refuses a tool call that comes back without its thought signature.
bool needs_thought_signatures(const Provider& provider, const std::string& model_id);

}  // namespace troupe::pi
