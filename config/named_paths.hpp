#pragma once

#include "config/config.hpp"

namespace troupe::reading {

// Adds to `named_paths` and `secret_files` what the rest of the config names.
void note_named_paths(Config& config);

}  // namespace troupe::reading
