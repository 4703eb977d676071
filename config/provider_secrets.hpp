#pragma once

#include <map>
#include <string>

#include "config/config.hpp"

namespace troupe {

// Returns the provider's headers whose values are secrets, by their names.
std::map<std::string, SecretRef> secret_headers(const Provider& provider);

}  // namespace troupe
